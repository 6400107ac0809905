/* The baseline for the layer's benchmark: reads each frame back, and sends it with PutImage. */
#ifndef TXF_TESTS_LAYER_CLIENT_READBACK_H
#define TXF_TESTS_LAYER_CLIENT_READBACK_H

#include "renderer.h"

#include <xcb/xcb.h>

typedef struct readback_presenter readback_presenter;

readback_presenter *readback_open(const renderer *gpu, xcb_connection_t *connection,
                                  xcb_window_t window, VkExtent2D size);
void readback_present(readback_presenter *presenter, uint64_t frame_index, scene_desc scene);
/* `presenter` may be null. */
void readback_close(readback_presenter *presenter);

#endif
