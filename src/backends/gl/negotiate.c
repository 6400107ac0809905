/* A driver returns its highest version when a lower, compatible one is requested. So for each
 * platform and API, only the first version that can be created is considered. */
#include "backends/gl/negotiate.h"

#include "backends/gl/caps.h"
#include "backends/gl/features.h"
#include "util/arithmetic.h"

#include <stdio.h>

/* Highest first, and terminated by 0. Desktop versions from 3.2 are core profiles. */
static const uint32_t desktop_versions[] = {46, 45, 44, 43, 42, 41, 40, 33, 32, 31, 30, 21, 0};
static const uint32_t es_versions[] = {32, 31, 30, 20, 0};

constexpr uint32_t MAX_SAMPLE_COUNT = 64;

typedef struct negotiation_state {
    gl_device *device;
    const txf_gl_provider *provider;
    txf_gl_request request;
    bool has_context;
    txf_error last_error;
    /* A context that did not meet the requirements, preferably of an API that the request allows,
     * and the txf_gl_feature bits that it lacked. */
    txf_device_info rejected_info;
    uint32_t missing_features;
} negotiation_state;

static void destroy_context(negotiation_state *state)
{
    if (state->has_context)
        state->provider->destroy(state->provider->user);
    state->has_context = false;
}

/* Replaces the current context, if any. */
static bool try_create_context(negotiation_state *state, const txf_gl_attempt *attempt)
{
    destroy_context(state);
    state->has_context =
        state->provider->create(state->provider->user, attempt, &state->last_error);
    return state->has_context;
}

static uint32_t get_minimum_version(const txf_gl_request *request, bool is_es)
{
    return is_es ? request->minimum_es : request->minimum;
}

/* A request that gives a minimum for only one API excludes the other. */
static bool is_api_allowed(const txf_gl_request *request, bool is_es)
{
    return get_minimum_version(request, is_es) != 0 || get_minimum_version(request, !is_es) == 0;
}

/* Inspects the current context, and returns whether it meets the request's requirements. */
static bool check_requirements(negotiation_state *state)
{
    gl_device *device = state->device;
    const txf_gl_report *report = &device->report;
    if (txf_gl_inspect_context(device, state->provider->loader, &state->last_error) != TXF_OK)
        return false;
    bool is_allowed = is_api_allowed(&state->request, report->es);
    uint32_t missing_features = state->request.needs & ~report->features;
    if (is_allowed && report->version >= get_minimum_version(&state->request, report->es) &&
        missing_features == 0)
        return true;
    if (!state->rejected_info.driver[0] || is_allowed) {
        state->rejected_info = device->base.info;
        state->missing_features = missing_features;
    }
    return false;
}

/* Sets `attempt->version` to the highest that can be created, and returns whether that context
 * meets the requirements. Versions below the minimum are created too, for the error message. */
static bool find_version(negotiation_state *state, txf_gl_attempt *attempt)
{
    const txf_gl_request *request = &state->request;
    uint32_t max_version = attempt->es || !request->version
                               ? UINT32_MAX
                               : TXF_MAX(request->version, TXF_MAX(request->minimum, 21));
    const uint32_t *versions = attempt->es ? es_versions : desktop_versions;
    for (size_t i = 0; versions[i]; i++) {
        attempt->version = versions[i];
        if (versions[i] > max_version || !try_create_context(state, attempt))
            continue;
        bool meets_requirements = check_requirements(state);
        /* A request for 3.1 asks for the fixed-function pipeline, which only earlier versions are
         * required to have. */
        bool should_try_lower_version = max_version == 31 && versions[i] == 31 &&
                                        request->minimum != 31 && state->device->report.core;
        if (!should_try_lower_version)
            return meets_requirements;
    }
    return false;
}

/* Tries desktop GL on each platform and then ES. Sets `*best` to the first hardware context that
 * meets the requirements, or else to the first software one. */
static bool find_best_context(negotiation_state *state, txf_gl_attempt *best)
{
    uint32_t platform_count = TXF_MAX(state->provider->platforms, 1);
    bool has_candidate = false;
    for (uint32_t i = 0; i < 2 * platform_count; i++) {
        txf_gl_attempt attempt = {.platform = i % platform_count, .es = i >= platform_count};
        bool is_excluded = !is_api_allowed(&state->request, attempt.es);
        if ((is_excluded && (attempt.es || has_candidate)) || !find_version(state, &attempt))
            continue;
        bool is_software = state->device->base.info.software;
        if (!has_candidate || !is_software)
            *best = attempt;
        has_candidate = true;
        if (!is_software || state->provider->one_gpu)
            return true;
    }
    destroy_context(state);
    return has_candidate;
}

