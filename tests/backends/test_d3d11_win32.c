/* Tests the Direct3D 11 back end on an application's device and textures. */
#include "kernels_dxbc.h"
#include "os/com_win32.h"
#include "support/test_image.h"

#include <d3d11_1.h>
#include <texferry/d3d11.h>

#define AS_RESOURCE(object) ((ID3D11Resource *)(object))

constexpr uint32_t WIDTH = 150;
constexpr uint32_t HEIGHT = 42;

typedef struct d3d11_application {
    ID3D11Device *handle;
    ID3D11DeviceContext *context;
    txf_device *device;
} d3d11_application;

static d3d11_application open_application(UINT flags, D3D_FEATURE_LEVEL level)
{
    d3d11_application application = {};
    ASSERT(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, flags, &level, 1,
                             D3D11_SDK_VERSION, &application.handle, nullptr,
                             &application.context) == S_OK);
    application.device = txf_d3d11_adopt(application.handle, &debug_options, &error);
    return application;
}

static void close_application(d3d11_application *application)
{
    txf_device_close(application->device);
    ID3D11DeviceContext_ClearState(application->context);
    COM_RELEASE(application->context);
    ASSERT(ID3D11Device_Release(application->handle) == 0);
}

static ID3D11Texture2D *create_texture(const d3d11_application *application,
                                       D3D11_TEXTURE2D_DESC desc, const void *pixels)
{
    ID3D11Texture2D *texture = nullptr;
    D3D11_SUBRESOURCE_DATA data = {pixels, 4 * desc.Width, 0};
    desc.MipLevels = TXF_MAX(desc.MipLevels, 1);
    desc.ArraySize = TXF_MAX(desc.ArraySize, 1);
    desc.SampleDesc.Count = TXF_MAX(desc.SampleDesc.Count, 1);
    ASSERT(ID3D11Device_CreateTexture2D(application->handle, &desc, pixels ? &data : nullptr,
                                        &texture) == S_OK);
    return texture;
}

/* Returns a mapped staging copy of `subresource`, made without using the library. */
static ID3D11Texture2D *map_texture_copy(const d3d11_application *application,
                                         ID3D11Texture2D *texture, UINT subresource, UINT width,
                                         UINT height, D3D11_MAPPED_SUBRESOURCE *mapped)
{
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D_GetDesc(texture, &desc);
    desc =
        (D3D11_TEXTURE2D_DESC){width, height, .Format = desc.Format, .Usage = D3D11_USAGE_STAGING,
                               .CPUAccessFlags = D3D11_CPU_ACCESS_READ};
    ID3D11Texture2D *staging = create_texture(application, desc, nullptr);
    ID3D11DeviceContext_CopySubresourceRegion(application->context, AS_RESOURCE(staging), 0, 0, 0,
                                              0, AS_RESOURCE(texture), subresource, nullptr);
    ASSERT(ID3D11DeviceContext_Map(application->context, AS_RESOURCE(staging), 0, D3D11_MAP_READ, 0,
                                   mapped) == S_OK);
    return staging;
}

static void expect_texture_pixels(const d3d11_application *application, ID3D11Texture2D *texture,
                                  UINT subresource, test_image expected)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11Texture2D *staging = map_texture_copy(application, texture, subresource, expected.width,
                                                expected.height, &mapped);
    for (size_t y = 0; y < expected.height; y++)
        ASSERT(memcmp((char *)mapped.pData + y * mapped.RowPitch,
                      expected.pixels + y * expected.width, 4 * (size_t)expected.width) == 0);
    ID3D11DeviceContext_Unmap(application->context, AS_RESOURCE(staging), 0);
    COM_RELEASE(staging);
}

/* The CPU image has the texture's format, so the bytes must be equal. This releases
 * `desc.texture`. */
