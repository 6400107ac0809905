#!/usr/bin/env bash
# Tests the command and the demos as a user runs them. ImageMagick compares the pixels.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"

test_lists_devices() {
    texferry devices | grep '^ *vk:0'
    texferry devices --json >devices.json
    jq -e '[.gpus[].devices[].name] | contains(["cpu", "gl:0", "vk:0"])' devices.json
    jq -e '[.gpus[] | select(.model | test("llvmpipe"))] | length == 1' devices.json
}

test_checks_every_pair_and_route() {
    texferry check --json >rows.json
    jq -e 'all(.[]; .exact == true and .ms > 0 or (.refused | length) > 9)' rows.json
    jq -e 'length == 6 * (map(.from) | unique | length | . * .)' rows.json
    jq -e 'any(.[]; .from == "vk:0" and .to == "gl:0" and .route == "shared" and .exact)' rows.json
}

test_falls_back_to_cpu_without_drivers() {
    export VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none __EGL_VENDOR_LIBRARY_FILENAMES=/none
    texferry devices | grep '^ *vk .*driver'
    create_test_image 33x9 1 in.png
    texferry relay in.png out.png --report report.json
    assert_same_pixels in.png out.png
    jq -e '.from == "cpu" and .to == "cpu"' report.json
    assert_fails 1 'the devices are cpu' texferry relay in.png new.png --to gl
}

