/* Linked into every program of a sanitized build, so that only this project's leaks
 * are reported. */
#include <dlfcn.h>

/* A driver's globals are reported as leaks once it is unloaded, so no library is unloaded. */
__attribute__((visibility("default"))) int dlclose(void *)
{
    return 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

/* The validation layer's record of submissions has a reference cycle. The layer reports leaked
 * Vulkan handles by itself. SDL2 leaves D-Bus running when it quits. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libVkLayer_khronos_validation.so\nleak:libdbus-1.so\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */
