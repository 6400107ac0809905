#include "capture/portal/pipewire_memory.h"

#include "util/arithmetic.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t PIXEL_SIZE = 4;

static size_t get_page_offset(const struct spa_data *data)
{
    return data->mapoffset % (size_t)sysconf(_SC_PAGESIZE);
}

/* PW_STREAM_FLAG_MAP_BUFFERS cannot replace this. Since PipeWire 1.6 it takes the permissions of
 * the mapping from the producer's flags, and xdg-desktop-portal-wlr 0.7 sets none. */
static txf_result map_file(struct pw_buffer *buffer, pixel_rows *rows, txf_error *error)
{
    const struct spa_data *data = buffer->buffer->datas;
    size_t page_offset = get_page_offset(data);
    struct stat file;
    void *mapping = buffer->user_data
                        ? buffer->user_data
                        : mmap(nullptr, page_offset + data->maxsize, PROT_READ, MAP_SHARED,
                               (int)data->fd, (off_t)(data->mapoffset - page_offset));
    if (mapping != MAP_FAILED)
        buffer->user_data = mapping;
    if (mapping == MAP_FAILED || fstat((int)data->fd, &file) != 0)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "cannot map a PipeWire buffer with mapoffset=%u, maxsize=%u: %s",
                        data->mapoffset, data->maxsize, strerror(errno));
    rows->bytes = (uint8_t *)mapping + page_offset;
    /* A read beyond the end of the file would raise SIGBUS, and the file may not be sealed. */
    rows->capacity = (size_t)SPA_CLAMP(file.st_size - data->mapoffset, 0, (off_t)data->maxsize);
    return TXF_OK;
}

txf_result pipewire_map_buffer(struct pw_buffer *buffer, pixel_rows *rows, txf_error *error)
{
    const struct spa_data *data = buffer->buffer->datas;
    struct spa_chunk chunk = *data->chunk;
    if (data->maxsize == 0)
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "a PipeWire buffer has maxsize=0");
    if (data->type == SPA_DATA_MemFd) {
        TXF_TRY(map_file(buffer, rows, error));
    } else if (data->type == SPA_DATA_MemPtr && data->data) {
        rows->bytes = data->data;
        rows->capacity = data->maxsize;
    } else {
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "a PipeWire buffer has data type %u, which is not shared memory",
                        data->type);
    }
    size_t offset = TXF_MIN(chunk.offset % data->maxsize, rows->capacity);
    rows->bytes += offset;
    rows->capacity -= offset;
    rows->stride = chunk.stride;
    return TXF_OK;
}

void pipewire_unmap_buffer(struct pw_buffer *buffer)
{
    const struct spa_data *data = buffer->buffer->datas;
    if (buffer->user_data)
        munmap(buffer->user_data, get_page_offset(data) + data->maxsize);
    buffer->user_data = nullptr;
}

static size_t get_pitch(const pixel_rows *rows)
{
    return rows->stride ? (size_t)llabs(rows->stride) : rows->size.width * PIXEL_SIZE;
}

static uint8_t *get_row(const pixel_rows *rows, size_t y)
{
    return rows->bytes + (rows->stride < 0 ? rows->size.height - 1 - y : y) * get_pitch(rows);
}

static txf_result check_rows(const pixel_rows *rows, txf_error *error)
{
    struct spa_rectangle size = rows->size;
    size_t row_size = size.width * PIXEL_SIZE;
    if (!size.width || !size.height || size.width > TXF_MAX_SIZE || size.height > TXF_MAX_SIZE)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "a PipeWire frame is %ux%u, but each side must be from 1 to %u", size.width,
                        size.height, (unsigned)TXF_MAX_SIZE);
    if (get_pitch(rows) < row_size ||
        (size.height - 1) * get_pitch(rows) + row_size > rows->capacity)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "a PipeWire buffer with stride=%d and %zu readable bytes is too small for "
                        "a frame of %ux%u",
                        rows->stride, rows->capacity, size.width, size.height);
    return TXF_OK;
}

txf_result pipewire_copy_rows(const pixel_rows *rows, pixman_image_t **image, txf_error *error)
{
    TXF_TRY(check_rows(rows, error));
    *image = pixman_image_create_bits_no_clear(rows->format, (int)rows->size.width,
                                               (int)rows->size.height, nullptr, 0);
    if (!*image)
        return TXF_OUT_OF_MEMORY(error);
    for (size_t y = 0; y < rows->size.height; y++)
        memcpy(pixman_image_get_data(*image) + y * rows->size.width, get_row(rows, y),
               rows->size.width * PIXEL_SIZE);
    return TXF_OK;
}

txf_result pipewire_create_view(const pixel_rows *rows, pixman_image_t **image, txf_error *error)
{
    size_t pitch = get_pitch(rows);
    TXF_TRY(check_rows(rows, error));
    /* pixman loads aligned words, and computes offsets as int. */
    if (((uintptr_t)rows->bytes | pitch) % PIXEL_SIZE != 0 || pitch * rows->size.height > INT32_MAX)
        return pipewire_copy_rows(rows, image, error);
    *image = pixman_image_create_bits(rows->format, (int)rows->size.width, (int)rows->size.height,
                                      (void *)get_row(rows, 0),
                                      rows->stride ? rows->stride : (int)pitch);
    return *image ? TXF_OK : TXF_OUT_OF_MEMORY(error);
}
