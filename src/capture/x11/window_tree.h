/* A snapshot of an X window and its descendants. */
#ifndef TXF_CAPTURE_X11_WINDOW_TREE_H
#define TXF_CAPTURE_X11_WINDOW_TREE_H

#include "winsys/x11_connection.h"

typedef struct x11_window_node {
    xcb_window_t id;
    size_t parent_index;
    bool is_viewable; /* It has pixels, and it and all its ancestors are mapped. */
    bool is_override_redirect;
    uint32_t event_mask; /* the events that any client has selected */
} x11_window_node;

/* The nodes are in breadth-first order, with siblings from top to bottom. */
typedef struct x11_window_tree {
    x11_window_node *nodes;
    size_t count;
} x11_window_tree;

/* Lists `window` and its descendants, with one round trip for each level. The caller frees
 * `tree->nodes`, even after a failure. */
[[nodiscard]] txf_result x11_query_window_tree(x11_connection *x11, xcb_window_t window,
                                               x11_window_tree *tree, txf_error *error);

#endif
