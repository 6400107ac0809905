/* A slot queue with the sides of it that are in this process. Streams, txf_copy and the route probe
 * are all built on one. */
#ifndef TXF_STREAM_PIPELINE_H
#define TXF_STREAM_PIPELINE_H

#include "stream/receiver.h"
#include "stream/sender.h"

typedef struct txf_pipeline {
    txf_slot_queue *queue;
    txf_sender *sender;     /* Null unless the queue has a writer. */
    txf_receiver *receiver; /* Null unless the queue has a reader. */
} txf_pipeline;

/* Takes ownership of `queue`, even on failure, and retains the devices in its config. A null
 * `queue`, from a constructor that ran out of memory, gives TXF_ERROR_NO_MEMORY and leaves `error`
 * as it is. */
[[nodiscard]] txf_result txf_pipeline_init(txf_pipeline *pipeline, txf_slot_queue *queue,
                                           txf_error *error);

/* Waits for the pipeline's jobs, and frees everything. It accepts a zeroed pipeline. */
void txf_pipeline_destroy(txf_pipeline *pipeline);

/* Changes the settings for later frames. The pipeline must be idle, and the old and new `routes`
 * must be equal or both be subsets of TXF_HOST_ROUTES. */
void txf_pipeline_reconfigure(txf_pipeline *pipeline, uint32_t routes, bool force_cpu_copy,
                              bool flip);

/* Copies `source` to `destination`, and waits for it. The config must have
 * `has_independent_frames`. */
[[nodiscard]] txf_result txf_pipeline_copy(txf_pipeline *pipeline,
                                           const txf_image_access *destination,
                                           const txf_image_access *source, txf_error *error);

/* These two may be called on any thread. `route` must be one of the config's routes. */
txf_stream_stats txf_pipeline_get_stats(const txf_pipeline *pipeline);
void txf_pipeline_explain(const txf_pipeline *pipeline, txf_route route, char *text,
                          size_t capacity);

#endif
