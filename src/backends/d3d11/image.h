/* Images, their views, and the textures that are used for staging and as scratch. */
#ifndef TXF_BACKENDS_D3D11_IMAGE_H
#define TXF_BACKENDS_D3D11_IMAGE_H

#include "backends/d3d11/device.h"

/* A texture that is recreated when a larger size or another format is requested. */
typedef struct d3d_growable_texture {
    ID3D11Texture2D *texture;
    D3D11_TEXTURE2D_DESC desc;
} d3d_growable_texture;

/* A view is null if the texture does not allow it. */
typedef struct d3d_views {
    ID3D11ShaderResourceView *source;
    ID3D11UnorderedAccessView *target;
} d3d_views;

typedef struct d3d_image {
    txf_image base;
    ID3D11Texture2D *texture;
    UINT subresource;
    d3d_views views;
    d3d_growable_texture scratch; /* A kernel works on a copy here if the view it needs is null. */
    d3d_views scratch_views;
} d3d_image;

txf_result txf_d3d_image_create(txf_image *base, txf_error *error);
void txf_d3d_image_destroy(txf_image *base);

/* Creates the views that `image->texture`, which `desc` describes, allows. */
[[nodiscard]] txf_result txf_d3d_init_image(d3d_image *image, const D3D11_TEXTURE2D_DESC *desc,
                                            txf_error *error);

/* Makes `growable` a texture of `format` with at least the width and height of `size`. */
[[nodiscard]] txf_result txf_d3d_reserve_texture(const d3d_device *device,
                                                 d3d_growable_texture *growable, DXGI_FORMAT format,
                                                 txf_rect size, D3D11_USAGE usage,
                                                 txf_error *error);

/* Returns the format of the unordered access view through which kernels store to a texture whose
 * view format is `format`. If it differs from `format`, the texture must be typeless. */
DXGI_FORMAT txf_d3d_get_store_format(const d3d_device *device, DXGI_FORMAT format);

/* Creates the views that `bind_flags` allows. */
[[nodiscard]] txf_result txf_d3d_create_views(const d3d_device *device, ID3D11Texture2D *texture,
                                              DXGI_FORMAT format, UINT bind_flags, d3d_views *views,
                                              txf_error *error);
void txf_d3d_release_views(d3d_views *views);

/* Returns the box of `pixels`, with its right and bottom edges rounded up to blocks of `format`. */
D3D11_BOX txf_d3d_get_box(txf_format format, txf_rect pixels);

#endif
