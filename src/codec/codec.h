/* A codec defines what a packet contains. It records GPU work on the buffers that it is given, and
 * knows nothing about where they are. Every `region` is in tiles. */
#ifndef TXF_CODEC_CODEC_H
#define TXF_CODEC_CODEC_H

#include "codec/codec_pass.h"

typedef struct txf_byte_range {
    size_t offset, size;
} txf_byte_range;

/* How a GPU copies the used parts of a packet from one buffer to another. */
typedef struct txf_copy_plan {
    bool uses_kernel; /* If set, a kernel copies tile by tile, and there are no ranges. */
    uint32_t range_count;
    txf_byte_range ranges[TXF_MAX_SLICES + 1];
} txf_copy_plan;

typedef struct txf_codec {
    /* The encoder compares with a reference frame, which another codec's frames do not update. */
    bool uses_reference;
    /* The payload is rows of pixels, which a receiver on the CPU can use in place. */
    bool has_raw_rows;
    /* The decoder may read tiles that the encoder did not write, so the slot must hold them from an
     * earlier frame. */
    bool updates_slot;
    /* A job that writes less gains nothing from overlapping with the decoding of the previous one.
     */
    uint32_t min_bytes_per_job;
    uint32_t packet_flags; /* The FLAG_ bits of all its packets. */

    /* These run within a task. They allocate all that the pass needs, so that `encode` and `decode`
     * cannot run out of memory. */
    txf_result (*prepare_encode)(const txf_codec_pass *pass, txf_error *error);
    txf_result (*prepare_decode)(const txf_codec_pass *pass, txf_error *error);
    /* These record commands in `pass->job`. `begin_encode` is optional, and precedes a frame's
     * first `encode`. */
    void (*begin_encode)(const txf_codec_pass *pass);
    void (*encode)(const txf_codec_pass *pass, const txf_region *region);
    void (*decode)(const txf_codec_pass *pass, const txf_region *region);

    /* Returns whether the pass is best run on a queue that has only copy commands. */
    bool (*is_copy_only)(const txf_codec_pass *pass);
    /* Returns the conversions that the decoding device cannot apply, which `copy_on_cpu` must. */
    uint32_t (*get_cpu_conversions)(const txf_codec_pass *pass);

    /* Replaces `region`, which was encoded, by the tiles that `packet` holds in tile rows [top,
     * bottom), and sets `*byte_count` to their size. Fails if the packet is corrupt. */
    txf_result (*inspect)(const txf_packet *packet, uint32_t top, uint32_t bottom,
                          txf_region *region, uint64_t *byte_count, txf_error *error);
    /* Copies the parts of `packet` that `region` uses to the same offsets from `to`. */
    void (*copy_on_cpu)(uint8_t *to, const txf_packet *packet, const txf_region *region,
                        uint32_t conversions);
    /* Plans the same copy for a GPU. txf_record_packet_copy records it. */
    txf_copy_plan (*plan_copy)(const txf_packet *packet, const txf_region *region);
} txf_codec;

/* Uncompressed rows of pixels. */
extern const txf_codec txf_raw_codec;
/* The same rows, of which the encoder writes only the changed tiles. */
extern const txf_codec txf_raw_tile_codec;
/* Changed tiles, compressed without loss. packet_format.h defines the format. */
extern const txf_codec txf_tile_codec;

#endif
