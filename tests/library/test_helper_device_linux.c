/* The devices that texferry opens internally, on the same GPU as the application's. */
#include "registry/helper_device.h"
#include "support/harness.h"

#include <stdlib.h>

static void test_opens_without_validation_layer(const test_case *test)
{
    const char *path = getenv("VK_LAYER_PATH");
    char *previous_path = path ? strdup(path) : nullptr;
    txf_device *helper = nullptr;
    setenv("VK_LAYER_PATH", "/nonexistent", true);
    txf_result result =
        txf_open_device_on_same_gpu(test->from->source, TXF_API_VULKAN, &helper, &error);
    if (previous_path)
        setenv("VK_LAYER_PATH", previous_path, true);
    else
        unsetenv("VK_LAYER_PATH");
    free(previous_path);
    ASSERT(result == TXF_OK && !helper->options.debug);
    txf_device_close(helper);
}

void register_helper_device_tests(void)
{
    const test_device *vulkan = find_test_device(TXF_API_VULKAN);
    if (vulkan)
        add_test("helper_device/opens_without_validation_layer",
                 test_opens_without_validation_layer, (test_case){vulkan, vulkan, TXF_ROUTE_AUTO});
}
