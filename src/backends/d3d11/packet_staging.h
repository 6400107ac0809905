/* Copies the occupied part of a packet between host memory and the GPU. */
#ifndef TXF_BACKENDS_D3D11_PACKET_STAGING_H
#define TXF_BACKENDS_D3D11_PACKET_STAGING_H

#include "backends/d3d11/job.h"

/* Uploads the slice that `dispatch` binds, unless the previous dispatch of `job` did. */
[[nodiscard]] txf_result txf_d3d_prepare_slice(d3d_job *job, const txf_dispatch *dispatch,
                                               const d3d_slice **out_slice, txf_error *error);

/* Issues the GPU copies of the slices that `job` packed to their staging buffers. */
txf_result txf_d3d_stage_packet(d3d_job *job, txf_error *error);

/* Copies the slices that a completed `job` packed to host memory. Returns TXF_TIMEOUT if it had to
 * stage more of a payload; the caller must then wait for the GPU and call it again. */
[[nodiscard]] txf_result txf_d3d_finish_packet(d3d_job *job, txf_error *error);

#endif
