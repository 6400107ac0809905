/* A PipeWire node that sends frames as a compositor does: with padded rows, damage metadata and
 * cursor metadata. These environment variables configure it:
 *
 *   FAKE_FORMATS     the formats in order of preference, from "8-bit", "10-bit" and "pq"
 *   FAKE_BUFFERS     "DEFAULT MIN MAX", the range of the number of buffers
 *   FAKE_MEMORY      "FLAGS MAPOFFSET CHUNK_OFFSET STRIDE MAXSIZE FILE_SIZE" of the memfd of each
 *                    buffer; if it is not set, PipeWire allocates the memory */
#ifndef TEST_FAKES_PORTAL_COMPOSITOR_H
#define TEST_FAKES_PORTAL_COMPOSITOR_H

#include <stdint.h>

/* Starts the node on its own thread, and returns its PipeWire ID. */
uint32_t compositor_start(void);

/* Executes `command`. One that sends a buffer waits until a buffer is free.
 *
 *   fill RRGGBB X Y W H    draws a rectangle, and sends a frame with it as the damage
 *   draw RRGGBB X Y W H    draws a rectangle, and never reports it as damage
 *   cursor [X Y]           moves and shows the cursor, and sends it in a buffer of size 0
 *   kwin-cursor [X Y]      does the same in a buffer whose chunk is only flagged as corrupt
 *   hide                   gives the cursor an ID of 0 in later buffers
 *   corrupt                sends a frame whose header is flagged as corrupt
 *   size W H               renegotiates the format
 *   drain                  waits until the consumer holds no buffer
 *   sync                   prints "synced" and the number of buffers */
void compositor_execute(const char *command);

#endif
