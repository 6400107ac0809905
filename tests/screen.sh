#!/usr/bin/env bash
# Tests X11 capture, and the window of `texferry relay`.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name.
source "$(dirname "$0")/shell.sh"
project=$(realpath "$(dirname "$0")/..")

# show_image DISPLAY FILE: shows FILE at the origin of DISPLAY. Sets `window` and `presenter_pid`.
show_image() {
    DISPLAY=$1 texferry relay "$2" --to cpu &
    presenter_pid=$!
    window=$(DISPLAY=$1 timeout 15 xdotool search --sync --onlyvisible --all --pid $! --name texferry)
}

# start_two_servers SIZE [OPTION...]: sets `source_display` and `target_display`. Each OPTION goes to
# the source's server, and `display` and `server` describe that server.
start_two_servers() {
    start_x "$1x24"
    target_display=$display
    start_x "$1x24" "${@:2}"
    source_display=$display
}

# capture_screen FILE [OPTION...]: writes one frame of `display` to FILE.
capture_screen() { texferry relay "x11:$display" "$1" --overwrite --frames 1 --no-cursor "${@:2}"; }

# capture_matches EXPECTED_FILE [OPTION...]
capture_matches() { capture_screen actual.png "${@:2}" && assert_same_pixels actual.png "$1"; }

# has_window_title DISPLAY PATTERN
has_window_title() { DISPLAY=$1 xdotool search --name "$2"; }
screen_differs() { ! screen_matches "$@"; }

# set_resolution DISPLAY SIZE
set_resolution() {
    xrandr -d "$1" --newmode "$2" 10 "${2%x*}" 0 0 0 "${2#*x}" 0 0 0
    xrandr -d "$1" --addmode screen "$2"
    xrandr -d "$1" --output screen --mode "$2"
}

test_captures_every_colour_depth() {
    convert -size 33x9 xc:red xc:'#ff8000' xc:'#808080' +append -depth 8 in.png
    for depth in 16 24 30; do
        start_x 99x9x$depth
        show_image "$display" in.png
        wait_until eval "capture_screen actual.png &&
            compare -fuzz $((depth == 16 ? 3 : 0))% -metric AE actual.png in.png null:"
        [ "$(identify -format '%[opaque]' actual.png)" = true ]
    done
    start_x 64x64x8
    assert_fails 1 'depth of 8' capture_screen actual.png
}

test_captures_monitor_region_and_window() {
    create_test_image 320x200 1 in.png
    start_x 320x200x24
    show_image "$display" in.png
    xrandr -d "$display" --setmonitor side 100/1x80/1+200+50 none
    DISPLAY=$display texferry devices | grep 'side, 100x80+200+50'
    DISPLAY=$display texferry devices --json | jq -e 'any(.monitors[]; .name == "side" and .x == 200)'
    convert in.png -crop 100x80+200+50 +repage side.png
    wait_until capture_matches side.png --monitor side
    convert in.png -crop 33x7+201+50 +repage region.png
    capture_matches region.png --monitor side --region 33x7+1+0
    assert_fails 1 'extends outside' capture_screen actual.png --region 321x1+0+0
    assert_fails 1 '(side)' capture_screen actual.png --monitor nowhere
    assert_fails 2 'WxH+X+Y' capture_screen actual.png --region 3x3
    assert_fails 2 'does not apply to source' texferry relay scene actual.png --no-cursor

    # The capture has the whole window, although it is occluded and partly off the screen.
    DISPLAY=$display xdotool set_window --name 'première "one"' "$window" windowmove "$window" 150 -30
    first_window=$window
    show_image "$display" side.png
    DISPLAY=$display xdotool windowmove "$window" 160 0
    source_display=$display
    start_x 320x200x24
    for source_device in cpu gl; do
        for name in "$first_window" 'ère "'; do
            DISPLAY=$display texferry relay "x11:$source_display" --window "$name" --no-cursor --from $source_device &
            wait_until screen_matches "$display" in.png
            stop_process $!
        done
    done
}

