/* Properties of the tile codec on seeded images, with the CPU's implementation as the reference. */
#include "backends/cpu/backend.h"
#include "support/codec_fixture.h"
#include "support/test_image.h"

/* An incompressible tile, with its table entry. */
constexpr uint64_t MAX_TILE_COST_BYTES = TXF_TILE_BYTES + sizeof(uint32_t);

typedef enum corruption_type {
    CORRUPTION_NONE,
    CORRUPTION_IN_BOUNDS, /* Everything is random, but the tile table points within the payload. */
    CORRUPTION_OUT_OF_BOUNDS
} corruption_type;

static void test_encoding_matches_cpu(const test_case *test)
{
    txf_stream *encoding_stream = open_stream(test, (txf_stream_desc){.to = cpu});
    txf_stream *decoding_stream = open_stream(test, (txf_stream_desc){.from = cpu});
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        uint32_t width = 1 + get_random_below(&seed, 260);
        uint32_t height = 1 + get_random_below(&seed, 70);
        test_image sent = test_image_create(width, height, seed);
        txf_image *device_image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
        txf_image *cpu_image = upload_test_image(cpu, sent, TXF_FORMAT_RGBA8);
        uint64_t tile_count =
            (uint64_t)TXF_DIVIDE_UP(width, TILE_WIDTH) * TXF_DIVIDE_UP(height, TILE_HEIGHT);
        uint64_t byte_count = expect_delivery(encoding_stream, device_image, sent).bytes;
        ASSERT(byte_count == expect_delivery(decoding_stream, cpu_image, sent).bytes);
        ASSERT(byte_count <= tile_count * MAX_TILE_COST_BYTES);
        txf_image_destroy(device_image);
        txf_image_destroy(cpu_image);
        test_image_free(sent);
    }
    txf_stream_close(encoding_stream);
    txf_stream_close(decoding_stream);
}

static void test_sends_only_changed_tiles(const test_case *test)
{
    constexpr uint64_t tile_count = 16;
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    test_image sent = test_image_create(256, 64, 0);
    memset(sent.pixels, 0x37, tile_count * TXF_TILE_BYTES);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
    ASSERT(expect_delivery(stream, image, sent).bytes < tile_count * TXF_TILE_BYTES / 20);

    test_image_fill_noise(sent, 1);
    fill_image(image, sent);
    ASSERT(expect_delivery(stream, image, sent).bytes == tile_count * MAX_TILE_COST_BYTES);
    ASSERT(expect_delivery(stream, image, sent).bytes == 0);

    for (size_t bit = 0; bit < 32; bit++) {
        sent.pixels[bit * 499] ^= 1U << bit;
        fill_image(image, sent);
        ASSERT(expect_delivery(stream, image, sent).bytes == MAX_TILE_COST_BYTES);
    }
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(sent);
}

/* The size of the images in the corruption tests. */
constexpr uint32_t IMAGE_WIDTH = 200;
constexpr uint32_t IMAGE_HEIGHT = 50;
constexpr uint32_t IMAGE_TILE_COUNT = 16;

static void corrupt_packet(uint32_t *words, size_t size, corruption_type type, uint64_t seed)
{
    test_image_fill_noise((test_image){(uint32_t)(size / sizeof *words), 1, words}, seed);
    for (uint32_t i = 0; type == CORRUPTION_IN_BOUNDS && i < IMAGE_TILE_COUNT; i++) {
        uint32_t chunk_offset = get_random_below(&seed, 1000);
        words[i] = chunk_offset << ENTRY_SIZE_BITS | get_random_below(&seed, 512);
    }
}

/* The sanitizers and the validation layer detect an access out of bounds. The valid packet that
 * follows shows that the device still works. */
