#include "capture/source.h"

#include <stdlib.h>

txf_result capture_open_source(txf_capture *capture, txf_error *error)
{
    capture->source = calloc(1, capture->backend->source_size);
    if (!capture->source)
        return TXF_OUT_OF_MEMORY(error);
    capture->source->capture = capture;
    return capture->backend->open(capture->source, error);
}

void capture_close_source(txf_capture *capture)
{
    if (capture->source)
        capture->backend->close(capture->source);
    free(capture->source);
    capture->source = nullptr;
}
