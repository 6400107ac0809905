#include "cli/temporary_file.h"

#include "cli/file_system_win32.h"

#include <fcntl.h>

/* Unlike FILE_FLAG_DELETE_ON_CLOSE, this state can be cleared again. */
static bool set_delete_on_close(HANDLE file, bool deletes_on_close)
{
    FILE_DISPOSITION_INFO disposition = {deletes_on_close};
    return set_errno_on_failure(
        SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition));
}

FILE *create_temporary_file(const char *temporary_path, const char *)
{
    HANDLE handle = CreateFileA(temporary_path, GENERIC_WRITE | DELETE, 0, nullptr, CREATE_NEW,
                                FILE_ATTRIBUTE_NORMAL, nullptr);
    if (!set_errno_on_failure(handle != INVALID_HANDLE_VALUE))
        return nullptr;
    set_delete_on_close(handle, true);
    int fd = _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_BINARY);
    FILE *file = fd < 0 ? nullptr : _fdopen(fd, "wb");
    if (fd < 0)
        CloseHandle(handle);
    else if (!file)
        _close(fd);
    return file;
}

/* The result is ignored, because a file system may not support the state at all. If the file is
 * deleted nevertheless, the rename fails. */
bool persist_temporary_file(FILE *file, const char *)
{
    set_delete_on_close(get_stream_handle(file), false);
    return true;
}

bool rename_temporary_file(const char *temporary_path, const char *target_path, bool may_replace)
{
    return set_errno_on_failure(
        MoveFileExA(temporary_path, target_path, may_replace ? MOVEFILE_REPLACE_EXISTING : 0));
}
