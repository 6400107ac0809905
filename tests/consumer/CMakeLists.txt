# An external project that tests/package.sh builds against the installed texferry or, with
# -DREPOSITORY=URL, against its source.
cmake_minimum_required(VERSION 4.4)
project(consumer C)
set(CMAKE_C_STANDARD 11)
if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(texferry GIT_REPOSITORY "${REPOSITORY}" GIT_TAG HEAD)
    FetchContent_MakeAvailable(texferry)
else()
    find_package(texferry 0.1 REQUIRED)
endif()

add_executable(application main.c relay.c)
target_link_libraries(application PRIVATE texferry::texferry)
install(TARGETS application)

add_library(plugin MODULE relay.c)
target_link_libraries(plugin PRIVATE texferry::texferry_static)
add_executable(plugin-loader main.c)
target_compile_definitions(plugin-loader PRIVATE PLUGIN_PATH="$<TARGET_FILE:plugin>")
target_link_libraries(plugin-loader PRIVATE ${CMAKE_DL_LIBS})

# volk defines a variable with the name of each Vulkan function, and GLEW a macro for each OpenGL function.
find_package(GLEW REQUIRED)
find_file(VOLK_SOURCE volk.c PATH_SUFFIXES include REQUIRED)
add_executable(application-with-loaders main.c relay.c "${VOLK_SOURCE}")
set_target_properties(application-with-loaders PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(application-with-loaders PRIVATE APPLICATION_LOADERS)
target_link_libraries(application-with-loaders PRIVATE texferry::texferry_static GLEW::GLEW ${CMAKE_DL_LIBS})
