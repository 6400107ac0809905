/* The names of the shares that an application's windows publish. */
#ifndef TXF_RUN_SHARE_NAME_H
#define TXF_RUN_SHARE_NAME_H

#include <stddef.h>

/* Writes the share name for `window_number`, which counts from 1, to `name`. */
void format_share_name(unsigned window_number, char *name, size_t capacity);

/* Returns whether any process publishes a share called `name`. It is not thread-safe. */
bool is_share_published(const char *name);

#endif
