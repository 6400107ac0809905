#include "gpu_load.h"

#include "fatal.h"
#include "placebo_device.h"
#include "subcommands.h"
#include "timing.h"
#include "util/arithmetic.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

constexpr double KERNEL_MS = 3;
/* The GPU's clocks rise during the calibration, so it is repeated for this long. */
constexpr double CALIBRATION_MS = 400;
/* Two kernels are queued behind the running one, so that the GPU never waits for this process. */
constexpr uint32_t KERNELS_IN_FLIGHT = 3;

/* These match the shader. */
constexpr uint32_t MATRIX_SIZE = 1024;
constexpr uint32_t TILES_PER_ROW = MATRIX_SIZE / 16;
constexpr size_t MATRIX_ELEMENT_COUNT = (size_t)MATRIX_SIZE * MATRIX_SIZE;

/* Each workgroup computes one tile of the square of a matrix. Further rows of workgroups than the
 * matrix has repeat the same tiles. */
static const char shader_source[] =
    "#version 450\n"
    "layout(local_size_x = 16, local_size_y = 16) in;\n"
    "layout(std430, binding = 0) readonly buffer Factor { float factor[]; };\n"
    "layout(std430, binding = 1) writeonly buffer Product { float product[]; };\n"
    "const uint SIZE = 1024;\n"
    "shared float left[16][16], right[16][16];\n"
    "void main() {\n"
    "    uvec2 local = gl_LocalInvocationID.xy, element = gl_GlobalInvocationID.xy % SIZE;\n"
    "    float sum = 0;\n"
    "    for (uint start = 0; start < SIZE; start += 16) {\n"
    "        left[local.y][local.x] = factor[element.y * SIZE + start + local.x];\n"
    "        right[local.y][local.x] = factor[(start + local.y) * SIZE + element.x];\n"
    "        barrier();\n"
    "        for (uint i = 0; i < 16; i++)\n"
    "            sum += left[local.y][i] * right[i][local.x];\n"
    "        barrier();\n"
    "    }\n"
    "    product[element.y * SIZE + element.x] = sum;\n"
    "}\n";

/* The layout of the shared memory. */
typedef struct shared_load_state {
    txf_device_info gpu_info;
    _Atomic uint64_t completed_count;
    /* Indexed by `completed_count`, so that a reader gets a consistent pair without a lock. */
    _Atomic double completion_times_ms[256];
} shared_load_state;

/* The load process. */

typedef struct matrix_multiplier {
    placebo_device device;
    pl_pass pass;
    pl_buf factor, products[KERNELS_IN_FLIGHT];
    uint32_t workgroup_count;
} matrix_multiplier;

static pl_buf create_matrix(pl_gpu gpu, const float *elements)
{
    struct pl_buf_params params = {.size = MATRIX_ELEMENT_COUNT * sizeof *elements,
                                   .storable = true,
                                   .memory_type = PL_BUF_MEM_DEVICE};
    pl_buf matrix = pl_buf_create(gpu, &params);
    params.initial_data = elements;
    params.storable = false;
    params.memory_type = PL_BUF_MEM_HOST;
    /* With `initial_data`, libplacebo would prefer host-visible memory for the matrix itself. */
    pl_buf staging = pl_buf_create(gpu, &params);
    require_placebo_success(matrix && staging, "pl_buf_create");
    pl_buf_copy(gpu, matrix, 0, staging, 0, params.size);
    pl_gpu_finish(gpu);
    return matrix;
}

/* The objects last until the process exits. */
static void create_multiplier(matrix_multiplier *multiplier, const txf_device_info *info)
{
    require_ok(placebo_device_open(&multiplier->device, info, &last_error));
    pl_gpu gpu = multiplier->device.gpu;
    struct pl_desc descriptors[] = {
        {"Factor", PL_DESC_BUF_STORAGE, .binding = 0, .access = PL_DESC_ACCESS_READONLY},
        {"Product", PL_DESC_BUF_STORAGE, .binding = 1, .access = PL_DESC_ACCESS_WRITEONLY},
    };
    struct pl_pass_params params = {.type = PL_PASS_COMPUTE,
                                    .descriptors = descriptors,
                                    .num_descriptors = TXF_COUNT(descriptors),
                                    .glsl_shader = shader_source};
    multiplier->pass = pl_pass_create(gpu, &params);
    require_placebo_success(multiplier->pass, "pl_pass_create");

    float *elements = allocate_zeroed(MATRIX_ELEMENT_COUNT * sizeof *elements);
    for (size_t i = 0; i < MATRIX_ELEMENT_COUNT; i++)
        elements[i] = (float)(i % 251) / 251;
    multiplier->factor = create_matrix(gpu, elements);
    for (uint32_t i = 0; i < KERNELS_IN_FLIGHT; i++)
        multiplier->products[i] = create_matrix(gpu, elements);
    free(elements);
}

