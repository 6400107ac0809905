/* Records the codec's kernels, slice by slice. */
#ifndef TXF_CODEC_KERNEL_DISPATCH_H
#define TXF_CODEC_KERNEL_DISPATCH_H

#include "codec/codec.h"

/* Allocates the scratch buffer if kernels cannot bind the pass's image, within a task. */
[[nodiscard]] txf_result txf_reserve_scratch(const txf_codec_pass *pass, txf_error *error);

/* Returns the part of the tile state buffer that belongs to slice `slice_index`. */
txf_buffer_range txf_get_tile_state_range(const txf_codec_pass *pass, uint32_t slice_index);

/* Records `kernel` over the tiles of `region`, in `pass->job`. */
void txf_dispatch_kernel(const txf_codec_pass *pass, txf_kernel kernel, const txf_region *region);

/* Records in `job` the copy of `region` of `packet` that `plan` describes. */
void txf_record_packet_copy(txf_job *job, txf_buffer *to, txf_buffer *from,
                            const txf_packet *packet, const txf_region *region,
                            const txf_copy_plan *plan);

/* Allocates what TXF_KERNEL_PACK_TILE needs, including the scratch buffer. */
[[nodiscard]] txf_result txf_reserve_comparison_buffers(const txf_codec_pass *pass,
                                                        txf_error *error);

/* A table starts empty, so that only the tiles that are sent write across the bus. */
void txf_clear_tile_table(const txf_codec_pass *pass);

/* Implements txf_codec.encode for the codecs that compare with a reference frame. */
void txf_encode_changed_tiles(const txf_codec_pass *pass, const txf_region *region);

#endif
