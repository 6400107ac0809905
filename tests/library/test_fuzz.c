/* Seeded mutations of external input: packets and names. */
#include "gpu/commands.h"
#include "stream/route_table.h"
#include "support/codec_fixture.h"
#include "support/raw_image.h"
#include "support/test_image.h"

#include <stdlib.h>

/* Most mutations hit the start of a tile's payload, where its header is. The rest hit its entry. */
static void mutate_packet(const test_packet *packet, uint64_t *seed)
{
    uint32_t tile_count = packet->layout.tile_columns * packet->layout.tile_rows;
    uint32_t chunk_count = tile_count * RAW_TILE_CHUNK_COUNT;
    uint32_t *payload = (void *)((uint8_t *)packet->words + packet->layout.payload_offset);
    for (uint32_t i = get_random_below(seed, 40); i > 0; i--) {
        uint32_t *entry = &packet->words[get_random_below(seed, tile_count)];
        uint32_t first_word = (*entry >> ENTRY_SIZE_BITS) % (chunk_count - 8) * 4;
        uint32_t *word =
            get_random_below(seed, 8) ? &payload[first_word + get_random_below(seed, 32)] : entry;
        uint32_t values[] = {*word ^ 1U << get_random_below(seed, 32), UINT32_MAX, 0,
                             (chunk_count - 2) << ENTRY_SIZE_BITS | 2};
        *word = values[get_random_below(seed, TXF_COUNT(values))];
    }
}

/* The frame is decoded into a larger image, whose border shows a stray write even on a GPU. */
static void test_mutated_packet_stays_in_bounds(const test_case *test)
{
    static const txf_format formats[] = {TXF_FORMAT_RGBA8, TXF_FORMAT_RGB10A2, TXF_FORMAT_RGBA16,
                                         TXF_FORMAT_R8};
    require_route(test);
    for (uint64_t round = 0; round < get_fuzz_round_count(); round++) {
        uint64_t seed = round;
        txf_format format = formats[round % TXF_COUNT(formats)];
        txf_rect rect = {8, 3, 1 + get_random_below(&seed, 200), 1 + get_random_below(&seed, 50)};
        /* Twice the width is enough memory for 8 bytes per pixel. */
        test_image content = test_image_create(2 * rect.width, rect.height, seed);
        txf_image_desc desc = {rect.width, rect.height, format, .pixels = content.pixels};
        txf_image *source = txf_image_create(cpu, &desc, &error);
        ASSERT(source);
        txf_image *background = raw_image_create((txf_image_desc){280, 75, .format = format}, seed);
        txf_image *target = raw_image_upload(test->to->sink, background);
        test_packet packet = test_packet_encode(source);
        mutate_packet(&packet, &seed);

        if (test_packet_decode(&packet, target, rect.x, rect.y) != TXF_OK)
            ASSERT_ERROR(true, TXF_ERROR_DRIVER, "corrupt");
        ASSERT_OK(
            txf_copy(target, background, &(txf_copy_options){rect, rect.x, .y = rect.y}, &error));
        expect_raw_image(target, background);

        test_packet_free(packet);
        txf_image_destroy(target);
        txf_image_destroy(background);
        txf_image_destroy(source);
        test_image_free(content);
    }
}

/* The allocation is exactly the name's size, so that a sanitizer detects a read past its end. */
static char *create_random_name(uint64_t *seed)
{
    static const char *const tokens[] = {
        "cpu", "cuda", "vk", "d3d11", "packed", "auto", ":",        ":",
        ",",   "0",    "99", "-1",    "%s%n",   " ",    "\xFF\xC3", "18446744073709551616"};
    char text[4096] = "";
    for (uint32_t i = get_random_below(seed, 20) ? get_random_below(seed, 5) : 500; i > 0; i--)
        txf_append_text(text, sizeof text, "%s", tokens[get_random_below(seed, TXF_COUNT(tokens))]);
    size_t size = strlen(text) + 1;
    char *name = malloc(size);
    ASSERT(name);
    return memcpy(name, text, size);
}

static void test_random_name_is_parsed_or_rejected(const test_case *)
{
    for (uint64_t round = 0; round < 20 * get_fuzz_round_count(); round++) {
        uint64_t seed = round * 7919;
        char *name = create_random_name(&seed);
        bool requests_error = round % 200 == 0; /* The message lists every device, which is slow. */
        txf_device *device = txf_device_open(name, nullptr, requests_error ? &error : nullptr);
        if (device)
            ASSERT(strncmp(name, device->info.name, strcspn(device->info.name, ":")) == 0);
        else if (requests_error)
            ASSERT(error.code < 0 && error.message[0]);
        txf_device_close(device);

        uint32_t routes = 0;
        if (txf_route_parse(name, &routes, &error) == TXF_OK)
            ASSERT(routes > 0 && routes <= TXF_ALL_ROUTES);
        else
            ASSERT_ERROR(true, TXF_ERROR_INVALID, "is not a route");
        free(name);
    }
}

void register_fuzz_tests(void)
{
    add_test("fuzz/random_name_is_parsed_or_rejected", test_random_name_is_parsed_or_rejected,
             (test_case){});
    for (size_t i = 0; i < test_device_count; i++)
        add_test("fuzz/mutated_packet_stays_in_bounds", test_mutated_packet_stays_in_bounds,
                 (test_case){&test_devices[i], &test_devices[i], TXF_ROUTE_PACKED});
}
