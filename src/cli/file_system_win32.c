#include "cli/file_system.h"

#include "cli/file_system_win32.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <windows.h>

/* This tests only the name, because querying a named pipe would consume one of its instances.
 * NUL and CON expand to the same device prefix. */
bool is_special_file(const char *path)
{
    char full_path[MAX_PATH_SIZE] = "";
    GetFullPathNameA(path, sizeof full_path, full_path, nullptr);
    return strncmp(full_path, "\\\\.\\", 4) == 0;
}

static HANDLE open_for_query(const char *path)
{
    if (is_special_file(path))
        return nullptr;
    return CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

bool set_errno_on_failure(bool succeeded)
{
    if (succeeded)
        return true;
    switch (GetLastError()) {
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        errno = ENOENT;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    default:
        errno = EACCES;
    }
    return false;
}

static bool get_identity(HANDLE file, file_identity *identity)
{
    BY_HANDLE_FILE_INFORMATION information;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &information))
        return false;
    *identity =
        (file_identity){information.dwVolumeSerialNumber,
                        (uint64_t)information.nFileIndexHigh << 32 | information.nFileIndexLow};
    return true;
}

bool get_path_identity(const char *path, file_identity *identity)
{
    HANDLE file = open_for_query(path);
    bool succeeded = get_identity(file, identity);
    CloseHandle(file);
    return succeeded;
}

bool get_stream_identity(FILE *stream, file_identity *identity)
{
    return get_identity(get_stream_handle(stream), identity);
}

bool is_same_file_name(const char *name, const char *other_name)
{
    wchar_t wide_name[MAX_PATH];
    wchar_t other_wide_name[MAX_PATH];
    return MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH) &&
           MultiByteToWideChar(CP_UTF8, 0, other_name, -1, other_wide_name, MAX_PATH) &&
           CompareStringOrdinal(wide_name, -1, other_wide_name, -1, TRUE) == CSTR_EQUAL;
}

bool is_accessible(const char *path, int mode)
{
    return is_special_file(path) || _access(path, mode) == 0;
}

bool path_exists(const char *path)
{
    return !is_special_file(path) && GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

bool is_directory(const char *path)
{
    return path_exists(path) && (GetFileAttributesA(path) & FILE_ATTRIBUTE_DIRECTORY);
}

bool is_writable_directory(const char *path)
{
    errno = ENOTDIR;
    return is_directory(path);
}

bool create_directory(const char *path)
{
    return set_errno_on_failure(CreateDirectoryA(path, nullptr));
}

/* Windows cannot lock a directory, so the lock is the existence of a named object. */
bool try_lock_directory(const char *path)
{
    file_identity identity;
    if (!get_path_identity(path, &identity))
        return true;
    char name[64];
    snprintf(name, sizeof name, "texferry-directory-%" PRIx64 "-%" PRIx64, identity.volume,
             identity.index);
    return !CreateMutexA(nullptr, FALSE, name) || GetLastError() != ERROR_ALREADY_EXISTS;
}

int get_directory_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && !strchr("/\\:", path[length - 1]))
        length--;
    return (int)length;
}

bool resolve_path(const char *path, char *resolved_path)
{
    HANDLE file = open_for_query(path);
    DWORD length = GetFinalPathNameByHandleA(file, resolved_path, MAX_PATH_SIZE, 0);
    CloseHandle(file);
    return length > 0 && length < MAX_PATH_SIZE;
}
