#include "devices.h"

#include "fatal.h"

#include <texferry/gl.h>

txf_device_options device_options;

txf_device *open_device(const char *name)
{
    txf_device *device = txf_device_open(name, &device_options, &last_error);
    require(device);
    return device;
}

void wait_for_device(txf_device *device)
{
    require_ok(txf_device_finish(device, TIMEOUT_MS, &last_error));
}

void call_as_application(txf_device *device, void (*function)(void *user), void *user)
{
    if (txf_gl_get_report(device))
        require_ok(txf_gl_call(device, function, user, &last_error));
    else
        function(user);
}
