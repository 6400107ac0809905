/* The public functions for images. */
#include "gpu/image.h"
#include "registry/helper_device.h"

txf_image *txf_image_create(txf_device *device, const txf_image_desc *desc, txf_error *error)
{
    if (!device) {
        txf_set_error(error, TXF_ERROR_INVALID, "txf_image_create needs a device");
        return nullptr;
    }
    txf_image *image = nullptr;
    return txf_image_allocate_in_task(device, desc, &image, error) == TXF_OK ? image : nullptr;
}

void txf_image_destroy(txf_image *image)
{
    txf_image_release_and_wait(image);
}

const txf_image_desc *txf_image_get_desc(const txf_image *image)
{
    return image ? &image->desc : nullptr;
}

intptr_t txf_image_get_handle(const txf_image *image)
{
    return image && image->shared_memory ? image->shared_memory->handle.fd : TXF_NO_FD;
}

txf_device *txf_image_get_device(const txf_image *image)
{
    return image ? image->object.device : nullptr;
}
