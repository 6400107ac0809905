/* One application window may share its title with a frame, an icon, a client leader, popups and
 * its own children. Windows are therefore ranked, and only the best rank is considered. */
#include "capture/x11/window_search.h"

#include "capture/x11/monitor.h"
#include "capture/x11/window_properties.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum window_role {
    ROLE_APPLICATION,
    /* A minimised window is ranked, so that its icon or a similar title is not chosen instead. */
    ROLE_HIDDEN_APPLICATION,
    ROLE_AUXILIARY, /* a popup, an embedded window, or one that bypasses the window manager */
    ROLE_NONE
} window_role;

constexpr unsigned RANK_NONE = UINT32_MAX;

typedef struct window_relations {
    bool contains_managed_window;
    const char *ancestor_title; /* of the nearest ancestor that has one, except the root */
} window_relations;

typedef struct window_search {
    x11_connection *x11;
    x11_window_tree tree;
    x11_window_properties *properties;
    window_relations *relations;
} window_search;

/* Text for a message: one line, of a bounded length. */
typedef struct text_excerpt {
    char text[80];
} text_excerpt;

bool x11_parse_window_id(const char *name, xcb_window_t *window)
{
    char *end = nullptr;
    unsigned long long id = strtoull(name, &end, 0);
    /* Window IDs are much larger than a number that is likely to appear in a title. */
    bool is_id = isdigit((unsigned char)name[0]) && !*end && id <= UINT32_MAX &&
                 (id > UINT16_MAX || name[1] == 'x');
    if (is_id)
        *window = (xcb_window_t)id;
    return is_id;
}

static text_excerpt make_excerpt(const char *text)
{
    text_excerpt excerpt = {};
    size_t size = strnlen(text, sizeof excerpt.text - sizeof "...");
    while (size > 0 && (text[size] & 0xC0) == 0x80) /* a UTF-8 continuation byte */
        size--;
    for (size_t i = 0; i < size; i++)
        excerpt.text[i] = (char)((unsigned char)text[i] < ' ' ? ' ' : text[i]);
    txf_append_text(excerpt.text, sizeof excerpt.text, "%s", text[size] ? "..." : "");
    return excerpt;
}

static const char *get_class_name(const x11_window_properties *properties)
{
    return properties->class_name ? properties->class_name : "";
}

static void compute_relations(window_search *search)
{
    for (size_t i = search->tree.count - 1; i > 0; i--)
        search->relations[search->tree.nodes[i].parent_index].contains_managed_window |=
            search->properties[i].is_managed || search->relations[i].contains_managed_window;
    for (size_t i = 1; i < search->tree.count; i++) {
        size_t parent_index = search->tree.nodes[i].parent_index;
        const char *parent_title = parent_index ? search->properties[parent_index].title : nullptr;
        search->relations[i].ancestor_title =
            parent_title ? parent_title : search->relations[parent_index].ancestor_title;
    }
}

static window_role get_role(const window_search *search, size_t index)
{
    const x11_window_node *node = &search->tree.nodes[index];
    const x11_window_properties *properties = &search->properties[index];
    const char *ancestor_title = search->relations[index].ancestor_title;
    /* This process's own windows are excluded, because their titles may quote the query. */
    if (!properties->title || properties->belongs_to_this_process)
        return ROLE_NONE;
    if (properties->is_managed)
        return node->is_viewable ? ROLE_APPLICATION : ROLE_HIDDEN_APPLICATION;
    if (!node->is_viewable || search->relations[index].contains_managed_window ||
        (ancestor_title && strcmp(ancestor_title, properties->title) == 0))
        return ROLE_NONE;
    bool has_window_manager =
        search->tree.nodes[0].event_mask & XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT;
    return has_window_manager || node->is_override_redirect || ancestor_title ? ROLE_AUXILIARY
                                                                              : ROLE_APPLICATION;
}

static bool equals_text(const char *text, const char *query)
{
    return text && strcmp(text, query) == 0;
}

static bool contains_text(const char *text, const char *query)
{
    return text && strstr(text, query);
}

/* A lower rank is better: application windows come first, then whole titles, then visible ones. */
static unsigned rank_by_query(const x11_window_properties *properties, window_role role,
                              const char *query)
{
    if (!contains_text(properties->title, query) && !contains_text(properties->raw_title, query))
        return RANK_NONE;
    bool is_partial =
        !equals_text(properties->title, query) && !equals_text(properties->raw_title, query);
    return 4U * (role == ROLE_AUXILIARY) + 2U * is_partial + (role == ROLE_HIDDEN_APPLICATION);
}

