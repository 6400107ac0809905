#include "support/test_stream.h"

#include "probe/probe.h"
#include "support/assertions.h"
#include "util/gpu_identity.h"

static bool has_opened_with_compute(const txf_device *device)
{
    for (size_t i = 0; i < test_device_count; i++) {
        if (device == test_devices[i].source || device == test_devices[i].sink)
            return test_devices[i].has_compute;
    }
    return device->caps.has_compute;
}

void require_compute_for_route(const txf_device *device, txf_route route)
{
    if (route != TXF_ROUTE_AUTO && route != TXF_ROUTE_STAGED && !has_opened_with_compute(device))
        skip_test("route %s needs compute on %s: %s", txf_route_name(route), device->info.name,
                  device->compute_unavailable_reason);
}

/* Returns the first device on the GPU of `device` that takes part in sharing its memory and has no
 * external memory, or null. Vulkan exports the memory for the other APIs. */
static const txf_device *find_device_without_external_memory(const txf_device *device)
{
    if (!device->caps.has_external_memory)
        return device;
    for (size_t i = 0; i < test_device_count && test_devices[i].is_unmodified; i++) {
        const txf_device *exporter = test_devices[i].source;
        if (exporter->caps.has_export_api && !exporter->caps.has_external_memory &&
            txf_is_same_gpu(&exporter->info, &device->info))
            return exporter;
    }
    return nullptr;
}

static void require_external_memory_for_route(const txf_device *device, txf_route route)
{
    bool is_required =
        route == TXF_ROUTE_SHARED || (route == TXF_ROUTE_PEER && device->caps.has_export_api);
    const txf_device *unsupported = find_device_without_external_memory(device);
    if (is_required && unsupported)
        skip_test("route %s needs external memory on %s", txf_route_name(route),
                  unsupported->info.name);
}

/* Peer access is a property of two GPUs, so no capability reports it. The probe gives
 * TXF_ERROR_UNSUPPORTED without it, and TXF_ERROR_DRIVER for wrong pixels. */
static void require_peer_access_for_route(txf_device *from, txf_device *to, txf_route route)
{
    if (route == TXF_ROUTE_PEER && !txf_is_same_gpu(&from->info, &to->info) &&
        txf_probe_pair(from, to, route, nullptr) == TXF_ERROR_UNSUPPORTED)
        skip_test("route peer needs peer access from %s to %s", to->info.name, from->info.name);
}

txf_stream *open_stream(const test_case *test, txf_stream_desc desc)
{
    desc.from = desc.from ? desc.from : test->from->source;
    desc.to = desc.to ? desc.to : test->to->sink;
    desc.routes = test->route;
    require_compute_for_route(desc.from, test->route);
    if (test->route != TXF_ROUTE_TILES)
        require_compute_for_route(desc.to, test->route);
    txf_stream *stream = txf_stream_open(&desc, &error);
    if (!stream) {
        require_external_memory_for_route(desc.from, test->route);
        require_external_memory_for_route(desc.to, test->route);
        require_peer_access_for_route(desc.from, desc.to, test->route);
    }
    ASSERT(stream);
    return stream;
}

void require_route(const test_case *test)
{
    txf_stream_close(open_stream(test, (txf_stream_desc){}));
}
