extends Node
## The base class of the publisher and the receiver. They run after each frame is drawn, and
## require the renderer to be on the main thread, which is the default.

## The name of the interprocess stream. Set it before the node enters the tree.
@export var share := "godot"

var _stream := TexferryLink.new()
var _device := RenderingServer.get_rendering_device()  # Null on OpenGL.
var _size := Vector2i.ZERO
var _format := -1
# On Vulkan, frames pass through this texture, because the layouts of Godot's own are unknown.
var _staging_texture := RID()


func _open_stream(is_publisher: bool) -> void:
	var handles: Array[int] = [0, 0, 0, 0, 0]
	if _device:
		handles.assign([
			RenderingDevice.DRIVER_RESOURCE_TOPMOST_OBJECT,
			RenderingDevice.DRIVER_RESOURCE_PHYSICAL_DEVICE,
			RenderingDevice.DRIVER_RESOURCE_LOGICAL_DEVICE,
			RenderingDevice.DRIVER_RESOURCE_COMMAND_QUEUE,
			RenderingDevice.DRIVER_RESOURCE_QUEUE_FAMILY,
		].map(_get_native_handle.bind(RID())))
	if _stream.open(share, int(is_publisher), handles[0], handles[1], handles[2], handles[3], handles[4]):
		RenderingServer.frame_post_draw.connect(_on_frame_post_draw)
	else:
		_stream.print_last_error()


func _exit_tree() -> void:
	if RenderingServer.frame_post_draw.is_connected(_on_frame_post_draw):
		RenderingServer.frame_post_draw.disconnect(_on_frame_post_draw)
	_stream.close()
	_free_staging_texture()


func _on_frame_post_draw() -> void:
	pass


func _get_native_handle(resource: RenderingDevice.DriverResource, rid: RID) -> int:
	return _device.get_driver_resource(resource, rid, 0)


func _create_texture() -> RID:
	var desc := RDTextureFormat.new()
	desc.width = _size.x
	desc.height = _size.y
	desc.format = _format as RenderingDevice.DataFormat
	desc.usage_bits = (
		RenderingDevice.TEXTURE_USAGE_SAMPLING_BIT
		| RenderingDevice.TEXTURE_USAGE_CAN_COPY_FROM_BIT
		| RenderingDevice.TEXTURE_USAGE_CAN_COPY_TO_BIT
	)
	return _device.texture_create(desc, RDTextureView.new())


func _free_staging_texture() -> void:
	_stream.set_texture(0)
	if _staging_texture.is_valid():
		_device.free_rid(_staging_texture)
	_staging_texture = RID()
	_size = Vector2i.ZERO


func _create_staging_texture(size: Vector2i, format: int) -> void:
	_free_staging_texture()
	_size = size
	_format = format
	_staging_texture = _create_texture()
	var image := _get_native_handle(RenderingDevice.DRIVER_RESOURCE_TEXTURE, _staging_texture)
	var vk_format := _get_native_handle(RenderingDevice.DRIVER_RESOURCE_TEXTURE_DATA_FORMAT, _staging_texture)
	if not _stream.set_texture(image, size.x, size.y, vk_format):
		_stream.print_last_error()


## Godot executes the copy with the next frame.
func _queue_copy(from: RID, to: RID) -> void:
	_device.texture_copy(from, to, Vector3.ZERO, Vector3.ZERO, Vector3(_size.x, _size.y, 1), 0, 0, 0, 0)
