#include "support/applications.h"
#include "support/gl_calls.h"
#include "support/harness.h"

#include <GLFW/glfw3.h>

static bool open_window(gl_application *application, bool is_es)
{
    if (!glfwInit())
        return false;
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CLIENT_API, is_es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, is_es ? 3 : 1);
    application->window = glfwCreateWindow(16, 16, "test", nullptr, nullptr);
    glfwDefaultWindowHints();
    if (application->window)
        glfwMakeContextCurrent(application->window);
    application->binding = gl_binding_get();
    return application->window != nullptr;
}

static void GLAPIENTRY log_debug_message(GLenum /*source*/, GLenum type, GLuint /*id*/,
                                         GLenum /*severity*/, GLsizei /*length*/,
                                         const GLchar *message, const void * /*user*/)
{
    if (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)
        debug_options.log(nullptr, message);
}

bool gl_application_open(gl_application *application, gl_application_type type)
{
    *application = (gl_application){.previous = gl_binding_get()};
    if (application->previous.context)
        gl_binding_set((gl_binding){.display = application->previous.display});
    bool is_es = type == GL_APPLICATION_ES;
    bool is_headless =
        type != GL_APPLICATION_WINDOWED && gl_binding_create(&application->binding, is_es);
    if (!is_headless && !open_window(application, is_es)) {
        gl_application_close(application);
        return false;
    }
    glDebugMessageCallback(log_debug_message, nullptr);
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    return true;
}

txf_device *gl_application_adopt(const gl_application *application)
{
    return txf_gl_adopt(application->window ? glfwGetProcAddress : nullptr, &debug_options, &error);
}

void gl_application_close(gl_application *application)
{
    if (application->window)
        glfwDestroyWindow(application->window);
    else if (application->binding.context)
        gl_binding_destroy(application->binding);
    if (application->previous.context)
        gl_binding_set(application->previous);
    *application = (gl_application){};
}
