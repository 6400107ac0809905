/* texferry devices: lists each GPU with the devices that open it, the monitors and the shares. */
#include "cli/commands/command.h"
#include "cli/device_list.h"
#include "cli/json.h"
#include "cli/sensors.h"
#include "util/arithmetic.h"
#include "util/error.h"
#include "util/gpu_identity.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <texferry/capture.h>

constexpr double BYTES_PER_GIB = 1024.0 * 1024 * 1024;
constexpr size_t MAX_MONITORS = 64;

typedef struct physical_gpu {
    const txf_device_info *devices[MAX_DEVICES];
    size_t device_count;
    txf_device_info info; /* The description of a device that has a PCI address, if any has. */
    sensor_readings readings;
} physical_gpu;

/* Collects the devices that are the same GPU as `devices[first_index]`. Returns false if an
 * earlier device is among them, because that GPU has already been listed. */
static bool collect_gpu_devices(const txf_device_info *devices, size_t device_count,
                                size_t first_index, physical_gpu *gpu)
{
    *gpu = (physical_gpu){.info = devices[first_index]};
    for (size_t i = 0; i < device_count; i++) {
        const txf_device_info *info = &devices[i];
        if (info->problem[0] || (i != first_index && !txf_is_same_gpu(info, &devices[first_index])))
            continue;
        if (i < first_index)
            return false;
        gpu->devices[gpu->device_count++] = info;
        if (info->pci_address[0])
            gpu->info = *info;
        if (info->memory_free) {
            gpu->readings.memory_total = info->memory_total;
            gpu->readings.memory_free = info->memory_free;
        }
    }
    read_kernel_sensors(&gpu->info, &gpu->readings);
    read_nvml_sensors(&gpu->info, &gpu->readings);
    return true;
}

static void print_gpu(const physical_gpu *gpu)
{
    const sensor_readings *readings = &gpu->readings;
    char details[256] = "";
    if (gpu->info.software && gpu->info.api != TXF_API_CPU)
        txf_append_text(details, sizeof details, "; runs on the CPU");
    if (readings->memory_total)
        txf_append_text(details, sizeof details, "; %.1f GiB used, %.1f GiB free",
                        (double)(readings->memory_total - readings->memory_free) / BYTES_PER_GIB,
                        (double)readings->memory_free / BYTES_PER_GIB);
    if (readings->pcie_generation)
        txf_append_text(details, sizeof details, "; PCIe %u x%u", readings->pcie_generation,
                        readings->pcie_lanes);
    if (readings->temperature_c)
        txf_append_text(details, sizeof details, "; %u C", readings->temperature_c);
    printf("%s%s\n", gpu->info.model, details);
    for (size_t i = 0; i < gpu->device_count; i++)
        printf("  %-7s %s\n", gpu->devices[i]->name, gpu->devices[i]->driver);
}

static void add_optional_number(cJSON *object, const char *name, uint64_t value, bool is_available)
{
    if (is_available)
        cJSON_AddNumberToObject(object, name, (double)value);
}

static cJSON *create_device_json(const txf_device_info *info)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", info->name);
    if (info->problem[0]) {
        cJSON_AddStringToObject(object, "problem", info->problem);
        return object;
    }
    cJSON_AddStringToObject(object, "driver", info->driver);
    cJSON_AddNumberToObject(object, "max_size", info->max_size);
    cJSON *formats = cJSON_AddArrayToObject(object, "formats");
    for (txf_format format = 1; txf_format_name(format); format++) {
        if (info->formats >> format & 1)
            cJSON_AddItemToArray(formats, cJSON_CreateString(txf_format_name(format)));
    }
    return object;
}

