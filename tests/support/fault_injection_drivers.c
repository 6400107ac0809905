#include "support/fault_injection_drivers.h"

#include "backends/gl/backend.h"
#include "backends/gl/fence.h"
#include "support/fault_injection.h"
#include "util/arithmetic.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#undef CreateSemaphore /* windows.h defines a macro of this name. */

atomic_bool should_intercept_vulkan, should_block_vulkan_enumeration;

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define CREATE_FUNCTION(X, name, info, handle)                                                     \
    X(name, (VkDevice a, const info *b, const VkAllocationCallbacks *c, handle *d), (a, b, c, d))
#define CREATE_OBJECT(X, object)                                                                   \
    CREATE_FUNCTION(X, Create##object, Vk##object##CreateInfo, Vk##object)

/* clang-format off */
#define FALLIBLE_FUNCTIONS(X)                                                                                \
    CREATE_OBJECT(X, Buffer) CREATE_OBJECT(X, CommandPool) CREATE_OBJECT(X, DescriptorPool)        \
    CREATE_OBJECT(X, DescriptorSetLayout) CREATE_OBJECT(X, Fence) CREATE_OBJECT(X, Image)          \
    CREATE_OBJECT(X, ImageView) CREATE_OBJECT(X, PipelineLayout)                                   \
    CREATE_OBJECT(X, Semaphore) CREATE_OBJECT(X, ShaderModule)                                     \
    X(CreateInstance, (const VkInstanceCreateInfo *a, const VkAllocationCallbacks *b, VkInstance *c), (a, b, c)) \
    X(CreateDevice, (VkPhysicalDevice a, const VkDeviceCreateInfo *b, const VkAllocationCallbacks *c, VkDevice *d), (a, b, c, d)) \
    X(CreateComputePipelines, (VkDevice a, VkPipelineCache b, uint32_t c, const VkComputePipelineCreateInfo *d, const VkAllocationCallbacks *e, VkPipeline *f), (a, b, c, d, e, f)) \
    X(AllocateCommandBuffers, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    X(AllocateDescriptorSets, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    X(BeginCommandBuffer, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b))          \
    X(EndCommandBuffer, (VkCommandBuffer a), (a))                                                  \
    X(BindBufferMemory, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))  \
    X(BindImageMemory, (VkDevice a, VkImage b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))    \
    X(MapMemory, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f), (a, b, c, d, e, f)) \
    X(ResetCommandPool, (VkDevice a, VkCommandPool b, VkCommandPoolResetFlags c), (a, b, c))       \
    X(ResetFences, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c))
/* clang-format on */

#define DEFINE_WRAPPER(name, parameters, arguments)                                                \
    static VKAPI_ATTR VkResult VKAPI_CALL failing_##name parameters                                \
    {                                                                                              \
        return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? VK_ERROR_OUT_OF_HOST_MEMORY                    \
                                                  : vk##name arguments;                            \
    }
FALLIBLE_FUNCTIONS(DEFINE_WRAPPER)

