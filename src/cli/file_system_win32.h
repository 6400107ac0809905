/* Conversions between the C runtime's files and errors and those of Windows. */
#ifndef TXF_CLI_FILE_SYSTEM_WIN32_H
#define TXF_CLI_FILE_SYSTEM_WIN32_H

#include <io.h>
#include <stdio.h>
#include <windows.h>

static inline HANDLE get_stream_handle(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Returns `succeeded`. If that is false, sets errno from GetLastError. */
bool set_errno_on_failure(bool succeeded);

#endif
