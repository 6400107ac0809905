/* Decides which routes a pair of devices uses, and records why it does not use the others. */
#ifndef TXF_PROBE_NEGOTIATE_H
#define TXF_PROBE_NEGOTIATE_H

#include "stream/route_table.h"

typedef struct txf_negotiated_routes {
    uint32_t routes;     /* `packed`, the fastest raw route, or both. */
    bool force_cpu_copy; /* The pair corrupts host memory that both devices access. */
    char exclusion_reasons[TXF_ROUTE_COUNT][256]; /* Indexed by txf_route_get_index. */
} txf_negotiated_routes;

/* Fails, with the reason for each route, if none of `requested_routes` works. 0 requests them all.
 * It blocks while probes run. */
[[nodiscard]] txf_result txf_negotiate_routes(txf_device *from, txf_device *to,
                                              uint32_t requested_routes,
                                              txf_negotiated_routes *negotiated, txf_error *error);

#endif
