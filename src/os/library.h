/* Run-time loading of shared libraries. A library is never unloaded, because drivers leave threads
 * and exit handlers behind. */
#ifndef TXF_OS_LIBRARY_H
#define TXF_OS_LIBRARY_H

typedef void (*txf_function)(void);

/* Returns null if the library `name` cannot be loaded. */
void *txf_library_load(const char *name);

/* Returns null unless the process has already loaded the library `name`. */
void *txf_library_find(const char *name);

/* Returns null if `library` is null or does not export `name`. */
txf_function txf_library_get_function(void *library, const char *name);

#endif
