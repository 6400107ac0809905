/* Declares every OpenGL function. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