static void submit_kernel(const matrix_multiplier *multiplier, pl_buf product)
{
    uint32_t column_count = TXF_MIN(multiplier->workgroup_count, TILES_PER_ROW);
    struct pl_desc_binding bindings[] = {{.object = multiplier->factor}, {.object = product}};
    struct pl_pass_run_params params = {
        .pass = multiplier->pass,
        .desc_bindings = bindings,
        .compute_groups = {(int)column_count, (int)(multiplier->workgroup_count / column_count),
                           1}};
    pl_pass_run(multiplier->device.gpu, &params);
    pl_gpu_flush(multiplier->device.gpu);
}

/* Sets `workgroup_count` so that a kernel takes about KERNEL_MS. */
static void calibrate_kernel(matrix_multiplier *multiplier)
{
    double workgroup_count = 1;
    multiplier->workgroup_count = 1;
    double end_ms = get_time_ms() + CALIBRATION_MS;
    for (double start_ms; (start_ms = get_time_ms()) < end_ms;) {
        submit_kernel(multiplier, multiplier->products[0]);
        placebo_device_wait_for_buffer(&multiplier->device, multiplier->products[0]);
        /* The square root damps the effect of one late wake-up. */
        workgroup_count *= sqrt(KERNEL_MS / (get_time_ms() - start_ms));
        workgroup_count = fmax(1, fmin(workgroup_count, TILES_PER_ROW * UINT16_MAX));
        multiplier->workgroup_count = (uint32_t)workgroup_count;
    }
}

int run_load_process(int, char **)
{
    shared_load_state *shared = connect_to_parent();
    static matrix_multiplier multiplier;
    create_multiplier(&multiplier, &shared->gpu_info);
    calibrate_kernel(&multiplier);
    for (uint32_t i = 0; i < KERNELS_IN_FLIGHT; i++)
        submit_kernel(&multiplier, multiplier.products[i]);
    for (uint64_t count = 1; is_parent_connected(); count++) {
        pl_buf product = multiplier.products[(count - 1) % KERNELS_IN_FLIGHT];
        placebo_device_wait_for_buffer(&multiplier.device, product);
        shared->completion_times_ms[count % TXF_COUNT(shared->completion_times_ms)] = get_time_ms();
        shared->completed_count = count;
        submit_kernel(&multiplier, product);
        require_placebo_success(!pl_gpu_is_failed(multiplier.device.gpu), "pl_pass_run");
        if (count == 1)
            send_reply_to_parent();
    }
    placebo_device_finish(&multiplier.device);
    _Exit(EXIT_SUCCESS);
}

/* The benchmark process. */

void gpu_load_start(helper_process *load, const txf_device_info *info)
{
    if (info->api == TXF_API_CPU)
        exit_with_error("--load needs a GPU as the source, but --from is %s", info->name);
    helper_process_start(load, "load", sizeof(shared_load_state));
    ((shared_load_state *)load->shared_memory)->gpu_info = *info;
    helper_process_send(load, 0);
    helper_process_wait_for_reply(load);
    fprintf(stderr, "the load (pid=%d) runs kernels of %.1f ms\n", load->pid,
            1 / gpu_load_measure_throughput(load, 100));
}

load_progress gpu_load_get_progress(const helper_process *load)
{
    if (!load)
        return (load_progress){};
    helper_process_require_running(load);
    const shared_load_state *shared = load->shared_memory;
    uint64_t count = shared->completed_count;
    return (load_progress){
        (double)count, shared->completion_times_ms[count % TXF_COUNT(shared->completion_times_ms)]};
}

void gpu_load_accumulate_progress(const helper_process *load, load_progress start,
                                  load_progress *total)
{
    load_progress end = gpu_load_get_progress(load);
    total->kernel_count += end.kernel_count - start.kernel_count;
    total->time_ms += end.time_ms - start.time_ms;
}

double gpu_load_measure_throughput(const helper_process *load, double duration_ms)
{
    load_progress progress = {};
    while (load && progress.kernel_count == 0) {
        load_progress start = gpu_load_get_progress(load);
        sleep_until_ms(get_time_ms() + duration_ms);
        gpu_load_accumulate_progress(load, start, &progress);
    }
    return compute_load_throughput(progress);
}
