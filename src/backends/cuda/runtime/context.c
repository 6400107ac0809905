#include "backends/cuda/runtime/runtime.h"
#include "os/library.h"
#include "os/thread.h"

/* These driver functions are loaded once for the whole process. */
static int (*get_current)(void **context);
static int (*set_current)(void *context);

static void load_driver_functions(void)
{
    void *driver = txf_library_load("libcuda.so.1");
    get_current = (int (*)(void **))txf_library_get_function(driver, "cuCtxGetCurrent");
    set_current = (int (*)(void *))txf_library_get_function(driver, "cuCtxSetCurrent");
}

void *txf_cuda_save_context(void)
{
    static txf_once once = TXF_ONCE_INIT;
    txf_run_once(&once, load_driver_functions);
    void *context = nullptr;
    if (get_current)
        get_current(&context);
    return context;
}

void txf_cuda_restore_context(void *context)
{
    if (set_current)
        set_current(context);
}
