#include "sprites/gl/instanced.h"

#include "sprites/gl/program.h"

txf_result txf_gl_draw_instanced(const gl_sprite_pass *pass, gl_sprite_chunk chunk,
                                 txf_error *error)
{
    const gl_functions *gl = pass->gl;
    GLsizei stride = (GLsizei)pass->base.stride;
    GLuint attribute_count = pass->base.draw->alike ? 1 : 3;
    pass->sprites->base.last_method = TXF_SPRITES_INSTANCED;
    TXF_TRY(txf_gl_use_sprite_program(pass, PROGRAM_INSTANCED, error));
    txf_gl_bind_region_table(pass);
    gl->BindBuffer(GL_ARRAY_BUFFER, chunk.buffer);
    gl->VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, stride, gl_offset_to_pointer(chunk.offset));
    gl->VertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, stride,
                            gl_offset_to_pointer(chunk.offset + offsetof(txf_sprite, width)));
    gl->VertexAttribIPointer(2, 2, GL_UNSIGNED_INT, stride,
                             gl_offset_to_pointer(chunk.offset + offsetof(txf_sprite, cell)));
    for (GLuint i = 0; i < attribute_count; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribDivisor(i, 1);
    }
    gl->DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)chunk.count);
    for (GLuint i = 0; i < attribute_count; i++)
        gl->DisableVertexAttribArray(i);
    return TXF_OK;
}
