#include "cli/relay/frame_reader.h"

#include "cli/image_copy.h"
#include "cli/process.h"
#include "os/clock.h"
#include "util/arithmetic.h"
#include "util/region.h"

#include <string.h>

/* This limits the rate of frames with little damage, if the policy paces by damage. */
constexpr uint64_t MAX_FRAMES_PER_INTERVAL = 4;

/* After a stop request, a recording that is late has this long to reach its full duration. */
constexpr uint64_t CATCH_UP_TIMEOUT_NS = TXF_NS_PER_SECOND;

static _Atomic uint64_t stop_ns;

void frame_reader_init(frame_reader *reader, relay_source *source, uint64_t frame_limit)
{
    *reader = (frame_reader){.source = source,
                             .pacer = {.interval_ns = source->policy->frame_interval_ns},
                             .repeater = {.interval_ns = source->policy->frame_interval_ns},
                             .frame_limit = frame_limit};
    txf_mutex_init(&reader->mutex);
}

void frame_reader_destroy(frame_reader *reader)
{
    txf_image_destroy(reader->uploaded);
    txf_mutex_destroy(&reader->mutex);
}

static txf_rect get_damage_bounds(const relay_source *source)
{
    const txf_image_desc *desc = txf_image_get_desc(source->image);
    if (!source->damage || source->damage_count == 0)
        return (txf_rect){0, 0, desc->width, desc->height};
    txf_rect bounds = source->damage[0];
    for (size_t i = 1; i < source->damage_count; i++)
        bounds = txf_rect_join(bounds, source->damage[i]);
    return bounds;
}

/* Returns the part of `interval_ns` that corresponds to the damaged fraction of the image. */
static uint64_t get_damage_cost_ns(const relay_source *source, uint64_t interval_ns)
{
    const txf_image_desc *desc = txf_image_get_desc(source->image);
    uint64_t area = 0;
    for (size_t i = 0; i < source->damage_count; i++)
        area += (uint64_t)source->damage[i].width * source->damage[i].height;
    return TXF_MAX(interval_ns / MAX_FRAMES_PER_INTERVAL,
                   interval_ns * area / desc->width / desc->height);
}

static void schedule_next_frame(frame_reader *reader)
{
    const relay_source *source = reader->source;
    frame_pacer *pacer = &reader->pacer;
    if (source->policy->is_constant_rate)
        frame_pacer_schedule_constant_rate(pacer);
    else if (source->policy->paces_by_damage && source->damage)
        frame_pacer_schedule_by_cost(pacer, get_damage_cost_ns(source, pacer->interval_ns));
    else
        frame_pacer_schedule_limited_rate(pacer);
}

static txf_result upload_frame(frame_reader *reader, bool has_changed, txf_error *error)
{
    const relay_source *source = reader->source;
    txf_format format = txf_image_get_desc(source->image)->format;
    TXF_TRY(ensure_image(&reader->uploaded, source->device, source->image, format, error));
    if (!has_changed)
        return TXF_OK;
    txf_rect bounds = get_damage_bounds(source);
    txf_copy_options options = {.source = bounds, .x = bounds.x, .y = bounds.y};
    return txf_copy(reader->uploaded, source->image, &options, error);
}

void stop_frame_reader(void)
{
    atomic_compare_exchange_strong(&stop_ns, &(uint64_t){}, txf_get_time_ns());
    is_stop_requested = true;
}

/* Returns the number of frames that were due before the stop request and have not been read. */
static uint64_t count_frames_due_at_stop(const frame_reader *reader)
{
    if (!reader->source->policy->follows_clock)
        return 0;
    return frame_pacer_get_delay_ns(&reader->pacer, stop_ns) / reader->pacer.interval_ns;
}

void frame_reader_finish(frame_reader *reader)
{
    if (!reader->frame_limit || reader->frame_count < reader->frame_limit)
        reader->missed_count = count_frames_due_at_stop(reader);
}

static txf_result read_source(frame_reader *reader, bool *has_changed, txf_error *error)
{
    relay_source *source = reader->source;
    bool can_repeat = source->policy->is_constant_rate && source->image;
    txf_result result = source->type->read_frame(source, can_repeat ? 0 : POLL_INTERVAL_MS, error);
    txf_mutex_lock(&reader->mutex);
    reader->connection.disconnect_reason = source->is_disconnected ? *error : (txf_error){};
    memcpy(reader->connection.description, source->description, sizeof source->description);
    txf_mutex_unlock(&reader->mutex);
    *has_changed = result == TXF_OK;
    return result == TXF_TIMEOUT && can_repeat ? TXF_OK : result;
}

/* Waits until the next frame is due, and makes the source's image that frame. */
static txf_result advance_source(frame_reader *reader, bool *has_changed, txf_error *error)
{
    if (is_stop_requested) {
        if (!count_frames_due_at_stop(reader) || txf_get_time_ns() > stop_ns + CATCH_UP_TIMEOUT_NS)
            return TXF_ENDED;
        reader->repeated_count++;
        return TXF_OK;
    }
    if (!frame_pacer_wait(&reader->pacer, POLL_INTERVAL_MS * TXF_NS_PER_MS))
        return TXF_TIMEOUT;
    if (reader->source->policy->follows_clock) {
        uint64_t delay_ns = frame_pacer_get_delay_ns(&reader->pacer, txf_get_time_ns());
        if (frame_repeater_advance(&reader->repeater, delay_ns)) {
            reader->repeated_count++;
            return TXF_OK;
        }
        reader->missed_count = delay_ns / reader->pacer.interval_ns;
    }
    return read_source(reader, has_changed, error);
}

txf_result frame_reader_read(frame_reader *reader, txf_image **image,
                             txf_send_options *send_options, txf_error *error)
{
    static const txf_rect no_damage;
    relay_source *source = reader->source;
    if (reader->frame_limit && reader->frame_count == reader->frame_limit)
        return TXF_ENDED;
    bool has_changed = false;
    TXF_TRY(advance_source(reader, &has_changed, error));
    schedule_next_frame(reader);
    reader->frame_count++;
    *send_options = (txf_send_options){.damage = has_changed ? source->damage : &no_damage,
                                       .damage_count = has_changed ? source->damage_count : 0};
    *image = source->image;
    if (txf_image_get_device(*image) == source->device)
        return TXF_OK;
    TXF_TRY(upload_frame(reader, has_changed, error));
    *image = reader->uploaded;
    return TXF_OK;
}

source_connection frame_reader_get_connection(frame_reader *reader)
{
    txf_mutex_lock(&reader->mutex);
    source_connection connection = reader->connection;
    txf_mutex_unlock(&reader->mutex);
    return connection;
}
