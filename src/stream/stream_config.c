#include "stream/stream_config.h"

#include "gpu/image.h"
#include "util/arithmetic.h"

txf_format txf_get_received_format(const txf_stream_config *config, txf_format sent_format)
{
    return config->format ? config->format : sent_format;
}

txf_result txf_check_frame_shape(const txf_stream_config *config, const txf_frame_shape *shape,
                                 bool flip, txf_error *error)
{
    const txf_device_info *info = &config->to->info;
    for (uint32_t i = 0; i < shape->plane_count; i++) {
        const txf_plane_shape *plane = &shape->planes[i];
        if (TXF_MAX(plane->width, plane->height) > info->max_size)
            return TXF_FAIL(error, TXF_ERROR_INVALID,
                            "a frame of %ux%u exceeds the maximum size of %s, which is %u",
                            plane->width, plane->height, info->name, info->max_size);
        txf_format received_format = txf_get_received_format(config, plane->format);
        TXF_TRY(txf_format_check_copy(plane->format, received_format, flip, error));
        TXF_TRY(txf_device_check_format(config->to, received_format, error));
    }
    return TXF_OK;
}
