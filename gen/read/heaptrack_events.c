/* Counting heaptrack's allocations and frees, of which there are tens of millions. There is no branch on
 * which of the two an event is, since that cannot be predicted. */
#include "read/heaptrack.h"

#include <inttypes.h>

/* Far above any address space. With FR_HEAP_MAX_BYTES it keeps every sum from wrapping. */
#define MAX_SIZE ((uint64_t)1 << 56)

enum {
    /* The clock counts milliseconds, so these never meet one of its readings, or each other. */
    PEAK_DELAY_NS = 500 * 1000,
    LAST_EVENTS_DELAY_NS = 900 * 1000
};

/* Reads one to seven lower-case hex digits that `stop` follows. Gives what comes after that, or NULL. */
static inline const char *take_hex(uint64_t *value, const char *at, char stop)
{
    uint64_t word = fr_load_text_word(at);
    uint64_t stops = word ^ FR_EVERY_BYTE(stop);
    stops = (stops - FR_EVERY_BYTE(1)) & ~stops & FR_EVERY_BYTE(0x80);
    if (stops == 0 || (stops & 0x80))
        return NULL;
    unsigned bits = (unsigned)__builtin_ctzll(stops) - 7;
    uint64_t text = word << (64 - bits) | FR_EVERY_BYTE('0') >> bits;
    uint64_t digits = FR_HEX_DIGITS(text);
    if (FR_HEX_TEXT(digits) != text)
        return NULL;
    digits = (digits << 4 | digits >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits << 8 | digits >> 16) & 0x0000FFFF0000FFFFU;
    *value = (uint32_t)(digits << 16 | digits >> 32);
    return at + bits / 8 + 1;
}

static inline bool can_count(const fr_heaptrack_totals *totals, const fr_heaptrack_entry *entry,
                             uint64_t is_free)
{
    return entry->live >= is_free && totals->live_bytes < FR_HEAP_MAX_BYTES;
}

/* `changed` has room for every entry. */
static inline void count_event(fr_heaptrack *dump, fr_heaptrack_totals *totals, fr_heaptrack_entry *entry,
                               uint64_t id, uint64_t is_free)
{
    uint64_t live = entry->live;
    uint64_t step = 1 - 2 * is_free;
    if (!entry->changed) {
        entry->changed = true;
        dump->changed.at[dump->changed.count++] = (fr_heaptrack_before){live, (uint32_t)id};
    }
    uint64_t peak_moved = -(uint64_t)(entry->peak_seen != totals->peak_bytes);
    entry->live_at_peak ^= (entry->live_at_peak ^ live) & peak_moved;
    entry->peak_seen = totals->peak_bytes;
    entry->live = live + step;
    entry->allocations += 1 - is_free;
    /* As in heaptrack, "none" is 0, so a free of entry 0 after another free is counted too. */
    entry->temporary += is_free & (totals->last_entry == id);
    totals->last_entry = id & (is_free - 1);
    totals->live_bytes += step * entry->size;
    totals->peak_bytes = FR_MAX(totals->peak_bytes, totals->live_bytes);
}

/* The usual `t` and `a` lines. One that is wrong, or needs a table to grow, is left for the general way. */
static __attribute__((noinline)) bool read_definition(fr_heaptrack *dump, const char *line)
{
    uint64_t first = 0;
    uint64_t trace = 0;
    if ((line[0] != 't' && line[0] != 'a') || line[1] != ' ')
        return false;
    const char *at = take_hex(&first, line + 2, ' ');
    if (!at || !take_hex(&trace, at, '\n') || trace >= dump->trace_count)
        return false;
    if (line[0] == 'a') {
        if (dump->entries.count >= FR_MIN(dump->entries.capacity, dump->changed.capacity))
            return false;
        dump->entries.at[dump->entries.count++] =
            (fr_heaptrack_entry){.size = first, .trace = (uint32_t)trace};
        return true;
    }
    if (first >= dump->ips.count || dump->traces.count == dump->traces.capacity)
        return false;
    dump->traces.at[dump->traces.count++] = (fr_heaptrack_trace){(uint32_t)first, (uint32_t)trace};
    dump->trace_count++;
    return true;
}

static const uint32_t *count_events(fr_heaptrack *dump, const uint32_t *event)
{
    fr_heaptrack_entry *entries = dump->entries.at;
    size_t entry_count = FR_MIN(dump->entries.count, FR_NOT_AN_EVENT / 2);
    fr_heaptrack_totals totals = dump->totals;
    for (;; event++) {
        uint64_t id = *event / 2;
        uint64_t is_free = *event % 2;
        if (id >= entry_count || !can_count(&totals, &entries[id], is_free))
            break;
        __builtin_prefetch(&entries[FR_MIN(event[FR_SCAN_SLACK / 2] / 2, entry_count)]);
        count_event(dump, &totals, &entries[id], id, is_free);
    }
    dump->totals = totals;
    return event;
}

