extends Node2D
## Shows share:to-godot beside a spinning square, and publishes the window as share:from-godot.

const Publisher := preload("res://addons/texferry/publisher.gd")
const Receiver := preload("res://addons/texferry/receiver.gd")

var _square := ColorRect.new()


func _ready() -> void:
	RenderingServer.set_default_clear_color(Color8(32, 64, 96))
	_square.color = Color8(255, 128, 0)
	_square.size = Vector2(100, 100)
	_square.position = Vector2(480, 130)
	_square.pivot_offset = _square.size / 2
	add_child(_square)

	var sprite := Sprite2D.new()
	sprite.centered = false
	add_child(sprite)
	var receiver := Receiver.new()
	receiver.share = "to-godot"
	receiver.texture_changed.connect(sprite.set_texture)
	add_child(receiver)

	var publisher := Publisher.new()
	publisher.share = "from-godot"
	add_child(publisher)


func _process(delta: float) -> void:
	_square.rotation += delta
