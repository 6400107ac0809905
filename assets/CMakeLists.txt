# Embeds atlas.png as a C array, because GCC 13 has no #embed.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS atlas.png)
file(READ atlas.png bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT "${TEXFERRY_GENERATED}/atlas_png.h"
     CONTENT "static const unsigned char atlas_png[] = {${bytes}};\n")
add_library(texferry-atlas STATIC atlas.c)
target_include_directories(texferry-atlas PUBLIC . PRIVATE "${TEXFERRY_GENERATED}")
target_link_libraries(texferry-atlas PUBLIC texferry PRIVATE PkgConfig::libpng)