static void expect_upload_and_download(const test_case *test, const d3d11_application *application,
                                       txf_d3d11_image_desc desc, UINT subresource)
{
    txf_image *image = txf_d3d11_wrap(application->device, &desc, &error);
    ASSERT(image && txf_d3d11_texture(image) == desc.texture);
    txf_image_desc image_desc = *txf_image_get_desc(image);
    ASSERT(image_desc.width == WIDTH && image_desc.height == HEIGHT);
    test_image cpu_pixels = test_image_create(WIDTH, HEIGHT, subresource);
    image_desc.pixels = cpu_pixels.pixels;
    txf_image *cpu_image = txf_image_create(cpu, &image_desc, &error);
    txf_copy_options options = {.routes = test->route};
    ASSERT_OK(txf_copy(image, cpu_image, &options, &error));
    expect_texture_pixels(application, desc.texture, subresource, cpu_pixels);

    test_image updated_pixels = test_image_create(WIDTH, HEIGHT, 99);
    ID3D11DeviceContext_UpdateSubresource(application->context, AS_RESOURCE(desc.texture),
                                          subresource, nullptr, updated_pixels.pixels, 4 * WIDTH,
                                          0);
    ASSERT_OK(txf_copy(cpu_image, image, &options, &error));
    expect_pixels(cpu_pixels, updated_pixels, UINT32_MAX);
    txf_image_destroy(cpu_image);
    txf_image_destroy(image);
    test_image_free(updated_pixels);
    test_image_free(cpu_pixels);
    COM_RELEASE(desc.texture);
}

static void test_wrapped_texture_preserves_bits(const test_case *test)
{
    static const struct {
        DXGI_FORMAT native;
        UINT bind_flags;
        txf_format format;
    } cases[] = {
        {DXGI_FORMAT_R8G8B8A8_UNORM, 0, 0},
        {DXGI_FORMAT_B8G8R8A8_UNORM, D3D11_BIND_SHADER_RESOURCE, 0},
        {DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, D3D11_BIND_RENDER_TARGET, 0},
        {DXGI_FORMAT_R8G8B8A8_TYPELESS, D3D11_BIND_UNORDERED_ACCESS, TXF_FORMAT_RGBA8_SRGB},
        {DXGI_FORMAT_R32_TYPELESS, D3D11_BIND_SHADER_RESOURCE, TXF_FORMAT_R32F}};
    require_route(test);
    d3d11_application application = open_application(0, D3D_FEATURE_LEVEL_11_0);
    ASSERT(application.device && txf_d3d11_device(application.device) == application.handle &&
           !txf_d3d11_device(cpu));
    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        D3D11_TEXTURE2D_DESC desc = {WIDTH, HEIGHT, .Format = cases[i].native,
                                     .BindFlags = cases[i].bind_flags};
        expect_upload_and_download(
            test, &application,
            (txf_d3d11_image_desc){create_texture(&application, desc, nullptr),
                                   .format = cases[i].format},
            0);
    }
    D3D11_TEXTURE2D_DESC array_desc = {2 * WIDTH + 1,
                                       2 * HEIGHT,
                                       3,
                                       4,
                                       DXGI_FORMAT_R8G8B8A8_UNORM,
                                       .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    expect_upload_and_download(
        test, &application,
        (txf_d3d11_image_desc){create_texture(&application, array_desc, nullptr), 1, .layer = 2},
        7);
    close_application(&application);
}

/* The source is the application's render target, which Direct3D lets no shader read while it is
 * bound. */
static void test_send_preserves_context_state(const test_case *test)
{
    require_route(test);
    d3d11_application application = open_application(0, D3D_FEATURE_LEVEL_11_0);
    D3D11_TEXTURE2D_DESC desc = {WIDTH, HEIGHT, .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                 .BindFlags =
                                     D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE};
    ID3D11Texture2D *textures[] = {create_texture(&application, desc, nullptr),
                                   create_texture(&application, desc, nullptr)};
    ID3D11RenderTargetView *targets[2] = {};
    ID3D11ShaderResourceView *sources[2] = {};
    ID3D11Device_CreateRenderTargetView(application.handle, AS_RESOURCE(textures[0]), nullptr,
                                        &targets[0]);
    ID3D11Device_CreateShaderResourceView(application.handle, AS_RESOURCE(textures[1]), nullptr,
                                          &sources[0]);
    ID3D11DeviceContext_OMSetRenderTargets(application.context, 1, targets, nullptr);
    ID3D11DeviceContext_CSSetShaderResources(application.context, 0, 1, sources);
    txf_image *image =
        txf_d3d11_wrap(application.device, &(txf_d3d11_image_desc){.texture = textures[0]}, &error);
    txf_stream *stream = open_stream(test, (txf_stream_desc){application.device, .to = cpu});
    test_image expected = test_image_create(WIDTH, HEIGHT, 1);
    for (uint32_t red = 1; red <= 3; red++) { /* All frames are queued before any is read. */
        ID3D11DeviceContext_ClearRenderTargetView(application.context, targets[0],
                                                  ((float[]){(float)red / 255, 0, 1, 1}));
        ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    }
    for (uint32_t red = 1; red <= 3; red++) {
        for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++)
            expected.pixels[i] = 0xFFFF0000 | red;
        expect_frame(stream, expected);
    }
    ID3D11DeviceContext_OMGetRenderTargets(application.context, 1, &targets[1], nullptr);
    ID3D11DeviceContext_CSGetShaderResources(application.context, 0, 1, &sources[1]);
    ASSERT(targets[1] == targets[0] && sources[1] == sources[0]);
    txf_stream_close(stream);
    txf_image_destroy(image);
    for (size_t i = 0; i < 2; i++) {
        COM_RELEASE(targets[i]);
        COM_RELEASE(sources[i]);
        COM_RELEASE(textures[i]);
    }
    test_image_free(expected);
    close_application(&application);
}

