#include "codec/codec_pass.h"

void txf_codec_state_release(txf_codec_state *state)
{
    txf_buffer_release(&state->scratch);
    txf_buffer_release(&state->reference_frame);
    txf_buffer_release(&state->tile_state);
}

txf_rect txf_codec_pass_get_image_rect(const txf_codec_pass *pass, txf_rect tiles)
{
    txf_rect pixels = txf_layout_tiles_to_pixels(&pass->packet.layout, tiles);
    if (pass->packet.flags & FLAG_FLIP)
        pixels.y = pass->packet.layout.height - pixels.y - pixels.height;
    return (txf_rect){pass->x + pixels.x, pass->y + pixels.y, pixels.width, pixels.height};
}
