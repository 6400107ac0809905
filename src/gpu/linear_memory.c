#include "gpu/linear_memory.h"

txf_rows txf_linear_get_rows(const txf_image *image, uint32_t plane_index, txf_rect pixels)
{
    const txf_image_plane *plane = &image->planes[plane_index];
    txf_format format = txf_image_get_plane_format(image, plane_index);
    txf_rect blocks = txf_format_to_blocks(format, pixels);
    size_t block_bytes = txf_format_get_info(format)->memory_block_bytes;
    return (txf_rows){.address = plane->address + blocks.y * plane->pitch + blocks.x * block_bytes,
                      .pitch = plane->pitch,
                      .row_bytes = blocks.width * block_bytes,
                      .row_count = blocks.height};
}

static void *get_binding_address(const txf_dispatch *dispatch, txf_binding binding)
{
    txf_buffer_range range = dispatch->bindings[binding];
    return range.buffer ? range.buffer->device_address + range.offset : nullptr;
}

txf_launch txf_linear_get_launch(const txf_dispatch *dispatch)
{
    const txf_kernel_params *params = &dispatch->params;
    txf_launch launch = {.params = *params,
                         .first_row = params->origin_y,
                         .word_bytes = sizeof(uint32_t),
                         .payload = get_binding_address(dispatch, TXF_BIND_PAYLOAD),
                         .reference_frame = get_binding_address(dispatch, TXF_BIND_REFERENCE_FRAME),
                         .tile_table = get_binding_address(dispatch, TXF_BIND_TILE_TABLE),
                         .tile_state = get_binding_address(dispatch, TXF_BIND_TILE_STATE)};
    if (dispatch->image) {
        const txf_image_plane *plane = &dispatch->image->planes[dispatch->plane_index];
        const txf_format_info *format =
            txf_format_get_info(txf_image_get_plane_format(dispatch->image, dispatch->plane_index));
        launch.pixels = plane->address + (size_t)params->origin_x * format->memory_block_bytes;
        launch.pitch = (ptrdiff_t)plane->pitch;
        launch.row_bytes = dispatch->row_bytes;
        launch.word_bytes -= format->packet_block_bytes - format->memory_block_bytes;
    } else {
        launch.pixels = get_binding_address(dispatch, TXF_BIND_PIXELS);
        launch.pitch = (ptrdiff_t)(params->pitch * sizeof(uint32_t));
        launch.row_bytes = (uint32_t)(params->width * sizeof(uint32_t));
        launch.first_word = params->origin_x;
    }
    return launch;
}
