/* The CUDA functions, in a build without the CUDA back end. */
#include "support/raw_image.h"
#include "support/test_image.h"

#include <texferry/cuda.h>

static const char REASON[] = "without the CUDA toolkit";

static void test_stubs_reject_open_and_adopt(const test_case *)
{
    ASSERT_ERROR(!txf_device_open("cuda", nullptr, &error), TXF_ERROR_NOT_FOUND, REASON);
    ASSERT_ERROR(!txf_cuda_adopt(nullptr, nullptr, &error), TXF_ERROR_UNSUPPORTED, REASON);
    ASSERT(!find_test_device(TXF_API_CUDA));
}

static void test_stubs_reject_wrap_and_return_no_handles(const test_case *)
{
    uint32_t pixel = 0;
    txf_cuda_image_desc desc = {.pointer = &pixel, .width = 1, .height = 1};
    ASSERT_ERROR(!txf_cuda_wrap(cpu, &desc, &error), TXF_ERROR_UNSUPPORTED, REASON);
    ASSERT(!txf_cuda_get_context(cpu));
    txf_image *image = raw_image_create((txf_image_desc){.width = 1, .height = 1}, 1);
    ASSERT(!txf_cuda_pointer(image));
    txf_image_destroy(image);
}

void register_cuda_tests(void)
{
    add_test("cuda/stubs_reject_open_and_adopt", test_stubs_reject_open_and_adopt, (test_case){});
    add_test("cuda/stubs_reject_wrap_and_return_no_handles",
             test_stubs_reject_wrap_and_return_no_handles, (test_case){});
}
