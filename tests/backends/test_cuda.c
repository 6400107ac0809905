/* The CUDA back end on an application's stream. The tests write and read pixels with CUDA's own
 * functions. */
#include "format/format.h"
#include "support/raw_image.h"
#include "support/test_image.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <texferry/cuda.h>

#define ASSERT_CUDA_OK(call) ASSERT((call) == cudaSuccess)

constexpr uint32_t WIDTH = 149;
constexpr uint32_t HEIGHT = 37;
/* The value of the bytes around a tensor's rows, which the library must not write. */
constexpr uint8_t GUARD_BYTE = 0xA5;

typedef struct cuda_fixture {
    cudaStream_t stream;
    txf_device *device;
    txf_stream *outbound, *inbound; /* To and from the test case's other device. */
} cuda_fixture;

static cuda_fixture open_fixture(const test_case *test)
{
    cuda_fixture fixture = {};
    txf_cuda_context context = *txf_cuda_get_context(test->from->source);
    ASSERT_CUDA_OK(cudaSetDevice(context.device));
    ASSERT_CUDA_OK(cudaStreamCreateWithFlags(&fixture.stream, cudaStreamNonBlocking));
    context.stream = fixture.stream;
    fixture.device = txf_cuda_adopt(&context, &debug_options, &error);
    ASSERT(fixture.device);
    fixture.outbound = open_stream(test, (txf_stream_desc){.from = fixture.device});
    fixture.inbound =
        open_stream(test, (txf_stream_desc){.from = test->to->source, .to = fixture.device});
    return fixture;
}

static void close_fixture(cuda_fixture *fixture)
{
    txf_stream_close(fixture->outbound);
    txf_stream_close(fixture->inbound);
    txf_device_close(fixture->device);
    ASSERT_CUDA_OK(cudaGetLastError());
    ASSERT_CUDA_OK(cudaStreamDestroy(fixture->stream));
}

/* Sends the pixels of `expected` from the other device, and receives them into `target`.  */
static void receive_image(const cuda_fixture *fixture, const test_case *test, txf_image *target,
                          txf_image *expected)
{
    txf_frame frame;
    txf_image *remote_image = raw_image_upload(test->to->source, expected);
    ASSERT_OK(txf_stream_send(fixture->inbound, remote_image, nullptr, TEST_TIMEOUT_MS, &error));
    ASSERT_OK(txf_stream_acquire(fixture->inbound, &frame, &(txf_acquire_options){.into = target},
                                 TEST_TIMEOUT_MS, &error));
    txf_stream_release(fixture->inbound);
    txf_image_destroy(remote_image);
}

/* The address and the pitch are odd, as those of a slice of a tensor may be. */
static void test_unaligned_tensor_sends_and_receives(const test_case *test)
{
    static const txf_format formats[] = {TXF_FORMAT_RGB8, TXF_FORMAT_RGBA8, TXF_FORMAT_R8,
                                         TXF_FORMAT_RGBA16F};
    cuda_fixture fixture = open_fixture(test);
    for (size_t i = 0; i < TXF_COUNT(formats); i++) {
        txf_image *expected =
            raw_image_create((txf_image_desc){WIDTH, HEIGHT, .format = formats[i]}, i);
        const txf_image_desc *host_desc = txf_image_get_desc(expected);
        size_t pitch = host_desc->pitch + 3;
        size_t size = 1 + pitch * HEIGHT;
        void *memory = nullptr;
        ASSERT_CUDA_OK(cudaMalloc(&memory, size));
        txf_cuda_image_desc desc = {(char *)memory + 1, pitch, .width = WIDTH, .height = HEIGHT,
                                    .format = formats[i]};
        txf_image *image = txf_cuda_wrap(fixture.device, &desc, &error);
        ASSERT(image && txf_cuda_pointer(image) == desc.pointer);
        ASSERT_CUDA_OK(cudaMemsetAsync(memory, GUARD_BYTE, size, fixture.stream));
        ASSERT_CUDA_OK(cudaMemcpy2DAsync(desc.pointer, pitch, host_desc->pixels, host_desc->pitch,
                                         host_desc->pitch, HEIGHT, cudaMemcpyDefault,
                                         fixture.stream));
        expect_raw_delivery(fixture.outbound, image, expected);

        raw_image_randomize(expected, i + 10);
        receive_image(&fixture, test, image, expected);
        static uint8_t actual[1 + (8 * WIDTH + 3) * HEIGHT];
        ASSERT_CUDA_OK(cudaMemcpyAsync(actual, memory, size, cudaMemcpyDefault, fixture.stream));
        ASSERT_CUDA_OK(cudaStreamSynchronize(fixture.stream));
        for (size_t y = 0; y < HEIGHT; y++) {
            ASSERT(actual[y * pitch] == GUARD_BYTE &&
                   actual[1 + y * pitch + host_desc->pitch] == GUARD_BYTE);
            assert_memory_equal(actual + 1 + y * pitch,
                                (char *)host_desc->pixels + y * host_desc->pitch, host_desc->pitch);
        }
        txf_image_destroy(image);
        txf_image_destroy(expected);
        ASSERT_CUDA_OK(cudaFree(memory));
    }
    close_fixture(&fixture);
}

