/* The GL context of the test device "gl-adopted", which is current on the main thread when each
 * test starts. */
#ifndef TEST_SUPPORT_MAIN_CONTEXT_H
#define TEST_SUPPORT_MAIN_CONTEXT_H

#include "support/platform.h"

void set_main_context(gl_binding binding);

/* GLX cannot make a context current while an EGL context is, so a test that uses GLX calls this. */
void unbind_main_context(void);

/* Makes the main context current, if there is one and it is not. */
void restore_main_context(void);

#endif
