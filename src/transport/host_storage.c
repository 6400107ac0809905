/* Slots in host memory. txf_select_access_path decides how each side reaches them, and this file
 * carries out the decision. */
#include "gpu/backend.h"
#include "registry/helper_device.h"
#include "transport/storage_provider.h"

static txf_memory_origin get_memory_origin(const txf_buffer *memory, const txf_device *device)
{
    if (!memory->object.device)
        return TXF_MEMORY_HOST;
    return memory->object.device == device ? TXF_MEMORY_OWN_DRIVER : TXF_MEMORY_REMOTE_DRIVER;
}

static txf_access_query make_query(const txf_transfer_pass *pass, const txf_device *device,
                                   const txf_device *remote_device, txf_memory_origin origin)
{
    return (txf_access_query){.device = txf_get_device_profile(device),
                              .remote = txf_get_device_profile(remote_device),
                              .is_same_device = device == remote_device,
                              .origin = origin,
                              .force_cpu_copy = pass->force_cpu_copy,
                              .is_sender_memory_fixed = pass->storage->is_sender_memory_fixed};
}

static void record_failure(const txf_transfer_pass *pass, txf_access_query *query,
                           txf_access_path path, const txf_error *cause)
{
    query->failed_paths |= 1U << path;
    txf_sticky_error_set(&pass->report->first_failure, cause);
}

/* Makes `access` hold host memory of at least `size` bytes that `device` can use directly, within a
 * task of `device`. */
static txf_result reserve_host_memory(const txf_transfer_pass *pass, txf_device *device,
                                      size_t size, txf_slot_access *access, txf_error *error)
{
    if (txf_slot_access_has_capacity(access, size))
        return TXF_OK;
    txf_slot_access_release(access);
    txf_access_query query = make_query(pass, device, device, TXF_MEMORY_UNALLOCATED);
    access->choice = txf_select_access_path(&query);
    if (access->choice.path == TXF_ACCESS_HOST_IMPORT) {
        txf_error cause;
        TXF_TRY(txf_host_memory_create(size, false, &access->allocation, error));
        if (txf_buffer_import(device, TXF_BUFFER_IMPORTED, access->allocation, &access->view,
                              &cause) == TXF_OK)
            return TXF_OK;
        txf_buffer_release(&access->allocation);
        record_failure(pass, &query, TXF_ACCESS_HOST_IMPORT, &cause);
        access->choice = txf_select_access_path(&query);
    }
    TXF_TRY(txf_buffer_create(device, TXF_BUFFER_MAPPED, size, &access->view, error));
    access->allocation = txf_buffer_retain(access->view);
    return TXF_OK;
}

/* A helper's capabilities are known only once it is open, so they are checked here. */
static txf_result import_on_helper(const txf_transfer_pass *pass, txf_device *helper,
                                   txf_buffer *memory, txf_buffer **view, txf_error *error)
{
    const txf_device *exporter = memory->object.device;
    txf_device_profile helper_profile = txf_get_device_profile(helper);
    txf_device_profile exporter_profile = txf_get_device_profile(exporter ? exporter : helper);
    if (exporter ? !txf_can_import_mapping(&helper_profile, &exporter_profile)
                 : !helper->caps.has_host_import)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "helper device %s cannot import %s memory",
                        helper->info.name, exporter ? exporter->info.name : "host");
    return txf_import_buffer_on(pass->codec_pass.device, helper, TXF_BUFFER_IMPORTED, memory, view,
                                error);
}

static txf_result open_local_helper_path(const txf_transfer_pass *pass, txf_slot_access *access,
                                         txf_helper_type type, txf_error *error)
{
    txf_device *device = pass->codec_pass.device;
    txf_device *helper = nullptr;
    TXF_TRY(type == TXF_HELPER_EXPORT ? txf_find_exporter(device, &helper, error)
                                      : txf_get_helper_device(device, type, &helper, error));
    TXF_TRY(import_on_helper(pass, helper, access->allocation, &access->view, error));
    return txf_interop_buffer_reserve(&access->interop, device, helper, access->allocation->size,
                                      type == TXF_HELPER_PEER, error);
}

