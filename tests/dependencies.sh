#!/usr/bin/env bash
# Tests scripts/check-dependencies on small projects with known violations.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name
source "$(dirname "$0")/shell.sh"
checker=$(realpath "$(dirname "$0")/../scripts/check-dependencies")

# write_source PATH FUNCTION [CALLEE]: writes a C file that defines FUNCTION, which calls CALLEE.
write_source() {
    mkdir -p "$(dirname "$1")"
    echo "void ${3:-abort}(void); void $2(void) { ${3:-abort}(); }" >"$1"
}

build_project() {
    echo "cmake_minimum_required(VERSION 4.4)
          project(fixture C)
          add_library(fixture OBJECT $(find src -name '*.c'))" >CMakeLists.txt
    cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    cmake --build build
}

# assert_reports TEXT...: the checker fails, and its output contains each TEXT.
assert_reports() {
    local status=0 text
    "$checker" build >report || status=$?
    cat report
    [ $status = 1 ]
    for text in "$@"; do grep -qF -- "$text" report; done
}

test_accepts_valid_project() {
    mkdir -p include/texferry
    echo 'void txf_send(void);' >include/texferry/texferry.h
    write_source src/cli/main.c relay txf_send
    write_source src/api/stream.c txf_send txf_encode
    write_source src/codec/codec.c txf_encode
    echo '/* VkImage */ const char *api_name = "GL_RGBA";' >>src/codec/codec.c
    write_source src/gpu/quirks.c txf_is_nvidia
    build_project
    "$checker" build >report
    [ ! -s report ]
}

test_reports_symbol_cycle() {
    write_source src/stream/a.c call_a call_b
    write_source src/stream/b.c call_b call_c
    write_source src/stream/c.c call_c call_a
    build_project
    assert_reports 'src/stream/a.c: symbol cycle' 'src/stream/c.c uses call_a from src/stream/a.c'
}

test_reports_symbol_against_direction() {
    mkdir -p include/texferry
    echo 'void txf_send(void);' >include/texferry/texferry.h
    write_source src/api/stream.c txf_send
    write_source src/codec/codec.c txf_encode txf_send
    write_source src/backends/cpu/copy.c txf_cpu_copy
    write_source src/backends/gl/copy.c txf_gl_copy txf_cpu_copy
    write_source src/cli/main.c relay txf_encode
    build_project
    assert_reports 'module codec may not use module api: references txf_send' \
        'module backends/gl may not use module backends/cpu' 'module cli may not use module codec'
}

test_reports_include_against_direction() {
    write_source src/stream/ring.c txf_begin_write
    touch src/stream/ring.h
    mkdir src/gpu
    printf '\n#include "stream/ring.h"\n' >src/gpu/absolute.h
    printf '#include "../stream/ring.h"\n' >src/gpu/relative.h
    build_project
    assert_reports 'src/gpu/absolute.h:2: module gpu may not use module stream' \
        'src/gpu/relative.h:1: module gpu may not use module stream'
}

test_reports_api_name_in_neutral_module() {
    write_source src/stream/ring.c txf_begin_write
    local names=(TXF_API_CUDA txf_is_nvidia VkSemaphore GLuint GL_RGBA)
    printf '%s\n' "${names[@]}" >src/stream/ring.h
    build_project
    assert_reports "${names[@]/#/neutral module stream names an API or vendor: }"
}

test_reports_unknown_module_and_missing_objects() {
    write_source src/unlisted/file.c txf_function
    build_project
    cmake --build build --target clean
    assert_reports 'module unlisted is not in the dependency table' 'only 0 of 1 object files'
}

run_tests
