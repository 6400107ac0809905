/* The cases of the sweep benchmark. Each adds its results to `sweep`. */
#ifndef BENCH_SWEEP_CASES_H
#define BENCH_SWEEP_CASES_H

#include "sweep_state.h"

/* sweep_streaming.c */
void measure_frame_sizes(sweep_state *sweep);
void measure_formats(sweep_state *sweep);
void measure_software_device_pairs(sweep_state *sweep);
void measure_interprocess_stream(sweep_state *sweep);

/* sweep_overhead.c */
void measure_one_shot_copies(sweep_state *sweep);
void measure_stream_opening(sweep_state *sweep);
void measure_concurrent_streams(sweep_state *sweep);
void measure_gpu_memory(sweep_state *sweep);
void measure_paced_stream(sweep_state *sweep);

/* sweep_command.c */
void measure_commands(sweep_state *sweep);

#endif
