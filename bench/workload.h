/* A workload: a clip, and the pair of devices to transfer it between. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "clip.h"

typedef struct transfer_workload {
    const video_clip *clip;
    txf_device *cpu, *from, *to;
    txf_image *images[MAX_CLIP_FRAMES]; /* The frames of `clip`, on the device `from`. */
    bool is_paced;                      /* Frames are sent at a fixed rate. */
} transfer_workload;

/* Creates `images` and copies the clip's frames into them. */
void workload_upload_clip(transfer_workload *workload);

void workload_destroy_images(transfer_workload *workload);

/* Creates an image on the device `to`, with the clip's size and format. */
[[nodiscard]] txf_image *workload_create_target(const transfer_workload *workload);

/* Copies `image`, which has the clip's size and format, to `out_pixels`. */
void workload_download_image(const transfer_workload *workload, txf_image *image,
                             uint8_t *out_pixels);

#endif
