# The benchmark also reads its clips with this module.
texferry_add_module(image DEPENDS util SOURCES
    colour_profile.c decoded_image.c decoder.c image_file.c jpeg_decoder.c netpbm_decoder.c orientation.c
    png_context.c png_decoder.c png_encoder.c)
target_link_libraries(texferry-image-module PRIVATE
    PkgConfig::lcms2 PkgConfig::libexif PkgConfig::libjpeg PkgConfig::libpng m)
if(WIN32)
    target_compile_definitions(texferry-image-module PRIVATE getc_unlocked=_getc_nolock)
endif()

target_sources(texferry-cli PRIVATE image_list.c natural_order.c)
target_link_libraries(texferry-cli PRIVATE texferry-image-module)
