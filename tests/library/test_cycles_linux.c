/* Opens and closes streams and devices many times, under a low descriptor limit. */
#include "support/fault_injection.h"
#include "support/fault_injection_drivers.h"
#include "support/platform.h"
#include "support/test_image.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int FD_LIMIT = 128;
constexpr long HEAP_TOLERANCE_MB = 4;
constexpr long GPU_TOLERANCE_MB = 48;
/* Reopening NVIDIA's devices fragments the heap, by megabytes each time. */
constexpr long RESIDENT_TOLERANCE_MB = 128;

#ifdef __SANITIZE_ADDRESS__
constexpr bool HAS_ADDRESS_SANITIZER = true;
#else
constexpr bool HAS_ADDRESS_SANITIZER = false;
#endif

static const char CYCLES_PER_DEVICE_VARIABLE[] = "TEXFERRY_TEST_CYCLES_PER_DEVICE";

typedef struct resource_usage {
    int fd_count, shared_mapping_count;
    long heap_mb, resident_mb, gpu_free_mb;
} resource_usage;

static resource_usage measure_resource_usage(const txf_device_info *gpu)
{
    resource_usage usage = {.fd_count = count_open_files(),
                            .gpu_free_mb = (long)(gpu->memory_free >> 20)};
    char line[512];
    malloc_trim(0); /* A thread that has exited may have left free memory in its own arena. */
    struct mallinfo2 heap = mallinfo2();
    usage.heap_mb = (long)((heap.uordblks + heap.hblkhd) >> 20);
    FILE *file = fopen("/proc/self/maps", "r");
    ASSERT(file);
    while (fgets(line, sizeof line, file))
        usage.shared_mapping_count += strstr(line, "memfd:") || strstr(line, "/SYSV");
    file = freopen("/proc/self/statm", "r", file);
    ASSERT(file && fgets(line, sizeof line, file));
    usage.resident_mb = strtol(strchr(line, ' '), nullptr, 10) * sysconf(_SC_PAGESIZE) >> 20;
    fclose(file);
    return usage;
}

static void expect_no_growth(resource_usage usage, resource_usage baseline)
{
    assert_in_range(usage.fd_count, 0, baseline.fd_count);
    assert_in_range(usage.shared_mapping_count, 0, baseline.shared_mapping_count);
    /* Other programs change the GPU's free memory, so it is compared only on request. */
    if (getenv(CYCLES_PER_DEVICE_VARIABLE))
        ASSERT(usage.gpu_free_mb >= baseline.gpu_free_mb - GPU_TOLERANCE_MB);
    if (HAS_ADDRESS_SANITIZER) /* It quarantines freed memory, and reports leaks by itself. */
        return;
    assert_in_range(usage.heap_mb, 0, baseline.heap_mb + HEAP_TOLERANCE_MB);
    assert_in_range(usage.resident_mb, 0, baseline.resident_mb + RESIDENT_TOLERANCE_MB);
}

/* Returns the previous limit. */
static struct rlimit lower_fd_limit(void)
{
    struct rlimit previous_limit;
    getrlimit(RLIMIT_NOFILE, &previous_limit);
    /* With a hardware driver, the other test devices alone may use most of FD_LIMIT. */
    int open_count = count_open_files();
    int limit = FD_LIMIT + (open_count > FD_LIMIT / 4 ? open_count : 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)limit, previous_limit.rlim_max});
    return previous_limit;
}

/* Every fourth cycle uses a share, and every fifth closes with its frame still in flight. */
static void run_stream_cycle(txf_device *from, txf_device *to, test_image sent,
                             uint64_t cycle_index)
{
    char name[32];
    snprintf(name, sizeof name, "cycles %d", getpid());
    bool is_share = cycle_index % 4 == 3;
    txf_stream_desc desc = {from, is_share ? nullptr : to, .share = is_share ? name : nullptr,
                            .routes = cycle_index % 4 == 1 ? TXF_ROUTE_STAGED : TXF_ROUTE_AUTO};
    txf_stream *sender = txf_stream_open(&desc, &error);
    ASSERT(sender);
    txf_stream *subscriber = nullptr;
    if (is_share) {
        subscriber = txf_stream_open(&(txf_stream_desc){.to = to, .share = name}, &error);
        ASSERT(subscriber);
        ASSERT(!txf_stream_open(&desc, &error)); /* A failed open must not leak either. */
    }
    txf_image *image = upload_test_image(from, sent, TXF_FORMAT_RGBA8);
    ASSERT_OK(txf_stream_send(sender, image, nullptr, TEST_TIMEOUT_MS, &error));
    if (cycle_index % 5 != 0)
        expect_frame(is_share ? subscriber : sender, sent);
    txf_stream_close(subscriber);
    txf_stream_close(sender);
    txf_image_destroy(image);
}

static void test_open_and_close_do_not_leak(const test_case *test)
{
    uint64_t cycle_count = is_full_run() ? 1000 : 200;
    /* Drivers have filled their caches after this many cycles. */
    uint64_t warm_up_count = cycle_count / 5;
    /* Devices are slow to open, so by default each serves many cycles. */
    uint64_t cycles_per_device =
        get_environment_number(CYCLES_PER_DEVICE_VARIABLE, warm_up_count / (is_full_run() ? 2 : 1));
    cycles_per_device = TXF_MAX(cycles_per_device, 1);
    test_image sent = test_image_create(150, 40, 1);
    struct rlimit previous_limit = lower_fd_limit();
    txf_device *previous_cpu = cpu; /* Its copy cache would keep resources after the test. */
    cpu = txf_device_open("cpu", nullptr, &error);
    should_intercept_vulkan = true;
    resource_usage baseline = {};
    resource_usage usage = {};
    for (uint64_t cycle_index = 0; cycle_index < cycle_count;) {
        txf_device *from = txf_device_open(test->from->name, nullptr, &error);
        txf_device *to = txf_device_open(test->to->name, nullptr, &error);
        ASSERT(from && to);
        usage = measure_resource_usage(txf_device_get_info(from));
        if (cycle_index <= warm_up_count) {
            baseline = usage;
            resource_tracking_begin();
        }
        for (uint64_t i = 0; i < cycles_per_device; i++)
            run_stream_cycle(from, to, sent, cycle_index++);
        txf_device_close(from);
        txf_device_close(to);
    }
    txf_device_close(cpu);
    cpu = previous_cpu;
    should_intercept_vulkan = false;
    setrlimit(RLIMIT_NOFILE, &previous_limit);
    test_image_free(sent);
    assert_int_equal(resource_tracking_end(), 0);
    expect_no_growth(usage, baseline);
}

void register_cycle_tests(void)
{
    for (size_t i = 0; i < test_device_count && test_devices[i].is_unmodified; i++)
        add_test("cycles/open_and_close_do_not_leak", test_open_and_close_do_not_leak,
                 (test_case){&test_devices[i], &test_devices[i], TXF_ROUTE_AUTO});
}
