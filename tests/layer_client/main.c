/* texferry-layer-client [NAME=VALUE...]: an ordinary Vulkan application that does not use texferry.
 *
 *   surface  xcb, xlib, or plain (no swapchain; it reads back and uses PutImage)
 *   mode     fifo, mailbox, immediate, or changing (it alternates at each resize)
 *   scene    still, moving (a large box) or busy (the red channel counts frames)
 *   pause    the delay between frames, in microseconds
 *   names    if it is set, swapchains get debug names
 *   display, windows, frames, width, height, queue_flags
 *
 * The first window is #204060 and the second #208060, each with an orange box at its bottom right.
 * It prints their ids, then input events, and finally its timings as JSON. */
#include "readback.h"
#include "renderer.h"

#include <X11/Xlib-xcb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

constexpr uint32_t MAX_WINDOWS = 2;
constexpr uint32_t MAX_IMAGES = 8;
constexpr uint32_t MAX_SAMPLES = 4096;

typedef struct client_window {
    xcb_window_t id;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkExtent2D size;
    uint32_t swapchain_count;
    VkImage images[MAX_IMAGES];
    VkSemaphore acquire_semaphores[FRAMES_IN_FLIGHT], render_semaphores[MAX_IMAGES];
} client_window;

static char **settings;
static renderer gpu;
static Display *display;
static xcb_connection_t *connection;
static client_window windows[MAX_WINDOWS];
static uint32_t window_count;
static double call_ms[MAX_SAMPLES];

static const char *get_setting(const char *name, const char *default_value)
{
    for (char **argument = settings; *argument; argument++) {
        if (strncmp(*argument, name, strlen(name)) == 0 && (*argument)[strlen(name)] == '=')
            return *argument + strlen(name) + 1;
    }
    return default_value;
}

static bool has_setting(const char *name, const char *value)
{
    return strcmp(get_setting(name, ""), value) == 0;
}

static uint32_t get_integer_setting(const char *name, const char *default_value)
{
    return (uint32_t)strtoul(get_setting(name, default_value), nullptr, 10);
}

static double get_time_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static scene_desc get_scene(const client_window *window, uint64_t frame_index)
{
    bool is_moving = has_setting("scene", "moving");
    return (scene_desc){window->size,
                        (uint8_t)(has_setting("scene", "busy") ? frame_index : 0x20),
                        window == windows ? 0x40 : 0x80,
                        0x60,
                        is_moving ? MAX_BOX_SIZE : 16,
                        is_moving ? (uint32_t)(frame_index * 7 % 500) : 0};
}

/* Like libplacebo, it calls the function if the loader offers it, with the extension disabled. */
static void name_swapchain(VkSwapchainKHR swapchain)
{
    VkDebugUtilsObjectNameInfoEXT name = {.sType =
                                              VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = VK_OBJECT_TYPE_SWAPCHAIN_KHR,
                                          .objectHandle = (uint64_t)swapchain,
                                          .pObjectName = "swapchain"};
    PFN_vkSetDebugUtilsObjectNameEXT set_name =
        (PFN_vkSetDebugUtilsObjectNameEXT)vkGetDeviceProcAddr(gpu.device,
                                                              "vkSetDebugUtilsObjectNameEXT");
    if (set_name)
        CHECK(set_name(gpu.device, &name));
}

static void create_swapchain(client_window *window)
{
    VkSurfaceCapabilitiesKHR capabilities;
    CHECK(vkDeviceWaitIdle(gpu.device));
    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.physical_device, window->surface,
                                                    &capabilities));
    VkPresentModeKHR mode =
        has_setting("mode", "mailbox") ? VK_PRESENT_MODE_MAILBOX_KHR : VK_PRESENT_MODE_FIFO_KHR;
    if (has_setting("mode", "immediate") ||
        (has_setting("mode", "changing") && window->swapchain_count++ % 2))
        mode = VK_PRESENT_MODE_IMMEDIATE_KHR;
    VkSwapchainCreateInfoKHR create_info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                            .surface = window->surface,
                                            .minImageCount = 3,
                                            .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                            .imageExtent = window->size =
                                                capabilities.currentExtent,
                                            .imageArrayLayers = 1,
                                            .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                            .preTransform = capabilities.currentTransform,
                                            .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                            .presentMode = mode,
                                            .oldSwapchain = window->swapchain};
    CHECK(vkCreateSwapchainKHR(gpu.device, &create_info, nullptr, &window->swapchain));
    if (get_setting("names", nullptr))
        name_swapchain(window->swapchain);
    vkDestroySwapchainKHR(gpu.device, create_info.oldSwapchain, nullptr);
    CHECK(vkGetSwapchainImagesKHR(gpu.device, window->swapchain, &(uint32_t){MAX_IMAGES},
                                  window->images));
}