static cJSON *create_gpu_json(const physical_gpu *gpu)
{
    const sensor_readings *readings = &gpu->readings;
    txf_uuid_text uuid = txf_format_uuid(gpu->info.uuid);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "model", gpu->info.model);
    cJSON_AddStringToObject(object, "vendor", gpu->info.vendor);
    cJSON_AddStringToObject(object, "uuid", uuid.digits);
    cJSON_AddBoolToObject(object, "software", gpu->info.software);
    if (gpu->info.pci_address[0])
        cJSON_AddStringToObject(object, "pci_address", gpu->info.pci_address);
    add_optional_number(object, "memory_used", readings->memory_total - readings->memory_free,
                        readings->memory_total);
    add_optional_number(object, "memory_free", readings->memory_free, readings->memory_total);
    add_optional_number(object, "pcie_generation", readings->pcie_generation,
                        readings->pcie_generation);
    add_optional_number(object, "pcie_lanes", readings->pcie_lanes, readings->pcie_generation);
    add_optional_number(object, "temperature_c", readings->temperature_c, readings->temperature_c);
    cJSON *devices = cJSON_AddArrayToObject(object, "devices");
    for (size_t i = 0; i < gpu->device_count; i++)
        cJSON_AddItemToArray(devices, create_device_json(gpu->devices[i]));
    return object;
}

/* Appends the monitors of the default display to `array`, or prints them if it is null. */
static void list_monitors(cJSON *array)
{
    txf_monitor monitors[MAX_MONITORS];
    size_t monitor_count = txf_capture_list_monitors(nullptr, monitors, MAX_MONITORS);
    for (size_t i = 0; i < TXF_MIN(monitor_count, MAX_MONITORS); i++) {
        txf_rect area = monitors[i].area;
        if (!array) {
            printf("%s  %-7zu %s, %ux%u+%u+%u%s\n", i ? "" : "monitors\n", i, monitors[i].name,
                   area.width, area.height, area.x, area.y, monitors[i].primary ? ", primary" : "");
            continue;
        }
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "name", monitors[i].name);
        cJSON_AddNumberToObject(object, "x", area.x);
        cJSON_AddNumberToObject(object, "y", area.y);
        cJSON_AddNumberToObject(object, "width", area.width);
        cJSON_AddNumberToObject(object, "height", area.height);
        cJSON_AddBoolToObject(object, "primary", monitors[i].primary);
        cJSON_AddItemToArray(array, object);
    }
}

/* Appends the published shares to `array`, or prints them if it is null. */
static void list_shares(cJSON *array)
{
    size_t capacity = txf_share_list(nullptr, 0);
    txf_share_info *shares = calloc(capacity + 1, sizeof *shares);
    size_t share_count = shares ? txf_share_list(shares, capacity) : 0;
    for (size_t i = 0; i < TXF_MIN(share_count, capacity); i++) {
        if (array) {
            cJSON_AddItemToArray(array, cJSON_CreateString(shares[i].name));
            continue;
        }
        /* A terminal would interpret control characters in the name. */
        for (char *character = shares[i].name; *character; character++) {
            if (iscntrl((unsigned char)*character))
                *character = '?';
        }
        printf("%s  share:%s\n", i ? "" : "shares\n", shares[i].name);
    }
    free(shares);
}

static int execute_devices(const command_options *options)
{
    bool use_json = options->use_json;
    size_t device_count = 0;
    const txf_device_info *devices = get_device_list(&device_count);
    cJSON *root = use_json ? cJSON_CreateObject() : nullptr;
    cJSON *gpus = cJSON_AddArrayToObject(root, "gpus");
    cJSON *unavailable = cJSON_AddArrayToObject(root, "unavailable");
    for (size_t i = 0; i < device_count; i++) {
        physical_gpu gpu;
        if (devices[i].problem[0] || !collect_gpu_devices(devices, device_count, i, &gpu))
            continue;
        if (use_json)
            cJSON_AddItemToArray(gpus, create_gpu_json(&gpu));
        else
            print_gpu(&gpu);
    }
    list_monitors(cJSON_AddArrayToObject(root, "monitors"));
    list_shares(cJSON_AddArrayToObject(root, "shares"));
    const char *heading = "not available\n";
    for (size_t i = 0; i < device_count; i++) {
        if (!devices[i].problem[0])
            continue;
        if (use_json)
            cJSON_AddItemToArray(unavailable, create_device_json(&devices[i]));
        else
            printf("%s  %-7s %s\n", heading, devices[i].name, devices[i].problem);
        heading = "";
    }
    if (use_json)
        write_json(root, stdout);
    return EXIT_SUCCESS;
}

const command_info devices_command = {
    .name = "devices",
    .synopsis = "[--json]",
    .description = "lists the GPUs, monitors and shares",
    .scope = OPTION_SCOPE_QUERY,
    .execute = execute_devices,
};
