# Assembles a Godot project in build/godot. The Godot executable generates gdextension_interface.h.
set(project_directory "${PROJECT_BINARY_DIR}/godot")
file(MAKE_DIRECTORY "${TEXFERRY_GENERATED}")
execute_process(COMMAND "${TEXFERRY_GODOT}" --headless --dump-gdextension-interface
                WORKING_DIRECTORY "${TEXFERRY_GENERATED}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     *.gd *.tscn *.godot *.gdextension)
foreach(file ${files})
    configure_file(${file} "${project_directory}/${file}" COPYONLY)
endforeach()
# The editor would write this list on its first run.
file(WRITE "${project_directory}/.godot/extension_list.cfg" "res://addons/texferry/texferry.gdextension\n")

add_library(texferry-godot MODULE extension.c engine_stream.c)
set_target_properties(texferry-godot PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${project_directory}/addons/texferry")
target_include_directories(texferry-godot SYSTEM PRIVATE "${TEXFERRY_GENERATED}")
target_link_libraries(texferry-godot PRIVATE texferry::texferry_static)
target_link_options(texferry-godot PRIVATE LINKER:--exclude-libs,ALL)
