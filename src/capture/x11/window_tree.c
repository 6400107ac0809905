#include "capture/x11/window_tree.h"

#include "util/error.h"

#include <stdlib.h>

typedef struct node_requests {
    unsigned attributes, children;
} node_requests;

static void set_attributes(x11_window_node *node,
                           const xcb_get_window_attributes_reply_t *attributes)
{
    node->is_viewable = attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
                        attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;
    node->is_override_redirect = attributes->override_redirect;
    node->event_mask = attributes->all_event_masks;
}

static bool append_children(x11_window_tree *tree, size_t parent_index,
                            const xcb_query_tree_reply_t *reply)
{
    size_t child_count = reply->children_len;
    x11_window_node *nodes = realloc(tree->nodes, (tree->count + child_count) * sizeof *nodes);
    if (!nodes)
        return false;
    tree->nodes = nodes;
    while (child_count > 0)
        nodes[tree->count++] = (x11_window_node){
            .id = xcb_query_tree_children(reply)[--child_count], .parent_index = parent_index};
    return true;
}

/* Completes the last `node_count` nodes and appends their children. A window that has been
 * destroyed becomes a leaf that is not viewable. Returns false if out of memory. */
static bool query_level(x11_connection *x11, x11_window_tree *tree, size_t node_count)
{
    size_t first_index = tree->count - node_count;
    node_requests *requests = calloc(node_count, sizeof *requests);
    if (!requests)
        return false;
    for (size_t i = 0; i < node_count; i++) {
        xcb_window_t window = tree->nodes[first_index + i].id;
        requests[i].attributes = xcb_get_window_attributes(x11->connection, window).sequence;
        requests[i].children = xcb_query_tree(x11->connection, window).sequence;
    }
    bool has_memory = true;
    for (size_t i = 0; i < node_count; i++) {
        xcb_get_window_attributes_reply_t *attributes =
            x11_wait_for_reply(x11, requests[i].attributes);
        xcb_query_tree_reply_t *children = x11_wait_for_reply(x11, requests[i].children);
        if (attributes && children) {
            set_attributes(&tree->nodes[first_index + i], attributes);
            has_memory &= append_children(tree, first_index + i, children);
        }
        free(attributes);
        free(children);
    }
    free(requests);
    return has_memory;
}

txf_result x11_query_window_tree(x11_connection *x11, xcb_window_t window, x11_window_tree *tree,
                                 txf_error *error)
{
    *tree = (x11_window_tree){malloc(sizeof *tree->nodes), 1};
    if (!tree->nodes)
        return TXF_OUT_OF_MEMORY(error);
    tree->nodes[0] = (x11_window_node){.id = window};
    for (size_t complete_count = 0; complete_count < tree->count;) {
        size_t node_count = tree->count - complete_count;
        if (!query_level(x11, tree, node_count))
            return TXF_OUT_OF_MEMORY(error);
        complete_count += node_count;
    }
    return x11_get_error(x11, error);
}
