/* The memory of the fake compositor's buffers, in the layout that FAKE_MEMORY specifies. */
#ifndef TEST_FAKES_PORTAL_BUFFER_MEMORY_H
#define TEST_FAKES_PORTAL_BUFFER_MEMORY_H

#include <spa/buffer/buffer.h>

constexpr int MAX_FRAME_SIZE = 256; /* The limit of the width and height, in pixels. */
constexpr int DEFAULT_STRIDE = MAX_FRAME_SIZE * 4;
constexpr int DEFAULT_BUFFER_SIZE = MAX_FRAME_SIZE * DEFAULT_STRIDE;

/* Reads FAKE_MEMORY. Returns whether it is set, so that the compositor allocates its memory. */
bool memory_init(void);

void memory_allocate(struct spa_data *data);
void memory_free(struct spa_data *data);

/* Writes a frame of `size` from `pixels`, and sets the chunk of `data` to describe it. */
void memory_write_frame(struct spa_data *data, const uint32_t pixels[][MAX_FRAME_SIZE],
                        struct spa_rectangle size);

#endif
