/* The settings that a slot queue, its sender and its receiver have in common. */
#ifndef TXF_STREAM_STREAM_CONFIG_H
#define TXF_STREAM_STREAM_CONFIG_H

#include "codec/packet_layout.h"
#include "gpu/device.h"

typedef struct txf_stream_config {
    /* For a side that is in another process, this is a CPU device. */
    txf_device *from, *to;
    txf_delivery delivery;
    uint32_t depth; /* The number of frames that may be queued with TXF_DELIVER_EVERY. */
    uint32_t receiver_timeout_ms; /* See txf_stream_desc. */
    txf_format format; /* The format of received frames. The default keeps the sender's. */
    bool flip;
    uint32_t routes; /* At most one is a raw route. They have passed the route probe. */
    bool force_cpu_copy;
    /* Every frame is sent whole, so the sender keeps no reference frame. */
    bool has_independent_frames;
    /* The receiver is the CPU, and an image that it acquires may be the memory of a slot. */
    bool may_read_in_place;
    bool has_shareable_frames; /* The receiver's images are txf_image_desc.shareable. */
} txf_stream_config;

/* Returns the format in which a frame that is sent as `sent_format` is received. */
txf_format txf_get_received_format(const txf_stream_config *config, txf_format sent_format);

/* Fails unless the receiving device can take frames of `shape`, flipped if `flip` is set. */
[[nodiscard]] txf_result txf_check_frame_shape(const txf_stream_config *config,
                                               const txf_frame_shape *shape, bool flip,
                                               txf_error *error);

#endif