static void test_corrupt_packet_is_decoded_or_rejected(const test_case *test)
{
    require_route(test);
    for (uint64_t round = 0; round < 8; round++) {
        test_image sent = test_image_create(IMAGE_WIDTH, IMAGE_HEIGHT, round);
        txf_image *source = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
        txf_image_desc desc = {.width = IMAGE_WIDTH, .height = IMAGE_HEIGHT};
        txf_image *target = txf_image_create(test->to->sink, &desc, &error);
        ASSERT(target);
        test_packet valid = test_packet_encode(source);
        test_packet corrupt = test_packet_encode(source);
        corruption_type type = round % 2 ? CORRUPTION_IN_BOUNDS : CORRUPTION_OUT_OF_BOUNDS;
        corrupt_packet(corrupt.words, corrupt.size, type, round);

        txf_result result = test_packet_decode(&corrupt, target, 0, 0);
        if (type == CORRUPTION_IN_BOUNDS)
            ASSERT_OK(result);
        else
            ASSERT_ERROR(result != TXF_OK, TXF_ERROR_DRIVER, "corrupt");
        ASSERT_OK(test_packet_decode(&valid, target, 0, 0));
        expect_image(target, sent);

        test_packet_free(corrupt);
        test_packet_free(valid);
        txf_image_destroy(target);
        txf_image_destroy(source);
        test_image_free(sent);
    }
}

static corruption_type next_corruption;

/* The CPU back end runs a kernel as it is recorded, so the packet is complete afterwards. */
static void dispatch_and_corrupt(txf_job *job, const txf_dispatch *dispatch)
{
    txf_cpu_backend.dispatch(job, dispatch);
    if (dispatch->kernel != TXF_KERNEL_PACK_TILE || next_corruption == CORRUPTION_NONE)
        return;
    txf_buffer_range payload = dispatch->bindings[TXF_BIND_PAYLOAD];
    corrupt_packet((void *)payload.buffer->host_address, payload.offset + payload.size,
                   next_corruption, 1);
    next_corruption = CORRUPTION_NONE;
}

static void test_stream_recovers_from_or_reports_corruption(const test_case *test)
{
    static txf_backend corrupting_backend;
    require_route(test);
    corrupting_backend = txf_cpu_backend;
    corrupting_backend.dispatch = dispatch_and_corrupt;
    txf_device *sender = txf_device_open("cpu", nullptr, &error);
    ASSERT(sender);
    sender->backend = &corrupting_backend;
    test_image sent = test_image_create(IMAGE_WIDTH, IMAGE_HEIGHT, 4);
    txf_image *image = upload_test_image(sender, sent, TXF_FORMAT_RGBA8);
    txf_stream *stream = open_stream(test, (txf_stream_desc){.from = sender, .depth = 1});
    txf_frame frame;

    next_corruption = CORRUPTION_IN_BOUNDS;
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    ASSERT(next_corruption == CORRUPTION_NONE);
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, 0, &error));
    txf_stream_release(stream);
    test_image_fill_noise(sent, 1);
    fill_image(image, sent);
    expect_delivery(stream, image, sent);

    next_corruption = CORRUPTION_OUT_OF_BOUNDS;
    ASSERT_OK(txf_stream_send(stream, image, nullptr, TEST_TIMEOUT_MS, &error));
    ASSERT_ERROR(txf_stream_acquire(stream, &frame, nullptr, 0, &error), TXF_ERROR_DRIVER,
                 "corrupt");

    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_device_close(sender);
    test_image_free(sent);
}

void register_codec_tests(void)
{
    for (size_t i = 0; i < test_device_count; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_PACKED};
        add_test("codec/encoding_matches_cpu", test_encoding_matches_cpu, test);
        add_test("codec/sends_only_changed_tiles", test_sends_only_changed_tiles, test);
        add_test("codec/corrupt_packet_is_decoded_or_rejected",
                 test_corrupt_packet_is_decoded_or_rejected, test);
        add_test("codec/stream_recovers_from_or_reports_corruption",
                 test_stream_recovers_from_or_reports_corruption, test);
    }
}
