/* The Vulkan back end on an application's device. The application uses another queue family if
 * the GPU has one, and the validation layer checks every image layout that a txf_vulkan_sync
 * states. */
#include "backends/vulkan/memory.h"
#include "support/applications.h"
#include "support/test_image.h"

/* The size and the subresource of the wrapped image. */
constexpr uint32_t WIDTH = 150;
constexpr uint32_t HEIGHT = 37;
constexpr uint32_t LEVEL = 1;
constexpr uint32_t LAYER = 2;
constexpr size_t IMAGE_BYTES = (size_t)WIDTH * HEIGHT * 4;

typedef struct vulkan_fixture {
    vulkan_application application;
    txf_device *device;
    VkDevice handle;
    VkImage image;
    VkBuffer buffer;
    VkDeviceMemory image_memory, buffer_memory;
    test_image mapped_pixels; /* The contents of `buffer`. */
    VkSemaphore binary_semaphore, timeline;
    txf_image *wrapped_image;
} vulkan_fixture;

#define ASSERT_VK_OK(call) ASSERT((call) == VK_SUCCESS)

static VkDeviceMemory allocate_memory(const vulkan_fixture *fixture,
                                      VkMemoryRequirements requirements,
                                      VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory_properties;
    vkGetPhysicalDeviceMemoryProperties(fixture->application.context.physical_device,
                                        &memory_properties);
    VkMemoryAllocateInfo allocate_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          requirements.size, 0};
    while (!(requirements.memoryTypeBits >> allocate_info.memoryTypeIndex & 1) ||
           (memory_properties.memoryTypes[allocate_info.memoryTypeIndex].propertyFlags & flags) !=
               flags)
        allocate_info.memoryTypeIndex++;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    ASSERT_VK_OK(vkAllocateMemory(fixture->handle, &allocate_info, nullptr, &memory));
    return memory;
}

static void create_buffer(vulkan_fixture *fixture)
{
    VkBufferCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = IMAGE_BYTES,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                               VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements requirements;
    void *pixels = nullptr;
    ASSERT_VK_OK(vkCreateBuffer(fixture->handle, &create_info, nullptr, &fixture->buffer));
    vkGetBufferMemoryRequirements(fixture->handle, fixture->buffer, &requirements);
    fixture->buffer_memory =
        allocate_memory(fixture, requirements, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    ASSERT_VK_OK(vkBindBufferMemory(fixture->handle, fixture->buffer, fixture->buffer_memory, 0));
    ASSERT_VK_OK(vkMapMemory(fixture->handle, fixture->buffer_memory, 0, IMAGE_BYTES, 0, &pixels));
    fixture->mapped_pixels = (test_image){WIDTH, HEIGHT, pixels};
}

static void create_image(vulkan_fixture *fixture, VkFormat format, bool has_storage_usage)
{
    VkImageCreateInfo create_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = has_storage_usage ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {WIDTH << LEVEL, HEIGHT << LEVEL, 1},
        .mipLevels = 3,
        .arrayLayers = 4,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (has_storage_usage ? VK_IMAGE_USAGE_STORAGE_BIT : 0U)};
    VkMemoryRequirements requirements;
    ASSERT_VK_OK(vkCreateImage(fixture->handle, &create_info, nullptr, &fixture->image));
    vkGetImageMemoryRequirements(fixture->handle, fixture->image, &requirements);
    fixture->image_memory = allocate_memory(fixture, requirements, 0);
    ASSERT_VK_OK(vkBindImageMemory(fixture->handle, fixture->image, fixture->image_memory, 0));
    txf_vulkan_image_desc desc = {fixture->image,
                                  WIDTH,
                                  HEIGHT,
                                  format,
                                  .level = LEVEL,
                                  .layer = LAYER,
                                  .usage = create_info.usage,
                                  .flags = create_info.flags};
    fixture->wrapped_image = txf_vulkan_wrap(fixture->device, &desc, &error);
    ASSERT(fixture->wrapped_image);
}

