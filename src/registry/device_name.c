#include "registry/device_name.h"

#include "registry/backends.h"
#include "registry/enumerate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A longer number is part of a model name, as in "vk:4090". */
constexpr size_t MAX_INDEX_DIGITS = 2;

static void append_available_devices(txf_error *error)
{
    const char *separator = "; the devices are ";
    for (uint32_t api = 0; error && api < TXF_API_COUNT; api++) {
        txf_device_info_list list;
        txf_enumerate_devices((txf_api)api, &list);
        for (size_t i = 0; i < list.count; i++) {
            const txf_device_info *info = &list.devices[i];
            if (info->problem[0])
                continue;
            txf_append_text(error->message, sizeof error->message, "%s%s", separator, info->name);
            if (api != TXF_API_CPU)
                txf_append_text(error->message, sizeof error->message, " (%s)", info->model);
            separator = ", ";
        }
    }
}

/* Windows has no strcasestr. */
static bool contains_ignoring_case(const char *text, const char *substring)
{
    for (; *text; text++) {
        size_t i = 0;
        while (substring[i] &&
               tolower((unsigned char)text[i]) == tolower((unsigned char)substring[i]))
            i++;
        if (!substring[i])
            return true;
    }
    return false;
}

/* `selector` is the part of a name after the colon. */
static txf_result find_device_index(txf_api api, const char *selector, size_t *index,
                                    txf_error *error)
{
    size_t length = strlen(selector);
    if (length > 0 && length <= MAX_INDEX_DIGITS && strspn(selector, "0123456789") == length) {
        *index = strtoul(selector, nullptr, 10);
        return TXF_OK;
    }
    txf_device_info_list list;
    txf_enumerate_devices(api, &list);
    for (*index = 0; length > 0 && *index < list.count; ++*index) {
        const txf_device_info *info = &list.devices[*index];
        if (contains_ignoring_case(info->vendor, selector) ||
            contains_ignoring_case(info->model, selector) ||
            contains_ignoring_case(info->driver, selector))
            return TXF_OK;
    }
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "no %s device matches \"%.100s\"",
                    txf_get_backend(api)->prefix, selector);
}

static txf_result parse_name(const char *name, txf_api *api, size_t *index, txf_error *error)
{
    size_t prefix_length = strcspn(name, ":");
    bool has_selector = name[prefix_length] == ':';
    for (uint32_t i = 0; i < TXF_API_COUNT; i++) {
        const char *prefix = txf_get_backend((txf_api)i)->prefix;
        if (strlen(prefix) != prefix_length || strncmp(name, prefix, prefix_length) != 0 ||
            (i == TXF_API_CPU && has_selector))
            continue;
        *api = (txf_api)i;
        return has_selector ? find_device_index(*api, name + prefix_length + 1, index, error)
                            : TXF_OK;
    }
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "\"%.100s\" is not a device", name);
}

txf_result txf_open_device_by_name(const char *name, const txf_device_options *options,
                                   txf_device **device, txf_error *error)
{
    txf_api api = TXF_API_CPU;
    size_t index = 0;
    txf_result result = parse_name(name, &api, &index, error);
    if (result == TXF_OK)
        result = txf_open_device_at(api, index, options, device, error);
    if (result == TXF_ERROR_NOT_FOUND)
        append_available_devices(error);

    /* A plain "gl" takes the first GPU that meets the context request. If none does, the error is
     * the first GPU's. */
    txf_result next_result = result;
    while (next_result == TXF_ERROR_UNSUPPORTED && api == TXF_API_GL && !strchr(name, ':'))
        next_result = txf_open_device_at(api, ++index, options, device, nullptr);
    return next_result == TXF_OK ? TXF_OK : result;
}
