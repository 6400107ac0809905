/* The public GL functions that must probe the device while its context is current, because a stream
 * may later be opened on a thread where it is not. */
#include "backends/gl/backend.h"
#include "probe/probe.h"

static txf_device *probe_adopted_device(txf_device *device)
{
    if (device) /* A failure is cached, and reported when a stream is opened. */
        txf_probe_device(device, nullptr);
    return device;
}

txf_device *txf_gl_adopt(txf_gl_loader loader, const txf_device_options *options, txf_error *error)
{
    return probe_adopted_device(txf_gl_adopt_current(loader, options, error));
}

txf_device *txf_gl_negotiate(const txf_gl_provider *provider, const txf_device_options *options,
                             txf_error *error)
{
    return probe_adopted_device(txf_gl_adopt_negotiated(provider, options, error));
}

txf_result txf_gl_call(txf_device *device, void (*function)(void *user), void *user,
                       txf_error *error)
{
    if (!device || device->backend != &txf_gl_backend || !function)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_gl_call needs a GL device and a function");
    /* Otherwise `function` could wait for another thread's probe, while that waits for
     * the context. */
    txf_probe_device(device, nullptr);
    return txf_gl_call_application(device, function, user, error);
}