static void test_array_layer_sends_and_receives(const test_case *test)
{
    cuda_fixture fixture = open_fixture(test);
    for (int channel_bits = 8; channel_bits <= 32; channel_bits *= 4) {
        struct cudaChannelFormatDesc channels = {channel_bits, channel_bits, channel_bits,
                                                 channel_bits, cudaChannelFormatKindUnsigned};
        txf_cuda_image_desc desc = {.layer = 2,
                                    .width = WIDTH,
                                    .height = HEIGHT,
                                    .format =
                                        channel_bits == 8 ? TXF_FORMAT_BGRA8 : TXF_FORMAT_BC7};
        txf_rect blocks = txf_format_to_blocks(desc.format, (txf_rect){0, 0, WIDTH, HEIGHT});
        cudaArray_t array = nullptr;
        ASSERT_CUDA_OK(cudaMalloc3DArray(&array, &channels,
                                         (struct cudaExtent){blocks.width, blocks.height, 3},
                                         cudaArrayLayered));
        desc.array = array;
        txf_image *image = txf_cuda_wrap(fixture.device, &desc, &error);
        ASSERT(image);
        txf_image *expected = raw_image_create(*txf_image_get_desc(image), 1);
        txf_image *actual = raw_image_create(*txf_image_get_desc(image), 2);
        receive_image(&fixture, test, image, expected);
        const txf_image_desc *host_desc = txf_image_get_desc(actual);
        struct cudaMemcpy3DParms copy = {
            .srcArray = array,
            .srcPos.z = 2,
            .dstPtr = {host_desc->pixels, host_desc->pitch, host_desc->pitch, blocks.height},
            .extent = {blocks.width, blocks.height, 1},
            .kind = cudaMemcpyDefault};
        ASSERT_CUDA_OK(cudaMemcpy3DAsync(&copy, fixture.stream));
        ASSERT_CUDA_OK(cudaStreamSynchronize(fixture.stream));
        expect_raw_image(actual, expected);
        expect_raw_delivery(fixture.outbound, image, expected);

        desc.layer = 3;
        ASSERT_ERROR(!txf_cuda_wrap(fixture.device, &desc, &error), TXF_ERROR_INVALID,
                     "no layer 3");
        desc.format = TXF_FORMAT_R8;
        ASSERT_ERROR(!txf_cuda_wrap(fixture.device, &desc, &error), TXF_ERROR_INVALID,
                     "the array is");
        txf_image_destroy(actual);
        txf_image_destroy(expected);
        txf_image_destroy(image);
        ASSERT_CUDA_OK(cudaFreeArray(array));
    }
    close_fixture(&fixture);
}

static void test_wrap_rejects_host_memory(const test_case *test)
{
    uint32_t pixel = 0;
    if (!test->from) {
        ASSERT_ERROR(!txf_device_open("cuda", nullptr, &error), TXF_ERROR_NOT_FOUND,
                     "the devices are cpu");
        skip_test("%s", error.message);
    }
    txf_cuda_image_desc desc = {&pixel, .width = 1, .height = 1};
    ASSERT_ERROR(!txf_cuda_wrap(test->from->source, &desc, &error), TXF_ERROR_INVALID,
                 "cpu device");
}

void register_cuda_tests(void)
{
    const test_device *cuda = find_test_device(TXF_API_CUDA);
    add_test("cuda/wrap_rejects_host_memory", test_wrap_rejects_host_memory,
             (test_case){.from = cuda});
    for (size_t i = 0; cuda && i < test_device_count; i++) {
        for (uint32_t route = 1; txf_route_name((txf_route)route); route *= 2) {
            test_case test = {cuda, &test_devices[i], (txf_route)route};
            if (test_devices[i].is_unmodified && is_route_expected(&test)) {
                add_test("cuda/unaligned_tensor_sends_and_receives",
                         test_unaligned_tensor_sends_and_receives, test);
                add_test("cuda/array_layer_sends_and_receives", test_array_layer_sends_and_receives,
                         test);
            }
        }
    }
}
