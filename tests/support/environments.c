#include "support/environments.h"

#include "support/platform.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <string.h>

typedef enum environment_flags : uint32_t {
    MESA = 1 << 0, /* llvmpipe and lavapipe, with Vulkan's validation layer and an X display. */
    /* MESA, with llvmpipe limited to one version and to the extensions of its year. */
    GL_4_3 = 1 << 1,
    GL_3_3 = 1 << 2,
    GL_3_2 = 1 << 3,
    GL_3_1 = 1 << 4,
    GL_3_0 = 1 << 5,
    GL_2_1 = 1 << 6,
    GL_ES_3_0 = 1 << 7,
    GL_ES_2_0 = 1 << 8,
    FAKE_CUDA = 1 << 9, /* MESA, with two fake CUDA GPUs. */
    WINE = 1 << 10,     /* The Windows build under Wine, on Mesa. */

    GL_ES = GL_ES_3_0 | GL_ES_2_0,
    GL_WITHOUT_COMPUTE = GL_3_3 | GL_3_2 | GL_3_1 | GL_3_0 | GL_2_1 | GL_ES,
    ALL_ENVIRONMENTS = (WINE << 1) - 1,
} environment_flags;

struct test_environment {
    const char *name;
    environment_flags flag;
};

static const test_environment environments[] = {
    {"mesa", MESA},           {"gl-4.3", GL_4_3},       {"gl-3.3", GL_3_3},
    {"gl-3.2", GL_3_2},       {"gl-3.1", GL_3_1},       {"gl-3.0", GL_3_0},
    {"gl-2.1", GL_2_1},       {"gl-es-3.0", GL_ES_3_0}, {"gl-es-2.0", GL_ES_2_0},
    {"fake-cuda", FAKE_CUDA}, {"wine", WINE},
};

static const struct {
    const char *name;
    uint32_t environment_set;
} required_devices[] = {
    {"cpu", ALL_ENVIRONMENTS},
    {"gl:0", ALL_ENVIRONMENTS},
    {"gl-adopted", ALL_ENVIRONMENTS & ~GL_ES},
    {"vk:0", ALL_ENVIRONMENTS},
    {"vk-no-extensions", ALL_ENVIRONMENTS},
    {"cuda:0", FAKE_CUDA},
    {"cuda:1", FAKE_CUDA},
    {"d3d11:0", WINE},
};

static const struct {
    const char *pattern;
    uint32_t environment_set;
    const char *reason;
} expected_skips[] = {
    {"max_size/largest_frame_arrives *", ALL_ENVIRONMENTS, "it needs 12 GB of memory"},
    {"cuda/wrap_rejects_host_memory", ALL_ENVIRONMENTS & ~FAKE_CUDA, "no NVIDIA driver"},
    {"validation/*vulkan*", WINE, "Wine has no validation layer"},
    {"gl_state/es_context_is_unchanged", WINE, "WGL has no OpenGL ES context"},
    {"gl_negotiation/drops_only_unsupported_attribute *", WINE, "the test needs EGL"},
    {"share/malformed_subscriber_affects_no_other gl*", GL_WITHOUT_COMPUTE,
     "route packed needs compute"},
    {"format/device_supports_every_format gl*", GL_2_1 | GL_ES,
     "these versions have only 8-bit formats"},
    {"format/device_supports_every_format d3d11*", WINE, "the back end has no d32f"},
    {"gl_embedding/transfers_levels_and_layers *", GL_2_1, "the test uses OpenGL 4.5 functions"},
    {"gl/copies_between_dxt1_variants *", GL_2_1, "the test uses OpenGL 4.5 functions"},
};

const test_environment *find_environment(const char *name)
{
    for (size_t i = 0; i < TXF_COUNT(environments); i++) {
        if (strcmp(environments[i].name, name) == 0)
            return &environments[i];
    }
    fprintf(stderr, "unknown TEXFERRY_TEST_ENVIRONMENT \"%s\"; the environments are", name);
    for (size_t i = 0; i < TXF_COUNT(environments); i++)
        fprintf(stderr, " %s", environments[i].name);
    fputc('\n', stderr);
    return nullptr;
}

static bool has_test_device(const char *name)
{
    for (size_t i = 0; i < test_device_count; i++) {
        if (strcmp(test_devices[i].name, name) == 0)
            return true;
    }
    return false;
}

size_t report_missing_devices(const test_environment *environment)
{
    size_t missing_count = 0;
    for (size_t i = 0; i < TXF_COUNT(required_devices); i++) {
        if ((required_devices[i].environment_set & environment->flag) &&
            !has_test_device(required_devices[i].name)) {
            fprintf(stderr, "missing device: environment %s requires %s\n", environment->name,
                    required_devices[i].name);
            missing_count++;
        }
    }
    return missing_count;
}

static bool is_hardware(const test_device *device)
{
    if (!device || device->has_no_host_import)
        return false;
    const txf_device_info *info = txf_device_get_info(device->source);
    return !info->software && !(info->api == TXF_API_CUDA && has_fake_cuda_runtime);
}

bool is_skip_expected(const test_environment *environment, const test_entry *entry)
{
    for (size_t i = 0; i < TXF_COUNT(expected_skips); i++) {
        if ((expected_skips[i].environment_set & environment->flag) &&
            matches_pattern(expected_skips[i].pattern, entry->name))
            return true;
    }
    /* Wine reports the name of a hardware GPU for a software driver. */
    return environment->flag != WINE &&
           (is_hardware(entry->test.from) || is_hardware(entry->test.to));
}
