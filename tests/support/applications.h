/* Fixtures that act as an application with its own GL context or Vulkan device. */
#ifndef TEST_SUPPORT_APPLICATIONS_H
#define TEST_SUPPORT_APPLICATIONS_H

#include "support/main_context.h"

#include <stdatomic.h>
#include <texferry/gl.h>
#include <texferry/vulkan.h>

typedef struct gl_application {
    gl_binding binding;
    gl_binding previous; /* What was current before it opened. */
    void *window;        /* A GLFWwindow, or null. */
} gl_application;

/* The first two are compatibility contexts. On Linux they use EGL and GLX respectively. */
typedef enum gl_application_type {
    GL_APPLICATION_HEADLESS,
    GL_APPLICATION_WINDOWED,
    GL_APPLICATION_ES
} gl_application_type;

/* Makes a new context current until `application` is closed. Returns false if the driver has no
 * context of that `type`. */
bool gl_application_open(gl_application *application, gl_application_type type);
txf_device *gl_application_adopt(const gl_application *application);
void gl_application_close(gl_application *application);

typedef struct vulkan_application {
    txf_vulkan_context context;
    VkDebugUtilsMessengerEXT messenger;
    VkCommandPool pool;
    VkQueue other_queue; /* It is of another family, if the GPU has one. */
    uint32_t other_family;
    atomic_int locks, unlocks; /* The number of calls to the queue lock callbacks. */
} vulkan_application;

/* Creates a device on the first GPU, and adopts it. It has Vulkan 1.0 and no extensions unless
 * `is_modern` is set. */
txf_device *vulkan_application_open(vulkan_application *application, bool is_modern);
void vulkan_application_close(vulkan_application *application);

#endif
