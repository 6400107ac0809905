/* The functions that need a real Windows desktop. They have their own file so that tests can
 * link a fake. */
#ifndef TXF_CAPTURE_DXGI_DUPLICATION_H
#define TXF_CAPTURE_DXGI_DUPLICATION_H

#include "capture/dxgi/direct3d.h"

/* Returns whether `output` was in HDR mode when its factory was created. */
bool dxgi_is_hdr(IDXGIOutput *output);

/* Surfaces are BGRA8, or may also be FP16 if `accepts_fp16`. */
HRESULT dxgi_duplicate_output(IDXGIOutput *output, ID3D11Device *device, bool accepts_fp16,
                              IDXGIOutputDuplication **duplication);

/* Returns the SDR white level of the HDR surface of `output`, in units of 80 nits. */
float dxgi_get_white_level(IDXGIOutput *output);

#endif
