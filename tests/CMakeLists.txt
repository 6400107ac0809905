# Registers every test with CTest. The default set, which scripts/run-tests and the presets select,
# omits the labels `full`, `threads`, `package` and `bench`.
set(packages cmocka vulkan)
if(NOT WIN32)
    list(APPEND packages egl opengl)
endif()
foreach(package ${packages})
    pkg_check_modules(${package} IMPORTED_TARGET ${package})
    if(NOT ${package}_FOUND)
        message(STATUS "Omitting the tests: package ${package} was not found")
        return()
    endif()
endforeach()
list(TRANSFORM packages PREPEND PkgConfig:: OUTPUT_VARIABLE TEXFERRY_TEST_LIBRARIES)

# Each test program runs on its own X display.
set(CMAKE_TEST_LAUNCHER "${PROJECT_SOURCE_DIR}/scripts/with-display")
if(WIN32)
    set(CMAKE_CROSSCOMPILING_EMULATOR "${PROJECT_SOURCE_DIR}/scripts/wine" --exclusive)
elseif(TEXFERRY_SANITIZE MATCHES thread)
    # The drivers are not instrumented, so their accesses are ignored. ThreadSanitizer does not
    # support the address space randomisation of recent kernels.
    list(APPEND CMAKE_TEST_LAUNCHER env TSAN_OPTIONS=ignore_noninstrumented_modules=1 setarch -R)
endif()

foreach(directory support gl backends capture library)
    add_subdirectory(${directory})
endforeach()

# Registers tests/`name`.sh. CTest starts the tests with the highest `cost`, in seconds, first.
function(texferry_add_shell_test name label cost)
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" $<TARGET_FILE_DIR:texferry-cli>)
    set_tests_properties(${name} PROPERTIES LABELS ${label} COST ${cost})
endfunction()

if(WIN32)
    texferry_add_shell_test(windows shell 60)
else()
    add_subdirectory(layer_client)
    add_subdirectory(x11_client)
    if(TEXFERRY_WITH_PORTAL)
        add_subdirectory(fakes/portal)
    endif()
    texferry_add_shell_test(screen shell 55)
    texferry_add_shell_test(command shell 25)
    texferry_add_shell_test(layer shell 25)
    texferry_add_shell_test(wayland shell 25)
    texferry_add_shell_test(share shell 10)
    texferry_add_shell_test(window_capture shell 20)
    texferry_add_shell_test(images shell 10)
    texferry_add_shell_test(outputs shell 10)
    texferry_add_shell_test(docs shell 0)
    texferry_add_shell_test(godot shell 0)
    texferry_add_shell_test(dependencies scripts 0)
    if(TEXFERRY_INSTALL)
        texferry_add_shell_test(package package 60)
    endif()
    if(TARGET texferry-bench)
        texferry_add_shell_test(bench bench 10)
    endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
    add_custom_target(test-full
        COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}"
        COMMAND "${PROJECT_SOURCE_DIR}/scripts/run-tests" "${PROJECT_BINARY_DIR}" --label-regex ^full$
        USES_TERMINAL VERBATIM)
endif()
