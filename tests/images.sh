#!/usr/bin/env bash
# Tests how `texferry relay` reads image files. ImageMagick is the reference decoder.
# shellcheck disable=SC2317 source-path=SCRIPTDIR # the tests are called by name
source "$(dirname "$0")/shell.sh"
edit_image=$(realpath "$(dirname "$0")/edit-image")
profiles=/usr/share/color/icc/ghostscript

# decode_images FILE...: decodes each FILE to FILE.out, a PNG, in one run of the command.
decode_images() {
    local files=("$@") i
    rm -rf in out
    mkdir in
    for i in "${!files[@]}"; do cp "${files[i]}" "in/$i.${files[i]##*.}"; done
    texferry relay in out/ --to cpu
    for i in "${!files[@]}"; do mv "$(printf out/%06d.png $((i + 1)))" "${files[i]}.out"; done
}

# dump_samples IMAGE [OPERATOR...]: prints the size and the 16-bit samples, with no colour conversion.
dump_samples() { convert "$@" -type TrueColorAlpha -depth 16 -strip pam:-; }

# assert_decoded_as FILE IMAGE [OPERATOR...]: FILE.out must equal IMAGE after ImageMagick's operators.
assert_decoded_as() (set -e && dump_samples "${@:2}" >expected.pam && dump_samples "$1.out" | cmp - expected.pam)

# assert_decoded_near TOLERANCE FILE IMAGE [OPERATOR...]: TOLERANCE is in steps of a 16-bit sample.
assert_decoded_near() {
    dump_samples "${@:3}" >expected.pam
    dump_samples "$2.out" >actual.pam
    local difference
    difference=$(compare -channel RGBA -metric PAE expected.pam actual.pam null: 2>&1) || true
    [ "${difference%%[. ]*}" -le "$1" ]
}

# assert_rejected FILE CAUSE
assert_rejected() {
    assert_fails 1 "$2" texferry relay "$1" rejected.png --to cpu
    grep -F "cannot read $1: " message
    [ ! -e rejected.png ]
}

# create_rgba16_image PATH: every bit of every channel varies.
create_rgba16_image() {
    convert -size 37x21 -seed 1 xc:orange -alpha set -channel RGBA +noise Random -depth 16 "png64:$1"
}

