# The library's test programs are built from this target, to which each test directory adds its sources.
add_library(texferry-suite OBJECT assertions.c codec_fixture.c driver_log.c environments.c fault_injection.c fault_injection_drivers.c
            known_devices.c main.c main_context.c raw_image.c runner.c test_devices.c test_image.c test_list.c test_stream.c
            $<IF:$<BOOL:${WIN32}>,platform_win32.c,platform_linux.c>)
# The window module uses the public API, so it is linked before the suite's own copy of the core.
target_link_libraries(texferry-suite PUBLIC texferry-window-module texferry-api-module ${TEXFERRY_TEST_LIBRARIES}
                      $<$<BOOL:${WIN32}>:shlwapi>)
target_include_directories(texferry-suite PUBLIC ..)
# Fault injection intercepts these functions.
foreach(name calloc malloc free txf_map_private_memory txf_map_shared_memory txf_map_memory_fd
             txf_unmap_memory txf_fd_duplicate txf_thread_start txf_thread_join txf_library_get_function)
    target_link_options(texferry-suite PUBLIC LINKER:--wrap=${name})
endforeach()
