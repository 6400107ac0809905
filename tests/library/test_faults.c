/* Each allocation and driver call fails in turn. The library must report an error or use a
 * fallback, leak nothing, and work again afterwards. */
#include "registry/enumerate.h"
#include "support/fault_injection.h"
#include "support/fault_injection_drivers.h"
#include "support/platform.h"
#include "support/test_image.h"

#include <inttypes.h>
#include <stdio.h>

constexpr size_t FRAME_COUNT = 3;
/* The last frame is too large for the memory that was allocated for the first. */
static const struct {
    uint32_t width, height;
} frame_sizes[FRAME_COUNT] = {{70, 20}, {70, 20}, {300, 70}};

typedef struct frame_fixture {
    test_image sent, received;
    /* The first and last wrap those pixels. */
    txf_image *sent_image, *source_image, *received_image;
} frame_fixture;

typedef struct fault_fixture {
    const test_case *test;
    fault_type type;
    const char *share_name; /* Null for a stream within the process. */
    /* The devices stay open between runs, which makes it affordable to fail every call. */
    bool keeps_devices;

    txf_device_options options;
    txf_device *cpu, *from, *to;
    txf_stream *sender, *receiver;
    frame_fixture frames[FRAME_COUNT];
} fault_fixture;

typedef struct run_result {
    size_t received_count;
    txf_error error;
    bool reports_device_loss;
} run_result;

static bool open_devices(fault_fixture *fixture)
{
    fixture->cpu = txf_device_open("cpu", nullptr, &error);
    if (fixture->cpu)
        fixture->from = txf_device_open(fixture->test->from->name, &fixture->options, &error);
    if (fixture->from)
        fixture->to = txf_device_open(fixture->test->to->name, &fixture->options, &error);
    if (!fixture->to)
        return false;
    intercept_gl_device(fixture->from);
    intercept_gl_device(fixture->to);
    return true;
}

static void close_devices(fault_fixture *fixture)
{
    txf_device_close(fixture->from);
    txf_device_close(fixture->to);
    txf_device_close(fixture->cpu);
    fixture->cpu = fixture->from = fixture->to = nullptr;
}

static bool open_streams(fault_fixture *fixture)
{
    const char *share_name = fixture->share_name;
    txf_stream_desc desc = {fixture->from, share_name ? nullptr : fixture->to, .share = share_name,
                            .routes = fixture->test->route};
    fixture->sender = fixture->receiver = txf_stream_open(&desc, &error);
    if (fixture->sender && share_name)
        fixture->receiver =
            txf_stream_open(&(txf_stream_desc){.to = fixture->to, .share = share_name}, &error);
    return fixture->receiver != nullptr;
}

static void close_streams_and_images(fault_fixture *fixture)
{
    if (fixture->receiver != fixture->sender)
        txf_stream_close(fixture->receiver);
    txf_stream_close(fixture->sender);
    fixture->sender = fixture->receiver = nullptr;
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        frame_fixture *frame = &fixture->frames[i];
        txf_image_destroy(frame->sent_image);
        txf_image_destroy(frame->source_image);
        txf_image_destroy(frame->received_image);
        frame->sent_image = frame->source_image = frame->received_image = nullptr;
    }
}

static bool create_image(txf_device *device, test_image content, bool wraps_pixels,
                         txf_image **image)
{
    txf_image_desc desc = {content.width, content.height,
                           .pixels = wraps_pixels ? content.pixels : nullptr};
    *image = txf_image_create(device, &desc, &error);
    return *image != nullptr;
}

static bool transfer_frame(const fault_fixture *fixture, frame_fixture *frame)
{
    const txf_copy_options staged = {.routes = TXF_ROUTE_STAGED};
    const txf_acquire_options replace = {.replace = true};
    /* A publisher does not report its failures to a subscriber, so a frame may never arrive. */
    uint32_t acquire_timeout_ms = fixture->share_name ? 1000 : TEST_TIMEOUT_MS;
    txf_frame acquired;
    return create_image(fixture->cpu, frame->sent, true, &frame->sent_image) &&
           create_image(fixture->from, frame->sent, false, &frame->source_image) &&
           create_image(fixture->cpu, frame->received, true, &frame->received_image) &&
           txf_copy(frame->source_image, frame->sent_image, &staged, &error) == TXF_OK &&
           txf_stream_send(fixture->sender, frame->source_image, nullptr, TEST_TIMEOUT_MS,
                           &error) == TXF_OK &&
           txf_stream_acquire(fixture->receiver, &acquired, &replace, acquire_timeout_ms, &error) ==
               TXF_OK &&
           txf_copy(frame->received_image, acquired.image, &staged, &error) == TXF_OK;
}

