/* The Gray-Scott reaction-diffusion model, one cell at a time. This file is compiled both as C for
 * the CPU and as CUDA. */
#ifndef CORAL_SIMULATION_H
#define CORAL_SIMULATION_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CELL_FUNCTION static __device__ inline
extern "C" {
#else
#define CELL_FUNCTION static inline
#endif

/* The size of the grid, which wraps around at its edges. */
constexpr int WIDTH = 960;
constexpr int HEIGHT = 540;

/* The concentrations of the two substances. */
typedef struct grid_cell {
    float food, coral;
} grid_cell;

/* These run step_cell and render_cell for the whole grid, on the cudaStream_t `stream`. */
void launch_step_kernel(const grid_cell *grid, grid_cell *next_grid, void *stream);
void launch_render_kernel(const grid_cell *grid, uint8_t *pixels, size_t pitch, void *stream);

CELL_FUNCTION void step_cell(const grid_cell *grid, grid_cell *next_grid, int x, int y)
{
    const grid_cell *row = grid + y * WIDTH;
    grid_cell centre = row[x];
    grid_cell left = row[(x + WIDTH - 1) % WIDTH];
    grid_cell right = row[(x + 1) % WIDTH];
    grid_cell above = grid[(y + HEIGHT - 1) % HEIGHT * WIDTH + x];
    grid_cell below = grid[(y + 1) % HEIGHT * WIDTH + x];
    float food_laplacian = left.food + right.food + above.food + below.food - 4 * centre.food;
    float coral_laplacian = left.coral + right.coral + above.coral + below.coral - 4 * centre.coral;

    /* The rates vary with x, which produces mazes on the left and branches on the right. */
    float feed_rate = 0.030F + 0.030F * (float)x / WIDTH;
    float kill_rate = 0.0565F + 0.0055F * (float)x / WIDTH;
    float growth = centre.food * centre.coral * centre.coral;
    grid_cell next = {centre.food + 0.2F * food_laplacian - growth + feed_rate * (1 - centre.food),
                      centre.coral + 0.1F * coral_laplacian + growth -
                          (feed_rate + kill_rate) * centre.coral};
    /* Flush tiny values to zero, because denormals are very slow on a CPU. */
    next.coral = next.coral < 1e-9F ? 0 : next.coral;
    next_grid[y * WIDTH + x] = next;
}

/* Writes the cell's colour to an RGBA8 image whose rows are `pitch` bytes apart. */
CELL_FUNCTION void render_cell(const grid_cell *grid, uint8_t *pixels, size_t pitch, int x, int y)
{
    float level = grid[y * WIDTH + x].coral * 2.6F;
    level = level > 1 ? 1 : level;
    uint8_t *pixel = pixels + (size_t)y * pitch + 4 * (size_t)x;
    pixel[0] = (uint8_t)(8 + 247 * level);
    pixel[1] = (uint8_t)(30 + 150 * level * level);
    pixel[2] = (uint8_t)(60 + 80 * level * level);
    pixel[3] = 255;
}

#ifdef __CUDACC__
}
#endif
#endif
