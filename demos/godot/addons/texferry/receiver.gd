extends "endpoint.gd"
## Receives an interprocess stream of 8-bit colour frames into [member texture].

## Emitted when [member texture] is replaced: for the first frame, and when the size changes.
signal texture_changed(texture: Texture2D)

var texture: Texture2D
var _output_texture := RID()


func _enter_tree() -> void:
	_open_stream(false)
	# With this placeholder, a frame of any other size stays queued until its texture exists.
	_resize_texture(Vector2i.ONE)


func _exit_tree() -> void:
	super()
	_free_output_texture()


func _on_frame_post_draw() -> void:
	if _stream.receive():
		if _device:
			_queue_copy(_staging_texture, _output_texture)
		return
	var size := Vector2i(_stream.get_frame_width(), _stream.get_frame_height())
	if size.x > 0 and size != _size:
		_resize_texture(size)
		texture_changed.emit(texture)
	else:
		_stream.print_last_error()


func _free_output_texture() -> void:
	if _output_texture.is_valid():
		(texture as Texture2DRD).texture_rd_rid = RID()
		_device.free_rid(_output_texture)
	_output_texture = RID()


func _resize_texture(size: Vector2i) -> void:
	if not _device:
		_stream.set_texture(0)
		_size = size
		texture = ImageTexture.create_from_image(Image.create(size.x, size.y, false, Image.FORMAT_RGBA8))
		_stream.set_texture(RenderingServer.texture_get_native_handle(texture.get_rid()))
		return
	_free_output_texture()
	_create_staging_texture(size, RenderingDevice.DATA_FORMAT_R8G8B8A8_UNORM)
	_output_texture = _create_texture()
	_device.texture_clear(_staging_texture, Color.TRANSPARENT, 0, 1, 0, 1)
	# The copy leaves the staging texture in the image layout that the extension expects.
	_queue_copy(_staging_texture, _output_texture)
	var wrapper := Texture2DRD.new()
	wrapper.texture_rd_rid = _output_texture
	texture = wrapper
