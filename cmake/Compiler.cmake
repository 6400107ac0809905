# Language standard, warnings and sanitizers for all of texferry's targets.
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# GCC 9 to 12 accept -std=c2x but lack these features, so CMAKE_C_STANDARD_REQUIRED is not enough.
try_compile(TEXFERRY_HAS_C23 SOURCE_FROM_CONTENT c23.c
            "enum flags : unsigned { FLAG }; constexpr bool ok = true; int main() { return ok && nullptr; }"
            NO_CACHE)
if(NOT TEXFERRY_HAS_C23)
    message(FATAL_ERROR "texferry requires a C23 compiler (GCC 13 or later), but "
                        "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. "
                        "Set CC to a newer compiler, and delete ${CMAKE_BINARY_DIR}/CMakeCache.txt.")
endif()

if(WIN32)
    enable_language(RC)
    set(CMAKE_SHARED_LIBRARY_PREFIX "")
    add_compile_definitions(WIN32_LEAN_AND_MEAN NOMINMAX __USE_MINGW_ANSI_STDIO=1)
else()
    add_compile_definitions(_GNU_SOURCE)
endif()

set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
             -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
if(TEXFERRY_WERROR)
    set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

if(TEXFERRY_SANITIZE)
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${TEXFERRY_SANITIZE};-fno-sanitize-recover=all;-g1>")
    add_link_options(-fsanitize=${TEXFERRY_SANITIZE})
    # Every executable gets the options that keep driver allocations out of leak reports.
    add_library(texferry-sanitizer-options INTERFACE)
    target_sources(texferry-sanitizer-options INTERFACE
        "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/tests/support/sanitizer_options.c>")
    link_libraries($<BUILD_INTERFACE:texferry-sanitizer-options>)
endif()
