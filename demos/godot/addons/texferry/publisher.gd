extends "endpoint.gd"
## Publishes this node's viewport as an interprocess stream.

var _gl_texture := 0


func _enter_tree() -> void:
	_open_stream(true)


func _on_frame_post_draw() -> void:
	var viewport_texture := RenderingServer.viewport_get_texture(get_viewport().get_viewport_rid())
	if _device:
		_send_staging_texture(RenderingServer.texture_get_rd_texture(viewport_texture))
	else:
		_send_gl_texture(RenderingServer.texture_get_native_handle(viewport_texture))


func _send_gl_texture(texture: int) -> void:
	var size := Vector2i(get_viewport().get_texture().get_size())
	if texture != _gl_texture or size != _size:
		_gl_texture = texture
		_size = size
		if not _stream.set_texture(texture):
			_stream.print_last_error()
	if not _stream.send():
		_stream.print_last_error()


## Sends the copy that the previous frame queued, and queues the next one.
func _send_staging_texture(viewport_texture: RID) -> void:
	var desc := _device.texture_get_format(viewport_texture)
	if Vector2i(desc.width, desc.height) != _size or desc.format != _format:
		_create_staging_texture(Vector2i(desc.width, desc.height), desc.format)
	elif not _stream.send():
		_stream.print_last_error()
	_queue_copy(viewport_texture, _staging_texture)