static void open_fixture(vulkan_fixture *fixture, VkFormat format, bool has_storage_usage)
{
    *fixture = (vulkan_fixture){};
    fixture->device = vulkan_application_open(&fixture->application, true);
    ASSERT(fixture->device);
    fixture->handle = fixture->application.context.device;
    create_buffer(fixture);
    create_image(fixture, format, has_storage_usage);
    VkSemaphoreTypeCreateInfo type_info = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE, 0};
    VkSemaphoreCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    ASSERT_VK_OK(
        vkCreateSemaphore(fixture->handle, &create_info, nullptr, &fixture->binary_semaphore));
    create_info.pNext = &type_info;
    ASSERT_VK_OK(vkCreateSemaphore(fixture->handle, &create_info, nullptr, &fixture->timeline));
}

static void close_fixture(vulkan_fixture *fixture)
{
    ASSERT_VK_OK(vkDeviceWaitIdle(fixture->handle));
    txf_image_destroy(fixture->wrapped_image);
    txf_device_close(fixture->device);
    ASSERT(fixture->application.locks > 0 &&
           fixture->application.locks == fixture->application.unlocks);
    vkDestroySemaphore(fixture->handle, fixture->binary_semaphore, nullptr);
    vkDestroySemaphore(fixture->handle, fixture->timeline, nullptr);
    vkDestroyImage(fixture->handle, fixture->image, nullptr);
    vkDestroyBuffer(fixture->handle, fixture->buffer, nullptr);
    vkFreeMemory(fixture->handle, fixture->image_memory, nullptr);
    vkFreeMemory(fixture->handle, fixture->buffer_memory, nullptr);
    vulkan_application_close(&fixture->application);
}

static void record_barrier(const vulkan_fixture *fixture, VkCommandBuffer command_buffer,
                           VkImageLayout old_layout, VkImageLayout new_layout, uint32_t from_family,
                           uint32_t to_family)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = old_layout,
        .newLayout = new_layout,
        .srcQueueFamilyIndex = from_family,
        .dstQueueFamilyIndex = to_family,
        .image = fixture->image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, LEVEL, 1, LAYER, 1}};
    vkCmdPipelineBarrier(command_buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &barrier);
}

/* Copies between the fixture's buffer and its image on the application's queue. An upload then
 * releases the image to queue family 0 and signals `binary_semaphore`. A download first waits
 * for that semaphore and acquires the image. */
static void submit_application_copy(const vulkan_fixture *fixture, bool is_upload)
{
    const VkImageLayout layout =
        is_upload ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    uint32_t family = fixture->application.other_family;
    VkCommandBuffer command_buffer = nullptr;
    VkCommandBufferAllocateInfo allocate_info = {.sType =
                                                     VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = fixture->application.pool,
                                                 .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, LEVEL, LAYER, 1},
                                .imageExtent = {WIDTH, HEIGHT, 1}};
    ASSERT_VK_OK(vkAllocateCommandBuffers(fixture->handle, &allocate_info, &command_buffer));
    ASSERT_VK_OK(vkBeginCommandBuffer(command_buffer, &begin_info));
    if (is_upload) {
        record_barrier(fixture, command_buffer, VK_IMAGE_LAYOUT_UNDEFINED, layout, family, family);
        vkCmdCopyBufferToImage(command_buffer, fixture->buffer, fixture->image, layout, 1, &region);
        record_barrier(fixture, command_buffer, layout, layout, family, 0);
    } else {
        record_barrier(fixture, command_buffer, layout, layout, 0, family);
        vkCmdCopyImageToBuffer(command_buffer, fixture->image, layout, fixture->buffer, 1, &region);
    }
    ASSERT_VK_OK(vkEndCommandBuffer(command_buffer));
    VkSubmitInfo submit_info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .waitSemaphoreCount = !is_upload,
                                .pWaitSemaphores = &fixture->binary_semaphore,
                                .pWaitDstStageMask =
                                    &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                .commandBufferCount = 1,
                                .pCommandBuffers = &command_buffer,
                                .signalSemaphoreCount = is_upload,
                                .pSignalSemaphores = &fixture->binary_semaphore};
    ASSERT_VK_OK(vkQueueSubmit(fixture->application.other_queue, 1, &submit_info, VK_NULL_HANDLE));
}

