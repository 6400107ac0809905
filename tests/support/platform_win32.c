#include "support/platform.h"

#include "support/gl_calls.h"

#include <GLFW/glfw3.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#include <shlwapi.h>

gl_binding gl_binding_get(void)
{
    return (gl_binding){wglGetCurrentDC(), wglGetCurrentContext()};
}

void gl_binding_set(gl_binding binding)
{
    wglMakeCurrent(binding.context ? binding.display : nullptr, binding.context);
}

bool gl_binding_create(gl_binding *, bool)
{
    return false;
}

void gl_binding_destroy(gl_binding)
{
}

/* There is one GL driver, so the entry points of any context are valid for all contexts. */
void init_test_platform(void)
{
    _setmode(_fileno(stdout), _O_BINARY);
    setvbuf(stdout, nullptr, _IONBF, 0);
    if (!glfwInit())
        return;
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *window = glfwCreateWindow(16, 16, "test", nullptr, nullptr);
    glfwMakeContextCurrent(window);
    glewInit();
    glfwDestroyWindow(window);
}

bool has_display(void)
{
    return true;
}

bool matches_pattern(const char *pattern, const char *name)
{
    return PathMatchSpecA(name, pattern);
}

int count_open_files(void)
{
    DWORD count = 0;
    GetProcessHandleCount(GetCurrentProcess(), &count);
    return (int)count;
}
