# shellcheck shell=bash
# The shell test runner and its helpers. A script sources this file, defines test_* functions and calls
# run_tests. Each test runs in its own temporary directory, with `set -e`.
#
#   SCRIPT BIN_DIRECTORY [TEST...]
set -uo pipefail
bin=$(realpath "$1")
test_names=("${@:2}")
export PATH=$bin:$PATH
unset DISPLAY WAYLAND_DISPLAY XDG_SESSION_TYPE
root=$(mktemp -d)
chmod 755 "$root"
export XDG_RUNTIME_DIR=$root
trap 'rm -rf "$root"' EXIT

# create_test_image WIDTHxHEIGHT SEED PATH
create_test_image() { convert -size "$1" -seed "$2" plasma:fractal -depth 8 "$3"; }
dump_rgba() { convert "$1" -depth 8 rgba:-; }
# This uses a subshell so that the process substitutions do not change the caller's $!.
assert_same_pixels() (cmp <(dump_rgba "$1") <(dump_rgba "$2"))

# assert_fails STATUS TEXT COMMAND...: COMMAND must exit with STATUS and print TEXT to standard error,
# which is saved in the file `message`.
assert_fails() {
    local status=0
    "${@:3}" 2>message >/dev/null || status=$?
    cat message
    [ "$status" = "$1" ] && grep -qF -- "$2" message
}

# wait_until COMMAND...: retries COMMAND until it succeeds, for at least 15 seconds.
wait_until() {
    for _ in $(seq 150); do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    return 1
}

# start_x SIZExDEPTH [OPTION...]: starts Xvfb until the test ends. Sets `display` to its name and
# `server` to its process ID.
# shellcheck disable=SC2034 # the caller reads both variables
start_x() {
    rm -f display_number
    Xvfb -displayfd 3 -screen 0 "$@" -nolisten tcp -noreset 3>display_number >/dev/null 2>&1 &
    server=$!
    wait_until test -s display_number
    display=:$(cat display_number)
}

# screen_matches DISPLAY IMAGE
screen_matches() { import -display "$1" -window root -depth 8 screen.png && assert_same_pixels screen.png "$2"; }

skip_test() {
    echo "$1" >"$root/skipped"
    exit 0
}

# A sanitized library cannot be loaded into an unsanitized program.
require_plain_build() { [[ $(ldd "$bin/texferry") != *libasan* ]] || skip_test 'the build is sanitized'; }

stop_process() { kill "$1" && wait "$1"; }
stop_children() { { set +x; } 2>/dev/null; jobs -p | xargs -r kill 2>/dev/null || true; }

# kill_after_timeout SECONDS PID
kill_after_timeout() {
    (timeout "$1" tail --pid="$2" -f /dev/null || kill "$2") >/dev/null 2>&1 &
}

run_tests() {
    local name passed=0 failed=0 skipped=0
    [ ${#test_names[@]} -gt 0 ] || mapfile -t test_names < <(compgen -A function test_)
    for name in "${test_names[@]}"; do
        if [[ $name != test_* ]] || ! declare -F "$name" >/dev/null; then
            echo "$0 has no test named $name" >&2
            return 2
        fi
        mkdir "$root/$name"
        rm -f "$root/skipped"
        (
            set -ex
            trap stop_children EXIT
            cd "$root/$name"
            kill_after_timeout "${TEXFERRY_TEST_SECONDS:-180}" $BASHPID
            "$name"
        ) >"$root/log" 2>&1
        # shellcheck disable=SC2181 # within `if`, the subshell would ignore its `set -e`
        if [ $? != 0 ]; then
            failed=$((failed + 1))
            echo "FAILED: $name"
            tail -n "${TEXFERRY_TEST_LINES:-25}" "$root/log"
        elif [ -e "$root/skipped" ]; then
            skipped=$((skipped + 1))
            echo "skipped: $name: $(cat "$root/skipped")"
        else
            passed=$((passed + 1))
        fi
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    [ $failed = 0 ]
}
