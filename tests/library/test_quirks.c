/* The quirks table. */
#include "gpu/device.h"
#include "support/harness.h"

constexpr uint32_t ANY_GL = TXF_QUIRK_SLOW_LOCAL_TRANSFERS | TXF_QUIRK_STALE_DEPTH_TRANSFERS;

static void test_table_matches_api_and_vendor(const test_case *)
{
    static const struct {
        txf_device_info info;
        uint32_t expected_quirks;
    } cases[] = {
        {{.api = TXF_API_CPU, .software = true}, 0},
        {{.api = TXF_API_GL, .vendor = "Mesa", .software = true}, ANY_GL},
        {{.api = TXF_API_GL, .vendor = "AMD"}, ANY_GL | TXF_QUIRK_SLOW_HOST_TRANSFERS},
        {{.api = TXF_API_GL, .vendor = "NVIDIA"},
         ANY_GL | TXF_QUIRK_SLOW_HOST_TRANSFERS | TXF_QUIRK_NEEDS_POLLING |
             TXF_QUIRK_VENDOR_HAS_PEER_API},
        {{.api = TXF_API_VULKAN, .vendor = "Mesa", .software = true},
         TXF_QUIRK_SLOW_LOCAL_TRANSFERS},
        {{.api = TXF_API_VULKAN, .vendor = "Intel"}, TXF_QUIRK_SLOW_LOCAL_TRANSFERS},
        {{.api = TXF_API_VULKAN, .vendor = "NVIDIA"},
         TXF_QUIRK_SLOW_LOCAL_TRANSFERS | TXF_QUIRK_VENDOR_HAS_PEER_API},
        {{.api = TXF_API_CUDA, .vendor = "NVIDIA"},
         TXF_QUIRK_SLOW_LOCAL_TRANSFERS | TXF_QUIRK_NEEDS_POLLING | TXF_QUIRK_SHARED_GPU_CONTEXT |
             TXF_QUIRK_VENDOR_HAS_PEER_API},
        {{.api = TXF_API_D3D11, .vendor = "AMD"}, TXF_QUIRK_NEEDS_POLLING},
        {{.api = TXF_API_D3D11, .vendor = "NVIDIA"},
         TXF_QUIRK_NEEDS_POLLING | TXF_QUIRK_VENDOR_HAS_PEER_API},
    };
    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        uint32_t quirks = txf_find_quirks(&cases[i].info);
        if (quirks != cases[i].expected_quirks)
            FAIL("api=%d vendor=\"%s\" has quirks 0x%X, expected 0x%X", (int)cases[i].info.api,
                 cases[i].info.vendor, quirks, cases[i].expected_quirks);
    }
}

/* A back end that sets its capabilities before its vendor is known would lose some quirks. */
static void test_open_devices_have_their_quirks(const test_case *)
{
    for (size_t i = 0; i < test_device_count; i++) {
        const txf_device *device = test_devices[i].source;
        uint32_t expected_quirks = txf_find_quirks(&device->info);
        if (device->quirks != expected_quirks)
            FAIL("%s has quirks 0x%X, expected 0x%X", test_devices[i].name, device->quirks,
                 expected_quirks);
    }
}

void register_quirk_tests(void)
{
    add_test("quirks/table_matches_api_and_vendor", test_table_matches_api_and_vendor,
             (test_case){});
    add_test("quirks/open_devices_have_their_quirks", test_open_devices_have_their_quirks,
             (test_case){});
}
