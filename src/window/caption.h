/* Renders a window's caption, which is drawn over the image because fullscreen has no title bar. */
#ifndef TXF_WINDOW_CAPTION_H
#define TXF_WINDOW_CAPTION_H

#include <texferry/texferry.h>

/* Returns a new image on `device` with one line of `text`, in white on black. A character that is
 * not printable ASCII is drawn as a question mark. */
txf_image *txf_caption_create(txf_device *device, const char *text, txf_error *error);

#endif
