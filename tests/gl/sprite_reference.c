#include "gl/sprite_reference.h"

#include <math.h>
#include <stdlib.h>

/* A sprite in the target's pixels. */
typedef struct parallelogram {
    double x, y;       /* The centre. */
    double axes[2][2]; /* The vectors along its width and along its height. */
} parallelogram;

static double get_channel(uint32_t pixel, int channel)
{
    return (pixel >> 8 * channel & 255) / 255.0;
}

/* Clamps (x, y) to the cell, and premultiplies the result. */
static double get_texel(test_image cell, double x, double y, int channel)
{
    uint32_t pixel = cell.pixels[(size_t)fmax(0, fmin(y, cell.height - 1)) * cell.width +
                                 (size_t)fmax(0, fmin(x, cell.width - 1))];
    return get_channel(pixel, channel) * (channel < 3 ? get_channel(pixel, 3) : 1);
}

static double sample_cell(test_image cell, const double uv[2], bool is_nearest, int channel)
{
    double x = (uv[0] + 0.5) * cell.width;
    double y = (uv[1] + 0.5) * cell.height;
    if (is_nearest)
        return get_texel(cell, x, y, channel);
    double left = floor(x - 0.5);
    double top = floor(y - 0.5);
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        double column = left + (i & 1);
        double row = top + (i >> 1);
        sum += get_texel(cell, column, row, channel) * (1 - fabs(x - 0.5 - column)) *
               (1 - fabs(y - 0.5 - row));
    }
    return sum;
}

static parallelogram transform_sprite(const txf_sprite *sprite, const float camera[6])
{
    static const float identity[] = {1, 0, 0, 1, 0, 0};
    const float *matrix = camera[0] != 0 || camera[1] != 0 ? camera : identity;
    double cosine = cos((double)sprite->rotation);
    double sine = sin((double)sprite->rotation);
    double world_axes[2][2] = {{sprite->width * cosine, sprite->width * sine},
                               {-sprite->height * sine, sprite->height * cosine}};
    parallelogram shape = {
        .x = (double)matrix[0] * sprite->x + (double)matrix[2] * sprite->y + matrix[4],
        .y = (double)matrix[1] * sprite->x + (double)matrix[3] * sprite->y + matrix[5]};
    for (int i = 0; i < 2; i++) {
        shape.axes[i][0] = matrix[0] * world_axes[i][0] + matrix[2] * world_axes[i][1];
        shape.axes[i][1] = matrix[1] * world_axes[i][0] + matrix[3] * world_axes[i][1];
    }
    return shape;
}

/* Returns the fraction of the pixel centred on (x, y) that `shape` covers, and sets `uv` to the
 * pixel's coordinates in it, which are from -0.5 to 0.5 inside. */
static double get_coverage(const parallelogram *shape, double x, double y, bool is_nearest,
                           double uv[2])
{
    double area = shape->axes[0][0] * shape->axes[1][1] - shape->axes[0][1] * shape->axes[1][0];
    double coverage = 1;
    for (int i = 0; i < 2; i++) {
        const double *other_axis = shape->axes[1 - i];
        uv[i] =
            ((x - shape->x) * other_axis[1] - (y - shape->y) * other_axis[0]) / (i ? -area : area);
        double thickness = fabs(area) / hypot(other_axis[0], other_axis[1]);
        double edge_distance = (0.5 - fabs(uv[i])) * thickness;
        coverage *= is_nearest ? edge_distance >= 0
                               : fmax(0, fmin(edge_distance + 0.5, fmin(thickness, 1)));
    }
    return coverage;
}

static void blend_pixel(double pixel[4], test_image cell, const double uv[2], double weight,
                        const txf_sprite *sprite, const txf_sprite_draw *draw)
{
    double alpha = draw->additive ? 0 : weight * sample_cell(cell, uv, draw->nearest, 3);
    for (int i = 0; i < 3; i++) {
        double colour = weight * sprite->colour[i] / 255 * sample_cell(cell, uv, draw->nearest, i);
        pixel[i] = pixel[i] * (1 - alpha) + (draw->additive ? round(colour * 255) / 255 : colour);
    }
    pixel[3] = pixel[3] * (1 - alpha) + alpha;
}

/* `channels` holds the pixels of `target` as doubles. */
static void draw_sprite(double *channels, test_image target, test_image cell,
                        const txf_sprite *sprite, const txf_sprite_draw *draw)
{
    parallelogram shape = transform_sprite(sprite, draw->camera);
    double radius =
        hypot(shape.axes[0][0], shape.axes[0][1]) + hypot(shape.axes[1][0], shape.axes[1][1]) + 2;
    if (!(fabs(shape.x) + fabs(shape.y) + radius < 1e6) || sprite->width * sprite->height == 0)
        return;
    double centre = draw->nearest ? 0.5 + 1.0 / 512 : 0.5;
    int left = (int)fmax(0, shape.x - radius);
    int top = (int)fmax(0, shape.y - radius);
    double right = fmin(target.width, shape.x + radius);
    double bottom = fmin(target.height, shape.y + radius);
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            double uv[2];
            double weight = get_coverage(&shape, x + centre, y + centre, draw->nearest, uv) *
                            sprite->colour[3] / 255;
            if (weight > 0)
                blend_pixel(channels + 4 * ((size_t)y * target.width + (size_t)x), cell, uv, weight,
                            sprite, draw);
        }
    }
}

void draw_reference_sprites(test_image target, const test_image *cells, size_t cell_count,
                            const txf_sprite_draw *draw)
{
    size_t channel_count = 4 * (size_t)target.width * target.height;
    uint8_t *bytes = (uint8_t *)target.pixels;
    double *channels = calloc(channel_count, sizeof *channels);
    ASSERT(channels);
    for (size_t i = 0; i < channel_count; i++)
        channels[i] = bytes[i] / 255.0;
    for (size_t i = 0; i < draw->count; i++) {
        txf_sprite sprite = draw->alike ? *draw->alike : ((const txf_sprite *)draw->sprites)[i];
        if (draw->alike)
            memcpy(&sprite, (const float *)draw->sprites + 2 * i, 2 * sizeof(float));
        if (sprite.cell < cell_count)
            draw_sprite(channels, target, cells[sprite.cell], &sprite, draw);
    }
    for (size_t i = 0; i < channel_count; i++)
        bytes[i] = (uint8_t)lround(255 * fmin(channels[i], 1));
    free(channels);
}

int get_max_difference(test_image a, test_image b)
{
    int max_difference = 0;
    for (size_t i = 0; i < 4 * (size_t)a.width * a.height; i++) {
        int difference = abs(((uint8_t *)a.pixels)[i] - ((uint8_t *)b.pixels)[i]);
        max_difference = TXF_MAX(max_difference, difference);
    }
    return max_difference;
}
