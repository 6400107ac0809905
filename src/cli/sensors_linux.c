#include "cli/sensors.h"

#include "util/arithmetic.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the number at the start of the sysfs file of `gpu` that matches `pattern`, or 0. */
static double read_sysfs_number(const txf_device_info *gpu, const char *pattern)
{
    char text[256];
    glob_t matches = {};
    snprintf(text, sizeof text, "/sys/bus/pci/devices/%s/%s", gpu->pci_address, pattern);
    FILE *file = glob(text, 0, nullptr, &matches) == 0 ? fopen(matches.gl_pathv[0], "r") : nullptr;
    globfree(&matches);
    if (!file)
        return 0;
    double value = fgets(text, sizeof text, file) ? strtod(text, nullptr) : 0;
    fclose(file);
    return TXF_MAX(value, 0);
}

void read_kernel_sensors(const txf_device_info *gpu, sensor_readings *readings)
{
    if (!gpu->pci_address[0])
        return;
    /* The link speed of each PCIe generation, in GT/s. */
    static constexpr double generation_speeds[] = {2.5, 5, 8, 16, 32, 64, 128};
    double speed = read_sysfs_number(gpu, "current_link_speed");
    for (size_t i = 0; i < TXF_COUNT(generation_speeds); i++)
        readings->pcie_generation += speed >= generation_speeds[i] ? 1 : 0;
    readings->pcie_lanes = (unsigned)read_sysfs_number(gpu, "current_link_width");
    readings->temperature_c = (unsigned)(read_sysfs_number(gpu, "hwmon/hwmon*/temp1_input") / 1000);
    double memory_total = read_sysfs_number(gpu, "mem_info_vram_total");
    if (memory_total > 0) {
        readings->memory_total = (uint64_t)memory_total;
        readings->memory_free =
            (uint64_t)TXF_MAX(memory_total - read_sysfs_number(gpu, "mem_info_vram_used"), 0);
    }
}
