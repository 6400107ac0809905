/* Vendor names, which are spelled the same for every API so that they can be compared. */
#ifndef TXF_GPU_VENDOR_H
#define TXF_GPU_VENDOR_H

#include <texferry/texferry.h>

/* Returns the name for a PCI or Khronos vendor ID, or "" if it is unknown. */
const char *txf_get_vendor_name(uint32_t vendor_id);

/* Sets `info->vendor` from the vendor string that a driver reports. */
void txf_set_vendor(txf_device_info *info, const char *driver_vendor);

#endif
