#include "transport/access_path.h"

#include "util/arithmetic.h"

#include <string.h>

txf_device_profile txf_get_device_profile(const txf_device *device)
{
    return (txf_device_profile){device->caps, device->quirks, device->info.vendor,
                                device->info.software};
}

/* A hardware driver may crash on another vendor's mapping. A thread-bound importer is excluded
 * because its deferred import could keep the exporter alive after the application closes it. */
bool txf_can_import_mapping(const txf_device_profile *importer, const txf_device_profile *exporter)
{
    return importer->caps.has_host_import && !importer->caps.is_thread_bound &&
           (importer->is_software || strcmp(importer->vendor, exporter->vendor) == 0);
}

static bool can_import_host_memory(const txf_access_query *query)
{
    return query->device.caps.has_host_import &&
           (query->origin == TXF_MEMORY_HOST || query->origin == TXF_MEMORY_UNALLOCATED);
}

static bool can_use_own_mapping(const txf_access_query *query)
{
    return query->origin == TXF_MEMORY_OWN_DRIVER || query->origin == TXF_MEMORY_UNALLOCATED;
}

static bool can_import_remote_mapping(const txf_access_query *query)
{
    return query->origin == TXF_MEMORY_REMOTE_DRIVER &&
           txf_can_import_mapping(&query->device, &query->remote);
}

static bool can_export_mapping(const txf_access_query *query)
{
    return query->is_receiver && !query->is_same_device && !query->is_sender_memory_fixed &&
           !query->device.caps.has_host_import &&
           txf_can_import_mapping(&query->remote, &query->device);
}

static bool can_use_local_helper(const txf_access_query *query)
{
    const txf_device_profile *device = &query->device;
    /* A sender that cannot import the receiver's mapping allocates its own memory instead. */
    return (query->is_receiver || query->origin == TXF_MEMORY_HOST) &&
           device->caps.has_helper_interop && device->caps.has_compute && !device->is_software;
}

static bool can_use_local_export_helper(const txf_access_query *query)
{
    return can_use_local_helper(query) && query->device.caps.has_external_memory;
}

static bool can_use_local_peer_helper(const txf_access_query *query)
{
    return query->is_receiver && can_use_local_helper(query) &&
           (query->device.quirks & TXF_QUIRK_VENDOR_HAS_PEER_API);
}

static bool can_use_remote_helper(const txf_access_query *query)
{
    return query->is_receiver && query->origin == TXF_MEMORY_REMOTE_DRIVER &&
           !query->remote.is_software;
}

/* A sender that has the helper's API would be its own helper, and only its own tasks may use it. */
static bool can_use_remote_export_helper(const txf_access_query *query)
{
    return can_use_remote_helper(query) && !query->remote.caps.has_export_api;
}

static bool can_use_remote_peer_helper(const txf_access_query *query)
{
    return can_use_remote_helper(query) && !query->remote.caps.has_peer_api;
}

/* The rows are in order of preference. Ordinary host memory is first, because every driver that
 * imports anything accepts it. An exported mapping costs one CPU copy for each slot, so it precedes
 * the helpers, which cost a GPU copy for each frame. */
static const struct {
    txf_access_choice choice;
    bool (*is_possible)(const txf_access_query *query);
} candidates[] = {
    {{TXF_ACCESS_HOST_IMPORT, "imports host memory"}, can_import_host_memory},
    {{TXF_ACCESS_OWN_MAPPING, "uses its own mapped buffer"}, can_use_own_mapping},
    {{TXF_ACCESS_REMOTE_MAPPING, "imports the other device's mapped buffer"},
     can_import_remote_mapping},
    {{TXF_ACCESS_EXPORT_MAPPING, "needs a CPU copy until the sender imports its mapped buffer"},
     can_export_mapping},
    {{TXF_ACCESS_LOCAL_EXPORT_HELPER, "copies through a helper device, by external memory"},
     can_use_local_export_helper},
    {{TXF_ACCESS_REMOTE_EXPORT_HELPER, "is served by an exporting helper on the sender's GPU"},
     can_use_remote_export_helper},
    {{TXF_ACCESS_LOCAL_PEER_HELPER, "copies through a helper device, by a registered buffer"},
     can_use_local_peer_helper},
    {{TXF_ACCESS_REMOTE_PEER_HELPER, "is served by a peer helper on the sender's GPU"},
     can_use_remote_peer_helper},
};

txf_access_choice txf_select_access_path(const txf_access_query *query)
{
    if (query->force_cpu_copy && query->origin != TXF_MEMORY_UNALLOCATED)
        return (txf_access_choice){
            TXF_ACCESS_CPU_COPY,
            "needs a CPU copy, for `cpu_copy`, a conversion or a failed probe"};
    for (size_t i = 0; i < TXF_COUNT(candidates); i++) {
        if (!(query->failed_paths >> candidates[i].choice.path & 1) &&
            candidates[i].is_possible(query))
            return candidates[i].choice;
    }
    return (txf_access_choice){TXF_ACCESS_CPU_COPY, "needs a CPU copy, as it cannot use the slot"};
}

bool txf_access_path_uses_helper(txf_access_path path)
{
    return path == TXF_ACCESS_LOCAL_EXPORT_HELPER || path == TXF_ACCESS_LOCAL_PEER_HELPER ||
           path == TXF_ACCESS_REMOTE_EXPORT_HELPER || path == TXF_ACCESS_REMOTE_PEER_HELPER;
}

bool txf_access_path_uses_cpu_copy(txf_access_path path)
{
    return path == TXF_ACCESS_CPU_COPY || path == TXF_ACCESS_EXPORT_MAPPING;
}
