#include "backends/d3d11/job.h"

#include "backends/d3d11/commands.h"
#include "backends/d3d11/packet_staging.h"

void txf_d3d_begin_job(txf_job *base)
{
    d3d_job *job = (d3d_job *)base;
    job->transfer_count = job->slice_count = 0;
    if (!job->fence)
        txf_com_check(ID3D11Device1_CreateQuery(get_job_device(job)->handle,
                                                (&(D3D11_QUERY_DESC){D3D11_QUERY_EVENT, 0}),
                                                &job->fence),
                      "CreateQuery", &base->error);
}

static void issue_fence(const d3d_job *job)
{
    ID3D11DeviceContext1_End(get_job_device(job)->context, (ID3D11Asynchronous *)job->fence);
    ID3D11DeviceContext1_Flush(get_job_device(job)->context);
}

void txf_d3d_submit_job(txf_job *base)
{
    d3d_job *job = (d3d_job *)base;
    txf_result result = job->transfer_count ? txf_d3d_stage_transfers(job, &base->error)
                                            : txf_d3d_stage_packet(job, &base->error);
    if (result == TXF_OK)
        issue_fence(job);
}

txf_result txf_d3d_poll_job(txf_job *base, uint64_t, txf_error *error)
{
    d3d_job *job = (d3d_job *)base;
    const d3d_device *device = get_job_device(job);
    HRESULT status = ID3D11DeviceContext1_GetData(device->context, (ID3D11Asynchronous *)job->fence,
                                                  nullptr, 0, 0);
    if (FAILED(ID3D11Device1_GetDeviceRemovedReason(device->handle)))
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "the GPU was removed or reset");
    if (status != S_OK)
        return status == S_FALSE ? TXF_TIMEOUT : txf_com_check(status, "GetData", error);
    if (job->transfer_count)
        return txf_d3d_finish_transfers(job, error);
    txf_result result = txf_d3d_finish_packet(job, error);
    if (result == TXF_TIMEOUT)
        issue_fence(job);
    return result;
}

void txf_d3d_job_destroy(txf_job *base)
{
    d3d_job *job = (d3d_job *)base;
    COM_RELEASE(job->fence);
    COM_RELEASE(job->staging.texture);
}
