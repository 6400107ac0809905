#include "stream/route_table.h"

#include "util/arithmetic.h"

#include <string.h>

static const txf_route_info routes[] = {
    {TXF_ROUTE_STAGED, "staged", &txf_raw_codec, &txf_host_storage},
    {TXF_ROUTE_PACKED, "packed", &txf_tile_codec, &txf_host_storage},
    {TXF_ROUTE_SHARED, "shared", &txf_raw_codec, &txf_shared_storage},
    {TXF_ROUTE_INTEROP, "interop", &txf_raw_codec, &txf_registered_storage},
    {TXF_ROUTE_PEER, "peer", &txf_raw_codec, &txf_peer_storage},
    {TXF_ROUTE_TILES, "tiles", &txf_raw_tile_codec, &txf_host_storage},
};
static_assert(TXF_COUNT(routes) == TXF_ROUTE_COUNT);

uint32_t txf_route_get_index(txf_route route)
{
    uint32_t index = 0;
    while (index < TXF_ROUTE_COUNT && routes[index].route != route)
        index++;
    return index;
}

const txf_route_info *txf_route_get_info(txf_route route)
{
    uint32_t index = txf_route_get_index(route);
    return index < TXF_ROUTE_COUNT ? &routes[index] : nullptr;
}

static void append_route_names(txf_error *error)
{
    if (!error)
        return;
    txf_append_text(error->message, sizeof error->message, "; the routes are auto");
    for (size_t i = 0; i < TXF_ROUTE_COUNT; i++)
        txf_append_text(error->message, sizeof error->message, ", %s", routes[i].name);
}

txf_result txf_route_set_validate(uint32_t route_set, txf_error *error)
{
    if (route_set <= TXF_ALL_ROUTES)
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_INVALID, "0x%X is not a set of routes", route_set);
    append_route_names(error);
    return TXF_ERROR_INVALID;
}

static bool is_token_equal(const char *token, size_t length, const char *name)
{
    return strlen(name) == length && strncmp(token, name, length) == 0;
}

/* Returns the set that one name stands for, or 0. */
static uint32_t parse_token(const char *token, size_t length)
{
    for (size_t i = 0; i < TXF_ROUTE_COUNT; i++) {
        if (is_token_equal(token, length, routes[i].name))
            return routes[i].route;
    }
    return is_token_equal(token, length, "auto") ? TXF_ALL_ROUTES : 0;
}

txf_result txf_route_set_parse(const char *names, uint32_t *route_set, txf_error *error)
{
    uint32_t parsed_routes = 0;
    for (const char *token = names;; token++) {
        size_t length = strcspn(token, ",");
        uint32_t token_routes = parse_token(token, length);
        if (token_routes == 0) {
            txf_set_error(error, TXF_ERROR_INVALID, "\"%.*s\" is not a route",
                          (int)TXF_MIN(length, 200), token);
            append_route_names(error);
            return TXF_ERROR_INVALID;
        }
        parsed_routes |= token_routes;
        token += length;
        if (*token == '\0')
            break;
    }
    *route_set = parsed_routes;
    return TXF_OK;
}
