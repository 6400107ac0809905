#include "capture/dxgi/texture.h"

#include "desktop_dxbc.h"
#include "os/thread.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <texferry/d3d11.h>

/* Must match numthreads in desktop.hlsl. */
constexpr uint32_t GROUP_SIZE = 16;

struct capture_texture {
    capture_texture *next;
    LUID adapter_id;
    ID3D11Device *d3d_device;
    ID3D11DeviceContext *context;
    txf_device *device;
    ID3D11ComputeShader *shader;
    ID3D11Buffer *constants;
    txf_image *image;
    ID3D11UnorderedAccessView *image_view;
};

static txf_mutex list_mutex; /* Zero is an unlocked mutex on Windows. */
static capture_texture *textures;

static HRESULT find_or_create_device(capture_texture *texture, IDXGIAdapter *adapter)
{
    static const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    for (const capture_texture *other = textures; other; other = other->next) {
        if (other->d3d_device &&
            memcmp(&other->adapter_id, &texture->adapter_id, sizeof(LUID)) == 0 &&
            SUCCEEDED(ID3D11Device_GetDeviceRemovedReason(other->d3d_device))) {
            texture->d3d_device = other->d3d_device;
            ID3D11Device_AddRef(texture->d3d_device);
            return S_OK;
        }
    }
    return D3D11CreateDevice(adapter, D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, &level, 1,
                             D3D11_SDK_VERSION, &texture->d3d_device, nullptr, nullptr);
}

static HRESULT register_texture(capture_texture *texture, IDXGIAdapter *adapter)
{
    txf_mutex_lock(&list_mutex);
    HRESULT status = find_or_create_device(texture, adapter);
    texture->next = textures;
    textures = texture;
    txf_mutex_unlock(&list_mutex);
    return status;
}

static void unregister_texture(const capture_texture *texture)
{
    txf_mutex_lock(&list_mutex);
    capture_texture **link = &textures;
    while (*link != texture)
        link = &(*link)->next;
    *link = texture->next;
    txf_mutex_unlock(&list_mutex);
}

txf_result dxgi_texture_open(IDXGIAdapter *adapter, capture_texture **out_texture, txf_error *error)
{
    D3D11_BUFFER_DESC constants = {sizeof(dxgi_draw_params),
                                   .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    DXGI_ADAPTER_DESC adapter_desc;
    COM_TRY(IDXGIAdapter_GetDesc, adapter, &adapter_desc);
    capture_texture *texture = *out_texture = calloc(1, sizeof *texture);
    if (!texture)
        return TXF_OUT_OF_MEMORY(error);
    texture->adapter_id = adapter_desc.AdapterLuid;
    TXF_TRY(txf_com_check(register_texture(texture, adapter), "D3D11CreateDevice", error));
    ID3D11Device_GetImmediateContext(texture->d3d_device, &texture->context);
    COM_TRY(ID3D11Device_CreateComputeShader, texture->d3d_device, compose_0, sizeof compose_0,
            nullptr, &texture->shader);
    COM_TRY(ID3D11Device_CreateBuffer, texture->d3d_device, &constants, nullptr,
            &texture->constants);
    txf_error api_error;
    texture->device = txf_d3d11_adopt(texture->d3d_device, nullptr, &api_error);
    return texture->device ? TXF_OK : txf_forward_error(error, &api_error);
}

txf_result dxgi_texture_resize(capture_texture *texture, uint32_t width, uint32_t height,
                               txf_error *error)
{
    const txf_image_desc *current_desc = txf_image_get_desc(texture->image);
    if (current_desc && current_desc->width == width && current_desc->height == height)
        return TXF_OK;
    txf_error api_error;
    txf_d3d11_image_desc wrap_desc = {.format = TXF_FORMAT_RGBX8};
    D3D11_TEXTURE2D_DESC desc = {width,
                                 height,
                                 1,
                                 1,
                                 DXGI_FORMAT_R8G8B8A8_UNORM,
                                 {1, 0},
                                 .BindFlags =
                                     D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS};
    COM_TRY(ID3D11Device_CreateTexture2D, texture->d3d_device, &desc, nullptr, &wrap_desc.texture);
    txf_image *image = txf_d3d11_wrap(texture->device, &wrap_desc, &api_error);
    COM_RELEASE(wrap_desc.texture);
    if (!image)
        return txf_forward_error(error, &api_error);
    COM_RELEASE(texture->image_view);
    txf_image_destroy(texture->image);
    texture->image = image;
    COM_TRY(ID3D11Device_CreateUnorderedAccessView, texture->d3d_device,
            AS_RESOURCE(txf_d3d11_texture(image)), nullptr, &texture->image_view);
    return TXF_OK;
}

void dxgi_texture_draw(capture_texture *texture, const dxgi_draw_params *params,
                       const dxgi_desktop *desktop)
{
    ID3D11DeviceContext *context = texture->context;
    ID3D11ShaderResourceView *sources[] = {desktop->surface, desktop->cursor.shape};
    ID3D11DeviceContext_UpdateSubresource(context, AS_RESOURCE(texture->constants), 0, nullptr,
                                          params, 0, 0);
    ID3D11DeviceContext_CSSetShader(context, texture->shader, nullptr, 0);
    ID3D11DeviceContext_CSSetConstantBuffers(context, 0, 1, &texture->constants);
    ID3D11DeviceContext_CSSetShaderResources(context, 0, TXF_COUNT(sources), sources);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, 1, &texture->image_view, nullptr);
    ID3D11DeviceContext_Dispatch(context, TXF_DIVIDE_UP(params->rect.width, GROUP_SIZE),
                                 TXF_DIVIDE_UP(params->rect.height, GROUP_SIZE), 1);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, 1,
                                                  &(ID3D11UnorderedAccessView *){nullptr}, nullptr);
}

txf_device *capture_texture_get_device(const capture_texture *texture)
{
    return texture->device;
}

txf_image *capture_texture_get_image(const capture_texture *texture)
{
    return texture->image;
}

/* Any thread may use the context. A removed device cannot be replaced, because the application's
 * streams refer to it. */
txf_result capture_texture_make_current(capture_texture *texture, txf_error *error)
{
    if (FAILED(ID3D11Device_GetDeviceRemovedReason(texture->d3d_device)))
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "the monitor's GPU was removed or reset; open the capture again");
    return TXF_OK;
}

void capture_texture_release_current(capture_texture *)
{
}

void capture_texture_close(capture_texture *texture)
{
    if (!texture)
        return;
    unregister_texture(texture);
    txf_image_destroy(texture->image);
    txf_device_close(texture->device);
    COM_RELEASE(texture->image_view);
    COM_RELEASE(texture->constants);
    COM_RELEASE(texture->shader);
    COM_RELEASE(texture->context);
    COM_RELEASE(texture->d3d_device);
    free(texture);
}
