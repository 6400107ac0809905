/* Replaces the portal back end in a build without libportal and PipeWire. */
#include "capture/source.h"

static txf_result open_source(capture_source *, txf_error *error)
{
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "this build cannot capture Wayland; build it with libportal and PipeWire");
}

static void close_source(capture_source *)
{
}

const capture_backend txf_portal_capture_backend = {sizeof(capture_source), open_source, nullptr,
                                                    close_source};