static void test_feature_level_10_supports_only_staged(const test_case *test)
{
    d3d11_application application = open_application(0, D3D_FEATURE_LEVEL_10_1);
    D3D11_TEXTURE2D_DESC desc = {WIDTH, HEIGHT, .Format = DXGI_FORMAT_B8G8R8A8_UNORM};
    expect_upload_and_download(
        test, &application,
        (txf_d3d11_image_desc){.texture = create_texture(&application, desc, nullptr)}, 0);
    ASSERT_ERROR(
        !txf_stream_open(&(txf_stream_desc){application.device, cpu, .routes = TXF_ROUTE_PACKED},
                         &error),
        TXF_ERROR_UNSUPPORTED, " lacks ");
    close_application(&application);
}

static ID3D11DeviceVtbl driver_functions;

static HRESULT WINAPI check_format_without_bgra_stores(ID3D11Device *device, DXGI_FORMAT format,
                                                       UINT *support)
{
    HRESULT status = driver_functions.CheckFormatSupport(device, format, support);
    if (format == DXGI_FORMAT_B8G8R8A8_UNORM)
        *support &= ~(UINT)D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW;
    return status;
}

static HRESULT WINAPI create_texture_without_bgra_stores(ID3D11Device *device,
                                                         const D3D11_TEXTURE2D_DESC *desc,
                                                         const D3D11_SUBRESOURCE_DATA *data,
                                                         ID3D11Texture2D **texture)
{
    if (desc->Format == DXGI_FORMAT_B8G8R8A8_UNORM &&
        (desc->BindFlags & D3D11_BIND_UNORDERED_ACCESS))
        return E_INVALIDARG;
    return driver_functions.CreateTexture2D(device, desc, data, texture);
}

static HRESULT WINAPI create_view_without_bgra_stores(ID3D11Device *device,
                                                      ID3D11Resource *resource,
                                                      const D3D11_UNORDERED_ACCESS_VIEW_DESC *desc,
                                                      ID3D11UnorderedAccessView **view)
{
    if (desc && desc->Format == DXGI_FORMAT_B8G8R8A8_UNORM)
        return E_INVALIDARG;
    return driver_functions.CreateUnorderedAccessView(device, resource, desc, view);
}

/* Wine has one function table for all versions of the device interface. */
static void replace_device_functions(ID3D11Device *device, const ID3D11DeviceVtbl *functions)
{
    DWORD protection = 0;
    void *table = (void *)device->lpVtbl;
    ASSERT(VirtualProtect(table, sizeof *functions, PAGE_EXECUTE_READWRITE, &protection));
    memcpy(table, functions, sizeof *functions);
    ASSERT(VirtualProtect(table, sizeof *functions, protection, &protection));
}

/* An R32_UINT view of a BGRA texture has blue in its low byte. Wine's GL renderer stores BGRA as
 * RGBA, so there it has red. Wine has BGRA stores, so only this test meets that fault. */
static bool does_cast_swap_channels(const d3d11_application *application)
{
    D3D11_TEXTURE2D_DESC desc = {1, 1, .Format = DXGI_FORMAT_B8G8R8A8_TYPELESS,
                                 .BindFlags = D3D11_BIND_UNORDERED_ACCESS};
    ID3D11Texture2D *texture = create_texture(application, desc, nullptr);
    ID3D11UnorderedAccessView *view = nullptr;
    D3D11_UNORDERED_ACCESS_VIEW_DESC view_desc = {DXGI_FORMAT_R32_UINT,
                                                  D3D11_UAV_DIMENSION_TEXTURE2D, .Texture2D = {}};
    ASSERT(ID3D11Device_CreateUnorderedAccessView(application->handle, AS_RESOURCE(texture),
                                                  &view_desc, &view) == S_OK);
    ID3D11DeviceContext_ClearUnorderedAccessViewUint(application->context, view, (UINT[4]){0xFF});
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11Texture2D *staging = map_texture_copy(application, texture, 0, 1, 1, &mapped);
    bool swaps_channels = *(const uint8_t *)mapped.pData == 0;
    ID3D11DeviceContext_Unmap(application->context, AS_RESOURCE(staging), 0);
    COM_RELEASE(staging);
    COM_RELEASE(view);
    COM_RELEASE(texture);
    return swaps_channels;
}

