/* GPU memory use, PCIe link and temperature, from the kernel and from NVML. */
#ifndef TXF_CLI_SENSORS_H
#define TXF_CLI_SENSORS_H

#include <texferry/texferry.h>

/* A value that is unavailable is 0. An idle GPU may report a reduced link speed. */
typedef struct sensor_readings {
    uint64_t memory_total, memory_free;
    unsigned pcie_generation, pcie_lanes;
    unsigned temperature_c;
} sensor_readings;

/* Updates `readings` with the values that the kernel reports for `gpu`. */
void read_kernel_sensors(const txf_device_info *gpu, sensor_readings *readings);

/* Updates `readings` with the values that NVML reports, if `gpu` is NVIDIA's. */
void read_nvml_sensors(const txf_device_info *gpu, sensor_readings *readings);

#endif
