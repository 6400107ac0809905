#ifndef RELAY_H
#define RELAY_H

/* Sends a frame from the CPU to Vulkan, through a stream to OpenGL, and back to the CPU.
 * Returns 0 if every pixel arrives unchanged. */
int relay_frame(void);

#endif
