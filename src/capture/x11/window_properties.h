/* Reads the ICCCM and EWMH properties that identify the windows of a tree. */
#ifndef TXF_CAPTURE_X11_WINDOW_PROPERTIES_H
#define TXF_CAPTURE_X11_WINDOW_PROPERTIES_H

#include "capture/x11/window_tree.h"

typedef struct x11_window_properties {
    char *title; /* UTF-8, or null if the window has none */
    /* The undecoded WM_NAME, or null. Many programs store UTF-8 there, with the type STRING. */
    char *raw_title;
    char *class_name; /* WM_CLASS as "instance.Class", or null */
    bool is_managed;  /* Its WM_STATE is normal or iconic. */
    bool belongs_to_this_process;
} x11_window_properties;

/* Returns an array with an element for each node of `tree`, or null if out of memory. */
x11_window_properties *x11_read_window_properties(x11_connection *x11, const x11_window_tree *tree);
void x11_free_window_properties(x11_window_properties *properties, size_t count);

#endif
