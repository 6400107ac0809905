/* Context negotiation. CTest also runs these with Mesa limited to each GL version, and then sets
 * TEXFERRY_TEST_GL_VERSION to that version. */
#include "support/applications.h"
#include "support/test_image.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <texferry/gl.h>
#include <texferry/window.h>

static bool is_reported_unmet(const txf_gl_report *report, const char *text)
{
    return strstr(report->given_up, text) != nullptr;
}

static void expect_highest_version(const txf_gl_report *report)
{
    const char *expected = getenv("TEXFERRY_TEST_GL_VERSION");
    char actual[32];
    snprintf(actual, sizeof actual, "%s%u.%u", report->es ? "ES" : "", report->version / 10,
             report->version % 10);
    if (expected)
        assert_string_equal(actual, expected);
    ASSERT(report->version == 31 || report->core == (!report->es && report->version >= 32));
    ASSERT(is_reported_unmet(report, "OpenGL 4.6: the highest supported version is") ==
           (report->version != 46));
    ASSERT(is_reported_unmet(report, "software") == report->software);
}

static txf_device *open_device(const test_case *test, txf_gl_request request)
{
    return txf_device_open(test->from->name, &(txf_device_options){.gl = &request}, &error);
}

static void test_headless_device_gets_highest_version(const test_case *test)
{
    txf_device *device = open_device(
        test, (txf_gl_request){.samples = 999, .srgb = true, .debug = true, .robust = true});
    ASSERT(device);
    const txf_gl_report *report = txf_gl_get_report(device);
    expect_highest_version(report);
    ASSERT(report->samples < 999 && is_reported_unmet(report, "999 samples"));
    ASSERT(report->srgb != is_reported_unmet(report, "sRGB"));
    ASSERT(report->debug != is_reported_unmet(report, "debug"));
    ASSERT(report->robust != is_reported_unmet(report, "robustness"));
    txf_device_close(device);
}

static void test_error_names_unmet_requirement(const test_case *test)
{
    const txf_device_info *info = txf_device_get_info(test->from->source);
    const txf_gl_report *report = txf_gl_get_report(test->from->source);
    ASSERT_ERROR(!open_device(test, (txf_gl_request){.minimum = 47}), TXF_ERROR_UNSUPPORTED,
                 "requires OpenGL 4.7, but");
    ASSERT(report->es || (strstr(error.message, info->model) && strstr(error.message, "; try ")));
    txf_device *device = open_device(test, (txf_gl_request){.needs = TXF_GL_COMPUTE});
    ASSERT(!device == !(report->features & TXF_GL_COMPUTE));
    ASSERT(device || strstr(error.message, "with compute"));
    txf_device_close(device);
    device = open_device(test, (txf_gl_request){.minimum = 47, .minimum_es = 20});
    ASSERT(device && txf_gl_get_report(device)->es);
    txf_device_close(device);
}

static txf_window *open_window(txf_gl_request request)
{
    if (!has_display())
        skip_test("there is no display");
    unbind_main_context();
    txf_device_options options = {.gl = &request};
    return txf_window_open(
        &(txf_window_desc){.device_options = &options, .width = 64, .height = 48}, &error);
}

static void test_window_gets_highest_version_and_loads_glew(const test_case *)
{
    txf_window *window = open_window((txf_gl_request){.samples = 4, .srgb = true});
    ASSERT(window);
    const txf_gl_report *report = txf_gl_get_report(txf_window_device(window));
    expect_highest_version(report);
    ASSERT((report->samples >= 4) != is_reported_unmet(report, "4 samples"));
    GLuint program = glCreateProgram(); /* This call goes through GLEW. */
    ASSERT(glIsProgram(program) && glGetError() == GL_NO_ERROR);
    test_image contents = test_image_create(64, 48, 1);
    txf_image *image = upload_test_image(txf_window_device(window), contents, TXF_FORMAT_RGBX8);
    ASSERT_OK(txf_window_show(window, image, &error));
    ASSERT(glGetError() == GL_NO_ERROR);
    txf_image_destroy(image);
    test_image_free(contents);
    txf_window_close(window);
}

static int glfw_error_count;

static void count_glfw_error(int /*code*/, const char * /*message*/)
{
    glfw_error_count++;
}

