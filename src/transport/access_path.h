/* Chooses how a device reaches a slot in host memory. The choice is a pure function of both
 * devices' capabilities. A driver can still refuse a path, and then the caller asks again with that
 * path in `failed_paths`. */
#ifndef TXF_TRANSPORT_ACCESS_PATH_H
#define TXF_TRANSPORT_ACCESS_PATH_H

#include "gpu/device.h"

typedef enum txf_access_path {
    TXF_ACCESS_NONE,
    /* The device imports ordinary host memory. */
    TXF_ACCESS_HOST_IMPORT,
    /* The memory is a mapping that the device's own driver allocated. */
    TXF_ACCESS_OWN_MAPPING,
    /* The device imports a mapping that the other device's driver allocated. */
    TXF_ACCESS_REMOTE_MAPPING,
    /* The CPU copies this frame to a mapping of the receiver's, which the sender then imports for
     * later frames. */
    TXF_ACCESS_EXPORT_MAPPING,
    /* A helper on the device's GPU copies between the slot and a buffer that it shares with the
     * device, by external memory or by registration. */
    TXF_ACCESS_LOCAL_EXPORT_HELPER,
    TXF_ACCESS_LOCAL_PEER_HELPER,
    /* A helper on the sender's GPU copies from the sender's mapping to the receiver's staging
     * buffer. */
    TXF_ACCESS_REMOTE_EXPORT_HELPER,
    TXF_ACCESS_REMOTE_PEER_HELPER,
    /* The CPU copies between the slot and memory that the device can use. It cannot fail. */
    TXF_ACCESS_CPU_COPY,
    /* The slot is device memory that the device uses directly. This is not a path to host memory,
     * so txf_select_access_path never returns it. */
    TXF_ACCESS_DEVICE_MEMORY,
} txf_access_path;

/* Who allocated the slot's memory. */
typedef enum txf_memory_origin {
    TXF_MEMORY_UNALLOCATED, /* The device is about to allocate it. */
    TXF_MEMORY_HOST,        /* The operating system. */
    TXF_MEMORY_OWN_DRIVER,
    TXF_MEMORY_REMOTE_DRIVER,
} txf_memory_origin;

/* All that the choice knows about a device. */
typedef struct txf_device_profile {
    txf_caps caps;
    uint32_t quirks;
    const char *vendor;
    bool is_software;
} txf_device_profile;

typedef struct txf_access_query {
    txf_device_profile device; /* The device that needs access. */
    txf_device_profile remote; /* The device on the other side of the stream. */
    bool is_receiver;
    bool is_same_device;
    txf_memory_origin origin;
    bool force_cpu_copy;
    /* The sender cannot switch to other memory, or has already failed to import some. */
    bool is_sender_memory_fixed;
    uint32_t failed_paths; /* Bit `1 << path` is set for each path that the driver refused. */
} txf_access_query;

typedef struct txf_access_choice {
    txf_access_path path;
    /* A static string that completes "the sender ..." or "the receiver ...". */
    const char *reason;
} txf_access_choice;

txf_access_choice txf_select_access_path(const txf_access_query *query);

/* The result refers to `device`. */
txf_device_profile txf_get_device_profile(const txf_device *device);

/* Returns whether it is safe for `importer` to try to import a mapping that
 * `exporter` allocated. */
bool txf_can_import_mapping(const txf_device_profile *importer, const txf_device_profile *exporter);

bool txf_access_path_uses_helper(txf_access_path path);
bool txf_access_path_uses_cpu_copy(txf_access_path path);

#endif