static VKAPI_ATTR VkResult VKAPI_CALL failing_AllocateMemory(VkDevice device,
                                                             const VkMemoryAllocateInfo *info,
                                                             const VkAllocationCallbacks *callbacks,
                                                             VkDeviceMemory *memory)
{
    VkResult result = SHOULD_INJECT(FAULT_OUT_OF_MEMORY)
                          ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                          : vkAllocateMemory(device, info, callbacks, memory);
    if (result == VK_SUCCESS)
        track_resource(*memory);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL failing_FreeMemory(VkDevice device, VkDeviceMemory memory,
                                                     const VkAllocationCallbacks *callbacks)
{
    untrack_resource(memory);
    vkFreeMemory(device, memory, callbacks);
}

/* A device that is really lost has stopped its work, so this one finishes its work first. */
static VKAPI_ATTR VkResult VKAPI_CALL failing_QueueSubmit(VkQueue queue, uint32_t count,
                                                          const VkSubmitInfo *submits,
                                                          VkFence fence)
{
    if (SHOULD_INJECT(FAULT_DEVICE_LOST)) {
        vkQueueWaitIdle(queue);
        return VK_ERROR_DEVICE_LOST;
    }
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                              : vkQueueSubmit(queue, count, submits, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL failing_WaitForFences(VkDevice device, uint32_t count,
                                                            const VkFence *fences,
                                                            VkBool32 wait_all, uint64_t timeout)
{
    VkResult result = vkWaitForFences(device, count, fences, wait_all, timeout);
    if (result == VK_SUCCESS && SHOULD_INJECT(FAULT_GPU_HANG)) {
        txf_sleep_ns(timeout);
        return VK_TIMEOUT;
    }
    return result == VK_SUCCESS && SHOULD_INJECT(FAULT_DEVICE_LOST) ? VK_ERROR_DEVICE_LOST : result;
}

static VKAPI_ATTR VkResult VKAPI_CALL failing_EnumeratePhysicalDevices(VkInstance instance,
                                                                       uint32_t *count,
                                                                       VkPhysicalDevice *gpus)
{
    while (should_block_vulkan_enumeration)
        txf_sleep_ns(TXF_NS_PER_MS);
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? VK_ERROR_OUT_OF_HOST_MEMORY
                                              : vkEnumeratePhysicalDevices(instance, count, gpus);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL failing_GetDeviceProcAddr(VkDevice device,
                                                                          const char *name);

static PFN_vkVoidFunction select_wrapper(PFN_vkVoidFunction real_function, const char *name)
{
#define WRAPPER_ROW(name) {"vk" #name, (PFN_vkVoidFunction)failing_##name},
#define FALLIBLE_ROW(name, parameters, arguments) WRAPPER_ROW(name)
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } wrappers[] = {FALLIBLE_FUNCTIONS(FALLIBLE_ROW) WRAPPER_ROW(AllocateMemory)
                        WRAPPER_ROW(FreeMemory) WRAPPER_ROW(QueueSubmit) WRAPPER_ROW(WaitForFences)
                            WRAPPER_ROW(EnumeratePhysicalDevices) WRAPPER_ROW(GetDeviceProcAddr)};
    for (size_t i = 0; i < TXF_COUNT(wrappers); i++) {
        if (strcmp(wrappers[i].name, name) == 0)
            return wrappers[i].function;
    }
    return real_function;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL failing_GetDeviceProcAddr(VkDevice device,
                                                                          const char *name)
{
    return select_wrapper(vkGetDeviceProcAddr(device, name), name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL failing_GetInstanceProcAddr(VkInstance instance,
                                                                            const char *name)
{
    return select_wrapper(vkGetInstanceProcAddr(instance, name), name);
}

txf_function __real_txf_library_get_function(void *library, const char *name);
txf_function __wrap_txf_library_get_function(void *library, const char *name);

txf_function __wrap_txf_library_get_function(void *library, const char *name)
{
    return should_intercept_vulkan && strcmp(name, "vkGetInstanceProcAddr") == 0
               ? (txf_function)failing_GetInstanceProcAddr
               : __real_txf_library_get_function(library, name);
}

/* A GL call fails by creating nothing. All contexts of a driver have the same entry points. */
static gl_functions real_gl;

/* clang-format off */
#define GL_VALUE_FUNCTIONS(X)                                                                               \
    X(void *, MapBufferRange, (GLenum a, GLintptr b, GLsizeiptr c, GLbitfield d), (a, b, c, d))    \
    X(GLsync, FenceSync, (GLenum a, GLbitfield b), (a, b))                                         \
    X(GLenum, CheckFramebufferStatus, (GLenum a), (a))                                             \
    X(GLuint, CreateShaderProgramv, (GLenum a, GLsizei b, const GLchar *const *c), (a, b, c))
#define GL_STORAGE_FUNCTIONS(X)                                                                           \
    X(void, BufferStorage, (GLenum a, GLsizeiptr b, const void *c, GLbitfield d), (a, b, c, d))    \
    X(void, BufferData, (GLenum a, GLsizeiptr b, const void *c, GLenum d), (a, b, c, d))           \
    X(void, BufferStorageMemEXT, (GLenum a, GLsizeiptr b, GLuint c, GLuint64 d), (a, b, c, d))     \
    X(void, TexStorage2D, (GLenum a, GLsizei b, GLenum c, GLsizei d, GLsizei e), (a, b, c, d, e))
/* clang-format on */

#define DEFINE_VALUE_WRAPPER(type, name, parameters, arguments)                                    \
    static type APIENTRY failing_gl##name parameters                                               \
    {                                                                                              \
        return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? 0 : real_gl.name arguments;                    \
    }
#define DEFINE_STORAGE_WRAPPER(type, name, parameters, arguments)                                  \
    static type APIENTRY failing_gl##name parameters                                               \
    {                                                                                              \
        if (!SHOULD_INJECT(FAULT_OUT_OF_MEMORY))                                                   \
            real_gl.name arguments;                                                                \
    }
GL_VALUE_FUNCTIONS(DEFINE_VALUE_WRAPPER)
GL_STORAGE_FUNCTIONS(DEFINE_STORAGE_WRAPPER)

static const gl_fences *real_fences;

static txf_result wait_for_gl_fence(const gl_device *device, void *fence, uint64_t timeout_ns)
{
    txf_result result = real_fences->wait(device, fence, timeout_ns);
    if (result == TXF_OK && SHOULD_INJECT(FAULT_GPU_HANG)) {
        txf_sleep_ns(timeout_ns);
        return TXF_TIMEOUT;
    }
    return result == TXF_OK && SHOULD_INJECT(FAULT_DEVICE_LOST) ? TXF_ERROR_DEVICE_LOST : result;
}

void intercept_gl_device(txf_device *base)
{
    static gl_fences fences;
    gl_device *device = (gl_device *)base;
    if (!base || base->backend != &txf_gl_backend)
        return;
    if (!real_gl.FenceSync)
        real_gl = device->gl;
#define REPLACE(type, name, parameters, arguments) device->gl.name = failing_gl##name;
    GL_VALUE_FUNCTIONS(REPLACE)
    GL_STORAGE_FUNCTIONS(REPLACE)
    if (device->fences && !real_fences) {
        fences = *(real_fences = device->fences);
        fences.wait = wait_for_gl_fence;
    }
    if (device->fences == real_fences && real_fences)
        device->fences = &fences;
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
