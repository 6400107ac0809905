#include "cli/atomic_file.h"

#include "cli/errors.h"
#include "cli/temporary_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

static FILE *open_temporary_file(atomic_file *file)
{
    /* The time makes the name unique in a container, where process IDs repeat. */
    static atomic_uint sequence;
    txf_append_text(file->temporary_path, sizeof file->temporary_path,
                    "%.*s.texferry-%d-%" PRIx32 "-%u", get_directory_length(file->path), file->path,
                    getpid(), (uint32_t)txf_now_ns(), sequence++);
    return create_temporary_file(file->temporary_path, file->path);
}

txf_result atomic_file_open(atomic_file *file, const char *path, bool may_replace, txf_error *error)
{
    bool has_target = may_replace && is_accessible(path, F_OK);
    *file = (atomic_file){.may_replace = may_replace};
    /* A symbolic link is resolved, so that the rename replaces its target and not the link. */
    if (!has_target || !resolve_path(path, file->path))
        snprintf(file->path, sizeof file->path, "%s", path);
    if (may_replace && is_special_file(path))
        file->stream = fopen(path, "ab");
    else if (path[0] && (!has_target || is_accessible(path, W_OK)))
        file->stream = open_temporary_file(file);
    if (!file->stream) {
        fail_with_errno(error, "write", path);
        return ERROR_IO;
    }
    return TXF_OK;
}

static void discard_file(atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    unlink(file->temporary_path);
}

static bool commit_file(atomic_file *file)
{
    const char *temporary_path = file->temporary_path;
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (temporary_path[0] && !persist_temporary_file(file->stream, temporary_path)))
        return false;
    bool is_closed = fclose(file->stream) == 0;
    file->stream = nullptr;
    return is_closed && (!temporary_path[0] ||
                         rename_temporary_file(temporary_path, file->path, file->may_replace));
}

txf_result atomic_file_close(atomic_file *file, txf_result write_result, txf_error *error)
{
    if (write_result == TXF_OK && commit_file(file))
        return TXF_OK;
    txf_result result =
        write_result == TXF_OK ? fail_with_errno(error, "write", file->path) : write_result;
    discard_file(file);
    return result;
}

txf_result atomic_file_check_writable(const char *path, txf_error *error)
{
    if (is_directory(path)) {
        errno = EISDIR;
        return fail_with_errno(error, "write", path);
    }
    if (is_special_file(path))
        return TXF_OK;
    atomic_file file;
    TXF_TRY(atomic_file_open(&file, path, true, error));
    discard_file(&file);
    return TXF_OK;
}
