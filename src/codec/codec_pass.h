/* The inputs of a codec: one plane of an image, and one buffer that holds a packet. */
#ifndef TXF_CODEC_CODEC_PASS_H
#define TXF_CODEC_CODEC_PASS_H

#include "codec/packet_layout.h"
#include "gpu/backend.h"

/* The buffers that one side of a stream keeps on its device between frames. Initialize it
 * to zero. */
typedef struct txf_codec_state {
    txf_buffer *scratch;         /* One slice of an image that kernels cannot bind. */
    txf_buffer *reference_frame; /* The previous frame, tile by tile. */
    txf_buffer *tile_state;  /* Allocation counters, and the frame that last changed each tile. */
    uint64_t counter_parity; /* Bit i selects the counter that slice i allocates from. */
    /* Bit i is set if the last frame used that counter, and so zeroed the other one. */
    uint64_t dispatched_slices;
} txf_codec_state;

/* One plane of a packet. */
typedef struct txf_packet {
    txf_plane_layout layout;
    uint32_t flags; /* A set of the FLAG_ bits in packet_format.h. */
    /* The start of the packet as it was written. It is null while encoding, and for a packet that
     * is not in host memory. */
    const uint8_t *data;
} txf_packet;

/* Which tiles are valid in the buffer that a decoder reads. */
typedef enum txf_packet_coverage {
    TXF_COVERAGE_ALL,    /* The buffer is the packet itself. */
    TXF_COVERAGE_BOUNDS, /* It is a copy of the tiles in the region's bounding box. */
    TXF_COVERAGE_REGION, /* It is a copy of the tiles in the region. */
} txf_packet_coverage;

typedef struct txf_codec_pass {
    txf_device *device;
    txf_codec_state *state;
    txf_image *image;
    uint32_t plane_index;
    uint32_t x, y; /* The position of the frame within `image`. */
    txf_packet packet;
    txf_buffer *buffer; /* What `device` writes the packet to, or reads it from. */
    txf_packet_coverage coverage;
    /* For encoding: the low 32 bits of this frame's number, and of the number of the frame that the
     * receiver already has. */
    uint32_t frame, base_frame;
    txf_job *job; /* The job that commands are recorded in. */
} txf_codec_pass;

void txf_codec_state_release(txf_codec_state *state);

/* Returns the pixels of the pass's image that a rectangle of `tiles` covers, after any flip. */
txf_rect txf_codec_pass_get_image_rect(const txf_codec_pass *pass, txf_rect tiles);

#endif
