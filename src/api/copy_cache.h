/* Keeps a one-slot pipeline for each pair of devices that txf_copy has been used on, so that later
 * copies reuse its memory. Any thread may call these functions. */
#ifndef TXF_API_COPY_CACHE_H
#define TXF_API_COPY_CACHE_H

#include "gpu/image_access.h"

/* Copies `source` to `destination` by one of `requested_routes`, and waits for it. */
[[nodiscard]] txf_result txf_copy_through_cache(const txf_image_access *destination,
                                                const txf_image_access *source,
                                                uint32_t requested_routes, bool flip,
                                                txf_error *error);

/* Destroys the pipelines that involve `device`, which retain it. Set `device->is_closed` first. */
void txf_copy_cache_clear(txf_device *device);

#endif
