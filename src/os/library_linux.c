#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

void *txf_library_load(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *txf_library_find(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
}

txf_function txf_library_get_function(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : nullptr;
    /* ISO C does not allow a cast from an object pointer to a function pointer. */
    txf_function function;
    memcpy((void *)&function, (void *)&address, sizeof function);
    return function;
}
