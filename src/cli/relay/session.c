#include "cli/relay/session.h"

#include "cli/device_list.h"
#include "cli/process.h"

#include <stdlib.h>

static bool is_cpu_device(const txf_device *device)
{
    return txf_device_get_info(device)->api == TXF_API_CPU;
}

static txf_result open_source(relay_session *session, const relay_endpoint *endpoint,
                              txf_error *error)
{
    const source_type *type = endpoint->info->source;
    session->source = calloc(1, type->instance_size);
    if (!session->source)
        return TXF_OUT_OF_MEMORY(error);
    *session->source = (relay_source){.type = type,
                                      .argument = endpoint->argument,
                                      .options = session->options,
                                      .policy = &session->policy,
                                      .cpu = session->cpu};
    return type->open ? type->open(session->source, error) : TXF_OK;
}

static txf_result open_source_device(relay_session *session, const char *name, txf_error *error)
{
    TXF_TRY(open_device(name, &session->owned_source_device, error));
    /* The source's frames are already on `session->cpu`, so a second CPU device would add
     * a copy. */
    session->source->device =
        is_cpu_device(session->owned_source_device) ? session->cpu : session->owned_source_device;
    return TXF_OK;
}

/* Leaves `*device` unchanged for an interactive sink, which selects its own device. */
static txf_result open_sink_device(relay_session *session, const sink_properties *sink,
                                   txf_device **device, txf_error *error)
{
    const relay_source *source = session->source;
    const char *name = session->options->to;
    if (sink->is_interactive)
        return TXF_OK;
    if (sink->owns_stream && !name) {
        *device = source->device;
        return TXF_OK;
    }
    if (!name)
        name = select_default_sink_device(&source->type->properties,
                                          txf_device_get_info(source->device));
    TXF_TRY(open_device(name, &session->owned_sink_device, error));
    *device = session->owned_sink_device;
    return TXF_OK;
}

static txf_result open_sink(relay_session *session, const relay_endpoint *endpoint,
                            txf_error *error)
{
    const sink_type *type = endpoint->info->sink;
    txf_device *device = nullptr;
    TXF_TRY(open_sink_device(session, &type->properties, &device, error));
    session->sink = calloc(1, type->instance_size);
    if (!session->sink)
        return TXF_OUT_OF_MEMORY(error);
    *session->sink = (relay_sink){.type = type,
                                  .argument = endpoint->argument,
                                  .options = session->options,
                                  .policy = &session->policy,
                                  .cpu = session->cpu,
                                  .device = device,
                                  .converter = {.cpu = session->cpu},
                                  .status_line = session->stats.status_line,
                                  .disconnect_reason = session->reported_disconnect_reason.message};
    return type->open ? type->open(session->sink, error) : TXF_OK;
}

/* Each default device depends on the other device, so the one that is determined is
 * opened first. */
static txf_result open_sink_and_devices(relay_session *session, const relay_endpoint *sink,
                                        txf_error *error)
{
    const command_options *options = session->options;
    relay_source *source = session->source;
    const source_properties *properties = &source->type->properties;
    if (!source->device && options->from)
        TXF_TRY(open_source_device(session, options->from, error));
    if (!source->device && sink->info->sink->properties.owns_stream && !options->to)
        TXF_TRY(
            open_source_device(session, select_default_source_device(properties, nullptr), error));
    TXF_TRY(open_sink(session, sink, error));
    if (!source->device && properties->owns_stream)
        source->device = session->sink->device;
    if (source->device)
        return TXF_OK;
    const txf_device_info *to = txf_device_get_info(session->sink->device);
    return open_source_device(session, select_default_source_device(properties, to), error);
}

static void warn_if_capturing_own_window(const relay_session *session)
{
    const txf_capture_desc *capture = &session->options->capture;
    if (session->policy.may_capture_own_window && is_own_screen(session->source->argument) &&
        !capture->monitor && !capture->window && !capture->region.width)
        fputs("texferry: the window is on the captured screen, and will show itself; see "
              "--monitor, --window and --region\n",
              stderr);
}

static void init_stats(relay_session *session)
{
    const relay_source *source = session->source;
    const relay_sink *sink = session->sink;
    frame_stats *stats = &session->stats;
    uint64_t frame_limit = session->options->frame_limit;
    if (!source->type->properties.owns_stream)
        stats->from_name = txf_device_get_info(source->device)->name;
    if (!sink->type->properties.owns_stream)
        stats->to_name = txf_device_get_info(sink->device)->name;
    stats->expected_frame_count = source->frame_count;
    if (frame_limit && (!source->frame_count || frame_limit < source->frame_count))
        stats->expected_frame_count = frame_limit;
}

static bool needs_stream(const relay_session *session)
{
    const relay_source *source = session->source;
    const relay_sink *sink = session->sink;
    if (session->policy.allows_direct_mapping && source->device == session->cpu &&
        is_cpu_device(sink->device))
        return false;
    bool has_other_stream =
        source->type->properties.owns_stream || sink->type->properties.owns_stream;
    return !has_other_stream || source->device != sink->device;
}

txf_result relay_session_open(relay_session *session, const relay_endpoint *source,
                              const relay_endpoint *sink, const command_options *options,
                              txf_error *error)
{
    *session = (relay_session){.options = options,
                               .stats = {.from_name = source->operand,
                                         .to_name = sink->operand,
                                         .stream.route = TXF_ROUTE_STAGED}};
    session->policy = resolve_relay_policy(&source->info->source->properties,
                                           &sink->info->sink->properties, options);
    TXF_TRY(open_device("cpu", &session->cpu, error));
    TXF_TRY(open_source(session, source, error));
    TXF_TRY(open_sink_and_devices(session, sink, error));
    warn_if_capturing_own_window(session);
    init_stats(session);
    if (!needs_stream(session))
        return TXF_OK;
    txf_stream_desc desc = {.from = session->source->device,
                            .to = session->sink->device,
                            .delivery = session->policy.delivery,
                            .routes = options->routes,
                            .format = session->policy.format};
    session->stream = txf_stream_open(&desc, error);
    return session->stream ? TXF_OK : error->code;
}

void relay_session_close(relay_session *session)
{
    txf_stream_close(session->stream);
    if (session->source)
        session->source->type->close(session->source);
    if (session->sink) {
        rgba8_converter_destroy(&session->sink->converter);
        if (session->sink->type->close)
            session->sink->type->close(session->sink);
    }
    txf_device_close(session->owned_sink_device);
    txf_device_close(session->owned_source_device);
    txf_device_close(session->cpu);
    free(session->source);
    free(session->sink);
}
