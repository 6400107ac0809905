#include "probe/probe.h"

#include "probe/round_trip.h"
#include "registry/helper_device.h"

#include <stdlib.h>
#include <string.h>

/* A driver error may be temporary, so it is cached only for this long. */
constexpr uint64_t DRIVER_ERROR_LIFETIME_NS = 5 * TXF_NS_PER_SECOND;

typedef struct probe_key {
    txf_route route;
    /* The receiving device. Its back end is null for the probe of shared memory. */
    const txf_backend *backend;
    uint8_t uuid[16];
    bool is_same_device;
} probe_key;

typedef struct cache_entry {
    probe_key key;
    txf_error error;
    uint64_t expiry_ns;
    struct cache_entry *next;
} cache_entry;

typedef struct probe_cache {
    txf_mutex device_probe_mutex;
    bool is_device_probed;
    txf_error device_error;
    cache_entry *_Atomic entries; /* Entries are only ever added, so the list needs no lock. */
} probe_cache;

static void init_cache(void *state)
{
    txf_mutex_init(&((probe_cache *)state)->device_probe_mutex);
}

static void destroy_cache(void *state)
{
    probe_cache *cache = state;
    for (cache_entry *next, *entry = cache->entries; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    txf_mutex_destroy(&cache->device_probe_mutex);
}

static const txf_addon_type probe_cache_addon = {sizeof(probe_cache), init_cache, destroy_cache};

static txf_result probe_with_cpu(txf_device *device, txf_route route, txf_error *error)
{
    txf_probe_result result =
        txf_run_round_trip(&(txf_round_trip){.device = device, .route = route});
    return txf_forward_error(error, &result.error);
}

static txf_result run_device_probe(txf_device *device, txf_error *error)
{
    if (device->caps.has_compute) {
        if (probe_with_cpu(device, TXF_ROUTE_PACKED, error) == TXF_OK &&
            (device->caps.needs_cpu_staging ||
             probe_with_cpu(device, TXF_ROUTE_TILES, error) == TXF_OK) &&
            probe_with_cpu(device, TXF_ROUTE_STAGED, error) == TXF_OK)
            return TXF_OK;
        if (error->code == TXF_ERROR_NO_MEMORY)
            return error->code;
        /* `staged` may have failed in a kernel too, and it can work without them. */
        txf_device_disable_compute(device, error->message);
    }
    return probe_with_cpu(device, TXF_ROUTE_STAGED, error);
}

txf_result txf_probe_device(txf_device *device, txf_error *error)
{
    if (device->caps.is_reference_implementation)
        return TXF_OK;
    probe_cache *cache = txf_addon_get(&device->addons, &probe_cache_addon);
    if (!cache)
        return TXF_OUT_OF_MEMORY(error);
    txf_mutex_lock(&cache->device_probe_mutex);
    if (!cache->is_device_probed)
        cache->is_device_probed =
            run_device_probe(device, &cache->device_error) != TXF_ERROR_NO_MEMORY;
    txf_result result = cache->device_error.code == TXF_OK
                            ? TXF_OK
                            : txf_forward_error(error, &cache->device_error);
    txf_mutex_unlock(&cache->device_probe_mutex);
    return result;
}

/* Returns a new reference to `device`, or, if its context is current on another thread, a new
 * device of the same API on the same GPU. */
static txf_result get_usable_device(txf_device *device, txf_device **usable_device,
                                    txf_error *error)
{
    if (txf_device_check_usable(device, nullptr) == TXF_OK) {
        *usable_device = txf_device_retain(device);
        return TXF_OK;
    }
    TXF_TRY(txf_open_device_on_same_gpu(device, device->info.api, usable_device, error));
    txf_probe_device(*usable_device, nullptr);
    return TXF_OK;
}

static txf_probe_result run_on_usable_devices(const txf_round_trip *requested)
{
    txf_round_trip round_trip = *requested;
    txf_probe_result result = {};
    if (get_usable_device(requested->device, &round_trip.device, &result.error) != TXF_OK)
        return result;
    txf_device *second_device = requested->second_device == requested->device
                                    ? round_trip.device
                                    : requested->second_device;
    round_trip.second_device = nullptr;
    if (!second_device ||
        get_usable_device(second_device, &round_trip.second_device, &result.error) == TXF_OK)
        result = txf_run_round_trip(&round_trip);
    txf_device_release(round_trip.device);
    if (round_trip.second_device)
        txf_device_release(round_trip.second_device);
    return result;
}

static const cache_entry *find_entry(const probe_cache *cache, const probe_key *key)
{
    uint64_t now = txf_get_time_ns();
    for (const cache_entry *entry = cache->entries; entry; entry = entry->next) {
        if (now < entry->expiry_ns && entry->key.route == key->route &&
            entry->key.backend == key->backend &&
            entry->key.is_same_device == key->is_same_device &&
            memcmp(entry->key.uuid, key->uuid, sizeof key->uuid) == 0)
            return entry;
    }
    return nullptr;
}

static void add_entry(probe_cache *cache, const probe_key *key, const txf_probe_result *result)
{
    txf_result code = result->error.code;
    bool is_permanent = code == TXF_OK || code == TXF_ERROR_UNSUPPORTED || result->has_wrong_pixels;
    cache_entry *entry = is_permanent || code == TXF_ERROR_DRIVER ? malloc(sizeof *entry) : nullptr;
    if (!entry)
        return;
    *entry = (cache_entry){
        .key = *key,
        .error = result->error,
        .expiry_ns = is_permanent ? TXF_NO_DEADLINE : txf_get_time_ns() + DRIVER_ERROR_LIFETIME_NS};
    while (!atomic_compare_exchange_weak(&cache->entries, &entry->next, entry))
        continue;
}

/* No lock is held during the probe, so two threads may both run it and both add their results. */
static txf_result run_cached_probe(const txf_round_trip *round_trip, const probe_key *key,
                                   txf_error *error)
{
    probe_cache *cache = txf_addon_get(&round_trip->device->addons, &probe_cache_addon);
    if (!cache)
        return TXF_OUT_OF_MEMORY(error);
    const cache_entry *entry = find_entry(cache, key);
    if (entry)
        return txf_forward_error(error, &entry->error);
    txf_probe_result result = run_on_usable_devices(round_trip);
    add_entry(cache, key, &result);
    return txf_forward_error(error, &result.error);
}

txf_result txf_probe_pair(txf_device *from, txf_device *to, txf_route route, txf_error *error)
{
    probe_key key = {.route = route, .backend = to->backend, .is_same_device = from == to};
    memcpy(key.uuid, to->info.uuid, sizeof key.uuid);
    return run_cached_probe(&(txf_round_trip){.device = from, .second_device = to, .route = route},
                            &key, error);
}

txf_result txf_probe_shared_memory(txf_device *device, txf_error *error)
{
    txf_round_trip round_trip = {
        .device = device, .route = TXF_ROUTE_PACKED, .returns_through_shared_memory = true};
    return run_cached_probe(&round_trip, &(probe_key){.route = TXF_ROUTE_PACKED}, error);
}
