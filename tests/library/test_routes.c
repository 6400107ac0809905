/* Which route and access path a pair of devices gets, and how many CPU copies that takes. */
#include "backends/vulkan/backend.h"
#include "stream/route_table.h"
#include "support/known_devices.h"
#include "support/platform.h"
#include "support/test_image.h"

/* The CPU copies of one `staged` frame, by sender (row) and receiver (column, in the same order). A
 * dash marks a pair that does not occur on one machine, or whose result depends on the driver. H is
 * HELPER_CPU_COPY_COUNT. */
/* clang-format off */
static const char expected_cpu_copies[KNOWN_DEVICE_COUNT][KNOWN_DEVICE_COUNT + 1] = {
    [KNOWN_CPU] =                         "000000000001",
    [KNOWN_LLVMPIPE] =                    "000000000001",
    [KNOWN_LLVMPIPE_ADOPTED] =            "000H01----01",
    [KNOWN_LLVMPIPE_NO_IMPORT] =          "000000----01",
    [KNOWN_LAVAPIPE] =                    "000000000001",
    [KNOWN_LAVAPIPE_NO_EXTENSIONS] =      "001H01----11",
    [KNOWN_NVIDIA_GL] =                   "00--0-000001",
    [KNOWN_NVIDIA_GL_ADOPTED] =           "00--0-000001",
    [KNOWN_NVIDIA_VULKAN] =               "00--0-000001",
    [KNOWN_NVIDIA_VULKAN_NO_EXTENSIONS] = "00--0-HH0101",
    [KNOWN_CUDA] =                        "000001000001",
    [KNOWN_D3D11] =                       "111111111111",
};
/* clang-format on */

static uint64_t count_cpu_copies(const test_case *test, txf_stream_desc desc)
{
    desc.depth = 1;
    txf_stream *stream = open_stream(test, desc);
    /* The large size is sent in several jobs. */
    test_image sent =
        is_full_run() ? test_image_create(2100, 1000, 1) : test_image_create(300, 100, 1);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
    if (test->to->has_no_extensions) /* It exports its mapping only after its first frame. */
        expect_delivery(stream, image, sent);
    uint64_t initial_count = txf_stream_get_stats(stream).cpu_copies;
    expect_delivery(stream, image, sent);
    uint64_t copy_count = txf_stream_get_stats(stream).cpu_copies - initial_count;
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(sent);
    return copy_count;
}

static void test_cpu_copy_count_matches_table(const test_case *test)
{
    assert_int_equal(count_cpu_copies(test, (txf_stream_desc){.cpu_copy = true}), 1);
    uint64_t copy_count = count_cpu_copies(test, (txf_stream_desc){});
    assert_in_range(copy_count, 0, 1);
    known_device sender = require_known_device(test->from);
    char expected = expected_cpu_copies[sender][require_known_device(test->to)];
    if (expected == '-')
        skip_test("there is no expected value for this pair, which made %u CPU copies",
                  (unsigned)copy_count);
    assert_int_equal(copy_count,
                     expected == 'H' ? HELPER_CPU_COPY_COUNT : (uint64_t)(expected - '0'));
}

static void test_auto_selects_fastest_and_explains(const test_case *test)
{
    static const txf_route fastest_first[] = {TXF_ROUTE_SHARED, TXF_ROUTE_INTEROP, TXF_ROUTE_PEER};
    bool are_both_software = txf_device_get_info(test->from->source)->software &&
                             txf_device_get_info(test->to->sink)->software;
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    txf_route selected_route = txf_stream_get_stats(stream).route;
    bool has_faster_route = false;
    for (size_t i = 0; i < TXF_COUNT(fastest_first); i++) {
        txf_route route = fastest_first[i];
        txf_stream_desc desc = {test->from->source, test->to->sink, .routes = route};
        txf_stream *forced_stream = txf_stream_open(&desc, &error);
        if (forced_stream)
            ASSERT(is_route_expected(&(test_case){test->from, test->to, route}));
        else
            ASSERT_ERROR(true, TXF_ERROR_UNSUPPORTED, "cannot use");
        bool is_selected = selected_route == route;
        ASSERT(is_selected == (forced_stream && !has_faster_route && !are_both_software));
        char explanation[256];
        txf_stream_explain(stream, route, explanation, sizeof explanation);
        ASSERT(explanation[0] && is_selected == (strstr(explanation, "in use") == explanation));
        has_faster_route |= forced_stream != nullptr;
        txf_stream_close(forced_stream);
    }
    txf_stream_close(stream);
}

static txf_device *open_without_host_import(const char *name)
{
    txf_device *device = txf_device_open(name, &debug_options, &error);
    ASSERT(device);
    txf_caps caps = device->caps;
    caps.has_host_import = false;
    txf_device_override_caps(device, &device->info, &caps);
    return device;
}

