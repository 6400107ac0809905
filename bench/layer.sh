#!/usr/bin/env bash
# Times `texferry run` at 1920x1080 on $DISPLAY. The baseline reads each frame back and calls PutImage.
#
#   layer.sh BINARY_DIRECTORY [RUN_OPTION...]
#
# primus_vk is also timed if PRIMUS_VK_RENDERID and PRIMUS_VK_DISPLAYID name its two devices.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
run_options=("${@:2}")
report_file=$(mktemp)
trap 'rm -f "$report_file"' EXIT
client=(texferry-layer-client width=1920 height=1080 mode=immediate)

# get_json_number KEY: prints the value of KEY in the JSON on standard input.
get_json_number() { sed -n "s/.*\"$1\":[[:space:]]*\([0-9.]*\).*/\1/p"; }

# print_row SCENE METHOD DISPLAYED_FRAME_COUNT CLIENT_OUTPUT
print_row() {
    awk -v scene="$1" -v method="$2" -v frame_count="$3" -v seconds="$(get_json_number seconds <<<"$4")" \
        -v call_ms="$(get_json_number call_ms <<<"$4")" \
        'BEGIN { printf "%-8s %-12s %13.0f %10.3f\n", scene, method, frame_count / seconds, call_ms }'
}

# time_layer SCENE METHOD CLIENT_OPTION...
time_layer() {
    local client_output
    client_output=$(texferry run --report "$report_file" "${run_options[@]}" -- "${client[@]}" "scene=$1" "${@:3}")
    print_row "$1" "$2" "$(get_json_number frames <"$report_file")" "$client_output"
}

printf '%-8s %-12s %13s %10s\n' scene method 'displayed fps' 'thread ms'
for scene in moving busy; do
    print_row $scene plain 300 "$("${client[@]}" scene=$scene surface=plain frames=300)"
    if [ -n "${PRIMUS_VK_RENDERID:-}" ]; then
        print_row $scene primus_vk 300 "$(ENABLE_PRIMUS_LAYER=1 "${client[@]}" scene=$scene frames=300 2>/dev/null)"
    fi
    time_layer $scene uncapped frames=6000
    # The layer's calls take longer with cold caches, so they are also timed at a display's frame rate.
    time_layer $scene paced frames=240 pause=8000
done
