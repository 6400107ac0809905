/* Replaces test_fake_cuda.c in the program that has the real CUDA runtime, or none. */
#include "support/suites.h"

void register_fake_cuda_tests(void)
{
}
