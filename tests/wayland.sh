#!/usr/bin/env bash
# Tests capture through the ScreenCast portal: a fake one, and the real one on headless sway.
# Debian 12's portal back end fails on a compositor without a GPU. To test a successful capture,
# set TEXFERRY_TEST_PORTAL to the path of a back end that does not.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name.
source "$(dirname "$0")/shell.sh"

# Starts PipeWire, and a private session bus with no service activation.
start_session() {
    [ -x "$bin/texferry-fake-portal" ] || skip_test 'this build has no portal'
    export HOME=$PWD XDG_RUNTIME_DIR=$PWD/run XDG_STATE_HOME=$PWD/state XDG_CONFIG_HOME=$PWD/config
    export DBUS_SESSION_BUS_ADDRESS=unix:path=$PWD/run/bus WAYLAND_DISPLAY=wayland-1
    mkdir -m 700 run
    echo "<busconfig><listen>$DBUS_SESSION_BUS_ADDRESS</listen><policy context='default'>
          <allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/>
          </policy></busconfig>" >bus.conf
    dbus-daemon --config-file=bus.conf --nofork &
    pipewire &
    wait_until test -S run/bus -a -S run/pipewire-0
    wireplumber >/dev/null 2>&1 &
    wait_until eval 'pw-cli ls Client | grep WirePlumber'
}

# start_fake_portal MODE [RESTORE_TOKEN]: sets `portal_pid`. The portal's output goes to portal.log.
start_fake_portal() {
    rm -f commands portal.log && mkfifo commands
    texferry-fake-portal "$@" <>commands >portal.log &
    portal_pid=$!
    wait_until grep ready portal.log
}

# Starts a relay to the directory out/, and waits for its first frame. Sets `relay_pid`.
start_granted_relay() {
    start_session
    start_fake_portal grant
    texferry relay screen out/ 2>message &
    relay_pid=$!
    wait_until test -e out/000001.png
}

assert_portal_log() { [ "$(xargs <portal.log)" = "$1" ]; }
send_command() { printf '%s\n' "$@" >commands; }
last_frame_matches() { assert_same_pixels "out/$(find out -name '[0-9]*.png' -printf '%f\n' | sort | tail -n 1)" "$1"; }

# draw_expected SIZE DRAWING: writes ImageMagick's DRAWING on black to expected.png.
draw_expected() { convert -size "$1" xc:black +antialias -draw "$2" -depth 8 expected.png; }
wait_for_frame() { draw_expected "$@" && wait_until last_frame_matches expected.png; }
wait_for_reader_frame() { draw_expected "$@" && wait_until assert_same_pixels frame.ppm expected.png; }

# Starts texferry-portal-reader, and waits for its first frame.
start_reader() {
    start_session
    start_fake_portal grant
    texferry-portal-reader >read_pixel_counts &
    wait_until test -e frame.ppm
}

# capture_test_pattern NAME=VALUE: captures out.png from a new fake portal with that setting.
capture_test_pattern() {
    local status=0
    local -x "${1?}"
    start_fake_portal grant
    send_command 'draw 2080c0 10 20 50 30' 'draw ff8001 95 63 1 1' sync
    wait_until grep synced portal.log
    texferry relay screen out.png --frames 1 --from cpu --to cpu --overwrite || status=$?
    stop_process "$portal_pid" || true
    return $status
}

assert_captures_test_pattern() {
    draw_expected 96x64 'fill #2080c0 rectangle 10,20 59,49 fill #ff8001 point 95,63'
    capture_test_pattern "$@"
    assert_same_pixels out.png expected.png
}

test_reports_each_portal_error() {
    start_session
    assert_fails 1 'no ScreenCast portal responded' texferry relay screen out.png
    assert_fails 1 D-Bus env DBUS_SESSION_BUS_ADDRESS=unix:path=/none texferry relay screen out.png
    assert_fails 1 'dialog selects' texferry relay screen out.png --monitor 0
    for mode_and_message in cancel:cancelled 'fail:portal failed' 'ignore:did not respond within 1.5 s'; do
        start_fake_portal "${mode_and_message%:*}"
        assert_fails 1 "${mode_and_message#*:}" texferry relay screen out.png --consent-timeout 1.5
        stop_process "$portal_pid" || true
    done
}

