#include "capture/x11/window_properties.h"

#include "winsys/xlib_display.h"

#include <X11/Xutil.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NET_WM_NAME,
    WM_NAME,
    WM_CLASS,
    WM_STATE,
    NET_WM_PID,
    PROPERTY_COUNT
};

static const char *const property_names[PROPERTY_COUNT] = {"_NET_WM_NAME", "WM_NAME", "WM_CLASS",
                                                           "WM_STATE", "_NET_WM_PID"};

typedef struct property_reader {
    x11_connection *x11;
    Display *display; /* opened on first use, because only Xlib decodes COMPOUND_TEXT */
} property_reader;

static xcb_atom_t intern_atom(x11_connection *x11, const char *name)
{
    xcb_intern_atom_reply_t *reply =
        X11_REQUEST(x11, intern_atom, false, (uint16_t)strlen(name), name);
    xcb_atom_t atom = reply ? reply->atom : XCB_NONE;
    free(reply);
    return atom;
}

/* Returns the first element of a 32-bit `property`, or 0. */
static uint32_t get_integer(const xcb_get_property_reply_t *property)
{
    bool has_value = property && property->format == 32 && property->value_len > 0;
    return has_value ? *(const uint32_t *)xcb_get_property_value(property) : 0;
}

/* Returns a copy of the first string of an 8-bit `property`, or null if it is empty. */
static char *duplicate_text(const xcb_get_property_reply_t *property)
{
    if (!property || property->format != 8 || property->value_len == 0)
        return nullptr;
    const char *text = xcb_get_property_value(property);
    return text[0] ? strndup(text, property->value_len) : nullptr;
}

/* Converts `text`, whose encoding is `type`, to UTF-8. An unknown encoding is left as it is. */
static char *decode_text(property_reader *reader, char *text, xcb_atom_t type)
{
    if (!reader->display)
        reader->display = xlib_display_open(reader->x11->name);
    XTextProperty property = {(unsigned char *)text, type, 8, strlen(text)};
    char **strings = nullptr;
    int string_count = 0;
    if (reader->display)
        Xutf8TextPropertyToTextList(reader->display, &property, &strings, &string_count);
    char *decoded = strdup(string_count > 0 ? strings[0] : text);
    XFreeStringList(strings);
    return decoded;
}

/* WM_CLASS holds two null-terminated strings. */
static char *duplicate_class_name(xcb_get_property_reply_t *property)
{
    if (!property || property->format != 8)
        return nullptr;
    char *separator = memchr(xcb_get_property_value(property), '\0', property->value_len);
    if (separator)
        *separator = '.';
    return duplicate_text(property);
}

static x11_window_properties receive_properties(property_reader *reader,
                                                const unsigned requests[PROPERTY_COUNT])
{
    xcb_get_property_reply_t *replies[PROPERTY_COUNT];
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        replies[i] = x11_wait_for_reply(reader->x11, requests[i]);
    x11_window_properties properties = {
        .title = duplicate_text(replies[NET_WM_NAME]),
        .class_name = duplicate_class_name(replies[WM_CLASS]),
        .is_managed = get_integer(replies[WM_STATE]) != WithdrawnState,
        .belongs_to_this_process = get_integer(replies[NET_WM_PID]) == (uint32_t)getpid()};
    if (!properties.title)
        properties.raw_title = duplicate_text(replies[WM_NAME]);
    if (properties.raw_title)
        properties.title = decode_text(reader, properties.raw_title, replies[WM_NAME]->type);
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        free(replies[i]);
    return properties;
}

x11_window_properties *x11_read_window_properties(x11_connection *x11, const x11_window_tree *tree)
{
    x11_window_properties *properties = calloc(tree->count, sizeof *properties);
    unsigned (*requests)[PROPERTY_COUNT] = calloc(tree->count, sizeof *requests);
    if (!properties || !requests) {
        free(properties);
        free(requests);
        return nullptr;
    }
    xcb_atom_t atoms[PROPERTY_COUNT];
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        atoms[i] = intern_atom(x11, property_names[i]);
    for (size_t node_index = 0; node_index < tree->count; node_index++) {
        for (size_t i = 0; i < PROPERTY_COUNT; i++)
            requests[node_index][i] =
                xcb_get_property(x11->connection, false, tree->nodes[node_index].id, atoms[i],
                                 XCB_ATOM_ANY, 0, INT32_MAX / 4)
                    .sequence;
    }
    property_reader reader = {.x11 = x11};
    for (size_t i = 0; i < tree->count; i++)
        properties[i] = receive_properties(&reader, requests[i]);
    if (reader.display)
        XCloseDisplay(reader.display);
    free(requests);
    return properties;
}

void x11_free_window_properties(x11_window_properties *properties, size_t count)
{
    for (size_t i = 0; properties && i < count; i++) {
        free(properties[i].title);
        free(properties[i].raw_title);
        free(properties[i].class_name);
    }
    free(properties);
}
