#!/usr/bin/env bash
# Tests shares between real processes.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"

is_listed() { texferry devices --json | jq -e --arg name "$1" 'any(.shares[]; . == $name)'; }
is_unlisted() { ! is_listed "$1"; }
# has_signal_handler PID SIGNAL
has_signal_handler() { ((0x$(awk '/^SigCgt/ { print $2 }' "/proc/$1/status") >> ($(kill -l "$2") - 1) & 1)); }

test_sends_last_frame_to_late_subscribers() {
    name=$'../a "b" \\ é\t%s'
    create_test_image 333x200 1 in.png
    for from in cpu gl vk; do
        texferry relay in.png "share:$name" --from $from --route packed &
        wait_until is_listed "$name"
        for to in cpu gl vk; do
            texferry relay "share:$name" out.png --to $to --frames 1 --report report.json --overwrite
            assert_same_pixels in.png out.png
        done
        MESA_GL_VERSION_OVERRIDE=2.1 texferry relay "share:$name" out.png --to gl --frames 1 --overwrite
        assert_same_pixels in.png out.png
        jq -e --arg name "share:$name" '.from == $name and .route == "packed" and .bytes > 0' report.json
        assert_fails 1 'another stream is publishing' texferry relay in.png "share:$name"
        stop_process $!
        is_unlisted "$name"
    done
    [ "$(stat -c %a "$root/texferry")" = 700 ]
}

test_delivers_every_frame_to_pipes() {
    head -c $((97 * 33 * 4 * 200)) /dev/urandom >in.raw
    texferry relay share:all - --frames 200 --to vk >one.raw 2>one.log &
    first_subscriber=$!
    texferry relay share:all - --frames 200 2>two.log | (wait_until grep -qs 'waiting for a receiver of "all"' publisher.log && cat >two.raw) &
    wait_until grep -q 'nothing is publishing' one.log
    wait_until grep -q 'nothing is publishing' two.log
    texferry relay - share:all --size 97x33 --from gl <in.raw 2>publisher.log
    wait $first_subscriber $!
    cmp in.raw one.raw
    cmp in.raw two.raw
}

test_fails_if_interrupted_before_last_frame() {
    texferry relay share:a - --to cpu >/dev/null 2>receiver.log &
    receiver=$!
    wait_until grep -q 'nothing is publishing' receiver.log
    kill -STOP $receiver
    texferry relay scene share:a --size 8x8 --from cpu --frames 100 --report report.json &
    wait_until is_listed a
    wait_until has_signal_handler $! TERM
    status=0
    stop_process $! || status=$?
    kill -KILL $receiver
    [ $status = 1 ]
    jq -e '.error == "interrupted before the last frame"' report.json
}

# Linux limits a user's descriptors in unread messages to `ulimit -n`, unless the user is root.
test_fails_if_paused_receiver_exhausts_descriptors() {
    local as_user=() limit sent_count
    [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${as_user[@]}" "$bin/texferry" --help >/dev/null || skip_test 'the user nobody cannot run the command'
    mkdir runtime
    [ "$(id -u)" != 0 ] || chown 65534 runtime
    export XDG_RUNTIME_DIR=$PWD/runtime
    # One limit is reached by a welcome message, and the other by a frame.
    for limit in 24 25; do
        "${as_user[@]}" texferry relay share:$limit - --to cpu >out.raw 2>$limit.log &
        wait_until grep -q 'nothing is publishing' $limit.log
        kill -STOP $!
        for ((sent_count = 0; sent_count < limit; sent_count++)); do
            printf RGBA | "${as_user[@]}" prlimit --nofile=$limit \
                texferry relay - share:$limit --size 1x1 --from cpu 2>message || break
        done
        kill -CONT $!
        grep 'cannot send to a receiver of the share' message
        wait_until eval "[ \$(wc -c <out.raw) = $((4 * sent_count)) ]"
        stop_process $!
    done
}

test_survives_killed_and_stopped_peers() {
    create_test_image 320x200 2 first.png
    create_test_image 320x200 3 second.png
    start_x 320x200x24
    DISPLAY=$display texferry relay share:game --to gl &
    viewer=$!
    for image in first.png second.png; do
        texferry relay scene share:game --size 500x90 --from vk &
        texferry relay share:game out.png --frames 5 --overwrite
        kill -KILL $!
        wait $! || true
        is_unlisted game
        texferry relay $image share:game &
        wait_until screen_matches "$display" $image
        stop_process $!
    done

    texferry relay scene share:game --size 320x200 --report report.json &
    publisher=$!
    texferry relay share:game frames/ &
    wait_until test -e frames/000003.png
    kill -STOP $viewer $!
    texferry relay share:game out.png --frames 60 --overwrite
    kill -KILL $!
    stop_process $publisher
    texferry relay first.png share:game &
    kill -CONT $viewer
    wait_until screen_matches "$display" first.png
    jq -e '.to == "share:game" and .frames > 60' report.json
}

test_chains_shares_from_screen() {
    create_test_image 320x200 4 in.png
    start_x 320x200x24
    DISPLAY=$display texferry relay in.png --to cpu &
    wait_until screen_matches "$display" in.png
    texferry relay "x11:$display" share:a --no-cursor --to vk &
    texferry relay share:a share:b &
    texferry relay share:b - --from gl --to vk --fps 50 --frames 3 >out.raw
    cmp out.raw <(dump_rgba in.png && dump_rgba in.png && dump_rgba in.png)
}

test_rejects_invalid_shares() {
    assert_fails 2 'requires a name' texferry relay scene share:
    assert_fails 2 'its own source' texferry relay share:a share:a
    assert_fails 1 '1 to 255 bytes' texferry relay scene "share:$(printf '%0256d' 0)"
    assert_fails 1 'packed and staged' texferry relay scene share:a --route peer
    mkdir -p open/texferry && chmod 777 open/texferry
    XDG_RUNTIME_DIR=$PWD/open assert_fails 1 'another user can access' texferry relay scene share:a
}

run_tests
