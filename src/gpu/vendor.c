#include "gpu/vendor.h"

#include "util/arithmetic.h"

#include <stdio.h>
#include <string.h>

const char *txf_get_vendor_name(uint32_t vendor_id)
{
    static const struct {
        uint32_t id;
        const char *name;
    } vendors[] = {{0x10DE, "NVIDIA"}, {0x1002, "AMD"},      {0x8086, "Intel"}, {0x13B5, "Arm"},
                   {0x1AE0, "Google"}, {0x5143, "Qualcomm"}, {0x106B, "Apple"}, {0x10005, "Mesa"}};
    for (size_t i = 0; i < TXF_COUNT(vendors); i++) {
        if (vendors[i].id == vendor_id)
            return vendors[i].name;
    }
    return "";
}

void txf_set_vendor(txf_device_info *info, const char *driver_vendor)
{
    static const struct {
        const char *substring, *name;
    } spellings[] = {{"NVIDIA", "NVIDIA"},
                     {"AMD", "AMD"},
                     {"ATI ", "AMD"},
                     {"Intel", "Intel"},
                     {"Mesa", "Mesa"}};
    const char *name = driver_vendor;
    for (size_t i = 0; i < TXF_COUNT(spellings); i++) {
        if (strstr(name, spellings[i].substring))
            name = spellings[i].name;
    }
    snprintf(info->vendor, sizeof info->vendor, "%s", name);
}