static void open_window(client_window *window, uint32_t window_index)
{
    window->size =
        (VkExtent2D){get_integer_setting("width", "100"), get_integer_setting("height", "80")};
    window->id = xcb_generate_id(connection);
    xcb_create_window(connection, 0, window->id, (xcb_window_t)DefaultRootWindow(display),
                      (int16_t)(window_index * window->size.width), 0, (uint16_t)window->size.width,
                      (uint16_t)window->size.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                      &(uint32_t){XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_KEY_PRESS |
                                  XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT});
    xcb_map_window(connection, window->id);
    printf("window %u\n", window->id);
    if (has_setting("surface", "plain"))
        return;
    VkXcbSurfaceCreateInfoKHR xcb_info = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                          connection, window->id};
    VkXlibSurfaceCreateInfoKHR xlib_info = {VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, nullptr,
                                            0, display, window->id};
    VkBool32 can_present = VK_FALSE;
    CHECK(has_setting("surface", "xlib")
              ? vkCreateXlibSurfaceKHR(gpu.instance, &xlib_info, nullptr, &window->surface)
              : vkCreateXcbSurfaceKHR(gpu.instance, &xcb_info, nullptr, &window->surface));
    CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physical_device, 0, window->surface,
                                               &can_present));
    CHECK(can_present ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT);
    VkSemaphoreCreateInfo semaphore_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        CHECK(vkCreateSemaphore(gpu.device, &semaphore_info, nullptr,
                                &window->acquire_semaphores[i]));
    for (uint32_t i = 0; i < MAX_IMAGES; i++)
        CHECK(
            vkCreateSemaphore(gpu.device, &semaphore_info, nullptr, &window->render_semaphores[i]));
    create_swapchain(window);
}

/* Presents to all windows in one call. In the default scene, odd frames also acquire with
 * `fence`. Returns the milliseconds spent in acquiring and presenting. */
static double present_frame(uint64_t frame_index, VkFence fence)
{
    VkSemaphore acquire_semaphores[MAX_WINDOWS];
    VkSemaphore render_semaphores[MAX_WINDOWS];
    VkSwapchainKHR swapchains[MAX_WINDOWS];
    uint32_t image_indices[MAX_WINDOWS];
    VkResult results[MAX_WINDOWS];
    VkCommandBuffer commands = renderer_begin_frame(&gpu, frame_index);
    double elapsed_ms = 0;
    for (uint32_t i = 0; i < window_count; i++) {
        const client_window *window = &windows[i];
        bool uses_fence = frame_index % 2 && !get_setting("scene", nullptr);
        swapchains[i] = window->swapchain;
        acquire_semaphores[i] = window->acquire_semaphores[frame_index % FRAMES_IN_FLIGHT];
        elapsed_ms -= get_time_ms();
        CHECK(vkAcquireNextImageKHR(gpu.device, swapchains[i], UINT64_MAX, acquire_semaphores[i],
                                    uses_fence ? fence : VK_NULL_HANDLE, &image_indices[i]));
        elapsed_ms += get_time_ms();
        if (uses_fence) {
            CHECK(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX));
            CHECK(vkResetFences(gpu.device, 1, &fence));
        }
        render_semaphores[i] = window->render_semaphores[image_indices[i]];
        renderer_draw_scene(&gpu, commands, window->images[image_indices[i]],
                            get_scene(window, frame_index), VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    }
    renderer_submit_frame(&gpu, frame_index,
                          (VkSubmitInfo){.waitSemaphoreCount = window_count,
                                         .pWaitSemaphores = acquire_semaphores,
                                         .signalSemaphoreCount = window_count,
                                         .pSignalSemaphores = render_semaphores});
    VkPresentInfoKHR present_info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                     nullptr,
                                     window_count,
                                     render_semaphores,
                                     window_count,
                                     swapchains,
                                     image_indices,
                                     results};
    elapsed_ms -= get_time_ms();
    CHECK(vkQueuePresentKHR(gpu.queue, &present_info));
    elapsed_ms += get_time_ms();
    for (uint32_t i = 0; i < window_count; i++) {
        if (results[i] != VK_SUCCESS)
            create_swapchain(&windows[i]);
    }
    return elapsed_ms;
}

