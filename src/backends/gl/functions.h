/* The GL entry points of one context. A pointer may be non-null although the context does not
 * support the function, so check gl_device.features before calling it. */
#ifndef TXF_BACKENDS_GL_FUNCTIONS_H
#define TXF_BACKENDS_GL_FUNCTIONS_H

#include <GL/glcorearb.h>

/* This is included second, so that it adds only the extensions and legacy names. */
#include <GL/gl.h>
#include <stddef.h>

/* clang-format off */
#define TXF_GL_FUNCTIONS(X)                                                                        \
    X(BindBuffer, BINDBUFFER) X(BindBufferBase, BINDBUFFERBASE)                                    \
    X(BindBufferRange, BINDBUFFERRANGE) X(BindFramebuffer, BINDFRAMEBUFFER)                        \
    X(BindImageTexture, BINDIMAGETEXTURE) X(BindTexture, BINDTEXTURE) X(BufferData, BUFFERDATA)    \
    X(BufferStorage, BUFFERSTORAGE) X(CheckFramebufferStatus, CHECKFRAMEBUFFERSTATUS)              \
    X(ClearBufferSubData, CLEARBUFFERSUBDATA) X(ClientWaitSync, CLIENTWAITSYNC)                    \
    X(CopyTexSubImage2D, COPYTEXSUBIMAGE2D) X(CreateShaderProgramv, CREATESHADERPROGRAMV)          \
    X(DebugMessageCallback, DEBUGMESSAGECALLBACK) X(DeleteBuffers, DELETEBUFFERS)                  \
    X(DeleteFramebuffers, DELETEFRAMEBUFFERS) X(DeleteProgram, DELETEPROGRAM)                      \
    X(DeleteQueries, DELETEQUERIES) X(DeleteSync, DELETESYNC) X(DeleteTextures, DELETETEXTURES)    \
    X(Disable, DISABLE) X(DispatchCompute, DISPATCHCOMPUTE) X(Enable, ENABLE)                      \
    X(FenceSync, FENCESYNC) X(Finish, FINISH) X(Flush, FLUSH)                                      \
    X(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D) X(GenBuffers, GENBUFFERS)                        \
    X(GenFramebuffers, GENFRAMEBUFFERS) X(GenQueries, GENQUERIES) X(GenTextures, GENTEXTURES)      \
    X(GetBufferParameteri64v, GETBUFFERPARAMETERI64V) X(GetFloatv, GETFLOATV)                      \
    X(GetInteger64i_v, GETINTEGER64I_V) X(GetInteger64v, GETINTEGER64V)                            \
    X(GetIntegeri_v, GETINTEGERI_V) X(GetIntegerv, GETINTEGERV)                                    \
    X(GetProgramInfoLog, GETPROGRAMINFOLOG) X(GetProgramiv, GETPROGRAMIV)                          \
    X(GetQueryObjectui64v, GETQUERYOBJECTUI64V) X(GetString, GETSTRING) X(GetStringi, GETSTRINGI)  \
    X(GetTexLevelParameteriv, GETTEXLEVELPARAMETERIV) X(GetTexParameteriv, GETTEXPARAMETERIV)      \
    X(GetUnsignedBytei_vEXT, GETUNSIGNEDBYTEI_VEXT) X(IsProgram, ISPROGRAM)                        \
    X(IsTexture, ISTEXTURE) X(MapBufferRange, MAPBUFFERRANGE) X(MemoryBarrier, MEMORYBARRIER)      \
    X(PixelStorei, PIXELSTOREI) X(PixelTransferf, PIXELTRANSFERF) X(QueryCounter, QUERYCOUNTER)    \
    X(ReadPixels, READPIXELS) X(TexImage2D, TEXIMAGE2D) X(TexParameteri, TEXPARAMETERI)            \
    X(TexStorage2D, TEXSTORAGE2D) X(TexSubImage2D, TEXSUBIMAGE2D) X(Uniform1uiv, UNIFORM1UIV)      \
    X(UseProgram, USEPROGRAM) X(ClampColor, CLAMPCOLOR) X(CopyImageSubData, COPYIMAGESUBDATA)      \
    X(CompressedTexSubImage2D, COMPRESSEDTEXSUBIMAGE2D) X(TexSubImage3D, TEXSUBIMAGE3D)            \
    X(CompressedTexSubImage3D, COMPRESSEDTEXSUBIMAGE3D) X(CopyTexSubImage3D, COPYTEXSUBIMAGE3D)    \
    X(FramebufferTextureLayer, FRAMEBUFFERTEXTURELAYER) X(GetTextureSubImage, GETTEXTURESUBIMAGE)  \
    X(GetCompressedTextureSubImage, GETCOMPRESSEDTEXTURESUBIMAGE)                                  \
    X(BufferStorageMemEXT, BUFFERSTORAGEMEMEXT) X(CreateMemoryObjectsEXT, CREATEMEMORYOBJECTSEXT)  \
    X(DeleteMemoryObjectsEXT, DELETEMEMORYOBJECTSEXT) X(DeleteSemaphoresEXT, DELETESEMAPHORESEXT)  \
    X(GenSemaphoresEXT, GENSEMAPHORESEXT) X(GetUnsignedBytevEXT, GETUNSIGNEDBYTEVEXT)              \
    X(ImportMemoryFdEXT, IMPORTMEMORYFDEXT) X(ImportSemaphoreFdEXT, IMPORTSEMAPHOREFDEXT)          \
    X(SignalSemaphoreEXT, SIGNALSEMAPHOREEXT) X(WaitSemaphoreEXT, WAITSEMAPHOREEXT)                  \
    X(ActiveTexture, ACTIVETEXTURE) X(AttachShader, ATTACHSHADER) X(BindSampler, BINDSAMPLER)      \
    X(BindAttribLocation, BINDATTRIBLOCATION) X(BindVertexArray, BINDVERTEXARRAY) X(Clear, CLEAR)  \
    X(BlendEquationSeparate, BLENDEQUATIONSEPARATE) X(BlendFuncSeparate, BLENDFUNCSEPARATE)        \
    X(ClearColor, CLEARCOLOR) X(ColorMask, COLORMASK) X(CompileShader, COMPILESHADER)              \
    X(CreateProgram, CREATEPROGRAM) X(CreateShader, CREATESHADER) X(DeleteShader, DELETESHADER)    \
    X(DeleteVertexArrays, DELETEVERTEXARRAYS) X(DrawArrays, DRAWARRAYS) X(IsBuffer, ISBUFFER)      \
    X(DisableVertexAttribArray, DISABLEVERTEXATTRIBARRAY) X(DrawElements, DRAWELEMENTS)            \
    X(DrawArraysInstanced, DRAWARRAYSINSTANCED) X(GenVertexArrays, GENVERTEXARRAYS)                \
    X(EnableVertexAttribArray, ENABLEVERTEXATTRIBARRAY) X(GetBufferSubData, GETBUFFERSUBDATA)      \
    X(GetBufferParameteriv, GETBUFFERPARAMETERIV) X(GetShaderInfoLog, GETSHADERINFOLOG)            \
    X(GetFramebufferAttachmentParameteriv, GETFRAMEBUFFERATTACHMENTPARAMETERIV)                    \
    X(GetShaderiv, GETSHADERIV) X(GetUniformLocation, GETUNIFORMLOCATION) X(IsEnabled, ISENABLED)  \
    X(GetVertexAttribiv, GETVERTEXATTRIBIV) X(GetVertexAttribPointerv, GETVERTEXATTRIBPOINTERV)    \
    X(LinkProgram, LINKPROGRAM) X(PolygonMode, POLYGONMODE) X(ShaderSource, SHADERSOURCE)          \
    X(Uniform1i, UNIFORM1I) X(Uniform2fv, UNIFORM2FV) X(Uniform2uiv, UNIFORM2UIV)                  \
    X(Uniform3f, UNIFORM3F) X(UnmapBuffer, UNMAPBUFFER) X(Viewport, VIEWPORT)                      \
    X(VertexAttribDivisor, VERTEXATTRIBDIVISOR) X(VertexAttribIPointer, VERTEXATTRIBIPOINTER)      \
    X(VertexAttribPointer, VERTEXATTRIBPOINTER) X(Uniform1f, UNIFORM1F) X(Uniform4fv, UNIFORM4FV) \
    X(BlendFuncSeparatei, BLENDFUNCSEPARATEI) X(BlendEquationSeparatei, BLENDEQUATIONSEPARATEI)    \
    X(ColorMaski, COLORMASKI) X(Disablei, DISABLEI) X(Enablei, ENABLEI) X(Scissor, SCISSOR)        \
    X(ScissorIndexedv, SCISSORINDEXEDV) X(StencilMaskSeparate, STENCILMASKSEPARATE)                \
    X(VertexAttribDivisorARB, VERTEXATTRIBDIVISORARB) X(ViewportIndexedfv, VIEWPORTINDEXEDFV) \
    X(TextureView, TEXTUREVIEW)
/* clang-format on */

/* No header declares a pointer type for this fixed-function entry point. */
typedef void(GLAPIENTRYP PFNGLPIXELTRANSFERFPROC)(GLenum name, GLfloat value);

typedef struct gl_functions {
#define TXF_DECLARE(name, upper) PFNGL##upper##PROC name;
    TXF_GL_FUNCTIONS(TXF_DECLARE)
#undef TXF_DECLARE
} gl_functions;

/* GL takes an offset into a bound buffer through a pointer parameter. */
static inline void *gl_offset_to_pointer(size_t offset)
{
    return (void *)offset; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
