/* The quirks table. It is the only API-neutral code that tests for an API or a vendor. */
#include "gpu/quirks.h"

#include "util/arithmetic.h"

#include <string.h>

#define API(name) (1U << TXF_API_##name)
#define ANY_API UINT32_MAX

static const struct {
    uint32_t api_set;
    const char *vendor; /* Null matches any vendor. */
    bool is_hardware_only;
    uint32_t quirks;
} quirk_table[] = {
    {API(GL), .is_hardware_only = true, .quirks = TXF_QUIRK_SLOW_HOST_TRANSFERS},
    {API(GL) | API(VULKAN) | API(CUDA), .quirks = TXF_QUIRK_SLOW_LOCAL_TRANSFERS},
    /* NVIDIA's GL transfers depth on the CPU, from a shadow copy of the buffer. Other GL drivers
     * are treated alike, as none is known to be safe. */
    {API(GL), .quirks = TXF_QUIRK_STALE_DEPTH_TRANSFERS},
    {API(GL), "NVIDIA", .quirks = TXF_QUIRK_NEEDS_POLLING},
    {API(CUDA) | API(D3D11), .quirks = TXF_QUIRK_NEEDS_POLLING},
    {API(CUDA), .quirks = TXF_QUIRK_SHARED_GPU_CONTEXT},
    {ANY_API, "NVIDIA", .quirks = TXF_QUIRK_VENDOR_HAS_PEER_API},
};

uint32_t txf_find_quirks(const txf_device_info *info)
{
    uint32_t quirks = 0;
    for (size_t i = 0; i < TXF_COUNT(quirk_table); i++) {
        const typeof(*quirk_table) *row = &quirk_table[i];
        if ((row->api_set >> info->api & 1) && !(row->is_hardware_only && info->software) &&
            (!row->vendor || strcmp(row->vendor, info->vendor) == 0))
            quirks |= row->quirks;
    }
    return quirks;
}
