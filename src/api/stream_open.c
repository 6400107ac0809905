/* Opens and closes a stream: validates its descriptor, negotiates routes, and chooses its slot
 * queue. */
#include "api/stream.h"
#include "ipc/ipc.h"
#include "probe/probe.h"
#include "registry/backends.h"
#include "stream/ring.h"

#include <stdio.h>
#include <stdlib.h>

constexpr uint32_t DEFAULT_DEPTH = 3;
static const char share_routes_message[] = "a share supports only the routes packed and staged";

static txf_result validate_share(const txf_stream_desc *desc, txf_error *error)
{
    TXF_TRY(txf_ipc_validate_name(desc->share, error));
    if (!desc->from == !desc->to)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "a share needs either `from` to publish or `to` to receive, but not both");
    if (desc->routes && !(desc->routes & TXF_SHARE_ROUTES))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s", share_routes_message);
    return TXF_OK;
}

static txf_result validate_desc(const txf_stream_desc *desc, txf_error *error)
{
    if (!desc || (!desc->share && (!desc->from || !desc->to)))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "a stream needs a `from` and a `to` device");
    if (desc->delivery != TXF_DELIVER_EVERY && desc->delivery != TXF_DELIVER_NEWEST)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "invalid delivery %d; it must be TXF_DELIVER_EVERY or TXF_DELIVER_NEWEST",
                        (int)desc->delivery);
    if (desc->depth > TXF_MAX_SLOTS)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "depth %u exceeds the limit of %u", desc->depth,
                        TXF_MAX_SLOTS);
    TXF_TRY(txf_format_validate(desc->format, error));
    return desc->share ? validate_share(desc, error) : TXF_OK;
}

/* `desc` has both devices. */
static txf_result negotiate_config(txf_stream *stream, const txf_stream_desc *desc,
                                   txf_stream_config *config, txf_error *error)
{
    TXF_TRY(txf_negotiate_routes(desc->from, desc->to, desc->routes, &stream->negotiated, error));
    *config =
        (txf_stream_config){.from = desc->from,
                            .to = desc->to,
                            .delivery = desc->delivery,
                            .depth = desc->depth ? desc->depth : DEFAULT_DEPTH,
                            .receiver_timeout_ms = desc->receiver_timeout_ms,
                            .format = desc->format,
                            .flip = desc->flip,
                            .routes = stream->negotiated.routes,
                            .force_cpu_copy = desc->cpu_copy || stream->negotiated.force_cpu_copy};
    return TXF_OK;
}

static txf_result open_local(txf_stream *stream, const txf_stream_desc *desc, txf_error *error)
{
    txf_stream_config config;
    TXF_TRY(negotiate_config(stream, desc, &config, error));
    /* The frame that is read in place occupies a slot in addition to the `depth` queued ones. */
    config.may_read_in_place =
        desc->to->caps.is_cpu && !desc->from->caps.is_cpu && config.depth < TXF_MAX_SLOTS;
    return txf_pipeline_init(&stream->pipeline, txf_ring_create(&config, error), error);
}

/* The device probe does not cover the helper through which such a device reaches shared memory. */
static bool corrupts_shared_memory(txf_device *device)
{
    const txf_caps *caps = &device->caps;
    return caps->has_helper_interop && caps->has_compute && !caps->has_host_import &&
           txf_probe_shared_memory(device, nullptr) == TXF_ERROR_DRIVER;
}

/* `cpu` takes the place of the device that is in the other process. */
static txf_result open_share_with_cpu(txf_stream *stream, txf_stream_desc desc, txf_device *cpu,
                                      txf_error *error)
{
    bool is_publisher = desc.from != nullptr;
    txf_device *device = is_publisher ? desc.from : desc.to;
    *(is_publisher ? &desc.to : &desc.from) = cpu;
    desc.routes = desc.routes ? desc.routes & TXF_SHARE_ROUTES : TXF_SHARE_ROUTES;
    txf_stream_config config;
    TXF_TRY(negotiate_config(stream, &desc, &config, error));
    config.routes = stream->negotiated.routes &= TXF_SHARE_ROUTES;
    snprintf(stream->negotiated.exclusion_reasons[txf_route_get_index(TXF_ROUTE_TILES)],
             sizeof *stream->negotiated.exclusion_reasons, "%s", share_routes_message);
    config.force_cpu_copy |= corrupts_shared_memory(device);
    return is_publisher ? txf_ipc_publish(&stream->pipeline, &config, desc.share, error)
                        : txf_ipc_subscribe(&stream->pipeline, &config, desc.share, error);
}

static txf_result open_share(txf_stream *stream, const txf_stream_desc *desc, txf_error *error)
{
    txf_device *cpu = nullptr;
    TXF_TRY(txf_open_cpu_device(&cpu, error));
    txf_result result = open_share_with_cpu(stream, *desc, cpu, error);
    txf_device_release(cpu);
    return result;
}

txf_stream *txf_stream_open(const txf_stream_desc *desc, txf_error *error)
{
    if (validate_desc(desc, error) != TXF_OK)
        return nullptr;
    txf_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    if ((desc->share ? open_share(stream, desc, error) : open_local(stream, desc, error)) == TXF_OK)
        return stream;
    txf_stream_close(stream);
    return nullptr;
}

void txf_stream_close(txf_stream *stream)
{
    if (stream)
        txf_pipeline_destroy(&stream->pipeline);
    free(stream);
}

size_t txf_share_list(txf_share_info *shares, size_t capacity)
{
    return txf_ipc_list_names(shares, capacity);
}
