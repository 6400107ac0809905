texferry_add_module(gpu
    SOURCES addon.c buffer.c device.c image.c image_access.c job_queue.c linear_memory.c quirks.c
        vendor.c
    DEPENDS format os)
