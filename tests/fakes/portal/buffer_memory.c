#include "buffer_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool has_own_memory;
static struct {
    uint32_t flags, map_offset, chunk_offset;
    int32_t stride;
    uint32_t max_size, file_size;
} layout = {.stride = DEFAULT_STRIDE, .max_size = DEFAULT_BUFFER_SIZE};

bool memory_init(void)
{
    const char *text = getenv("FAKE_MEMORY");
    /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion) */
    has_own_memory = text && sscanf(text, "%u %u %u %d %u %u", &layout.flags, &layout.map_offset,
                                    &layout.chunk_offset, &layout.stride, &layout.max_size,
                                    &layout.file_size) == 6;
    return has_own_memory;
}

void memory_allocate(struct spa_data *data)
{
    if (!has_own_memory)
        return;
    *data =
        (struct spa_data){SPA_DATA_MemFd,    layout.flags,    memfd_create("frame", MFD_CLOEXEC),
                          layout.map_offset, layout.max_size, .chunk = data->chunk};
    if (ftruncate((int)data->fd, layout.file_size) != 0)
        abort();
}

void memory_free(struct spa_data *data)
{
    if (has_own_memory)
        close((int)data->fd);
}

void memory_write_frame(struct spa_data *data, const uint32_t pixels[][MAX_FRAME_SIZE],
                        struct spa_rectangle size)
{
    size_t row_size = size.width * sizeof **pixels;
    size_t pitch = layout.stride ? (size_t)abs(layout.stride) : row_size;
    *data->chunk = (struct spa_chunk){layout.chunk_offset, (uint32_t)pitch * size.height,
                                      layout.stride, SPA_CHUNK_FLAG_NONE};
    for (size_t y = 0; layout.max_size && y < size.height; y++) {
        size_t offset = layout.map_offset + layout.chunk_offset % layout.max_size +
                        (layout.stride < 0 ? size.height - 1 - y : y) * pitch;
        if (!has_own_memory)
            memcpy((uint8_t *)data->data + offset, pixels[y], row_size);
        else if (offset + row_size <= layout.file_size &&
                 pwrite((int)data->fd, pixels[y], row_size, (off_t)offset) < 0)
            abort();
    }
}