/* The receiver's staging buffer serves as the interop buffer. */
static txf_result open_remote_helper_path(const txf_transfer_pass *pass, txf_slot_access *access,
                                          txf_helper_type type, txf_error *error)
{
    txf_slot_access *staging = &pass->storage->staging;
    txf_device *helper = nullptr;
    TXF_TRY(txf_get_helper_device(pass->remote_device, type, &helper, error));
    TXF_TRY(import_on_helper(pass, helper, access->allocation, &access->view, error));
    TXF_TRY(reserve_host_memory(pass, pass->codec_pass.device, access->allocation->size, staging,
                                error));
    TXF_TRY(
        import_on_helper(pass, helper, staging->allocation, &access->interop.helper_view, error));
    access->interop.device_view = txf_buffer_retain(staging->view);
    return TXF_OK;
}

/* Creates the buffers that `access->choice` needs. */
static txf_result open_path(const txf_transfer_pass *pass, txf_slot_access *access,
                            txf_error *error)
{
    switch (access->choice.path) {
    case TXF_ACCESS_OWN_MAPPING:
        access->view = txf_buffer_retain(access->allocation);
        return TXF_OK;
    case TXF_ACCESS_HOST_IMPORT:
    case TXF_ACCESS_REMOTE_MAPPING:
        return txf_buffer_import(pass->codec_pass.device, TXF_BUFFER_IMPORTED, access->allocation,
                                 &access->view, error);
    case TXF_ACCESS_LOCAL_EXPORT_HELPER:
        return open_local_helper_path(pass, access, TXF_HELPER_EXPORT, error);
    case TXF_ACCESS_LOCAL_PEER_HELPER:
        return open_local_helper_path(pass, access, TXF_HELPER_PEER, error);
    case TXF_ACCESS_REMOTE_EXPORT_HELPER:
        return open_remote_helper_path(pass, access, TXF_HELPER_EXPORT, error);
    case TXF_ACCESS_REMOTE_PEER_HELPER:
        return open_remote_helper_path(pass, access, TXF_HELPER_PEER, error);
    default: /* A CPU copy needs no view of the memory. */
        return TXF_OK;
    }
}

/* Returns the pass's device's access to `memory`, by the best path that the drivers accept. */
static txf_slot_access open_access(const txf_transfer_pass *pass, txf_buffer *memory,
                                   bool is_receiver)
{
    const txf_device *device = pass->codec_pass.device;
    txf_access_query query =
        make_query(pass, device, pass->remote_device, get_memory_origin(memory, device));
    query.is_receiver = is_receiver;
    for (;;) {
        txf_slot_access access = {txf_select_access_path(&query), txf_buffer_retain(memory),
                                  .view = nullptr};
        txf_error cause;
        if (open_path(pass, &access, &cause) == TXF_OK)
            return access;
        record_failure(pass, &query, access.choice.path, &cause);
        txf_slot_access_release(&access);
    }
}

/* On failure the sender writes to memory of its own, and the owner of `external_memory`
 * copies it. */
static void import_external_memory(const txf_send_pass *pass)
{
    txf_slot_storage *storage = pass->base.storage;
    txf_slot_storage_release(storage);
    storage->sender = open_access(&pass->base, pass->external_memory, false);
    storage->is_sender_memory_fixed = !storage->sender.view;
}

/* Makes the receiver's staging buffer the slot's memory, so that no more copies are needed. */
static void import_receiver_buffer(const txf_send_pass *pass)
{
    txf_slot_storage *storage = pass->base.storage;
    txf_slot_access access = open_access(&pass->base, storage->staging.allocation, false);
    if (!access.view) {
        txf_slot_access_release(&access);
        txf_slot_access_release(&storage->receiver); /* The receiver must choose another path. */
        storage->is_sender_memory_fixed = true;
        return;
    }
    txf_slot_access staging = storage->staging;
    storage->staging = (txf_slot_access){};
    txf_slot_storage_release(storage);
    storage->sender = access;
    storage->receiver = staging;
}

