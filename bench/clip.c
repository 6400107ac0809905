#include "clip.h"

#include "cli/image/image_file.h"
#include "cli/image/image_list.h"
#include "fatal.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr uint32_t GENERATED_FRAME_COUNT = 5;
constexpr int GRAIN_AMPLITUDE = 4;

uint32_t clip_get_frame_index(const video_clip *clip, uint64_t sequence_number)
{
    uint32_t last_index = clip->frame_count - 1;
    uint32_t phase = (uint32_t)(sequence_number % (2 * (uint64_t)last_index));
    return phase <= last_index ? phase : 2 * last_index - phase;
}

static uint32_t generate_random_u32(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*seed >> 32);
}

static uint8_t *append_frame(video_clip *clip)
{
    return clip->frames[clip->frame_count++] = allocate_zeroed(clip_get_frame_size(clip));
}

static void append_tiled_image(video_clip *clip, const char *path)
{
    decoded_image image;
    txf_error error;
    if (read_image_file(path, UINT64_MAX, &image, &error) != TXF_OK)
        exit_with_error("%s", error.message);
    size_t sample_size = get_pixel_size(&image) / 4;
    uint8_t *output = append_frame(clip);
    for (size_t y = 0; y < clip->height; y++) {
        /* A clip has 8 bits, so this selects the high byte of each sample. */
        const uint8_t *row = get_image_row(&image, y % image.height) + sample_size - 1;
        for (size_t x = 0; x < clip->width; x += image.width) {
            size_t sample_count = 4 * TXF_MIN(image.width, clip->width - x);
            for (size_t i = 0; i < sample_count; i++)
                *output++ = row[i * sample_size];
        }
    }
    free(image.pixels);
}

char *clip_get_name(const char *directory)
{
    char path[PATH_MAX];
    char *name = realpath(directory, path) ? strdup(strrchr(path, '/') + 1) : nullptr;
    if (!name)
        exit_with_error("cannot open the clip %s: %s", directory, strerror(errno));
    return name;
}

void clip_load(video_clip *clip, const char *directory)
{
    image_list list;
    txf_error error;
    if (image_list_open(&list, directory, &error) != TXF_OK)
        exit_with_error("%s", error.message);
    if (list.count < 2)
        exit_with_error("%s is not a directory with at least 2 images (found %zu)", directory,
                        list.count);
    char *name = clip_get_name(directory);
    snprintf(clip->name, sizeof clip->name, "%s", name);
    free(name);
    for (size_t i = 0; i < list.count && clip->frame_count < MAX_CLIP_FRAMES; i++)
        append_tiled_image(clip, list.paths[i]);
    image_list_close(&list);
}

void clip_generate_noise(video_clip *clip)
{
    uint64_t seed = 1;
    size_t pixel_count = clip_get_frame_size(clip) / 4;
    snprintf(clip->name, sizeof clip->name, "noise");
    while (clip->frame_count < GENERATED_FRAME_COUNT) {
        uint32_t *pixels = (void *)append_frame(clip);
        for (size_t i = 0; i < pixel_count; i++)
            pixels[i] = generate_random_u32(&seed);
    }
}

static void generate_gradient(video_clip *clip)
{
    size_t frame_size = clip_get_frame_size(clip);
    while (clip->frame_count < GENERATED_FRAME_COUNT) {
        uint8_t *frame = append_frame(clip);
        for (size_t i = 0; i < frame_size; i++)
            frame[i] = (uint8_t)(i % 4 == 3 ? 255 : i / 4 % clip->width * 255 / clip->width);
    }
}