test_decodes_png_variants() {
    create_rgba16_image rgba16.png
    create_test_image 37x21 3 rgb.png
    convert rgba16.png -depth 8 png32:rgba.png
    convert rgba16.png -interlace PNG png64:interlaced16.png
    convert rgba16.png -alpha off png48:rgb16.png
    convert rgb.png -interlace PNG interlaced.png
    convert rgb.png -colors 11 png8:palette.png
    convert rgb.png -colors 11 -alpha set -channel A -fx 'i % 3 / 2' -depth 8 -strip palette-trns.png
    convert rgb.png -fill red -draw 'rectangle 2,2 9,9' -transparent red -define png:color-type=2 rgb-trns.png
    for file in *-trns.png; do grep -q tRNS "$file"; done
    for depth in 1 2 4 8 16; do
        convert rgba16.png -alpha off -colorspace Gray -depth $depth -define png:bit-depth=$depth grey$depth.png
    done
    for depth in 8 16; do convert rgba16.png -colorspace Gray -depth $depth grey-alpha$depth.png; done
    decode_images ./*.png
    for file in *.png; do assert_decoded_as "$file" "$file"; done
    [ "$(identify -format '%z ' grey8.png.out grey16.png.out)" = '8 16 ' ]
}

test_decodes_netpbm_variants() {
    create_rgba16_image source.png
    for extension in pbm pgm ppm; do
        for depth in 4 8 16; do
            convert source.png -alpha off -depth $depth -set comment 'a comment' raw$depth.$extension
        done
        convert source.png -alpha off -compress none plain.$extension
    done
    printf 'P2 3 1#comment\n1000 0 500 1000\n' >maximum-1000.pgm
    printf 'P1 3 2 010\n1 1\t0\n' >unseparated.pbm
    decode_images ./*.p?m
    for file in *.p?m; do assert_decoded_as "$file" "$file"; done
}

test_decodes_jpeg_variants() {
    create_test_image 67x45 3 source.ppm
    cjpeg source.ppm >baseline.jpg
    for option in progressive grayscale arithmetic rgb; do cjpeg "-$option" source.ppm >$option.jpg; done
    cjpeg -restart 1B -sample 4x1 source.ppm >restart.jpg
    cjpeg -scans <(echo '0; 1; 2;') source.ppm >separate-scans.jpg
    convert source.ppm -colorspace CMYK ycck.jpg
    # The Adobe segment's transform 0 reinterprets the same components as CMYK.
    "$edit_image" patch ycck.jpg Adobe 11 00 >cmyk.jpg
    decode_images ./*.jpg
    for file in *.jpg; do
        case $file in
        ycck.jpg | cmyk.jpg) assert_decoded_near 129 "$file" "$file" -colorspace sRGB ;;
        *) assert_decoded_as "$file" "$file" ;;
        esac
    done
}

test_accepts_harmless_jpeg_deviations() {
    create_test_image 67x45 3 source.ppm
    cjpeg source.ppm >valid.jpg
    { head -c -2 valid.jpg && printf '\0\x11\xff\0\x22%.0s' {1..20} && printf '\xff\xd9'; } >padded.jpg
    head -c -2 valid.jpg >no-end-marker.jpg
    cat valid.jpg source.ppm >trailer.jpg
    "$edit_image" patch valid.jpg $'\xff\xda' 12 00 >zero-spectral-end.jpg
    "$edit_image" patch valid.jpg JFIF 5 03 >unknown-version.jpg
    cp valid.jpg wrong-extension.png
    decode_images ./*.jpg ./*.png
    for file in *.jpg *.png; do assert_decoded_as "$file" valid.jpg; done
}

test_applies_exif_orientation() {
    # Orientations 0 and 9 are invalid.
    local operators=('' '' -flop '-rotate 180' -flip -transpose '-rotate 90' -transverse '-rotate 270' '')
    create_test_image 70x67 1 stored.jpg
    create_rgba16_image stored.png
    for extension in jpg png; do
        "$edit_image" orient stored.$extension "${!operators[@]}"
        decode_images ./?.$extension
        for orientation in "${!operators[@]}"; do
            # shellcheck disable=SC2086 # an operator has up to two words
            assert_decoded_as "$orientation.$extension" stored.$extension ${operators[orientation]}
        done
    done
}

test_converts_icc_profiles_to_srgb() {
    create_rgba16_image source.png
    convert source.png -profile $profiles/a98.icc png64:rgba16.png
    convert source.png -depth 8 -profile $profiles/a98.icc png32:rgba.png
    convert source.png -alpha off -profile $profiles/rommrgb.icc rgb.jpg
    for file in grey.png grey.jpg; do
        convert source.png -colorspace Gray -depth 8 -profile $profiles/sgray.icc $file
    done
    convert source.png -alpha off -profile $profiles/srgb.icc -profile $profiles/default_cmyk.icc cmyk.jpg
    convert source.png -profile $profiles/srgb.icc srgb.jpg
    convert source.png -profile $profiles/srgb.icc png64:srgb.png
    decode_images ./*.png ./*.jpg
    for file in rgb*.{png,jpg} grey.{png,jpg} cmyk.jpg; do
        # A CMYK transform interpolates in a table, which is coarse at the edge of the sRGB gamut.
        tolerance=$((2 * 257))
        [ "$file" != cmyk.jpg ] || tolerance=$((20 * 257))
        assert_decoded_near $tolerance "$file" "$file" -black-point-compensation -profile $profiles/srgb.icc
        if assert_decoded_near $tolerance "$file" "$file" -strip -colorspace sRGB; then return 1; fi
    done
    for file in srgb.{png,jpg}; do assert_decoded_as "$file" "$file"; done
}

# assert_decoded_bytes FILE HEXADECIMAL_RGBA
assert_decoded_bytes() { [ "$(texferry relay "$1" - --to cpu | od -An -v -tx1 | tr -d ' \n')" = "$2" ]; }

test_applies_png_gamma_and_chromaticities() {
    convert -size 1x1 xc:'#80402080' -strip png32:plain.png
    local srgb_primaries=(31270 32900 64000 33000 30000 60000 15000 6000)
    local exchanged_primaries=(31270 32900 15000 6000 30000 60000 64000 33000)
    "$edit_image" insert plain.png gAMA 100000 >linear.png
    assert_decoded_bytes linear.png bc896380 # The sRGB transfer function of 128, 64 and 32.
    "$edit_image" insert plain.png cHRM "${exchanged_primaries[@]}" >exchanged.png
    assert_decoded_bytes exchanged.png 20408080
    "$edit_image" insert plain.png gAMA 45455 >gamma.png
    "$edit_image" insert gamma.png cHRM "${srgb_primaries[@]}" >approximate-srgb.png
    assert_decoded_bytes approximate-srgb.png 80402080
    texferry relay plain.png tagged.png --to cpu
    "$edit_image" insert tagged.png gAMA 100000 >overridden.png
    assert_decoded_bytes overridden.png 80402080
}

# A cICP chunk's bytes are the primaries, the transfer function, the matrix and the range.
test_applies_png_code_points() {
    convert -size 1x1 xc:'#80402080' -strip png32:plain.png
    "$edit_image" insert plain.png cICP $((0x01080001)) >linear.png
    assert_decoded_bytes linear.png bc896380
    "$edit_image" insert plain.png cICP $((0x0C0D0001)) >display-p3.png
    assert_decoded_bytes display-p3.png 8a3b1580 # The Display P3 to sRGB matrix, in linear light.
    "$edit_image" insert plain.png gAMA 100000 >gamma.png
    "$edit_image" insert gamma.png cICP $((0x010D0001)) >srgb.png
    assert_decoded_bytes srgb.png 80402080
    "$edit_image" insert plain.png cICP $((0x09100001)) >pq.png
    assert_rejected pq.png 'HDR is not supported'
}

test_keeps_16_bits() {
    create_rgba16_image in.png
    texferry relay in.png direct.png --from vk --to gl
    texferry relay in.png share:deep --from cpu &
    texferry relay share:deep shared.png --to cpu --frames 1
    dump_samples in.png >expected.pam
    for file in direct.png shared.png; do dump_samples $file | cmp - expected.pam; done
    printf 'P2 4 1 65535 128 129 65406 65407\n' >rounded.pgm
    assert_decoded_bytes rounded.pgm 000000ff010101fffefefeffffffffff
}

test_plays_images_too_large_to_decode_ahead() {
    mkdir in
    printf 'P1 1 1 1\n' >in/1.pbm
    { printf 'P4 4096 4097\n' && head -c $((4096 * 4097 / 8)) /dev/zero; } >in/2.pbm
    printf 'P2 1 1 65535 258\n' >in/3.pgm
    texferry relay in out/ --to cpu
    [ "$(identify -ping -format '%wx%h:%z ' out/*)" = '1x1:8 4096x4097:8 1x1:16 ' ]
}

test_rejects_corrupt_png() {
    convert -size 3x2 -seed 1 plasma: -depth 8 -strip png24:plain.png
    "$edit_image" insert plain.png gAMA 100000 >valid.png
    "$edit_image" flip-bits valid.png
    for file in flipped-*.png; do assert_rejected "$file" ''; done
    "$edit_image" break-zlib-checksum valid.png >checksum.png
    assert_rejected checksum.png 'the PNG data is corrupt: IDAT: incorrect data check'
}

test_rejects_truncated_files() {
    create_test_image 67x45 2 complete.png
    for extension in pbm pgm ppm; do convert complete.png complete.$extension; done
    convert complete.png -compress none complete.pnm
    for option in baseline progressive arithmetic; do cjpeg "-$option" complete.ppm >complete.$option; done
    for file in complete.*; do
        for size in 0 5 $(($(stat -c %s "$file") * 3 / 4)) -9; do
            head -c "$size" "$file" >truncated
            assert_rejected truncated truncated
            grep 'truncated: .*truncated' message
        done
    done
}

test_rejects_incomplete_jpeg() {
    create_test_image 67x45 2 source.ppm
    cjpeg source.ppm >baseline.jpg
    cjpeg -progressive source.ppm >progressive.jpg
    cjpeg -scans <(echo '0; 1; 2;') source.ppm >separate.jpg
    { "$edit_image" keep-scans baseline.jpg 0 && printf '\xff\xd9'; } >no-scan.jpg
    assert_rejected no-scan.jpg 'missing SOS marker'
    { head -c -50 baseline.jpg && printf '\xff\xd9'; } >short-scan.jpg
    assert_rejected short-scan.jpg 'premature end of data segment'
    { "$edit_image" keep-scans separate.jpg 2 && printf '\xff\xd9'; } >two-scans.jpg
    assert_rejected two-scans.jpg 'component 3 has no scan'
    "$edit_image" keep-scans progressive.jpg 5 >unrefined.jpg
    assert_rejected unrefined.jpg 'the file is truncated'
    "$edit_image" repeat-scan separate.jpg 500 >many-scans.jpg
    assert_rejected many-scans.jpg 'more than 500 scans'
    "$edit_image" patch baseline.jpg $'\xff\xc0' 4 0c >12-bit.jpg
    assert_rejected 12-bit.jpg 'variant is not supported'
    convert source.ppm -profile $profiles/a98.icc profile.jpg
    "$edit_image" patch profile.jpg acsp 0 00 >corrupt-profile.jpg
    assert_rejected corrupt-profile.jpg 'colour profile is corrupt'
}

test_rejects_invalid_netpbm() {
    assert_rejected <(printf 'P5 1 1 100 \xc8') 'exceeds the maximum value'
    assert_rejected <(printf 'P2 1 1 100 101\n') 'exceeds the maximum value'
    assert_rejected <(printf 'P2 2 1 100 1 x\n') 'expected a decimal number'
    assert_rejected <(printf 'P5 1 1 0 \0') 'not from 1 to 65535'
    assert_rejected <(printf 'P5 4294967297 1 255 \0') 'too large'
    assert_rejected <(printf 'P5 0 1 255 ') 'is empty'
}

test_rejects_unsupported_formats() {
    mkdir frames
    create_test_image 8x8 1 frames/1.png
    for extension in bmp gif hdr pam tga tif; do
        convert frames/1.png frames/2.$extension
        assert_rejected frames/2.$extension 'its format is not PNG, JPEG or Netpbm'
        assert_fails 1 "cannot read frames/2.$extension: its format" texferry relay frames out/
        [ ! -e out ]
        rm frames/2.$extension
    done
    echo text >frames/2.png
    assert_fails 1 'cannot read frames/2.png' texferry relay frames out/ --to cpu
    ln -sf missing frames/2.png
    assert_fails 1 'cannot read frames/2.png: No such file' texferry relay frames last.png --to cpu
}

test_rejects_oversized_images_from_header() {
    create_test_image 8x8 1 small.png
    convert small.png small.jpg
    "$edit_image" resize-header small.png 2000000 1 >wide.png
    assert_rejected wide.png 'too large: it is 2000000x1, but width and height must be from 1 to 16384'
    "$edit_image" resize-header small.jpg 1 16385 >tall.jpg
    assert_rejected tall.jpg 'too large: it is 1x16385'
    "$edit_image" resize-header small.jpg 65535 1 >wide.jpg
    assert_rejected wide.jpg 'too large'
    assert_rejected <(printf 'P6 60000 60000 255\n') 'too large: it is 60000x60000'
}

test_reports_out_of_memory() {
    require_plain_build
    create_test_image 8x8 1 small.png
    convert small.png -sampling-factor 1x1 -interlace JPEG small.jpg
    "$edit_image" resize-header small.png 16384 16384 >large.png
    # The pixels fit in the limit, but libjpeg's coefficients do not.
    "$edit_image" resize-header small.jpg 16384 6000 >large.jpg
    printf 'P6 16384 16384 255\n' >large.ppm
    for file in large.*; do (ulimit -v 900000 && assert_rejected "$file" 'out of memory'); done
}

test_rejects_fifo_in_directory() {
    mkdir in
    mkfifo in/1.png
    assert_fails 1 'in/1.png: it is not a regular file' timeout -s KILL 60 texferry relay in - --to cpu
}

test_plays_mixed_directory_in_natural_order() {
    local name index=0 expected=''
    mkdir in in/5.png
    for name in 1.png 1.5.png 02.PGM 3.ppm 010.jpeg 99999999999999999999.pnm 100000000000000000000.jpg \
        frame.png 'frame "%d" é.jpg' 'frame (2).JPG' frame1.png Frame2.png frame10.png; do
        index=$((index + 1))
        convert -size 1x1 "xc:gray($index)" -depth 8 -quality 100 "image.${name##*.}" 2>/dev/null
        mv "image.${name##*.}" "in/$name"
        expected+=$(printf '%02x%02x%02xff' $index $index $index)
    done
    echo text | tee in/notes.txt in/README in/._1.png >in/1.png.json
    assert_decoded_bytes in "$expected"
}

run_tests