test_restores_session_from_token() {
    start_session
    start_fake_portal grant
    for _ in 1 2 3; do texferry relay screen out.png --frames 1 --overwrite; done
    [ "$(stat -c %a state/texferry/texferry.token)" = 600 ]
    texferry relay screen out.png --frames 1 --ask --overwrite
    printf 'invalid \xff' >state/texferry/texferry.token
    texferry relay screen out.png --frames 1 --overwrite
    assert_portal_log 'ready prompted restored restored prompted rejected prompted'
}

# The path and format are stable across releases: the file holds the token alone, with no newline.
test_reads_and_replaces_existing_token_file() {
    local token=5f0c1a52-7d3e-4b8a-9c61-2e4f6a8b0d13 token_file=state/texferry/texferry.token
    start_session
    mkdir -p state/texferry
    printf %s $token >$token_file
    chmod 600 $token_file
    start_fake_portal grant $token
    texferry relay screen out.png --frames 1
    assert_portal_log 'ready restored'
    [ "$(<$token_file)" != $token ]
    grep -Ex '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}' $token_file
    [ "$(stat -c '%s %a' $token_file)" = '36 600' ]
}

test_tracks_damage_cursor_and_size() {
    start_session
    start_fake_portal grant
    texferry relay screen out/ &
    wait_for_frame 96x64 'point 0,0'
    box='fill #2080c0 rectangle 10,20 59,49'
    send_command 'fill 2080c0 10 20 50 30'
    wait_for_frame 96x64 "$box"
    send_command 'cursor 30 30'
    wait_for_frame 96x64 "$box fill red rectangle 28,27 35,30"
    send_command corrupt
    send_command 'cursor 94 5'
    wait_for_frame 96x64 "$box fill red rectangle 92,2 99,5"
    send_command 'size 121 75'
    wait_for_frame 121x75 "$box fill red rectangle 92,2 99,5"
    send_command 'fill ffffff 120 74 1 1'
    wait_for_frame 121x75 "$box fill red rectangle 92,2 99,5 fill white point 120,74"
    send_command close
    wait $!
    texferry relay screen region.png --frames 1 --no-cursor --region 100x9+20+19
    convert -size 100x9 xc:black +antialias -draw 'fill #2080c0 rectangle 0,1 39,8' expected.png
    assert_same_pixels region.png expected.png
}

# The fields are the flags, mapoffset, chunk offset, stride, maxsize and file size. The first layout is
# that of xdg-desktop-portal-wlr 0.7. A frame without padding has 24576 bytes.
test_reads_every_valid_memory_layout() {
    start_session
    for layout in '0 0 0 384 24576 24576' '2 4100 64 400 30000 40000' '1 0 0 0 24576 24576' \
        '3 0 0 -384 24576 24576' '3 5001 30001 387 30000 40000' '3 0 0 512 1000000 32640'; do
        assert_captures_test_pattern FAKE_MEMORY="$layout"
    done
    assert_captures_test_pattern FAKE_BUFFERS='2 2 2'
}

test_rejects_invalid_memory_layouts() {
    start_session
    assert_fails 1 '4096 readable bytes' capture_test_pattern FAKE_MEMORY='3 0 0 384 24576 4096'
    assert_fails 1 ' 0 readable bytes' capture_test_pattern FAKE_MEMORY='3 65536 8 384 24576 24576'
    assert_fails 1 '24572 readable bytes' capture_test_pattern FAKE_MEMORY='3 0 4 384 24576 30000'
    assert_fails 1 stride=380 capture_test_pattern FAKE_MEMORY='3 0 0 380 24576 24576'
    assert_fails 1 maxsize=0 capture_test_pattern FAKE_MEMORY='3 0 0 384 0 24576'
}

test_never_treats_hdr_as_srgb() {
    start_session
    assert_captures_test_pattern FAKE_FORMATS='pq 8-bit'
    assert_captures_test_pattern FAKE_FORMATS=10-bit
    assert_fails 1 'only HDR frames (PQ)' capture_test_pattern FAKE_FORMATS=pq
}

