/* The slot queue of a share's sender. It chooses the shared-memory slot to write, completes its
 * packet, and announces it through the server. */
#include "codec/tile_table.h"
#include "ipc/ipc.h"
#include "ipc/server.h"
#include "registry/helper_device.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>

constexpr uint32_t MAX_FRAMES_IN_FLIGHT = 3;
/* The frames that wait for a subscriber must leave slots for those in flight, and for
 * the newest. */
constexpr uint32_t MAX_DEPTH = TXF_MAX_SLOTS - MAX_FRAMES_IN_FLIGHT - 1;
/* Nothing notifies the sender when a subscriber's timeout expires, so it checks at
 * this interval. */
constexpr uint32_t POLL_INTERVAL_MS = 100;

typedef enum shm_slot_state {
    SLOT_IDLE,    /* It is announced or unused; subscribers may be reading it. */
    SLOT_WRITING, /* The sending device is writing the packet. */
    SLOT_COPYING, /* The device could not write to shared memory, so the CPU must copy
                   * the packet. */
    SLOT_WRITTEN, /* It waits for earlier frames to be announced. */
} shm_slot_state;

typedef struct shm_slot {
    _Atomic shm_slot_state state;
    txf_buffer *memory;
    uint64_t memory_id;
    /* The entries of every tile. The encoder clears the packet's own table for each frame. */
    uint32_t *merged_tile_table;
    uint64_t sequence; /* The frame that the memory holds, or 0. */
} shm_slot;

typedef struct ipc_publisher {
    txf_slot_queue base;
    txf_server server;
    shm_slot shm_slots[TXF_MAX_SLOTS];
    uint64_t last_memory_id;
    uint64_t committed_sequence;
    txf_mutex announce_mutex;
    _Atomic uint64_t announced_sequence;
    _Atomic uint64_t byte_count, raw_byte_count, cpu_copy_count;
} ipc_publisher;

/* Returns the packet where the sending device wrote it. */
static txf_packet get_written_packet(const txf_slot *slot)
{
    return (txf_packet){.layout = txf_frame_header_get_layout(&slot->header).planes[0],
                        .flags = slot->header.flags,
                        .data = txf_slot_storage_get_packet(slot->storage)};
}

static void announce_frame(ipc_publisher *publisher, const txf_slot *slot)
{
    shm_slot *shared = &publisher->shm_slots[slot->index];
    const txf_frame_header *header = &slot->header;
    txf_packet packet = get_written_packet(slot);
    const txf_plane_layout *layout = &packet.layout;
    txf_region changed = header->planes[0].region;
    uint64_t byte_count = 0;
    if (header->route == TXF_ROUTE_PACKED) {
        byte_count = txf_tile_table_merge(&packet, shared->merged_tile_table, &changed);
        memcpy(shared->memory->host_address + layout->table_offset, shared->merged_tile_table,
               layout->table_size);
    } else {
        txf_raw_codec.inspect(&packet, 0, layout->tile_rows, &changed, &byte_count, nullptr);
    }
    txf_slot_queue_record_delivery(&publisher->base, slot, txf_region_get_area(&changed),
                                   byte_count);
    publisher->byte_count += byte_count;
    publisher->raw_byte_count += (uint64_t)layout->row_bytes * layout->row_count;
    txf_frame_message message = {.version = TXF_PROTOCOL_VERSION,
                                 .slot = slot->index,
                                 .sequence = header->sequence,
                                 .sent_ns = header->sent_ns,
                                 .route = header->route,
                                 .flip = publisher->base.config.flip,
                                 .plane_count = header->shape.plane_count,
                                 .planes = {{.width = layout->width,
                                             .height = layout->height,
                                             .format = layout->format,
                                             .is_bgra = header->planes[0].is_bgra}}};
    txf_server_announce(&publisher->server, &message, &changed, shared->memory, shared->memory_id);
    publisher->announced_sequence = header->sequence;
    shared->state = SLOT_IDLE;
}

static const txf_slot *find_next_written_slot(const ipc_publisher *publisher)
{
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        const txf_slot *slot = &publisher->base.slots[i];
        if (publisher->shm_slots[i].state == SLOT_WRITTEN &&
            slot->header.sequence == publisher->announced_sequence + 1)
            return slot;
    }
    return nullptr;
}

static void announce_in_order(ipc_publisher *publisher)
{
    txf_mutex_lock(&publisher->announce_mutex);
    for (const txf_slot *slot; (slot = find_next_written_slot(publisher)) != nullptr;)
        announce_frame(publisher, slot);
    txf_mutex_unlock(&publisher->announce_mutex);
    txf_eventcount_notify_all(&publisher->base.changed);
}