static txf_result bind_sender(txf_send_pass *pass, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_slot_storage *storage = base->storage;
    if (pass->external_memory && storage->sender.allocation != pass->external_memory &&
        !storage->is_sender_memory_fixed && !base->force_cpu_copy)
        import_external_memory(pass);
    if (storage->is_export_pending &&
        txf_slot_access_has_capacity(&storage->staging, base->packet_size))
        import_receiver_buffer(pass);
    storage->is_export_pending = false;
    TXF_TRY(reserve_host_memory(base, base->codec_pass.device, base->packet_size, &storage->sender,
                                error));
    txf_transfer_pass_bind(base, &storage->sender, storage->sender.choice,
                           !pass->has_wait_before_signal);
    return TXF_OK;
}

/* Returns the path for this frame. The slot's path is chosen again only when its memory changes. */
static txf_access_choice select_receiver_path(const txf_transfer_pass *pass)
{
    txf_slot_storage *storage = pass->storage;
    txf_buffer *memory = storage->sender.allocation;
    if (pass->force_cpu_copy || pass->codec->get_cpu_conversions(&pass->codec_pass))
        return txf_select_access_path(
            &(txf_access_query){.origin = TXF_MEMORY_HOST, .force_cpu_copy = true});
    if (storage->receiver.allocation != memory) {
        txf_slot_access_release(&storage->receiver);
        storage->receiver = open_access(pass, memory, true);
    }
    return storage->receiver.choice;
}

static txf_result bind_receiver(txf_receive_pass *pass, txf_error *error)
{
    txf_transfer_pass *base = &pass->base;
    txf_slot_storage *storage = base->storage;
    base->codec_pass.packet.data = txf_slot_storage_get_packet(storage);
    txf_access_choice choice = select_receiver_path(base);
    if (!txf_access_path_uses_cpu_copy(choice.path)) {
        txf_transfer_pass_bind(base, &storage->receiver, choice, true);
        return TXF_OK;
    }
    size_t size = storage->sender.allocation->size;
    storage->is_export_pending = choice.path == TXF_ACCESS_EXPORT_MAPPING &&
                                 !txf_slot_access_has_capacity(&storage->staging, size);
    TXF_TRY(reserve_host_memory(base, base->codec_pass.device, size, &storage->staging, error));
    txf_transfer_pass_bind(base, &storage->staging, choice, false);
    return TXF_OK;
}

static txf_result export_receiver_buffer(void *user, txf_error *error)
{
    const txf_transfer_pass *pass = user;
    TXF_TRY(reserve_host_memory(pass, pass->remote_device, pass->packet_size,
                                &pass->storage->staging, error));
    pass->storage->is_export_pending = true;
    return TXF_OK;
}

/* If the receiver will have to export its mapping and is idle, it does so before the slot's first
 * frame, which then needs no CPU copy. */
static void prepare_receiver(const txf_send_pass *pass)
{
    const txf_transfer_pass *base = &pass->base;
    txf_device *receiver = base->remote_device;
    if (!receiver->backend->run_if_idle ||
        txf_slot_access_has_capacity(&base->storage->sender, base->packet_size))
        return;
    txf_access_query query = make_query(base, receiver, base->codec_pass.device, TXF_MEMORY_HOST);
    query.is_receiver = true;
    if (txf_select_access_path(&query).path == TXF_ACCESS_EXPORT_MAPPING)
        receiver->backend->run_if_idle(receiver, export_receiver_buffer, (void *)base);
}

const txf_storage_provider txf_host_storage = {
    .prepare_receiver = prepare_receiver,
    .bind_sender = bind_sender,
    .bind_receiver = bind_receiver,
};
