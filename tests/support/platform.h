/* The parts of the test harness that differ between platforms. */
#ifndef TEST_SUPPORT_PLATFORM_H
#define TEST_SUPPORT_PLATFORM_H

/* An EGL display and context, or a WGL device context and context. */
typedef struct gl_binding {
    void *display, *context;
} gl_binding;

gl_binding gl_binding_get(void);
void gl_binding_set(gl_binding binding);
/* Creates a context with no window, and makes it current. Returns false if there is none. */
bool gl_binding_create(gl_binding *binding, bool is_es);
void gl_binding_destroy(gl_binding binding);

void init_test_platform(void);
bool has_display(void);
/* `pattern` may contain `*` and `?`, which also match a slash. */
bool matches_pattern(const char *pattern, const char *name);
/* Returns the number of file descriptors, or of handles on Windows. */
int count_open_files(void);

#endif