size_t fr_heaptrack_read_run(fr_heaptrack *dump, const fr_heaptrack_lines *lines, size_t from)
{
    if (dump->version == 0 || dump->in_command)
        return from;
    size_t at = from;
    for (;; at++) {
        if (lines->events[at] != FR_NOT_AN_EVENT)
            at = (size_t)(count_events(dump, lines->events + at) - lines->events);
        if (at == lines->count || !read_definition(dump, lines->text + lines->starts[at]))
            break;
    }
    dump->reader->line += at - from;
    return at;
}

fr_status fr_heaptrack_add_entry(fr_heaptrack *dump, uint64_t size, uint64_t trace)
{
    if (trace >= dump->trace_count)
        return FR_READER_FAIL(dump->reader, "trace %" PRIx64 " is not defined; the file has lost lines",
                              trace);
    if (size > MAX_SIZE)
        return FR_READER_FAIL(dump->reader, "no allocation can be this large; the file is damaged");
    FR_TRY(FR_RESERVE(dump->changed, dump->entries.count + 1));
    return FR_PUSH(dump->entries, (fr_heaptrack_entry){.size = size, .trace = (uint32_t)trace});
}

fr_status fr_heaptrack_count(fr_heaptrack *dump, uint64_t entry, bool is_free)
{
    /* If the very next one is missing, a definition was lost, and every later number means another entry. */
    if (entry == dump->entries.count && !is_free)
        return FR_READER_FAIL(dump->reader,
                              "allocation entry %" PRIx64 " is not defined; the file has lost lines", entry);
    if (entry >= dump->entries.count)
        return fr_reader_warn(dump->reader, "skipped %s whose entry is out of range",
                              is_free ? "a free" : "an allocation");
    if (dump->totals.live_bytes >= FR_HEAP_MAX_BYTES)
        return FR_READER_FAIL(dump->reader, "no heap can be this large; the file is damaged");
    if (!can_count(&dump->totals, &dump->entries.at[entry], is_free))
        return fr_reader_warn(dump->reader, "skipped a free without its allocation");
    count_event(dump, &dump->totals, &dump->entries.at[entry], entry, is_free);
    return FR_OK;
}

static fr_status find_entry(fr_heaptrack *dump, uint32_t *entry, uint64_t size, uint64_t trace)
{
    uint32_t size_id = fr_map_get(&dump->sizes, size);
    if (size_id == FR_NONE) {
        size_id = (uint32_t)dump->sizes.entries.count;
        FR_TRY(fr_map_set(&dump->sizes, size, size_id));
    }
    uint64_t key = fr_key_of(size_id, (uint32_t)FR_MIN(trace, FR_NONE));
    *entry = fr_map_get(&dump->entry_of, key);
    if (*entry != FR_NONE)
        return FR_OK;
    *entry = (uint32_t)dump->entries.count;
    FR_TRY(fr_heaptrack_add_entry(dump, size, trace));
    return fr_map_set(&dump->entry_of, key, *entry);
}

fr_status fr_heaptrack_allocate_pointer(fr_heaptrack *dump, uint64_t size, uint64_t trace, uint64_t pointer)
{
    uint32_t entry = 0;
    FR_TRY(find_entry(dump, &entry, size, trace));
    FR_TRY(fr_map_set(&dump->pointers, pointer, entry));
    dump->last_pointer = pointer;
    return fr_heaptrack_count(dump, entry, false);
}

fr_status fr_heaptrack_free_pointer(fr_heaptrack *dump, uint64_t pointer)
{
    uint32_t entry = fr_map_get(&dump->pointers, pointer);
    if (entry == FR_NONE)
        return FR_OK; /* allocated before heaptrack began to watch */
    dump->totals.last_entry = pointer == dump->last_pointer ? entry : FR_NONE;
    dump->last_pointer = 0;
    FR_TRY(fr_map_set(&dump->pointers, pointer, FR_NONE));
    return fr_heaptrack_count(dump, entry, true);
}

static void date_peak(fr_heaptrack *dump)
{
    if (dump->totals.peak_bytes != dump->dated_peak_bytes)
        dump->peak_ns = dump->now_ns + PEAK_DELAY_NS;
    dump->dated_peak_bytes = dump->totals.peak_bytes;
}

static fr_status mark(fr_heaptrack *dump, uint64_t time_ns)
{
    for (size_t i = 0; i < dump->changed.count; i++) {
        fr_heaptrack_before before = dump->changed.at[i];
        fr_heaptrack_entry *entry = &dump->entries.at[before.entry];
        entry->changed = false;
        FR_TRY(
            fr_history_change(&dump->history, before.entry,
                              (int64_t)(entry->live * entry->size) - (int64_t)(before.live * entry->size)));
    }
    dump->changed.count = 0;
    return fr_history_mark(&dump->history, time_ns, dump->entries.count);
}

fr_status fr_heaptrack_set_clock(fr_heaptrack *dump, uint64_t time_ns)
{
    date_peak(dump);
    dump->now_ns = FR_MAX(dump->now_ns, time_ns);
    return fr_history_is_due(&dump->history, dump->now_ns) ? mark(dump, dump->now_ns) : FR_OK;
}

fr_status fr_heaptrack_end_events(fr_heaptrack *dump)
{
    date_peak(dump);
    return mark(dump, dump->now_ns + (dump->changed.count ? LAST_EVENTS_DELAY_NS : 0));
}
