# Compiles each variant of each entry point of an HLSL shader into a C header, as arrays named
# ENTRY_VARIANT. SOURCE must have its includes expanded.
#
#   cmake -DCOMPILER=PROGRAM -DSOURCE=FILE -DENTRIES=a,b -DVARIANTS=0,1 -DHEADER=FILE -P CompileHlsl.cmake
cmake_minimum_required(VERSION 4.4)
string(REPLACE "," ";" entries "${ENTRIES}")
string(REPLACE "," ";" variants "${VARIANTS}")
file(READ "${SOURCE}" source)
set(header_text "")
foreach(variant ${variants})
    file(WRITE "${SOURCE}.${variant}" "#define VARIANT ${variant}\n${source}")
    foreach(entry ${entries})
        # Diagnostics are shown only on failure, because vkd3d warns about every loop that reuses
        # the counter name of an earlier loop.
        execute_process(COMMAND "${COMPILER}" -x hlsl -b dxbc-tpf -p cs_5_0 -e ${entry}
                                -o "${SOURCE}.dxbc" "${SOURCE}.${variant}"
                        RESULT_VARIABLE status ERROR_VARIABLE diagnostics)
        if(NOT status EQUAL 0)
            message(FATAL_ERROR "${COMPILER} failed on entry point ${entry} (${status}):\n${diagnostics}")
        endif()
        file(READ "${SOURCE}.dxbc" bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND header_text "alignas(4) static const unsigned char ${entry}_${variant}[] = {${bytes}};\n")
    endforeach()
endforeach()
file(WRITE "${HEADER}" "${header_text}")
