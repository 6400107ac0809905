/* A pass is one side's work on one frame: a job on its device, and a helper device's copy before or
 * after that job if its access path has one.
 *
 * The stream fills in a pass, a txf_storage_provider binds it to the slot, and the stream then
 * records the codec's commands between `begin` and `submit`. All of this happens within a task. */
#ifndef TXF_TRANSPORT_PASS_H
#define TXF_TRANSPORT_PASS_H

#include "codec/codec.h"
#include "transport/slot_storage.h"
#include "util/sticky_error.h"

/* What one side last chose, for txf_stream_explain. Any thread may read it. */
typedef struct txf_access_report {
    const char *_Atomic reason;     /* The last txf_access_choice.reason, or null. */
    txf_sticky_error first_failure; /* The first access path that a driver refused. */
} txf_access_report;

typedef struct txf_transfer_pass {
    const txf_codec *codec;
    txf_codec_pass codec_pass; /* Binding sets its `buffer`, and a receiver's `packet.data`. */
    txf_slot_storage *storage;
    size_t packet_size;
    txf_device *remote_device;
    bool force_cpu_copy;
    txf_access_report *report;
    /* With a helper, the two jobs are `first_job` and `last_job`. Otherwise there is only
     * the last. */
    txf_job_desc first_job, last_job;

    /* Binding sets the rest. */
    txf_access_path path;
    const txf_slot_access *access;
    /* The device's job signals the buffer's semaphore if it sends, or waits on it if
     * it receives. */
    bool uses_semaphore;
} txf_transfer_pass;

typedef struct txf_send_pass {
    txf_transfer_pass base;
    txf_buffer *external_memory; /* If not null, the host memory to write to if that is possible. */
    /* The job may wait for a signal that the application has not submitted yet. Vulkan does not
     * allow a wait on a binary semaphore to be submitted behind such a job. */
    bool has_wait_before_signal;
    /* Binding sets this if the GPU orders the receiver's job after the sender's, so that the
     * receiver may start as soon as the sender's job is submitted. */
    bool is_gpu_synchronized;
} txf_send_pass;

typedef struct txf_receive_pass {
    txf_transfer_pass base;
} txf_receive_pass;

/* Binds `pass` to `access`, by way of `choice`. A helper path also uses the interop buffer's
 * semaphore, if it has one and `allow_semaphore` is set. */
void txf_transfer_pass_bind(txf_transfer_pass *pass, const txf_slot_access *access,
                            txf_access_choice choice, bool allow_semaphore);

/* Returns the number of tile rows to send in each job, for a frame that writes about `byte_count`
 * bytes.
 */
uint32_t txf_send_pass_get_rows_per_job(const txf_send_pass *pass, uint64_t byte_count);

/* Returns whether the receiver must wait for every row, because it cannot take them in parts. */
bool txf_receive_pass_needs_all_rows(const txf_receive_pass *pass);

/* Returns whether the CPU copies the packet on its way from one device to the other. */
bool txf_receive_pass_has_cpu_copy(const txf_receive_pass *pass);

/* `begin` sets `codec_pass.job`, in which the caller records the tiles of `region`. */
[[nodiscard]] txf_result txf_send_pass_begin(txf_send_pass *pass, txf_error *error);
[[nodiscard]] txf_result txf_send_pass_submit(txf_send_pass *pass, const txf_region *region,
                                              txf_error *error);
[[nodiscard]] txf_result txf_receive_pass_begin(txf_receive_pass *pass, const txf_region *region,
                                                txf_error *error);
[[nodiscard]] txf_result txf_receive_pass_submit(txf_receive_pass *pass, txf_error *error);

#endif
