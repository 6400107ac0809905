/* Extends fault injection to the entry points of Vulkan and GL. */
#ifndef TEST_SUPPORT_FAULT_INJECTION_DRIVERS_H
#define TEST_SUPPORT_FAULT_INJECTION_DRIVERS_H

#include <stdatomic.h>
#include <texferry/texferry.h>

/* A Vulkan device that opens while this is set gets the failing entry points. */
extern atomic_bool should_intercept_vulkan;
/* The intercepted vkEnumeratePhysicalDevices blocks while this is set. */
extern atomic_bool should_block_vulkan_enumeration;

/* Gives `device` the failing entry points, if it is a GL device. */
void intercept_gl_device(txf_device *device);

#endif
