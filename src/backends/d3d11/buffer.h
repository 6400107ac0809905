/* A buffer has GPU memory only for the ranges that kernels bind, each as a separate resource. */
#ifndef TXF_BACKENDS_D3D11_BUFFER_H
#define TXF_BACKENDS_D3D11_BUFFER_H

#include "backends/d3d11/device.h"

/* The GPU memory of one range of a buffer. */
typedef struct d3d_buffer_segment {
    size_t offset, size;
    UINT stride;
    ID3D11Buffer *buffer, *staging;
    ID3D11UnorderedAccessView *view;
    size_t last_used_size; /* For a payload: the bytes that the previous packet occupied. */
    struct d3d_buffer_segment *next;
} d3d_buffer_segment;

typedef struct d3d_buffer {
    txf_buffer base;
    d3d_buffer_segment *segments;
} d3d_buffer;

txf_result txf_d3d_buffer_create(txf_buffer *base, txf_error *error);
void txf_d3d_buffer_destroy(txf_buffer *base);
void txf_d3d_clear(txf_job *base, txf_buffer_range range);

/* Finds the segment for `range` with elements of `stride` bytes, or creates a zeroed one. */
[[nodiscard]] txf_result txf_d3d_get_segment(const d3d_device *device, txf_buffer_range range,
                                             UINT stride, d3d_buffer_segment **segment,
                                             txf_error *error);

#endif
