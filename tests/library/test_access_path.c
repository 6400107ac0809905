/* txf_select_access_path, on device profiles that need no driver. */
#include "support/harness.h"
#include "transport/access_path.h"

constexpr size_t MAX_FALLBACK_COUNT = 6;

#define GL_CAPS .has_compute = true, .has_registrable_buffers = true, .has_helper_interop = true
#define VULKAN_CAPS .has_compute = true, .has_export_api = true
#define NVIDIA .quirks = TXF_QUIRK_VENDOR_HAS_PEER_API, .vendor = "NVIDIA"
#define MESA_SOFTWARE .vendor = "Mesa", .is_software = true

/* clang-format off */
static const txf_device_profile
    cpu_profile = {{.is_cpu = true, .has_host_import = true, .has_compute = true}, .vendor = "", .is_software = true},
    llvmpipe = {{GL_CAPS, .has_host_import = true, .has_external_memory = true}, MESA_SOFTWARE},
    llvmpipe_adopted = {{GL_CAPS, .has_host_import = true, .has_external_memory = true, .is_thread_bound = true}, MESA_SOFTWARE},
    lavapipe = {{VULKAN_CAPS, .has_host_import = true, .has_external_memory = true}, MESA_SOFTWARE},
    lavapipe_no_extensions = {{VULKAN_CAPS}, MESA_SOFTWARE},
    radv = {{VULKAN_CAPS, .has_host_import = true, .has_external_memory = true}, .vendor = "AMD"},
    intel_gl = {{GL_CAPS, .has_external_memory = true}, .vendor = "Intel"},
    nvidia_gl = {{GL_CAPS, .has_external_memory = true}, NVIDIA},
    nvidia_gl_no_external_memory = {{GL_CAPS}, NVIDIA},
    nvidia_gl_no_compute = {{.has_helper_interop = true, .has_external_memory = true}, NVIDIA},
    nvidia_vulkan = {{VULKAN_CAPS, .has_host_import = true, .has_external_memory = true}, NVIDIA},
    nvidia_vulkan_no_extensions = {{VULKAN_CAPS}, NVIDIA},
    cuda = {{.has_compute = true, .has_peer_api = true, .has_host_import = true, .has_external_memory = true}, NVIDIA};
/* clang-format on */

typedef struct access_case {
    const txf_device_profile *device, *remote;
    int line;
    txf_memory_origin origin;
    /* The first choice, and then each choice after all the earlier ones have failed. */
    txf_access_path expected_paths[MAX_FALLBACK_COUNT];
} access_case;