# assert_changes_are_relayed OPTION...: each change to a source window, even of one pixel, reaches
# the target display, and no frames are sent continuously in between. Writes report.json.
assert_changes_are_relayed() {
    create_test_image 320x200 2 0.png
    convert 0.png -fill white -draw 'rectangle 5,100 310,130' 1.png
    convert 1.png -fill black -draw 'point 319,199' 2.png
    rm -f frames && mkfifo frames
    DISPLAY=$source_display texferry relay - --size 320x200 --to cpu <frames &
    source_pid=$!
    exec 4>frames
    dump_rgba 0.png >&4
    wait_until screen_matches "$source_display" 0.png
    DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --report report.json "$@" 4>&- &
    for i in 0 1 2; do
        dump_rgba $i.png >&4
        wait_until screen_matches "$target_display" $i.png
    done
    sleep 0.5
    stop_process $!
    exec 4>&-
    wait "$source_pid"
    jq -e '.frames < 25' report.json
}

test_relays_changes_on_every_device() {
    start_two_servers 320x200
    for device in cpu gl vk; do
        assert_changes_are_relayed --to $device --vsync off
        jq -e '.from == "cpu" and .cpu_copies == 0' report.json
    done
    assert_changes_are_relayed --from vk --to gl --route packed
    assert_changes_are_relayed --window texferry
    assert_changes_are_relayed --window texferry --from gl --to vk
    jq -e '.from == "gl"' report.json
}

test_captures_without_optional_extensions() {
    for extension in MIT-SHM DAMAGE; do
        start_two_servers 320x200 -extension $extension -extension Composite -extension GLX
        assert_changes_are_relayed
    done
    show_image "$source_display" 0.png
    assert_fails 1 Composite capture_screen actual.png --window "$window"
}

test_transfers_only_damaged_region() {
    create_test_image 30x20 3 small.png
    start_two_servers 640x400
    DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --report report.json &
    relay_pid=$!
    wait_until has_window_title "$target_display" texferry
    show_image "$source_display" small.png
    convert -size 640x400 xc:black small.png -composite expected.png
    wait_until screen_matches "$target_display" expected.png
    stop_process $relay_pid
    jq -e '.bytes < 640 * 400 * 4 + 3 * 30 * 20 * 4 and .to == "cpu"' report.json
}

test_restores_pixels_under_cursor() {
    create_test_image 320x200 4 in.png
    convert -size 8x8 xc:black xbm:- | sed "2a #define shape_x_hot 4\n#define shape_y_hot 4" >cursor.xbm
    # With the SECURITY extension, Xvfb withholds a cursor whose creator, xsetroot, has exited.
    start_two_servers 320x200 -extension SECURITY
    show_image "$source_display" in.png
    xsetroot -d "$source_display" -cursor cursor.xbm cursor.xbm -fg red
    for options in '' '--to vk' "--window $window --from gl"; do
        # shellcheck disable=SC2086
        DISPLAY=$target_display texferry relay "x11:$source_display" $options &
        for position in 50,60 53,61 2,198; do
            DISPLAY=$source_display xdotool mousemove "${position%,*}" "${position#*,}"
            convert in.png -fill red +antialias -draw "translate $position rectangle -4,-4 3,3" expected.png
            wait_until screen_matches "$target_display" expected.png
        done
        stop_process $!
    done
}

test_tracks_resolution_changes() {
    create_test_image 320x200 5 in.png
    start_two_servers 320x200
    show_image "$source_display" in.png
    wait_until screen_matches "$source_display" in.png
    DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --to gl &
    texferry relay "x11:$source_display" - --no-cursor --fps 20 >out.raw 2>message &
    wait_until test -s out.raw
    for size in 200x100 77x133 319x199 160x200; do
        set_resolution "$source_display" $size
        convert -size 320x200 xc:black \( in.png -crop "$size+0+0" \) -geometry +0+0 -composite expected.png
        wait_until screen_matches "$target_display" expected.png
    done
    convert in.png -crop 160x200+0+0 +repage -background black -gravity center -extent 320x200 letterboxed.png
    wait_until eval 'tail -c 256000 out.raw | cmp - <(dump_rgba letterboxed.png)'
    grep 'scaled to fit' message
}

