#include "probe/negotiate.h"

#include "probe/probe.h"
#include "util/arithmetic.h"
#include "util/gpu_identity.h"

#include <stdio.h>

/* The raw routes are in order of speed. */
static const txf_route preference_order[] = {TXF_ROUTE_SHARED, TXF_ROUTE_INTEROP, TXF_ROUTE_PEER,
                                             TXF_ROUTE_STAGED, TXF_ROUTE_PACKED,  TXF_ROUTE_TILES};

typedef struct probed_device {
    txf_device *device;
    bool is_sender;
    txf_error probe_error;
} probed_device;

static txf_result check_device_support(const probed_device *probed, txf_route route,
                                       txf_error *error)
{
    const txf_device *device = probed->device;
    bool needs_device_memory = !(route & TXF_HOST_ROUTES);
    if (probed->probe_error.code != TXF_OK)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "on %s, %.400s", device->info.name,
                        probed->probe_error.message);
    if (needs_device_memory && !TXF_HAS_FD_SHARING)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "sharing GPU memory is supported only on Linux");
    bool needs_compute = route == TXF_ROUTE_TILES ? probed->is_sender : route != TXF_ROUTE_STAGED;
    if (route == TXF_ROUTE_TILES && probed->is_sender && device->caps.needs_cpu_staging)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "on %s, shaders cannot write to host memory",
                        device->info.name);
    if (needs_compute && !device->caps.has_compute)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "on %s, %s", device->info.name,
                        device->compute_unavailable_reason);
    if (needs_device_memory && device->caps.is_cpu)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "the CPU has no GPU memory");
    return TXF_OK;
}

static txf_result check_route(const probed_device *from, const probed_device *to, txf_route route,
                              txf_error *error)
{
    const txf_storage_provider *provider = txf_route_get_info(route)->storage_provider;
    TXF_TRY(check_device_support(from, route, error));
    TXF_TRY(check_device_support(to, route, error));
    if (!provider->check_support)
        return TXF_OK;
    TXF_TRY(provider->check_support(from->device, to->device, error));
    return txf_probe_pair(from->device, to->device, route, error);
}

/* Fails if `route` is not requested, or cannot be faster than the routes that are
 * already accepted. */
static txf_result check_route_is_useful(const txf_device *from, const txf_device *to,
                                        txf_route route, uint32_t requested_routes,
                                        uint32_t accepted_routes, txf_error *error)
{
    bool stays_on_one_gpu = (from == to || txf_is_same_gpu(&from->info, &to->info)) &&
                            !(accepted_routes & TXF_HOST_ROUTES);
    if (!(requested_routes & route))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "not among the requested routes");
    if (accepted_routes && (!(route & TXF_COMPARING_ROUTES) || stays_on_one_gpu))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s is faster",
                        txf_route_get_info((txf_route)accepted_routes)->name);
    if (!(route & TXF_HOST_ROUTES) && (requested_routes & TXF_ROUTE_STAGED) &&
        from->info.software && to->info.software)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "both devices use host memory, so staged is as fast");
    return TXF_OK;
}

/* Each device has passed with the CPU, but one may still mishandle the other's mapping. */
static bool corrupts_shared_host_memory(txf_device *from, txf_device *to)
{
    return from != to && !from->caps.is_cpu && !to->caps.is_cpu &&
           txf_probe_pair(from, to, TXF_ROUTE_STAGED, nullptr) == TXF_ERROR_DRIVER;
}

txf_result txf_negotiate_routes(txf_device *from, txf_device *to, uint32_t requested_routes,
                                txf_negotiated_routes *negotiated, txf_error *error)
{
    TXF_TRY(txf_route_set_validate(requested_routes, error));
    TXF_TRY(txf_job_queue_get_error(from, error));
    TXF_TRY(txf_job_queue_get_error(to, error));
    probed_device sender = {.device = from, .is_sender = true};
    probed_device receiver = {.device = to};
    txf_probe_device(from, &sender.probe_error);
    txf_probe_device(to, &receiver.probe_error);

    char failures[sizeof error->message] = "";
    requested_routes = requested_routes ? requested_routes : TXF_ALL_ROUTES;
    if ((requested_routes & TXF_ROUTE_STAGED) && (requested_routes & TXF_ROUTE_PACKED))
        requested_routes |= TXF_ROUTE_TILES;
    *negotiated = (txf_negotiated_routes){};
    for (size_t i = 0; i < TXF_COUNT(preference_order); i++) {
        txf_route route = preference_order[i];
        txf_error reason;
        if (check_route_is_useful(from, to, route, requested_routes, negotiated->routes, &reason) ==
                TXF_OK &&
            check_route(&sender, &receiver, route, &reason) == TXF_OK) {
            negotiated->routes |= route;
            continue;
        }
        snprintf(negotiated->exclusion_reasons[txf_route_get_index(route)],
                 sizeof *negotiated->exclusion_reasons, "%.255s", reason.message);
        if (requested_routes & route)
            txf_append_text(failures, sizeof failures, "%scannot use %s: %s",
                            failures[0] ? "; " : "", txf_route_get_info(route)->name,
                            reason.message);
    }
    if (!negotiated->routes)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s", failures);
    negotiated->force_cpu_copy =
        (negotiated->routes & TXF_HOST_ROUTES) && corrupts_shared_host_memory(from, to);
    return TXF_OK;
}
