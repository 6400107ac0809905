#!/usr/bin/env bash
# Tests `texferry run`, with Vulkan's validation layer between the layer and the driver.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT

start_screen() {
    start_x "${1:-320x200}x24"
    export DISPLAY=$display
}

# start_client [RUN_OPTION...] -- [SETTING...]: sets `client` to its process id and `window` to its window id.
start_client() {
    local arguments=("$@")
    local i=0
    while [ "${arguments[i]}" != -- ]; do i=$((i + 1)); done
    texferry run "${arguments[@]:0:i}" -- texferry-layer-client "${arguments[@]:i+1}" >client.log 2>&1 &
    client=$!
    wait_until grep -q window client.log
    window=$(awk '/^window/ { print $2; exit }' client.log)
}

assert_no_errors() { ! grep -E 'Validation|texferry:|failed|X Error' client.log; }

# draw_expected_window FILE BACKGROUND X WIDTH HEIGHT: adds a client's window to the expected screenshot in FILE.
draw_expected_window() {
    local right=$(($3 + $4 - 1)) bottom=$(($5 - 1))
    convert "$1" +antialias -fill "$2" -draw "rectangle $3,0 $right,$bottom" \
        -fill '#FF8000' -draw "rectangle $((right - 15)),$((bottom - 15)) $right,$bottom" "$1"
}

expect_window() {
    convert -size 320x200 xc:black expected.png
    draw_expected_window expected.png '#204060' 0 "$1" "$2"
    wait_until screen_matches "$display" expected.png
}

stop_client() {
    assert_no_errors
    kill "$client"
    wait "$client" || [ $? = 143 ]
}

test_follows_resize_with_each_surface_and_mode() {
    start_screen
    for settings in 'surface=xcb mode=fifo' 'surface=xlib mode=mailbox' 'mode=immediate' mode=changing; do
        read -ra arguments <<<"$settings"
        start_client -- "${arguments[@]}" pause=2000
        expect_window 100 80
        for size in '301 177' '33 17' '200 199'; do
            read -ra dimensions <<<"$size"
            xdotool windowsize "$window" "${dimensions[@]}"
            expect_window "${dimensions[@]}"
        done
        stop_client
    done
}

test_presents_on_each_device() {
    start_screen
    for device in cpu gl vk; do
        start_client --from vk --to $device --
        expect_window 100 80
        xdotool windowsize "$window" 150 120
        expect_window 150 120
        stop_client
    done
}

test_presents_two_windows_on_non_default_display() {
    start_x 320x200x24
    start_client -- windows=2 "display=$display"
    convert -size 320x200 xc:black expected.png
    draw_expected_window expected.png '#204060' 0 100 80
    draw_expected_window expected.png '#208060' 100 100 80
    wait_until screen_matches "$display" expected.png
    stop_client
}

test_presents_on_second_screen() {
    start_x 320x200x24 -screen 1 320x200x24
    display=$display.1
    start_client -- "display=$display"
    expect_window 100 80
    stop_client
}

test_assigns_distinct_share_to_each_process() {
    start_screen
    # A name counts as used only once it is published, so the second client waits for that.
    texferry run --share game -- sh -c 'texferry-layer-client &
        until [ -e first.png ]; do sleep 0.1; done
        texferry-layer-client scene=still frames=200
        kill $!' >client.log 2>&1 &
    env -u VK_INSTANCE_LAYERS texferry relay share:game first.png --frames 1
    env -u VK_INSTANCE_LAYERS texferry relay 'share:game 2' received.png --frames 1
    wait $!
    assert_no_errors
    convert -size 100x80 xc:black expected.png
    draw_expected_window expected.png '#204060' 0 100 80
    assert_same_pixels expected.png received.png
}

test_forwards_input_and_redraws_on_expose() {
    start_screen
    start_client -- pause=1000000
    expect_window 100 80
    xdotool mousemove 50 50 click 1 key a mousemove 319 199
    wait_until grep click client.log
    wait_until grep key client.log
    kill -STOP "$client"
    xdotool windowunmap --sync "$window" windowmap "$window"
    expect_window 100 80 || { kill -CONT "$client" && false; }
    kill -CONT "$client"
    stop_client
}

test_presents_every_fifo_frame_at_refresh_rate() {
    start_screen
    texferry run --report report.json -- texferry-layer-client frames=60 >client.log 2>&1
    assert_no_errors
    jq -e '.frames == 60 and .dropped == 0 and .from == "vk:0" and .to == "cpu"' report.json
    grep seconds client.log | jq -e '.seconds > 0.8'
    texferry run --report report.json -- texferry-layer-client frames=200 mode=mailbox >client.log 2>&1
    assert_no_errors
    jq -e '.frames + .dropped == 200' report.json
}

test_publishes_frames_in_order() {
    start_screen
    start_client --share 'my "game"' -- scene=busy
    env -u VK_INSTANCE_LAYERS texferry relay 'share:my "game"' out/ --frames 5
    first_red=$(convert out/000001.png -format '%[fx:round(255*p{0,0}.r)]' info:)
    for i in 0 1 2 3 4; do
        convert -size 100x80 xc:black expected.png
        draw_expected_window expected.png "rgb($(((first_red + i) % 256)),64,96)" 0 100 80
        assert_same_pixels expected.png out/00000$((i + 1)).png
    done
    assert_fails 1 'another stream is publishing' texferry run --share 'my "game"' -- true
    stop_client
}

