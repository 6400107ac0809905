/* Runs the tile codec directly, with no stream, so that a test can change a packet in between. */
#ifndef TEST_SUPPORT_CODEC_FIXTURE_H
#define TEST_SUPPORT_CODEC_FIXTURE_H

#include "codec/packet_layout.h"

/* A key frame in the tile codec's format. */
typedef struct test_packet {
    txf_plane_layout layout;
    bool is_bgra;
    uint32_t *words; /* The tile table, followed by the payload. */
    size_t size;     /* In bytes. */
} test_packet;

/* Encodes all of `image` on its device. */
test_packet test_packet_encode(txf_image *image);

/* Decodes `packet` to position (x, y) of `image`, on its device, and waits for that. Returns the
 * codec's result, with the message in `error`. */
[[nodiscard]] txf_result test_packet_decode(const test_packet *packet, txf_image *image, uint32_t x,
                                            uint32_t y);

void test_packet_free(test_packet packet);

#endif
