#!/usr/bin/env bash
# Tests that `texferry relay` destroys no file, and loses no frame without reporting it.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"

# Most of these tests do not depend on a device, and `cpu` starts fastest.
relay() { texferry relay --from cpu --to cpu "$@"; }

# create_images DIRECTORY COUNT: creates different images, called 1.png to COUNT.png.
create_images() {
    mkdir "$1"
    for i in $(seq "$2"); do create_test_image 20x10 "$i" "$1/$i.png"; done
}

list_files() { find "$1" -mindepth 1 -printf '%P\n' | sort | xargs; }
hash_tree() { tar -c --exclude ./message --sort name --mtime @0 . | cksum; }

# assert_refused STATUS TEXT ARGUMENT...: the relay must fail, and change no file.
assert_refused() {
    local hash
    hash=$(hash_tree)
    assert_fails "$1" "$2" relay "${@:3}"
    [ "$(hash_tree)" = "$hash" ]
}

# start_pipe_relay ARGUMENT...: starts a relay of 1x1 frames from descriptor 4. Sets `relay_pid`.
start_pipe_relay() {
    rm -f input
    mkfifo input
    texferry relay - --size 1x1 --from cpu --to cpu "$@" <input 2>message &
    relay_pid=$!
    exec 4>input
}

# The relay has passed its checks once it reads, and this much does not fit in a pipe.
send_large_frame() { head -c $((1024 * 1024 * 4)) /dev/zero >&4; }

assert_relay_fails() {
    exec 4>&-
    if wait "$relay_pid"; then return 1; fi
    grep -F -- "$1" message
}

