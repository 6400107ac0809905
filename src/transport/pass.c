#include "transport/pass.h"

#include "codec/kernel_dispatch.h"
#include "util/arithmetic.h"

/* A large frame is split into jobs, so that the receiver decodes one while the sender encodes the
 * next. */
constexpr uint64_t MAX_JOBS_PER_FRAME = 4;

static bool uses_helper(const txf_transfer_pass *pass)
{
    return txf_access_path_uses_helper(pass->path);
}

void txf_transfer_pass_bind(txf_transfer_pass *pass, const txf_slot_access *access,
                            txf_access_choice choice, bool allow_semaphore)
{
    const txf_interop_buffer *interop = &access->interop;
    pass->path = choice.path;
    pass->access = access;
    pass->report->reason = choice.reason;
    pass->codec_pass.buffer = uses_helper(pass) ? interop->device_view : access->view;
    pass->uses_semaphore = uses_helper(pass) && allow_semaphore &&
                           interop->device_view->has_semaphore &&
                           interop->helper_view->has_semaphore;
}

/* A semaphore or a helper, on either side, handles all rows at once. The CPU can copy raw rows in
 * parts, but not packed tiles, whose position is known only when all are written. */
static bool is_divisible(const txf_transfer_pass *pass)
{
    txf_access_path receiver_path = pass->storage->receiver.choice.path;
    bool has_cpu_copy = pass->force_cpu_copy || txf_access_path_uses_cpu_copy(receiver_path) ||
                        pass->codec_pass.device->caps.needs_cpu_staging ||
                        pass->remote_device->caps.needs_cpu_staging;
    return pass->codec_pass.buffer->host_address && !txf_access_path_uses_helper(receiver_path) &&
           (pass->codec->has_raw_rows || (receiver_path != TXF_ACCESS_NONE && !has_cpu_copy));
}

uint32_t txf_send_pass_get_rows_per_job(const txf_send_pass *pass, uint64_t byte_count)
{
    const txf_transfer_pass *base = &pass->base;
    uint64_t job_count = is_divisible(base) ? TXF_MIN(byte_count / base->codec->min_bytes_per_job,
                                                      MAX_JOBS_PER_FRAME)
                                            : 1;
    return TXF_DIVIDE_UP(base->codec_pass.packet.layout.tile_rows, (uint32_t)TXF_MAX(job_count, 1));
}

bool txf_receive_pass_needs_all_rows(const txf_receive_pass *pass)
{
    return uses_helper(&pass->base);
}

bool txf_receive_pass_has_cpu_copy(const txf_receive_pass *pass)
{
    return txf_access_path_uses_cpu_copy(pass->base.path) ||
           pass->base.codec_pass.device->caps.needs_cpu_staging ||
           pass->base.remote_device->caps.needs_cpu_staging;
}

static void acquire_buffer(txf_job *job, txf_buffer *buffer, bool wait)
{
    if (job->device->backend->acquire_buffer)
        job->device->backend->acquire_buffer(job, buffer, wait);
}

static void release_buffer(txf_job *job, txf_buffer *buffer, bool signal)
{
    if (job->device->backend->release_buffer)
        job->device->backend->release_buffer(job, buffer, signal);
}

typedef struct helper_copy {
    const txf_transfer_pass *pass;
    const txf_region *region;
    txf_copy_plan plan;
    txf_job_desc job_desc;
    txf_buffer *to, *from;
    bool wait, signal; /* What to do with the interop buffer's semaphore. */
} helper_copy;

static txf_result submit_helper_copy(void *user, txf_error *error)
{
    helper_copy *copy = user;
    txf_buffer *helper_view = copy->pass->access->interop.helper_view;
    txf_job *job = nullptr;
    copy->job_desc.queue_type = copy->plan.uses_kernel ? TXF_QUEUE_COMPUTE : TXF_QUEUE_TRANSFER;
    TXF_TRY(txf_job_begin(helper_view->object.device, &copy->job_desc, &job, error));
    acquire_buffer(job, helper_view, copy->wait);
    txf_record_packet_copy(job, copy->to, copy->from, &copy->pass->codec_pass.packet, copy->region,
                           &copy->plan);
    release_buffer(job, helper_view, copy->signal);
    return txf_job_submit(job, error);
}

