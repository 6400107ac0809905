/* Copies of rectangles. A job's transfers are batched, so that it maps its staging texture once. */
#ifndef TXF_BACKENDS_D3D11_COMMANDS_H
#define TXF_BACKENDS_D3D11_COMMANDS_H

#include "backends/d3d11/job.h"

void txf_d3d_download(txf_job *base, const txf_transfer *transfer);
void txf_d3d_upload(txf_job *base, const txf_transfer *transfer);
void txf_d3d_blit(txf_job *base, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                  txf_rect rect);

/* Issues the GPU copies for the transfers of `job`. For an upload it first reads host memory. */
txf_result txf_d3d_stage_transfers(d3d_job *job, txf_error *error);

/* Copies the downloads of a completed `job` to host memory. */
[[nodiscard]] txf_result txf_d3d_finish_transfers(d3d_job *job, txf_error *error);

#endif
