#include "workload.h"

#include "fatal.h"

/* If `pixels` is not null, the image wraps that memory. */
static txf_image *create_image(const video_clip *clip, txf_device *device, void *pixels)
{
    txf_image_desc desc = {clip->width, clip->height, .format = clip->format, .pixels = pixels};
    txf_image *image = txf_image_create(device, &desc, &last_error);
    require(image);
    return image;
}

void workload_upload_clip(transfer_workload *workload)
{
    const video_clip *clip = workload->clip;
    for (uint32_t i = 0; i < clip->frame_count; i++) {
        txf_image *host_image = create_image(clip, workload->cpu, clip->frames[i]);
        workload->images[i] = create_image(clip, workload->from, nullptr);
        require_ok(txf_copy(workload->images[i], host_image, nullptr, &last_error));
        txf_image_destroy(host_image);
    }
}

void workload_destroy_images(transfer_workload *workload)
{
    for (uint32_t i = 0; i < workload->clip->frame_count; i++)
        txf_image_destroy(workload->images[i]);
}

txf_image *workload_create_target(const transfer_workload *workload)
{
    return create_image(workload->clip, workload->to, nullptr);
}

void workload_download_image(const transfer_workload *workload, txf_image *image,
                             uint8_t *out_pixels)
{
    txf_image *host_image = create_image(workload->clip, workload->cpu, out_pixels);
    txf_copy_options options = {.routes = TXF_ROUTE_STAGED};
    require_ok(txf_copy(host_image, image, &options, &last_error));
    txf_image_destroy(host_image);
}
