#!/usr/bin/env bash
# Tests the installed files, and each way in which an external project can use texferry.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name
source "$(dirname "$0")/shell.sh"
project_directory=$(realpath "$(dirname "$0")/..")
consumer_directory=$project_directory/tests/consumer

# Installs into ./prefix and sets library_directory. The files are moved after installation, to
# prove that they are relocatable.
install_texferry() {
    cmake --install "$bin/.." --prefix "$PWD/original"
    mv original prefix
    library_directory=$(dirname "$(find "$PWD/prefix" -name libtexferry.so)")
}

# build_and_run_consumer [CMAKE_OPTION...]
build_and_run_consumer() {
    cmake -S "$consumer_directory" -B build -G Ninja "$@"
    cmake --build build --parallel "$(nproc)"
    for program in application plugin-loader application-with-loaders; do build/$program; done
}

test_links_with_find_package() {
    install_texferry
    build_and_run_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix"
    if ldd build/libplugin.so | grep texferry; then return 1; fi
}

test_links_with_pkg_config() {
    install_texferry
    export PKG_CONFIG_PATH=$library_directory/pkgconfig
    read -ra flags < <(pkg-config --cflags --libs texferry)
    cc "$consumer_directory"/{main,relay}.c "${flags[@]}" -o shared
    LD_LIBRARY_PATH=$library_directory ./shared
    rm "$library_directory"/*.so*
    read -ra flags < <(pkg-config --static --cflags --libs texferry-window texferry-capture)
    cc "$consumer_directory"/{main,relay}.c -u txf_window_open -u txf_capture_open "${flags[@]}" -o static
    ./static
}

test_finds_headers_with_pkg_config_define_prefix() {
    install_texferry
    export PKG_CONFIG_PATH=$library_directory/pkgconfig
    for package in texferry texferry-window texferry-capture; do
        read -r flag < <(pkg-config --define-prefix --cflags $package)
        [ "$flag" = "-I$PWD/prefix/include" ]
    done
}

test_links_with_fetch_content() {
    mkdir source
    tar -C "$project_directory" -c CMakeLists.txt cmake include shaders src | tar -C source -x
    git -C source init -q
    git -C source add -A
    git -C source -c user.name=test -c user.email=test@invalid commit -qm source
    # texferry's sources need the C23 compiler of this build, which may not be `cc`.
    CC=$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$bin/../CMakeCache.txt")
    export CC
    build_and_run_consumer -DREPOSITORY="file://$PWD/source" -DBUILD_SHARED_LIBS=ON -DCMAKE_CUDA_ARCHITECTURES=75
    ldd build/application | grep libtexferry.so

    # With BUILD_SHARED_LIBS=OFF, the installed application must not need the build directory.
    build_and_run_consumer -DBUILD_SHARED_LIBS=OFF
    cmake --install build --prefix "$PWD/prefix"
    rm -rf build
    prefix/bin/application
}

test_exports_only_public_api() {
    install_texferry
    grep -ohE '\btxf_[a-z0-9_]+\(' prefix/include/texferry/*.h | tr -d '(' | sort -u >declared
    for extension in so a; do
        for library in "$library_directory"/*."$extension"; do
            nm --extern-only --defined-only "$([ "$extension" = so ] && echo -D || echo -g)" "$library"
        done | awk 'NF == 3 && $3 != "txf_layer_negotiate" { print $3 }' | sort >exported
        diff <(grep -v '^txf_gl_function$' declared) exported
    done
    objdump -p "$library_directory/libtexferry.so" | grep -E 'SONAME +libtexferry\.so\.[0-9]+$'
}

test_compiles_installed_headers_as_c11_and_cxx11() {
    install_texferry
    diff -r "$project_directory/include" prefix/include
    local options=(-Wall -Wextra -Wpedantic -Wshadow -Werror -fsyntax-only -Iprefix/include)
    for header in prefix/include/texferry/*.h; do
        echo "#include <texferry/$(basename "$header")>" >source
        cc -x c -std=c11 "${options[@]}" source
        c++ -x c++ -std=c++11 "${options[@]}" source
    done
}

test_runs_relocated_deb() {
    cpack --config "$bin/../CPackConfig.cmake" -B "$PWD"
    dpkg-deb --field texferry_*.deb Depends | grep libglfw3
    dpkg-deb --extract texferry_*.deb relocated
    create_test_image 30x20 1 in.png
    relocated/usr/bin/texferry relay in.png out.png --from vk --to gl
    assert_same_pixels in.png out.png
    start_x 200x200x24
    DISPLAY=$display relocated/usr/bin/texferry run --report report.json -- texferry-layer-client frames=3
    jq -e '.frames == 3' report.json
    [ -s relocated/usr/share/man/man1/texferry.1 ]
    [ "$(ldd relocated/usr/bin/texferry | grep -c "libtexferry.* => $PWD/relocated/")" = 3 ]
}

test_rejects_compiler_without_c23() {
    # The wrapper's last -std option overrides the one that CMake passes.
    printf '#!/bin/sh\nexec cc "$@" -std=c17\n' >c17-compiler
    chmod +x c17-compiler
    assert_fails 1 'requires a C23 compiler' cmake -S "$project_directory" -B build -DCMAKE_C_COMPILER="$PWD/c17-compiler"
    [ "$(grep -c 'CMake Error' message)" = 1 ]
}

run_tests
