# Expands the #include lines of a shader, which OpenGL does not support, and writes the result as text
# to EXPANDED and as a C array to HEADER. The array is named after HEADER.
#
#   cmake -DSOURCE=FILE -DEXPANDED=FILE -DHEADER=FILE -P EmbedShader.cmake
#
# The array omits the first line, which is #version, so that the caller can prepend definitions.
cmake_minimum_required(VERSION 4.4)
cmake_path(GET SOURCE PARENT_PATH source_directory)
file(READ "${SOURCE}" text)
while(text MATCHES "#include \"([^\"]+)\"")
    set(include_name "${CMAKE_MATCH_1}")
    file(READ "${source_directory}/${include_name}" included_text)
    string(REPLACE "#include \"${include_name}\"" "${included_text}" text "${text}")
endwhile()
file(WRITE "${EXPANDED}" "${text}")

string(FIND "${text}" "\n" version_end)
string(SUBSTRING "${text}" ${version_end} -1 text)
cmake_path(GET HEADER STEM array_name)
string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE "${HEADER}" "static const unsigned char ${array_name}[] = {${bytes}0};\n")
