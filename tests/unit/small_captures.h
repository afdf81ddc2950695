/* A small capture of every format and packing, for the tests that try each thousands of times. */
#pragma once

#include "api/job.h"

typedef struct {
    const char *name;
    const char *format; /* as --from names it */
    fr_str bytes;
    bool packed; /* with gzip or zstd */
} small_capture;

/* The fuzz seeds of each format, then the first of them also as gzip and as zstd. */
void for_each_small_capture(const char *format, void (*visit)(const small_capture *capture));

/* The names that --from takes, then NULL. */
extern const char *const input_formats[];
