# Toolchain file that cross-compiles for Windows with Clang and the MinGW-w64 runtime. Debian 12's
# MinGW GCC is version 12, which does not support C23.
#
# TEXFERRY_WINDOWS_PREFIX is the directory that scripts/windows-libraries prints.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

set(TEXFERRY_WINDOWS_PREFIX "$ENV{WINDOWS_PREFIX}" CACHE PATH "Installation prefix of the Windows libraries")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TEXFERRY_WINDOWS_PREFIX)
set(CMAKE_PROGRAM_PATH "${TEXFERRY_WINDOWS_PREFIX}/bin")
set(CMAKE_FIND_ROOT_PATH "${TEXFERRY_WINDOWS_PREFIX}" /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_LIBDIR} "${TEXFERRY_WINDOWS_PREFIX}/lib/pkgconfig")
