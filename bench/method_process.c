/* The `process` method: an interprocess stream whose receiver is a helper process. */
#include "devices.h"
#include "fatal.h"
#include "helper_process.h"
#include "method.h"
#include "subcommands.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum : char {
    COMMAND_RECEIVE = 'r',
    COMMAND_READ_BACK = 'p',
};

/* The layout of the shared memory. */
typedef struct shared_state {
    /* The receiver's arguments. */
    txf_device_info device_info;
    uint32_t spin_wait_us;
    char stream_name[64];

    /* The results of its last command. */
    uint64_t transferred_bytes;
    txf_route route;
    double acquire_call_ms, completion_ms;
    uint8_t pixels[];
} shared_state;

/* The receiver process. */

typedef struct receiver_state {
    txf_stream *stream;
    txf_frame frame;
    shared_state *shared;
} receiver_state;

static void time_acquire_call(void *user)
{
    receiver_state *receiver = user;
    txf_acquire_options options = {.replace = true};
    double start_ms = get_time_ms();
    require_ok(
        txf_stream_acquire(receiver->stream, &receiver->frame, &options, TIMEOUT_MS, &last_error));
    receiver->shared->acquire_call_ms = get_time_ms() - start_ms;
}

static void download_frame(txf_device *cpu, const txf_frame *frame, uint8_t *out_pixels)
{
    video_clip clip = {.width = frame->width, .height = frame->height, .format = frame->format};
    workload_download_image(&(transfer_workload){.clip = &clip, .cpu = cpu}, frame->image,
                            out_pixels);
}

int run_receiver_process(int, char **)
{
    shared_state *shared = connect_to_parent();
    device_options.spin_wait_us = shared->spin_wait_us;
    txf_device *cpu = open_device("cpu");
    txf_stream_desc desc = {.to = open_device(shared->device_info.name),
                            .share = shared->stream_name};
    receiver_state receiver = {.stream = txf_stream_open(&desc, &last_error), .shared = shared};
    require(receiver.stream);
    for (char command; receive_command_from_parent(&command); send_reply_to_parent()) {
        if (command == COMMAND_READ_BACK) {
            download_frame(cpu, &receiver.frame, shared->pixels);
        } else {
            call_as_application(desc.to, time_acquire_call, &receiver);
            wait_for_device(desc.to);
            shared->completion_ms = get_time_ms();
            shared->transferred_bytes = receiver.frame.bytes;
            shared->route = receiver.frame.route;
        }
    }
    txf_stream_close(receiver.stream);
    txf_device_close(desc.to);
    txf_device_close(cpu);
    return EXIT_SUCCESS;
}

/* The sender process. */

typedef struct sender_state {
    method_state base;
    txf_stream *stream;
    txf_image *image_to_send;
    helper_process receiver;
} sender_state;

static bool open_method(method_state *base, txf_error *error)
{
    static unsigned stream_count;
    sender_state *sender = (sender_state *)base;
    shared_state arguments = {.device_info = *txf_device_get_info(base->workload->to),
                              .spin_wait_us = device_options.spin_wait_us};
    snprintf(arguments.stream_name, sizeof arguments.stream_name, "texferry-bench %d %u", getpid(),
             stream_count++);
    txf_stream_desc desc = {
        .from = base->workload->from, .depth = RING_DEPTH, .share = arguments.stream_name};
    sender->stream = txf_stream_open(&desc, error);
    if (!sender->stream)
        return false;
    helper_process_start(&sender->receiver, "receiver",
                         sizeof arguments + clip_get_frame_size(base->workload->clip));
    base->receiver_pid = sender->receiver.pid;
    memcpy(sender->receiver.shared_memory, &arguments, sizeof arguments);
    helper_process_send(&sender->receiver, 0);
    while (txf_stream_get_stats(sender->stream).peers == 0) {
        helper_process_require_running(&sender->receiver);
        usleep(1000);
    }
    return true;
}

static void time_send_call(void *user)
{
    sender_state *sender = user;
    double start_ms = get_time_ms();
    require_ok(
        txf_stream_send(sender->stream, sender->image_to_send, nullptr, TIMEOUT_MS, &last_error));
    sender->base.send_call_ms = get_time_ms() - start_ms;
}

static void send_frame(method_state *base, uint32_t frame_index)
{
    ((sender_state *)base)->image_to_send = base->workload->images[frame_index];
    call_as_application(base->workload->from, time_send_call, base);
}

static void finish_sending(method_state *base)
{
    wait_for_device(base->workload->from);
}

/* The receiver records its own completion time, so this thread's wake-up is not measured. */
static const shared_state *run_in_receiver(method_state *base, char command)
{
    const helper_process *receiver = &((sender_state *)base)->receiver;
    helper_process_send(receiver, command);
    helper_process_wait_for_reply(receiver);
    return receiver->shared_memory;
}

static void receive_frame(method_state *base)
{
    const shared_state *shared = run_in_receiver(base, COMMAND_RECEIVE);
    base->transferred_bytes = shared->transferred_bytes;
    base->route = shared->route;
    base->acquire_call_ms = shared->acquire_call_ms;
    base->remote_completion_ms = shared->completion_ms;
}

static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    memcpy(out_pixels, run_in_receiver(base, COMMAND_READ_BACK)->pixels,
           clip_get_frame_size(base->workload->clip));
}

static void close_method(method_state *base)
{
    sender_state *sender = (sender_state *)base;
    helper_process_stop(&sender->receiver);
    txf_stream_close(sender->stream);
}

const transfer_method process_method = {
    .name = "process",
    .state_size = sizeof(sender_state),
    .supports_all_formats = true,
    .waits_for_sender = true,
    .open = open_method,
    .send = send_frame,
    .finish_sending = finish_sending,
    .receive = receive_frame,
    .finish_receiving = finish_immediately,
    .read_back = read_back_frame,
    .close = close_method,
};
