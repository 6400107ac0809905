#include "relay.h"

#include <stdio.h>
#include <string.h>
#include <texferry/texferry.h>

enum {
    TIMEOUT_MS = 9000
};

int relay_frame(void)
{
    uint32_t sent_pixels[4] = {0x01020304, 0xA0B0C0D0, 0, UINT32_MAX};
    uint32_t received_pixels[4] = {0};
    txf_error error = {0};
    txf_frame frame;
    txf_device *cpu = txf_device_open("cpu", NULL, &error);
    txf_stream_desc desc = {.from = txf_device_open("vk", NULL, &error),
                            .to = txf_device_open("gl", NULL, &error)};
    txf_stream *stream = desc.from && desc.to ? txf_stream_open(&desc, &error) : NULL;
    txf_image *input = txf_image_create(cpu, &(txf_image_desc){2, 2, .pixels = sent_pixels}, NULL);
    txf_image *source =
        txf_image_create(desc.from, &(txf_image_desc){.width = 2, .height = 2}, NULL);
    txf_image *output =
        txf_image_create(cpu, &(txf_image_desc){2, 2, .pixels = received_pixels}, NULL);
    if (!stream || txf_copy(source, input, NULL, &error) != TXF_OK ||
        txf_stream_send(stream, source, NULL, TIMEOUT_MS, &error) != TXF_OK ||
        txf_stream_acquire(stream, &frame, NULL, TIMEOUT_MS, &error) != TXF_OK ||
        txf_copy(output, frame.image, NULL, &error) != TXF_OK)
        fprintf(stderr, "%s\n", error.message);
    txf_stream_close(stream);
    txf_image_destroy(input);
    txf_image_destroy(source);
    txf_image_destroy(output);
    txf_device_close(desc.from);
    txf_device_close(desc.to);
    txf_device_close(cpu);
    return memcmp(sent_pixels, received_pixels, sizeof sent_pixels) != 0;
}
