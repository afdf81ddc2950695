#include "read/perfdata/frame_pointers.h"

#include "base/tables/map.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "symbols/names/modules.h"

/* Even a well-built program loses a few chains in the dynamic loader and in libc. */
enum { FEWEST_BROKEN = 20 };
enum { LOOK_AHEAD = 16 };
#define MANY_BROKEN 0.2

typedef enum { NOT_YET_KNOWN, ROOT, KERNEL, INLINED, NOWHERE, CODE } frame_class;

typedef struct {
    const fr_profile *profile;
    uint8_t *classes; /* for each frame */
    bool has_chains[FR_MAX_METRICS];
    uint64_t in_user_code, broken;
    fr_map broken_in; /* by the module of the leaf */
} tally;

static frame_class classify(const fr_profile *profile, uint32_t id)
{
    static const char *const data[] = {"[unknown]", "[stack*", "[heap]", "//anon"};
    fr_frame_text frame = fr_profile_frame(profile, id);
    if (frame.kind == FR_KIND_PROCESS || frame.kind == FR_KIND_INLINED)
        return frame.kind == FR_KIND_PROCESS ? ROOT : INLINED;
    if (frame.kind == FR_KIND_KERNEL || fr_is_kernel_module(frame.module))
        return KERNEL;
    bool is_unnamed = frame.symbol.size == 0 || fr_str_starts(frame.symbol, "0x");
    return is_unnamed && (frame.module.size == 0 || FR_MATCHES(frame.module, data)) ? NOWHERE : CODE;
}

static frame_class class_of(tally *sums, uint32_t node)
{
    uint32_t frame = sums->profile->nodes.at[node].frame;
    if (node != 0 && sums->classes[frame] == NOT_YET_KNOWN)
        sums->classes[frame] = (uint8_t)classify(sums->profile, frame);
    return node == 0 ? ROOT : sums->classes[frame];
}

static bool has_chain(tally *sums, uint32_t node)
{
    while (class_of(sums, node) == INLINED)
        node = sums->profile->nodes.at[node].parent;
    return class_of(sums, sums->profile->nodes.at[node].parent) != ROOT;
}

static fr_status count_row(tally *sums, const fr_row *row)
{
    const fr_node *nodes = sums->profile->nodes.at;
    uint32_t leaf = row->node;
    while (class_of(sums, leaf) == KERNEL || class_of(sums, leaf) == INLINED)
        leaf = nodes[leaf].parent;
    /* A leaf that lies nowhere shows that mappings are missing, and says nothing of its callers. */
    if (class_of(sums, leaf) != CODE)
        return FR_OK;
    sums->in_user_code += row->count;
    frame_class caller = class_of(sums, nodes[leaf].parent);
    if (caller != ROOT && caller != NOWHERE)
        return FR_OK;
    sums->broken += row->count;
    uint32_t module = sums->profile->frames.at[nodes[leaf].frame].module;
    uint32_t before = fr_map_get(&sums->broken_in, module);
    return fr_map_set(&sums->broken_in, module,
                      (uint32_t)FR_MIN((before == FR_NONE ? 0 : before) + row->count, INT32_MAX));
}

static fr_status advise(fr_reader *reader, const tally *sums)
{
    fr_str worst = {0};
    uint32_t most = 0;
    for (size_t i = 0; i < sums->broken_in.entries.count; i++) {
        const fr_map_entry *entry = &sums->broken_in.entries.at[i];
        fr_str name = fr_module_short(fr_profile_string(reader->profile, (uint32_t)entry->key));
        if (entry->value > most || (entry->value == most && fr_str_compare(name, worst) < 0)) {
            most = entry->value;
            worst = name;
        }
    }
    return fr_reader_advise(reader,
                            "%s of the call chains break off at their first function%s%.*s, because the code "
                            "was built without frame pointers; build it and its libraries with "
                            "-fno-omit-frame-pointer, or record with `perf record --call-graph dwarf`",
                            fr_figure_percent((double)sums->broken / (double)sums->in_user_code).text,
                            worst.size > 0 ? ", most often in " : "", FR_STR_ARG(worst));
}

fr_status fr_perf_advise_on_frame_pointers(fr_reader *reader, size_t first_row)
{
    const fr_profile *profile = reader->profile;
    tally sums = {profile};
    fr_status status = FR_ARENA_NEW(&reader->arena, sums.classes, profile->frames.count);
    for (size_t i = first_row; i < profile->rows.count && status == FR_OK; i++) {
        const fr_row *row = &profile->rows.at[i];
        sums.has_chains[row->metric] = sums.has_chains[row->metric] || has_chain(&sums, row->node);
    }
    for (size_t i = first_row; i < profile->rows.count && status == FR_OK; i++) {
        __builtin_prefetch(
            &profile->nodes.at[profile->rows.at[FR_MIN(i + LOOK_AHEAD, profile->rows.count - 1)].node]);
        if (sums.has_chains[profile->rows.at[i].metric])
            status = count_row(&sums, &profile->rows.at[i]);
    }
    if (status == FR_OK && sums.broken >= FEWEST_BROKEN &&
        (double)sums.broken > MANY_BROKEN * (double)sums.in_user_code)
        status = advise(reader, &sums);
    fr_map_free(&sums.broken_in);
    return status;
}
