#include "backends/gl/device.h"

#include "backends/gl/fence.h"
#include "backends/gl/headless.h"
#include "backends/gl/kernels.h"
#include "backends/gl/negotiate.h"
#include "backends/gl/task_state.h"

txf_result txf_gl_device_check_usable(txf_device *base, txf_error *error)
{
    const gl_device *device = (gl_device *)base;
    if (!gl_has_features(device, GL_HAS_MINIMUM_VERSION | GL_HAS_FRAMEBUFFERS))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the GL device failed to open");
    if (!device->owns_context && !device->platform->is_current(device))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the adopted GL context is not current on this thread");
    return TXF_OK;
}

txf_result txf_gl_device_call_with_context(gl_device *device, txf_worker_function function,
                                           void *argument, txf_error *error)
{
    TXF_TRY(txf_gl_device_check_usable(&device->base, error));
    if (device->owns_context)
        return txf_worker_call(&device->context_thread, function, argument, error);
    function(argument);
    return TXF_OK;
}

typedef struct task_closure {
    gl_device *device;
    txf_task task;
    void *user;
    txf_error *error;
    txf_result result;
} task_closure;

static void run_task(void *argument)
{
    task_closure *closure = argument;
    gl_device *device = closure->device;
    bool is_nested = device->is_in_task;
    device->is_in_task = true;
    closure->result =
        device->has_application_state && !is_nested
            ? txf_gl_run_with_saved_state(device, closure->task, closure->user, closure->error)
            : closure->task(closure->user, closure->error);
    device->is_in_task = is_nested;
}

txf_result txf_gl_device_run(txf_device *base, txf_task task, void *user, txf_error *error)
{
    task_closure closure = {(gl_device *)base, task, user, error, TXF_OK};
    TXF_TRY(txf_gl_device_call_with_context(closure.device, run_task, &closure, error));
    return closure.result;
}

void txf_gl_device_run_if_idle(txf_device *base, txf_task task, void *user)
{
    task_closure closure = {(gl_device *)base, task, user, nullptr, TXF_OK};
    if (closure.device->owns_context)
        txf_worker_call_if_idle(&closure.device->context_thread, run_task, &closure);
    else
        txf_gl_device_run(base, task, user, nullptr);
}

static void APIENTRY log_debug_message(GLenum /*source*/, GLenum type, GLuint /*id*/,
                                       GLenum severity, GLsizei /*length*/, const GLchar *message,
                                       const void *device)
{
    if (severity != GL_DEBUG_SEVERITY_NOTIFICATION && type != GL_DEBUG_TYPE_PERFORMANCE &&
        type != GL_DEBUG_TYPE_OTHER)
        txf_device_log(device, message);
}

static txf_result create_headless_context(gl_device *device, size_t index, txf_error *error)
{
    txf_gl_provider provider;
    TXF_TRY(txf_gl_headless_open(device, index, &provider, error));
    TXF_TRY(txf_gl_negotiate_context(device, &provider, error));
    txf_gl_reset_task_state(device); /* ES starts with sRGB encoding enabled. */
    device->context_thread.spin_ns = txf_device_get_spin_ns(&device->base);
    if (device->base.options.debug && gl_has_features(device, GL_HAS_DEBUG_OUTPUT)) {
        device->gl.DebugMessageCallback(log_debug_message, device);
        device->gl.Enable(GL_DEBUG_OUTPUT);
        device->gl.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    }
    return TXF_OK;
}

typedef struct open_args {
    gl_device *device;
    size_t index;
    txf_error *error;
    txf_result result;
} open_args;

static void open_on_context_thread(void *argument)
{
    open_args *args = argument;
    args->result = create_headless_context(args->device, args->index, args->error);
}

txf_result txf_gl_device_open(txf_device *base, size_t index, txf_error *error)
{
    gl_device *device = (gl_device *)base;
    open_args args = {device, index, error, TXF_OK};
    device->owns_context = true;
    txf_worker_init(&device->context_thread);
    TXF_TRY(txf_worker_call(&device->context_thread, open_on_context_thread, &args, error));
    return args.result;
}

static txf_result destroy_kernels(void *device, txf_error *)
{
    txf_gl_destroy_kernels(device);
    return TXF_OK;
}

static void close_on_context_thread(void *device)
{
    txf_gl_headless_close(device);
}

void txf_gl_device_close(txf_device *base)
{
    gl_device *device = (gl_device *)base;
    txf_gl_device_run(base, destroy_kernels, device, nullptr);
    if (device->platform)
        txf_gl_fence_context_destroy(device);
    if (device->owns_context) {
        txf_worker_call(&device->context_thread, close_on_context_thread, device, nullptr);
        txf_worker_destroy(&device->context_thread);
    }
}
