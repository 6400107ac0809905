#include "cli/image_copy.h"

#include "util/error.h"

txf_result ensure_image(txf_image **image, txf_device *device, const txf_image *reference,
                        txf_format format, txf_error *error)
{
    const txf_image_desc *reference_desc = txf_image_get_desc(reference);
    const txf_image_desc *current = txf_image_get_desc(*image);
    txf_image_desc desc = {
        .width = reference_desc->width, .height = reference_desc->height, .format = format};
    if (current && current->width == desc.width && current->height == desc.height &&
        current->format == format)
        return TXF_OK;
    txf_image_destroy(*image);
    *image = txf_image_create(device, &desc, error);
    return *image ? TXF_OK : error->code;
}

txf_result copy_to_device(txf_image **copy, txf_device *device, txf_image *source,
                          txf_format format, txf_error *error)
{
    TXF_TRY(ensure_image(copy, device, source, format, error));
    return txf_copy(*copy, source, nullptr, error);
}