/* Returns whether the CPU must wait between the device's job and the helper's. The driver orders
 * the uses of a registered buffer by itself. */
static bool needs_cpu_wait(const txf_transfer_pass *pass)
{
    return !pass->uses_semaphore &&
           pass->access->interop.helper_view->type != TXF_BUFFER_REGISTERED;
}

static txf_result copy_to_slot(const txf_transfer_pass *pass, const txf_region *region,
                               txf_error *error)
{
    helper_copy copy = {.pass = pass,
                        .region = region,
                        .plan = pass->codec->plan_copy(&pass->codec_pass.packet, region),
                        .job_desc = pass->last_job,
                        .to = pass->access->view,
                        .from = pass->access->interop.helper_view,
                        .wait = pass->uses_semaphore};
    if (needs_cpu_wait(pass))
        TXF_TRY(txf_job_queue_finish(pass->codec_pass.device, TXF_NO_DEADLINE, error));
    return txf_device_run(copy.from->object.device, submit_helper_copy, &copy, error);
}

static txf_result copy_from_slot(txf_transfer_pass *pass, const txf_region *region,
                                 txf_error *error)
{
    helper_copy copy = {.pass = pass,
                        .region = region,
                        .plan = pass->codec->plan_copy(&pass->codec_pass.packet, region),
                        .job_desc = pass->first_job,
                        .to = pass->access->interop.helper_view,
                        .from = pass->access->view,
                        .signal = pass->uses_semaphore};
    txf_device *helper = copy.to->object.device;
    pass->codec_pass.coverage = copy.plan.uses_kernel ? TXF_COVERAGE_BOUNDS : TXF_COVERAGE_REGION;
    TXF_TRY(txf_device_run(helper, submit_helper_copy, &copy, error));
    return needs_cpu_wait(pass) ? txf_job_queue_finish(helper, TXF_NO_DEADLINE, error) : TXF_OK;
}

static txf_result begin_device_job(txf_transfer_pass *pass, txf_job_desc desc, bool wait,
                                   txf_error *error)
{
    txf_codec_pass *codec_pass = &pass->codec_pass;
    if (!txf_format_has_flag(codec_pass->packet.layout.format, TXF_FORMAT_FLAG_DEPTH))
        desc.queue_type =
            pass->codec->is_copy_only(codec_pass) ? TXF_QUEUE_TRANSFER : TXF_QUEUE_COMPUTE;
    TXF_TRY(txf_job_begin(codec_pass->device, &desc, &codec_pass->job, error));
    acquire_buffer(codec_pass->job, codec_pass->buffer, wait);
    return TXF_OK;
}

static txf_result submit_device_job(txf_transfer_pass *pass, bool signal, txf_error *error)
{
    release_buffer(pass->codec_pass.job, pass->codec_pass.buffer, signal);
    if (pass->uses_semaphore && !uses_helper(pass))
        pass->storage->is_signaled = signal;
    return txf_job_submit(pass->codec_pass.job, error);
}

txf_result txf_send_pass_begin(txf_send_pass *pass, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    return begin_device_job(base, uses_helper(base) ? base->first_job : base->last_job, false,
                            error);
}

txf_result txf_send_pass_submit(txf_send_pass *pass, const txf_region *region, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    TXF_TRY(submit_device_job(base, base->uses_semaphore, error));
    return uses_helper(base) ? copy_to_slot(base, region, error) : TXF_OK;
}

txf_result txf_receive_pass_begin(txf_receive_pass *pass, const txf_region *region,
                                  txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_codec_pass *codec_pass = &base->codec_pass;
    if (uses_helper(base))
        TXF_TRY(copy_from_slot(base, region, error));
    TXF_TRY(begin_device_job(base, base->last_job, base->uses_semaphore, error));
    if (txf_access_path_uses_cpu_copy(base->path)) {
        base->codec->copy_on_cpu(codec_pass->buffer->host_address, &codec_pass->packet, region,
                                 base->codec->get_cpu_conversions(codec_pass));
        codec_pass->coverage = TXF_COVERAGE_REGION;
    }
    return TXF_OK;
}

txf_result txf_receive_pass_submit(txf_receive_pass *pass, txf_error *error)
{
    return submit_device_job(&pass->base, false, error);
}