static unsigned rank_by_identity(const x11_window_properties *properties, window_role role,
                                 const window_identity *identity)
{
    bool is_match = role == (identity->is_auxiliary ? ROLE_AUXILIARY : ROLE_APPLICATION) &&
                    equals_text(properties->title, identity->title) &&
                    equals_text(get_class_name(properties), identity->class_name);
    return is_match ? 0 : RANK_NONE;
}

static txf_result report_no_match(x11_connection *x11, const char *query,
                                  const window_identity *identity, txf_error *error)
{
    if (identity->title)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "no visible window on X display %s has the title \"%s\" and the class "
                        "\"%s\"",
                        x11->name, make_excerpt(identity->title).text,
                        make_excerpt(identity->class_name).text);
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                    "no visible window on X display %s has \"%s\" in its title%s", x11->name,
                    make_excerpt(query).text,
                    x11_is_xwayland(x11) ? "; native Wayland windows are not visible to X11" : "");
}

static txf_result select_window(const window_search *search, const char *query,
                                const window_identity *identity, size_t *index, txf_error *error)
{
    unsigned best_rank = RANK_NONE;
    size_t match_count = 0;
    char matches[300] = "";
    for (size_t i = 1; i < search->tree.count; i++) {
        const x11_window_properties *properties = &search->properties[i];
        window_role role = get_role(search, i);
        if (role == ROLE_NONE)
            continue;
        unsigned rank = identity->title ? rank_by_identity(properties, role, identity)
                                        : rank_by_query(properties, role, query);
        if (rank == RANK_NONE || rank > best_rank)
            continue;
        if (rank < best_rank) {
            best_rank = rank;
            match_count = 0;
            matches[0] = '\0';
        }
        *index = i;
        match_count++;
        txf_append_text(matches, sizeof matches, " 0x%x \"%s\"", search->tree.nodes[i].id,
                        make_excerpt(properties->title).text);
    }
    if (match_count == 0)
        return report_no_match(search->x11, query, identity, error);
    if (get_role(search, *index) == ROLE_HIDDEN_APPLICATION)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "the window that has \"%s\" in its title is minimised or hidden:%s",
                        make_excerpt(query).text, matches);
    if (match_count > 1)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "%zu windows have \"%s\" in their title; specify one by its ID:%s",
                        match_count, make_excerpt(query).text, matches);
    return TXF_OK;
}

static txf_result record_identity(const window_search *search, size_t index,
                                  window_identity *identity, txf_error *error)
{
    const x11_window_properties *properties = &search->properties[index];
    if (!identity->title)
        *identity = (window_identity){.title = strdup(properties->title),
                                      .class_name = strdup(get_class_name(properties)),
                                      .is_auxiliary = get_role(search, index) == ROLE_AUXILIARY};
    if (!identity->title || !identity->class_name)
        return TXF_OUT_OF_MEMORY(error);
    snprintf(identity->description, sizeof identity->description,
             "window 0x%x \"%s\" of class \"%s\"", search->tree.nodes[index].id,
             make_excerpt(identity->title).text, make_excerpt(identity->class_name).text);
    return TXF_OK;
}

static txf_result run_search(window_search *search, const char *query, window_identity *identity,
                             xcb_window_t *window, txf_error *error)
{
    x11_connection *x11 = search->x11;
    TXF_TRY(x11_query_window_tree(x11, x11->screen->root, &search->tree, error));
    search->properties = x11_read_window_properties(x11, &search->tree);
    search->relations = calloc(search->tree.count, sizeof *search->relations);
    if (!search->properties || !search->relations)
        return TXF_OUT_OF_MEMORY(error);
    TXF_TRY(x11_get_error(x11, error));
    compute_relations(search);
    size_t index = 0;
    TXF_TRY(select_window(search, query, identity, &index, error));
    *window = search->tree.nodes[index].id;
    return record_identity(search, index, identity, error);
}

txf_result x11_find_window(x11_connection *x11, const char *query, window_identity *identity,
                           xcb_window_t *window, txf_error *error)
{
    window_search search = {.x11 = x11};
    txf_result result = run_search(&search, query, identity, window, error);
    x11_free_window_properties(search.properties, search.tree.count);
    free(search.relations);
    free(search.tree.nodes);
    return result;
}
