/* Small blocks come from malloc. Large ones are mapped, aligned for huge pages: a million-node profile
 * otherwise spends more time in page faults than in parsing. */
#include "base/memory.h"

#include "base/cgroup.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    defined(__clang_analyzer__)
#define MAP_FROM SIZE_MAX
#else
#define MAP_FROM ((size_t)1 << 20)
#endif
#define HUGE_PAGE ((size_t)2 << 20)
/* Below this, nobody needs to ask the system how much memory there is. */
#define SURELY_AVAILABLE ((uint64_t)48 << 20)

typedef struct {
    size_t size;   /* what was asked for */
    size_t mapped; /* the mapping's length, or 0 for malloc */
} header;

static _Atomic uint64_t in_use;
static _Atomic uint64_t chosen_budget;
static _Atomic uint64_t default_budget;
static _Atomic uint64_t fail_countdown;

uint64_t fr_memory_budget(void)
{
    if (!chosen_budget && !default_budget) {
        uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
        uint64_t groups = fr_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
        default_budget = FR_MIN(machine, groups) / 5 * 4;
    }
    return chosen_budget ?: default_budget;
}

void fr_memory_set_budget(uint64_t bytes)
{
    chosen_budget = bytes;
}

uint64_t fr_memory_in_use(void)
{
    return in_use;
}

uint64_t fr_memory_fail_after(uint64_t nth)
{
    return atomic_exchange(&fail_countdown, nth);
}

static bool charge(size_t size)
{
    for (uint64_t left = fail_countdown; left > 0;) {
        if (atomic_compare_exchange_weak(&fail_countdown, &left, left - 1)) {
            if (left == 1)
                return false;
            break;
        }
    }
    uint64_t total = atomic_fetch_add(&in_use, size) + size;
    if ((total <= SURELY_AVAILABLE && !chosen_budget) || total <= fr_memory_budget())
        return true;
    in_use -= size;
    return false;
}

static size_t whole_pages(size_t size)
{
    return (size + sizeof(header) + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
}

static header *map_aligned(size_t length)
{
    char *start = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start & (HUGE_PAGE - 1);
    if (before)
        munmap(start, before);
    munmap(start + before + length, HUGE_PAGE - before);
    madvise(start + before, length, MADV_HUGEPAGE);
    return (header *)(void *)(start + before);
}

/* Moves the pages themselves, so nothing is copied or faulted in again. */
static header *remap(header *old, size_t length)
{
    if (length <= old->mapped)
        return old;
    header *target = map_aligned(length);
    if (!target)
        return NULL;
    if (mremap(old, old->mapped, length, MREMAP_MAYMOVE | MREMAP_FIXED, target) == MAP_FAILED) {
        munmap(target, length);
        return NULL;
    }
    target->mapped = length;
    return target;
}

static bool multiply(size_t *out, size_t count, size_t size)
{
    return !__builtin_mul_overflow(count, size, out) && *out < SIZE_MAX / 2;
}

static void *allocate(size_t count, size_t item_size, bool zeroed)
{
    size_t size = 0;
    if (!multiply(&size, count, item_size) || !charge(size))
        return NULL;
    size_t mapped = size >= MAP_FROM ? whole_pages(size) : 0;
    header *block = NULL;
    if (mapped)
        block = map_aligned(mapped);
    else
        block = zeroed ? calloc(1, sizeof *block + size) : malloc(sizeof *block + size);
    if (!block) {
        in_use -= size;
        return NULL;
    }
    *block = (header){size, mapped};
    return block + 1;
}

void *fr_alloc(size_t count, size_t size)
{
    return allocate(count, size, false);
}

void *fr_alloc_zero(size_t count, size_t size)
{
    return allocate(count, size, true);
}

void *fr_realloc(void *block, size_t count, size_t size)
{
    size_t wanted = 0;
    if (!block || !multiply(&wanted, count, size))
        return fr_alloc(count, size);
    header *old = (header *)block - 1;
    if (wanted <= old->size)
        return block;
    if (!old->mapped && wanted >= MAP_FROM) {
        void *moved = fr_alloc(count, size);
        if (moved) {
            memcpy(moved, block, old->size);
            fr_free(block);
        }
        return moved;
    }
    size_t more = wanted - old->size;
    if (!charge(more))
        return NULL;
    header *grown = old->mapped ? remap(old, whole_pages(wanted)) : realloc(old, sizeof *old + wanted);
    if (!grown) {
        in_use -= more;
        return NULL;
    }
    grown->size = wanted;
    return grown + 1;
}

void fr_free(void *block)
{
    if (!block)
        return;
    header *start = (header *)block - 1;
    in_use -= start->size;
    if (start->mapped)
        munmap(start, start->mapped);
    else
        free(start);
}
