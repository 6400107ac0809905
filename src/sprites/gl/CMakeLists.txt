texferry_add_module(sprites-gl
    SOURCES adaptive.c batched.c draw_state.c instanced.c program.c renderer.c tiled.c
    DEPENDS gl sprites)
texferry_use_shaders(texferry-sprites-gl-module)
