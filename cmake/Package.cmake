# The public libraries, and their CMake, pkg-config and Debian packages.
include(CMakePackageConfigHelpers)
set(TEXFERRY_CMAKE_DIR "${CMAKE_CURRENT_LIST_DIR}")

# Adds the rule that links `modules`, and the parts of `archives` that they use, into `output`. All
# symbols but the public API become local, so that they cannot conflict with the application's own,
# such as its copy of the CUDA runtime.
function(texferry_merge_objects output modules archives)
    list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE object_files)
    list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archive_files)
    add_custom_command(OUTPUT "${output}" DEPENDS ${object_files} ${modules} ${archives}
        COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o "${output}" ${object_files} ${archive_files}
        COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --wildcard "--keep-global-symbol=txf_*" "${output}"
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Writes and installs `file_name`.pc. The template also reads the caller's arg_DESCRIPTION and
# required_packages.
function(texferry_write_pkg_config file_name system_libraries)
    # Paths are relative to the .pc file, so that the installation is relocatable. `pkg-config
    # --define-prefix` replaces `prefix` with a path that has no trailing slash.
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
               OUTPUT_VARIABLE relative_prefix)
    string(REGEX REPLACE "/$" "" relative_prefix "${relative_prefix}")
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
               OUTPUT_VARIABLE relative_include_directory)
    list(TRANSFORM system_libraries PREPEND -l)
    list(JOIN system_libraries " " private_libraries)
    configure_file("${TEXFERRY_CMAKE_DIR}/library.pc.in" ${file_name}.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${file_name}.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Adds the public libraries libFILE_NAME.so and libFILE_NAME.a, as the targets FILE_NAME and
# FILE_NAME-static, and exports them as texferry::NAME and texferry::NAME_static. On Windows there is
# only a DLL.
#
#   texferry_add_library(NAME FILE_NAME DESCRIPTION TEXT
#       OBJECTS MODULE_TARGET...      linked whole
#       [ARCHIVES TARGET...]          static libraries, linked as far as they are used
#       [HEADERS FILE...]             in include/texferry; the default is NAME.h
#       [SYSTEM LIBRARY...] [SYSTEM_DIRS DIRECTORY...])
function(texferry_add_library name file_name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" DESCRIPTION "OBJECTS;ARCHIVES;HEADERS;SYSTEM;SYSTEM_DIRS")
    set(shared ${file_name})
    set(static ${file_name}-static)
    if(WIN32)
        list(TRANSFORM arg_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE object_files)
        add_library(${shared} SHARED ${object_files})
        target_link_libraries(${shared} PRIVATE ${arg_ARCHIVES})
        foreach(module ${arg_OBJECTS})
            target_compile_definitions(${module} PRIVATE TXF_EXPORTS)
        endforeach()
        set(targets ${shared})
    else()
        set(merged_object "${CMAKE_CURRENT_BINARY_DIR}/${file_name}.o")
        texferry_merge_objects("${merged_object}" "${arg_OBJECTS}" "${arg_ARCHIVES}")
        add_custom_target(${file_name}-merged DEPENDS "${merged_object}")
        add_library(${shared} SHARED "${merged_object}")
        add_library(${static} STATIC "${merged_object}")
        add_dependencies(${shared} ${file_name}-merged)
        add_dependencies(${static} ${file_name}-merged)
        target_link_options(${shared} PRIVATE "LINKER:--version-script=${TEXFERRY_CMAKE_DIR}/exports.map")
        set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)
        add_library(texferry::${name}_static ALIAS ${static})
        set(targets ${shared} ${static})
    endif()
    set_target_properties(${targets} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C)
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name} VERIFY_INTERFACE_HEADER_SETS ON
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

    # A subproject follows BUILD_SHARED_LIBS: its shared library is not installed by default, so an
    # installed application could not load it.
    if(PROJECT_IS_TOP_LEVEL OR BUILD_SHARED_LIBS OR WIN32)
        add_library(texferry::${name} ALIAS ${shared})
    else()
        add_library(texferry::${name} ALIAS ${static})
    endif()

    if(NOT arg_HEADERS)
        set(arg_HEADERS ${name}.h)
    endif()
    list(TRANSFORM arg_HEADERS PREPEND "${PROJECT_SOURCE_DIR}/include/texferry/")
    foreach(target ${targets})
        target_sources(${target} INTERFACE FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include"
                       FILES ${arg_HEADERS})
        target_link_libraries(${target} PRIVATE ${arg_SYSTEM})
        target_link_directories(${target} PRIVATE ${arg_SYSTEM_DIRS})
        if(NOT name STREQUAL "texferry")
            string(REPLACE ${file_name} texferry core_target ${target})
            target_link_libraries(${target} PUBLIC ${core_target})
            set(required_packages texferry)
        endif()
    endforeach()

    if(TEXFERRY_INSTALL)
        # INCLUDES is for consumers whose CMake predates file sets.
        install(TARGETS ${targets} EXPORT texferry-targets FILE_SET HEADERS
                INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
        texferry_write_pkg_config(${file_name} "${arg_SYSTEM}")
    endif()
endfunction()

# Installs the documentation and the CMake package, and configures CPack.
function(texferry_install_package)
    set(config_directory "${CMAKE_INSTALL_LIBDIR}/cmake/texferry")
    install(FILES README.md LICENSE TYPE DOC)
    install(DIRECTORY docs TYPE DOC)
    install(EXPORT texferry-targets NAMESPACE texferry:: FILE texferry-config.cmake DESTINATION ${config_directory})
    write_basic_package_version_file(texferry-config-version.cmake COMPATIBILITY SameMajorVersion)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/texferry-config-version.cmake" DESTINATION ${config_directory})
    if(WIN32 OR NOT PROJECT_IS_TOP_LEVEL)
        return()
    endif()
    set(CPACK_GENERATOR DEB)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The texferry project")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libvulkan1") # loaded at run time
    include(CPack)
endfunction()