test_erases_cursor_that_has_left() {
    start_reader
    for hiding_command in cursor kwin-cursor 'fill 000000 0 0 1 1'; do
        send_command 'kwin-cursor 30 30'
        wait_for_reader_frame 96x64 'fill red rectangle 28,27 35,30'
        send_command hide "$hiding_command"
        wait_for_reader_frame 96x64 'point 0,0'
    done
}

# GNOME 49.3 to 50.2 report damage at the wrong height.
test_finds_changes_outside_damage() {
    start_reader
    send_command 'draw 00ff00 0 50 9 9' 'fill 000000 0 5 9 9'
    wait_for_reader_frame 96x64 'fill lime rectangle 0,50 8,58'
    send_command 'draw 000000 0 50 9 9' 'fill 000000 0 5 9 9'
    wait_for_reader_frame 96x64 'point 0,0'
}

# Returns whether a change of one pixel after a cursor update was read without a whole comparison.
reads_only_damage() {
    local frame_count
    frame_count=$(wc -l <read_pixel_counts)
    send_command kwin-cursor "fill $(printf %06x $((frame_count * 256))) 0 0 1 1"
    until [ "$(wc -l <read_pixel_counts)" -gt "$frame_count" ]; do sleep 0.01; done
    [ "$(tail -n 1 read_pixel_counts)" = 1 ]
}

test_uses_damage_after_kwin_cursor_update() {
    start_reader
    # The first 32 frames are compared whole, and later one each second.
    for _ in $(seq 32); do reads_only_damage || true; done
    wait_until reads_only_damage
    # A corrupt frame loses its damage.
    send_command 'draw 00ff00 0 50 9 9' corrupt 'fill 000000 0 0 1 1'
    wait_for_reader_frame 96x64 'fill lime rectangle 0,50 8,58'
    wait_until reads_only_damage
}

test_returns_buffers_while_reader_copies() {
    start_reader
    touch pause-during-read
    send_command 'fill ff0000 0 0 96 64'
    wait_until test -e paused
    for x in $(seq 0 9); do send_command "fill ffffff $x 0 1 1"; done
    send_command sync
    wait_until grep 'synced 4' portal.log
    # This removes the buffer that is being read.
    send_command 'size 100 64'
    sleep 0.2
    rm pause-during-read
    wait_for_reader_frame 100x64 'fill red rectangle 0,0 95,63 fill white rectangle 0,0 9,0'
}

# KWin drops an update if the next buffer of its rotation is held.
test_returns_unread_buffer_during_cursor_updates() {
    start_reader
    touch pause-before-read
    wait_until test -e paused
    send_command 'fill 0000ff 0 0 96 9'
    for x in $(seq 25 30); do send_command "kwin-cursor $x 30"; done
    send_command drain sync
    wait_until grep synced portal.log
    rm pause-before-read
    wait_for_reader_frame 96x64 'fill blue rectangle 0,0 95,8 fill red rectangle 28,27 35,30'
}

test_reconnects_to_restarted_portal() {
    start_granted_relay
    stop_process "$portal_pid" || true
    wait_until grep 'waiting for the source' message
    start_fake_portal grant
    wait_until grep 'source reconnected' message
    send_command 'fill ff00ff 0 0 96 64'
    wait_for_frame 96x64 'fill #ff00ff rectangle 0,0 95,63'
}

test_exits_if_reconnection_is_denied() {
    start_granted_relay
    stop_process "$portal_pid" || true
    start_fake_portal fail
    if wait $relay_pid; then return 1; fi
    grep 'portal failed' message
    assert_portal_log 'ready prompted'
}

test_reconnects_with_own_token_and_leaks_no_eventfd() {
    start_granted_relay
    for restart_count in 1 2 3; do
        # The relay must send the token that it holds. The portal would reject this one.
        echo "another process's token" >state/texferry/texferry.token
        stop_process "$portal_pid" || true
        start_fake_portal grant
        wait_until eval "[ \$(grep -c 'source reconnected' message) = $restart_count ]"
        assert_portal_log 'ready prompted'
        find /proc/$relay_pid/fd -lname '*eventfd*' | wc -l >>eventfd_counts
    done
    [ "$(uniq eventfd_counts | wc -l)" = 1 ]
}

