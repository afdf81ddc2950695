/* cmocka with the headers that it needs, and what most tests want beside it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_ok(call) assert_int_equal(call, FR_OK)
#define assert_str(actual, expected) check_str(actual, expected, __FILE__, __LINE__)

void check_str(fr_str actual, const char *expected, const char *file, int line);

/* A seeded generator: the same numbers on every machine. */
uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);

/* `path` starts at the project's root. */
void read_project_file(fr_buffer *out, const char *path);