/* This runs on the server's thread, so that the copy does not delay the application's. */
static void copy_written_packets(void *user)
{
    ipc_publisher *publisher = user;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        shm_slot *shared = &publisher->shm_slots[i];
        if (shared->state != SLOT_COPYING)
            continue;
        const txf_slot *slot = &publisher->base.slots[i];
        txf_packet packet = get_written_packet(slot);
        txf_route_get_info(slot->header.route)
            ->codec->copy_on_cpu(shared->memory->host_address, &packet,
                                 &slot->header.planes[0].region, 0);
        publisher->cpu_copy_count++;
        shared->state = SLOT_WRITTEN;
        announce_in_order(publisher);
    }
}

static void release_shm_slot(shm_slot *shared)
{
    txf_buffer_release(&shared->memory);
    free(shared->merged_tile_table);
    shared->merged_tile_table = nullptr;
    shared->sequence = 0;
}

/* Fills `indices` with the idle slots, newest frame first, and returns their number. */
static uint32_t sort_idle_slots(const ipc_publisher *publisher, uint32_t indices[TXF_MAX_SLOTS])
{
    const shm_slot *slots = publisher->shm_slots;
    uint32_t idle_count = 0;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        if (slots[i].state != SLOT_IDLE)
            continue;
        uint32_t position = idle_count++;
        for (; position > 0 && slots[indices[position - 1]].sequence < slots[i].sequence;
             position--)
            indices[position] = indices[position - 1];
        indices[position] = i;
    }
    return idle_count;
}

/* The slot with the newest frame needs the fewest tiles written. If subscribers have locked every
 * slot, they keep the memory of the oldest that can be revoked, and that slot gets new memory. */
static txf_slot *find_free_slot(ipc_publisher *publisher)
{
    uint32_t indices[TXF_MAX_SLOTS];
    uint32_t idle_count = sort_idle_slots(publisher, indices);
    for (uint32_t i = 0; i < idle_count; i++) {
        if (txf_server_revoke_slot(&publisher->server, indices[i], false))
            return &publisher->base.slots[indices[i]];
    }
    for (uint32_t i = idle_count; i-- > 0;) {
        if (txf_server_revoke_slot(&publisher->server, indices[i], true)) {
            release_shm_slot(&publisher->shm_slots[indices[i]]);
            return &publisher->base.slots[indices[i]];
        }
    }
    return nullptr;
}

static txf_slot *try_begin_write(ipc_publisher *publisher)
{
    if (publisher->committed_sequence - publisher->announced_sequence >= MAX_FRAMES_IN_FLIGHT ||
        !txf_server_apply_backpressure(&publisher->server))
        return nullptr;
    txf_slot *slot = find_free_slot(publisher);
    if (slot)
        publisher->shm_slots[slot->index].state = SLOT_WRITING;
    return slot;
}

static txf_result begin_write(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                              txf_error *error)
{
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->changed);
        TXF_TRY(txf_slot_queue_check_open(queue, error));
        *slot = try_begin_write((ipc_publisher *)queue);
        if (*slot)
            return TXF_OK;
        if (txf_get_remaining_ns(deadline) == 0)
            return TXF_FAIL(error, TXF_TIMEOUT,
                            "no slot of the share became free within the timeout");
        uint64_t poll_deadline = txf_make_deadline(POLL_INTERVAL_MS);
        txf_eventcount_wait(&queue->changed, sequence, TXF_MIN(deadline, poll_deadline));
    }
}

static uint32_t get_routes(const txf_slot_queue *queue)
{
    const txf_server *server = &((const ipc_publisher *)queue)->server;
    const txf_device *device = queue->config.from;
    uint32_t own_routes = queue->config.routes;
    uint32_t common_routes = own_routes & server->preferred_routes;
    /* The route selector does not see the cost to the CPU of a copy to shared memory, or of a
     * subscriber's decoding. Both are far lower when only changed tiles are sent. */
    bool has_unmeasured_cost = !device->caps.has_host_import || server->prefers_raw_tiles;
    if (has_unmeasured_cost && !device->info.software && (common_routes & TXF_ROUTE_PACKED))
        return TXF_ROUTE_PACKED;
    if (common_routes)
        return common_routes;
    return own_routes & TXF_ROUTE_STAGED ? TXF_ROUTE_STAGED : own_routes;
}

