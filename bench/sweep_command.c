/* The sweep case that times the texferry command, started from a shell. */
#include "child_process.h"
#include "fatal.h"
#include "sweep_cases.h"
#include "timing.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RELAY "\"$TEXFERRY\" relay "
#define DEVICE_OPTIONS " --from \"$FROM\" --to \"$TO\" --route packed,staged"
#define PIPE_INPUT "for _ in $(seq 40); do cat raw; done | "
#define PIPE_OUTPUT " | cat >/dev/null"

/* These run in order, in a directory where the file `raw` contains the clip. The last comparison
 * reads the files that the previous one writes. */
static const struct {
    const char *name, *command, *baseline_name, *baseline_command;
} comparisons[] = {
    {"texferry --version", "\"$TEXFERRY\" --version", "cat", "cat /dev/null"},
    {"texferry devices", "\"$TEXFERRY\" devices", "one small frame between the devices",
     RELAY "scene - --size 64x64 --frames 1" DEVICE_OPTIONS},
    {"a 1080p pipe", PIPE_INPUT RELAY "- - --size 1920x1080" PIPE_OUTPUT, "cat",
     PIPE_INPUT "cat" PIPE_OUTPUT},
    {"a 1080p pipe through the devices",
     PIPE_INPUT RELAY "- - --size 1920x1080" DEVICE_OPTIONS PIPE_OUTPUT, "cat",
     PIPE_INPUT "cat" PIPE_OUTPUT},
    {"1080p frames to a directory", "cat raw raw raw raw | " RELAY "- pngs/ --size 1920x1080",
     "gzip -1", "cat raw raw raw raw | gzip -1 >zipped"},
    {"1080p frames from a directory", RELAY "pngs -", "gunzip", "gunzip <zipped"},
};

/* Runs `command` with `directory` as its working directory and as $0. Returns the elapsed time in
 * milliseconds. */
static double run_shell_command(const char *directory, const char *command)
{
    char script[512];
    snprintf(script, sizeof script, "cd \"$0\" && { %s; } >/dev/null", command);
    const char *argv[] = {"sh", "-c", script, directory, nullptr};
    pid_t pid = 0;
    int status = -1;
    double start_ms = get_time_ms();
    if (posix_spawnp(&pid, "sh", nullptr, nullptr, (char **)argv, environ) == 0)
        waitpid(pid, &status, 0);
    if (status != 0)
        exit_with_error("command failed with wait status %d: %s", status, command);
    return get_time_ms() - start_ms;
}

static void write_raw_clip(sweep_state *sweep, const char *directory)
{
    char path[64];
    snprintf(path, sizeof path, "%s/raw", directory);
    sweep_load_clip(sweep, 1920, 1080);
    FILE *file = fopen(path, "wb");
    for (uint32_t i = 0; file && i < sweep->clip.frame_count; i++)
        fwrite(sweep->clip.frames[i], 1, clip_get_frame_size(&sweep->clip), file);
    if (!file || fclose(file) != 0)
        exit_with_error("cannot write %s: %s", path, strerror(errno));
    clip_free_frames(&sweep->clip);
}

void measure_commands(sweep_state *sweep)
{
    char directory[] = "/tmp/texferry-bench-XXXXXX";
    if (!mkdtemp(directory))
        exit_with_error("cannot create a directory in /tmp: %s", strerror(errno));
    write_raw_clip(sweep, directory);
    export_texferry_path();
    setenv("FROM", sweep->from_name, true);
    setenv("TO", sweep->to_name, true);
    /* An untimed run loads the executable and its libraries into the page cache. */
    run_shell_command(directory, comparisons[0].command);
    for (size_t i = 0; i < TXF_COUNT(comparisons); i++) {
        double ms = run_shell_command(directory, comparisons[i].command);
        double baseline_ms = run_shell_command(directory, comparisons[i].baseline_command);
        sweep_add_result(sweep, make_time_result(ms, comparisons[i].baseline_name, baseline_ms),
                         "%s", comparisons[i].name);
    }
    run_shell_command(directory, "rm -r \"$0\"");
}
