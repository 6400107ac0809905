/* Transfers with libplacebo, between Vulkan devices that it creates on the workload's GPUs. */
#include "fatal.h"
#include "method.h"
#include "placebo_device.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The values of `transfer_method.variant`. */
enum : uint32_t {
    VARIANT_HOST_POINTER,    /* Downloads to a host pointer, and uploads from it. */
    VARIANT_IMPORTED_MEMORY, /* Both devices import the host memory. */
    VARIANT_BANDS,           /* The same, but uploads one band while it downloads the next. */
    VARIANT_DOWNLOAD_ONLY,   /* One download to imported memory, which measures the bus. */
};

constexpr size_t HUGE_PAGE_SIZE = 2 << 20;

/* These give the same bands as get_rows_per_job in src/codec/raw_codec.c. */
constexpr uint32_t MAX_BANDS = 4;
constexpr uint32_t MIN_TILES_PER_BAND = 1024;
constexpr uint32_t BAND_TILE_WIDTH = 64;
constexpr uint32_t BAND_TILE_HEIGHT = 16;

/* One device's objects for a band. */
typedef struct band_objects {
    pl_buf imported_slots[RING_DEPTH]; /* Null with VARIANT_HOST_POINTER. */
    pl_tex textures[MAX_CLIP_FRAMES];
} band_objects;

/* A range of rows. It has its own buffers, because libplacebo tracks completion by buffer, and its
 * own textures, because libplacebo 4.208 copies too many rows if a rectangle starts below row 0. */
typedef struct frame_band {
    uint32_t row_count;
    size_t frame_offset, slot_size;
    uint8_t *host_slots[RING_DEPTH];
    band_objects from, to;
} frame_band;

typedef struct placebo_state {
    method_state base;
    uint32_t band_count;
    frame_band bands[MAX_BANDS];
} placebo_state;

/* The methods that are open at one time have the same pair of GPUs. They share these devices, as
 * texferry's methods share theirs. */
static placebo_device from_device, to_device;
static uint32_t open_method_count;

static bool has_upload(const method_state *base)
{
    return base->method->variant != VARIANT_DOWNLOAD_ONLY;
}

static bool supports_devices(const method_state *base)
{
    txf_api from_api = txf_device_get_info(base->workload->from)->api;
    txf_api to_api = txf_device_get_info(base->workload->to)->api;
    if (from_api == TXF_API_CPU || (to_api == TXF_API_CPU && has_upload(base)))
        return false;
    /* The workload's APIs affect these methods only through the GPU's clocks, which are always at
     * their maximum when frames are unthrottled. */
    return base->workload->is_paced ||
           (from_api == TXF_API_VULKAN && (to_api == TXF_API_VULKAN || to_api == TXF_API_CPU));
}

static bool ensure_device_open(placebo_device *device, const txf_device *gpu, txf_error *error)
{
    return device->gpu || placebo_device_open(device, txf_device_get_info(gpu), error) == TXF_OK;
}

static uint32_t get_rows_per_band(const method_state *base)
{
    const video_clip *clip = base->workload->clip;
    uint32_t tile_rows = TXF_DIVIDE_UP(clip->height, BAND_TILE_HEIGHT);
    uint32_t tile_count = tile_rows * TXF_DIVIDE_UP(clip->width, BAND_TILE_WIDTH);
    uint32_t max_band_count = base->method->variant == VARIANT_BANDS ? MAX_BANDS : 1;
    uint32_t band_count = TXF_MAX(1, TXF_MIN(tile_count / MIN_TILES_PER_BAND, max_band_count));
    return TXF_DIVIDE_UP(tile_rows, band_count) * BAND_TILE_HEIGHT;
}

/* texferry uses huge pages, so a fair comparison uses them here too. */
static uint8_t *allocate_slot(size_t size)
{
    uint8_t *slot = aligned_alloc(HUGE_PAGE_SIZE, size);
    require_placebo_success(slot, "aligned_alloc");
    madvise(slot, size, MADV_HUGEPAGE);
    return memset(slot, 0, size);
}

/* The textures are filled from the clip's first `texture_count` frames. */
static band_objects create_band_objects(const method_state *base, const frame_band *band,
                                        const placebo_device *device, uint32_t texture_count)
{
    const video_clip *clip = base->workload->clip;
    band_objects objects = {};
    for (uint32_t i = 0; i < texture_count; i++) {
        struct pl_tex_params params = {.w = (int)clip->width,
                                       .h = (int)band->row_count,
                                       .format = pl_find_named_fmt(device->gpu, "rgba8"),
                                       .sampleable = true,
                                       .host_readable = true,
                                       .host_writable = true,
                                       .initial_data = clip->frames[i] + band->frame_offset};
        objects.textures[i] = pl_tex_create(device->gpu, &params);
        require_placebo_success(objects.textures[i], "pl_tex_create");
        placebo_device_finish(device);
    }
    for (uint32_t i = 0; base->method->variant != VARIANT_HOST_POINTER && i < RING_DEPTH; i++) {
        struct pl_buf_params params = {
            .size = band->slot_size,
            .import_handle = PL_HANDLE_HOST_PTR,
            .shared_mem = {.handle.ptr = band->host_slots[i], .size = band->slot_size}};
        objects.imported_slots[i] = pl_buf_create(device->gpu, &params);
        require_placebo_success(objects.imported_slots[i], "pl_buf_create");
    }
    return objects;
}

static void destroy_band_objects(band_objects *objects, const placebo_device *device)
{
    placebo_device_finish(device);
    for (uint32_t i = 0; i < RING_DEPTH; i++)
        pl_buf_destroy(device->gpu, &objects->imported_slots[i]);
    for (uint32_t i = 0; i < MAX_CLIP_FRAMES; i++)
        pl_tex_destroy(device->gpu, &objects->textures[i]);
}

static void close_method(method_state *base)
{
    placebo_state *state = (placebo_state *)base;
    for (frame_band *band = state->bands; band < state->bands + state->band_count; band++) {
        destroy_band_objects(&band->from, &from_device);
        if (has_upload(base))
            destroy_band_objects(&band->to, &to_device);
        for (uint32_t i = 0; i < RING_DEPTH; i++)
            free(band->host_slots[i]);
    }
    if (--open_method_count == 0) {
        placebo_device_close(&from_device);
        placebo_device_close(&to_device);
    }
}

static bool open_method(method_state *base, txf_error *error)
{
    if (!supports_devices(base))
        return false;
    open_method_count++;
    if (!ensure_device_open(&from_device, base->workload->from, error) ||
        (has_upload(base) && !ensure_device_open(&to_device, base->workload->to, error))) {
        close_method(base);
        return false;
    }
    placebo_state *state = (placebo_state *)base;
    const video_clip *clip = base->workload->clip;
    size_t row_size = 4 * (size_t)clip->width;
    uint32_t rows_per_band = get_rows_per_band(base);
    for (uint32_t y = 0; y < clip->height; y += rows_per_band) {
        frame_band *band = &state->bands[state->band_count++];
        band->row_count = TXF_MIN(rows_per_band, clip->height - y);
        band->frame_offset = y * row_size;
        band->slot_size = TXF_ROUND_UP(band->row_count * row_size, HUGE_PAGE_SIZE);
        for (uint32_t i = 0; i < RING_DEPTH; i++)
            band->host_slots[i] = allocate_slot(band->slot_size);
        band->from = create_band_objects(base, band, &from_device, clip->frame_count);
        if (has_upload(base))
            band->to = create_band_objects(base, band, &to_device, 1);
    }
    return true;
}

static struct pl_tex_transfer_params make_transfer_params(const frame_band *band,
                                                          const band_objects *objects,
                                                          uint32_t texture_index,
                                                          uint64_t sequence_number)
{
    size_t slot_index = sequence_number % RING_DEPTH;
    pl_buf buffer = objects->imported_slots[slot_index];
    return (struct pl_tex_transfer_params){.tex = objects->textures[texture_index],
                                           .buf = buffer,
                                           .ptr = buffer ? nullptr : band->host_slots[slot_index]};
}

