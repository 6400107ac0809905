/* A route is a codec and a kind of slot storage. A route set is an OR of txf_route bits. */
#ifndef TXF_STREAM_ROUTE_TABLE_H
#define TXF_STREAM_ROUTE_TABLE_H

#include "transport/storage_provider.h"

constexpr uint32_t TXF_ROUTE_COUNT = 6;
constexpr uint32_t TXF_ALL_ROUTES = (1U << TXF_ROUTE_COUNT) - 1;
/* The routes whose slots are in host memory. */
constexpr uint32_t TXF_HOST_ROUTES = TXF_ROUTE_STAGED | TXF_ROUTE_PACKED | TXF_ROUTE_TILES;
constexpr uint32_t TXF_SHARE_ROUTES = TXF_ROUTE_STAGED | TXF_ROUTE_PACKED;
/* The routes whose sender compares each frame with the previous one. The others are raw routes. */
constexpr uint32_t TXF_COMPARING_ROUTES = TXF_ROUTE_PACKED | TXF_ROUTE_TILES;

typedef struct txf_route_info {
    txf_route route;
    const char *name;
    const txf_codec *codec;
    const txf_storage_provider *storage_provider;
} txf_route_info;

/* Returns null unless `route` is exactly one route. */
const txf_route_info *txf_route_get_info(txf_route route);

/* Returns a number below TXF_ROUTE_COUNT for a single route, and TXF_ROUTE_COUNT otherwise. */
uint32_t txf_route_get_index(txf_route route);

[[nodiscard]] txf_result txf_route_set_validate(uint32_t route_set, txf_error *error);

/* Parses a comma-separated list of route names, in which "auto" means every route. */
[[nodiscard]] txf_result txf_route_set_parse(const char *names, uint32_t *route_set,
                                             txf_error *error);

#endif