#define CASE(device, remote, origin, ...)                                                          \
    {                                                                                              \
        &(device), &(remote), __LINE__, TXF_MEMORY_##origin,                                       \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

constexpr txf_access_path HOST_IMPORT = TXF_ACCESS_HOST_IMPORT;
constexpr txf_access_path OWN_MAPPING = TXF_ACCESS_OWN_MAPPING;
constexpr txf_access_path REMOTE_MAPPING = TXF_ACCESS_REMOTE_MAPPING;
constexpr txf_access_path EXPORT_MAPPING = TXF_ACCESS_EXPORT_MAPPING;
constexpr txf_access_path LOCAL_EXPORT = TXF_ACCESS_LOCAL_EXPORT_HELPER;
constexpr txf_access_path LOCAL_PEER = TXF_ACCESS_LOCAL_PEER_HELPER;
constexpr txf_access_path REMOTE_EXPORT = TXF_ACCESS_REMOTE_EXPORT_HELPER;
constexpr txf_access_path REMOTE_PEER = TXF_ACCESS_REMOTE_PEER_HELPER;
constexpr txf_access_path CPU_COPY = TXF_ACCESS_CPU_COPY;

/* `query` holds the fields that the cases have in common. */
static void expect_paths(txf_access_query query, const access_case *cases, size_t case_count)
{
    for (const access_case *row = cases; row < cases + case_count; row++) {
        query.device = *row->device;
        query.remote = *row->remote;
        query.origin = row->origin;
        query.failed_paths = 0;
        txf_access_choice choice = {};
        for (size_t i = 0; choice.path != CPU_COPY; i++) {
            ASSERT(i < MAX_FALLBACK_COUNT);
            choice = txf_select_access_path(&query);
            if (choice.path != row->expected_paths[i])
                FAIL("case at line %d: choice %zu is path %d (%s), expected path %d", row->line, i,
                     (int)choice.path, choice.reason, (int)row->expected_paths[i]);
            ASSERT(choice.reason && choice.reason[0]);
            query.failed_paths |= 1U << choice.path;
        }
        ASSERT(txf_select_access_path(&query).path == CPU_COPY);
    }
}

static void test_sender_falls_back_in_order(const test_case *)
{
    static const access_case cases[] = {
        /* It allocates the slot. */
        CASE(cpu_profile, nvidia_gl, UNALLOCATED, HOST_IMPORT, OWN_MAPPING, CPU_COPY),
        CASE(llvmpipe, lavapipe, UNALLOCATED, HOST_IMPORT, OWN_MAPPING, CPU_COPY),
        CASE(nvidia_vulkan, cpu_profile, UNALLOCATED, HOST_IMPORT, OWN_MAPPING, CPU_COPY),
        CASE(cuda, nvidia_gl, UNALLOCATED, HOST_IMPORT, OWN_MAPPING, CPU_COPY),
        CASE(nvidia_gl, nvidia_vulkan, UNALLOCATED, OWN_MAPPING, CPU_COPY),
        CASE(lavapipe_no_extensions, cpu_profile, UNALLOCATED, OWN_MAPPING, CPU_COPY),
        /* It writes to a publisher's shared memory. */
        CASE(nvidia_vulkan, cpu_profile, HOST, HOST_IMPORT, CPU_COPY),
        CASE(nvidia_gl, cpu_profile, HOST, LOCAL_EXPORT, CPU_COPY),
        CASE(nvidia_gl_no_external_memory, cpu_profile, HOST, CPU_COPY),
        CASE(llvmpipe, cpu_profile, HOST, HOST_IMPORT, CPU_COPY),
        CASE(nvidia_vulkan_no_extensions, cpu_profile, HOST, CPU_COPY),
        /* It imports the mapping that the receiver exported. */
        CASE(cuda, nvidia_gl, REMOTE_DRIVER, REMOTE_MAPPING, CPU_COPY),
        CASE(lavapipe, nvidia_gl, REMOTE_DRIVER, REMOTE_MAPPING, CPU_COPY),
        CASE(radv, nvidia_gl, REMOTE_DRIVER, CPU_COPY),
        CASE(nvidia_gl, nvidia_gl, REMOTE_DRIVER, CPU_COPY),
    };
    expect_paths((txf_access_query){}, cases, TXF_COUNT(cases));
}

static void test_receiver_of_host_memory_falls_back_in_order(const test_case *)
{
    static const access_case cases[] = {
        CASE(cpu_profile, nvidia_vulkan, HOST, HOST_IMPORT, CPU_COPY),
        CASE(nvidia_vulkan, radv, HOST, HOST_IMPORT, CPU_COPY),
        CASE(cuda, cpu_profile, HOST, HOST_IMPORT, CPU_COPY),
        CASE(llvmpipe_adopted, lavapipe, HOST, HOST_IMPORT, CPU_COPY),
        CASE(nvidia_gl, nvidia_vulkan, HOST, EXPORT_MAPPING, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(nvidia_gl, cpu_profile, HOST, EXPORT_MAPPING, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(nvidia_gl, radv, HOST, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(nvidia_gl, llvmpipe_adopted, HOST, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(nvidia_gl_no_external_memory, radv, HOST, LOCAL_PEER, CPU_COPY),
        CASE(nvidia_gl_no_compute, radv, HOST, CPU_COPY),
        CASE(intel_gl, cuda, HOST, LOCAL_EXPORT, CPU_COPY),
        CASE(nvidia_vulkan_no_extensions, cuda, HOST, EXPORT_MAPPING, CPU_COPY),
        CASE(lavapipe_no_extensions, llvmpipe, HOST, EXPORT_MAPPING, CPU_COPY),
        CASE(lavapipe_no_extensions, cuda, HOST, CPU_COPY),
    };
    expect_paths((txf_access_query){.is_receiver = true}, cases, TXF_COUNT(cases));
}

static void test_receiver_of_driver_memory_falls_back_in_order(const test_case *)
{
    static const access_case cases[] = {
        CASE(cpu_profile, nvidia_gl, REMOTE_DRIVER, REMOTE_MAPPING, REMOTE_EXPORT, REMOTE_PEER,
             CPU_COPY),
        CASE(cuda, nvidia_gl, REMOTE_DRIVER, REMOTE_MAPPING, REMOTE_EXPORT, REMOTE_PEER, CPU_COPY),
        CASE(nvidia_gl, nvidia_gl, REMOTE_DRIVER, LOCAL_EXPORT, REMOTE_EXPORT, LOCAL_PEER,
             REMOTE_PEER, CPU_COPY),
        /* Hardware never imports another vendor's mapping, and neither does a
         * thread-bound device. */
        CASE(radv, nvidia_gl, REMOTE_DRIVER, REMOTE_EXPORT, REMOTE_PEER, CPU_COPY),
        CASE(llvmpipe_adopted, nvidia_gl, REMOTE_DRIVER, REMOTE_EXPORT, REMOTE_PEER, CPU_COPY),
        /* A sender is never its own helper, and a software sender has none. */
        CASE(radv, nvidia_vulkan_no_extensions, REMOTE_DRIVER, REMOTE_PEER, CPU_COPY),
        CASE(radv, cuda, REMOTE_DRIVER, REMOTE_EXPORT, CPU_COPY),
        CASE(cuda, lavapipe_no_extensions, REMOTE_DRIVER, CPU_COPY),
        CASE(llvmpipe, lavapipe_no_extensions, REMOTE_DRIVER, REMOTE_MAPPING, CPU_COPY),
    };
    expect_paths((txf_access_query){.is_receiver = true}, cases, TXF_COUNT(cases));
}

static void test_same_device_does_not_export(const test_case *)
{
    static const access_case cases[] = {
        CASE(nvidia_gl, nvidia_gl, OWN_DRIVER, OWN_MAPPING, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(lavapipe_no_extensions, lavapipe_no_extensions, OWN_DRIVER, OWN_MAPPING, CPU_COPY),
        CASE(nvidia_vulkan, nvidia_vulkan, HOST, HOST_IMPORT, CPU_COPY),
    };
    expect_paths((txf_access_query){.is_receiver = true, .is_same_device = true}, cases,
                 TXF_COUNT(cases));
}

static void test_fixed_sender_memory_prevents_export(const test_case *)
{
    static const access_case cases[] = {
        CASE(nvidia_gl, cpu_profile, HOST, LOCAL_EXPORT, LOCAL_PEER, CPU_COPY),
        CASE(lavapipe_no_extensions, cpu_profile, HOST, CPU_COPY),
    };
    expect_paths((txf_access_query){.is_receiver = true, .is_sender_memory_fixed = true}, cases,
                 TXF_COUNT(cases));
}

static void test_forced_cpu_copy_still_allocates(const test_case *)
{
    static const access_case receiver_cases[] = {
        CASE(nvidia_vulkan, cpu_profile, HOST, CPU_COPY),
        CASE(cuda, nvidia_gl, REMOTE_DRIVER, CPU_COPY),
        CASE(nvidia_gl, nvidia_gl, OWN_DRIVER, CPU_COPY),
    };
    static const access_case allocation_cases[] = {
        CASE(nvidia_vulkan, cpu_profile, UNALLOCATED, HOST_IMPORT, OWN_MAPPING, CPU_COPY),
        CASE(nvidia_gl, cpu_profile, UNALLOCATED, OWN_MAPPING, CPU_COPY),
    };
    expect_paths((txf_access_query){.is_receiver = true, .force_cpu_copy = true}, receiver_cases,
                 TXF_COUNT(receiver_cases));
    expect_paths((txf_access_query){.force_cpu_copy = true}, allocation_cases,
                 TXF_COUNT(allocation_cases));
}

static void test_each_path_is_classified(const test_case *)
{
    static const struct {
        txf_access_path path;
        bool uses_helper, uses_cpu_copy;
    } cases[] = {
        {TXF_ACCESS_NONE, false, false},
        {HOST_IMPORT, false, false},
        {OWN_MAPPING, false, false},
        {REMOTE_MAPPING, false, false},
        {EXPORT_MAPPING, false, true},
        {LOCAL_EXPORT, true, false},
        {LOCAL_PEER, true, false},
        {REMOTE_EXPORT, true, false},
        {REMOTE_PEER, true, false},
        {CPU_COPY, false, true},
        {TXF_ACCESS_DEVICE_MEMORY, false, false},
    };
    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        assert_int_equal(txf_access_path_uses_helper(cases[i].path), cases[i].uses_helper);
        assert_int_equal(txf_access_path_uses_cpu_copy(cases[i].path), cases[i].uses_cpu_copy);
    }
}

void register_access_path_tests(void)
{
    add_test("access_path/sender_falls_back_in_order", test_sender_falls_back_in_order,
             (test_case){});
    add_test("access_path/receiver_of_host_memory_falls_back_in_order",
             test_receiver_of_host_memory_falls_back_in_order, (test_case){});
    add_test("access_path/receiver_of_driver_memory_falls_back_in_order",
             test_receiver_of_driver_memory_falls_back_in_order, (test_case){});
    add_test("access_path/same_device_does_not_export", test_same_device_does_not_export,
             (test_case){});
    add_test("access_path/fixed_sender_memory_prevents_export",
             test_fixed_sender_memory_prevents_export, (test_case){});
    add_test("access_path/forced_cpu_copy_still_allocates", test_forced_cpu_copy_still_allocates,
             (test_case){});
    add_test("access_path/each_path_is_classified", test_each_path_is_classified, (test_case){});
}
