/* A job is a sequence of calls on the immediate context that ends with an event query. */
#ifndef TXF_BACKENDS_D3D11_JOB_H
#define TXF_BACKENDS_D3D11_JOB_H

#include "backends/d3d11/buffer.h"
#include "backends/d3d11/image.h"
#include "util/region.h"

constexpr size_t D3D_MAX_SLICES = 64;

/* One slice of a packet. */
typedef struct d3d_slice {
    uint8_t *host_address; /* The start of the whole packet. */
    d3d_buffer_segment *tile_table, *payload;
    size_t staged_size; /* The bytes of the payload that are copied to its staging buffer. */
} d3d_slice;

typedef struct d3d_job {
    txf_job base;
    ID3D11Query *fence;
    bool is_download; /* The data moves from the GPU to host memory. */

    /* Jobs are reused in rotation, so their staging textures form a ring. */
    d3d_growable_texture staging;
    txf_rect bounds; /* The bounding box of `transfers`. */
    txf_format format;
    uint32_t transfer_count;
    txf_transfer transfers[TXF_MAX_REGION_RECTS];

    uint32_t slice_count;
    d3d_slice slices[D3D_MAX_SLICES];
} d3d_job;

static inline d3d_device *get_job_device(const d3d_job *job)
{
    return (d3d_device *)job->base.device;
}

void txf_d3d_begin_job(txf_job *base);
void txf_d3d_submit_job(txf_job *base);
/* Returns TXF_TIMEOUT at once if the job is incomplete: Direct3D 11 cannot wait for a query. */
txf_result txf_d3d_poll_job(txf_job *base, uint64_t deadline, txf_error *error);
void txf_d3d_job_destroy(txf_job *base);

#endif
