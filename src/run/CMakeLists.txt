# The API-neutral part of `texferry run`, which runs inside the application.
texferry_add_module(run SOURCES publisher.c share_name.c viewer_process.c DEPENDS os)
target_link_libraries(texferry-run-module PUBLIC texferry pthread)

add_subdirectory(vulkan_layer)
