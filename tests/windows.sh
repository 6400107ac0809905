#!/usr/bin/env bash
# Tests the command and the demos for Windows, under Wine. Build with scripts/build-windows first.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name.
source "$(dirname "$0")/shell.sh"

wine=$(realpath "$(dirname "$0")/../scripts/wine")
texferry() { "$wine" "$bin/texferry.exe" "$@"; }

# start_desktop SIZE. A Wine server stays on the display of its first process, so the previous
# test's server must exit first.
start_desktop() {
    "$wine" --wait
    start_x "$1x24"
    export DISPLAY=$display
}

# ImageMagick's `display` exits with status 1 even when it has set the background.
set_background() { display -window root "$1" || true; }

test_lists_and_checks_devices() {
    start_desktop 640x480
    texferry devices --json | jq -e '([.gpus[].devices[].name] | contains(["cpu", "gl:0", "vk:0", "d3d11:0"])) and
        .monitors[0].width == 640'
    texferry check --json | jq -e '[.[] | select(.route == "staged" and .exact)] | length == 16'
}

test_accepts_unicode_paths() {
    start_desktop 64x64
    mkdir 'ёлка 画像'
    for i in 10 2; do create_test_image 70x40 $i "ёлка 画像/é$i.PNG"; done
    create_test_image 9x9 1 'ω😀.png'
    texferry relay 'ёлка 画像\é2.PNG' 'ω😀.png' --from d3d11 --to vk --report 'отчёт.json' --overwrite
    assert_same_pixels 'ω😀.png' 'ёлка 画像/é2.PNG'
    jq -e '.from == "d3d11:0" and .cpu_copies == 1' отчёт.json
    for _ in create overwrite; do texferry relay 'ёлка 画像' "出力\\" --from gl --to d3d11 --overwrite; done
    assert_same_pixels 出力/000002.png 'ёлка 画像/é10.PNG'
    [ "$(ls -A 出力)" = $'000001.png\n000002.png' ]
    long_name=$(printf '画%.0s' {1..60})
    mkdir "$long_name"
    texferry relay 'ω😀.png' "$long_name/$long_name.png"
    assert_same_pixels 'ω😀.png' "$long_name/$long_name.png"
    assert_fails 1 'no such file or directory "ñ.png"' texferry relay ñ.png out.png
    assert_fails 2 'would overwrite' texferry relay ω😀.png out.png --report ./Ω😀.PNG
}

test_preserves_existing_files() {
    start_desktop 64x64
    mkdir in
    for i in 1 2; do create_test_image 20x10 $i in/$i.png; done
    texferry relay in out/ --report report.json
    ln in/1.png link.png
    assert_fails 1 --overwrite texferry relay in/1.png IN/2.PNG
    assert_fails 1 --overwrite texferry relay in/2.png out/
    assert_fails 2 'would overwrite' texferry relay in link.png --overwrite
    # Wine cannot identify the file of a descriptor that it inherits from Unix.
    assert_fails 2 'would overwrite' "$wine" cmd /c "Z:${bin//\//\\}\\texferry.exe relay - link.png --size 1x1 --overwrite <in\\1.png"
    assert_fails 2 'would overwrite' texferry relay in new.png --report NEW.PNG
    assert_fails 1 'not a report' texferry relay scene new.png --report link.png
    for i in 1 2; do assert_same_pixels in/$i.png out/00000$i.png; done
    texferry relay in/2.png out/ --overwrite --report report.json
    [ "$(ls -A out)" = 000001.png ]
    assert_same_pixels in/2.png out/000001.png
}

test_uses_binary_pipes() {
    start_desktop 64x64
    (printf '\r\n\032\n' && head -c $((97 * 33 * 4 * 20 - 4)) /dev/urandom) >in.raw
    texferry relay - - --size 97x33 --from d3d11 --to gl < <(cat in.raw) | cmp - in.raw
    assert_fails 1 'ended 5 bytes into a frame' texferry relay - - --size 97x33 < <(head -c 5 in.raw)
    [ "$(texferry relay scene - | head -c 1000 | wc -c)" = 1000 ]
}

test_captures_screen_with_gdi() {
    start_desktop 320x200
    create_test_image 320x200 1 first.png
    create_test_image 320x200 2 second.png
    set_background first.png
    texferry relay screen out.png --frames 1 --no-cursor --to d3d11 2>message
    grep 'capturing with GDI' message
    assert_same_pixels out.png first.png
    texferry relay screen out.png --frames 1 --no-cursor --monitor 0 --region 100x50+30+20 --to vk --overwrite
    convert first.png -crop 100x50+30+20 +repage region.png
    assert_same_pixels out.png region.png
    assert_fails 1 'extends outside' texferry relay screen out.png --region 400x50+0+0 --overwrite

    texferry relay screen frames/ --no-cursor --frames 40 --fps 10 --to gl &
    wait_until test -e frames/000002.png
    set_background second.png
    wait $!
    assert_same_pixels frames/000001.png first.png
    assert_same_pixels frames/000040.png second.png
}

# Under Wine, Mesa can draw the first frame of a resized GL window at the old size, and no event
# follows. An expose event makes the command draw the image again.
gl_window_matches() {
    screen_matches "$display" "$1" && return
    xrefresh
    return 1
}

test_shows_image_in_window() {
    start_desktop 320x200
    for device in cpu gl vk; do
        create_test_image 320x200 ${#device}$RANDOM in.png
        texferry relay in.png --to $device --from d3d11 --fullscreen &
        if [ $device = gl ]; then
            wait_until gl_window_matches in.png
        else
            wait_until screen_matches "$display" in.png
        fi
        xdotool mousemove 50 50 click 1 key Escape
        wait $!
    done
}

test_runs_demos() {
    start_desktop 1280x720
    "$wine" "$bin/two-gpus.exe" gl 3
    "$wine" "$bin/coral.exe" cpu 3
    "$wine" "$bin/demo-sprites.exe" --count 2000 --frames 3 --out спрайты.png
    [ "$(identify -format %k спрайты.png)" -gt 50 ]
}

test_rejects_linux_only_features() {
    start_desktop 64x64
    assert_fails 1 'only on Linux' texferry relay scene share:a
    assert_fails 1 'only on Linux' texferry relay share:a out.png
    assert_fails 1 'only on Linux' texferry relay x11::0 out.png
    assert_fails 1 'only on Linux' texferry relay screen out.png --window title
    assert_fails 1 'only on Linux' texferry relay scene out.png --from vk --to gl --route shared
    assert_fails 1 'only on Linux' texferry relay scene out.png --from cuda
}

run_tests