# The validation layer would supply the debug functions that the driver lacks, and does not know the
# flag, which is VK_DEVICE_QUEUE_CREATE_INTERNALLY_SYNCHRONIZED_BIT_KHR.
test_presents_with_queue_flags_and_no_debug_functions() {
    unset VK_INSTANCE_LAYERS
    start_screen
    start_client -- queue_flags=4 names=1
    expect_window 100 80
    stop_client
}

test_skips_frames_for_stalled_receiver() {
    start_screen
    env -u VK_INSTANCE_LAYERS texferry relay share:game - >out.raw 2>receiver.log &
    receiver=$!
    wait_until grep -q 'nothing is publishing' receiver.log
    kill -STOP $receiver
    texferry run --share game --report report.json -- texferry-layer-client frames=20 >client.log 2>&1 || true
    kill -KILL $receiver
    jq -e '.frames == 20' report.json
    grep -E 'a receiver of "game" is too slow.*: 1[5-9]$' client.log
}

list_viewer_pids() { grep -lax view /proc/[0-9]*/cmdline -z 2>/dev/null | xargs -r grep -laxzF "$display.0" | cut -d/ -f3; }
has_no_viewer() { [ -z "$(list_viewer_pids)" ]; }

test_reports_peer_process_exit() {
    start_screen
    start_client --report report.json --
    expect_window 100 80
    kill -KILL "$client"
    wait_until has_no_viewer
    wait_until jq -e '.frames > 0' report.json
    assert_no_errors
    start_client --
    expect_window 100 80
    kill "$(list_viewer_pids)"
    wait "$client" || [ $? = 3 ]
    grep 'the viewer of window 0x.* has exited' client.log
}

test_reports_loss_of_x_server() {
    start_screen
    start_client --report report.json --
    expect_window 100 80
    # The stopped client cannot exit first, which would end the viewer without an error.
    kill -STOP "$client"
    kill "$server"
    wait_until test -s report.json || true
    kill -KILL "$client"
    jq -e '.frames > 0 and (.error | contains("lost the connection to X display"))' report.json
}

test_preserves_arguments_exit_status_and_signals() {
    [ "$(texferry run -- printf '[%s]' 'a b' '' --to '$é')" = '[a b][][--to][$é]' ]
    assert_fails 42 '' texferry run sh -c 'echo >&2; exit 42'
    [ "$(texferry run -- grep '^Sig[BI]' /proc/self/status)" = "$(grep '^Sig[BI]' /proc/self/status)" ]
    texferry run -- sleep 100 &
    wait_until grep -q sleep /proc/$!/comm
    kill -USR1 $!
    wait $! || [ $? = 138 ]
}

test_reports_cause_of_startup_failure() {
    assert_fails 2 'requires a program' texferry run --to cpu
    assert_fails 2 'not --route' texferry run --route packed -- true
    assert_fails 1 'cannot run no-such-program' texferry run -- no-such-program
    assert_fails 1 'the devices are' texferry run --to vk:9 -- true
    assert_fails 1 '--from must be a vk device' texferry run --from gl -- true
    assert_fails 1 'nowhere/r.json' texferry run --report nowhere/r.json -- true
    start_screen
    assert_fails 3 'cannot start /nowhere' texferry run -- env TEXFERRY_COMMAND=/nowhere texferry-layer-client
    assert_fails 3 'no GPU with the UUID' texferry run -- env TEXFERRY_FROM=00 texferry-layer-client
    assert_fails 3 '"metal" is not a device' texferry run -- env TEXFERRY_TO=metal texferry-layer-client
}

test_enables_layer_only_with_variable() {
    start_screen
    export XDG_DATA_DIRS=$bin/../share:/usr/share TEXFERRY_REPORT=$PWD/report.json
    texferry-layer-client frames=3
    [ ! -e report.json ]
    TEXFERRY_RUN=1 texferry-layer-client frames=3
    jq -e '.frames == 3' report.json
}

has_more_colours_than() { [ "$(import -display "$display" -window root -depth 8 png:- | identify -format %k -)" -gt "$1" ]; }

test_runs_vkcube() {
    require_plain_build
    start_screen 500x500
    texferry run --report report.json -- vkcube --c 20 >client.log 2>&1
    assert_no_errors
    jq -e '.frames >= 19 and .cpu_copies == 0' report.json
    texferry run -- vkcube &
    wait_until has_more_colours_than 500
}

# This uses Direct3D 12 through vkd3d. Its frames are identical, so a native swapchain is the reference.
test_runs_vkd3d_triangle() {
    require_plain_build
    unset VK_INSTANCE_LAYERS
    start_screen 640x480
    vkd3d-triangle &
    wait_until has_more_colours_than 500
    import -display "$display" -window root -depth 8 native.png
    stop_process $! || true
    start_screen 640x480
    texferry run --report report.json -- vkd3d-triangle &
    wait_until screen_matches "$display" native.png
    stop_process $! || true
    wait_until jq -e '.frames > 0' report.json
}

run_tests