static txf_result prepare_write(txf_slot_queue *queue, txf_slot *slot,
                                const txf_frame_header *header, txf_write_params *params,
                                txf_error *error)
{
    ipc_publisher *publisher = (ipc_publisher *)queue;
    shm_slot *shared = &publisher->shm_slots[slot->index];
    txf_packet_layout layout = txf_frame_header_get_layout(header);
    TXF_TRY(txf_server_reserve(&publisher->server, &layout.planes[0], error));
    if (shared->sequence == 0 || slot->header.route != header->route ||
        !txf_frame_shape_is_equal(&slot->header.shape, &header->shape)) {
        free(shared->merged_tile_table);
        shared->merged_tile_table = calloc(1, layout.planes[0].table_size);
        shared->sequence = 0;
    }
    if (!shared->merged_tile_table)
        return TXF_OUT_OF_MEMORY(error);
    if (!shared->memory || shared->memory->size < layout.size) {
        txf_buffer_release(&shared->memory);
        shared->memory_id = ++publisher->last_memory_id;
        TXF_TRY(txf_host_memory_create(layout.size, true, &shared->memory, error));
    }
    /* A stream that was opened with only `packed` always compresses. */
    bool uses_raw_tiles =
        publisher->server.prefers_raw_tiles && queue->config.routes != TXF_ROUTE_PACKED;
    *params =
        (txf_write_params){.base_sequence = shared->sequence,
                           .external_memory = shared->memory,
                           .flags = FLAG_FIXED_OFFSETS | (uses_raw_tiles ? FLAG_RAW_TILES : 0)};
    shared->sequence = header->sequence;
    return TXF_OK;
}

static void cancel_write(txf_slot_queue *queue, txf_slot *slot)
{
    shm_slot *shared = &((ipc_publisher *)queue)->shm_slots[slot->index];
    shared->sequence = 0;
    shared->state = SLOT_IDLE;
}

static void commit_write(txf_slot_queue *queue, txf_slot *slot)
{
    ((ipc_publisher *)queue)->committed_sequence = slot->header.sequence;
}

static void mark_written(txf_slot_queue *queue, txf_slot *slot, uint32_t,
                         txf_write_progress progress)
{
    if (progress != TXF_WRITE_COMPLETE)
        return;
    ipc_publisher *publisher = (ipc_publisher *)queue;
    shm_slot *shared = &publisher->shm_slots[slot->index];
    if (txf_slot_storage_get_packet(slot->storage) == shared->memory->host_address) {
        shared->state = SLOT_WRITTEN;
        announce_in_order(publisher);
    } else {
        shared->state = SLOT_COPYING;
        txf_server_wake(&publisher->server);
    }
}

static void get_stats(const txf_slot_queue *queue, txf_stream_stats *stats)
{
    const ipc_publisher *publisher = (const ipc_publisher *)queue;
    stats->dropped = publisher->server.flow_control.dropped_count;
    stats->bytes = publisher->byte_count;
    stats->raw_bytes = publisher->raw_byte_count;
    stats->cpu_copies = publisher->cpu_copy_count;
    stats->peers = publisher->server.subscriber_count;
}

static void close_publisher(txf_slot_queue *queue)
{
    ipc_publisher *publisher = (ipc_publisher *)queue;
    txf_finish_with_helpers(queue->config.from, TXF_NO_DEADLINE, nullptr);
    txf_server_close(&publisher->server);
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        release_shm_slot(&publisher->shm_slots[i]);
    txf_mutex_destroy(&publisher->announce_mutex);
}

static const txf_slot_writer publisher_writer = {
    .begin_write = begin_write,
    .get_routes = get_routes,
    .prepare_write = prepare_write,
    .cancel_write = cancel_write,
    .commit_write = commit_write,
    .mark_written = mark_written,
};

static const txf_slot_queue_ops publisher_ops = {
    .writer = &publisher_writer,
    .get_stats = get_stats,
    .close = close_publisher,
};

static uint64_t get_subscriber_timeout_ns(const txf_stream_config *config)
{
    if (config->delivery == TXF_DELIVER_NEWEST)
        return 0;
    return config->receiver_timeout_ms ? config->receiver_timeout_ms * TXF_NS_PER_MS : UINT64_MAX;
}

txf_result txf_ipc_publish(txf_pipeline *pipeline, const txf_stream_config *config,
                           const char *name, txf_error *error)
{
    ipc_publisher *publisher =
        txf_slot_queue_create(sizeof *publisher, &publisher_ops, config, error);
    if (!publisher)
        return TXF_ERROR_NO_MEMORY;
    txf_mutex_init(&publisher->announce_mutex);
    txf_server_callbacks callbacks = {&publisher->base.changed, copy_written_packets, publisher};
    txf_result result = txf_server_open(&publisher->server, name, TXF_MIN(config->depth, MAX_DEPTH),
                                        get_subscriber_timeout_ns(config), &callbacks, error);
    TXF_TRY(txf_pipeline_init(pipeline, &publisher->base, error));
    return result;
}