test_replaces_image_only_with_overwrite() {
    create_images in 2
    assert_refused 1 'in/2.png already exists; --overwrite' in/*.png
    ln -s in/2.png link.png
    assert_refused 1 --overwrite in/1.png link.png
    chmod 640 in/2.png
    relay in/1.png link.png --overwrite
    assert_same_pixels in/1.png in/2.png
    [ -L link.png ]
    [ "$(stat -c %a in/2.png)" = 640 ]
    [ "$(list_files .)" = 'in in/1.png in/2.png link.png message' ]
}

test_rejects_output_that_is_input() {
    create_images in 2
    relay in out/
    ln -s in/1.png symbolic.png
    ln in/2.png hard.png
    ln -s in alias
    mkdir links
    ln -s ../out/000002.png links/a.png
    for operands in 'in/1.png in/1.png' 'in/1.png ./in/../in/1.png' 'in/1.png symbolic.png' \
        'symbolic.png in/1.png' 'in/2.png hard.png' 'in hard.png' 'in in/' 'in alias/' 'out out/.' \
        'out/000002.png out/' 'links out/' 'in new.png --report in/2.png' \
        'in/1.png new.png --report symbolic.png'; do
        # shellcheck disable=SC2086 # the operands are split
        assert_refused 2 'which is an input' $operands --overwrite
    done
    assert_refused 2 'which is an input' in/1.png in/1.png
    assert_refused 2 'standard input' - hard.png --size 1x1 --overwrite <in/2.png
    assert_refused 2 'standard input' - out/ --size 1x1 --overwrite <out/000001.png
    assert_refused 2 '/dev/stdin' /dev/stdin hard.png --overwrite <in/2.png
    printf RGBA >in.raw
    assert_fails 2 'standard input' sh -c 'texferry relay - - --size 1x1 --frames 1 <in.raw >>in.raw'
    [ "$(<in.raw)" = RGBA ]
}

test_rejects_report_in_frame_pipe() {
    assert_fails 2 'would overwrite the sink' bash -o pipefail -c \
        'texferry relay scene - --size 1x1 --frames 1 --report /dev/stdout | cat >out.raw'
    [ ! -s out.raw ]
    relay scene out.png --size 1x1 --frames 1 --report /dev/stdout | jq -e '.frames == 1'
}

test_accepts_output_beside_input() {
    create_images in 2
    for _ in create replace; do relay in - --report in/report.json >in/out.raw; done
    cmp in/out.raw <(dump_rgba in/1.png && dump_rgba in/2.png)
    relay in/2.png in/
    assert_same_pixels in/2.png in/000001.png
    relay - - --size 1x1 --report /dev/null </dev/null >/dev/null
}

test_replaces_only_report_with_report() {
    create_images in 1
    : >report.json
    for count in 1 2; do
        relay scene - --size 1x1 --frames $count --report report.json >/dev/null
        jq -e ".frames == $count and .error == null" report.json
    done
    echo '{"frames": 1}' >settings.json
    cat report.json report.json >history.json
    for path in settings.json history.json in/1.png; do
        assert_refused 1 "$path, which is not a report" scene new.png --frames 1 --overwrite --report $path
    done
    assert_refused 1 'Is a directory' in/1.png new.png --report in
    assert_refused 2 'would overwrite the sink' in new.png --report ./new.png
    assert_refused 2 'would overwrite the sink' in/1.png in/ --report ./in/000001.png
    assert_fails 2 'would overwrite the sink' sh -c 'texferry relay in - --report out.raw >out.raw'
    relay <(cat in/1.png) new.png --report /dev/stdout >>settings.json
    jq -se 'map(.frames) == [1, 1]' settings.json
    assert_same_pixels in/1.png new.png
}

test_reports_failure_to_start() {
    relay scene out.png --size 1x1 --frames 1 --report report.json
    assert_fails 1 'need no display' texferry relay scene --report report.json
    jq -e '.frames == 0 and .to == "window" and (.error | contains("need no display"))' report.json
}

test_replaces_whole_recording() {
    create_images in 4
    relay in out/
    rm out/000001.png
    assert_refused 1 --overwrite in/4.png out/
    echo other | tee out/{notes.txt,1.png,000000.png,0000002.png,20260131.png} >target.png
    ln -s ../target.png out/000007.png
    mkdir out/000009.png
    assert_refused 1 '000009.png, which is a directory' in/4.png out/ --overwrite
    rmdir out/000009.png
    assert_refused 1 'no frame was received' - out/ --size 1x1 --overwrite </dev/null
    relay in/4.png out/ --overwrite
    assert_same_pixels in/4.png out/000001.png
    rm out/000001.png
    [ "$(cat target.png out/* | xargs)" = 'other other other other other other' ]
}

test_keeps_frames_after_error() {
    create_images in 4
    relay scene out/ --size 1x1 --frames 6
    truncate -s 100 in/4.png
    assert_refused 1 in/4.png in/4.png out/ --overwrite
    assert_refused 1 in/4.png in out/000001.png --overwrite
    assert_fails 1 in/4.png relay in out/ --overwrite --report report.json
    [ "$(list_files out)" = '000001.png 000002.png 000003.png' ]
    for i in 1 2 3; do assert_same_pixels in/$i.png out/00000$i.png; done
    jq -e '.frames == 3 and (.error | contains("in/4.png"))' report.json
}

has_width() { [ "$(identify -format %w "$2")" = "$1" ]; }

test_keeps_frames_after_sigkill() {
    relay scene out/ --size 1x1 --frames 2000
    texferry relay scene out/ --from cpu --to cpu --size 640x360 --overwrite &
    wait_until has_width 640 out/000005.png
    kill -KILL $!
    wait $! || true
    # Each of up to 8 encoders gives a file a temporary name, briefly.
    [ "$(find out -name '.*' | wc -l)" -le 8 ]
    [ "$(identify -format '%wx%h\n' out/* | uniq)" = 640x360 ]
    convert out/00000[1-5].png null:
}

test_keeps_file_that_appears_during_run() {
    start_pipe_relay out.png --size 1024x1024 --report report.json
    send_large_frame
    echo other | tee out.png >report.json
    assert_relay_fails 'out.png: File exists'
    grep 'report.json, which is not a report' message

    start_pipe_relay out/ --overwrite
    printf RGBA >&4
    wait_until test -e out/000001.png
    echo other >out/000002.png
    printf RGBA >&4
    assert_relay_fails '000002.png: File exists'
    [ "$(cat out.png report.json out/000002.png | xargs)" = 'other other other' ]
    [ -z "$(find . -name '.texferry*')" ]
}

test_rejects_second_recording_to_directory() {
    start_pipe_relay out/
    printf RGBA >&4
    wait_until test -e out/000001.png
    assert_refused 1 'another process is recording' scene out/ --frames 1 --overwrite
}

test_writes_repeated_frames() {
    for pixel in AAAA AAAA BBBB BBBB BBBB; do printf %s $pixel; done >in.raw
    printf 'CCCC%.0s' $(seq 100) >>in.raw
    relay - out/ --size 1x1 --route packed <in.raw
    convert out/*.png -depth 8 rgba:- | cmp - in.raw
}

# A file size limit simulates a full disk.
run_with_file_size_limit() (ulimit -f 20 && "$@")

test_reports_write_errors() {
    create_test_image 300x300 1 in.png
    mkdir old
    echo original | tee out.png >old/000001.png
    assert_fails 1 'out.png: File too large' run_with_file_size_limit relay in.png out.png --overwrite
    for directory in old new; do
        assert_fails 1 '000001.png: File too large' run_with_file_size_limit relay in.png $directory/ --overwrite
    done
    [ "$(cat out.png old/000001.png | xargs)" = 'original original' ]
    [ "$(list_files .)" = 'in.png message old old/000001.png out.png' ]
    assert_fails 1 'No space left' sh -c 'texferry relay in.png - >/dev/full'
    create_test_image 900x900 1 large.png
    { relay large.png - 2>message || echo $? >status; } | head -c 1 >/dev/null
    grep 'Broken pipe' message
    [ "$(cat status)" = 1 ]
}

# A pipe holds only four frames of this size, so a reader that pauses blocks the relay.
frame_size=256x256
frame_bytes=$((256 * 256 * 4))
print_frame() { head -c $frame_bytes /dev/zero | tr '\0' "$1"; }
read_frames() { head -c $(($1 * frame_bytes)) <&5; }

# start_recording SOURCE OPTION...: starts a relay to descriptor 5. Sets `recorder_pid`.
start_recording() {
    mkfifo output
    texferry relay "$1" - --to cpu --report report.json "${@:2}" >output 2>recorder.log &
    recorder_pid=$!
    exec 5<output
}

test_repeats_frame_while_reader_pauses() {
    start_pipe_relay share:live --size $frame_size
    start_recording share:live --fps 25000/1001 --frames 20
    print_frame A >&4
    read_frames 1 >out.raw
    sleep 1
    print_frame B >&4
    cat <&5 >>out.raw
    wait "$recorder_pid"
    [ "$(wc -c <out.raw)" = $((20 * frame_bytes)) ]
    # B appeared after the recording's 0.8 s, so it may be there only if frames were missed.
    [ -z "$(tr -d A <out.raw | head -c 1)" ] || grep 'missed' recorder.log
    jq -e '.frames == 20 and .repeated + .missed > 0' report.json
}

test_reports_frames_missed_by_slow_reader() {
    start_x "${frame_size}x24"
    start_recording "x11:$display" --fps 1000
    read_frames 1 >out.raw
    for _ in $(seq 25); do sleep 0.02 && read_frames 1; done >>out.raw
    kill -TERM "$recorder_pid"
    while [ "$(read_frames 1 | tee -a out.raw | wc -c)" != 0 ]; do sleep 0.02; done
    wait "$recorder_pid"
    jq -e --argjson count $(($(wc -c <out.raw) / frame_bytes)) \
        '.frames == $count and .missed > 0 and .dropped == .missed and .frames + .missed >= 500' report.json
    grep "missed $(jq .missed report.json) of .* too slow for 1000 fps" recorder.log
}

# The first such message precedes the connection.
has_source_disconnected() { [ "$(grep -c 'waiting for the source' recorder.log)" -ge 2 ]; }

test_reports_frames_missed_by_stalled_receiver() {
    start_x "${frame_size}x24"
    start_recording share:live
    wait_until grep -q 'nothing is publishing' recorder.log
    # This ends although the receiver's reader has not read anything.
    texferry relay "x11:$display" share:live --fps 100 --frames 60 --report publisher.json 2>publisher.log
    jq -e '.frames == 60 and .missed > 0 and .dropped == .missed' publisher.json
    grep "receivers of share:live missed $(jq .missed publisher.json) frames" publisher.log
    cat <&5 >out.raw &
    wait_until has_source_disconnected
    stop_process "$recorder_pid"
    wait $!
    jq -e --argjson count $(($(wc -c <out.raw) / frame_bytes)) --slurpfile publisher publisher.json \
        '.frames == $count and .frames + .missed == 60 and .dropped == $publisher[0].dropped' report.json
    grep "missed $(jq .missed report.json) of the 60 frames of share:live" recorder.log
}

run_tests