void clip_generate_grain(video_clip *clip, const char *base_directory)
{
    if (base_directory)
        clip_load(clip, base_directory);
    else
        generate_gradient(clip);
    snprintf(clip->name, sizeof clip->name, "grain");
    uint64_t seed = 2;
    size_t frame_size = clip_get_frame_size(clip);
    for (uint32_t frame_index = 0; frame_index < clip->frame_count; frame_index++) {
        uint8_t *frame = clip->frames[frame_index];
        for (size_t i = 0; i < frame_size; i++) {
            int grain =
                (int)(generate_random_u32(&seed) % (2 * GRAIN_AMPLITUDE + 1)) - GRAIN_AMPLITUDE;
            bool is_alpha = i % 4 == 3;
            if (!is_alpha)
                frame[i] = (uint8_t)TXF_MAX(0, TXF_MIN(frame[i] + grain, 255));
        }
    }
}

/* Converts a `value` from 0 to 1 to half precision, rounding towards zero. */
static uint16_t convert_to_half(float value)
{
    int exponent = 0;
    float fraction = frexpf(value, &exponent);
    return (uint16_t)(value < 0x1p-14F ? (int)(value * 0x1p24F)
                                       : (exponent + 13) * 1024 + (int)(fraction * 2048));
}

static void convert_pixel(uint8_t *out_pixel, const uint8_t *rgba8, txf_format format,
                          uint64_t *seed)
{
    const txf_format_info *info = txf_format_get_info(format);
    float encoded[4] = {[3] = 1};
    float linear[4];
    uint16_t rgba16[4];
    for (int i = 0; i < 4; i++) {
        if (i < 3)
            encoded[i] = ((float)rgba8[i] + (float)generate_random_u32(seed) * 0x1p-32F) / 256.001F;
        linear[i] = encoded[i] * encoded[i];
        rgba16[i] = format == TXF_FORMAT_RGBA16F ? convert_to_half(linear[i])
                                                 : (uint16_t)(encoded[i] * 65535);
    }
    uint32_t rgb10a2 = rgba16[0] / 64U | rgba16[1] / 64U << 10 | rgba16[2] / 64U << 20 | 3U << 30;
    const void *channels = rgba8;
    if (info->flags & TXF_FORMAT_FLAG_10_BIT)
        channels = &rgb10a2;
    else if (info->flags & TXF_FORMAT_FLAG_16_BIT)
        channels = rgba16;
    else if (info->packet_block_bytes >= 4 && info->compatibility_class != TXF_FORMAT_RGBA8)
        channels = linear;
    memcpy(out_pixel, channels, info->memory_block_bytes);
}

/* Imitates block compression: the bytes look random, and change only where the image changes. */
static void generate_compressed_block(uint8_t *out_block, size_t block_size, const uint8_t *rgba8,
                                      uint64_t pixel_index)
{
    uint64_t seed = pixel_index << 24 | (uint64_t)(rgba8[0] << 16 | rgba8[1] << 8 | rgba8[2]);
    for (size_t i = 0; i < block_size; i++)
        out_block[i] = (uint8_t)generate_random_u32(&seed);
}

void clip_convert(video_clip *clip, txf_format format)
{
    const txf_format_info *info = txf_format_get_info(format);
    clip->format = format;
    if (info->compatibility_class == TXF_FORMAT_RGBA8 && info->memory_block_bytes == 4)
        return;
    uint64_t seed = 3;
    for (uint32_t i = 0; i < clip->frame_count; i++) {
        uint8_t *converted = allocate_zeroed(clip_get_frame_size(clip));
        uint8_t *block = converted;
        for (size_t y = 0; y < clip->height; y += info->block_size) {
            for (size_t x = 0; x < clip->width; x += info->block_size) {
                size_t pixel_index = y * clip->width + x;
                const uint8_t *rgba8 = clip->frames[i] + 4 * pixel_index;
                if (info->block_size > 1)
                    generate_compressed_block(block, info->packet_block_bytes, rgba8, pixel_index);
                else
                    convert_pixel(block, rgba8, format, &seed);
                block += info->memory_block_bytes;
            }
        }
        free(clip->frames[i]);
        clip->frames[i] = converted;
    }
}

void clip_free_frames(video_clip *clip)
{
    while (clip->frame_count > 0)
        free(clip->frames[--clip->frame_count]);
}
