/* The parameters of the commands that a job records. */
#ifndef TXF_GPU_COMMANDS_H
#define TXF_GPU_COMMANDS_H

#include "gpu/image.h"
#include "shaders/codec/packet_format.h"

typedef struct txf_kernel_params txf_kernel_params;

/* The offset of a range that a kernel binds is a multiple of this. */
constexpr size_t TXF_BINDING_ALIGNMENT = 4096;
constexpr uint32_t TXF_MAX_DISPATCHES_PER_JOB = 128;

/* Returns the index of the first payload chunk after the tile that `entry` describes. */
static inline uint32_t txf_get_entry_end(uint32_t entry)
{
    return (entry >> ENTRY_SIZE_BITS) + (entry & ENTRY_SIZE_MASK);
}

/* A copy between a rectangle of an image and rows of a buffer. */
typedef struct txf_transfer {
    txf_image *image;
    uint32_t plane_index;
    txf_rect rect;
    txf_buffer *buffer;
    size_t offset, pitch;
    uint32_t conversions; /* For an upload: a subset of txf_caps.upload_conversions. */
} txf_transfer;

/* These are in the order of TXF_KERNELS. */
typedef enum txf_kernel {
    TXF_KERNEL_PACK_TILE,
    TXF_KERNEL_UNPACK_TILE,
    TXF_KERNEL_READ_ROWS,
    TXF_KERNEL_WRITE_ROWS,
    TXF_KERNEL_MOVE_TILE,
    TXF_KERNEL_COUNT
} txf_kernel;

/* The buffers of a kernel. packet_format.h describes their contents. */
typedef enum txf_binding {
    TXF_BIND_PAYLOAD,
    TXF_BIND_TILE_TABLE,
    TXF_BIND_REFERENCE_FRAME,
    TXF_BIND_TILE_STATE,
    TXF_BIND_PIXELS,
    TXF_BIND_COUNT
} txf_binding;

typedef struct txf_buffer_range {
    txf_buffer *buffer; /* Null for a binding that the kernel does not use. */
    size_t offset, size;
} txf_buffer_range;

/* One kernel launch, with a workgroup for each tile. */
typedef struct txf_dispatch {
    txf_kernel kernel;
    txf_image *image; /* Null if the pixels are in TXF_BIND_PIXELS. */
    uint32_t plane_index;
    txf_buffer_range bindings[TXF_BIND_COUNT];
    txf_kernel_params params;
    uint32_t row_bytes; /* The size of a row of the frame, whose last word may be partial. */
    uint32_t groups_x, groups_y;
} txf_dispatch;

/* Each shader is compiled once for each way of accessing pixels. */
typedef enum txf_shader_variant {
    TXF_VARIANT_IMAGE_32_BIT,
    TXF_VARIANT_IMAGE_64_BIT, /* A pixel is two words, accessed as four 16-bit channels. */
    TXF_VARIANT_BUFFER,
    TXF_VARIANT_COUNT
} txf_shader_variant;

/* Returns the variant for a dispatch on `image`, which is null if the pixels are in a buffer. */
static inline txf_shader_variant txf_get_shader_variant(const txf_image *image)
{
    if (!image)
        return TXF_VARIANT_BUFFER;
    return txf_format_get_info(image->desc.format)->packet_block_bytes == 8
               ? TXF_VARIANT_IMAGE_64_BIT
               : TXF_VARIANT_IMAGE_32_BIT;
}

#endif