static void expect_explanation(txf_stream_desc desc, const char *sender_text,
                               const char *receiver_text)
{
    txf_stream *stream = open_stream(&(test_case){.route = (txf_route)desc.routes}, desc);
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(desc.from, sent, TXF_FORMAT_RGBA8);
    expect_delivery(stream, image, sent);
    char explanation[512];
    txf_stream_explain(stream, (txf_route)desc.routes, explanation, sizeof explanation);
    if (!strstr(explanation, sender_text) || !strstr(explanation, receiver_text))
        FAIL("the explanation is \"%s\", expected \"%s\" and \"%s\"", explanation, sender_text,
             receiver_text);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(sent);
}

static void test_explanation_names_host_access_paths(const test_case *)
{
    txf_device *first = open_without_host_import("cpu");
    txf_device *second = open_without_host_import("cpu");
    expect_explanation((txf_stream_desc){cpu, cpu, .routes = TXF_ROUTE_PACKED},
                       "sender imports host memory", "receiver imports host memory");
    expect_explanation((txf_stream_desc){cpu, cpu, .routes = TXF_ROUTE_STAGED, .cpu_copy = true},
                       "sender imports host memory", "receiver needs a CPU copy, for `cpu_copy`");
    expect_explanation((txf_stream_desc){first, cpu, .routes = TXF_ROUTE_STAGED},
                       "sender uses its own mapped buffer",
                       "receiver imports the other device's mapped buffer");
    expect_explanation((txf_stream_desc){first, second, .routes = TXF_ROUTE_STAGED},
                       "sender uses its own mapped buffer",
                       "receiver needs a CPU copy, as it cannot use the slot");
    txf_device_close(first);
    txf_device_close(second);
}

static void test_explanation_names_device_memory(const test_case *test)
{
    expect_explanation((txf_stream_desc){test->from->source, test->to->sink, .routes = test->route},
                       "sender uses shared GPU memory", "receiver uses shared GPU memory");
}

/* Even a route probe between the memory of two drivers can reset a GPU. */
static void test_different_driver_or_gpu_is_rejected(const test_case *test)
{
    require_route(test);
    txf_device *to = txf_device_open(test->to->name, &debug_options, &error);
    ASSERT(to);
    txf_stream_desc desc = {test->from->source, to, .routes = TXF_ROUTE_SHARED};
    txf_device_info info = to->info;
    txf_caps caps = to->caps;
    caps.driver_uuid[0] ^= 1;
    txf_device_override_caps(to, &info, &caps);
    ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED, "different drivers");
    caps.driver_uuid[0] ^= 1;
    info.uuid[0] ^= 1;
    txf_device_override_caps(to, &info, &caps);
    ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED, "not on the same GPU");
    txf_device_close(to);
}

static bool is_imported_mapping(const txf_buffer *buffer)
{
    return buffer->origin && buffer->origin->object.device;
}

/* Accepts another device's mapping, but imports unrelated memory in its place. */
static txf_result import_wrong_memory(txf_buffer *buffer, txf_error *import_error)
{
    if (is_imported_mapping(buffer)) {
        txf_buffer_release(&buffer->origin);
        TXF_TRY(txf_host_memory_create(buffer->size, false, &buffer->origin, import_error));
        buffer->host_address = buffer->origin->host_address;
    }
    return txf_vulkan_backend.buffer_create(buffer, import_error);
}

static void fail_upload_from_mapping(txf_job *job, const txf_transfer *transfer)
{
    if (is_imported_mapping(transfer->buffer))
        txf_set_error(&job->error, TXF_ERROR_DRIVER, "injected failure to use an import");
    else
        txf_vulkan_backend.upload(job, transfer);
}

static void expect_cpu_copy_with_backend(const test_case *test, const txf_backend *receiver_backend)
{
    txf_stream_desc desc = {.from = open_without_host_import(test->from->name),
                            .to = txf_device_open(test->to->name, &debug_options, &error)};
    ASSERT(desc.to);
    desc.to->backend = receiver_backend;
    txf_stream *stream = open_stream(&(test_case){.route = TXF_ROUTE_STAGED}, desc);
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(desc.from, sent, TXF_FORMAT_RGBA8);
    expect_delivery(stream, image, sent);
    ASSERT(txf_stream_get_stats(stream).cpu_copies == 1);
    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_device_close(desc.from);
    txf_device_close(desc.to);
    test_image_free(sent);
}

static void test_broken_import_falls_back_to_cpu_copy(const test_case *test)
{
    txf_backend wrong_import_backend = txf_vulkan_backend;
    txf_backend failing_upload_backend = txf_vulkan_backend;
    wrong_import_backend.buffer_create = import_wrong_memory;
    failing_upload_backend.upload = fail_upload_from_mapping;
    expect_cpu_copy_with_backend(test, &wrong_import_backend);
    expect_cpu_copy_with_backend(test, &failing_upload_backend);
}

