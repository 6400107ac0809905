#!/usr/bin/env bash
# Checks the docs against the product: the code samples compile, and the messages, options and links exist.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"
project=$(realpath "$(dirname "$0")/..")
pages=("$project/README.md" "$project"/docs/*.md)

# Writes each C code block of the given pages to PAGE-LINE.c.
extract_samples() {
    awk '/^```/ { file = "" } file { print > file }
         /^```c$/ { file = FILENAME; sub(/.*\//, "", file); file = file "-" FNR ".c" }' "$@"
}

test_compiles_code_samples() {
    extract_samples "${pages[@]}"
    [ "$(find . -name '*.c' | wc -l)" = "$(cat "${pages[@]}" | grep -c '^```c$')" ]
    for sample in *.c; do
        if ! grep -q '^#include' "$sample"; then
            sed -i -e '1i #include "samples.h"\nvoid run_fragment(void) {' -e '$a }' "$sample"
        fi
        cc -std=c11 -Wall -Wno-unused-variable -Werror -fsyntax-only -I"$project/include" -I"$project/tests" "$sample"
    done
}

test_runs_first_program() {
    require_plain_build
    extract_samples "$project/docs/first-program.md"
    cc ./*.c -I"$project/include" -L"$bin/../lib" -ltexferry -Wl,-rpath,"$bin/../lib" -o first
    ./first | grep 'the last pixel is 4'
    assert_fails 1 'the devices are' ./first metal
}

test_quotes_existing_messages() {
    find "$project/src" -name '*.c' -exec cat {} + | tr -d '\n' | sed 's/" *"//g' >source.txt
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    cut -d'|' -f2 -s "$project/docs/troubleshooting.md" | grep -o '`[^`]*`' | tr -d '`' >messages
    [ -s messages ]
    while read -r message; do grep -qF -- "$message" source.txt; done <messages
}

test_lists_every_option_in_man_page() {
    for option in $(texferry --help | grep -o -- '--[a-z][a-z-]*' | sort -u); do
        grep -qF -- "${option//-/\\-}" "$project/docs/texferry.1"
    done
}

test_resolves_links() {
    for page in "${pages[@]}"; do
        while IFS='#' read -r file heading; do
            target=$(dirname "$page")/${file:-$(basename "$page")}
            [ -e "$target" ]
            [ -z "$heading" ] || sed -n 's/^#* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9\n-' |
                grep -x "$heading"
        done < <(grep -oP '\]\(\K[^):]*(?=\))' "$page")
    done
}

run_tests