static bool is_device_lost(txf_device *device)
{
    return device && txf_job_queue_get_error(device, nullptr) == TXF_ERROR_DEVICE_LOST;
}

/* Opens whatever is closed, and transfers frames until one fails. */
static run_result run_transfers(fault_fixture *fixture)
{
    run_result result = {};
    error = (txf_error){};
    for (size_t i = 0; i < FRAME_COUNT; i++)
        test_image_fill_noise(fixture->frames[i].received, 0);
    bool is_open = (fixture->from || open_devices(fixture)) && open_streams(fixture);
    while (is_open && result.received_count < FRAME_COUNT &&
           transfer_frame(fixture, &fixture->frames[result.received_count]))
        result.received_count++;
    result.error = error;
    /* A loss during a route probe makes the route unsupported, and the device then reports it. */
    result.reports_device_loss = error.code == TXF_ERROR_DEVICE_LOST ||
                                 (error.code == TXF_ERROR_UNSUPPORTED &&
                                  (is_device_lost(fixture->from) || is_device_lost(fixture->to)));
    return result;
}

static void verify_run(const fault_fixture *fixture, const run_result *result, bool has_injected)
{
    const char *failed_call = fault_injection_get_failed_call();
    for (size_t i = 0; i < result->received_count; i++) {
        const frame_fixture *frame = &fixture->frames[i];
        if (memcmp(frame->received.pixels, frame->sent.pixels,
                   sizeof(uint32_t) * frame->sent.width * frame->sent.height) != 0)
            FAIL("frame %zu has wrong pixels after a failure of %s", i, failed_call);
    }
    if (result->received_count == FRAME_COUNT)
        return;
    txf_result code = result->error.code;
    bool is_reported = result->error.message[0] && (code < 0 || (fixture->share_name && code > 0));
    if (!has_injected || !is_reported ||
        (fixture->type != FAULT_OUT_OF_MEMORY && !result->reports_device_loss))
        FAIL("a failure of %s gave code=%d message=\"%s\"", failed_call, code,
             result->error.message);
}

/* Returns whether a fault was injected. */
static bool run_with_next_fault(fault_fixture *fixture)
{
    fault_injection_begin();
    run_result result = run_transfers(fixture);
    /* The library deliberately leaks the objects of a GPU that is still hung. */
    if (fixture->type == FAULT_GPU_HANG)
        fault_injection_end();
    close_streams_and_images(fixture);
    if (!fixture->keeps_devices)
        close_devices(fixture);
    bool has_injected = fault_injection_end();
    verify_run(fixture, &result, has_injected);
    return has_injected;
}

static unsigned get_max_faults_per_site(const fault_fixture *fixture)
{
    if (fixture->keeps_devices)
        return 1000;
    return is_full_run() ? 2 : 1;
}

static void run_fault_sweep(fault_fixture fixture)
{
    const test_case *test = fixture.test;
    require_route(test);
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        frame_fixture *frame = &fixture.frames[i];
        frame->sent = test_image_create(frame_sizes[i].width, frame_sizes[i].height, i);
        frame->received = test_image_clone(frame->sent, false, false);
    }
    /* GL's debug output would report each call that uses an object whose creation failed. */
    if (test->from->source->info.api != TXF_API_GL && test->to->sink->info.api != TXF_API_GL)
        fixture.options = debug_options;
    fixture.options.stall_timeout_ms = fixture.type == FAULT_GPU_HANG ? 300 : 0;
    should_intercept_vulkan = true;
    fault_injection_plan(fixture.type, get_max_faults_per_site(&fixture));
    int initial_file_count = count_open_files();
    resource_tracking_begin();
    if (fixture.keeps_devices) {
        ASSERT(run_transfers(&fixture).received_count == FRAME_COUNT);
        close_streams_and_images(&fixture);
    }
    unsigned fault_count = 0;
    while (run_with_next_fault(&fixture))
        fault_count++;
    close_devices(&fixture);
    should_intercept_vulkan = false;
    assert_int_equal(resource_tracking_end(), 0);
    ASSERT(count_open_files() <= initial_file_count);
    ASSERT(fault_count > 0);
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        test_image_free(fixture.frames[i].sent);
        test_image_free(fixture.frames[i].received);
    }
}

