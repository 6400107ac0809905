/* texferry-portal-reader
 *
 * Captures through the portal, and can be paused at known points. It writes each frame to
 * frame.ppm, and prints the number of pixels that the capture read for it.
 *
 * While the file pause-before-read or pause-during-read exists, it waits at that point, after
 * creating the file `paused`. */
#include <dlfcn.h>
#include <pixman.h>
#include <stdio.h>
#include <stdlib.h>
#include <texferry/capture.h>
#include <unistd.h>

static thread_local bool is_reader_thread;
static thread_local long read_pixel_count;

static void wait_while_file_exists(const char *path)
{
    if (access(path, F_OK) != 0)
        return;
    FILE *marker = fopen("paused", "w");
    if (!marker)
        abort();
    fclose(marker);
    while (access(path, F_OK) == 0)
        usleep(5000);
}

/* The capture reads a PipeWire buffer with this function, so it is interposed. */
[[gnu::visibility("default")]] void
pixman_image_composite32(pixman_op_t operation, pixman_image_t *source, pixman_image_t *mask,
                         pixman_image_t *destination, int32_t source_x, int32_t source_y,
                         int32_t mask_x, int32_t mask_y, int32_t x, int32_t y, int32_t width,
                         int32_t height)
{
    /* NOLINTNEXTLINE(readability-redundant-parentheses): typeof requires them. */
    typeof(pixman_image_composite32) *composite = nullptr;
    *(void **)&composite = dlsym(RTLD_NEXT, "pixman_image_composite32");
    if (is_reader_thread)
        wait_while_file_exists("pause-during-read");
    read_pixel_count += (long)width * height;
    composite(operation, source, mask, destination, source_x, source_y, mask_x, mask_y, x, y, width,
              height);
}

static void write_frame(const txf_image_desc *frame)
{
    FILE *file = fopen("frame.tmp", "wb");
    if (!file)
        abort();
    fprintf(file, "P6 %u %u 255\n", frame->width, frame->height);
    for (size_t y = 0; y < frame->height; y++) {
        const uint8_t *pixel = (const uint8_t *)frame->pixels + y * frame->pitch;
        for (size_t x = 0; x < frame->width; x++, pixel += 4)
            fwrite((uint8_t[]){pixel[2], pixel[1], pixel[0]}, 1, 3, file);
    }
    if (fclose(file) != 0 || rename("frame.tmp", "frame.ppm") != 0)
        abort();
}

int main(void)
{
    txf_error error;
    is_reader_thread = true;
    setlinebuf(stdout);
    txf_device *cpu = txf_device_open("cpu", nullptr, &error);
    txf_capture *capture =
        txf_capture_open(&(txf_capture_desc){cpu, .system = TXF_CAPTURE_PORTAL}, &error);
    for (txf_result result = TXF_OK; capture && (result == TXF_OK || result == TXF_TIMEOUT);) {
        txf_capture_frame frame;
        wait_while_file_exists("pause-before-read");
        read_pixel_count = 0;
        result = txf_capture_next(capture, &frame, 20, &error);
        if (result == TXF_OK) {
            printf("%ld\n", read_pixel_count);
            write_frame(txf_image_get_desc(frame.image));
        }
    }
    fprintf(stderr, "%s\n", error.message);
    txf_capture_close(capture);
    txf_device_close(cpu);
    return EXIT_FAILURE;
}
