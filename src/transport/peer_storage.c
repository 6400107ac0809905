/* Slots in the device memory of the peer API (CUDA), on the sender's GPU. The receiver reads them
 * by peer access. A side that has another API uses a helper device on its own GPU. */
#include "registry/helper_device.h"
#include "transport/storage_provider.h"
#include "util/gpu_identity.h"

static const txf_access_choice direct_access = {TXF_ACCESS_DEVICE_MEMORY,
                                                "uses GPU memory directly"};
static const txf_access_choice helper_access = {TXF_ACCESS_LOCAL_PEER_HELPER,
                                                "copies through a helper device"};

static txf_result check_peer_device(txf_device *device, txf_error *error)
{
    txf_device *helper = nullptr;
    if (!device->caps.has_peer_api && !device->caps.has_registrable_buffers)
        TXF_TRY(txf_find_exporter(device, &helper, error));
    return txf_get_helper_device(device, TXF_HELPER_PEER, &helper, error);
}

static txf_result check_peer_support(txf_device *from, txf_device *to, txf_error *error)
{
    if (!(from->quirks & to->quirks & TXF_QUIRK_VENDOR_HAS_PEER_API))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "it requires NVIDIA GPUs at both ends");
    TXF_TRY(check_peer_device(from, error));
    return check_peer_device(to, error);
}

static txf_result check_registration_support(txf_device *from, txf_device *to, txf_error *error)
{
    bool can_register = (from->caps.has_registrable_buffers && to->caps.has_peer_api) ||
                        (to->caps.has_registrable_buffers && from->caps.has_peer_api);
    if (!can_register || !txf_is_same_gpu(&from->info, &to->info))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "it requires a GL device and a CUDA device on the same GPU");
    return TXF_OK;
}

/* `access->view` is a buffer of `peer_device`, which is the pass's device or its helper. */
static txf_result bind_access(txf_transfer_pass *pass, txf_slot_access *access,
                              txf_device *peer_device, bool use_registration, bool allow_semaphore,
                              txf_error *error)
{
    txf_device *device = pass->codec_pass.device;
    if (peer_device != device)
        TXF_TRY(txf_interop_buffer_reserve(&access->interop, device, peer_device,
                                           access->view->size, use_registration, error));
    access->choice = peer_device == device ? direct_access : helper_access;
    txf_transfer_pass_bind(pass, access, access->choice, allow_semaphore);
    return TXF_OK;
}

static txf_result bind_sender(txf_send_pass *pass, bool use_registration, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_device *device = base->codec_pass.device;
    txf_slot_access *access = &base->storage->sender;
    txf_device *peer_device = nullptr;
    TXF_TRY(txf_get_helper_device(device, TXF_HELPER_PEER, &peer_device, error));
    if (!txf_slot_access_has_capacity(access, base->packet_size)) {
        txf_slot_storage_release(base->storage);
        TXF_TRY(txf_create_buffer_on(device, peer_device, TXF_BUFFER_LOCAL, base->packet_size,
                                     &access->view, error));
        access->allocation = txf_buffer_retain(access->view);
    }
    return bind_access(base, access, peer_device, use_registration, !pass->has_wait_before_signal,
                       error);
}

static txf_result bind_receiver(txf_receive_pass *pass, bool use_registration, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_device *device = base->codec_pass.device;
    txf_slot_access *access = &base->storage->receiver;
    txf_device *peer_device = nullptr;
    TXF_TRY(txf_get_helper_device(device, TXF_HELPER_PEER, &peer_device, error));
    if (!access->view)
        TXF_TRY(txf_import_buffer_on(device, peer_device, TXF_BUFFER_PEER,
                                     base->storage->sender.allocation, &access->view, error));
    return bind_access(base, access, peer_device, use_registration, true, error);
}

/* The `peer` route prefers external memory, and registers a buffer only if there is no exporter. */
static bool needs_registration(const txf_transfer_pass *pass)
{
    txf_device *device = pass->codec_pass.device;
    txf_device *exporter = nullptr;
    return device->caps.has_registrable_buffers &&
           txf_find_exporter(device, &exporter, nullptr) != TXF_OK;
}

static txf_result bind_peer_sender(txf_send_pass *pass, txf_error *error)
{
    return bind_sender(pass, needs_registration(&pass->base), error);
}

static txf_result bind_peer_receiver(txf_receive_pass *pass, txf_error *error)
{
    return bind_receiver(pass, needs_registration(&pass->base), error);
}

const txf_storage_provider txf_peer_storage = {
    .check_support = check_peer_support,
    .bind_sender = bind_peer_sender,
    .bind_receiver = bind_peer_receiver,
};

/* CUDA registers a GL buffer in any format, unlike a texture. Mapping it needs the GL context, so
 * the GL side does that, through its helper. */
static txf_result bind_registered_sender(txf_send_pass *pass, txf_error *error)
{
    return bind_sender(pass, true, error);
}

static txf_result bind_registered_receiver(txf_receive_pass *pass, txf_error *error)
{
    return bind_receiver(pass, true, error);
}

const txf_storage_provider txf_registered_storage = {
    .check_support = check_registration_support,
    .bind_sender = bind_registered_sender,
    .bind_receiver = bind_registered_receiver,
};
