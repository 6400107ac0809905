#include "stream/sample_queue.h"

void txf_sample_queue_push(txf_sample_queue *queue, const txf_route_sample *sample)
{
    if (queue->push_count - queue->pop_count == TXF_SAMPLE_QUEUE_CAPACITY)
        return;
    queue->samples[queue->push_count % TXF_SAMPLE_QUEUE_CAPACITY] = *sample;
    queue->push_count++;
}

bool txf_sample_queue_pop(txf_sample_queue *queue, txf_route_sample *sample)
{
    if (queue->push_count == queue->pop_count)
        return false;
    *sample = queue->samples[queue->pop_count % TXF_SAMPLE_QUEUE_CAPACITY];
    queue->pop_count++;
    return true;
}
