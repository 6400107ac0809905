/* Replaces the Direct3D back end on other systems than Windows, so that applications still link. */
#include "backends/d3d11/backend.h"

#include <texferry/d3d11.h>

static txf_result list_devices(txf_device_info *, size_t, size_t *count, txf_error *error)
{
    *count = 0;
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "Direct3D is supported only on Windows");
}

static void report_unsupported(txf_error *error)
{
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "Direct3D is supported only on Windows");
}

txf_device *txf_d3d11_adopt(struct ID3D11Device *, const txf_device_options *, txf_error *error)
{
    report_unsupported(error);
    return nullptr;
}

txf_image *txf_d3d11_wrap(txf_device *, const txf_d3d11_image_desc *, txf_error *error)
{
    report_unsupported(error);
    return nullptr;
}

struct ID3D11Device *txf_d3d11_device(const txf_device *)
{
    return nullptr;
}

struct ID3D11Texture2D *txf_d3d11_texture(const txf_image *)
{
    return nullptr;
}

const txf_backend txf_d3d11_backend = {.prefix = "d3d11", .list = list_devices};
