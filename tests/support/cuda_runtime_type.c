/* Each test program compiles this file with its own value of HAS_FAKE_CUDA_RUNTIME. */
#include "support/test_devices.h"

const bool has_fake_cuda_runtime = HAS_FAKE_CUDA_RUNTIME;
