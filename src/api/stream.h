/* The object behind the public txf_stream. */
#ifndef TXF_API_STREAM_H
#define TXF_API_STREAM_H

#include "probe/negotiate.h"
#include "stream/pipeline.h"

struct txf_stream {
    txf_pipeline pipeline;
    txf_negotiated_routes negotiated;
    bool is_holding_frame; /* A frame has been acquired and not released. */
};

#endif
