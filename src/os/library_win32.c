#include "os/library.h"

#include <windows.h>

/* The search excludes the working directory, which may contain an untrusted DLL. */
void *txf_library_load(const char *name)
{
    return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *txf_library_find(const char *name)
{
    HMODULE library = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &library);
    return library;
}

txf_function txf_library_get_function(void *library, const char *name)
{
    return library ? (txf_function)GetProcAddress(library, name) : nullptr;
}
