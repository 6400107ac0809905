#include "backends/d3d11/kernels.h"

#include "backends/d3d11/formats.h"
#include "backends/d3d11/packet_staging.h"
#include "kernels_dxbc.h"
#include "util/arithmetic.h"

/* This has the layout of the constant buffer in kernel.hlsl. */
typedef struct kernel_constants {
    uint32_t texel_bytes, channels, row_texels, is_bgra;
    txf_kernel_params params;
    uint32_t padding[3];
} kernel_constants;

constexpr size_t TARGET_SLOT = TXF_BIND_PIXELS;
constexpr uint32_t TILE_ROW_BYTES = TILE_WIDTH * sizeof(uint32_t);

static txf_result bind_kernel(d3d_device *device, bool is_unpack, d3d_texel_type texel_type,
                              txf_error *error)
{
    static const struct {
        const void *code;
        size_t size;
    } bytecode[2][2] = {{{pack_0, sizeof pack_0}, {pack_1, sizeof pack_1}},
                        {{unpack_0, sizeof unpack_0}, {unpack_1, sizeof unpack_1}}};
    D3D11_BUFFER_DESC desc = {sizeof(kernel_constants), .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    ID3D11ComputeShader **kernel = &device->kernels[is_unpack][texel_type];
    if (!device->constant_buffer)
        COM_TRY(ID3D11Device1_CreateBuffer, device->handle, &desc, nullptr,
                &device->constant_buffer);
    if (!*kernel)
        COM_TRY(ID3D11Device1_CreateComputeShader, device->handle,
                bytecode[is_unpack][texel_type].code, bytecode[is_unpack][texel_type].size, nullptr,
                kernel);
    ID3D11DeviceContext1_CSSetShader(device->context, *kernel, nullptr, 0);
    ID3D11DeviceContext1_CSSetConstantBuffers(device->context, 0, 1, &device->constant_buffer);
    return TXF_OK;
}

static txf_result get_buffer_views(d3d_job *job, const txf_dispatch *dispatch,
                                   ID3D11UnorderedAccessView **views, txf_error *error)
{
    const d3d_slice *slice = nullptr;
    d3d_buffer_segment *segment = nullptr;
    TXF_TRY(txf_d3d_prepare_slice(job, dispatch, &slice, error));
    views[TXF_BIND_PAYLOAD] = slice->payload->view;
    views[TXF_BIND_TILE_TABLE] = slice->tile_table->view;
    if (dispatch->kernel != TXF_KERNEL_PACK_TILE)
        return TXF_OK;
    TXF_TRY(txf_d3d_get_segment(get_job_device(job), dispatch->bindings[TXF_BIND_TILE_STATE],
                                sizeof(uint32_t), &segment, error));
    views[TXF_BIND_TILE_STATE] = segment->view;
    if (dispatch->params.flags & FLAG_NO_REFERENCE)
        return TXF_OK;
    TXF_TRY(txf_d3d_get_segment(get_job_device(job), dispatch->bindings[TXF_BIND_REFERENCE_FRAME],
                                CHUNK_SIZE, &segment, error));
    views[TXF_BIND_REFERENCE_FRAME] = segment->view;
    return TXF_OK;
}

static txf_result dispatch_on_views(d3d_job *job, const txf_dispatch *dispatch, d3d_views texture,
                                    const kernel_constants *constants, txf_error *error)
{
    d3d_device *device = get_job_device(job);
    ID3D11DeviceContext1 *context = device->context;
    bool is_unpack = dispatch->kernel == TXF_KERNEL_UNPACK_TILE;
    bool is_unorm = txf_format_get_info(dispatch->image->desc.format)->compatibility_class ==
                        TXF_FORMAT_RGBA8 &&
                    constants->channels == 4;
    ID3D11UnorderedAccessView *views[TARGET_SLOT + 1] = {[TARGET_SLOT] =
                                                             is_unpack ? texture.target : nullptr};
    ID3D11UnorderedAccessView *null_views[TARGET_SLOT + 1] = {};
    TXF_TRY(bind_kernel(device, is_unpack, is_unorm ? D3D_TEXEL_UNORM : D3D_TEXEL_UINT, error));
    TXF_TRY(get_buffer_views(job, dispatch, views, error));
    ID3D11DeviceContext1_UpdateSubresource(context, AS_RESOURCE(device->constant_buffer), 0,
                                           nullptr, constants, 0, 0);
    ID3D11DeviceContext1_CSSetUnorderedAccessViews(context, 0, TXF_COUNT(views), views, nullptr);
    ID3D11DeviceContext1_CSSetShaderResources(context, 0, is_unpack ? 0 : 1, &texture.source);
    ID3D11DeviceContext1_Dispatch(context, dispatch->groups_x, dispatch->groups_y, 1);
    ID3D11DeviceContext1_CSSetUnorderedAccessViews(context, 0, TXF_COUNT(null_views), null_views,
                                                   nullptr);
    ID3D11DeviceContext1_CSSetShaderResources(context, 0, 1,
                                              &(ID3D11ShaderResourceView *){nullptr});
    return TXF_OK;
}

/* Returns the texels of the frame that `dispatch` accesses, after any flip. */
static txf_rect get_dispatch_rect(const txf_dispatch *dispatch, const kernel_constants *constants)
{
    const txf_kernel_params *params = &dispatch->params;
    uint32_t tile_texels = TILE_ROW_BYTES / constants->texel_bytes;
    txf_rect rect = {.x = params->first_x * tile_texels, .y = params->first_y * TILE_HEIGHT};
    rect.width = TXF_MIN(dispatch->groups_x * tile_texels, constants->row_texels - rect.x);
    rect.height = TXF_MIN(dispatch->groups_y * TILE_HEIGHT, params->height - rect.y);
    if (params->flags & FLAG_FLIP)
        rect.y = params->height - rect.y - rect.height;
    return rect;
}

/* Copies the dispatch's texels to the scratch texture, and runs the kernel there. Copies them back
 * after unpacking. */
static txf_result dispatch_on_scratch(d3d_job *job, const txf_dispatch *dispatch,
                                      kernel_constants constants, txf_error *error)
{
    d3d_device *device = get_job_device(job);
    d3d_image *image = (d3d_image *)dispatch->image;
    d3d_growable_texture *scratch = &image->scratch;
    DXGI_FORMAT view = txf_d3d_formats[image->base.desc.format].view;
    txf_rect rect = get_dispatch_rect(dispatch, &constants);
    DXGI_FORMAT format = txf_d3d_get_store_format(device, view) == view
                             ? view
                             : txf_d3d_formats[image->base.desc.format].typeless;
    if (!image->scratch_views.target || rect.width > scratch->desc.Width ||
        rect.height > scratch->desc.Height) {
        txf_d3d_release_views(&image->scratch_views);
        TXF_TRY(txf_d3d_reserve_texture(device, scratch, format, rect, D3D11_USAGE_DEFAULT, error));
        TXF_TRY(txf_d3d_create_views(device, scratch->texture, view, scratch->desc.BindFlags,
                                     &image->scratch_views, error));
    }
    uint32_t block_size = txf_format_get_info(image->base.desc.format)->block_size;
    uint32_t x = (constants.params.origin_x + rect.x) * block_size;
    uint32_t y = (constants.params.origin_y + rect.y) * block_size;
    /* The origin is negative. It wraps around, and wraps back when the kernel adds a position. */
    constants.params.origin_x = 0 - rect.x;
    constants.params.origin_y = 0 - rect.y;
    ID3D11DeviceContext1_CopySubresourceRegion(
        device->context, AS_RESOURCE(scratch->texture), 0, 0, 0, 0, AS_RESOURCE(image->texture),
        image->subresource,
        (&(D3D11_BOX){x, y, 0, x + rect.width * block_size, y + rect.height * block_size, 1}));
    TXF_TRY(dispatch_on_views(job, dispatch, image->scratch_views, &constants, error));
    if (dispatch->kernel == TXF_KERNEL_UNPACK_TILE)
        ID3D11DeviceContext1_CopySubresourceRegion(
            device->context, AS_RESOURCE(image->texture), image->subresource, x, y, 0,
            AS_RESOURCE(scratch->texture), 0, (&(D3D11_BOX){0, 0, 0, rect.width, rect.height, 1}));
    return TXF_OK;
}

void txf_d3d_dispatch(txf_job *base, const txf_dispatch *dispatch)
{
    d3d_job *job = (d3d_job *)base;
    const d3d_image *image = (d3d_image *)dispatch->image;
    txf_format format = image->base.desc.format;
    uint32_t texel_bytes = txf_format_get_info(format)->packet_block_bytes;
    kernel_constants constants = {.params = dispatch->params,
                                  .texel_bytes = texel_bytes,
                                  .channels = txf_d3d_formats[format].channel_count,
                                  .row_texels = dispatch->row_bytes / texel_bytes,
                                  .is_bgra = image->base.is_bgra};
    if (base->error.code != TXF_OK)
        return;
    if (dispatch->kernel == TXF_KERNEL_UNPACK_TILE &&
        txf_d3d_get_store_format(get_job_device(job), txf_d3d_formats[format].view) ==
            DXGI_FORMAT_R32_UINT)
        constants.channels = 1;
    txf_d3d_enter_context(get_job_device(job));
    if (dispatch->kernel == TXF_KERNEL_PACK_TILE ? !image->views.source : !image->views.target)
        dispatch_on_scratch(job, dispatch, constants, &base->error);
    else
        dispatch_on_views(job, dispatch, image->views, &constants, &base->error);
    txf_d3d_leave_context(get_job_device(job));
}
