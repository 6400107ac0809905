/* Declares every OpenGL function. */
#include <GL/glew.h>
