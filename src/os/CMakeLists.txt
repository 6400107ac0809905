texferry_add_module(os
    SOURCES clock.c eventcount.c fd.c thread_pool.c worker.c
    LINUX_SOURCES clock_linux.c futex_linux.c library_linux.c memory_linux.c thread_linux.c
    WIN32_SOURCES clock_win32.c futex_win32.c library_win32.c memory_win32.c thread_win32.c
    DEPENDS util)
target_link_libraries(texferry-os-module PUBLIC ${TEXFERRY_SYSTEM_LIBRARIES})
