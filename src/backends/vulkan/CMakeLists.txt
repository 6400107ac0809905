texferry_add_module(vulkan
    SOURCES adopt.c backend.c buffer.c commands.c device.c formats.c image.c instance.c job.c
        kernels.c memory.c open.c result.c sync.c wrap.c
    DEPENDS gpu)
target_include_directories(texferry-vulkan-module SYSTEM PUBLIC ${VULKAN_HEADERS})
target_compile_definitions(texferry-vulkan-module PRIVATE VK_NO_PROTOTYPES)
texferry_use_shaders(texferry-vulkan-module)
