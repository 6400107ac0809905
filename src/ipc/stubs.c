/* Replaces this module on Windows, where shares are not implemented. */
#include "ipc/ipc.h"

txf_result txf_ipc_validate_name(const char *, txf_error *error)
{
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "shares are supported only on Linux");
}

size_t txf_ipc_list_names(txf_share_info *, size_t)
{
    return 0;
}

txf_result txf_ipc_publish(txf_pipeline *, const txf_stream_config *, const char *name,
                           txf_error *error)
{
    return txf_ipc_validate_name(name, error);
}

txf_result txf_ipc_subscribe(txf_pipeline *, const txf_stream_config *, const char *name,
                             txf_error *error)
{
    return txf_ipc_validate_name(name, error);
}
