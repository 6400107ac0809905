/* Identification of a physical GPU across APIs. */
#ifndef TXF_UTIL_GPU_IDENTITY_H
#define TXF_UTIL_GPU_IDENTITY_H

#include <string.h>
#include <texferry/texferry.h>

/* Compares LUIDs or UUIDs, because each API enumerates GPUs in its own order. Returns false for
 * devices that report neither. */
static inline bool txf_is_same_gpu(const txf_device_info *a, const txf_device_info *b)
{
    static const uint8_t unknown_uuid[sizeof a->uuid];
    if (a->luid && b->luid)
        return a->luid == b->luid;
    return memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0 &&
           memcmp(a->uuid, unknown_uuid, sizeof unknown_uuid) != 0;
}

static inline bool txf_has_vendor(const txf_device_info *info, const char *vendor)
{
    return strcmp(info->vendor, vendor) == 0;
}

typedef struct txf_uuid_text {
    char digits[33];
} txf_uuid_text;

/* Returns `uuid` as 32 lowercase hexadecimal digits. */
static inline txf_uuid_text txf_format_uuid(const uint8_t uuid[16])
{
    txf_uuid_text text = {};
    for (size_t i = 0; i < 32; i++)
        text.digits[i] = "0123456789abcdef"[uuid[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return text;
}

#endif
