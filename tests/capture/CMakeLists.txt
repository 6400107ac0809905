if(WIN32)
    # The fake defines the functions of dxgi/duplication.c, so the linker leaves that file in the archive.
    target_sources(texferry-suite PRIVATE test_duplication_win32.c ../fakes/dxgi/desktop.c)
    target_link_libraries(texferry-suite PUBLIC texferry-capture-module texferry-api-module)
endif()
