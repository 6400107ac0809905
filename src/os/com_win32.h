/* Helpers for calling COM interfaces from C. Include this before any header that declares an
 * interface, so that the C method macros are defined. */
#ifndef TXF_OS_COM_WIN32_H
#define TXF_OS_COM_WIN32_H

#include "util/error.h"

#define COBJMACROS
#include <unknwn.h>

/* Releases `object`, which may be null, and sets it to null. */
#define COM_RELEASE(object) (txf_com_release(object), (object) = nullptr)

static inline void txf_com_release(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

#define COM_QUERY(object, interface, result)                                                       \
    IUnknown_QueryInterface((IUnknown *)(object), &IID_##interface, (void **)(result))

/* Converts the `status` that `call` returned. All of these codes are from winerror.h. */
static inline txf_result txf_com_check(HRESULT status, const char *call, txf_error *error)
{
    if (SUCCEEDED(status))
        return TXF_OK;
    if (status == E_OUTOFMEMORY)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "%s ran out of memory", call);
    if (status == DXGI_ERROR_DEVICE_REMOVED || status == DXGI_ERROR_DEVICE_RESET ||
        status == DXGI_ERROR_DEVICE_HUNG)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "%s failed: the GPU was removed or reset",
                        call);
    return TXF_FAIL(error, TXF_ERROR_DRIVER, "%s failed with 0x%08lX", call, (unsigned long)status);
}

#define COM_TRY(method, ...) TXF_TRY(txf_com_check(method(__VA_ARGS__), #method, error))

#endif
