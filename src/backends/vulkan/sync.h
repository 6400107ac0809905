/* Ownership transfers of an image between the application and texferry. */
#ifndef TXF_VULKAN_SYNC_H
#define TXF_VULKAN_SYNC_H

#include "gpu/backend.h"

/* These implement the txf_backend functions with the same names. */
void txf_vk_acquire_image(txf_job *base, txf_image *base_image, const txf_sync *neutral_sync);
void txf_vk_release_image(txf_job *base, txf_image *base_image, const txf_sync *neutral_sync);

#endif
