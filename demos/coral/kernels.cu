/* Each kernel runs one block for each row, and one thread for each cell. */
#include "simulation.h"

static __global__ void step_grid(const grid_cell *grid, grid_cell *next_grid)
{
    step_cell(grid, next_grid, threadIdx.x, blockIdx.x);
}

static __global__ void render_grid(const grid_cell *grid, uint8_t *pixels, size_t pitch)
{
    render_cell(grid, pixels, pitch, threadIdx.x, blockIdx.x);
}

void launch_step_kernel(const grid_cell *grid, grid_cell *next_grid, void *stream)
{
    step_grid<<<HEIGHT, WIDTH, 0, static_cast<cudaStream_t>(stream)>>>(grid, next_grid);
}

void launch_render_kernel(const grid_cell *grid, uint8_t *pixels, size_t pitch, void *stream)
{
    render_grid<<<HEIGHT, WIDTH, 0, static_cast<cudaStream_t>(stream)>>>(grid, pixels, pitch);
}
