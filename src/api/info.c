/* The public functions that need no object: the version, the clock, and names. */
#include "os/clock.h"
#include "stream/route_table.h"

const char *txf_version(void)
{
    return TXF_VERSION;
}

uint64_t txf_now_ns(void)
{
    return txf_get_time_ns();
}

const char *txf_format_name(txf_format format)
{
    return txf_format_get_name(format);
}

const char *txf_route_name(txf_route route)
{
    const txf_route_info *info = txf_route_get_info(route);
    if (info)
        return info->name;
    return route == TXF_ROUTE_AUTO ? "auto" : nullptr;
}

txf_result txf_route_parse(const char *names, uint32_t *routes, txf_error *error)
{
    if (!names || !routes)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_route_parse needs `names` and `routes`");
    return txf_route_set_parse(names, routes, error);
}
