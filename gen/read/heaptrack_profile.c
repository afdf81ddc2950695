/* Adds up heaptrack's entries, stack by stack, into the profile's costs, sizes, chart and growth. */
#include "read/heaptrack.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "read/heap_suppress.h"

enum { LOOK_AHEAD = 24, SIZE_CLASSES = 64 };

typedef struct {
    fr_heaptrack *dump;
    fr_heaptrack_matches matches;
    fr_keyed *by_node;  /* the entries */
    uint32_t *stack_of; /* for each entry */
    fr_heap_stacks stacks;
    uint64_t suppressed_bytes;
    fr_size_bin bins[SIZE_CLASSES]; /* of the stack that is being added */
    uint64_t used_bins;             /* a bit for each */
} publisher;

static fr_status sort_entries(publisher *p)
{
    fr_heaptrack *dump = p->dump;
    FR_TRY(FR_NEW(p->by_node, dump->entries.count));
    for (uint32_t i = 0; i < dump->entries.count; i++)
        p->by_node[i] = (fr_keyed){dump->tree.nodes.at[dump->entries.at[i].trace], i};
    fr_heaptrack_tree_free(&dump->tree);
    return fr_sort_keyed(p->by_node, dump->entries.count);
}

static fr_status add_entry(publisher *p, uint64_t *costs, fr_keyed keyed)
{
    fr_reader *reader = p->dump->reader;
    const fr_heaptrack_entry *entry = &p->dump->entries.at[keyed.id];
    bool changed_since_peak = entry->peak_seen == p->dump->totals.peak_bytes;
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(entry->allocations, entry->size, &bytes) ||
        !fr_add_checked(&costs[FR_HEAP_ALLOCATED], bytes))
        return FR_READER_FAIL(reader, "the bytes allocated pass 64 bits; the file is damaged");
    costs[FR_HEAP_ALLOCATIONS] += entry->allocations;
    costs[FR_HEAP_TEMPORARY] += entry->temporary;
    costs[FR_HEAP_PEAK] += (changed_since_peak ? entry->live_at_peak : entry->live) * entry->size;
    costs[FR_HEAP_LEAKED] += entry->live * entry->size;
    p->stack_of[keyed.id] = (uint32_t)p->stacks.list.count;
    uint32_t size_class = fr_heap_size_class(entry->size);
    p->bins[size_class].count += entry->allocations;
    p->bins[size_class].bytes += bytes;
    p->used_bins |= (uint64_t)(entry->allocations > 0) << size_class;
    return FR_OK;
}

static fr_status add_bins(publisher *p, uint32_t node)
{
    for (; p->used_bins; p->used_bins &= p->used_bins - 1) {
        uint32_t size_class = (uint32_t)__builtin_ctzll(p->used_bins);
        fr_size_bin bin = {p->dump->reader->run, node, size_class, p->bins[size_class].count,
                           p->bins[size_class].bytes};
        p->bins[size_class] = (fr_size_bin){0};
        FR_TRY(fr_profile_add_size_bin(p->dump->reader->profile, bin));
    }
    return FR_OK;
}

static fr_status add_costs(publisher *p)
{
    size_t count = p->dump->entries.count;
    FR_TRY(FR_NEW(p->stack_of, count));
    for (fr_heap_metric metric = 0; metric < FR_HEAP_GROWTH; metric++)
        FR_TRY(fr_heap_declare(&p->dump->sink, metric));
    for (size_t i = 0; i < count;) {
        uint32_t node = (uint32_t)p->by_node[i].key;
        uint64_t costs[FR_HEAP_GROWTH] = {0};
        for (; i < count && p->by_node[i].key == node; i++) {
            __builtin_prefetch(&p->dump->entries.at[p->by_node[FR_MIN(i + LOOK_AHEAD, count - 1)].id]);
            FR_TRY(add_entry(p, costs, p->by_node[i]));
        }
        if (costs[FR_HEAP_LEAKED] > 0 &&
            fr_heaptrack_is_suppressed(&p->matches, p->dump->reader->profile, node)) {
            p->suppressed_bytes += costs[FR_HEAP_LEAKED];
            costs[FR_HEAP_LEAKED] = 0;
        }
        FR_TRY(add_bins(p, node));
        for (fr_heap_metric metric = 0; metric < FR_HEAP_GROWTH; metric++)
            FR_TRY(fr_heap_add_cost(&p->dump->sink, node, metric, costs[metric]));
        FR_TRY(FR_PUSH(p->stacks.list, (fr_heap_stack){.node = node, .peak_bytes = costs[FR_HEAP_PEAK]}));
    }
    fr_free(p->dump->entries.at);
    fr_free(p->by_node);
    p->dump->entries.at = NULL;
    p->by_node = NULL;
    return FR_OK;
}

/* The chart adds only heap points, and growth a metric and its rows, so they can run side by side. */
static fr_status add_from_history(void *context, size_t task)
{
    publisher *p = context;
    return (task == 0 ? fr_history_add_growth : fr_history_add_chart)(&p->dump->history, &p->stacks,
                                                                      &p->dump->sink);
}

static fr_status publish(publisher *p)
{
    fr_heaptrack *dump = p->dump;
    fr_free(dump->changed.at);
    dump->changed.at = NULL;
    FR_TRY(sort_entries(p));
    FR_TRY(fr_heaptrack_match_frames(&p->matches, dump));
    FR_TRY(add_costs(p));
    for (size_t i = 0; i < dump->history.changes.count; i++)
        dump->history.changes.at[i].owner = p->stack_of[dump->history.changes.at[i].owner];
    p->stacks.peak_time = dump->peak_ns;
    FR_TRY(fr_heap_find_sites(&p->stacks, dump->reader->profile));
    FR_TRY(fr_parallel_for(dump->reader->options->jobs, 2, add_from_history, p));
    return fr_suppressions_advise(dump->reader, p->suppressed_bytes,
                                  !dump->reader->options->heap.no_suppressions);
}

fr_status fr_heaptrack_publish(fr_heaptrack *dump)
{
    publisher p = {.dump = dump};
    fr_status status = publish(&p);
    fr_free(p.matches.frames);
    fr_free(p.matches.nodes);
    fr_free(p.by_node);
    fr_free(p.stack_of);
    fr_free(p.stacks.list.at);
    return status;
}
