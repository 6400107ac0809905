/* Reads frames from a source at the rate that the policy sets, and uploads them to its device. */
#ifndef TXF_CLI_RELAY_FRAME_READER_H
#define TXF_CLI_RELAY_FRAME_READER_H

#include "cli/frame_pacer.h"
#include "cli/relay/frame_repeater.h"
#include "cli/sources/source.h"
#include "os/thread.h"

/* The longest that either thread of a relay blocks before it checks for a stop request. */
constexpr uint32_t POLL_INTERVAL_MS = 50;

typedef struct source_connection {
    txf_error disconnect_reason; /* The message is empty while the source is connected. */
    char description[sizeof(relay_source){}.description];
} source_connection;

typedef struct frame_reader {
    relay_source *source;
    frame_pacer pacer;
    frame_repeater repeater;
    uint64_t frame_limit; /* 0 for no limit. */
    uint64_t frame_count;
    /* The source's image on its device, if the source produces it on the CPU. */
    txf_image *uploaded;

    /* Only if the policy follows the clock. Any thread may read these. */
    _Atomic uint64_t missed_count;   /* The intervals that have no frame. */
    _Atomic uint64_t repeated_count; /* The intervals that were filled with a repeat when late. */

    txf_mutex mutex; /* Guards `connection`. */
    source_connection connection;
} frame_reader;

void frame_reader_init(frame_reader *reader, relay_source *source, uint64_t frame_limit);
void frame_reader_destroy(frame_reader *reader);

/* Sets is_stop_requested, and records the time of the first call as the end of a recording. It is
 * async-signal-safe. */
void stop_frame_reader(void);

/* Sets `*image` to the next frame, on the source's device, and `*send_options` to its damage.
 * Returns TXF_TIMEOUT if no frame is ready within about POLL_INTERVAL_MS. */
[[nodiscard]] txf_result frame_reader_read(frame_reader *reader, txf_image **image,
                                           txf_send_options *send_options, txf_error *error);

/* Sets the final `missed_count`, after stop_frame_reader and the last read. */
void frame_reader_finish(frame_reader *reader);

/* Any thread may call this. */
source_connection frame_reader_get_connection(frame_reader *reader);

#endif
