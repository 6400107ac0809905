texferry_add_module(codec
    SOURCES codec_pass.c damage.c kernel_dispatch.c packet_layout.c raw_codec.c tile_codec.c
        tile_table.c
    DEPENDS gpu)
