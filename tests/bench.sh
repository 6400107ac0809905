#!/usr/bin/env bash
# Runs each subcommand of the benchmark on a small input. These tests check results, not speed.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # run_tests calls the tests by name
source "$(dirname "$0")/shell.sh"

make_clips=$(realpath "$(dirname "$0")/../bench/clips/make-clips")
paced=(--rate 50 --warm-up 0.04 --seconds 0.1 --size 128x64)

test_runs_transfer_benchmark() {
    # The method `libplacebo` is omitted, because it intermittently crashes lavapipe 22.3.
    texferry-bench transfer --methods auto,staged,tiles,packed,shared,process,cpu-copy,map-memcpy --size 256x128 --json |
        jq -e 'length > 0 and all(.exact and .rate == 0 and .load == false and .p95_ms >= .ms)'
}

test_runs_paced_transfers_for_every_pair_and_clip() {
    mkdir plasma
    for i in 1 2; do create_test_image 50x30 $i plasma/$i.png; done
    texferry-bench transfer "${paced[@]}" --from vk --to vk,cpu --methods packed,process,bus \
        --cases plasma,noise plasma --json >rows.json
    jq -e 'length == 12 and all(.exact and .rate == 50 and .ms > 0 and .p95_ms >= .ms and .cpu_ms > 0)' rows.json
    jq -e 'all(.frames >= 1 and .frames <= 6)' rows.json
    jq -e 'map(select(.method == "packed")) | length == 4 and all(.routes == {packed: 1})' rows.json
}

test_transfers_bands_with_libplacebo() {
    # This size has two bands of different heights.
    texferry-bench transfer --rate 50 --warm-up 0 --seconds 0.1 --size 2050x1001 --from vk --to vk \
        --methods libplacebo-bands --cases noise --json | jq -e 'length == 1 and all(.exact)'
}

test_reports_throughput_of_load() {
    texferry-bench transfer "${paced[@]}" --load --from vk --to cpu --methods staged --cases noise --json |
        jq -e 'length == 1 and all(.exact and .load and (.load_loss | type == "number" and . <= 1))'
}

has_exited() { [ ! -e "/proc/$1" ] || grep -q '^State:.Z' "/proc/$1/status"; }

test_stops_load_when_killed() {
    texferry-bench transfer --rate 10 --seconds 600 --size 64x64 --load --from vk --to cpu \
        --methods staged --cases noise 2>log &
    local benchmark_pid=$! load_pid
    wait_until grep -q 'the load' log
    load_pid=$(sed -n 's/^the load (pid=\([0-9]*\)).*/\1/p' log)
    kill -0 "$load_pid"
    kill -KILL $benchmark_pid
    wait_until has_exited "$load_pid"
}

test_rejects_invalid_arguments() {
    local subcommand
    for subcommand in transfer sprites relay; do
        assert_fails 2 'unknown name "typo" in --methods' texferry-bench $subcommand --methods typo
    done
    for subcommand in transfer sprites relay sweep; do
        assert_fails 2 'unknown name "typo" in --cases' texferry-bench $subcommand --cases typo
    done
    assert_fails 2 'the valid names are grain, noise' texferry-bench transfer --cases noise,game
    assert_fails 2 '--rate must be a number' texferry-bench transfer --rate 60Hz
    assert_fails 2 'require --rate' texferry-bench transfer --seconds 1
    assert_fails 1 'needs a GPU' texferry-bench transfer --load --from cpu --to cpu --size 8x8
}

test_makes_clips() {
    "$make_clips" "$bin" clips window
    [ "$(identify -format '%wx%h\n' clips/window/* | uniq -c | xargs)" = '5 1920x1080' ]
    # The game moves across most of its window, and the rest of the desktop is unchanged.
    local changed_count
    changed_count=$(compare -metric AE -precision 9 clips/window/{0,1}.ppm null: 2>&1 || true)
    ((changed_count > 1280 * 720 / 2 && changed_count <= 1280 * 720))
    assert_fails 2 'already exists' "$make_clips" "$bin" clips window
    assert_fails 2 'unknown clip "typo"' "$make_clips" "$bin" clips typo
}

test_runs_sweep_benchmark() {
    texferry-bench sweep --cases opening,copies --json | jq -e 'length > 0 and all(.value > 0)'
}

test_runs_sprites_benchmark() {
    texferry-bench sprites --divide 2000 --json | jq -e 'length > 0 and all(.ms > 0)'
}

run_tests
