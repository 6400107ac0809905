# Adds the static library texferry-NAME-module, for the module in the current directory.
#
#   texferry_add_module(NAME SOURCES ... [LINUX_SOURCES ...] [WIN32_SOURCES ...] [DEPENDS MODULE...])
function(texferry_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINUX_SOURCES;WIN32_SOURCES;DEPENDS")
    set(target texferry-${name}-module)
    if(WIN32)
        add_library(${target} STATIC ${arg_SOURCES} ${arg_WIN32_SOURCES})
    else()
        add_library(${target} STATIC ${arg_SOURCES} ${arg_LINUX_SOURCES})
    endif()
    # The project's root is for "shaders/...", which C code shares with the kernels.
    target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/include"
                               "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
    list(TRANSFORM arg_DEPENDS REPLACE ".+" "texferry-\\0-module")
    target_link_libraries(${target} PUBLIC ${arg_DEPENDS})
endfunction()

# Lets `target` include the headers that are generated from the shaders.
function(texferry_use_shaders target)
    target_include_directories(${target} SYSTEM PRIVATE "${TEXFERRY_GENERATED}")
    add_dependencies(${target} texferry-shaders)
endfunction()
