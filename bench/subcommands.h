/* The subcommands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef BENCH_SUBCOMMANDS_H
#define BENCH_SUBCOMMANDS_H

/* The exit status for invalid arguments. */
constexpr int EXIT_USAGE = 2;

int run_transfer_benchmark(int argc, char **argv);
int run_sweep_benchmark(int argc, char **argv);
int run_sprites_benchmark(int argc, char **argv);
int run_relay_benchmark(int argc, char **argv);
int run_render_command(int argc, char **argv);

/* The internal subcommands, which run in a helper_process: the receiver of `process_method`, and
 * the load of --load. */
int run_receiver_process(int argc, char **argv);
int run_load_process(int argc, char **argv);

#endif
