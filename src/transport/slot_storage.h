/* The memory of one slot, and each side's access to it. Only the side that owns the slot may modify
 * its storage. Initialize it to zero. */
#ifndef TXF_TRANSPORT_SLOT_STORAGE_H
#define TXF_TRANSPORT_SLOT_STORAGE_H

#include "transport/access_path.h"
#include "transport/interop_buffer.h"

/* How one device uses one allocation. */
typedef struct txf_slot_access {
    txf_access_choice choice;
    txf_buffer *allocation;
    /* The buffer through which the device uses `allocation`. On a helper path it is the helper's,
     * and on a CPU copy path it is null. */
    txf_buffer *view;
    txf_interop_buffer interop; /* Set only on a helper path. */
    /* For the sender: the last frame that it wrote to `allocation`, or 0 if that is new. */
    uint64_t written_sequence;
    bool has_whole_frame; /* `allocation` holds all of that frame, as raw rows. */
} txf_slot_access;

typedef struct txf_slot_storage {
    txf_slot_access sender; /* `sender.allocation` holds the packet. */
    txf_slot_access receiver;
    /* Host memory that the receiver can use, for when it cannot use the sender's. */
    txf_slot_access staging;
    bool is_export_pending;      /* The sender should try to import `staging` for its next frame. */
    bool is_sender_memory_fixed; /* See txf_access_query. */
    bool is_signaled; /* The memory's semaphore has a signal that nothing has waited on. */
} txf_slot_storage;

/* Returns whether `access` has a view of at least `size` bytes. */
bool txf_slot_access_has_capacity(const txf_slot_access *access, size_t size);

/* These release every buffer, and reset their argument to zero. */
void txf_slot_access_release(txf_slot_access *access);
void txf_slot_storage_release(txf_slot_storage *storage);

/* Makes `memory`, which already holds a packet, the slot's memory. */
void txf_slot_storage_attach(txf_slot_storage *storage, txf_buffer *memory);

/* Returns the packet that the sender wrote, for storage that is in host memory. */
uint8_t *txf_slot_storage_get_packet(const txf_slot_storage *storage);

#endif
