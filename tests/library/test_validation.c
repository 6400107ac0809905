/* The other tests rely on Vulkan validation and GL debug output, so these provoke a message. */
#include "support/gl_calls.h"
#include "support/harness.h"

#include <stdatomic.h>
#include <texferry/gl.h>
#include <texferry/vulkan.h>

static void count_message(void *message_count, const char *)
{
    ++*(atomic_uint *)message_count;
}

static txf_device *open_counting_device(const test_case *test, atomic_uint *message_count)
{
    txf_device_options options = {.log = count_message, .log_user = message_count, .debug = true};
    txf_device *device = txf_device_open(test->from->name, &options, &error);
    ASSERT(device && *message_count == 0);
    return device;
}

static txf_device *open_validated_vulkan_device(const test_case *test, atomic_uint *message_count)
{
    if (!debug_options.debug)
        skip_test("Vulkan's validation layer is not installed");
    return open_counting_device(test, message_count);
}

static void test_invalid_vulkan_call_is_logged(const test_case *test)
{
    atomic_uint message_count = 0;
    txf_device *device = open_validated_vulkan_device(test, &message_count);
    VkDevice handle = txf_vulkan_get_context(device)->device;
    /* `flags` is reserved and must be 0. Drivers ignore it. */
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .flags = 1};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    if (vkCreateSemaphore(handle, &info, nullptr, &semaphore) == VK_SUCCESS)
        vkDestroySemaphore(handle, semaphore, nullptr);
    txf_device_close(device);
    ASSERT(message_count > 0);
}

static VkDeviceMemory bind_buffer_memory(VkDevice device, VkBuffer buffer)
{
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device, buffer, &requirements);
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = requirements.size};
    while (!(requirements.memoryTypeBits >> info.memoryTypeIndex & 1))
        info.memoryTypeIndex++;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    ASSERT(vkAllocateMemory(device, &info, nullptr, &memory) == VK_SUCCESS);
    ASSERT(vkBindBufferMemory(device, buffer, memory, 0) == VK_SUCCESS);
    return memory;
}

/* Two writes with no barrier are valid to record, so only synchronization validation reports them.
 * They are never submitted. */
static void test_vulkan_hazard_is_logged(const test_case *test)
{
    atomic_uint message_count = 0;
    txf_device *device = open_validated_vulkan_device(test, &message_count);
    const txf_vulkan_context *context = txf_vulkan_get_context(device);
    VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = 256,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    ASSERT(vkCreateBuffer(context->device, &buffer_info, nullptr, &buffer) == VK_SUCCESS);
    VkDeviceMemory memory = bind_buffer_memory(context->device, buffer);
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = context->queue_family};
    VkCommandBufferAllocateInfo allocate_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    ASSERT(vkCreateCommandPool(context->device, &pool_info, nullptr, &allocate_info.commandPool) ==
           VK_SUCCESS);
    ASSERT(vkAllocateCommandBuffers(context->device, &allocate_info, &commands) == VK_SUCCESS);
    ASSERT(vkBeginCommandBuffer(commands, &begin_info) == VK_SUCCESS);

    vkCmdFillBuffer(commands, buffer, 0, buffer_info.size, 1);
    unsigned count_before_hazard = message_count;
    vkCmdFillBuffer(commands, buffer, 0, buffer_info.size, 2);
    unsigned count_after_hazard = message_count;

    vkDestroyCommandPool(context->device, allocate_info.commandPool, nullptr);
    vkDestroyBuffer(context->device, buffer, nullptr);
    vkFreeMemory(context->device, memory, nullptr);
    txf_device_close(device);
    ASSERT(count_before_hazard == 0 && count_after_hazard > 0);
}

static void call_with_invalid_enum(void *)
{
    glEnable(GL_NONE);
    glGetError();
}

static void test_invalid_gl_call_is_logged(const test_case *test)
{
    atomic_uint message_count = 0;
    txf_device *device = open_counting_device(test, &message_count);
    ASSERT_OK(txf_gl_call(device, call_with_invalid_enum, nullptr, &error));
    txf_device_close(device);
    ASSERT(message_count > 0);
}

static void test_driver_messages_are_counted(const test_case *)
{
    debug_options.log(debug_options.log_user, "this message is expected");
    ASSERT(reset_driver_message_count() == 1);
}

void register_validation_tests(void)
{
    test_case vulkan = {.from = find_test_device(TXF_API_VULKAN)};
    test_case gl = {.from = find_test_device(TXF_API_GL)};
    add_test("validation/driver_messages_are_counted", test_driver_messages_are_counted,
             (test_case){});
    if (vulkan.from) {
        add_test("validation/invalid_vulkan_call_is_logged", test_invalid_vulkan_call_is_logged,
                 vulkan);
        add_test("validation/vulkan_hazard_is_logged", test_vulkan_hazard_is_logged, vulkan);
    }
    if (gl.from)
        add_test("validation/invalid_gl_call_is_logged", test_invalid_gl_call_is_logged, gl);
}
