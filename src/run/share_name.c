#include "run/share_name.h"

#include "run/protocol.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/texferry.h>
#include <unistd.h>

constexpr size_t MAX_SHARES = 64;

void format_share_name(unsigned window_number, char *name, size_t capacity)
{
    const char *base_name = getenv(RUN_ENV_SHARE);
    if (!base_name)
        snprintf(name, capacity, "%.200s %d %u", program_invocation_short_name, getpid(),
                 window_number);
    else if (window_number == 1)
        snprintf(name, capacity, "%s", base_name);
    else
        snprintf(name, capacity, "%.240s %u", base_name, window_number);
}

bool is_share_published(const char *name)
{
    static txf_share_info shares[MAX_SHARES];
    size_t share_count = txf_share_list(shares, MAX_SHARES);
    for (size_t i = 0; i < TXF_MIN(share_count, MAX_SHARES); i++) {
        if (strcmp(shares[i].name, name) == 0)
            return true;
    }
    return false;
}
