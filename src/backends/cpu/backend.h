/* The CPU back end. Commands run as they are recorded, on the calling thread, with no lock. */
#ifndef TXF_BACKENDS_CPU_BACKEND_H
#define TXF_BACKENDS_CPU_BACKEND_H

#include "gpu/backend.h"

extern const txf_backend txf_cpu_backend;

#endif
