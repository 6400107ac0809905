#include "cli/sensors.h"

/* Windows has no equivalent of sysfs. */
void read_kernel_sensors(const txf_device_info *, sensor_readings *)
{
}
