texferry_add_module(api
    SOURCES copy.c copy_cache.c device.c gl.c image.c info.c sprites.c stream.c stream_open.c
    DEPENDS ipc probe sprites sprites-gl)
target_compile_definitions(texferry-api-module PRIVATE TXF_VERSION="${PROJECT_VERSION}")
