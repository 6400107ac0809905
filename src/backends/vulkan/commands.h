/* The copy commands. They implement the txf_backend functions with the same names. */
#ifndef TXF_VULKAN_COMMANDS_H
#define TXF_VULKAN_COMMANDS_H

#include "gpu/backend.h"

void txf_vk_download(txf_job *base, const txf_transfer *transfer);
void txf_vk_upload(txf_job *base, const txf_transfer *transfer);
void txf_vk_blit(txf_job *base, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                 txf_rect rect);
void txf_vk_copy(txf_job *base, txf_buffer *to, txf_buffer_range from);
void txf_vk_clear(txf_job *base, txf_buffer_range range);

#endif