static void verify_ownership_transfer(const test_case *test, VkFormat native_format,
                                      bool has_storage_usage, txf_format format)
{
    vulkan_fixture fixture;
    open_fixture(&fixture, native_format, has_storage_usage);
    txf_stream *outbound = open_stream(test, (txf_stream_desc){.from = fixture.device, .to = cpu});
    txf_stream *inbound = open_stream(test, (txf_stream_desc){.from = cpu, .to = fixture.device});
    test_image expected = test_image_create(WIDTH, HEIGHT, 1);
    txf_image *host_image = upload_test_image(cpu, expected, format);
    memcpy(fixture.mapped_pixels.pixels, txf_image_get_desc(host_image)->pixels, IMAGE_BYTES);
    submit_application_copy(&fixture, true);
    txf_vulkan_sync sync = {.layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                            .transfer_ownership = fixture.application.other_family != 0,
                            .queue_family = fixture.application.other_family,
                            .wait = fixture.binary_semaphore,
                            .signal = fixture.timeline,
                            .signal_value = 5};
    ASSERT_OK(txf_stream_send(outbound, fixture.wrapped_image, &(txf_send_options){.vulkan = &sync},
                              0, &error));
    expect_frame(outbound, expected);

    test_image_fill_noise(expected, 2);
    fill_image(host_image, expected);
    ASSERT_OK(txf_stream_send(inbound, host_image, nullptr, 0, &error));
    sync = (txf_vulkan_sync){.discard = true,
                             .final_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                             .transfer_ownership = sync.transfer_ownership,
                             .queue_family = sync.queue_family,
                             .wait = fixture.timeline,
                             .wait_value = 5,
                             .signal = fixture.binary_semaphore};
    txf_frame frame;
    txf_acquire_options options = {.into = fixture.wrapped_image, .vulkan = &sync};
    ASSERT_OK(txf_stream_acquire(inbound, &frame, &options, 0, &error));
    submit_application_copy(&fixture, false);
    ASSERT_VK_OK(vkQueueWaitIdle(fixture.application.other_queue));
    expect_pixels(fixture.mapped_pixels,
                  (test_image){WIDTH, HEIGHT, txf_image_get_desc(host_image)->pixels}, UINT32_MAX);
    txf_stream_close(inbound);
    txf_stream_close(outbound);
    txf_image_destroy(host_image);
    test_image_free(expected);
    close_fixture(&fixture);
}

static void test_image_ownership_transfers_both_ways(const test_case *test)
{
    verify_ownership_transfer(test, VK_FORMAT_R8G8B8A8_UNORM, true, TXF_FORMAT_RGBA8);
    verify_ownership_transfer(test, VK_FORMAT_B8G8R8A8_SRGB, false, TXF_FORMAT_BGRA8);
}

static void signal_timeline(const vulkan_fixture *fixture, uint64_t value)
{
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr,
                                    fixture->timeline, value};
    ASSERT_VK_OK(vkSignalSemaphore(fixture->handle, &signal));
}

/* Each send waits on the GPU for a timeline value. The second is signalled too late. */
static void test_send_returns_and_stall_is_reported(const test_case *test)
{
    vulkan_fixture fixture;
    debug_options.stall_timeout_ms = 3000;
    open_fixture(&fixture, VK_FORMAT_R8G8B8A8_UNORM, true);
    debug_options.stall_timeout_ms = 0;
    txf_stream *stream = open_stream(test, (txf_stream_desc){.from = fixture.device, .to = cpu});
    test_image expected = test_image_create(WIDTH, HEIGHT, 1);
    txf_image *image = upload_test_image(fixture.device, expected, TXF_FORMAT_RGBA8);
    txf_vulkan_sync sync = {.wait = fixture.timeline, .wait_value = 1};
    txf_send_options options = {.vulkan = &sync};
    txf_frame frame;
    ASSERT_OK(txf_stream_send(stream, image, &options, 0, &error));
    ASSERT(txf_stream_acquire(stream, &frame, nullptr, 20, &error) == TXF_TIMEOUT);
    signal_timeline(&fixture, 1);
    expect_frame(stream, expected);

    sync.wait_value = 2;
    ASSERT_OK(txf_stream_send(stream, image, &options, 0, &error));
    ASSERT_ERROR(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error),
                 TXF_ERROR_DEVICE_LOST, "stall timeout");
    ASSERT_ERROR(txf_stream_send(stream, image, nullptr, 0, &error), TXF_ERROR_DEVICE_LOST,
                 "is lost");
    signal_timeline(&fixture, 2);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(expected);
    close_fixture(&fixture);
}

