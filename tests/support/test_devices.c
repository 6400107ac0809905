#include "support/test_devices.h"

#include "gpu/device.h"
#include "os/fd.h"
#include "support/applications.h"
#include "support/assertions.h"
#include "support/driver_log.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

test_device test_devices[MAX_TEST_DEVICES];
size_t test_device_count;
txf_device *cpu;

static vulkan_application vulkan_applications[2];
static gl_application main_application;

static txf_device *open_debug_device(const char *name)
{
    txf_device *device = txf_device_open(name, &debug_options, &error);
    if (!device && error.code == TXF_ERROR_UNSUPPORTED && debug_options.debug) {
        debug_options.debug = false; /* The `validation` suite reports the missing layer. */
        device = txf_device_open(name, &debug_options, &error);
    }
    return device;
}

static test_device *add_test_device(const char *name, txf_device *source, txf_device *sink)
{
    if (!source || !sink || test_device_count == MAX_TEST_DEVICES) {
        fprintf(stderr, "failed to open test device %s: %s\n", name,
                source && sink ? "MAX_TEST_DEVICES is too small" : error.message);
        exit(EXIT_FAILURE);
    }
    test_device *device = &test_devices[test_device_count++];
    *device =
        (test_device){.source = source, .sink = sink, .has_compute = source->caps.has_compute};
    snprintf(device->name, sizeof device->name, "%.31s", name);
    return device;
}

const test_device *find_test_device(txf_api api)
{
    for (size_t i = 0; i < test_device_count; i++) {
        if (test_devices[i].source->info.api == api)
            return &test_devices[i];
    }
    return nullptr;
}

/* Gives a software driver the capabilities of NVIDIA's GL, so that CI takes those paths too. */
static txf_device *open_gl_without_host_import(void)
{
    txf_device *device = open_debug_device("gl");
    if (device && device->caps.has_compute) {
        txf_device_info info = device->info;
        txf_caps caps = device->caps;
        caps.has_host_import = caps.has_emulated_compute = info.software = false;
        txf_device_override_caps(device, &info, &caps);
    }
    return device;
}

static void open_listed_devices(bool is_verbose)
{
    static txf_device_info devices[MAX_TEST_DEVICES];
    size_t device_count = txf_device_list(devices, MAX_TEST_DEVICES);
    init_test_platform();
    for (size_t i = 0; i < TXF_MIN(device_count, MAX_TEST_DEVICES); i++) {
        const txf_device_info *info = &devices[i];
        if (is_verbose)
            printf("%-6s %s%s %s\n", info->name, info->problem, info->model, info->driver);
        if (!info->problem[0])
            add_test_device(info->name, open_debug_device(info->name),
                            open_debug_device(info->name))
                ->is_unmodified = true;
    }
}

static void open_gl_variants(const txf_device *gl)
{
    if (gl->info.software)
        add_test_device("gl-no-import", open_gl_without_host_import(),
                        open_gl_without_host_import())
            ->has_no_host_import = true;
    if (!txf_gl_get_report(gl)->es &&
        gl_application_open(&main_application, GL_APPLICATION_HEADLESS)) {
        set_main_context(main_application.binding);
        add_test_device("gl-adopted", gl_application_adopt(&main_application),
                        gl_application_adopt(&main_application))
            ->is_thread_bound = true;
    }
}

void open_test_devices(bool is_verbose)
{
    cpu = txf_device_open("cpu", nullptr, &error);
    open_listed_devices(is_verbose);
    if (find_test_device(TXF_API_VULKAN))
        add_test_device("vk-no-extensions", vulkan_application_open(&vulkan_applications[0], false),
                        vulkan_application_open(&vulkan_applications[1], false))
            ->has_no_extensions = true;
    const test_device *gl = find_test_device(TXF_API_GL);
    if (gl)
        open_gl_variants(gl->source);
}

void close_test_devices(void)
{
    restore_main_context();
    for (size_t i = 0; i < test_device_count; i++) {
        txf_device_close(test_devices[i].source);
        txf_device_close(test_devices[i].sink);
    }
    txf_device_close(cpu);
    vulkan_application_close(&vulkan_applications[0]);
    vulkan_application_close(&vulkan_applications[1]);
    gl_application_close(&main_application);
}

static bool has_same_uuid(const txf_device_info *a, const txf_device_info *b)
{
    return memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
}

static bool gpu_has_api(const txf_device_info *gpu, txf_api api)
{
    for (size_t i = 0; i < test_device_count; i++) {
        const txf_device_info *info = &test_devices[i].source->info;
        if (info->api == api && has_same_uuid(info, gpu))
            return true;
    }
    return false;
}

bool is_route_expected(const test_case *test)
{
    const txf_device_info *from = &test->from->source->info;
    const txf_device_info *to = &test->to->sink->info;
    bool can_share_memory = TXF_HAS_FD_SHARING && !test->from->has_no_extensions &&
                            !test->to->has_no_extensions && from->api != TXF_API_CPU &&
                            to->api != TXF_API_CPU;
    switch (test->route) {
    case TXF_ROUTE_SHARED:
        return has_same_uuid(from, to) && can_share_memory && gpu_has_api(from, TXF_API_VULKAN);
    case TXF_ROUTE_INTEROP:
        return has_same_uuid(from, to) &&
               (1 << from->api | 1 << to->api) == (1 << TXF_API_GL | 1 << TXF_API_CUDA);
    case TXF_ROUTE_TILES:
        return !test->from->source->caps.needs_cpu_staging;
    case TXF_ROUTE_PEER:
        return can_share_memory && gpu_has_api(from, TXF_API_CUDA) && gpu_has_api(to, TXF_API_CUDA);
    default:
        return true;
    }
}
