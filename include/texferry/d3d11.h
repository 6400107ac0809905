/* Direct3D 11: adopt an application's device, wrap its textures, and get the native handles of
 * texferry's objects. This header includes no Windows header.
 *
 * texferry works on the immediate context, so its work is ordered with everything else there,
 * and it preserves the context's state. Any thread may call. texferry reads staging memory on a
 * thread of its own, so it enables the device's multithread protection, and leaves it enabled.
 * Do not call texferry while holding that lock (ID3D10Multithread::Enter), because that thread
 * needs it.
 *
 * On other platforms than Windows, txf_d3d11_adopt fails with TXF_ERROR_UNSUPPORTED. */
#ifndef TEXFERRY_D3D11_H
#define TEXFERRY_D3D11_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ID3D11Device;
struct ID3D11Texture2D;

typedef struct txf_d3d11_image_desc {
    /* Required. It has one sample, and default or immutable usage. */
    struct ID3D11Texture2D *texture;
    uint32_t level, layer;
    /* Set this for a typeless texture, or to treat 8-bit alpha as padding. Default: the
     * texture's format. */
    txf_format format;
    uint64_t reserved[4];
} txf_d3d11_image_desc;

/* Creates a device that holds a reference to `handle`, which has feature level 10.1 or higher
 * and is not SINGLETHREADED. `packed` needs feature level 11.0. It never blocks. */
TXF_API txf_device *txf_d3d11_adopt(struct ID3D11Device *handle, const txf_device_options *options,
                                    txf_error *error);

/* Creates an image that holds a reference to `desc->texture`. It never blocks. */
TXF_API txf_image *txf_d3d11_wrap(txf_device *device, const txf_d3d11_image_desc *desc,
                                  txf_error *error);

/* These return the native handle of `device` or `image` without adding a reference, or NULL if
 * it belongs to another API. A texture that texferry created can be sampled, and rendered to if
 * its format allows. The size of a block-compressed one is rounded up to whole blocks. */
TXF_API struct ID3D11Device *txf_d3d11_device(const txf_device *device);
TXF_API struct ID3D11Texture2D *txf_d3d11_texture(const txf_image *image);

#ifdef __cplusplus
}
#endif
#endif
