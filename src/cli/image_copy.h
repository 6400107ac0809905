/* Copies to images that are reused from frame to frame. */
#ifndef TXF_CLI_IMAGE_COPY_H
#define TXF_CLI_IMAGE_COPY_H

#include <texferry/texferry.h>

/* Makes `*image` an image on `device` with `format` and the size of `reference`. It keeps the
 * existing image, and its pixels, if the size and format already match. `*image` may be null. */
[[nodiscard]] txf_result ensure_image(txf_image **image, txf_device *device,
                                      const txf_image *reference, txf_format format,
                                      txf_error *error);

/* Calls ensure_image for `*copy`, and then copies all of `source` to it. */
[[nodiscard]] txf_result copy_to_device(txf_image **copy, txf_device *device, txf_image *source,
                                        txf_format format, txf_error *error);

#endif
