/* Slots in exported memory that both sides import on one GPU. A semaphore orders the receiver after
 * the sender; if the drivers have none, the slot queue orders them on the CPU. */
#include "transport/storage_provider.h"
#include "util/gpu_identity.h"

static const txf_access_choice direct_access = {TXF_ACCESS_DEVICE_MEMORY, "uses shared GPU memory"};

static txf_result check_support(txf_device *from, txf_device *to, txf_error *error)
{
    if (from == to)
        return TXF_OK;
    /* These come first, because a device with no extensions may not report its GPU's UUID. */
    TXF_TRY(txf_check_external_memory(from, from, error));
    TXF_TRY(txf_check_external_memory(to, to, error));
    if (!txf_is_same_gpu(&from->info, &to->info))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s and %s are not on the same GPU",
                        from->info.name, to->info.name);
    txf_device *exporter = nullptr;
    TXF_TRY(txf_find_exporter(from, &exporter, error));
    return txf_check_external_memory(exporter, to, error);
}

static txf_result allocate_memory(const txf_transfer_pass *pass, txf_buffer **memory,
                                  txf_error *error)
{
    txf_device *device = pass->codec_pass.device;
    if (device == pass->remote_device)
        return txf_buffer_create(device, TXF_BUFFER_LOCAL, pass->packet_size, memory, error);
    txf_device *exporter = nullptr;
    TXF_TRY(txf_find_exporter(device, &exporter, error));
    return txf_create_buffer_on(device, exporter, TXF_BUFFER_EXPORTED, pass->packet_size, memory,
                                error);
}

static txf_result bind_access(txf_transfer_pass *pass, txf_slot_access *access, txf_error *error)
{
    txf_device *device = pass->codec_pass.device;
    if (!access->view)
        TXF_TRY(txf_get_exported_view(device, device, pass->storage->sender.allocation,
                                      &access->view, error));
    access->choice = direct_access;
    txf_transfer_pass_bind(pass, access, access->choice, false);
    return TXF_OK;
}

static txf_result bind_sender(txf_send_pass *pass, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_slot_storage *storage = base->storage;
    if (!txf_slot_access_has_capacity(&storage->sender, base->packet_size)) {
        txf_slot_storage_release(storage);
        TXF_TRY(allocate_memory(base, &storage->sender.allocation, error));
    }
    TXF_TRY(bind_access(base, &storage->sender, error));
    /* A dropped frame leaves the binary semaphore signaled. It cannot be signaled again, so the CPU
     * orders this frame, and the receiver consumes the old signal. */
    base->uses_semaphore = !storage->is_signaled && !pass->has_wait_before_signal &&
                           storage->sender.view->has_semaphore &&
                           base->remote_device->caps.has_external_semaphores;
    pass->is_gpu_synchronized =
        base->uses_semaphore || base->codec_pass.device == base->remote_device;
    return TXF_OK;
}

static txf_result bind_receiver(txf_receive_pass *pass, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    TXF_TRY(bind_access(base, &base->storage->receiver, error));
    base->uses_semaphore = base->storage->is_signaled;
    return TXF_OK;
}

const txf_storage_provider txf_shared_storage = {
    .check_support = check_support,
    .bind_sender = bind_sender,
    .bind_receiver = bind_receiver,
};
