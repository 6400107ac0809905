/* Calls relay_frame directly, or in the plugin at PLUGIN_PATH if that is defined. This project is
 * C11, like the oldest applications that texferry's headers support. */
#ifdef APPLICATION_LOADERS
#include <GL/glew.h>
#include <volk.h>

#include <texferry/gl.h>
#include <texferry/vulkan.h>
#endif
#include "relay.h"

#include <dlfcn.h>
#include <stddef.h>

int main(void)
{
#ifdef APPLICATION_LOADERS
    if (volkInitialize() != VK_SUCCESS || !glewGetString(GLEW_VERSION))
        return 2;
#endif
#ifdef PLUGIN_PATH
    int (*plugin_relay_frame)(void) = NULL;
    void *plugin = dlopen(PLUGIN_PATH, RTLD_NOW);
    *(void **)&plugin_relay_frame = plugin ? dlsym(plugin, "relay_frame") : NULL;
    if (!plugin_relay_frame)
        return 2;
    int status = plugin_relay_frame();
    return status | dlclose(plugin);
#else
    return relay_frame();
#endif
}