static void wait_for_download(const frame_band *band, uint64_t sequence_number)
{
    /* A download to a host pointer is complete when pl_tex_download returns. */
    pl_buf buffer = band->from.imported_slots[sequence_number % RING_DEPTH];
    if (buffer)
        placebo_device_wait_for_buffer(&from_device, buffer);
}

static void send_frame(method_state *base, uint32_t frame_index)
{
    const placebo_state *state = (placebo_state *)base;
    for (const frame_band *band = state->bands; band < state->bands + state->band_count; band++) {
        struct pl_tex_transfer_params params =
            make_transfer_params(band, &band->from, frame_index, base->sent_count);
        require_placebo_success(pl_tex_download(from_device.gpu, &params), "pl_tex_download");
        pl_gpu_flush(from_device.gpu);
    }
}

static void finish_sending(method_state *base)
{
    const placebo_state *state = (placebo_state *)base;
    for (uint32_t i = 0; i < state->band_count; i++)
        wait_for_download(&state->bands[i], base->sent_count - 1);
}

static void receive_frame(method_state *base)
{
    const placebo_state *state = (placebo_state *)base;
    for (const frame_band *band = state->bands; band < state->bands + state->band_count; band++) {
        wait_for_download(band, base->received_count);
        if (!has_upload(base))
            continue;
        struct pl_tex_transfer_params params =
            make_transfer_params(band, &band->to, 0, base->received_count);
        require_placebo_success(pl_tex_upload(to_device.gpu, &params), "pl_tex_upload");
        pl_gpu_flush(to_device.gpu);
    }
}

static void finish_receiving(method_state *base)
{
    const placebo_state *state = (placebo_state *)base;
    for (uint32_t i = 0; has_upload(base) && i < state->band_count; i++) {
        pl_buf buffer = state->bands[i].to.imported_slots[(base->received_count - 1) % RING_DEPTH];
        if (buffer)
            placebo_device_wait_for_buffer(&to_device, buffer);
        else
            placebo_device_finish(&to_device);
    }
}

/* Downloads the destination to the last frame's slot. A download to a pointer would create and
 * destroy a buffer, which crashes lavapipe 22.3: see placebo_device_finish. */
static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    const placebo_state *state = (placebo_state *)base;
    uint64_t sequence_number = base->received_count - 1;
    for (const frame_band *band = state->bands; band < state->bands + state->band_count; band++) {
        uint8_t *slot = band->host_slots[sequence_number % RING_DEPTH];
        if (has_upload(base)) {
            memset(slot, 0, band->slot_size);
            struct pl_tex_transfer_params params =
                make_transfer_params(band, &band->to, 0, sequence_number);
            require_placebo_success(pl_tex_download(to_device.gpu, &params), "pl_tex_download");
            placebo_device_finish(&to_device);
        }
        memcpy(out_pixels + band->frame_offset, slot,
               4 * (size_t)base->workload->clip->width * band->row_count);
    }
}

#define PLACEBO_METHOD(method_name, method_variant)                                                \
    {.name = (method_name),                                                                        \
     .state_size = sizeof(placebo_state),                                                          \
     .variant = (method_variant),                                                                  \
     .open = open_method,                                                                          \
     .send = send_frame,                                                                           \
     .finish_sending = finish_sending,                                                             \
     .receive = receive_frame,                                                                     \
     .finish_receiving = finish_receiving,                                                         \
     .read_back = read_back_frame,                                                                 \
     .close = close_method}

const transfer_method libplacebo_method = PLACEBO_METHOD("libplacebo", VARIANT_HOST_POINTER);
const transfer_method libplacebo_shared_method =
    PLACEBO_METHOD("libplacebo-shared", VARIANT_IMPORTED_MEMORY);
const transfer_method libplacebo_bands_method = PLACEBO_METHOD("libplacebo-bands", VARIANT_BANDS);
const transfer_method bus_method = PLACEBO_METHOD("bus", VARIANT_DOWNLOAD_ONLY);
