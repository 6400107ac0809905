/* The public functions for an application's ID3D11Texture2D. */
#include "backends/d3d11/formats.h"
#include "backends/d3d11/image.h"
#include "util/arithmetic.h"

#include <texferry/d3d11.h>

/* Sets a default `*format` from `native`, and checks that the two are compatible. */
static txf_result resolve_format(DXGI_FORMAT native, txf_format *format, txf_error *error)
{
    TXF_TRY(txf_format_validate(*format, error));
    if (!*format)
        *format = txf_d3d_find_format(native);
    if (!*format)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "DXGI format %u has no txf_format; set desc.format if it is typeless",
                        (unsigned)native);
    if (txf_d3d_formats[*format].typed != native && txf_d3d_formats[*format].typeless != native)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "DXGI format %u is not compatible with %s",
                        (unsigned)native, txf_format_get_name(*format));
    return TXF_OK;
}

/* On success, `desc` describes the texture, and `image_desc` the requested level. */
static txf_result validate_texture(const txf_device *device, const txf_d3d11_image_desc *wrap_desc,
                                   D3D11_TEXTURE2D_DESC *desc, txf_image_desc *image_desc,
                                   txf_error *error)
{
    if (!txf_d3d11_device(device) || !wrap_desc || !wrap_desc->texture)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "txf_d3d11_wrap requires a d3d11 device and a texture");
    ID3D11Device *owner = nullptr;
    ID3D11Device1 *owner_interface = nullptr;
    ID3D11Texture2D_GetDesc(wrap_desc->texture, desc);
    ID3D11Texture2D_GetDevice(wrap_desc->texture, &owner);
    COM_QUERY(owner, ID3D11Device1, &owner_interface);
    bool has_other_owner = owner_interface != ((const d3d_device *)device)->handle;
    COM_RELEASE(owner_interface);
    COM_RELEASE(owner);
    if (has_other_owner)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the texture belongs to another ID3D11Device");
    if (desc->SampleDesc.Count > 1 || desc->Usage > D3D11_USAGE_IMMUTABLE ||
        (desc->BindFlags & D3D11_BIND_DEPTH_STENCIL))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "a texture must have one sample, default or immutable usage, and no depth "
                        "binding: SampleDesc.Count=%u, Usage=%u, BindFlags=0x%x",
                        desc->SampleDesc.Count, (unsigned)desc->Usage, desc->BindFlags);
    if (wrap_desc->level >= desc->MipLevels || wrap_desc->layer >= desc->ArraySize)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "level=%u or layer=%u is out of range: MipLevels=%u, ArraySize=%u",
                        wrap_desc->level, wrap_desc->layer, desc->MipLevels, desc->ArraySize);
    *image_desc =
        (txf_image_desc){TXF_MAX(desc->Width >> wrap_desc->level, 1),
                         TXF_MAX(desc->Height >> wrap_desc->level, 1), .format = wrap_desc->format};
    return resolve_format(desc->Format, &image_desc->format, error);
}

txf_image *txf_d3d11_wrap(txf_device *device, const txf_d3d11_image_desc *desc, txf_error *error)
{
    D3D11_TEXTURE2D_DESC native;
    txf_image_desc image_desc;
    if (validate_texture(device, desc, &native, &image_desc, error) != TXF_OK)
        return nullptr;
    d3d_image *image = (d3d_image *)txf_image_create_base(device, &image_desc, error);
    if (!image)
        return nullptr;
    ID3D11Texture2D_AddRef(desc->texture);
    image->texture = desc->texture;
    image->subresource = desc->level + desc->layer * native.MipLevels;
    image->base.unwritable_reason =
        native.Usage == D3D11_USAGE_IMMUTABLE ? "it is immutable" : nullptr;
    if (txf_d3d_init_image(image, &native, error) == TXF_OK)
        return &image->base;
    txf_image_release(&image->base);
    return nullptr;
}

ID3D11Texture2D *txf_d3d11_texture(const txf_image *image)
{
    bool is_d3d11 = image && txf_d3d11_device(image->object.device);
    return is_d3d11 ? ((const d3d_image *)image)->texture : nullptr;
}
