/* Sends a test pattern from the CPU, through one or two devices, and back. It starts and ends on
 * the CPU, so that one device's fault cannot cancel itself out. */
#ifndef TXF_PROBE_ROUND_TRIP_H
#define TXF_PROBE_ROUND_TRIP_H

#include "gpu/device.h"

typedef struct txf_round_trip {
    txf_device *device;
    /* If not null, `route` is tested from `device` to this one, and the CPU's steps use `staged`.
     * Otherwise `route` is tested between the CPU and `device`, in both directions. */
    txf_device *second_device;
    txf_route route;
    bool returns_through_shared_memory; /* The last step writes to a slot like a publisher's. */
} txf_round_trip;

typedef struct txf_probe_result {
    txf_error error;       /* Its code is TXF_OK if the pattern came back intact. */
    bool has_wrong_pixels; /* Every call succeeded, but the pattern differs. */
} txf_probe_result;

/* The calling thread must be able to use both devices. It blocks until the pattern is back. */
txf_probe_result txf_run_round_trip(const txf_round_trip *round_trip);

#endif
