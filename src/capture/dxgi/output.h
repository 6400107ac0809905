/* Finds the DXGI adapter and output of a monitor. */
#ifndef TXF_CAPTURE_DXGI_OUTPUT_H
#define TXF_CAPTURE_DXGI_OUTPUT_H

#include "capture/dxgi/direct3d.h"

typedef struct dxgi_output {
    IDXGIFactory1 *factory;
    IDXGIAdapter *adapter;
    IDXGIOutput *handle;
    DXGI_OUTPUT_DESC desc;
} dxgi_output;

/* Returns false if no adapter is connected to `monitor`. `output` must be zero or closed, and must
 * be closed even after a failure. */
[[nodiscard]] bool dxgi_output_open(dxgi_output *output, HMONITOR monitor);
void dxgi_output_close(dxgi_output *output);

#endif