# start_sway [PORTAL_BACK_END]: also starts the real portal if PORTAL_BACK_END is given. sway does
# not run as root, so root starts it as the user nobody.
start_sway() {
    local as_user=()
    start_session
    create_test_image 320x200 1 desktop.png
    mkdir -p config/xdg-desktop-portal-wlr && mkdir -m 777 sway
    printf '[screencast]\nchooser_type=none\noutput_name=HEADLESS-1\n' >config/xdg-desktop-portal-wlr/config
    printf '%s\n' "output HEADLESS-1 resolution 320x200 bg $PWD/desktop.png center" \
        'exec xdotool behave_screen_edge left getmouselocation' \
        "exec sleep 0.5 && xhost +si:localuser:$(id -un) && printenv DISPLAY >$PWD/sway/display" >sway.conf
    [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${as_user[@]}" env -u WAYLAND_DISPLAY XDG_RUNTIME_DIR="$PWD/sway" WLR_BACKENDS=headless \
        WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 sway -c sway.conf >/dev/null 2>&1 &
    export WAYLAND_DISPLAY=$PWD/sway/wayland-1 XDG_CURRENT_DESKTOP=sway XDPW_PERSIST_MODE=permanent
    wait_until eval 'grim screenshot.png && assert_same_pixels screenshot.png desktop.png'
    [ $# -gt 0 ] || return 0
    "$1" &
    /usr/libexec/xdg-permission-store &
    wait_until has_bus_owner org.freedesktop.impl.portal.desktop.wlr
    /usr/libexec/xdg-desktop-portal &
    wait_until has_bus_owner org.freedesktop.portal.Desktop
}

has_bus_owner() { dbus-send --session --print-reply --dest="$1" / org.freedesktop.DBus.Peer.Ping; }

test_captures_sway_through_real_portal() {
    [ -n "${TEXFERRY_TEST_PORTAL:-}" ] || skip_test 'TEXFERRY_TEST_PORTAL is not set'
    start_sway "$TEXFERRY_TEST_PORTAL"
    texferry relay screen out/ --no-cursor &
    wait_until last_frame_matches desktop.png
    test -s state/texferry/texferry.token
    for change in 'resolution 300x150' 'transform 90' 'transform flipped' 'transform flipped-270'; do
        swaymsg -s sway/sway-ipc.*.sock "output HEADLESS-1 $change"
        wait_until eval 'grim screenshot.png && last_frame_matches screenshot.png'
    done
}

# xdg-desktop-portal-wlr 0.7.0 requires a dma-buf format, and sway's pixman renderer has none.
test_reports_failure_of_real_portal() {
    [[ $(dpkg-query -W -f '${Version}' xdg-desktop-portal-wlr) == 0.7.0-* ]] ||
        skip_test 'xdg-desktop-portal-wlr is not version 0.7.0'
    start_sway /usr/libexec/xdg-desktop-portal-wlr
    assert_fails 1 'portal failed' texferry relay screen out.png --frames 1 --no-cursor
    [ ! -e out.png ]
}

test_passes_wayland_surface_to_driver() {
    require_plain_build
    start_sway
    texferry run --report report.json -- vkcube-wayland &
    wait_until eval 'grim screenshot.png && ! assert_same_pixels screenshot.png desktop.png'
    kill $!
    sleep 1
    [ ! -e report.json ]
}

test_rejects_xwayland_root_and_captures_window() {
    start_sway
    wait_until test -s sway/display
    assert_fails 1 'is Xwayland' texferry relay "x11:$(cat sway/display)" out.png --frames 1
    DISPLAY=$(cat sway/display) texferry relay desktop.png --to cpu &
    wait_until texferry relay "x11:$(cat sway/display)" out.png --frames 1 --window texferry --overwrite
    [ "$(identify -format %k out.png)" -gt 50 ]
}

run_tests
