#include "backends/gl/fence.h"

static void *create_sync(const gl_device *device)
{
    return device->gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static txf_result wait_for_sync(const gl_device *device, void *fence, uint64_t timeout_ns)
{
    GLenum status = device->gl.ClientWaitSync(fence, 0, timeout_ns);
    if (status == GL_TIMEOUT_EXPIRED)
        return TXF_TIMEOUT;
    return status == GL_WAIT_FAILED ? TXF_ERROR_DEVICE_LOST : TXF_OK;
}

static void destroy_sync(const gl_device *device, void *fence)
{
    if (device->is_in_task)
        device->gl.DeleteSync(fence);
}

static txf_result call_on_completion_thread(gl_device *device, txf_worker_function function)
{
    return txf_worker_call(&device->base.job_queue.completion_thread, function, device, nullptr);
}

static void create_context(gl_device *device)
{
    const gl_fence_context_functions *platform = device->platform->fence_context;
    void *config = nullptr;
    if (platform->find_config && !platform->find_config(device, &config))
        return;
    /* Contexts in a share group must have the same reset notification strategy, so try both. */
    device->fence_context = platform->create(device, config, false);
    if (!device->fence_context)
        device->fence_context = platform->create(device, config, true);
}

static void destroy_context(gl_device *device)
{
    device->platform->fence_context->destroy(device);
    device->fence_context = nullptr;
}

static void release_completion_thread(void *argument)
{
    gl_device *device = argument;
    const gl_fence_context_functions *platform = device->platform->fence_context;
    if (device->fence_context) {
        platform->unbind(device);
        destroy_context(device);
    }
    if (platform->release_thread)
        platform->release_thread(device);
}

static void init_completion_thread(void *argument)
{
    gl_device *device = argument;
    const gl_fence_context_functions *platform = device->platform->fence_context;
    if (platform->is_created_on_completion_thread)
        create_context(device);
    if (!device->fence_context || !platform->bind(device))
        release_completion_thread(device);
}

const gl_fences *txf_gl_fence_context_create(gl_device *device)
{
    static const gl_fences sync_fences = {create_sync, wait_for_sync, destroy_sync,
                                          .can_wait_on_any_thread = false};
    if (!device->platform->fence_context->is_created_on_completion_thread) {
        create_context(device);
        if (!device->fence_context)
            return nullptr;
    }
    if (call_on_completion_thread(device, init_completion_thread) != TXF_OK &&
        device->fence_context)
        destroy_context(device);
    return device->fence_context ? &sync_fences : nullptr;
}

void txf_gl_fence_context_destroy(gl_device *device)
{
    /* The completion thread uses the platform to wait on its fences even without a context. */
    if (device->fence_context || device->base.job_queue.is_completion_started)
        call_on_completion_thread(device, release_completion_thread);
}
