/* Device memory that two devices on one GPU share. */
#ifndef TXF_TRANSPORT_INTEROP_BUFFER_H
#define TXF_TRANSPORT_INTEROP_BUFFER_H

#include "gpu/buffer.h"

/* A buffer that a device shares with a helper device, which copies between it and a slot. */
typedef struct txf_interop_buffer {
    txf_buffer *device_view;
    txf_buffer *helper_view;
} txf_interop_buffer;

/* These call txf_buffer_create and txf_buffer_import for `device`, from within a task of
 * `current_device`, which may be a different device. */
[[nodiscard]] txf_result txf_create_buffer_on(txf_device *current_device, txf_device *device,
                                              txf_buffer_type type, size_t size,
                                              txf_buffer **buffer, txf_error *error);
[[nodiscard]] txf_result txf_import_buffer_on(txf_device *current_device, txf_device *device,
                                              txf_buffer_type type, txf_buffer *origin,
                                              txf_buffer **buffer, txf_error *error);

/* Fails unless `importer` can import memory that the driver of `exporter` exports. */
[[nodiscard]] txf_result txf_check_external_memory(const txf_device *exporter,
                                                   const txf_device *importer, txf_error *error);

/* Finds the device that allocates the memory that `device` shares with others on its GPU. */
[[nodiscard]] txf_result txf_find_exporter(txf_device *device, txf_device **exporter,
                                           txf_error *error);

/* Gets the view that `device` has of the exported `memory`, within a task of `current_device`. */
[[nodiscard]] txf_result txf_get_exported_view(txf_device *current_device, txf_device *device,
                                               txf_buffer *memory, txf_buffer **view,
                                               txf_error *error);

/* Keeps `interop` if it holds `size` bytes, and otherwise creates it, within a task of `device`. It
 * is external memory, or with `use_registration` a local buffer that `helper` registers. */
[[nodiscard]] txf_result txf_interop_buffer_reserve(txf_interop_buffer *interop, txf_device *device,
                                                    txf_device *helper, size_t size,
                                                    bool use_registration, txf_error *error);

void txf_interop_buffer_release(txf_interop_buffer *interop);

#endif
