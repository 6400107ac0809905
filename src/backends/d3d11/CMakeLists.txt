if(NOT WIN32)
    texferry_add_module(d3d11 SOURCES stubs.c DEPENDS gpu)
    return()
endif()

texferry_add_module(d3d11
    SOURCES adopt.c backend.c buffer.c commands.c device.c formats.c image.c job.c kernels.c
            packet_staging.c wrap.c
    DEPENDS gpu)
texferry_use_shaders(texferry-d3d11-module)
