/* Carries the measurements of delivered frames to the sender's route selector. One thread at a time
 * may push, and one may pop. Nothing blocks. Initialize it to zero. */
#ifndef TXF_STREAM_SAMPLE_QUEUE_H
#define TXF_STREAM_SAMPLE_QUEUE_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct txf_route_sample {
    uint32_t epoch; /* The route selector's epoch when the frame was sent. */
    /* From the start of the send until the receiver's last job completed. */
    uint64_t latency_ns;
    uint64_t damaged_tile_count; /* The tiles that might have changed. */
    uint64_t changed_tile_count; /* The tiles in the rectangles that the receiver updated. */
    uint64_t byte_count;
} txf_route_sample;

/* This exceeds the number of frames that can be delivered between two sends. */
constexpr uint32_t TXF_SAMPLE_QUEUE_CAPACITY = 16;

typedef struct txf_sample_queue {
    txf_route_sample samples[TXF_SAMPLE_QUEUE_CAPACITY];
    atomic_uint push_count, pop_count;
} txf_sample_queue;

/* Discards `sample` if the queue is full. */
void txf_sample_queue_push(txf_sample_queue *queue, const txf_route_sample *sample);

/* Returns false if the queue is empty. */
bool txf_sample_queue_pop(txf_sample_queue *queue, txf_route_sample *sample);

#endif
