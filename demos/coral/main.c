/* Runs a simulation on a CUDA device, and displays it with OpenGL on the desktop's GPU.
 *
 *     coral [DEVICE [FRAME_COUNT]]
 *
 * DEVICE is a CUDA device from `texferry devices`. Without CUDA, the simulation runs on the CPU. */
#include "simulation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/cuda.h>
#include <texferry/window.h>

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

constexpr int SEED_COUNT = 90;
constexpr int SEED_SIZE = 8;
constexpr int STEPS_PER_FRAME = 16;
constexpr uint32_t TIMEOUT_MS = 5000;

static_assert(STEPS_PER_FRAME % 2 == 0, "each frame must end in grid 0");

typedef struct simulation_state {
    txf_device *device;
    txf_image *image;
    grid_cell *device_grids[2]; /* In CUDA memory. Each step reads one and writes the other. */
} simulation_state;

static txf_error error;
static grid_cell host_grids[2][HEIGHT * WIDTH];

static void require_success(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "coral: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Fills `grid` with food, and scatters small squares of coral over it. */
static void seed_grid(grid_cell *grid)
{
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        grid[i] = (grid_cell){1, 0};
    for (int seed = 1; seed <= SEED_COUNT; seed++) {
        int top_left =
            seed * seed * 37 % (HEIGHT - SEED_SIZE) * WIDTH + seed * 593 % (WIDTH - SEED_SIZE);
        for (int i = 0; i < SEED_SIZE * SEED_SIZE; i++)
            grid[top_left + i / SEED_SIZE * WIDTH + i % SEED_SIZE] = (grid_cell){0.5F, 0.3F};
    }
}

static void advance_on_cpu(const simulation_state *simulation)
{
    const txf_image_desc *desc = txf_image_get_desc(simulation->image);
    for (int step = 0; step < STEPS_PER_FRAME; step++) {
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++)
                step_cell(host_grids[step % 2], host_grids[1 - step % 2], x, y);
        }
    }
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        render_cell(host_grids[0], desc->pixels, desc->pitch, i % WIDTH, i / WIDTH);
}

#ifdef WITH_CUDA
/* The kernels run on the device's own CUDA stream, so the send that follows is ordered after
 * them without a wait. */
static void advance_on_cuda(simulation_state *simulation, const txf_cuda_context *cuda)
{
    if (!simulation->device_grids[0]) {
        void *device_grids = nullptr;
        cudaSetDevice(cuda->device);
        cudaMalloc(&device_grids, sizeof host_grids);
        cudaMemcpyAsync(device_grids, host_grids, sizeof host_grids, cudaMemcpyDefault,
                        cuda->stream);
        simulation->device_grids[0] = device_grids;
        simulation->device_grids[1] = simulation->device_grids[0] + HEIGHT * WIDTH;
    }
    for (int step = 0; step < STEPS_PER_FRAME; step++)
        launch_step_kernel(simulation->device_grids[step % 2],
                           simulation->device_grids[1 - step % 2], cuda->stream);
    launch_render_kernel(simulation->device_grids[0], txf_cuda_pointer(simulation->image),
                         txf_image_get_desc(simulation->image)->pitch, cuda->stream);
    cudaError_t status = cudaGetLastError();
    snprintf(error.message, sizeof error.message, "%s", cudaGetErrorString(status));
    require_success(status == cudaSuccess);
}
#endif

static void advance_simulation(simulation_state *simulation)
{
#ifdef WITH_CUDA
    if (txf_cuda_get_context(simulation->device)) {
        advance_on_cuda(simulation, txf_cuda_get_context(simulation->device));
        return;
    }
#endif
    advance_on_cpu(simulation);
}

static txf_device *open_simulation_device(const char *name)
{
    txf_device *device = txf_device_open(name, nullptr, &error);
    if (!device && strcmp(name, "cuda") == 0) {
        printf("no CUDA: %.*s\n", (int)strcspn(error.message, ";"), error.message);
        device = txf_device_open("cpu", nullptr, &error);
    }
    require_success(device);
    snprintf(error.message, sizeof error.message, "DEVICE must be a CUDA device or cpu, not \"%s\"",
             name);
    require_success(txf_cuda_get_context(device) ||
                    txf_device_get_info(device)->api == TXF_API_CPU);
    return device;
}

int main(int argc, char **argv)
{
    long frame_limit = argc > 2 ? strtol(argv[2], nullptr, 10) : -1;
    simulation_state simulation = {.device = open_simulation_device(argc > 1 ? argv[1] : "cuda")};
    simulation.image = txf_image_create(
        simulation.device, &(txf_image_desc){.width = WIDTH, .height = HEIGHT}, &error);
    require_success(simulation.image);
    seed_grid(host_grids[0]);

    txf_window *window = txf_window_open(&(txf_window_desc){.title = "coral"}, &error);
    require_success(window);
    txf_stream_desc desc = {.from = simulation.device, .to = txf_window_device(window)};
    txf_stream *stream = txf_stream_open(&desc, &error);
    require_success(stream);
    printf("growing on %s\nshowing on %s\nby the %s route\n", txf_device_get_info(desc.from)->model,
           txf_device_get_info(desc.to)->model, txf_route_name(txf_stream_get_stats(stream).route));

    for (long frame_number = 0;
         frame_number != frame_limit && txf_window_poll(window, 0) != TXF_WINDOW_CLOSED;
         frame_number++) {
        txf_frame frame;
        advance_simulation(&simulation);
        require_success(txf_stream_send(stream, simulation.image, nullptr, TIMEOUT_MS, &error) ==
                        TXF_OK);
        require_success(txf_stream_acquire(stream, &frame, nullptr, TIMEOUT_MS, &error) == TXF_OK);
        require_success(txf_window_show(window, frame.image, &error) == TXF_OK);
        txf_stream_release(stream);
    }

    txf_stream_close(stream);
    txf_window_close(window);
    txf_image_destroy(simulation.image);
    txf_device_close(simulation.device);
    return EXIT_SUCCESS;
}