static void test_missing_extension_is_named(const test_case *test)
{
    txf_stream_desc desc = {test->from->source, test->to->sink, .routes = TXF_ROUTE_SHARED};
    ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED,
                 "VK_KHR_external_memory_fd");
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    char explanation[256];
    txf_stream_explain(stream, TXF_ROUTE_SHARED, explanation, sizeof explanation);
    ASSERT(explanation[0] && (txf_stream_get_stats(stream).route & TXF_HOST_ROUTES));
    txf_stream_close(stream);
}

static void test_growing_frames_leak_no_descriptors(const test_case *test)
{
    constexpr uint32_t frame_count = 24;
    constexpr uint32_t warm_up_count = 5;
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    test_image sent[frame_count];
    txf_image *images[frame_count];
    for (uint32_t i = 0; i < frame_count; i++) {
        sent[i] = test_image_create(1024, 16 * (i + 1), i);
        images[i] = upload_test_image(test->from->source, sent[i], TXF_FORMAT_RGBA8);
    }
    int baseline_file_count = 0;
    for (uint32_t i = 0; i < frame_count; i++) {
        if (i == warm_up_count)
            baseline_file_count = count_open_files();
        expect_delivery(stream, images[i], sent[i]);
    }
    ASSERT(count_open_files() <= baseline_file_count + 8);
    txf_stream_close(stream);
    for (uint32_t i = 0; i < frame_count; i++) {
        txf_image_destroy(images[i]);
        test_image_free(sent[i]);
    }
}

static void test_small_frame_is_not_packed(const test_case *test)
{
    txf_stream_desc desc = {test->from->source, test->to->sink, .routes = TXF_HOST_ROUTES};
    txf_stream *stream = txf_stream_open(&desc, &error);
    ASSERT(stream);
    test_image sent = test_image_create(64, 64, 1);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
    for (int i = 0; i < 8; i++)
        ASSERT(expect_delivery(stream, image, sent).route == TXF_ROUTE_STAGED);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(sent);
}

/* The CPU divides these rows unevenly between its cores. */
static void test_parallel_cpu_copy_flips_all_rows(const test_case *)
{
    test_image sent = test_image_create(2049, 4099, 1);
    test_image flipped = test_image_clone(sent, true, false);
    txf_image *from = upload_test_image(cpu, sent, TXF_FORMAT_RGBA8);
    txf_image *to = upload_test_image(cpu, sent, TXF_FORMAT_BGRA8);
    ASSERT_OK(txf_copy(to, from, &(txf_copy_options){.flip = true}, &error));
    expect_image(to, flipped);
    txf_image_destroy(from);
    txf_image_destroy(to);
    test_image_free(flipped);
    test_image_free(sent);
}

static void add_shared_route_tests(void)
{
    const test_device *gl = find_test_device(TXF_API_GL);
    const test_device *vulkan = find_test_device(TXF_API_VULKAN);
    test_case gl_test = {gl, gl, TXF_ROUTE_SHARED};
    test_case vulkan_test = {vulkan, vulkan, TXF_ROUTE_SHARED};
    if (gl && is_route_expected(&gl_test))
        add_test("route/growing_frames_leak_no_descriptors",
                 test_growing_frames_leak_no_descriptors, gl_test);
    if (vulkan && is_route_expected(&vulkan_test)) {
        add_test("route/different_driver_or_gpu_is_rejected",
                 test_different_driver_or_gpu_is_rejected, vulkan_test);
        add_test("route/explanation_names_device_memory", test_explanation_names_device_memory,
                 vulkan_test);
    }
}

void register_route_tests(void)
{
    add_test("route/parallel_cpu_copy_flips_all_rows", test_parallel_cpu_copy_flips_all_rows,
             (test_case){});
    add_test("route/explanation_names_host_access_paths", test_explanation_names_host_access_paths,
             (test_case){});
    add_shared_route_tests();
    const test_device *vulkan = find_test_device(TXF_API_VULKAN);
    if (vulkan)
        add_test("route/broken_import_falls_back_to_cpu_copy",
                 test_broken_import_falls_back_to_cpu_copy,
                 (test_case){vulkan, vulkan, TXF_ROUTE_STAGED});
    for (size_t i = 0; i < test_device_count; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_AUTO};
        add_test("route/small_frame_is_not_packed", test_small_frame_is_not_packed, test);
        if (test_devices[i].has_no_extensions && TXF_HAS_FD_SHARING)
            add_test("route/missing_extension_is_named", test_missing_extension_is_named, test);
    }
    for (size_t i = 0; i < test_device_count * test_device_count; i++) {
        test_case test = {&test_devices[i / test_device_count],
                          &test_devices[i % test_device_count], TXF_ROUTE_AUTO};
        add_test("route/auto_selects_fastest_and_explains", test_auto_selects_fastest_and_explains,
                 test);
        test.route = TXF_ROUTE_STAGED;
        add_test("route/cpu_copy_count_matches_table", test_cpu_copy_count_matches_table, test);
    }
}