test_reconnects_to_restarted_server() {
    create_test_image 320x200 6 before.png
    create_test_image 320x200 7 after.png
    # Xvfb picks the lowest free display number by default, so a concurrent test could take a low
    # number while the source's server restarts.
    start_two_servers 320x200 ":$((1000 + BASHPID % 30000))"
    show_image "$source_display" before.png
    for device in cpu gl vk; do
        DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --to $device 2>message &
        relay_pid=$!
        wait_until screen_matches "$target_display" before.png
        stop_process "$presenter_pid"
        stop_process "$server"
        wait_until has_window_title "$target_display" 'Waiting: .* X display'
        # The caption has two colours: its text and its background.
        wait_until eval "import -display $target_display -window root -crop 300x26+0+0 png:- |
            identify -format %k - | grep -x 2"
        start_x 320x200x24 "$source_display"
        show_image "$source_display" after.png
        wait_until screen_matches "$target_display" after.png
        grep 'source reconnected' message
        stop_process $relay_pid
        mv before.png swap.png && mv after.png before.png && mv swap.png after.png
    done
}

test_handles_unmapped_and_closed_window() {
    create_test_image 320x200 8 in.png
    start_two_servers 320x200
    for source_device in cpu gl; do
        show_image "$source_display" in.png
        DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --window "$window" \
            --from $source_device &
        wait_until screen_matches "$target_display" in.png
        DISPLAY=$source_display xdotool windowunmap "$window"
        wait_until has_window_title "$target_display" 'minimised or hidden'
        DISPLAY=$source_display xdotool windowmap "$window"
        wait_until screen_matches "$target_display" in.png
        kill "$presenter_pid"
        wait $!
    done
    show_image "$source_display" in.png
    (wait_until test -e out/000001.png && kill "$server") &
    assert_fails 1 'lost the connection' texferry relay "x11:$source_display" out/ --window texferry --from gl
}

test_ignores_other_window_with_same_title() {
    create_test_image 320x200 10 shared.png
    create_test_image 320x200 11 private.png
    start_two_servers 320x200
    show_image "$source_display" shared.png
    first_window=$window
    DISPLAY=$target_display texferry relay "x11:$source_display" --no-cursor --window texferry 2>message &
    wait_until screen_matches "$target_display" shared.png
    show_image "$source_display" private.png
    DISPLAY=$source_display xdotool windowunmap "$first_window"
    wait_until grep minimised message
    sleep 0.6
    [ "$(wc -l <message)" = 1 ]
    DISPLAY=$source_display xdotool windowmap "$first_window"
    wait_until screen_matches "$target_display" shared.png
}

test_repeats_static_screen_only_with_fps() {
    create_test_image 64x40 9 in.png
    start_x 64x40x24
    show_image "$display" in.png
    wait_until screen_matches "$display" in.png
    texferry relay "x11:$display" - --no-cursor --fps 50 --frames 25 >out.raw
    cmp out.raw <(for _ in $(seq 25); do dump_rgba in.png; done)
    texferry relay "x11:$display" - --no-cursor >once.raw &
    wait_until test -s once.raw
    sleep 0.3
    cmp once.raw <(dump_rgba in.png)
}

test_preserves_aspect_ratio_in_fullscreen() {
    convert -size 20x20 xc:'#2080c0' in.png
    convert -size 320x200 xc:black \( in.png -scale 200x200 \) -gravity center -composite expected.png
    for device in cpu gl vk; do
        start_x 320x200x24
        set_resolution "$display" 320x200 2>/dev/null || true
        DISPLAY=$display texferry relay in.png --to $device --fullscreen=0 &
        wait_until screen_matches "$display" expected.png
        DISPLAY=$display xdotool key s
        wait_until has_window_title "$display" 'fps'
        wait_until screen_differs "$display" expected.png
        DISPLAY=$display xdotool key s
        wait_until screen_matches "$display" expected.png
        DISPLAY=$display xdotool key Escape
        wait $!
    done
    assert_fails 1 'no monitor "left"' env DISPLAY="$display" texferry relay in.png --fullscreen=left
}

