/* Options for reading allocation dumps. */
#pragma once

#include "base/vec.h"

/* Zeroed, these are the defaults. */
typedef struct {
    fr_texts binaries;
} fr_heap_options;
