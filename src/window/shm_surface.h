/* Software presentation: copies pixels from host memory to a native window. */
#ifndef TXF_WINDOW_SHM_SURFACE_H
#define TXF_WINDOW_SHM_SURFACE_H

#include "util/error.h"
#include "winsys/pixman_image.h"

typedef struct shm_surface shm_surface;

/* The surface keeps one shared-memory attachment for each of these. */
typedef enum shm_surface_source {
    SHM_SOURCE_IMAGE,
    SHM_SOURCE_BACK_BUFFER,
    SHM_SOURCE_COUNT
} shm_surface_source;

/* Opens a surface on the native `window`, and sets `*format` to the format that its source pixels
 * must have. Close `*opened_surface` even after a failure. */
[[nodiscard]] txf_result shm_surface_open(uintptr_t window, shm_surface **opened_surface,
                                          pixman_format_code_t *format, txf_error *error);
void shm_surface_close(shm_surface *surface);

/* Sets the image whose pixels the following shm_surface_put_image calls read. Returns false if the
 * window system cannot read `image` directly, so that a copy to the back buffer is faster. */
bool shm_surface_set_source(shm_surface *surface, shm_surface_source source,
                            const txf_image *image);

/* Fills `target_rect` of the window from position `x`, `y` of `source_view`. */
void shm_surface_put_image(shm_surface *surface, txf_rect target_rect, pixman_image_t *source_view,
                           uint32_t x, uint32_t y);
void shm_surface_fill_black(shm_surface *surface, txf_rect area);

/* Waits until the window system has read this frame's pixels, or only the previous frame's if
 * `allows_tearing` is set. */
[[nodiscard]] txf_result shm_surface_finish_frame(shm_surface *surface, bool allows_tearing,
                                                  txf_error *error);

#endif
