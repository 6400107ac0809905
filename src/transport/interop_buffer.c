#include "transport/interop_buffer.h"

#include "registry/helper_device.h"

#include <string.h>

typedef struct buffer_args {
    txf_device *device;
    txf_buffer_type type;
    size_t size;
    txf_buffer *origin;
    txf_buffer **buffer;
} buffer_args;

static txf_result create_or_import(void *user, txf_error *error)
{
    const buffer_args *args = user;
    /* A helper that only exports has no other jobs, and its deferred objects wait for one. */
    if (args->type == TXF_BUFFER_EXPORTED)
        TXF_TRY(txf_submit_empty_job(args->device, error));
    return args->origin
               ? txf_buffer_import(args->device, args->type, args->origin, args->buffer, error)
               : txf_buffer_create(args->device, args->type, args->size, args->buffer, error);
}

static txf_result run_create_or_import(const txf_device *current_device, buffer_args args,
                                       txf_error *error)
{
    return args.device == current_device
               ? create_or_import(&args, error)
               : txf_device_run(args.device, create_or_import, &args, error);
}

txf_result txf_create_buffer_on(txf_device *current_device, txf_device *device,
                                txf_buffer_type type, size_t size, txf_buffer **buffer,
                                txf_error *error)
{
    return run_create_or_import(current_device, (buffer_args){device, type, size, nullptr, buffer},
                                error);
}

txf_result txf_import_buffer_on(txf_device *current_device, txf_device *device,
                                txf_buffer_type type, txf_buffer *origin, txf_buffer **buffer,
                                txf_error *error)
{
    return run_create_or_import(current_device, (buffer_args){device, type, 0, origin, buffer},
                                error);
}

txf_result txf_check_external_memory(const txf_device *exporter, const txf_device *importer,
                                     txf_error *error)
{
    const txf_caps *caps = &importer->caps;
    if (!caps->has_external_memory)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s does not support %s", importer->info.name,
                        caps->external_memory_extension ? caps->external_memory_extension
                                                        : "external memory");
    /* Even a failed import from another driver can reset the GPU, so it is never attempted. */
    if (caps->has_driver_uuid &&
        memcmp(exporter->caps.driver_uuid, caps->driver_uuid, sizeof caps->driver_uuid) != 0)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s and %s have different drivers",
                        exporter->info.name, importer->info.name);
    return TXF_OK;
}

txf_result txf_find_exporter(txf_device *device, txf_device **exporter, txf_error *error)
{
    TXF_TRY(txf_check_external_memory(device, device, error));
    TXF_TRY(txf_get_helper_device(device, TXF_HELPER_EXPORT, exporter, error));
    TXF_TRY(txf_check_external_memory(*exporter, *exporter, error));
    return txf_check_external_memory(*exporter, device, error);
}

txf_result txf_get_exported_view(txf_device *current_device, txf_device *device, txf_buffer *memory,
                                 txf_buffer **view, txf_error *error)
{
    if (memory->object.device != device)
        return txf_import_buffer_on(current_device, device, TXF_BUFFER_EXTERNAL, memory, view,
                                    error);
    *view = txf_buffer_retain(memory);
    return TXF_OK;
}

static txf_result create_by_registration(txf_interop_buffer *interop, txf_device *device,
                                         txf_device *helper, size_t size, txf_error *error)
{
    TXF_TRY(txf_buffer_create(device, TXF_BUFFER_LOCAL, size, &interop->device_view, error));
    return txf_import_buffer_on(device, helper, TXF_BUFFER_REGISTERED, interop->device_view,
                                &interop->helper_view, error);
}

static txf_result create_by_export(txf_interop_buffer *interop, txf_device *device,
                                   txf_device *helper, size_t size, txf_error *error)
{
    txf_device *exporter = nullptr;
    txf_buffer *memory = nullptr;
    TXF_TRY(txf_find_exporter(device, &exporter, error));
    TXF_TRY(txf_create_buffer_on(device, exporter, TXF_BUFFER_EXPORTED, size, &memory, error));
    txf_result result = txf_get_exported_view(device, device, memory, &interop->device_view, error);
    if (result == TXF_OK)
        result = txf_get_exported_view(device, helper, memory, &interop->helper_view, error);
    txf_buffer_release(&memory);
    return result;
}

txf_result txf_interop_buffer_reserve(txf_interop_buffer *interop, txf_device *device,
                                      txf_device *helper, size_t size, bool use_registration,
                                      txf_error *error)
{
    const txf_buffer *helper_view = interop->helper_view;
    if (helper_view && helper_view->size >= size && helper_view->object.device == helper)
        return TXF_OK;
    txf_interop_buffer_release(interop);
    txf_result result = use_registration
                            ? create_by_registration(interop, device, helper, size, error)
                            : create_by_export(interop, device, helper, size, error);
    if (result != TXF_OK)
        txf_interop_buffer_release(interop);
    return result;
}

void txf_interop_buffer_release(txf_interop_buffer *interop)
{
    txf_buffer_release(&interop->helper_view);
    txf_buffer_release(&interop->device_view);
}
