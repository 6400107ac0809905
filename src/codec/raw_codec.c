/* The codecs whose packets are uncompressed rows of pixels. They differ only in the encoder, which
 * writes either all of the region, or its tiles that differ from the reference frame. */
#include "codec/kernel_dispatch.h"
#include "codec/tile_table.h"
#include "format/copy_rows.h"
#include "util/arithmetic.h"

constexpr uint32_t CONVERSION_FLAGS = FLAG_SWAP_RED_BLUE | FLAG_OPAQUE | FLAG_FLIP;
constexpr uint32_t MIN_BYTES_PER_JOB = 4 << 20;

/* Only a decoding pass has conversion flags. */
static bool has_unsupported_upload_conversion(const txf_codec_pass *pass)
{
    return pass->packet.flags & CONVERSION_FLAGS & ~pass->device->caps.upload_conversions;
}

/* Returns whether the rows are moved by a kernel, instead of by `download` or `upload`. */
static bool uses_kernel(const txf_codec_pass *pass)
{
    const txf_plane_layout *layout = &pass->packet.layout;
    const txf_device *device = pass->device;
    /* The kernels assume a pitch of whole tiles, which a zero-copy image need not have. */
    if (layout->pitch != layout->tile_columns * TXF_TILE_ROW_BYTES)
        return false;
    bool must_convert = has_unsupported_upload_conversion(pass);
    bool is_in_device_memory = pass->buffer && !pass->buffer->host_address;
    bool is_required = pass->image->needs_compute_access || (must_convert && !pass->packet.data) ||
                       (is_in_device_memory && (device->quirks & TXF_QUIRK_STALE_DEPTH_TRANSFERS) &&
                        txf_format_has_flag(layout->format, TXF_FORMAT_FLAG_DEPTH));
    /* A receiver of changed tiles avoids kernels, which would wait for the GPU's other work. */
    bool has_slow_transfers = is_in_device_memory
                                  ? device->quirks & TXF_QUIRK_SLOW_LOCAL_TRANSFERS
                                  : (device->quirks & TXF_QUIRK_SLOW_HOST_TRANSFERS) &&
                                        !(pass->packet.flags & FLAG_RAW_ROWS);
    bool is_faster = must_convert || (pass->image->is_storage_compatible && has_slow_transfers);
    return is_required ||
           (is_faster && device->caps.has_compute && !device->caps.has_emulated_compute);
}

static uint32_t get_cpu_conversions(const txf_codec_pass *pass)
{
    return has_unsupported_upload_conversion(pass) && !uses_kernel(pass)
               ? pass->packet.flags & CONVERSION_FLAGS
               : 0;
}

static txf_result prepare_pass(const txf_codec_pass *pass, txf_error *error)
{
    return uses_kernel(pass) ? txf_reserve_scratch(pass, error) : TXF_OK;
}

/* A copy engine saturates the bus, but not the GPU's own memory. */
static bool is_copy_only(const txf_codec_pass *pass)
{
    return pass->buffer->host_address && !uses_kernel(pass);
}

static txf_transfer get_transfer(const txf_codec_pass *pass, txf_rect tiles)
{
    return (txf_transfer){.image = pass->image,
                          .plane_index = pass->plane_index,
                          .rect = txf_codec_pass_get_image_rect(pass, tiles),
                          .buffer = pass->buffer,
                          .offset = txf_layout_get_raw_offset(&pass->packet.layout, tiles),
                          .pitch = pass->packet.layout.pitch};
}

static void encode_rows(const txf_codec_pass *pass, const txf_region *region)
{
    if (uses_kernel(pass)) {
        txf_dispatch_kernel(pass, TXF_KERNEL_READ_ROWS, region);
        return;
    }
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_transfer transfer = get_transfer(pass, region->rects[i]);
        pass->device->backend->download(pass->job, &transfer);
    }
}