static void test_packed_needs_no_bgra_stores(const test_case *test)
{
    d3d11_application application = open_application(0, D3D_FEATURE_LEVEL_11_0);
    txf_device_close(application.device);
    ID3D11DeviceVtbl functions = driver_functions = *application.handle->lpVtbl;
    functions.CheckFormatSupport = check_format_without_bgra_stores;
    functions.CreateTexture2D = create_texture_without_bgra_stores;
    functions.CreateUnorderedAccessView = create_view_without_bgra_stores;
    replace_device_functions(application.handle, &functions);
    application.device = txf_d3d11_adopt(application.handle, &debug_options, &error);
    D3D11_TEXTURE2D_DESC rgba_desc = {WIDTH, HEIGHT, .Format = DXGI_FORMAT_R8G8B8A8_UNORM};
    expect_upload_and_download(
        test, &application,
        (txf_d3d11_image_desc){.texture = create_texture(&application, rgba_desc, nullptr)}, 0);

    test_image pixels = test_image_create(WIDTH, HEIGHT, 1);
    test_image expected = test_image_clone(pixels, false, false);
    bool swaps_channels = does_cast_swap_channels(&application);
    for (size_t i = 0; swaps_channels && i < (size_t)WIDTH * HEIGHT; i++) {
        uint32_t pixel = expected.pixels[i];
        expected.pixels[i] = (pixel & 0xFF00FF00) | (pixel >> 16 & 0xFF) | (pixel & 0xFF) << 16;
    }
    txf_image_desc desc = {.width = WIDTH, .height = HEIGHT, .format = TXF_FORMAT_BGRA8};
    txf_image *image = txf_image_create(application.device, &desc, &error);
    desc.pixels = pixels.pixels;
    txf_image *cpu_image = txf_image_create(cpu, &desc, &error);
    txf_copy_options options = {.routes = test->route};
    ASSERT_OK(txf_copy(image, cpu_image, &options, &error));
    expect_texture_pixels(&application, txf_d3d11_texture(image), 0, expected);
    memset(pixels.pixels, 0, sizeof(uint32_t[HEIGHT][WIDTH]));
    ASSERT_OK(txf_copy(cpu_image, image, &options, &error));
    expect_pixels(pixels, expected, UINT32_MAX);
    txf_image_destroy(cpu_image);
    txf_image_destroy(image);
    test_image_free(expected);
    test_image_free(pixels);
    replace_device_functions(application.handle, &driver_functions);
    close_application(&application);
}

static void expect_wrap_error(const d3d11_application *application, D3D11_TEXTURE2D_DESC native,
                              txf_d3d11_image_desc desc, txf_device *device,
                              const char *expected_message)
{
    desc.texture = create_texture(application, native, nullptr);
    ASSERT(!txf_d3d11_wrap(device, &desc, &error) && strstr(error.message, expected_message));
    COM_RELEASE(desc.texture);
}

static void test_invalid_arguments_report_cause(const test_case *test)
{
    d3d11_application application =
        open_application(D3D11_CREATE_DEVICE_SINGLETHREADED, D3D_FEATURE_LEVEL_11_0);
    /* Wine does not report the creation flags. */
    if (ID3D11Device_GetCreationFlags(application.handle))
        ASSERT_ERROR(!application.device, TXF_ERROR_UNSUPPORTED, "SINGLETHREADED");
    close_application(&application);
    application = open_application(0, D3D_FEATURE_LEVEL_11_0);
    D3D11_TEXTURE2D_DESC native = {8, 8, .Format = DXGI_FORMAT_R8G8B8A8_UNORM};
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){}, cpu, "a d3d11 device");
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){}, test->from->source,
                      "another ID3D11Device");
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){.level = 1}, application.device,
                      "level=1 or layer=0 is out of range");
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){.format = TXF_FORMAT_BGRA8},
                      application.device, "not compatible with bgra8");
    native.Format = DXGI_FORMAT_R8G8B8A8_TYPELESS;
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){}, application.device,
                      "typeless");
    native.Usage = D3D11_USAGE_STAGING;
    native.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    expect_wrap_error(&application, native, (txf_d3d11_image_desc){}, application.device, "usage");
    close_application(&application);
}

