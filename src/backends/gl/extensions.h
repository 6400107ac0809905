/* Searches the extension strings of GL and EGL. */
#ifndef TXF_BACKENDS_GL_EXTENSIONS_H
#define TXF_BACKENDS_GL_EXTENSIONS_H

#include <string.h>

/* Returns whether the space-separated list `extensions`, which may be null, contains `name`. */
static inline bool gl_is_extension_listed(const char *extensions, const char *name)
{
    size_t length = strlen(name);
    for (const char *match = extensions; match && (match = strstr(match, name)); match += length) {
        if ((match == extensions || match[-1] == ' ') &&
            (match[length] == ' ' || match[length] == '\0'))
            return true;
    }
    return false;
}

#endif
