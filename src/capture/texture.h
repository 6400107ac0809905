/* A captured frame that stays on the GPU, with its own device. x11/texture.c implements this on
 * Linux, and dxgi/texture.c on Windows. */
#ifndef TXF_CAPTURE_TEXTURE_H
#define TXF_CAPTURE_TEXTURE_H

#include <texferry/texferry.h>

typedef struct capture_texture capture_texture;

txf_device *capture_texture_get_device(const capture_texture *texture);
txf_image *capture_texture_get_image(const capture_texture *texture);

/* Makes the device usable on the calling thread. Fails if the device is lost. */
txf_result capture_texture_make_current(capture_texture *texture, txf_error *error);
void capture_texture_release_current(capture_texture *texture);

/* `texture` may be null. */
void capture_texture_close(capture_texture *texture);

#endif
