#include "api/copy_cache.h"

#include "probe/negotiate.h"
#include "stream/pipeline.h"
#include "stream/ring.h"

#include <stdlib.h>

/* Both devices' caches link to an entry. The first device to close destroys its pipeline. */
typedef struct cache_entry {
    atomic_uint reference_count;
    txf_device *from, *to;
    atomic_bool is_evicted;
    /* A copy removes the pipeline while it runs, so concurrent copies never wait for each other. */
    txf_pipeline *_Atomic pipeline;
} cache_entry;

typedef struct cache_link {
    cache_entry *entry;
    struct cache_link *next;
} cache_link;

typedef struct copy_cache {
    txf_mutex mutex;
    cache_link *links;
} copy_cache;

static void init_cache(void *state)
{
    txf_mutex_init(&((copy_cache *)state)->mutex);
}

/* txf_copy_cache_clear has already removed the links. */
static void destroy_cache(void *state)
{
    txf_mutex_destroy(&((copy_cache *)state)->mutex);
}

static const txf_addon_type copy_cache_addon = {sizeof(copy_cache), init_cache, destroy_cache};

static void destroy_pipeline(txf_pipeline *pipeline)
{
    if (pipeline)
        txf_pipeline_destroy(pipeline);
    free(pipeline);
}

static void release_entry(cache_entry *entry)
{
    if (--entry->reference_count == 0)
        free(entry);
}

static void evict_entry(cache_entry *entry)
{
    entry->is_evicted = true;
    destroy_pipeline(atomic_exchange(&entry->pipeline, nullptr));
}

static void remove_link(cache_link **position)
{
    cache_link *link = *position;
    *position = link->next;
    release_entry(link->entry);
    free(link);
}

/* If the entry cannot be linked, it is marked as evicted, and serves only the current copy. */
static void add_link(txf_device *device, cache_entry *entry)
{
    copy_cache *cache = txf_addon_get(&device->addons, &copy_cache_addon);
    if (!cache) {
        entry->is_evicted = true;
        return;
    }
    txf_mutex_lock(&cache->mutex);
    cache_link *link = device->is_closed ? nullptr : malloc(sizeof *link);
    if (link) {
        *link = (cache_link){entry, cache->links};
        cache->links = link;
        entry->reference_count++;
    } else {
        entry->is_evicted = true;
    }
    txf_mutex_unlock(&cache->mutex);
}

/* Returns a new reference to the entry for `from` and `to` in the cache of `device`, or null. It
 * also removes the entries that the other device has evicted. */
static cache_entry *find_entry(txf_device *device, const txf_device *from, const txf_device *to)
{
    copy_cache *cache = txf_addon_find(&device->addons, &copy_cache_addon);
    if (!cache)
        return nullptr;
    cache_entry *match = nullptr;
    txf_mutex_lock(&cache->mutex);
    for (cache_link **position = &cache->links; *position;) {
        cache_entry *entry = (*position)->entry;
        if (entry->is_evicted) {
            remove_link(position);
            continue;
        }
        if (!match && entry->from == from && entry->to == to) {
            match = entry;
            entry->reference_count++;
        }
        position = &(*position)->next;
    }
    txf_mutex_unlock(&cache->mutex);
    return match;
}

static cache_entry *get_entry(txf_device *from, txf_device *to)
{
    cache_entry *entry = find_entry(from, from, to);
    if (entry)
        return entry;
    find_entry(to, nullptr, nullptr); /* This only removes evicted entries. */
    entry = calloc(1, sizeof *entry);
    if (!entry)
        return nullptr;
    *entry = (cache_entry){.reference_count = 1, .from = from, .to = to};
    add_link(from, entry);
    add_link(to, entry);
    return entry;
}

void txf_copy_cache_clear(txf_device *device)
{
    copy_cache *cache = txf_addon_find(&device->addons, &copy_cache_addon);
    if (!cache)
        return;
    txf_mutex_lock(&cache->mutex);
    cache_link *links = cache->links;
    cache->links = nullptr;
    txf_mutex_unlock(&cache->mutex);
    while (links) {
        evict_entry(links->entry);
        remove_link(&links);
    }
}

/* Removes the entry's pipeline if it can serve `routes`, and otherwise creates one. */
static txf_pipeline *take_pipeline(cache_entry *entry, uint32_t routes, txf_error *error)
{
    txf_pipeline *pipeline = atomic_exchange(&entry->pipeline, nullptr);
    uint32_t cached_routes = pipeline ? pipeline->queue->config.routes : 0;
    /* Only the routes through host memory can use each other's slot storage. */
    if (pipeline && (cached_routes == routes || !((cached_routes | routes) & ~TXF_HOST_ROUTES)))
        return pipeline;
    destroy_pipeline(pipeline);
    pipeline = malloc(sizeof *pipeline);
    if (!pipeline) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    txf_stream_config config = {.from = entry->from,
                                .to = entry->to,
                                .depth = 1,
                                .routes = routes,
                                .has_independent_frames = true};
    if (txf_pipeline_init(pipeline, txf_ring_create(&config, error), error) == TXF_OK)
        return pipeline;
    free(pipeline);
    return nullptr;
}

txf_result txf_copy_through_cache(const txf_image_access *destination,
                                  const txf_image_access *source, uint32_t requested_routes,
                                  bool flip, txf_error *error)
{
    txf_device *from = source->image->object.device;
    txf_device *to = destination->image->object.device;
    txf_negotiated_routes negotiated;
    TXF_TRY(txf_negotiate_routes(from, to, requested_routes, &negotiated, error));
    cache_entry *entry = get_entry(from, to);
    if (!entry)
        return TXF_OUT_OF_MEMORY(error);

    txf_result result = TXF_ERROR_NO_MEMORY;
    txf_pipeline *pipeline = take_pipeline(entry, negotiated.routes, error);
    if (pipeline) {
        txf_pipeline_reconfigure(pipeline, negotiated.routes, negotiated.force_cpu_copy, flip);
        result = txf_pipeline_copy(pipeline, destination, source, error);
        /* A pipeline that failed is not kept. One that a concurrent copy returned is replaced. */
        destroy_pipeline(result == TXF_OK ? atomic_exchange(&entry->pipeline, pipeline) : pipeline);
    }
    if (entry->is_evicted) /* A device was closed during the copy. */
        evict_entry(entry);
    release_entry(entry);
    return result;
}