/* The receiver's GPU work is several frames behind its CPU, as in a game engine. */
static void test_lagging_receiver_misses_no_frame(const test_case *test)
{
    vulkan_fixture fixture;
    open_fixture(&fixture, VK_FORMAT_R8G8B8A8_UNORM, true);
    txf_stream *stream =
        open_stream(test, (txf_stream_desc){cpu, fixture.device, .delivery = TXF_DELIVER_NEWEST});
    test_image expected = test_image_create(WIDTH, HEIGHT, 1);
    txf_image *image = upload_test_image(cpu, expected, TXF_FORMAT_RGBA8);
    txf_vulkan_sync sync = {.wait = fixture.timeline, .wait_value = 1};
    txf_acquire_options options = {.vulkan = &sync, .replace = true};
    txf_frame frame;
    expect_delivery(stream, image, expected);
    for (uint64_t number = 2; number <= 4; number++) {
        test_image_fill_noise(expected, number);
        fill_image(image, expected);
        ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
        ASSERT_OK(txf_stream_acquire(stream, &frame, &options, 0, &error));
        ASSERT(frame.number == number);
    }
    for (int i = 0; i < 10; i++)
        ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    signal_timeline(&fixture, 1);
    expect_image(frame.image, expected);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(expected);
    close_fixture(&fixture);
}

static void test_helpful_extensions_match_enabled_ones(const test_case *test)
{
    const char *names[8];
    txf_vulkan_context context = *txf_vulkan_get_context(test->from->source);
    uint32_t name_count = txf_vulkan_helpful_extensions(&context, names, TXF_COUNT(names));
    ASSERT(name_count > 0 && name_count <= context.extension_count);
    for (uint32_t i = 0; i < name_count; i++)
        assert_string_equal(names[i], context.extensions[context.extension_count - name_count + i]);
    context.api_version = 0;
    ASSERT(txf_vulkan_helpful_extensions(&context, names, TXF_COUNT(names)) == 0);
}

static uint32_t allocated_type_index;

static VKAPI_ATTR VkResult VKAPI_CALL record_memory_type(VkDevice,
                                                         const VkMemoryAllocateInfo *allocate_info,
                                                         const VkAllocationCallbacks *,
                                                         VkDeviceMemory *)
{
    allocated_type_index = allocate_info->memoryTypeIndex;
    return VK_SUCCESS;
}

/* The CPU reads uncached memory about thirty times more slowly. */
static void test_host_memory_prefers_cached_type(const test_case *)
{
    constexpr VkMemoryPropertyFlags MAPPABLE =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    vk_device device = {
        .vk.AllocateMemory = record_memory_type,
        .memory = {.memoryTypeCount = 3,
                   .memoryTypes = {{MAPPABLE | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                                   {MAPPABLE, 0},
                                   {MAPPABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0}}}};
    VkMemoryRequirements requirements = {.size = 1, .alignment = 1, .memoryTypeBits = 0b111};
    ASSERT_OK(txf_vk_allocate_memory(&device, requirements, true, &(VkMemoryAllocateInfo){},
                                     nullptr, &error));
    ASSERT(allocated_type_index == 2);
}

void register_vulkan_tests(void)
{
    add_test("vulkan/host_memory_prefers_cached_type", test_host_memory_prefers_cached_type,
             (test_case){});
    const test_device *vk = find_test_device(TXF_API_VULKAN);
    if (!vk)
        return;
    add_test("vulkan/image_ownership_transfers_both_ways", test_image_ownership_transfers_both_ways,
             (test_case){vk, vk, TXF_ROUTE_STAGED});
    add_test("vulkan/image_ownership_transfers_both_ways", test_image_ownership_transfers_both_ways,
             (test_case){vk, vk, TXF_ROUTE_PACKED});
    add_test("vulkan/helpful_extensions_match_enabled_ones",
             test_helpful_extensions_match_enabled_ones, (test_case){vk, vk, TXF_ROUTE_AUTO});
    add_test("vulkan/lagging_receiver_misses_no_frame", test_lagging_receiver_misses_no_frame,
             (test_case){vk, vk, TXF_ROUTE_STAGED});
    add_test("vulkan/send_returns_and_stall_is_reported", test_send_returns_and_stall_is_reported,
             (test_case){vk, vk, TXF_ROUTE_STAGED});
}
