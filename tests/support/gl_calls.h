/* Includes the header for the target platform. */
#ifdef _WIN32
#include "support/gl_calls_win32.h"
#else
#include "support/gl_calls_linux.h"
#endif
