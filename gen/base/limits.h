/* The limits that the manual states. */
#pragma once

enum {
    FR_MAX_LINE_BYTES = 64 << 20,
    FR_MAX_JSON_STRING_BYTES = 16 << 20,
    FR_MAX_STACK_DEPTH = 1000000,
    FR_MAX_JSON_DEPTH = 1000,
    FR_MAX_METRICS = 1024,
    FR_MAX_JOBS = 64
};
