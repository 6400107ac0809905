#include "transport/slot_storage.h"

bool txf_slot_access_has_capacity(const txf_slot_access *access, size_t size)
{
    return access->view && access->view->size >= size;
}

void txf_slot_access_release(txf_slot_access *access)
{
    txf_interop_buffer_release(&access->interop);
    txf_buffer_release(&access->view);
    txf_buffer_release(&access->allocation);
    *access = (txf_slot_access){};
}

void txf_slot_storage_release(txf_slot_storage *storage)
{
    txf_slot_access_release(&storage->sender);
    txf_slot_access_release(&storage->receiver);
    txf_slot_access_release(&storage->staging);
    *storage = (txf_slot_storage){};
}

void txf_slot_storage_attach(txf_slot_storage *storage, txf_buffer *memory)
{
    if (storage->sender.allocation == memory)
        return;
    txf_slot_storage_release(storage);
    storage->sender.allocation = txf_buffer_retain(memory);
    storage->is_sender_memory_fixed = true;
}

uint8_t *txf_slot_storage_get_packet(const txf_slot_storage *storage)
{
    return storage->sender.allocation->host_address;
}
