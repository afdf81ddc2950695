/* From a heaptrack dump's tables to the profile: ips become frames, traces nodes, and entries costs. */
#include "read/heaptrack.h"

#include "base/sort.h"
#include "read/heap_suppress.h"

/* Leaks of glibc and GLib that heaptrack hides. */
static const char *const built_in_suppressions[] = {
    "__nss_module_allocate", "__gconv_read_conf",  "__new_exitfn", "tzset_internal",
    "dl_open_worker",        "g_main_context_new", "g_thread_self"};

enum { LOOK_AHEAD = 24, SIZE_CLASSES = 64 };

/* An ip's frames, outermost first. */
typedef struct {
    uint32_t first, count;
    bool suppressed;
} frame_run;

typedef struct {
    fr_heaptrack *dump;
    fr_heap_sink sink;
    bool *string_suppressed;
    frame_run *runs;
    fr_u32s frames;
    fr_keyed *by_node;  /* the entries; the key is a node, doubled, plus 1 if its leaks are suppressed */
    uint32_t *stack_of; /* for each entry */
    fr_heap_stacks stacks;
    uint64_t suppressed_bytes;
    fr_size_bin bins[SIZE_CLASSES]; /* of the stack that is being added */
    uint64_t used_bins;             /* a bit for each */
} publisher;

static bool is_suppressed(const fr_heaptrack *dump, fr_str text)
{
    const fr_heap_options *options = &dump->reader->options->heap;
    if (fr_suppressions_match(&options->suppressions, text))
        return true;
    if (options->no_suppressions)
        return false;
    for (size_t i = 0; i < FR_LENGTH(built_in_suppressions); i++)
        if (fr_str_has(text, built_in_suppressions[i]))
            return true;
    return fr_suppressions_match(&dump->suppressions, text);
}

static fr_status add_ip_frames(publisher *p, frame_run *run, const fr_heaptrack_ip *ip)
{
    const fr_str *strings = p->dump->strings.at;
    *run = (frame_run){(uint32_t)p->frames.count, 0, p->string_suppressed[ip->module]};
    for (uint32_t i = ip->part_count; i-- > 0;) {
        fr_heaptrack_part part = p->dump->parts.at[ip->first_part + i];
        fr_frame_text frame = {strings[part.function],
                               strings[ip->module],
                               strings[part.file],
                               part.line,
                               .kind = i + 1 < ip->part_count ? FR_KIND_INLINED : FR_KIND_UNKNOWN,
                               .style = FR_STYLE_SYMBOL};
        uint32_t id = 0;
        if (fr_heap_is_operator_new(frame.symbol))
            continue;
        FR_TRY(frame.symbol.size > 0 ? fr_heap_add_frame(&p->sink, &id, frame)
                                     : fr_heap_add_unknown(&p->sink, &id, frame.module, ip->address));
        FR_TRY(FR_PUSH(p->frames, id));
        run->count++;
        run->suppressed |= p->string_suppressed[part.function] || p->string_suppressed[part.file];
    }
    return FR_OK;
}

static fr_status add_frames(publisher *p)
{
    const fr_heaptrack *dump = p->dump;
    FR_TRY(FR_NEW(p->string_suppressed, dump->strings.count));
    FR_TRY(FR_NEW(p->runs, dump->ips.count));
    FR_TRY(FR_RESERVE(p->frames, dump->parts.count));
    for (size_t i = 1; i < dump->strings.count; i++)
        p->string_suppressed[i] = is_suppressed(dump, dump->strings.at[i]);
    for (size_t i = 0; i < dump->ips.count; i++)
        FR_TRY(add_ip_frames(p, &p->runs[i], &dump->ips.at[i]));
    return FR_OK;
}

/* There are millions of traces, so each is overwritten with its result: `parent` with its node, and `ip` with
 * whether it is suppressed. A trace comes after its parent. */
static fr_status add_nodes(publisher *p)
{
    fr_heaptrack *dump = p->dump;
    fr_heaptrack_trace *traces = dump->traces.at;
    for (size_t i = 1; i < dump->traces.count; i++) {
        frame_run run = p->runs[traces[i].ip];
        __builtin_prefetch(&traces[traces[FR_MIN(i + LOOK_AHEAD, dump->traces.count - 1)].parent]);
        traces[i] = traces[traces[i].parent];
        traces[i].ip |= run.suppressed;
        FR_TRY(fr_profile_add_path(dump->reader->profile, &traces[i].parent, p->frames.at + run.first,
                                   run.count));
    }
    FR_TRY(FR_NEW(p->by_node, dump->entries.count));
    for (uint32_t i = 0; i < dump->entries.count; i++) {
        fr_heaptrack_trace result = traces[dump->entries.at[i].trace];
        p->by_node[i] = (fr_keyed){2 * (uint64_t)result.parent + result.ip, i};
    }
    fr_free(dump->traces.at);
    dump->traces.at = NULL;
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
    *(keyed.key & 1 ? &p->suppressed_bytes : &costs[FR_HEAP_LEAKED]) += entry->live * entry->size;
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
        FR_TRY(fr_heap_declare(&p->sink, metric));
    for (size_t i = 0; i < count;) {
        uint32_t node = (uint32_t)(p->by_node[i].key / 2);
        uint64_t costs[FR_HEAP_GROWTH] = {0};
        for (; i < count && p->by_node[i].key / 2 == node; i++) {
            __builtin_prefetch(&p->dump->entries.at[p->by_node[FR_MIN(i + LOOK_AHEAD, count - 1)].id]);
            FR_TRY(add_entry(p, costs, p->by_node[i]));
        }
        FR_TRY(add_bins(p, node));
        for (fr_heap_metric metric = 0; metric < FR_HEAP_GROWTH; metric++)
            FR_TRY(fr_heap_add_cost(&p->sink, node, metric, costs[metric]));
        FR_TRY(FR_PUSH(p->stacks.list, (fr_heap_stack){.node = node, .peak_bytes = costs[FR_HEAP_PEAK]}));
    }
    fr_free(p->dump->entries.at);
    fr_free(p->by_node);
    p->dump->entries.at = NULL;
    p->by_node = NULL;
    return FR_OK;
}

static fr_status publish(publisher *p)
{
    fr_heaptrack *dump = p->dump;
    fr_free(dump->changed.at);
    dump->changed.at = NULL;
    FR_TRY(fr_heap_sink_open(&p->sink, dump->reader));
    FR_TRY(add_frames(p));
    FR_TRY(add_nodes(p));
    FR_TRY(add_costs(p));
    for (size_t i = 0; i < dump->history.changes.count; i++)
        dump->history.changes.at[i].owner = p->stack_of[dump->history.changes.at[i].owner];
    p->stacks.peak_time = dump->peak_ns;
    FR_TRY(fr_heap_find_sites(&p->stacks, dump->reader->profile));
    FR_TRY(fr_history_add_chart(&dump->history, &p->stacks, &p->sink));
    FR_TRY(fr_history_add_growth(&dump->history, &p->stacks, &p->sink));
    return fr_suppressions_advise(dump->reader, p->suppressed_bytes,
                                  !dump->reader->options->heap.no_suppressions);
}

fr_status fr_heaptrack_publish(fr_heaptrack *dump)
{
    publisher p = {.dump = dump};
    fr_status status = publish(&p);
    fr_heap_sink_free(&p.sink);
    fr_free(p.string_suppressed);
    fr_free(p.runs);
    fr_free(p.frames.at);
    fr_free(p.by_node);
    fr_free(p.stack_of);
    fr_free(p.stacks.list.at);
    return status;
}
