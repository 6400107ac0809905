#include "measure_paced.h"

#include "fatal.h"
#include "timing.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

/* The time for which each run is warmed up, so that its method can adapt after its pause. */
constexpr double MAX_SETTLING_MS = 1000;
/* The time for which the load runs alone between two runs. */
constexpr double MAX_LOAD_REFERENCE_MS = 400;

typedef struct sent_frame {
    double send_ms;
    bool is_measured, is_last;
} sent_frame;

/* The state that the sender and the receiver share. */
typedef struct frame_queue {
    method_run *run;
    sem_t free_slots, sent_frames;
    sent_frame frames[RING_DEPTH];
} frame_queue;

static void wait_for_semaphore(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *receive_frames(void *argument)
{
    frame_queue *queue = argument;
    bool waits_for_sender = queue->run->state->method->waits_for_sender;
    sent_frame frame = {};
    for (size_t i = 0; !frame.is_last; i++) {
        if (!waits_for_sender)
            wait_for_semaphore(&queue->sent_frames);
        double completion_ms = method_run_receive(queue->run);
        if (waits_for_sender)
            wait_for_semaphore(&queue->sent_frames);
        frame = queue->frames[i % RING_DEPTH];
        if (frame.is_measured)
            method_run_record_frame(queue->run, completion_ms - frame.send_ms);
        sem_post(&queue->free_slots);
    }
    return nullptr;
}

typedef struct paced_sender {
    frame_queue queue;
    double interval_ms, due_ms;
    size_t frame_count;
} paced_sender;

/* Sends frames for `duration_ms`, and at least one. Returns when the next one is due. */
static void send_frames(paced_sender *sender, double duration_ms, bool is_measured)
{
    frame_queue *queue = &sender->queue;
    double end_ms = sender->due_ms + duration_ms;
    do {
        wait_for_semaphore(&queue->free_slots);
        double send_ms = get_time_ms();
        /* Like a display, this skips the frames that it has missed, and sends no burst. */
        sender->due_ms += sender->interval_ms *
                          (1 + floor(fmax(0, send_ms - sender->due_ms) / sender->interval_ms));
        queue->frames[sender->frame_count++ % RING_DEPTH] =
            (sent_frame){send_ms, is_measured, .is_last = is_measured && sender->due_ms >= end_ms};
        method_run_send(queue->run);
        if (is_measured)
            add_sample(&queue->run->send_call_ms, queue->run->state->send_call_ms);
        sem_post(&queue->sent_frames);
        sleep_until_ms(sender->due_ms);
    } while (sender->due_ms < end_ms);
}

static void measure_run(method_run *run, double warm_up_ms, const pacing_options *options,
                        const helper_process *load)
{
    paced_sender sender = {
        .queue.run = run, .interval_ms = 1e3 / options->rate_hz, .due_ms = get_time_ms()};
    sem_init(&sender.queue.free_slots, false, RING_DEPTH);
    sem_init(&sender.queue.sent_frames, false, 0);
    pthread_t receiver;
    int error_number = pthread_create(&receiver, nullptr, receive_frames, &sender.queue);
    if (error_number != 0)
        exit_with_error("cannot start the receiver thread: %s", strerror(error_number));

    send_frames(&sender, warm_up_ms, false);
    load_progress start_progress = gpu_load_get_progress(load);
    double start_ms = get_time_ms();
    double start_cpu_ms = method_run_get_cpu_time_ms(run);
    send_frames(&sender, 1e3 * options->measured_seconds, true);
    pthread_join(receiver, nullptr);
    run->total_cpu_ms = method_run_get_cpu_time_ms(run) - start_cpu_ms;
    add_sample(&run->fps, 1e3 * (double)run->end_to_end_ms.count / (get_time_ms() - start_ms));
    gpu_load_accumulate_progress(load, start_progress, &run->load_progress);

    sem_destroy(&sender.queue.free_slots);
    sem_destroy(&sender.queue.sent_frames);
}

void measure_paced_runs(method_run *const *runs, size_t run_count, const pacing_options *options,
                        const helper_process *load)
{
    double warm_up_ms = 1e3 * options->warm_up_seconds;
    /* The load's speed drifts with the GPU's temperature, so each run is compared with the load
     * alone just before and just after it. The load keeps the clocks constant in those pauses. */
    double reference_ms = fmin(1e3 * options->measured_seconds, MAX_LOAD_REFERENCE_MS);
    double throughput_before = gpu_load_measure_throughput(load, reference_ms);
    for (size_t i = 0; i < run_count; i++) {
        if (!runs[i])
            continue;
        measure_run(runs[i], warm_up_ms, options, load);
        warm_up_ms = fmin(warm_up_ms, MAX_SETTLING_MS);
        double throughput_after = gpu_load_measure_throughput(load, reference_ms);
        runs[i]->reference_load_throughput = (throughput_before + throughput_after) / 2;
        throughput_before = throughput_after;
    }
}
