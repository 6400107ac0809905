/* The GL equivalents of txf_format. */
#ifndef TXF_BACKENDS_GL_FORMATS_H
#define TXF_BACKENDS_GL_FORMATS_H

#include "backends/gl/device.h"

typedef struct gl_format {
    GLenum internal_format;
    GLenum pixel_format, pixel_type; /* For transfers. Both are GL_NONE if it is compressed. */
    uint32_t required_features;      /* The gl_features needed beyond those of its format flags. */
} gl_format;

const gl_format *txf_gl_get_format(txf_format format);

/* Returns the first format that is stored as `internal_format`, or else TXF_FORMAT_DEFAULT. */
txf_format txf_gl_find_format(GLenum internal_format);

/* Returns the set of formats that `device` supports. */
uint64_t txf_gl_get_supported_formats(const gl_device *device);

#endif
