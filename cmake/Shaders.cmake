# Generates C headers from the shaders: source text for OpenGL, SPIR-V for Vulkan and DXBC for Direct3D.
find_program(GLSLANG NAMES glslangValidator glslang REQUIRED)
set(TEXFERRY_GENERATED "${PROJECT_BINARY_DIR}/generated")
file(GLOB_RECURSE shader_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/*")

# Writes shaders/`source` with its includes expanded to `expanded`, and as a C array to `header`.
function(texferry_embed_shader source expanded header)
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedShader.cmake")
    add_custom_command(
        OUTPUT "${expanded}" "${header}"
        COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}/shaders/${source}"
                "-DEXPANDED=${expanded}" "-DHEADER=${header}" -P "${script}"
        DEPENDS ${shader_sources} "${script}"
        VERBATIM)
    set(TEXFERRY_SHADER_HEADERS ${TEXFERRY_SHADER_HEADERS} "${header}" PARENT_SCOPE)
endfunction()

set(expanded "${TEXFERRY_GENERATED}/kernel.comp")
texferry_embed_shader(codec/kernel.comp "${expanded}" "${TEXFERRY_GENERATED}/kernels_glsl.h")
texferry_embed_shader(sprites/sprites.glsl "${TEXFERRY_GENERATED}/sprites.glsl"
                      "${TEXFERRY_GENERATED}/sprites_glsl.h")

set(includes "")
foreach(kernel pack_tile unpack_tile read_rows write_rows move_tile)
    foreach(variant 0 1 2)
        set(name ${kernel}_${variant})
        add_custom_command(
            OUTPUT "${TEXFERRY_GENERATED}/${name}.h"
            COMMAND "${GLSLANG}" --quiet -V -Os -DENTRY=${kernel} -DVARIANT=${variant} --vn ${name}
                    -o "${TEXFERRY_GENERATED}/${name}.h" "${expanded}"
            DEPENDS "${expanded}"
            VERBATIM)
        list(APPEND TEXFERRY_SHADER_HEADERS "${TEXFERRY_GENERATED}/${name}.h")
        string(APPEND includes "#include \"${name}.h\"\n")
    endforeach()
endforeach()
file(CONFIGURE OUTPUT "${TEXFERRY_GENERATED}/kernels_spirv.h" CONTENT "${includes}")

# Compiles shaders/`source` to `name`_dxbc.h. `entries` and `variants` are comma-separated.
function(texferry_compile_hlsl name source entries variants)
    set(expanded "${TEXFERRY_GENERATED}/${source}")
    set(header "${TEXFERRY_GENERATED}/${name}_dxbc.h")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CompileHlsl.cmake")
    texferry_embed_shader(${source} "${expanded}" "${expanded}.h")
    add_custom_command(
        OUTPUT "${header}"
        COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${TEXFERRY_HLSL_COMPILER}" "-DSOURCE=${expanded}"
                -DENTRIES=${entries} -DVARIANTS=${variants} "-DHEADER=${header}" -P "${script}"
        DEPENDS "${expanded}" "${script}"
        VERBATIM)
endfunction()

if(WIN32)
    find_program(TEXFERRY_HLSL_COMPILER vkd3d-compiler DOC "HLSL compiler: vkd3d-compiler 2.1 or later")
    if(NOT TEXFERRY_HLSL_COMPILER)
        message(FATAL_ERROR "A Windows build requires vkd3d-compiler 2.1 or later, which was not found. "
                            "Use scripts/build-windows, or set TEXFERRY_HLSL_COMPILER to its path.")
    endif()
    texferry_compile_hlsl(kernels codec/kernel.hlsl pack,unpack 0,1)
    texferry_compile_hlsl(desktop capture/desktop.hlsl compose 0)
    list(APPEND TEXFERRY_SHADER_HEADERS "${TEXFERRY_GENERATED}/kernels_dxbc.h"
                                        "${TEXFERRY_GENERATED}/desktop_dxbc.h")
endif()

add_custom_target(texferry-shaders DEPENDS ${TEXFERRY_SHADER_HEADERS})
