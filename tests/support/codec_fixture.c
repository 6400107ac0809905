#include "support/codec_fixture.h"

#include "codec/codec.h"
#include "gpu/image_access.h"
#include "support/assertions.h"

#include <stdlib.h>

typedef struct codec_run {
    txf_codec_pass pass;
    txf_codec_state state;
    const test_packet *packet;
    txf_region region;
    bool is_decode;
} codec_run;

/* Creates host memory that the device can bind, in the way that a stream's slot does. */
static txf_result create_packet_buffer(txf_device *device, size_t size, txf_buffer **buffer,
                                       txf_error *task_error)
{
    if (!device->caps.has_host_import)
        return txf_buffer_create(device, TXF_BUFFER_MAPPED, size, buffer, task_error);
    txf_buffer *memory = nullptr;
    TXF_TRY(txf_host_memory_create(size, false, &memory, task_error));
    txf_result result = txf_buffer_import(device, TXF_BUFFER_IMPORTED, memory, buffer, task_error);
    txf_buffer_release(&memory);
    return result;
}

static txf_result prepare_decode(codec_run *run, txf_error *task_error)
{
    txf_codec_pass *pass = &run->pass;
    uint64_t byte_count = 0;
    memcpy(pass->buffer->host_address, run->packet->words, run->packet->size);
    pass->packet.data = pass->buffer->host_address;
    TXF_TRY(txf_tile_codec.prepare_decode(pass, task_error));
    return txf_tile_codec.inspect(&pass->packet, 0, pass->packet.layout.tile_rows, &run->region,
                                  &byte_count, task_error);
}

static txf_result submit_codec_job(void *user, txf_error *task_error)
{
    codec_run *run = user;
    txf_codec_pass *pass = &run->pass;
    const txf_backend *backend = pass->device->backend;
    TXF_TRY(create_packet_buffer(pass->device, run->packet->size, &pass->buffer, task_error));
    TXF_TRY(run->is_decode ? prepare_decode(run, task_error)
                           : txf_tile_codec.prepare_encode(pass, task_error));
    TXF_TRY(txf_job_begin(pass->device, &(txf_job_desc){.queue_type = TXF_QUEUE_COMPUTE},
                          &pass->job, task_error));
    txf_image_access access = txf_access_whole_image(pass->image);
    if (backend->acquire_buffer)
        backend->acquire_buffer(pass->job, pass->buffer, false);
    txf_image_access_acquire(&access, pass->job);
    if (!run->is_decode)
        txf_tile_codec.begin_encode(pass);
    (run->is_decode ? txf_tile_codec.decode : txf_tile_codec.encode)(pass, &run->region);
    txf_image_access_release(&access, pass->job);
    if (backend->release_buffer)
        backend->release_buffer(pass->job, pass->buffer, false);
    return txf_job_submit(pass->job, task_error);
}

/* `run` has its packet, image, position and flags set. */
static txf_result execute_codec_run(codec_run run)
{
    txf_device *device = run.pass.device = run.pass.image->object.device;
    run.pass.state = &run.state;
    run.pass.packet.layout = run.packet->layout;
    run.pass.packet.flags |= FLAG_KEY_FRAME;
    run.region = txf_layout_get_full_region(&run.packet->layout);
    txf_result result = txf_device_run(device, submit_codec_job, &run, &error);
    if (result == TXF_OK)
        result = txf_device_finish(device, TEST_TIMEOUT_MS, &error);
    if (result == TXF_OK && !run.is_decode)
        memcpy(run.packet->words, run.pass.buffer->host_address, run.packet->size);
    txf_buffer_release(&run.pass.buffer);
    txf_codec_state_release(&run.state);
    txf_device_wait_idle_and_collect(device);
    return result;
}

test_packet test_packet_encode(txf_image *image)
{
    txf_frame_shape shape = {1, {{image->desc.width, image->desc.height, image->desc.format}}};
    txf_packet_layout layout = txf_get_packet_layout(&shape);
    test_packet packet = {layout.planes[0], image->is_bgra, malloc(layout.size), layout.size};
    ASSERT(packet.words);
    ASSERT_OK(execute_codec_run(
        (codec_run){.pass = {.image = image, .packet.flags = FLAG_NO_REFERENCE, .frame = 1},
                    .packet = &packet}));
    return packet;
}

txf_result test_packet_decode(const test_packet *packet, txf_image *image, uint32_t x, uint32_t y)
{
    uint32_t conversions = txf_get_conversions(packet->layout.format, packet->is_bgra, image);
    return execute_codec_run(
        (codec_run){.pass = {.image = image, .x = x, .y = y, .packet.flags = conversions},
                    .packet = packet,
                    .is_decode = true});
}

void test_packet_free(test_packet packet)
{
    free(packet.words);
}
