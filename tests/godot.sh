#!/usr/bin/env bash
# Sends images to the Godot demo, and checks that they appear in the frames that it publishes.
# Requires a build that was configured with -DTEXFERRY_GODOT=EXECUTABLE.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name
source "$(dirname "$0")/shell.sh"
godot=$(sed -n 's/^TEXFERRY_GODOT:[A-Z]*=//p' "$bin/../CMakeCache.txt")

# published_frame_matches EXPECTED_PNG: the left part must equal EXPECTED_PNG, with the orange square beside it.
published_frame_matches() {
    timeout 10 texferry relay share:from-godot published.png --frames 1 --to vk --overwrite
    convert published.png -crop 440x360+0+0 +repage left.png
    assert_same_pixels left.png "$1" && [ "$(convert published.png -format '%[hex:p{530,180}]' info:)" = FF8000FF ]
}

# assert_round_trip GODOT_OPTION...
assert_round_trip() {
    [ -n "$godot" ] || skip_test 'TEXFERRY_GODOT is not set in this build'
    start_x 640x360x24
    HOME=$PWD DISPLAY=$display "$godot" --audio-driver Dummy --path "$bin/../godot" --max-fps 30 "$@" >godot.log 2>&1 &
    local godot_pid=$! size
    for size in 320x200 401x333; do
        create_test_image $size 1 input.png
        convert -size 440x360 xc:'#204060' input.png -composite expected.png
        texferry relay input.png share:to-godot --from gl --route packed &
        wait_until published_frame_matches expected.png || { cat godot.log && false; }
        stop_process $!
    done
    kill $godot_pid
    if grep ERROR godot.log; then return 1; fi
}

test_round_trips_frames_on_opengl() { assert_round_trip --rendering-driver opengl3; }
test_round_trips_frames_on_vulkan() { assert_round_trip --rendering-driver vulkan; }

run_tests
