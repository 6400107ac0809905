/* The devices under test: all that the machine lists, and variants with fewer capabilities. */
#ifndef TEST_SUPPORT_TEST_DEVICES_H
#define TEST_SUPPORT_TEST_DEVICES_H

#include <texferry/texferry.h>

constexpr size_t MAX_TEST_DEVICES = 24;

/* A type of device, with one instance for each side of a stream. */
typedef struct test_device {
    char name[32];
    txf_device *source, *sink;
    /* txf_device_open(name) gives an identical device. These precede the variants in the list. */
    bool is_unmodified;
    bool has_no_extensions;  /* An adopted Vulkan 1.0 device. */
    bool has_no_host_import; /* A software GL device that is made to look like hardware. */
    bool is_thread_bound;    /* Only the main thread may use it. */
    /* The capability as the device opened, before a failed route probe could clear it. */
    bool has_compute;
} test_device;

/* The parameters of a test. A test that needs no devices has all zeros. */
typedef struct test_case {
    const test_device *from, *to;
    txf_route route;
} test_case;

extern test_device test_devices[MAX_TEST_DEVICES];
extern size_t test_device_count;
/* The device that holds the tests' own pixels. */
extern txf_device *cpu;
/* Whether this program is linked with tests/fakes/cuda in place of the CUDA runtime. */
extern const bool has_fake_cuda_runtime;

/* Prints the machine's devices if `is_verbose` is set. Exits if a listed device does not open. */
void open_test_devices(bool is_verbose);
void close_test_devices(void);

/* Returns the first test device of `api`, or null. */
const test_device *find_test_device(txf_api api);

/* Returns whether the devices of `test` should have its route, from their APIs and GPUs alone. */
bool is_route_expected(const test_case *test);

#endif
