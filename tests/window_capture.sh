#!/usr/bin/env bash
# Tests that `--window` finds the right X window, and captures no pixel of any other.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name.
source "$(dirname "$0")/shell.sh"

# The captured window is blue or green, and every other is red.
blue=0x2060A0 green=0x20A060 red=0xE02020 none=-1

start_desktop() {
    start_x 160x120x24 "$@"
    export DISPLAY=$display
    coproc client { exec texferry-x11-client; }
}

# send_command WORD...: see x11_client/main.c. Sets `window`.
send_command() {
    printf '%s\n' "$*" >&"${client[1]}"
    read -r -u "${client[0]}" window
}

# create_window TITLE PARENT X Y WIDTH HEIGHT COLOUR [BORDER_WIDTH]: sets `window`, which is mapped.
create_window() {
    send_command create "${@:2}"
    send_command text "$window" WM_NAME STRING "$1"
    send_command map "$window"
}

# create_expected_frame SIZE COLOUR [FILL_COLOUR RECTANGLE]...: writes expected.raw.
create_expected_frame() {
    local arguments=(-size "$1" "xc:#${2#0x}" +antialias)
    for ((i = 3; i < $#; i += 2)); do arguments+=(-fill "#${*:i:1}" -draw "rectangle ${*:i+1:1}"); done
    convert "${arguments[@]/#\#0x/#}" -depth 8 rgba:expected.raw
}

capture_first_frame() { texferry relay screen - --frames 1 --no-cursor --window "$@"; }
assert_first_frame_matches() { capture_first_frame "$@" | cmp - expected.raw; }

# start_relay OPTION...: writes each frame to `frames`. Sets `relay_pid`.
start_relay() {
    frames=$(mktemp -d frames-XXXX)
    texferry relay screen "$frames/" --window "$@" 2>message &
    relay_pid=$!
}

last_frame_matches() { dump_rgba "$(printf '%s\n' "$frames"/*.png | tail -n 1)" | cmp - expected.raw; }

# Stops the relay, and asserts that none of its frames has a red pixel.
assert_no_leak() {
    stop_process "$relay_pid"
    convert "$frames"/*.png -append -unique-colors -depth 8 txt:colours.txt
    [ "$(grep -c "#${red#0x}" colours.txt)" = 0 ]
}

test_masks_outside_of_shape() {
    start_desktop
    create_window other 0 0 0 160 120 $red
    create_window badge 0 20 20 60 40 $blue 3
    for device in cpu gl; do
        send_command shape "$window" 10 5 30 20
        create_expected_frame 20x10 000000 $blue '5,3 19,9'
        assert_first_frame_matches badge --from $device --region 20x10+5+2
        start_relay badge --no-cursor --from $device
        create_expected_frame 60x40 000000 $blue '10,5 39,24'
        wait_until last_frame_matches
        send_command shape "$window" 30 20 30 20
        create_expected_frame 60x40 000000 $blue '30,20 59,39'
        wait_until last_frame_matches
        assert_no_leak
    done
}

test_waits_for_late_repaint_of_covered_window() {
    start_desktop
    for background in $none $green; do
        create_window chart 0 20 20 60 40 "$background"
        chart=$window
        send_command fill "$chart" 0 0 60 40 $blue
        send_command repaint "$chart" $blue 30
        create_window other 0 40 0 100 100 $red
        create_expected_frame 60x40 $blue
        for device in cpu gl; do
            assert_first_frame_matches chart --from $device
        done
        send_command destroy "$chart"
    done
}

test_masks_pixels_that_are_never_painted() {
    start_desktop
    create_window other 0 0 0 160 120 $red
    # A child with no background, in a parent that has one and that draws only once.
    create_window chart 0 20 20 60 40 $blue
    send_command fill "$window" 0 0 5 5 $green
    create_window canvas "$window" 29 9 20 20 $none 1
    send_command repaint "$window" $none 0
    send_command fill "$window" 0 0 20 20 $red
    create_expected_frame 60x40 $blue $green '0,0 4,4' FFFFFF '29,9 50,30' 000000 '30,10 49,29'
    assert_first_frame_matches chart --from gl
    start_relay chart --no-cursor
    wait_until last_frame_matches
    send_command fill "$window" 0 0 10 20 $green
    create_expected_frame 60x40 $blue $green '0,0 4,4' FFFFFF '29,9 50,30' 000000 '30,10 49,29' $green '30,10 39,29'
    wait_until last_frame_matches
    assert_no_leak
}

test_keeps_visible_pixels_of_window_without_expose_events() {
    start_desktop
    create_window chart 0 20 20 60 40 $none
    send_command fill "$window" 0 0 60 40 $blue
    create_window other 0 50 0 100 100 $red
    create_expected_frame 60x40 000000 $blue '0,0 29,39'
    assert_first_frame_matches chart
}

# The server reports damage for a window that is moved or uncovered, although nothing is drawn.
test_leaks_nothing_after_resize_remap_or_move() {
    start_desktop
    create_window other 0 0 0 160 120 $red
    create_window chart 0 20 20 60 40 $none
    chart=$window
    create_window cover 0 0 0 50 50 $red
    cover=$window
    for device in cpu gl; do
        send_command repaint "$chart" $blue 100
        xdotool windowsize "$chart" 60 40 windowraise "$cover"
        start_relay chart --no-cursor --from $device
        create_expected_frame 60x40 $blue
        wait_until last_frame_matches
        xdotool windowsize "$chart" 90 70 sleep 0.03 windowmove "$chart" 21 21 sleep 0.03 windowraise "$chart"
        create_expected_frame 90x70 $blue
        wait_until last_frame_matches
        send_command repaint "$chart" $green 100
        xdotool windowunmap "$chart" windowmap "$chart" sleep 0.03 windowmove "$chart" 20 20
        create_expected_frame 90x70 $green
        wait_until last_frame_matches
        assert_no_leak
    done
}

# create_classed_window TITLE CLASS COLOUR: the class is set before the window is mapped.
create_classed_window() {
    send_command create 0 20 20 60 40 "$3"
    send_command text "$window" WM_NAME STRING "$1"
    xdotool set_window --classname main --class "$2" "$window"
    send_command map "$window"
}

test_reattaches_only_to_same_class_and_title() {
    start_desktop
    for device in cpu gl; do
        create_classed_window 'demo 1' Slides $blue
        original=$window
        start_relay demo --no-cursor --from $device
        create_expected_frame 60x40 $blue
        wait_until last_frame_matches
        others=()
        for title_and_class in 'Private mail: demo 1 contract/Slides' 'demo 1/Mail' 'demo/Slides'; do
            create_classed_window "${title_and_class%/*}" "${title_and_class#*/}" $red
            others+=("$window")
        done
        send_command destroy "$original"
        wait_until grep -F 'has the title "demo 1" and the class "main.Slides"' message
        # The replacement starts with the red pixels beneath it, and paints late.
        create_classed_window 'demo 1' Slides $none
        send_command repaint "$window" $none 0
        sleep 0.3
        send_command repaint "$window" $green 0
        create_expected_frame 60x40 $green
        paint_and_compare() { send_command fill "$window" 0 0 60 40 "$green" && last_frame_matches; }
        wait_until paint_and_compare
        wait_until grep -F "reconnected to window $window \"demo 1\" of class \"main.Slides\"" message
        assert_no_leak
        for other in "$window" "${others[@]}"; do send_command destroy "$other"; done
    done
}

# The server gives a new client the IDs of one that has exited.
test_ignores_new_window_with_reused_id() {
    start_desktop
    create_window chart 0 20 20 60 40 $blue
    chart=$window
    start_relay "$chart" --no-cursor
    create_expected_frame 60x40 $blue
    wait_until last_frame_matches
    kill -STOP "$relay_pid"
    send_command destroy "$chart"
    send_command reuse "$chart"
    create_window mail 0 20 20 60 40 $red
    kill -CONT "$relay_pid"
    [ "$window" = "$chart" ]
    wait "$relay_pid"
    last_frame_matches
}

test_hides_pointer_over_covering_window() {
    convert -size 8x8 xc:black xbm:- | sed "2a #define shape_x_hot 4\n#define shape_y_hot 4" >cursor.xbm
    # With the SECURITY extension, Xvfb withholds a cursor whose creator, xsetroot, has exited.
    start_desktop -extension SECURITY
    xsetroot -cursor cursor.xbm cursor.xbm -fg white
    create_window chart 0 20 20 60 40 $blue
    create_window button "$window" 0 0 20 20 $blue
    create_window other 0 50 0 100 100 $red
    for device in cpu gl; do
        xdotool mousemove 30 30
        start_relay chart --from $device
        create_expected_frame 60x40 $blue FFFFFF '6,6 13,13'
        wait_until last_frame_matches
        xdotool mousemove 60 30
        create_expected_frame 60x40 $blue
        wait_until last_frame_matches
        xdotool mousemove 40 50
        create_expected_frame 60x40 $blue FFFFFF '16,26 23,33'
        wait_until last_frame_matches
        assert_no_leak
    done
}

test_finds_title_in_every_encoding() {
    start_desktop
    create_window other 0 0 0 160 120 $red
    create_window chart 0 20 20 60 40 $blue
    create_expected_frame 60x40 $blue
    assert_finds_title() {
        send_command text "$window" "$1" "$2" "$3"
        assert_first_frame_matches "$4"
    }
    assert_finds_title WM_NAME STRING $'Men\xfc' Menü
    assert_finds_title WM_NAME STRING 'Menü' Menü
    assert_finds_title WM_NAME UTF8_STRING 'Меню' Меню
    assert_finds_title WM_NAME COMPOUND_TEXT $'\xe9 \e-L\xbc\xd5\xdd\xee \e$(BF|K\\\e(B \e%G\xe2\x98\x83\e%@' 'é Меню 日本 ☃'
    assert_finds_title _NET_WM_NAME UTF8_STRING "$(printf 'é%.0s' {1..3000}) end" 'é end'
    assert_fails 1 'no visible window' capture_first_frame Меню
}

test_finds_application_window_once() {
    start_desktop
    create_expected_frame 60x40 $blue
    send_command create 0 0 0 10 10 $red
    send_command text "$window" WM_NAME STRING editor # a client leader, which is never mapped
    create_window editor 0 100 0 20 20 $red
    xdotool set_window --overrideredirect 1 "$window" # a popup
    assert_fails 1 'extends outside the source, which is 20x20' capture_first_frame editor --region 21x1+0+0

    create_window 'notes - editor' 0 0 0 60 40 $blue
    toplevel=$window
    create_window editor "$toplevel" 0 0 10 10 $blue
    assert_first_frame_matches editor
    send_command destroy "$toplevel"

    # A virtual root and four frames, which copy the title.
    window=0
    for _ in 1 2 3 4 5; do create_window 'notes - editor' "$window" 2 2 90 90 $red; done
    create_window 'notes - editor' "$window" 0 0 60 40 $blue
    client_window=$window
    send_command state "$client_window" 1
    assert_first_frame_matches editor

    create_window $'more notes - editor\e[2J' 0 0 0 10 10 $red
    assert_fails 1 "$window \"more notes - editor [2J\"" capture_first_frame editor
    grep '2 windows' message
    xdotool windowunmap "$client_window"
    assert_fails 1 'minimised or hidden' capture_first_frame 'notes - editor'
}

test_captures_real_clients_under_window_manager() {
    command -v twm xterm xeyes | wc -l | grep -x 3 || skip_test 'twm, xterm or xeyes is not installed'
    start_desktop
    printf '%s\n' RandomPlacement 'UsePPosition "on"' {Title,Resize,Menu,Icon,IconManager}'Font "fixed"' >twmrc
    LC_ALL=C twm -f twmrc &
    LC_ALL=C.UTF-8 xterm -geometry 26x9+0+0 -fn fixed -bg "#${red#0x}" -T 'Меню ü' -e sleep 180 &
    wait_until eval "capture_first_frame 'Меню ü' | od -An -v -tx1 -w4 | grep -c 'e0 20 20'"
    xeyes -geometry 60x40+20+30 -center "#${blue#0x}" &
    timeout 15 xdotool search --sync --onlyvisible --class XEyes
    start_relay xeyes --no-cursor
    wait_until eval "convert $frames/*.png -unique-colors -depth 8 txt:- | grep '#${blue#0x}'"
    assert_no_leak
}

run_tests
