/* Failure: a status is returned, and the words stay in an fr_error that the caller owns. */
#pragma once

#include "flamereport.h"

#include <stdbool.h>
#include <stdint.h>

#define FR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define FR_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define FR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FR_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
/* Chain these with ?: to compare two structs field by field. */
#define FR_ORDER_BY(a, b, field) FR_ORDER((a)->field, (b)->field)

/* An index that points nowhere. */
#define FR_NONE UINT32_MAX

#define FR_TRY(call)                 \
    do {                             \
        fr_status fr_tried = (call); \
        if (fr_tried != FR_OK)       \
            return fr_tried;         \
    } while (0)

/* FR_NO_MEMORY needs no message: the job words it. */
typedef struct {
    char message[2048];
} fr_error;

/* The message may quote a capture: whatever a terminal would act on is replaced. */
void fr_error_set(fr_error *error, const char *format, ...) FR_PRINTF(2, 3);

/* A macro, so that static analysis sees which status comes back. */
#define FR_FAIL(error, status, ...) (fr_error_set(error, __VA_ARGS__), (status))