static void close_window(const client_window *window)
{
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        vkDestroySemaphore(gpu.device, window->acquire_semaphores[i], nullptr);
    for (uint32_t i = 0; i < MAX_IMAGES; i++)
        vkDestroySemaphore(gpu.device, window->render_semaphores[i], nullptr);
    vkDestroySwapchainKHR(gpu.device, window->swapchain, nullptr);
}

static void print_input_events(void)
{
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(connection)) != nullptr;
         free(event)) {
        if (event->response_type == XCB_BUTTON_PRESS || event->response_type == XCB_KEY_PRESS)
            puts(event->response_type == XCB_KEY_PRESS ? "key" : "click");
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void render_frames(void)
{
    VkFence fence = VK_NULL_HANDLE;
    CHECK(vkCreateFence(gpu.device,
                        &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, nullptr,
                        &fence));
    readback_presenter *readback = has_setting("surface", "plain")
                                       ? readback_open(&gpu, connection, windows->id, windows->size)
                                       : nullptr;
    uint32_t frame_count = get_integer_setting("frames", "4000000000");
    double start_ms = get_time_ms();
    for (uint32_t frame_index = 0; frame_index < frame_count; frame_index++) {
        call_ms[frame_index % MAX_SAMPLES] = -get_time_ms();
        if (readback)
            readback_present(readback, frame_index, get_scene(windows, frame_index));
        call_ms[frame_index % MAX_SAMPLES] =
            readback ? call_ms[frame_index % MAX_SAMPLES] + get_time_ms()
                     : present_frame(frame_index, fence);
        print_input_events();
        if (get_setting("pause", nullptr))
            usleep(get_integer_setting("pause", ""));
    }
    CHECK(vkDeviceWaitIdle(gpu.device));
    size_t sample_count = frame_count < MAX_SAMPLES ? frame_count : MAX_SAMPLES;
    qsort(call_ms, sample_count, sizeof *call_ms, compare_doubles);
    printf("{\"seconds\": %.3f, \"call_ms\": %.4f}\n", (get_time_ms() - start_ms) / 1e3,
           call_ms[sample_count / 2]);
    readback_close(readback);
    vkDestroyFence(gpu.device, fence, nullptr);
}

int main(int, char **argv)
{
    settings = argv + 1;
    setlinebuf(stdout);
    display = XOpenDisplay(get_setting("display", nullptr));
    CHECK(display ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
    connection = XGetXCBConnection(display);
    XSetEventQueueOwner(display, XCBOwnsEventQueue);
    window_count = get_integer_setting("windows", "1") > 1 ? MAX_WINDOWS : 1;
    renderer_open(&gpu, get_integer_setting("queue_flags", "0"));
    for (uint32_t i = 0; i < window_count; i++)
        open_window(&windows[i], i);
    render_frames();
    for (uint32_t i = 0; i < window_count; i++)
        close_window(&windows[i]);
    renderer_close(&gpu);
    for (uint32_t i = 0; i < window_count; i++)
        vkDestroySurfaceKHR(gpu.instance, windows[i].surface, nullptr);
    vkDestroyInstance(gpu.instance, nullptr);
    XCloseDisplay(display);
    return EXIT_SUCCESS;
}
