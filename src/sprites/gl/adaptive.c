#include "sprites/gl/adaptive.h"

#include "sprites/gl/instanced.h"
#include "sprites/gl/program.h"
#include "sprites/gl/tiled.h"

static void poll_timestamps(const gl_functions *gl, const GLuint *queries, txf_timing_stats *stats)
{
    GLuint64 is_available = GL_FALSE;
    gl->GetQueryObjectui64v(queries[TXF_TIMESTAMPS_PER_DRAW - 1], GL_QUERY_RESULT_AVAILABLE,
                            &is_available);
    if (!is_available)
        return;
    GLuint64 timestamps_ns[TXF_TIMESTAMPS_PER_DRAW];
    for (size_t i = 0; i < TXF_TIMESTAMPS_PER_DRAW; i++)
        gl->GetQueryObjectui64v(queries[i], GL_QUERY_RESULT, &timestamps_ns[i]);
    txf_timing_record(stats, timestamps_ns);
}

static txf_result draw_timed(const gl_sprite_pass *pass, gl_sprite_chunk instanced,
                             gl_sprite_chunk tiled, GLuint *queries, txf_error *error)
{
    const gl_functions *gl = pass->gl;
    if (!queries[0])
        gl->GenQueries(TXF_TIMESTAMPS_PER_DRAW, queries);
    /* The program is compiled before the first timestamp, so that this is not measured. */
    TXF_TRY(txf_gl_use_sprite_program(pass, PROGRAM_INSTANCED, error));
    gl->QueryCounter(queries[0], GL_TIMESTAMP);
    if (instanced.count > 0)
        TXF_TRY(txf_gl_draw_instanced(pass, instanced, error));
    gl->QueryCounter(queries[1], GL_TIMESTAMP);
    if (tiled.count > 0)
        TXF_TRY(txf_gl_draw_tiled(pass, tiled, error));
    gl->QueryCounter(queries[2], GL_TIMESTAMP);
    return TXF_OK;
}

txf_result txf_gl_draw_adaptive(const gl_sprite_pass *pass, gl_sprite_chunk chunk, txf_error *error)
{
    size_t scene_class = txf_get_scene_class(chunk.count, pass->base.draw->additive);
    txf_timing_stats *stats = &pass->sprites->base.timing_stats[scene_class];
    GLuint *queries = pass->sprites->timestamp_queries[scene_class];
    if (gl_has_features(pass->device, GL_HAS_QUERY_BUFFERS)) /* Results must go to host memory. */
        pass->gl->BindBuffer(GL_QUERY_BUFFER, 0);
    if (txf_timing_is_pending(stats))
        poll_timestamps(pass->gl, queries, stats);
    txf_method_selection selection = txf_select_sprite_method(stats, chunk.count);
    bool is_tiled =
        selection.prefers_tiled && txf_gl_prepare_tiled(pass, chunk.count, nullptr) == TXF_OK;
    if (!selection.is_timed)
        return (is_tiled ? txf_gl_draw_tiled : txf_gl_draw_instanced)(pass, chunk, error);
    size_t instanced_count = txf_timing_get_instanced_count(stats, chunk.count, is_tiled);
    gl_sprite_chunk instanced = gl_sprite_chunk_slice(pass, chunk, 0, instanced_count);
    gl_sprite_chunk tiled = gl_sprite_chunk_slice(pass, chunk, instanced_count, SIZE_MAX);
    TXF_TRY(draw_timed(pass, instanced, tiled, queries, error));
    txf_timing_set_pending(stats, instanced.count, tiled.count);
    return TXF_OK;
}