static void test_out_of_memory_from_device_open(const test_case *test)
{
    run_fault_sweep((fault_fixture){test, .type = FAULT_OUT_OF_MEMORY});
}

static void test_out_of_memory_in_stream(const test_case *test)
{
    run_fault_sweep((fault_fixture){test, FAULT_OUT_OF_MEMORY, .keeps_devices = true});
}

static void test_out_of_memory_in_share(const test_case *test)
{
    char name[64];
    snprintf(name, sizeof name, "faults %" PRIu64, txf_now_ns());
    run_fault_sweep((fault_fixture){test, FAULT_OUT_OF_MEMORY, name, .keeps_devices = true});
}

static void test_device_loss_is_reported(const test_case *test)
{
    run_fault_sweep((fault_fixture){test, .type = FAULT_DEVICE_LOST});
}

static void test_gpu_hang_is_reported(const test_case *test)
{
    run_fault_sweep((fault_fixture){test, .type = FAULT_GPU_HANG});
}

static void test_blocked_enumeration_times_out(const test_case *)
{
    static txf_device_info_list list;
    should_intercept_vulkan = should_block_vulkan_enumeration = true;
    txf_enumerate_devices_with_timeout(TXF_API_VULKAN, 50, &list);
    should_intercept_vulkan = should_block_vulkan_enumeration = false;
    ASSERT(list.count == 1 && strstr(list.devices[0].problem, "did not respond"));
    txf_enumerate_devices(TXF_API_VULKAN, &list);
    ASSERT(!list.devices[0].problem[0]);
}

/* The real CUDA runtime is linked statically, so its own allocations would fail too. A hardware GL
 * device may use it as a helper. */
static bool supports_fault_injection(const test_device *device)
{
    const txf_device_info *info = &device->source->info;
    return device->is_unmodified &&
           (info->software || info->api == TXF_API_VULKAN || info->api == TXF_API_D3D11 ||
            (info->api == TXF_API_CUDA && has_fake_cuda_runtime));
}

static void add_fault_tests(const test_device *device)
{
    txf_api api = device->source->info.api;
    test_case test = {device, device, TXF_ROUTE_PACKED};
    add_test("fault/out_of_memory_from_device_open", test_out_of_memory_from_device_open, test);
    if (TXF_HAS_FD_SHARING)
        add_test("fault/out_of_memory_in_share", test_out_of_memory_in_share, test);
    if (api != TXF_API_CPU && api != TXF_API_D3D11)
        add_test("fault/device_loss_is_reported", test_device_loss_is_reported, test);
    if (api == TXF_API_VULKAN || api == TXF_API_GL)
        add_test("fault/gpu_hang_is_reported", test_gpu_hang_is_reported, test);
    for (test.route = 1; txf_route_name(test.route); test.route *= 2) {
        if (is_route_expected(&test) && (test.route != TXF_ROUTE_PEER || api == TXF_API_CUDA))
            add_test("fault/out_of_memory_in_stream", test_out_of_memory_in_stream, test);
    }
}

void register_fault_tests(void)
{
    for (size_t i = 0; i < test_device_count; i++) {
        if (supports_fault_injection(&test_devices[i]))
            add_fault_tests(&test_devices[i]);
    }
    if (find_test_device(TXF_API_VULKAN))
        add_test("fault/blocked_enumeration_times_out", test_blocked_enumeration_times_out,
                 (test_case){});
}