test_relays_image_between_every_pair() {
    convert -size 131x47 -seed 2 plasma:fractal \( -size 131x47 gradient: \) -alpha off \
        -compose copy-opacity -composite -depth 8 in.png
    for from in cpu gl vk; do
        for to in cpu gl vk; do
            for route in staged tiles packed; do
                texferry relay in.png out.png --from $from --to $to --route $route --overwrite --report report.json
                assert_same_pixels in.png out.png
                jq -e ".route == \"$route\" and .frames == 1 and .dropped == 0 and .bytes > 0 and
                       .latency_ms.p99 >= .latency_ms.p50 and (.to | startswith(\"$to\"))" report.json
            done
        done
    done
}

test_plays_directory_in_natural_order() {
    mkdir in
    for i in 1 2 10; do create_test_image $((20 + i))x20 $i in/frame$i.png; done
    echo notes >in/notes.txt
    echo fork >in/._frame1.png
    texferry relay in out/ --from vk --to gl
    assert_same_pixels in/frame1.png out/000001.png
    assert_same_pixels in/frame2.png out/000002.png
    assert_same_pixels in/frame10.png out/000003.png
    [ "$(find out -type f | wc -l)" = 3 ]
    texferry relay in last.png --frames 2
    assert_same_pixels in/frame2.png last.png
    assert_fails 1 'changed from 21x20 to 22x20' texferry relay in -
}

test_delivers_every_frame_to_pipe() {
    head -c $((97 * 33 * 4 * 40)) /dev/urandom >in.raw
    texferry relay - - --size 97x33 --from gl --to vk <in.raw >out.raw
    cmp in.raw out.raw
    assert_fails 1 'check --size' texferry relay - - --size 97x32 <in.raw
    [ "$(texferry relay scene - --size 64x64 | head -c 99999 | wc -c)" = 99999 ]
}

test_renders_same_scene_on_every_api() {
    for from in cpu gl vk; do
        texferry relay scene - --size 333x200 --frames 3 --from $from >$from.raw
    done
    cmp cpu.raw gl.raw
    cmp cpu.raw vk.raw
    split -n 3 cpu.raw
    if cmp -s xab xac; then return 1; fi
    texferry relay scene dot.png --size 1x1 --frames 2
}

test_reports_usage_errors() {
    assert_fails 2 'devices' texferry unknown
    assert_fails 2 'requires a source' texferry relay
    assert_fails 2 'staged, packed' texferry relay scene out.png --route warp
    assert_fails 2 '16384' texferry relay scene out.png --size 16385x2
    assert_fails 2 'WxH' texferry relay - out.png
    assert_fails 2 '"-3"' texferry relay scene out.png --frames -3
    assert_fails 2 '"nan"' texferry relay scene out.png --fps nan
    for ratio in 30/0 0/0 30/ /1001 -30/-1 30/1/1; do
        assert_fails 2 30000/1001 texferry relay scene out.png --fps $ratio
    done
    assert_fails 2 'FILE.png' texferry relay scene out.gif
    assert_fails 2 '--report' texferry relay scene --bogus
    assert_fails 1 'vk:0' texferry relay scene out.png --from vk:9
    assert_fails 1 'x11:DISPLAY' texferry relay missing.png out.png
    assert_fails 1 'cannot connect' texferry relay x11::9999 out.png
    assert_fails 1 'need no display' texferry relay scene
    assert_fails 1 'nowhere/out.png' texferry relay scene nowhere/out.png
    [ "$(ls -A)" = message ]
}

test_exits_cleanly_on_sigterm() {
    texferry relay scene out/ --size 64x64 --fps 50 --report report.json &
    wait_until test -e out/000002.png
    kill -TERM $!
    wait $!
    [ "$(jq .frames report.json)" = "$(find out -type f | wc -l)" ]
}

test_reports_incomplete_output_on_sigint() {
    mkdir in
    create_test_image 20x20 1 in/1.PNG
    for i in $(seq 2 50); do cp in/1.PNG "in/$i é.PNG"; done
    set -m # Without job control, a background process ignores SIGINT.
    texferry relay in out/ --fps 5 2>message &
    set +m
    wait_until test -e out/000002.png
    kill -INT $!
    if wait $!; then return 1; fi
    grep 'interrupted before the last frame' message
    for frame in out/*; do assert_same_pixels in/1.PNG "$frame"; done
}

test_prints_one_status_line_on_terminal() {
    script -qec 'texferry relay scene out.png --size 64x64 --frames 30 --fps 50' /dev/null >terminal.log
    grep -E 'staged .* fps .* ms .* saved +frame 30/30' terminal.log
    [ "$(wc -l <terminal.log)" = 1 ]
    texferry relay scene new.png --size 64x64 --frames 2 2>stderr.log
    [ ! -s stderr.log ]
}

test_relays_screen_to_window() {
    create_test_image 320x200 4 in.png
    for device in gl vk cpu; do
        start_x 320x200x24
        source_display=$display
        DISPLAY=$source_display texferry relay in.png --to $device &
        source_window=$!
        wait_until screen_matches "$source_display" in.png
        start_x 320x200x24
        DISPLAY=$display texferry relay "x11:$source_display" --no-cursor --from vk --to $device --route packed &
        wait_until screen_matches "$display" in.png
        kill -TERM $source_window $!
        wait $source_window
        wait $!
    done
}

test_shows_exact_pixels_on_old_gl() {
    create_test_image 320x200 6 in.png
    for version in 3.2 2.1 2.0; do
        start_x 320x200x24
        MESA_GL_VERSION_OVERRIDE=$version MESA_GLES_VERSION_OVERRIDE=2.0 DISPLAY=$display \
            texferry relay in.png --to gl &
        wait_until screen_matches "$display" in.png
    done
}

screen_has_many_colours() { [ "$(import -display "$display" -window root -depth 8 png:- | identify -format %k -)" -gt 50 ]; }

test_renders_sprite_demo_deterministically() {
    demo-sprites --count 3000 --frames 30 --out a.png | grep 'software driver'
    demo-sprites --count 3000 --frames 30 --out b.png
    demo-sprites --count 3000 --frames 30 --method tiled --out c.png
    cmp a.png b.png
    compare -fuzz 1.6% -metric AE a.png c.png null:
    [ "$(identify -format %k a.png)" -gt 500 ]
    assert_fails 2 usage demo-sprites --count 0
    start_x 1280x720x24
    DISPLAY=$display demo-sprites --scene bouncing --count 100 &
    wait_until screen_has_many_colours
}

is_two_gpus_demo_visible() {
    [ "$(import -display "$display" -window root -crop 1x1+20+530 -depth 8 rgb:- | od -An -N1 -tu1)" -eq 255 ]
}

test_runs_two_gpus_demo() {
    start_x 960x540x24
    DISPLAY=$display two-gpus gl 3 | grep '3 frames'
    DISPLAY=$display two-gpus &
    wait_until is_two_gpus_demo_visible
}

test_sends_displayed_frame_in_sdl_demo() {
    start_x 640x360x24
    for device in vk gl cpu; do
        DISPLAY=$display sdl-guest $device 40 $device.png
        assert_same_pixels $device.png vk.png
    done
    [ "$(convert vk.png -format '%[hex:p{0,0}] %[hex:p{0,359}] %[hex:p{80,260}]' info:)" = '3366CCFF 339933FF 339933FF' ]
    [ "$(identify -format %k vk.png)" -gt 500 ]
}

test_runs_coral_demo_without_cuda() {
    start_x 960x540x24
    export DISPLAY=$display CUDA_VISIBLE_DEVICES=-1
    coral cuda 2 | grep 'growing on host memory'
    coral &
    wait_until screen_has_many_colours
}

run_tests
