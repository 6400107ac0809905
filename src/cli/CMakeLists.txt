add_executable(texferry-cli
    async_task.c atomic_file.c device_list.c errors.c frame_pacer.c image_copy.c
    json.c main.c options.c report.c sensors_nvml.c stats.c
    commands/check.c commands/devices.c commands/relay.c
    relay/endpoints.c relay/frame_reader.c relay/frame_repeater.c relay/loop.c
    relay/output_check.c relay/policy.c relay/session.c
    sinks/directory.c sinks/frame_files.c sinks/pipe.c sinks/png.c sinks/rgba8_converter.c
    sinks/share.c sinks/window.c
    sources/files.c sources/pipe.c sources/scene.c sources/screen.c sources/share.c
    ${TEXFERRY_PROGRAM_RESOURCES})
set_target_properties(texferry-cli PROPERTIES OUTPUT_NAME texferry)
target_link_libraries(texferry-cli PRIVATE texferry-window texferry-capture
    texferry-winsys-module texferry-format-module texferry-os-module
    PkgConfig::libcjson m)
add_subdirectory(image)
if(WIN32)
    target_sources(texferry-cli PRIVATE
        file_system_win32.c process_win32.c sensors_win32.c temporary_file_win32.c
        commands/run_win32.c)
else()
    target_sources(texferry-cli PRIVATE
        file_system_linux.c process_linux.c sensors_linux.c temporary_file_linux.c
        commands/run_linux.c commands/view_linux.c)
    target_link_libraries(texferry-cli PRIVATE X11 PkgConfig::glfw3)
endif()
if(TEXFERRY_INSTALL)
    install(TARGETS texferry-cli)
    install(FILES "${PROJECT_SOURCE_DIR}/docs/texferry.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