/* Creates the context of `attempt` with as many optional attributes as can be combined. */
static bool add_optional_attributes(negotiation_state *state, txf_gl_attempt attempt)
{
    const txf_gl_request *request = &state->request;
    txf_gl_attempt full = attempt;
    full.srgb = request->srgb;
    full.samples = request->samples > 1 ? TXF_MIN(request->samples, MAX_SAMPLE_COUNT) : 0;
    full.debug = request->debug;
    full.robust = request->robust;
    if (state->has_context && !full.srgb && !full.samples && !full.debug && !full.robust)
        return true;
    if (try_create_context(state, &full))
        return true;
    bool *const flags[] = {&attempt.robust, &attempt.debug, &attempt.srgb};
    const bool is_requested[] = {full.robust, full.debug, full.srgb};
    for (size_t i = 0; i < TXF_COUNT(flags); i++) {
        *flags[i] = is_requested[i];
        if (is_requested[i] && !try_create_context(state, &attempt))
            *flags[i] = false;
    }
    attempt.samples = full.samples;
    while (!try_create_context(state, &attempt) && attempt.samples > 0)
        attempt.samples = attempt.samples > 3 ? attempt.samples / 2 : 0;
    return state->has_context;
}

static void add_unmet_request(txf_gl_report *report, const char *attribute, const char *reason)
{
    txf_append_text(report->given_up, sizeof report->given_up, "%s%s: %s",
                    report->given_up[0] ? "; " : "", attribute, reason);
}

static void list_unmet_requests(const txf_gl_request *request, txf_gl_report *report)
{
    char attribute[64];
    char reason[64];
    uint32_t version = request->version ? request->version : desktop_versions[0];
    if (is_api_allowed(request, false) && (report->es || report->version < version)) {
        snprintf(attribute, sizeof attribute, "OpenGL %u.%u", version / 10, version % 10);
        snprintf(reason, sizeof reason, "the highest supported version is %s%u.%u",
                 report->es ? "ES " : "", report->version / 10, report->version % 10);
        add_unmet_request(report, attribute, reason);
    }
    if (request->srgb && !report->srgb)
        add_unmet_request(report, "sRGB", "no framebuffer configuration supports it");
    uint32_t sample_count = TXF_MAX(report->samples, 1);
    if (request->samples > sample_count) {
        snprintf(attribute, sizeof attribute, "%u samples", request->samples);
        snprintf(reason, sizeof reason, "the maximum is %u", sample_count);
        add_unmet_request(report, attribute, reason);
    }
    if (request->debug && !report->debug)
        add_unmet_request(report, "debug", "the driver does not support it");
    if (request->robust && !report->robust)
        add_unmet_request(report, "robustness", "the driver does not support it");
    if (report->software)
        add_unmet_request(report, "hardware acceleration", "this is a software driver");
}

static txf_result report_failure(const negotiation_state *state, txf_error *error)
{
    const txf_gl_request *request = &state->request;
    char requirements[200] = "";
    bool has_minimum = request->minimum || request->minimum_es;
    uint32_t minimums[] = {has_minimum ? request->minimum : 21,
                           has_minimum ? request->minimum_es : 20};
    for (int is_es = 0; is_es <= 1; is_es++) {
        if (minimums[is_es])
            txf_append_text(requirements, sizeof requirements, "%sOpenGL %s%u.%u",
                            requirements[0] ? " or " : "", is_es ? "ES " : "", minimums[is_es] / 10,
                            minimums[is_es] % 10);
    }
    for (uint32_t feature = 1; txf_gl_feature_name((txf_gl_feature)feature); feature <<= 1) {
        if (state->missing_features & feature)
            txf_append_text(requirements, sizeof requirements, ", with %s",
                            txf_gl_feature_name((txf_gl_feature)feature));
    }
    const txf_device_info *rejected = &state->rejected_info;
    if (!rejected->driver[0])
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "requires %s, but no context could be created: %.300s", requirements,
                        state->last_error.message);
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "requires %s, but found %.100s on %.100s; try %s",
                    requirements, rejected->driver, rejected->model,
                    rejected->software ? "installing the GPU's own driver, or a newer Mesa"
                                       : "a newer driver, another GPU, or Mesa's software driver "
                                         "with LIBGL_ALWAYS_SOFTWARE=1");
}

txf_result txf_gl_negotiate_context(gl_device *device, const txf_gl_provider *provider,
                                    txf_error *error)
{
    const txf_device_options *options = &device->base.options;
    negotiation_state state = {device, provider,
                               .request = options->gl ? *options->gl : (txf_gl_request){}};
    state.request.debug |= options->debug;
    txf_gl_attempt best = {};
    bool is_found = find_best_context(&state, &best) && add_optional_attributes(&state, best) &&
                    check_requirements(&state);
    txf_result result = is_found ? txf_gl_init_caps(device, error) : report_failure(&state, error);
    if (result != TXF_OK) {
        destroy_context(&state);
        device->features = 0;
        return result;
    }
    list_unmet_requests(&state.request, &device->report);
    return TXF_OK;
}
