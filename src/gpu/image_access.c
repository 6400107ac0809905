#include "gpu/image_access.h"

#include "gpu/backend.h"
#include "util/region.h"

txf_image_access txf_access_whole_image(txf_image *image)
{
    return (txf_image_access){.image = image,
                              .rect = {0, 0, image->desc.width, image->desc.height}};
}

/* The last block of a row or a column may be partial. */
static bool is_block_aligned(txf_rect rect, const txf_image_desc *desc)
{
    uint32_t block_size = txf_format_get_info(desc->format)->block_size;
    return rect.x % block_size == 0 && rect.y % block_size == 0 &&
           (rect.width % block_size == 0 || rect.x + rect.width == desc->width) &&
           (rect.height % block_size == 0 || rect.y + rect.height == desc->height);
}

static txf_result validate_image(const txf_image *image, txf_rect rect, const txf_device *device,
                                 bool is_write, txf_error *error)
{
    const char *restriction = is_write ? image->unwritable_reason : image->unreadable_reason;
    if (image->object.device != device)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the image is on another device (%s) than this end of the stream (%s)",
                        image->object.device->info.name, device->info.name);
    if (restriction)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "cannot %s the image: %s",
                        is_write ? "write" : "read", restriction);
    if (!txf_rect_is_within(rect, image->desc.width, image->desc.height))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the rectangle %ux%u at %u,%u does not fit in the %s image of %ux%u",
                        rect.width, rect.height, rect.x, rect.y,
                        is_write ? "destination" : "source", image->desc.width, image->desc.height);
    if (!is_block_aligned(rect, &image->desc))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the rectangle %ux%u at %u,%u is not aligned to the 4x4 blocks of %s",
                        rect.width, rect.height, rect.x, rect.y,
                        txf_format_get_name(image->desc.format));
    return TXF_OK;
}

txf_result txf_image_access_validate(const txf_image_access *access, txf_device *device,
                                     bool is_write, txf_error *error)
{
    if (access->sync.native && !device->caps.has_explicit_sync)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "device %s does not accept a txf_vulkan_sync",
                        device->info.name);
    if (access->image)
        TXF_TRY(validate_image(access->image, access->rect, device, is_write, error));
    return txf_device_check_usable(device, error);
}

void txf_image_access_acquire(const txf_image_access *access, txf_job *job)
{
    if (job->device->backend->acquire_image && !access->skip_acquire)
        job->device->backend->acquire_image(job, access->image, &access->sync);
}

void txf_image_access_release(const txf_image_access *access, txf_job *job)
{
    if (job->device->backend->release_image && !access->skip_release)
        job->device->backend->release_image(job, access->image, &access->sync);
}
