# shellcheck shell=bash
# Functions shared by the scripts, which source this file from the repository root after `set -e`.
shopt -s inherit_errexit

# Toolchains and Windows libraries are cached outside the checkout, so that a new clone reuses them.
cache_root=${XDG_CACHE_HOME:-$HOME/.cache}/texferry

exit_with_error() {
    echo "$*" >&2
    exit 1
}

# get_cache_entry NAME KEY FUNCTION [ARGUMENT...]
# Prints the directory of the cache entry NAME-<hash of KEY>. If the entry is missing or incomplete,
# first calls `FUNCTION DIRECTORY ARGUMENT...` in that directory to fill it. Do not call this inside a
# condition, where Bash would ignore errors in FUNCTION.
get_cache_entry() (
    local name=$1 directory
    directory=$cache_root/$name-$(sha256sum <<<"$2" | cut -c 1-12)
    mkdir -p "$cache_root"
    exec 9>"$directory.lock"
    flock 9
    if [ ! -e "$directory/complete" ]; then
        echo "Installing $name in $directory" >&2
        rm -rf "$directory"
        mkdir "$directory"
        # shellcheck disable=SC2064 # the local variables are out of scope when the trap runs
        trap "tail -n 20 ${directory@Q}.log >&2; echo Failed to install $name: see ${directory@Q}.log >&2" EXIT
        (
            cd "$directory" || exit
            "$3" "$directory" "${@:4}"
        ) >"$directory.log" 2>&1 9>&-
        trap - EXIT
        touch "$directory/complete"
    fi
    echo "$directory"
)

# install_conda_packages DIRECTORY PACKAGE...
install_conda_packages() {
    command -v micromamba >/dev/null || exit_with_error "micromamba is required to install ${*:2} from conda-forge."
    micromamba create --yes --quiet --prefix "$1/environment" --override-channels --channel conda-forge "${@:2}"
}

# install_conda_programs DIRECTORY PACKAGE PROGRAM...
# Links only the named programs into DIRECTORY/bin, so that the package's dependencies do not shadow
# system programs on PATH.
install_conda_programs() {
    install_conda_packages "$1" "$2"
    mkdir bin
    for program in "${@:3}"; do ln -s "../environment/bin/$program" bin; done
}

# add_conda_programs PACKAGE PROGRAM...: puts the programs of a conda-forge package first on PATH.
add_conda_programs() {
    local directory
    directory=$(get_cache_entry "${1%%=*}" "$* $(declare -f install_conda_programs)" install_conda_programs "$@")
    PATH=$directory/bin:$PATH
}

# install_conda_gcc DIRECTORY VERSION
# conda-forge's GCC targets its own sysroot, and records its library directory in every binary. The
# wrappers DIRECTORY/gcc and DIRECTORY/g++ use the system's headers and libraries instead, and record
# that directory only for the sanitizer runtimes.
install_conda_gcc() {
    local machine environment=$1/environment driver
    machine=$(uname -m)
    install_conda_packages "$1" "gxx_impl_linux-${machine/x86_64/64}=$2"
    rm -f "$environment"/lib/gcc/*/*/specs
    printf '*multilib:\n.:../lib:%s ;\n\n*link:\n+ %%{fsanitize=*:-rpath %s}\n\n' \
        "$machine-linux-gnu" "$environment/lib" >system.specs
    for driver in gcc g++; do
        printf '#!/bin/sh\nexec "%s" --sysroot=/ -specs="%s" "$@"\n' \
            "$environment/bin/$machine-conda-linux-gnu-$driver" "$1/system.specs" >"$driver"
        chmod +x "$driver"
    done
}

# get_conda_gcc_directory VERSION: prints a directory with gcc and g++ of that major version.
get_conda_gcc_directory() {
    get_cache_entry "gcc-$1" "$(declare -f install_conda_gcc)" install_conda_gcc "$1"
}

# require_micromamba REQUIREMENT FOUND
require_micromamba() {
    command -v micromamba >/dev/null || exit_with_error \
        "texferry requires $1; found ${2:-none}. Install it, or install micromamba, and this script will fetch it from conda-forge."
}

# Puts CMake 4.4 on PATH, unless the one there is at least that version.
select_cmake() {
    local version
    version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
    if ! printf '4.4\n%s\n' "$version" | sort --version-sort --check=quiet; then
        require_micromamba 'CMake 4.4 or later' "$version"
        add_conda_programs cmake=4.4 cmake ctest cpack
    fi
}

# Sets CC to GCC 16, unless CC is set or `cc` supports C23.
select_compiler() {
    if [ -z "${CC:-}" ] && ! cc -std=c2x -fsyntax-only -x c - <<<'constexpr bool supported = true;' 2>/dev/null; then
        require_micromamba 'a C23 compiler (GCC 13 or later)' "$(cc --version 2>/dev/null | sed -n 1p)"
        CC=$(get_conda_gcc_directory 16)/gcc
        export CC
    fi
}

# configure_and_build BUILD_DIRECTORY [CMAKE_OPTION...]: prints only warnings and errors.
configure_and_build() {
    local log=$1/build.log
    echo "Building in $1/" >&2
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-$(command -v ninja >/dev/null && echo Ninja)} \
        cmake -S . -B "$1" -Wno-unused-cli "${@:2}" >/dev/null
    local status=0
    NINJA_STATUS='[%f/%t] ' cmake --build "$1" --parallel "$(nproc)" >"$log" || status=$?
    grep -Ev '^(\[[ 0-9/%]+\] |-- |ninja: no work)' "$log" >&2 || true
    return "$status"
}
