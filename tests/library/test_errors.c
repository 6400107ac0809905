/* Invalid input gives an error that names the cause, and loses no frame. */
#include "backends/cpu/backend.h"
#include "support/test_image.h"

#include <stdio.h>

static void test_invalid_name_is_rejected(const test_case *)
{
    uint32_t routes = 0;
    ASSERT_ERROR(!txf_device_open("metal", nullptr, &error), TXF_ERROR_NOT_FOUND,
                 "devices are cpu");
    ASSERT_ERROR(!txf_device_open("vk:31", nullptr, &error), TXF_ERROR_NOT_FOUND,
                 "devices are cpu");
    ASSERT_ERROR(!txf_device_open("gl:unknown-model", nullptr, &error), TXF_ERROR_NOT_FOUND,
                 "unknown-model");
    ASSERT_ERROR(!txf_device_open("cpu:1", nullptr, &error), TXF_ERROR_NOT_FOUND, "cpu:1");
    ASSERT(!txf_device_open(nullptr, nullptr, nullptr));
    ASSERT_ERROR(txf_route_parse("packed,,", &routes, &error), TXF_ERROR_INVALID, "staged, packed");
    ASSERT_OK(txf_route_parse("packed,staged", &routes, &error));
    ASSERT(routes == (TXF_ROUTE_PACKED | TXF_ROUTE_STAGED));
}

static void test_model_name_selects_device(const test_case *test)
{
    const txf_device_info *info = txf_device_get_info(test->from->source);
    char name[160];
    snprintf(name, sizeof name, "%.*s:%s", (int)strcspn(info->name, ":"), info->name, info->model);
    txf_device *device = txf_device_open(name, nullptr, &error);
    ASSERT(device && strcmp(txf_device_get_info(device)->model, info->model) == 0);
    txf_device_close(device);
}

static bool is_image_rejected(txf_image_desc desc)
{
    return !txf_image_create(cpu, &desc, &error);
}

static void test_invalid_image_is_rejected(const test_case *)
{
    uint32_t pixel = 0;
    ASSERT_ERROR(is_image_rejected((txf_image_desc){.width = 0, .height = 4}), TXF_ERROR_INVALID,
                 "0x4");
    ASSERT_ERROR(is_image_rejected((txf_image_desc){.width = 16385, .height = 4}),
                 TXF_ERROR_INVALID, "16384");
    ASSERT_ERROR(is_image_rejected((txf_image_desc){4, 4, .format = 99}), TXF_ERROR_INVALID,
                 "rgba8, bgra8");
    ASSERT_ERROR(is_image_rejected((txf_image_desc){4, 4, .pixels = &pixel, .pitch = 15}),
                 TXF_ERROR_INVALID, "pitch 15");
}

static void test_invalid_copy_is_rejected(const test_case *)
{
    test_image expected = test_image_create(20, 20, 1);
    txf_image *image = upload_test_image(cpu, expected, TXF_FORMAT_RGBA8);
    txf_image *other_image = upload_test_image(cpu, expected, TXF_FORMAT_RGBA8);
    const struct {
        txf_copy_options options;
        const char *expected_text;
    } cases[] = {{{.x = 1}, "destination image of 20x20"},
                 {{.source = {UINT32_MAX, 0, 2, 2}}, "source image of 20x20"},
                 {{.source = {1, 1, 0, 5}}, "empty"},
                 {{.routes = 1U << 20}, "routes are"}};
    for (size_t i = 0; i < TXF_COUNT(cases); i++)
        ASSERT_ERROR(txf_copy(image, other_image, &cases[i].options, &error), TXF_ERROR_INVALID,
                     cases[i].expected_text);
    txf_copy_options options = {.source = {0, 0, 10, 10}, .x = 9};
    ASSERT_ERROR(txf_copy(image, image, &options, &error), TXF_ERROR_INVALID, "overlap");
    options.x = 10;
    ASSERT_OK(txf_copy(image, image, &options, &error));
    test_image_paste(expected, 10, 0, expected, options.source);
    expect_image(image, expected);
    txf_image_destroy(image);
    txf_image_destroy(other_image);
    test_image_free(expected);
}

static void test_invalid_into_keeps_frame_queued(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
    txf_acquire_options options = {.into =
                                       upload_test_image(test->to->sink, sent, TXF_FORMAT_BGRA8)};
    ASSERT_ERROR(txf_stream_send(stream, options.into, nullptr, 0, &error), TXF_ERROR_INVALID,
                 "another device");
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    txf_frame frame;
    ASSERT_ERROR(txf_stream_acquire(stream, &frame, &options, TEST_TIMEOUT_MS, &error),
                 TXF_ERROR_INVALID, "the frame is 70x20 rgba8");
    ASSERT(frame.width == 70 && frame.format == TXF_FORMAT_RGBA8);
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    expect_image(frame.image, sent);
    ASSERT_ERROR(txf_stream_acquire(stream, &frame, nullptr, 0, &error), TXF_ERROR_INVALID,
                 "release");
    txf_stream_close(stream);
    txf_image_destroy(options.into);
    txf_image_destroy(image);
    test_image_free(sent);
}

static void test_stream_outlives_closed_devices(const test_case *test)
{
    txf_device *from = txf_device_open(test->from->name, &debug_options, &error);
    txf_device *to = txf_device_open(test->to->name, &debug_options, &error);
    txf_stream *stream = open_stream(test, (txf_stream_desc){.from = from, .to = to});
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(from, sent, TXF_FORMAT_RGBA8);
    txf_device_close(from);
    txf_device_close(to);
    expect_delivery(stream, image, sent);
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(sent);
}

static void skip_dispatch(txf_job *, const txf_dispatch *)
{
}

static void test_probe_detects_broken_kernels(const test_case *)
{
    txf_backend broken_backend = txf_cpu_backend;
    broken_backend.dispatch = skip_dispatch;
    txf_device *device = txf_device_open("cpu", nullptr, &error);
    device->backend = &broken_backend;
    txf_caps caps = device->caps;
    caps.is_reference_implementation = false;
    txf_device_override_caps(device, &device->info, &caps);
    txf_stream_desc desc = {.from = cpu, .to = device, .routes = TXF_ROUTE_PACKED};
    ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED, "wrong pixels");

    desc.routes = TXF_ROUTE_AUTO;
    txf_stream *stream = txf_stream_open(&desc, &error);
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(cpu, sent, TXF_FORMAT_RGBA8);
    ASSERT(expect_delivery(stream, image, sent).route == TXF_ROUTE_STAGED);
    char explanation[256];
    txf_stream_explain(stream, TXF_ROUTE_PACKED, explanation, sizeof explanation);
    ASSERT(strstr(explanation, "wrong pixels"));
    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_device_close(device);
    test_image_free(sent);
}

void register_error_tests(void)
{
    add_test("error/invalid_name_is_rejected", test_invalid_name_is_rejected, (test_case){});
    add_test("error/invalid_image_is_rejected", test_invalid_image_is_rejected, (test_case){});
    add_test("error/invalid_copy_is_rejected", test_invalid_copy_is_rejected, (test_case){});
    add_test("error/probe_detects_broken_kernels", test_probe_detects_broken_kernels,
             (test_case){});
    add_device_tests("error/invalid_into_keeps_frame_queued", test_invalid_into_keeps_frame_queued);
    for (size_t i = 1; i < test_device_count && test_devices[i].is_unmodified; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_AUTO};
        add_test("device/model_name_selects_device", test_model_name_selects_device, test);
        add_test("device/stream_outlives_closed_devices", test_stream_outlives_closed_devices,
                 test);
    }
}
