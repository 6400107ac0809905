#include "gpu/image.h"

#include "gpu/backend.h"

#include <stdlib.h>

static txf_format get_format(const txf_image_desc *desc)
{
    return desc->format ? desc->format : TXF_FORMAT_RGBA8;
}

txf_result txf_device_check_format(const txf_device *device, txf_format format, txf_error *error)
{
    if (device->info.formats & txf_format_to_bit(format))
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "device %s does not support format %s; it supports",
                  device->info.name, txf_format_get_name(format));
    txf_format_append_names(device->info.formats, error);
    return TXF_ERROR_UNSUPPORTED;
}

txf_result txf_check_pitch(const txf_image_desc *desc, size_t pitch, txf_error *error)
{
    size_t row_bytes = txf_format_get_row_bytes(get_format(desc), desc->width);
    if (pitch < row_bytes || pitch > PTRDIFF_MAX / desc->height)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "invalid pitch %zu: a row of %u pixels takes %zu bytes", pitch, desc->width,
                        row_bytes);
    return TXF_OK;
}

static txf_result validate_desc(const txf_device *device, const txf_image_desc *desc,
                                txf_error *error)
{
    if (!device || !desc)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "an image needs a device and a descriptor");
    uint32_t max_size = device->info.max_size;
    if (desc->width == 0 || desc->height == 0 || desc->width > max_size || desc->height > max_size)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "invalid image size %ux%u; on %s, width and height must be from 1 to %u",
                        desc->width, desc->height, device->info.name, max_size);
    if ((desc->pixels || desc->pitch) && !device->caps.is_cpu)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "`pixels` and `pitch` are for a cpu device; wrap the memory there, and "
                        "txf_copy it to %s",
                        device->info.name);
    if (desc->shareable && (desc->pixels || !device->caps.is_cpu))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "only a cpu image with no `pixels` is shareable");
    TXF_TRY(txf_format_validate(desc->format, error));
    if (desc->pitch)
        TXF_TRY(txf_check_pitch(desc, desc->pitch, error));
    return txf_device_check_format(device, get_format(desc), error);
}

static void destroy_image(txf_object *object)
{
    object->device->backend->image_destroy((txf_image *)object);
    free(object);
}

txf_image *txf_image_create_base(txf_device *device, const txf_image_desc *desc, txf_error *error)
{
    if (validate_desc(device, desc, error) != TXF_OK)
        return nullptr;
    txf_image *image = calloc(1, device->backend->image_size);
    if (!image) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    image->object = (txf_object){.device = txf_device_retain(device), .destroy = destroy_image};
    image->desc = *desc;
    image->desc.format = get_format(desc);
    image->is_bgra = txf_format_has_flag(image->desc.format, TXF_FORMAT_FLAG_BGRA);
    return image;
}

void txf_image_set_linear_memory(txf_image *image, void *address, size_t pitch)
{
    image->planes[0].address = address;
    image->planes[0].pitch = image->desc.pitch = pitch;
}

txf_result txf_image_allocate(txf_device *device, const txf_image_desc *desc, txf_image **out_image,
                              txf_error *error)
{
    txf_error cause;
    txf_image *image = txf_image_create_base(device, desc, &cause);
    if (!image || device->backend->image_create(image, &cause) != TXF_OK) {
        txf_image_release(image);
        return txf_forward_error(error, &cause);
    }
    *out_image = image;
    return TXF_OK;
}

typedef struct allocate_args {
    txf_device *device;
    const txf_image_desc *desc;
    txf_image **image;
} allocate_args;

static txf_result run_allocate(void *user, txf_error *error)
{
    const allocate_args *args = user;
    return txf_image_allocate(args->device, args->desc, args->image, error);
}

txf_result txf_image_allocate_in_task(txf_device *device, const txf_image_desc *desc,
                                      txf_image **image, txf_error *error)
{
    return txf_device_run(device, run_allocate, &(allocate_args){device, desc, image}, error);
}

void txf_image_release(txf_image *image)
{
    if (image)
        txf_object_discard(&image->object);
}

uint32_t txf_get_format_conversions(txf_format source_format, bool is_source_bgra,
                                    txf_format destination_format, bool is_destination_bgra)
{
    bool adds_alpha = txf_format_has_flag(source_format, TXF_FORMAT_FLAG_PADDED) &&
                      !txf_format_has_flag(destination_format, TXF_FORMAT_FLAG_PADDED);
    return (is_source_bgra != is_destination_bgra ? FLAG_SWAP_RED_BLUE : 0) |
           (adds_alpha ? FLAG_OPAQUE : 0);
}

uint32_t txf_get_conversions(txf_format source_format, bool is_source_bgra,
                             const txf_image *destination)
{
    return txf_get_format_conversions(source_format, is_source_bgra, destination->desc.format,
                                      destination->is_bgra);
}