static void decode_rows(const txf_codec_pass *pass, const txf_region *region)
{
    if (uses_kernel(pass)) {
        txf_dispatch_kernel(pass, TXF_KERNEL_WRITE_ROWS, region);
        return;
    }
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_transfer transfer = get_transfer(pass, region->rects[i]);
        transfer.conversions = pass->packet.flags & CONVERSION_FLAGS & ~get_cpu_conversions(pass);
        pass->device->backend->upload(pass->job, &transfer);
    }
}

static txf_result inspect_packet(const txf_packet *packet, uint32_t top, uint32_t bottom,
                                 txf_region *region, uint64_t *byte_count, txf_error *)
{
    *region = txf_region_clip_rows(region, top, bottom);
    *byte_count = 0;
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_rect bytes = txf_layout_tiles_to_bytes(&packet->layout, region->rects[i]);
        *byte_count += (uint64_t)bytes.width * bytes.height;
    }
    return TXF_OK;
}

static void copy_on_cpu(uint8_t *to, const txf_packet *packet, const txf_region *region,
                        uint32_t conversions)
{
    const txf_plane_layout *layout = &packet->layout;
    for (uint32_t i = 0; i < region->rect_count; i++) {
        size_t offset = txf_layout_get_raw_offset(layout, region->rects[i]);
        txf_rect bytes = txf_layout_tiles_to_bytes(layout, region->rects[i]);
        txf_copy_rows(to + offset, layout->pitch, packet->data + offset, layout->pitch, bytes.width,
                      bytes.height, conversions);
    }
}

static txf_copy_plan plan_copy(const txf_packet *packet, const txf_region *region)
{
    const txf_plane_layout *layout = &packet->layout;
    txf_copy_plan plan = {.range_count = region->rect_count};
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_rect bytes = txf_layout_tiles_to_bytes(layout, region->rects[i]);
        size_t last_row_size =
            TXF_MIN(TXF_ROUND_UP(bytes.width, CHUNK_SIZE), layout->pitch - bytes.x);
        plan.ranges[i] = (txf_byte_range){txf_layout_get_raw_offset(layout, region->rects[i]),
                                          (bytes.height - 1) * layout->pitch + last_row_size};
    }
    return plan;
}

const txf_codec txf_raw_codec = {
    .has_raw_rows = true,
    .min_bytes_per_job = MIN_BYTES_PER_JOB,
    .prepare_encode = prepare_pass,
    .prepare_decode = prepare_pass,
    .encode = encode_rows,
    .decode = decode_rows,
    .is_copy_only = is_copy_only,
    .get_cpu_conversions = get_cpu_conversions,
    .inspect = inspect_packet,
    .copy_on_cpu = copy_on_cpu,
    .plan_copy = plan_copy,
};

static bool is_copy_only_decoder(const txf_codec_pass *pass)
{
    return pass->packet.data && is_copy_only(pass);
}

static txf_copy_plan plan_copy_with_table(const txf_packet *packet, const txf_region *region)
{
    txf_copy_plan plan = plan_copy(packet, region);
    plan.ranges[plan.range_count++] =
        (txf_byte_range){packet->layout.table_offset, packet->layout.table_size};
    return plan;
}

const txf_codec txf_raw_tile_codec = {
    .uses_reference = true,
    .has_raw_rows = true,
    .min_bytes_per_job = MIN_BYTES_PER_JOB,
    .updates_slot = true,
    .packet_flags = FLAG_RAW_ROWS,
    .prepare_encode = txf_reserve_comparison_buffers,
    .prepare_decode = prepare_pass,
    .begin_encode = txf_clear_tile_table,
    .encode = txf_encode_changed_tiles,
    .decode = decode_rows,
    .is_copy_only = is_copy_only_decoder,
    .get_cpu_conversions = get_cpu_conversions,
    .inspect = txf_tile_table_inspect_rows,
    .copy_on_cpu = copy_on_cpu,
    .plan_copy = plan_copy_with_table,
};
