/* Driver behaviour that no API query reports. */
#ifndef TXF_GPU_QUIRKS_H
#define TXF_GPU_QUIRKS_H

#include <texferry/texferry.h>

typedef enum txf_quirks : uint32_t {
    /* Kernels move raw rows to and from host memory faster than `download` and `upload` do. */
    TXF_QUIRK_SLOW_HOST_TRANSFERS = 1 << 0,
    /* Kernels move raw rows within device memory faster than `download` and `upload` do. */
    TXF_QUIRK_SLOW_LOCAL_TRANSFERS = 1 << 1,
    /* Depth transfers to or from a buffer in device memory can miss another API's writes. */
    TXF_QUIRK_STALE_DEPTH_TRANSFERS = 1 << 2,
    /* The driver's blocking wait spins or has no timeout, so the job queue polls instead. */
    TXF_QUIRK_NEEDS_POLLING = 1 << 3,
    /* Devices on one GPU share a hardware context, so alternating between them costs no switch. */
    TXF_QUIRK_SHARED_GPU_CONTEXT = 1 << 4,
    /* The GPU's vendor provides an API with peer access (see txf_caps.has_peer_api). */
    TXF_QUIRK_VENDOR_HAS_PEER_API = 1 << 5,
} txf_quirks;

/* Returns the set of txf_quirks of the device that `info` describes. */
uint32_t txf_find_quirks(const txf_device_info *info);

#endif
