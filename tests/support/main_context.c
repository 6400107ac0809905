#include "support/main_context.h"

static gl_binding main_binding;

void set_main_context(gl_binding binding)
{
    main_binding = binding;
}

void unbind_main_context(void)
{
    if (main_binding.context && gl_binding_get().context == main_binding.context)
        gl_binding_set((gl_binding){.display = main_binding.display});
}

void restore_main_context(void)
{
    if (main_binding.context && gl_binding_get().context != main_binding.context)
        gl_binding_set(main_binding);
}