static void test_linux_only_features_report_cause(const test_case *test)
{
    ASSERT_ERROR(!txf_stream_open(&(txf_stream_desc){cpu, .share = "a"}, &error),
                 TXF_ERROR_UNSUPPORTED, "only on Linux");
    txf_stream_desc desc = {test->from->source, test->to->sink, .routes = TXF_ROUTE_SHARED};
    ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED, "only on Linux");
}

static uint32_t read_token(const unsigned char *bytes, size_t offset)
{
    uint32_t token = 0;
    memcpy(&token, bytes + offset, sizeof token);
    return token;
}

/* Returns the offset of the SHDR or SHEX chunk of the DXBC container `bytecode`. */
static size_t find_shader_chunk(const unsigned char *bytecode)
{
    constexpr size_t CHUNK_COUNT_OFFSET = 28;
    for (size_t i = 1;; i++) {
        ASSERT(i <= read_token(bytecode, CHUNK_COUNT_OFFSET));
        size_t offset = read_token(bytecode, CHUNK_COUNT_OFFSET + 4 * i);
        if (memcmp(bytecode + offset, "SH", 2) == 0)
            return offset;
    }
}

static void expect_unconditional_barriers(const unsigned char *bytecode)
{
    enum {
        ENDIF = 21,
        ENDLOOP = 22,
        ENDSWITCH = 23,
        IF = 31,
        LOOP = 48,
        CUSTOMDATA = 53,
        RET = 62,
        RETC = 63,
        SWITCH = 76,
        SYNC = 190
    };
    const unsigned char *program = bytecode + find_shader_chunk(bytecode) + 8;
    int nesting_depth = 0;
    int barrier_count = 0;
    bool may_have_returned = false;
    /* Token 0 is the version, and token 1 is the number of tokens. */
    for (size_t i = 2; i < read_token(program, 4);) {
        uint32_t token = read_token(program, 4 * i);
        uint32_t opcode = token & 0x7FF;
        nesting_depth += opcode == IF || opcode == LOOP || opcode == SWITCH;
        nesting_depth -= opcode == ENDIF || opcode == ENDLOOP || opcode == ENDSWITCH;
        may_have_returned |= opcode == RET || opcode == RETC;
        barrier_count += opcode == SYNC;
        ASSERT(opcode != SYNC || (nesting_depth == 0 && !may_have_returned));
        i += opcode == CUSTOMDATA ? read_token(program, 4 * (i + 1)) : token >> 24 & 0x7F;
    }
    ASSERT(nesting_depth == 0 && barrier_count > 0);
}

/* Direct3D forbids a barrier in varying flow control, but neither vkd3d nor Wine checks that. */
static void test_kernel_barriers_are_unconditional(const test_case *)
{
    const unsigned char *kernels[] = {pack_0, pack_1, unpack_0, unpack_1};
    for (size_t i = 0; i < TXF_COUNT(kernels); i++)
        expect_unconditional_barriers(kernels[i]);
}

static void test_device_exists(const test_case *)
{
    ASSERT(find_test_device(TXF_API_D3D11));
}

void register_d3d11_tests(void)
{
    const test_device *d3d11 = find_test_device(TXF_API_D3D11);
    add_test("d3d11/device_exists", test_device_exists, (test_case){});
    add_test("d3d11/kernel_barriers_are_unconditional", test_kernel_barriers_are_unconditional,
             (test_case){});
    if (!d3d11)
        return;
    test_case test = {d3d11, d3d11, TXF_ROUTE_PACKED};
    for (; test.route; test.route >>= 1) {
        add_test("d3d11/wrapped_texture_preserves_bits", test_wrapped_texture_preserves_bits, test);
        add_test("d3d11/send_preserves_context_state", test_send_preserves_context_state, test);
    }
    add_test("d3d11/feature_level_10_supports_only_staged",
             test_feature_level_10_supports_only_staged, test);
    add_test("d3d11/packed_needs_no_bgra_stores", test_packed_needs_no_bgra_stores,
             (test_case){d3d11, d3d11, TXF_ROUTE_PACKED});
    add_test("d3d11/invalid_arguments_report_cause", test_invalid_arguments_report_cause, test);
    add_test("d3d11/linux_only_features_report_cause", test_linux_only_features_report_cause, test);
}