static void test_preserves_application_windows(const test_case *)
{
    txf_window *first = open_window((txf_gl_request){});
    ASSERT(first);
    GLFWwindow *application_window = txf_window_glfw(first);
    glfwSetErrorCallback(count_glfw_error);
    ASSERT_ERROR(!open_window((txf_gl_request){.minimum = 47}), TXF_ERROR_UNSUPPORTED,
                 "requires OpenGL 4.7");
    ASSERT(glfwGetCurrentContext() == application_window);
    txf_window *second = open_window((txf_gl_request){});
    glfwMakeContextCurrent(application_window);
    txf_window_close(second);
    ASSERT(glfwGetCurrentContext() == application_window && glGetString(GL_VERSION) &&
           !glfwWindowShouldClose(application_window));
    ASSERT(glfwSetErrorCallback(nullptr) == count_glfw_error && glfw_error_count == 0);
    txf_window_close(first);
}

static txf_gl_function load_without_compute(const char *name)
{
    return strcmp(name, "glDispatchCompute") == 0 ? nullptr : glfwGetProcAddress(name);
}

static void test_missing_entry_point_removes_feature(const test_case *)
{
    txf_window *window = open_window((txf_gl_request){});
    ASSERT(window);
    uint32_t expected_features =
        txf_gl_get_report(txf_window_device(window))->features & ~(uint32_t)TXF_GL_COMPUTE;
    txf_device *device = txf_gl_adopt(load_without_compute, nullptr, &error);
    ASSERT(device && txf_gl_get_report(device)->features == expected_features);
    test_image sent = test_image_create(70, 20, 1);
    txf_image *image = upload_test_image(device, sent, TXF_FORMAT_RGBA8);
    expect_image(image, sent);
    txf_image_destroy(image);
    txf_device_close(device);
    txf_window_close(window);
    test_image_free(sent);
}

/* A provider whose platform 0 always fails, and whose platform 1 is EGL without multisampling. */
static bool create_egl_window(void *user, const txf_gl_attempt *attempt, txf_error *out_error)
{
    GLFWwindow **window = user;
    txf_set_error(out_error, TXF_ERROR_UNSUPPORTED, "the test provider has no such context");
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
    glfwWindowHint(GLFW_CLIENT_API, attempt->es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, (int)attempt->version / 10);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, (int)attempt->version % 10);
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, attempt->debug);
    bool is_supported = attempt->platform == 1 && !attempt->samples;
    *window = is_supported ? glfwCreateWindow(8, 8, "", nullptr, nullptr) : nullptr;
    glfwDefaultWindowHints();
    glfwMakeContextCurrent(*window);
    return *window != nullptr;
}

static void destroy_window(void *user)
{
    glfwDestroyWindow(*(GLFWwindow **)user);
}

static bool can_create_egl_window(void)
{
    static const txf_gl_attempt attempts[] = {{.platform = 1, .version = 21},
                                              {.platform = 1, .version = 20, .es = true}};
    for (size_t i = 0; i < TXF_COUNT(attempts); i++) {
        GLFWwindow *window = nullptr;
        if (create_egl_window(&window, &attempts[i], nullptr)) {
            glfwDestroyWindow(window);
            return true;
        }
    }
    return false;
}

static void test_drops_only_unsupported_attribute(const test_case *)
{
    txf_window_close(open_window((txf_gl_request){})); /* This initializes GLFW. */
    if (!can_create_egl_window())
        skip_test("EGL cannot create a window on this display");
    GLFWwindow *window = nullptr;
    txf_gl_provider provider = {create_egl_window, destroy_window, glfwGetProcAddress, &window,
                                .platforms = 2};
    txf_gl_request request = {.samples = 8, .debug = true};
    txf_device *device = txf_gl_negotiate(&provider, &(txf_device_options){.gl = &request}, &error);
    ASSERT(device);
    const txf_gl_report *report = txf_gl_get_report(device);
    ASSERT(report->egl && is_reported_unmet(report, "8 samples") &&
           (report->debug || report->version < 32));
    glewInit();
    ASSERT(glIsProgram(glCreateProgram()));
    txf_device_close(device);
    glfwDestroyWindow(window);
}

void register_gl_negotiation_tests(void)
{
    const test_device *gl = find_test_device(TXF_API_GL);
    if (!gl)
        return;
    test_case test = {gl, gl, TXF_ROUTE_AUTO};
    add_test("gl_negotiation/headless_device_gets_highest_version",
             test_headless_device_gets_highest_version, test);
    add_test("gl_negotiation/error_names_unmet_requirement", test_error_names_unmet_requirement,
             test);
    add_test("gl_negotiation/window_gets_highest_version_and_loads_glew",
             test_window_gets_highest_version_and_loads_glew, test);
    add_test("gl_negotiation/preserves_application_windows", test_preserves_application_windows,
             test);
    add_test("gl_negotiation/missing_entry_point_removes_feature",
             test_missing_entry_point_removes_feature, test);
    add_test("gl_negotiation/drops_only_unsupported_attribute",
             test_drops_only_unsupported_attribute, test);
}