test_reports_unresponsive_server() {
    start_x 64x64x24
    texferry relay "x11:$display" out/ 2>message &
    wait_until test -e out/000001.png
    kill -STOP "$server"
    wait_until grep 'stopped responding' message || { kill -CONT "$server" && false; }
    kill -CONT "$server"
    wait_until grep 'source reconnected' message
}

test_captures_root_window_by_id() {
    start_x 64x64x24
    xsetroot -d "$display" -solid '#FF8000'
    convert -size 64x64 xc:'#FF8000' orange.png
    root_id=$(printf %#x "$(DISPLAY=$display xdotool search --maxdepth 0 --name '')")
    capture_matches orange.png --window "$root_id" --from gl
}

test_keeps_running_with_unmapped_window() {
    start_two_servers 64x64
    for device in gl vk cpu; do
        DISPLAY=$target_display texferry relay scene --size 64x64 --to $device --frames 120 --report report.json &
        DISPLAY=$target_display xdotool search --sync --onlyvisible --name texferry windowunmap
        wait $!
        jq -e '.frames + .dropped == 120' report.json
    done
}

test_exits_while_target_server_is_stopped() {
    start_x 64x64x24
    source_display=$display
    start_x 64x64x24
    target_display=$display
    xsetroot -d "$source_display" -solid blue
    convert -size 64x64 xc:blue blue.png
    DISPLAY=$target_display texferry relay "x11:$source_display" --to gl --no-cursor 2>message &
    wait_until screen_matches "$target_display" blue.png
    kill -STOP "$server"
    xsetroot -d "$source_display" -solid red
    sleep 0.2
    kill $!
    status=0
    wait $! || status=$?
    kill -CONT "$server"
    [ $status = 0 ]
}

test_reports_loss_of_window_server() {
    create_test_image 64x64 12 in.png
    for device in cpu gl vk; do
        # One source keeps drawing, and the other only waits for events.
        for source in 'scene --size 64x64' in.png; do
            start_x 64x64x24
            rm -f report.json
            (wait_until eval "import -display $display -window root png:- | identify -format %k - | grep -vx 1" &&
                kill "$server") &
            # shellcheck disable=SC2086
            DISPLAY=$display assert_fails 1 "texferry: lost the connection to X display $display" \
                texferry relay $source --to $device --report report.json
            jq -e '.frames >= 0' report.json
        done
    done
}

# Runs the recording command of docs/screens.md on a screen of odd size.
test_records_with_documented_command() {
    command -v ffmpeg || skip_test 'ffmpeg is not installed'
    convert -size 33x33 xc:'#00ff00' xc:'#ff0000' xc:'#2060a0' +append -depth 8 in.png
    start_x 99x33x24
    show_image "$display" in.png
    wait_until screen_matches "$display" in.png
    sed -n '/^raw=/,/screen.mkv/p' "$project/docs/screens.md" |
        sed 's/1920x1080/99x33/; s/--fps 30/& --frames 2 --no-cursor/' >record.sh
    DISPLAY=$display bash -eo pipefail record.sh
    ffprobe -v error -show_streams -of json screen.mkv | jq -e '.streams[0] |
        [.width, .height, .color_space, .color_primaries, .color_range] == [100, 34, "bt709", "bt709", "tv"]'
    ffmpeg -i screen.mkv -frames:v 1 -vf scale=in_color_matrix=bt709,format=rgb24 decoded.ppm
    convert in.png -sample 3x1! expected.png
    convert decoded.ppm -sample 3x1! actual.png
    compare -fuzz 2% -metric AE expected.png actual.png null:
}

run_tests
