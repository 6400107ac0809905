/* Selects the platform's capture back end. */
#ifndef TXF_CAPTURE_SELECT_BACKEND_H
#define TXF_CAPTURE_SELECT_BACKEND_H

#include "capture/source.h"

/* Sets `capture->backend` from `capture->desc`, and opens the first source and any texture. */
[[nodiscard]] txf_result capture_select_backend(txf_capture *capture, txf_error *error);

#endif
