#include "backends/d3d11/image.h"

#include "backends/d3d11/formats.h"
#include "util/arithmetic.h"

/* Sizes are rounded up to this, so that a texture is seldom recreated. */
constexpr uint32_t TEXTURE_SIZE_STEP = 64;

D3D11_BOX txf_d3d_get_box(txf_format format, txf_rect pixels)
{
    uint32_t block_size = txf_format_get_info(format)->block_size;
    return (D3D11_BOX){pixels.x,
                       pixels.y,
                       0,
                       TXF_ROUND_UP(pixels.x + pixels.width, block_size),
                       TXF_ROUND_UP(pixels.y + pixels.height, block_size),
                       1};
}

txf_result txf_d3d_reserve_texture(const d3d_device *device, d3d_growable_texture *growable,
                                   DXGI_FORMAT format, txf_rect size, D3D11_USAGE usage,
                                   txf_error *error)
{
    D3D11_TEXTURE2D_DESC *desc = &growable->desc;
    if (!growable->texture || desc->Format != format)
        *desc = (D3D11_TEXTURE2D_DESC){0, 0, 1, 1, format, {1, 0}, usage, 0, 0, 0};
    if (desc->Width >= size.width && desc->Height >= size.height)
        return TXF_OK;
    COM_RELEASE(growable->texture);
    desc->Width = TXF_MAX(desc->Width, TXF_ROUND_UP(size.width, TEXTURE_SIZE_STEP));
    desc->Height = TXF_MAX(desc->Height, TXF_ROUND_UP(size.height, TEXTURE_SIZE_STEP));
    if (usage == D3D11_USAGE_STAGING)
        desc->CPUAccessFlags = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;
    else
        desc->BindFlags = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
    COM_TRY(ID3D11Device1_CreateTexture2D, device->handle, desc, nullptr, &growable->texture);
    return TXF_OK;
}

/* Every device can view a typeless BGRA texture as R32_UINT. */
DXGI_FORMAT txf_d3d_get_store_format(const d3d_device *device, DXGI_FORMAT format)
{
    return format == DXGI_FORMAT_B8G8R8A8_UNORM && !device->has_bgra_stores ? DXGI_FORMAT_R32_UINT
                                                                            : format;
}

txf_result txf_d3d_create_views(const d3d_device *device, ID3D11Texture2D *texture,
                                DXGI_FORMAT format, UINT bind_flags, d3d_views *views,
                                txf_error *error)
{
    D3D11_SHADER_RESOURCE_VIEW_DESC source = {format, D3D11_SRV_DIMENSION_TEXTURE2D,
                                              .Texture2D = {0, 1}};
    D3D11_UNORDERED_ACCESS_VIEW_DESC target = {txf_d3d_get_store_format(device, format),
                                               D3D11_UAV_DIMENSION_TEXTURE2D, .Texture2D = {}};
    if (bind_flags & D3D11_BIND_SHADER_RESOURCE)
        COM_TRY(ID3D11Device1_CreateShaderResourceView, device->handle, AS_RESOURCE(texture),
                &source, &views->source);
    if (bind_flags & D3D11_BIND_UNORDERED_ACCESS)
        COM_TRY(ID3D11Device1_CreateUnorderedAccessView, device->handle, AS_RESOURCE(texture),
                &target, &views->target);
    return TXF_OK;
}

void txf_d3d_release_views(d3d_views *views)
{
    COM_RELEASE(views->source);
    COM_RELEASE(views->target);
}

txf_result txf_d3d_init_image(d3d_image *image, const D3D11_TEXTURE2D_DESC *desc, txf_error *error)
{
    const txf_device *device = image->base.object.device;
    const d3d_format *format = &txf_d3d_formats[image->base.desc.format];
    bool is_viewable = (desc->Format == format->view || desc->Format == format->typeless) &&
                       !txf_format_has_flag(image->base.desc.format, TXF_FORMAT_FLAG_COMPRESSED) &&
                       image->subresource == 0 && desc->ArraySize == 1 && device->caps.has_compute;
    /* The codec's fallback copies an image to a scratch buffer, which Direct3D 11 cannot do. So
     * every image claims to be compatible, and kernels.c falls back to a scratch texture. */
    image->base.is_storage_compatible = true;
    return txf_d3d_create_views((const d3d_device *)device, image->texture, format->view,
                                is_viewable ? desc->BindFlags : 0, &image->views, error);
}

txf_result txf_d3d_image_create(txf_image *base, txf_error *error)
{
    d3d_image *image = (d3d_image *)base;
    const d3d_device *device = (d3d_device *)base->object.device;
    const d3d_format *format = &txf_d3d_formats[base->desc.format];
    D3D11_BOX size =
        txf_d3d_get_box(base->desc.format, (txf_rect){0, 0, base->desc.width, base->desc.height});
    D3D11_TEXTURE2D_DESC desc = {size.right,
                                 size.bottom,
                                 1,
                                 1,
                                 format->typed,
                                 {1, 0},
                                 .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    if (txf_d3d_has_format_support(device->handle, format->typed,
                                   D3D11_FORMAT_SUPPORT_RENDER_TARGET))
        desc.BindFlags |= D3D11_BIND_RENDER_TARGET;
    if (device->base.caps.has_compute &&
        format->typed == txf_d3d_get_store_format(device, format->view))
        desc.BindFlags |= D3D11_BIND_UNORDERED_ACCESS;
    COM_TRY(ID3D11Device1_CreateTexture2D, device->handle, &desc, nullptr, &image->texture);
    return txf_d3d_init_image(image, &desc, error);
}

void txf_d3d_image_destroy(txf_image *base)
{
    d3d_image *image = (d3d_image *)base;
    txf_d3d_release_views(&image->views);
    txf_d3d_release_views(&image->scratch_views);
    COM_RELEASE(image->scratch.texture);
    COM_RELEASE(image->texture);
}
