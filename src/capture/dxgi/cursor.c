#include "capture/dxgi/cursor.h"

#include <stdlib.h>
#include <string.h>

constexpr uint32_t OPAQUE_BLACK = 0xFF000000;
constexpr uint32_t WHITE = 0x00FFFFFF;

/* All three DXGI shape types are converted to this representation. */
typedef struct cursor_texel {
    uint32_t blend_colour, xor_colour;
} cursor_texel;

static cursor_texel get_texel(const uint8_t *shape_data,
                              const DXGI_OUTDUPL_POINTER_SHAPE_INFO *info, size_t x, size_t y)
{
    const uint8_t *row = shape_data + y * info->Pitch;
    if (info->Type == DXGI_OUTDUPL_POINTER_SHAPE_TYPE_MONOCHROME) {
        /* The top half is an AND mask, and the bottom half is an XOR mask. */
        unsigned bit = 0x80U >> x % 8;
        return (cursor_texel){row[x / 8] & bit ? 0 : OPAQUE_BLACK,
                              row[(size_t)info->Height / 2 * info->Pitch + x / 8] & bit ? WHITE
                                                                                        : 0};
    }
    uint32_t pixel;
    memcpy(&pixel, row + 4 * x, sizeof pixel);
    if (info->Type == DXGI_OUTDUPL_POINTER_SHAPE_TYPE_COLOR)
        return (cursor_texel){pixel, 0};
    return pixel >> 24 ? (cursor_texel){0, pixel & WHITE} : (cursor_texel){pixel | OPAQUE_BLACK, 0};
}

static HRESULT set_shape(dxgi_cursor *cursor, ID3D11Device *device, const uint8_t *shape_data,
                         const DXGI_OUTDUPL_POINTER_SHAPE_INFO *info)
{
    COM_RELEASE(cursor->shape);
    cursor->width = info->Width;
    cursor->height =
        info->Height / (info->Type == DXGI_OUTDUPL_POINTER_SHAPE_TYPE_MONOCHROME ? 2 : 1);
    size_t texel_count = (size_t)cursor->width * cursor->height;
    cursor_texel *texels = texel_count ? malloc(texel_count * sizeof *texels) : nullptr;
    if (!texels)
        return texel_count ? E_OUTOFMEMORY : S_OK;
    for (size_t i = 0; i < texel_count; i++)
        texels[i] = get_texel(shape_data, info, i % cursor->width, i / cursor->width);
    D3D11_TEXTURE2D_DESC desc = {cursor->width,
                                 cursor->height,
                                 1,
                                 1,
                                 DXGI_FORMAT_R32G32_UINT,
                                 {1, 0},
                                 .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    D3D11_SUBRESOURCE_DATA data = {texels, cursor->width * (UINT)sizeof *texels, 0};
    ID3D11Texture2D *texture = nullptr;
    HRESULT status = ID3D11Device_CreateTexture2D(device, &desc, &data, &texture);
    if (SUCCEEDED(status))
        status = ID3D11Device_CreateShaderResourceView(device, AS_RESOURCE(texture), nullptr,
                                                       &cursor->shape);
    COM_RELEASE(texture);
    free(texels);
    return status;
}

HRESULT dxgi_cursor_update(dxgi_cursor *cursor, ID3D11Device *device,
                           IDXGIOutputDuplication *duplication,
                           const DXGI_OUTDUPL_FRAME_INFO *frame)
{
    UINT size = frame->PointerShapeBufferSize;
    cursor->position = frame->PointerPosition;
    if (size == 0)
        return S_OK;
    DXGI_OUTDUPL_POINTER_SHAPE_INFO info;
    uint8_t *shape_data = malloc(size);
    HRESULT status = shape_data ? IDXGIOutputDuplication_GetFramePointerShape(
                                      duplication, size, shape_data, &size, &info)
                                : E_OUTOFMEMORY;
    if (SUCCEEDED(status))
        status = set_shape(cursor, device, shape_data, &info);
    free(shape_data);
    return status;
}
