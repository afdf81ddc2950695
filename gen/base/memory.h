/* Our own allocations pass through here, so that one budget holds for the process and tests can fail each.
 * The compression libraries, elfutils and regcomp allocate for themselves. */
#pragma once

#include "base/status.h"

/* These return NULL when the product overflows, the budget is spent or the system refuses. */
void *fr_alloc(size_t count, size_t size);
void *fr_alloc_zero(size_t count, size_t size);
/* Leaves `block` as it was on failure. */
void *fr_realloc(void *block, size_t count, size_t size);
void fr_free(void *block);

/* Points `pointer` at `count` zeroed items, and gives a status. */
#define FR_NEW(pointer, count) (((pointer) = fr_alloc_zero(count, sizeof *(pointer))) ? FR_OK : FR_NO_MEMORY)

/* 0 stands for the default: most of the machine's or the container's memory. */
void fr_memory_set_budget(uint64_t bytes);
uint64_t fr_memory_budget(void);
uint64_t fr_memory_in_use(void);

/* For tests: the `nth` allocation from now fails (1 is the next, 0 is none). Returns how many were left to
 * go of the previous request, so 0 means that its failure happened. */
uint64_t fr_memory_fail_after(uint64_t nth);
