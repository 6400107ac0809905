/* Tests that need the fake CUDA runtime: peer access between two GPUs, and driver failures. */
#include "fakes/cuda/fake_cuda.h"
#include "registry/enumerate.h"
#include "registry/helper_device.h"
#include "support/test_image.h"

#include <cuda_runtime_api.h>

constexpr size_t STATUS_CAPACITY = 256;

/* Sends a frame between newly opened devices, and returns the route that the stream selected.
 * `peer_status` receives the text of txf_stream_explain for the route `peer`. */
static txf_route send_frame(const char *from_name, const char *to_name,
                            char peer_status[STATUS_CAPACITY])
{
    int allocation_count = get_fake_allocation_count();
    txf_stream_desc desc = {.from = txf_device_open(from_name, nullptr, &error),
                            .to = txf_device_open(to_name, nullptr, &error)};
    txf_stream *stream = txf_stream_open(&desc, &error);
    ASSERT(stream);
    test_image expected = test_image_create(300, 70, 1);
    txf_image *image = upload_test_image(desc.from, expected, TXF_FORMAT_RGBA8);
    txf_route route = expect_delivery(stream, image, expected).route;
    txf_stream_explain(stream, TXF_ROUTE_PEER, peer_status, STATUS_CAPACITY);
    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_device_close(desc.from);
    txf_device_close(desc.to);
    test_image_free(expected);
    ASSERT(get_fake_allocation_count() == allocation_count && cudaGetLastError() == cudaSuccess);
    return route;
}

/* Sends a frame from cuda:0 to cuda:1 and back, with the fake in `state`. A null reason means
 * that the direction must use the route `peer`. Otherwise it must not, and its explanation must
 * contain the reason. */
static void expect_routes(fake_cuda_state state, const char *forward_reason,
                          const char *backward_reason)
{
    fake_cuda_state previous_state = fake_cuda;
    char peer_status[2][STATUS_CAPACITY];
    fake_cuda = state;
    fake_cuda.driver_version = previous_state.driver_version;
    txf_route routes[] = {send_frame("cuda:0", "cuda:1", peer_status[0]),
                          send_frame("cuda:1", "cuda:0", peer_status[1])};
    fake_cuda = previous_state;
    ASSERT(forward_reason ? routes[0] != TXF_ROUTE_PEER && strstr(peer_status[0], forward_reason)
                          : routes[0] == TXF_ROUTE_PEER);
    ASSERT(backward_reason ? routes[1] != TXF_ROUTE_PEER && strstr(peer_status[1], backward_reason)
                           : routes[1] == TXF_ROUTE_PEER);
}

static void test_peer_route_is_used_with_access_off_or_on(const test_case *)
{
    expect_routes((fake_cuda_state){}, nullptr, nullptr);
    expect_routes((fake_cuda_state){.is_peer_access_enabled = {{false, true}, {true, false}}},
                  nullptr, nullptr);
}

static void test_denied_peer_access_falls_back(const test_case *)
{
    expect_routes((fake_cuda_state){.is_peer_access_denied = {{false, true}, {true, false}}},
                  "no peer access", "no peer access");
}

static void test_one_way_peer_access_is_used_one_way(const test_case *)
{
    expect_routes((fake_cuda_state){.is_peer_access_denied[0][1] = true}, nullptr,
                  "cuda:0 has no peer access to cuda:1");
}

static void test_peer_corruption_is_detected(const test_case *)
{
    expect_routes((fake_cuda_state){.corrupts_peer_reads[1][0] = true}, "wrong pixels", nullptr);
}

static void test_current_device_is_preserved(const test_case *)
{
    char peer_status[STATUS_CAPACITY];
    int device = 0;
    cudaSetDevice(1);
    send_frame("cuda:0", "cpu", peer_status);
    cudaGetDevice(&device);
    cudaSetDevice(0);
    ASSERT(device == 1);
}

/* The device is the first of its API, so a match by index would give cuda:0. */
static void test_helper_is_matched_by_uuid(const test_case *)
{
    txf_device *device = txf_device_open("cpu", nullptr, &error);
    ASSERT(device);
    txf_device_info info = *txf_device_get_info(device);
    txf_caps caps = device->caps;
    memcpy(info.uuid, "fake GPU B", sizeof "fake GPU B");
    txf_device_override_caps(device, &info, &caps);
    txf_device *helper = nullptr;
    ASSERT_OK(txf_get_helper_device(device, TXF_HELPER_PEER, &helper, &error));
    assert_string_equal(txf_device_get_info(helper)->name, "cuda:1");
    txf_device_close(device);
}

static void test_illegal_address_loses_device(const test_case *)
{
    txf_stream_desc desc = {.from = txf_device_open("cuda", nullptr, &error), .to = cpu};
    txf_stream *stream = txf_stream_open(&desc, &error);
    txf_image *image =
        txf_image_create(desc.from, &(txf_image_desc){.width = 9, .height = 9}, &error);
    txf_frame frame;
    fake_cuda.has_faulted = true;
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    txf_result result = txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error);
    fake_cuda.has_faulted = false;
    ASSERT_ERROR(result != TXF_OK, TXF_ERROR_DEVICE_LOST, "illegal memory access");
    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_device_close(desc.from);
}

static void test_missing_or_old_driver_is_reported(const test_case *)
{
    txf_device_info_list list;
    for (int version = 0; version <= 10020; version += 10020) {
        fake_cuda.driver_version = version;
        txf_enumerate_devices(TXF_API_CUDA, &list);
        fake_cuda.driver_version = CUDART_VERSION;
        ASSERT(strstr(list.devices[0].problem,
                      version ? "too old: it has CUDA 10.2" : "no NVIDIA driver"));
    }
}

void register_fake_cuda_tests(void)
{
    add_test("fake_cuda/peer_route_is_used_with_access_off_or_on",
             test_peer_route_is_used_with_access_off_or_on, (test_case){});
    add_test("fake_cuda/denied_peer_access_falls_back", test_denied_peer_access_falls_back,
             (test_case){});
    add_test("fake_cuda/one_way_peer_access_is_used_one_way",
             test_one_way_peer_access_is_used_one_way, (test_case){});
    add_test("fake_cuda/peer_corruption_is_detected", test_peer_corruption_is_detected,
             (test_case){});
    add_test("fake_cuda/current_device_is_preserved", test_current_device_is_preserved,
             (test_case){});
    add_test("fake_cuda/helper_is_matched_by_uuid", test_helper_is_matched_by_uuid, (test_case){});
    add_test("fake_cuda/illegal_address_loses_device", test_illegal_address_loses_device,
             (test_case){});
    add_test("fake_cuda/missing_or_old_driver_is_reported", test_missing_or_old_driver_is_reported,
             (test_case){});
}
