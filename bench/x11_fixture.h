/* Two Xvfb servers: a source to draw on, and a destination that a relay copies it to. */
#ifndef BENCH_X11_FIXTURE_H
#define BENCH_X11_FIXTURE_H

#include "winsys/x11_connection.h"

#include <sys/types.h>

typedef struct x11_fixture {
    pid_t source_pid, destination_pid;
    x11_connection source, destination;
    xcb_gcontext_t gc;
    uint32_t damage;
    uint32_t frame_number; /* The colour of the marker: a square that identifies the frame. */
    uint64_t character_count;
} x11_fixture;

/* Starts both servers, and fills the source with text. */
void x11_fixture_start(x11_fixture *fixture);
void x11_fixture_stop(x11_fixture *fixture);

/* Draws one character on the source. */
void x11_fixture_type_character(x11_fixture *fixture);

/* Scrolls the source by one line of text, and advances the marker. */
void x11_fixture_scroll_line(x11_fixture *fixture);

/* Increments `frame_number`, and redraws the marker on the source. */
void x11_fixture_advance_marker(x11_fixture *fixture);

/* Starts and stops the damage events that x11_fixture_wait_for_damage requires. */
void x11_fixture_start_damage_events(x11_fixture *fixture);
void x11_fixture_stop_damage_events(x11_fixture *fixture);

/* Waits for the destination to change, and returns the frame number that its marker then shows.
 * Returns 0 at `deadline_ns`. */
uint32_t x11_fixture_wait_for_damage(x11_fixture *fixture, uint64_t deadline_ns);

/* Returns whether both screens have the same pixels, ignoring the rows that contain the cursor. */
bool x11_fixture_screens_match(x11_fixture *fixture);

#endif
