#include "support/test_list.h"

#include "stream/route_table.h"
#include "support/platform.h"

#include <stdio.h>
#include <stdlib.h>

/* TXF_ROUTE_AUTO, and each single route. */
constexpr size_t ROUTE_CHOICE_COUNT = TXF_ROUTE_COUNT + 1;

typedef enum subset_type {
    SUBSET_ALL,
    SUBSET_PAIRWISE,
    SUBSET_SAMPLED
} subset_type;

/* What the cases that were added for one title cover. Bit i is route choice i. */
typedef struct matrix_coverage {
    uint32_t sender_routes[MAX_TEST_DEVICES], receiver_routes[MAX_TEST_DEVICES];
    uint32_t routes;
} matrix_coverage;

static test_selection selection;
static bool pattern_has_matched[MAX_PATTERN_COUNT];
static test_entry entries[MAX_TEST_COUNT];
static size_t entry_count;
static size_t all_shards_entry_count;

void select_tests(const test_selection *new_selection)
{
    selection = *new_selection;
}

test_entry *get_selected_tests(size_t *count)
{
    *count = entry_count;
    return entries;
}

bool has_pattern_matched(size_t pattern_index)
{
    return pattern_has_matched[pattern_index];
}

bool is_full_run(void)
{
    return selection.is_full;
}

uint64_t get_environment_number(const char *name, uint64_t default_value)
{
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : default_value;
}

uint64_t get_fuzz_round_count(void)
{
    return get_environment_number("TEXFERRY_TEST_FUZZ", 60);
}

static test_entry make_entry(const char *title, test_body body, test_case test)
{
    test_entry entry = {.body = body, .test = test};
    txf_append_text(entry.name, sizeof entry.name, "%s", title);
    if (test.to)
        txf_append_text(entry.name, sizeof entry.name, " %s>%s %s", test.from->name, test.to->name,
                        txf_route_name(test.route));
    return entry;
}

/* Returns whether the patterns select `name`, and records each one that matches it. */
static bool match_patterns(const char *name)
{
    bool is_selected = selection.pattern_count == 0;
    for (size_t i = 0; i < selection.pattern_count; i++) {
        if (matches_pattern(selection.patterns[i], name))
            is_selected = pattern_has_matched[i] = true;
    }
    return is_selected;
}

/* Consecutive tests have similar costs, so they go to different shards. */
static void add_to_next_shard(const test_entry *entry)
{
    if (all_shards_entry_count++ % selection.shard_count != selection.shard_index)
        return;
    if (entry_count == MAX_TEST_COUNT) {
        fprintf(stderr, "more than MAX_TEST_COUNT=%zu tests are selected\n", MAX_TEST_COUNT);
        exit(EXIT_FAILURE);
    }
    entries[entry_count++] = *entry;
}

void add_test(const char *title, test_body body, test_case test)
{
    test_entry entry = make_entry(title, body, test);
    if (match_patterns(entry.name))
        add_to_next_shard(&entry);
}

/* Returns whether a subset of `type` needs the case, and if so records it in `coverage`. */
static bool extend_coverage(matrix_coverage *coverage, subset_type type, size_t from_index,
                            size_t to_index, size_t route_index)
{
    uint32_t route_bit = 1U << route_index;
    uint32_t relevant_routes = type == SUBSET_PAIRWISE ? route_bit : UINT32_MAX;
    if (type != SUBSET_ALL && (coverage->routes & route_bit) &&
        (coverage->sender_routes[from_index] & relevant_routes) &&
        (coverage->receiver_routes[to_index] & relevant_routes))
        return false;
    coverage->routes |= route_bit;
    coverage->sender_routes[from_index] |= route_bit;
    coverage->receiver_routes[to_index] |= route_bit;
    return true;
}

static size_t hash_title(const char *title)
{
    size_t hash = 0;
    for (; *title; title++)
        hash = (hash * 31 + (unsigned char)*title) % 65521;
    return hash;
}

/* Visits each combination once, in an order that makes a greedy subset small and varied: the sender
 * changes fastest, and the route and the receiver rotate with it. The title shifts the rotation. */
static void add_matrix(const char *title, test_body body, bool is_same_device, subset_type type)
{
    matrix_coverage coverage = {};
    size_t rotation = hash_title(title);
    size_t offset_count = is_same_device ? 1 : test_device_count;
    for (size_t i = 0; i < offset_count * ROUTE_CHOICE_COUNT * test_device_count; i++) {
        size_t from_index = i % test_device_count;
        size_t round = i / test_device_count;
        size_t route_index = (from_index + round + rotation) % ROUTE_CHOICE_COUNT;
        size_t offset = round / ROUTE_CHOICE_COUNT + rotation / ROUTE_CHOICE_COUNT +
                        (type == SUBSET_PAIRWISE ? route_index : 0);
        size_t to_index = (from_index + offset % offset_count) % test_device_count;
        test_case test = {&test_devices[from_index], &test_devices[to_index],
                          (txf_route)(1U << route_index >> 1)};
        test_entry entry = make_entry(title, body, test);
        if (is_route_expected(&test) && match_patterns(entry.name) &&
            extend_coverage(&coverage, selection.is_full ? SUBSET_ALL : type, from_index, to_index,
                            route_index))
            add_to_next_shard(&entry);
    }
}

void add_pair_tests(const char *title, test_body body)
{
    add_matrix(title, body, false, SUBSET_ALL);
}

void add_device_tests(const char *title, test_body body)
{
    add_matrix(title, body, true, SUBSET_ALL);
}

void add_pairwise_tests(const char *title, test_body body)
{
    add_matrix(title, body, false, SUBSET_PAIRWISE);
}

void add_sampled_pair_tests(const char *title, test_body body)
{
    add_matrix(title, body, false, SUBSET_SAMPLED);
}

void add_sampled_device_tests(const char *title, test_body body)
{
    add_matrix(title, body, true, SUBSET_SAMPLED);
}
