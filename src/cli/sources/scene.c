/* A test animation of a ferry at dusk. The background is painted once, and the source device
 * composes each frame by scrolling horizontal strips of it, which wrap around. This needs only
 * copies, so every API produces the same pixels. */
#include "cli/image_copy.h"
#include "cli/sources/source.h"
#include "util/arithmetic.h"

#include <math.h>

constexpr uint32_t DEFAULT_WIDTH = 1280;
constexpr uint32_t DEFAULT_HEIGHT = 720;
/* The number of frames in which a strip with a speed of 1 scrolls by the image's width. */
constexpr int PERIOD_FRAMES = 1280;

/* `bottom` is a percentage of the image's height. */
static const struct {
    uint32_t bottom;
    int speed;
} strips[] = {{26, -1}, {54, 0}, {78, 3}, {87, -2}, {100, -4}};

typedef struct scene_source {
    relay_source base;
    txf_image *host_background; /* Null after it has been uploaded to `background`. */
    txf_image *background;
    uint64_t frame_index;
} scene_source;

typedef struct colour {
    float red, green, blue;
} colour;

/* Trapezoids in back-to-front order, in percentages of the image's size. `taper` is the amount
 * by which `half_width` decreases from top to bottom. */
static const struct {
    float x, half_width, top, bottom, taper;
    colour fill;
} ferry_shapes[] = {
    {22, 1.1F, 56, 62, 0, {230, 90, 60}},        {22, 1.1F, 56, 57, 0, {40, 40, 50}},
    {25, 6, 61, 65, 0, {245, 240, 230}},         {24, 9.5F, 65, 70, 0, {235, 228, 215}},
    {28.5F, 2, 62, 63.6F, 0, {70, 110, 150}},    {17.5F, 0.9F, 66.4F, 68.4F, 0, {255, 205, 90}},
    {21, 0.9F, 66.4F, 68.4F, 0, {255, 205, 90}}, {24.5F, 0.9F, 66.4F, 68.4F, 0, {255, 205, 90}},
    {28, 0.9F, 66.4F, 68.4F, 0, {255, 205, 90}}, {31.3F, 0.9F, 66.4F, 68.4F, 0, {255, 205, 90}},
    {25, 13, 70, 76, 2.5F, {25, 35, 60}},        {25, 13, 70, 71, 0.4F, {230, 90, 60}},
};

static colour mix_colours(colour a, colour b, float amount)
{
    amount = fminf(1, fmaxf(0, amount));
    return (colour){a.red + (b.red - a.red) * amount, a.green + (b.green - a.green) * amount,
                    a.blue + (b.blue - a.blue) * amount};
}

/* `cycle_count` is the number of periods across the image. It is an integer, so that strips wrap
 * around without a seam. */
static float sample_wave(float x, float cycle_count, float phase)
{
    return sinf(x * cycle_count * 0.06283185F + phase);
}

static colour get_sky_colour(float x, float y, float aspect)
{
    colour sky = mix_colours((colour){35, 45, 105}, (colour){255, 165, 105}, y / 54);
    float cloud = sample_wave(x, 2, 1) + 0.5F * sample_wave(x, 7, y / 3) - (y - 14) * (y - 14) / 22;
    if (y < 26)
        return mix_colours(sky, (colour){250, 200, 195}, fminf(cloud, 0.7F));
    if (y > 47 + 2.5F * sample_wave(x, 2, 2) + 1.2F * sample_wave(x, 7, 0) +
                0.3F * sample_wave(x, 23, 1))
        return mix_colours((colour){85, 60, 105}, (colour){50, 45, 90}, (y - 43) / 11);
    return mix_colours(sky, (colour){255, 240, 190}, 3 * (8 - hypotf((x - 70) * aspect, y - 41)));
}

