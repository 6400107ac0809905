#include "window/caption.h"

#include "winsys/pixman_image.h"

#include <stb_easy_font.h>

constexpr size_t MAX_TEXT_LENGTH = 160;
/* These are in font pixels, each of which is SCALE by SCALE pixels of the image. */
constexpr uint32_t TEXT_HEIGHT = 9;
constexpr uint32_t MARGIN = 2;
constexpr uint32_t SCALE = 2;

constexpr size_t MAX_GLYPH_QUAD_COUNT = 32;
constexpr uint32_t BLACK = 0xFF000000;
constexpr uint32_t WHITE = 0xFFFFFFFF;

/* The output of stb_easy_font_print. Corner 0 is the top left, and corner 2 the bottom right. */
typedef struct font_quad {
    struct {
        float x, y, z;
        uint8_t color[4];
    } corners[4];
} font_quad;

static void fill_rect(const txf_image_desc *image, txf_rect rect, uint32_t color)
{
    for (uint32_t y = rect.y; y < rect.y + rect.height; y++) {
        uint32_t *row = (uint32_t *)((uint8_t *)image->pixels + y * image->pitch);
        for (uint32_t x = rect.x; x < rect.x + rect.width; x++)
            row[x] = color;
    }
}

static void draw_text(const txf_image_desc *image, const char *text)
{
    txf_rect bounds = {0, 0, image->width, image->height};
    fill_rect(image, bounds, BLACK);
    float x = MARGIN;
    for (; *text; text++) {
        char glyph[] = {*text, '\0'};
        font_quad quads[MAX_GLYPH_QUAD_COUNT];
        int quad_count = stb_easy_font_print(x, MARGIN, glyph, nullptr, quads, sizeof quads);
        for (int i = 0; i < quad_count; i++) {
            int64_t left = (int64_t)quads[i].corners[0].x * SCALE;
            int64_t top = (int64_t)quads[i].corners[0].y * SCALE;
            int64_t right = (int64_t)quads[i].corners[2].x * SCALE;
            int64_t bottom = (int64_t)quads[i].corners[2].y * SCALE;
            fill_rect(image, rect_clip(left, top, right - left, bottom - top, bounds), WHITE);
        }
        x += (float)stb_easy_font_width(glyph);
    }
}

txf_image *txf_caption_create(txf_device *device, const char *text, txf_error *error)
{
    /* stb_easy_font indexes its tables by character, with no range check. */
    char printable[MAX_TEXT_LENGTH + 1] = "";
    for (size_t i = 0; i < MAX_TEXT_LENGTH && text[i]; i++)
        printable[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    txf_image_desc desc = {.width = ((uint32_t)stb_easy_font_width(printable) + 2 * MARGIN) * SCALE,
                           .height = (TEXT_HEIGHT + 2 * MARGIN) * SCALE};
    txf_device *cpu = txf_device_open("cpu", nullptr, error);
    txf_image *host_image = cpu ? txf_image_create(cpu, &desc, error) : nullptr;
    txf_image *caption = host_image ? txf_image_create(device, &desc, error) : nullptr;
    if (caption)
        draw_text(txf_image_get_desc(host_image), printable);
    if (caption && txf_copy(caption, host_image, nullptr, error) != TXF_OK) {
        txf_image_destroy(caption);
        caption = nullptr;
    }
    txf_image_destroy(host_image);
    txf_device_close(cpu);
    return caption;
}
