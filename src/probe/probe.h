/* Route probes: a route is used only after a test pattern has crossed it intact. Results are cached
 * on the device. Any thread may call these functions, which block while a probe runs. */
#ifndef TXF_PROBE_PROBE_H
#define TXF_PROBE_PROBE_H

#include "gpu/device.h"

/* Probes the routes between `device` and the CPU, the first time. If its kernels fail, this
 * disables them and succeeds. It fails if even `staged` does not work. */
txf_result txf_probe_device(txf_device *device, txf_error *error);

/* Probes `route` from `from` to `to`, once for each GPU and API at the receiving end. */
[[nodiscard]] txf_result txf_probe_pair(txf_device *from, txf_device *to, txf_route route,
                                        txf_error *error);

/* Probes the path by which `device` writes to memory that is shared with other processes. */
[[nodiscard]] txf_result txf_probe_shared_memory(txf_device *device, txf_error *error);

#endif