static colour get_water_colour(float x, float y)
{
    for (size_t i = TXF_COUNT(ferry_shapes); i-- > 0;) {
        float depth = (y - ferry_shapes[i].top) / (ferry_shapes[i].bottom - ferry_shapes[i].top);
        if (depth >= 0 && depth < 1 &&
            fabsf(x - ferry_shapes[i].x) <
                ferry_shapes[i].half_width - ferry_shapes[i].taper * depth)
            return ferry_shapes[i].fill;
    }
    colour water = mix_colours((colour){120, 125, 165}, (colour){15, 45, 90}, (y - 54) / 46);
    float ripple = sinf(y * 2.1F + sample_wave(x, 9, y / 2)) * sample_wave(x, 5, y);
    return y < 78 ? water : mix_colours(water, (colour){200, 190, 205}, 2 * (ripple - 0.75F));
}

static void paint_background(const txf_image_desc *desc)
{
    float aspect = (float)desc->width / (float)desc->height;
    uint8_t *pixel = desc->pixels;
    for (uint32_t row = 0; row < desc->height; row++) {
        float y = 100 * ((float)row + 0.5F) / (float)desc->height;
        for (uint32_t column = 0; column < desc->width; column++, pixel += 4) {
            float x = 100 * ((float)column + 0.5F) / (float)desc->width;
            colour shade = y < 54 ? get_sky_colour(x, y, aspect) : get_water_colour(x, y);
            pixel[0] = (uint8_t)shade.red;
            pixel[1] = (uint8_t)shade.green;
            pixel[2] = (uint8_t)shade.blue;
            pixel[3] = UINT8_MAX;
        }
    }
}

static txf_result open_scene(relay_source *source, txf_error *error)
{
    scene_source *scene = (scene_source *)source;
    frame_size size = source->options->size;
    txf_image_desc desc = {.width = size.width ? size.width : DEFAULT_WIDTH,
                           .height = size.height ? size.height : DEFAULT_HEIGHT};
    scene->host_background = txf_image_create(source->cpu, &desc, error);
    if (!scene->host_background)
        return error->code;
    paint_background(txf_image_get_desc(scene->host_background));
    return TXF_OK;
}

static txf_result upload_background(scene_source *scene, txf_error *error)
{
    txf_device *device = scene->base.device;
    TXF_TRY(copy_to_device(&scene->background, device, scene->host_background, TXF_FORMAT_RGBA8,
                           error));
    txf_image_destroy(scene->host_background);
    scene->host_background = nullptr;
    return copy_to_device(&scene->base.image, device, scene->background, TXF_FORMAT_RGBA8, error);
}

static txf_result copy_background_rect(scene_source *scene, txf_rect rect, uint32_t x,
                                       txf_error *error)
{
    txf_copy_options options = {.source = rect, .x = x, .y = rect.y};
    return rect.width && rect.height
               ? txf_copy(scene->base.image, scene->background, &options, error)
               : TXF_OK;
}

static txf_result read_frame(relay_source *source, uint32_t, txf_error *error)
{
    scene_source *scene = (scene_source *)source;
    if (scene->host_background)
        TXF_TRY(upload_background(scene, error));
    const txf_image_desc *desc = txf_image_get_desc(source->image);
    uint32_t top = 0;
    for (size_t i = 0; i < TXF_COUNT(strips); i++) {
        uint32_t bottom = desc->height * strips[i].bottom / 100;
        uint64_t phase =
            scene->frame_index * (uint64_t)(PERIOD_FRAMES + strips[i].speed) % PERIOD_FRAMES;
        uint32_t shift = (uint32_t)(phase * desc->width / PERIOD_FRAMES);
        uint32_t unwrapped_width = desc->width - shift;
        if (strips[i].speed != 0) {
            TXF_TRY(copy_background_rect(scene, (txf_rect){0, top, unwrapped_width, bottom - top},
                                         shift, error));
            TXF_TRY(copy_background_rect(
                scene, (txf_rect){unwrapped_width, top, shift, bottom - top}, 0, error));
        }
        top = bottom;
    }
    scene->frame_index++;
    return TXF_OK;
}

static void close_scene(relay_source *source)
{
    txf_image_destroy(((scene_source *)source)->host_background);
    txf_image_destroy(((scene_source *)source)->background);
    txf_image_destroy(source->image);
}

const source_type scene_source_type = {
    .properties = {.is_unbounded = true, .renders_on_device = true},
    .instance_size = sizeof(scene_source),
    .open = open_scene,
    .read_frame = read_frame,
    .close = close_scene,
};
