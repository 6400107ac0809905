/* Both ends of a share in this process, which makes no difference to them. */
#ifndef TXF_TESTS_LIBRARY_SHARE_FIXTURE_H
#define TXF_TESTS_LIBRARY_SHARE_FIXTURE_H

#include "stream/slot_queue.h"
#include "support/test_image.h"

extern const txf_acquire_options replace_frame;

/* The name is unique to this process, and has characters that a path would need to escape. */
const char *get_share_name(void);

txf_stream *open_share(txf_stream_desc desc);

void wait_for_peer_count(const txf_stream *publisher, uint32_t peer_count);

void publish_frame(txf_stream *publisher, txf_device *device, test_image content,
                   const txf_rect *damage);

/* An older frame may arrive first, so this discards those that were sent before `min_sent_ns`. */
void expect_newest_frame(txf_stream *subscriber, uint64_t min_sent_ns, test_image expected);

#endif
