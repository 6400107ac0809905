/* The entry points through which an application shares a context with a device. */
#include "backends/gl/backend.h"
#include "backends/gl/caps.h"
#include "backends/gl/features.h"
#include "backends/gl/negotiate.h"
#include "backends/gl/task_state.h"

/* Returns `device` if `result` is TXF_OK, and otherwise destroys it and returns null. */
static txf_device *finish_adoption(gl_device *device, txf_result result)
{
    device->has_application_state = true;
    device->base.options.gl = nullptr; /* The request is valid only during the call. */
    if (result == TXF_OK)
        return &device->base;
    device->features = 0;
    txf_device_release(&device->base);
    return nullptr;
}

static txf_result attach_current_context(gl_device *device, txf_gl_loader loader, txf_error *error)
{
    loader = loader ? loader : txf_gl_platform_get_current_loader();
    if (!loader)
        return TXF_FAIL(error, TXF_ERROR_INVALID, TXF_GL_NO_CONTEXT_MESSAGE);
    TXF_TRY(txf_gl_inspect_context(device, loader, error));
    return txf_gl_init_caps(device, error);
}

txf_device *txf_gl_adopt_current(txf_gl_loader loader, const txf_device_options *options,
                                 txf_error *error)
{
    gl_device *device = (gl_device *)txf_device_create(&txf_gl_backend, options, error);
    if (!device)
        return nullptr;
    return finish_adoption(device, attach_current_context(device, loader, error));
}

txf_device *txf_gl_adopt_negotiated(const txf_gl_provider *provider,
                                    const txf_device_options *options, txf_error *error)
{
    if (!provider || !provider->create || !provider->destroy || !provider->loader) {
        txf_set_error(error, TXF_ERROR_INVALID,
                      "txf_gl_negotiate needs a provider with `create`, `destroy` and `loader`");
        return nullptr;
    }
    gl_device *device = (gl_device *)txf_device_create(&txf_gl_backend, options, error);
    if (!device)
        return nullptr;
    return finish_adoption(device, txf_gl_negotiate_context(device, provider, error));
}

typedef struct application_call_args {
    gl_device *device;
    void (*function)(void *user);
    void *user;
} application_call_args;

static void call_application(void *argument)
{
    const application_call_args *args = argument;
    if (!args->device->has_application_state)
        txf_gl_reset_task_state(args->device);
    args->device->has_application_state = true;
    args->function(args->user);
}

txf_result txf_gl_call_application(txf_device *device, void (*function)(void *user), void *user,
                                   txf_error *error)
{
    application_call_args args = {(gl_device *)device, function, user};
    return txf_gl_device_call_with_context(args.device, call_application, &args, error);
}

const txf_gl_report *txf_gl_get_report(const txf_device *device)
{
    bool is_gl_device = device && device->backend == &txf_gl_backend;
    return is_gl_device ? &((const gl_device *)device)->report : nullptr;
}
