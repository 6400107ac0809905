/* txf_copy: a blit if one device can do it alone, and otherwise one frame through a pipeline. */
#include "api/copy_cache.h"
#include "backends/vulkan/backend.h"

typedef struct copy_args {
    txf_image_access destination, source;
} copy_args;

static txf_result submit_blit(void *user, txf_error *error)
{
    const copy_args *args = user;
    const txf_image_access *destination = &args->destination;
    txf_device *device = destination->image->object.device;
    txf_job *job = nullptr;
    TXF_TRY(txf_job_begin(device, nullptr, &job, error));
    txf_image_access_acquire(&args->source, job);
    txf_image_access_acquire(destination, job);
    device->backend->blit(job, destination->image, destination->rect.x, destination->rect.y,
                          args->source.image, args->source.rect);
    txf_image_access_release(&args->source, job);
    txf_image_access_release(destination, job);
    return txf_job_submit(job, error);
}

static bool is_same_operation(txf_semaphore_operation a, txf_semaphore_operation b)
{
    return a.semaphore == b.semaphore && a.value == b.value;
}

/* On one device, a semaphore that both accesses name is waited on once, before the read, and
 * signaled once, after the write. */
static void merge_synchronization(txf_image_access *destination, txf_image_access *source)
{
    if (destination->image == source->image) {
        destination->sync = source->sync;
        destination->skip_acquire = source->skip_release = true;
        return;
    }
    if (is_same_operation(destination->sync.wait, source->sync.wait))
        destination->sync.wait.semaphore = 0;
    if (is_same_operation(destination->sync.signal, source->sync.signal))
        source->sync.signal.semaphore = 0;
}

static txf_result validate_copy_within_image(const copy_args *args, txf_error *error)
{
    txf_rect a = args->destination.rect;
    txf_rect b = args->source.rect;
    if (a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the source and the destination overlap");
    if (args->destination.sync.native)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "a copy within an image takes `from_vulkan` only");
    return TXF_OK;
}

static txf_result validate_copy(const copy_args *args, bool flip, txf_error *error)
{
    const txf_image *from = args->source.image;
    const txf_image *to = args->destination.image;
    txf_rect rect = args->source.rect;
    if (rect.width == 0 || rect.height == 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the source rectangle of %ux%u is empty",
                        rect.width, rect.height);
    TXF_TRY(txf_format_check_copy(from->desc.format, to->desc.format, flip, error));
    TXF_TRY(txf_image_access_validate(&args->source, from->object.device, false, error));
    TXF_TRY(txf_image_access_validate(&args->destination, to->object.device, true, error));
    return to == from ? validate_copy_within_image(args, error) : TXF_OK;
}

static bool can_blit(const txf_image *to, const txf_image *from, const txf_copy_options *options)
{
    return to->object.device == from->object.device && !options->routes && !options->flip &&
           to->needs_compute_access == from->needs_compute_access &&
           !txf_get_conversions(from->desc.format, from->is_bgra, to);
}

txf_result txf_copy(txf_image *to, txf_image *from, const txf_copy_options *options,
                    txf_error *error)
{
    static const txf_copy_options default_options;
    if (!to || !from)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_copy needs two images");
    if (!options)
        options = &default_options;
    txf_rect rect = options->source;
    if (!rect.x && !rect.y && !rect.width && !rect.height)
        rect = txf_access_whole_image(from).rect;
    copy_args args = {
        .source = {.image = from, .rect = rect, .sync = txf_vk_convert_sync(options->from_vulkan)},
        .destination = {.image = to,
                        .rect = {options->x, options->y, rect.width, rect.height},
                        .sync = txf_vk_convert_sync(options->to_vulkan)}};
    TXF_TRY(validate_copy(&args, options->flip, error));

    txf_device *device = to->object.device;
    if (from->object.device == device)
        merge_synchronization(&args.destination, &args.source);
    if (!can_blit(to, from, options))
        return txf_copy_through_cache(&args.destination, &args.source, options->routes,
                                      options->flip, error);
    TXF_TRY(txf_device_run(device, submit_blit, &args, error));
    return txf_job_queue_finish(device, TXF_NO_DEADLINE, error);
}
