/* The limits that the manual states. */
#pragma once

enum {
    FR_MAX_LINE_BYTES = 64 << 20,
    FR_MAX_JSON_STRING_BYTES = 16 << 20,
    FR_MAX_STACK_DEPTH = 1000000,
    FR_MAX_JSON_DEPTH = 1000,
    FR_MAX_METRICS = 1024,
    FR_MAX_LABELS = 1024,
    FR_MAX_RUNS = 10000,
    FR_MAX_JOBS = 64
};

#define FR_TOO_DEEP "a stack has more than 1,000,000 frames"
#define FR_TOO_LONG "a line is longer than 64 MiB"
#define FR_TOO_HEAVY "the weights add up to more than 64 bits can hold"
