texferry_add_module(sprites
    SOURCES atlas.c method_selector.c pass.c quads.c sprites.c
    DEPENDS gpu)

add_subdirectory(gl)
set(core_modules ${core_modules} texferry-sprites-gl-module PARENT_SCOPE)
