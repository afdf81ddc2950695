#include "read/perfdata/addresses/places.h"

#ifdef FR_HAVE_ELFUTILS

#include "base/parallel.h"
#include "base/sort.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_PLACES = 100000000, MAX_PARTS = 1000 };

/* The new places of the modules that have one owner. */
typedef struct {
    const fr_keyed *places; /* by offset */
    size_t count;
    fr_elf_frames texts; /* until they are in the profile, a place's first_frame counts in these */
    fr_arena arena;
} group;

typedef struct {
    fr_places *places;
    fr_modules *modules;
    const fr_read_options *options;
    FR_VEC(fr_keyed) order;
    FR_VEC(group) groups;
} namer;

fr_status fr_places_add(fr_places *places, uint32_t *id, uint32_t module, uint64_t offset, fr_place_role role)
{
    const fr_modules *modules = places->tasks->modules;
    const fr_read_options *options = modules->recording->reader->options;
    /* A program without frame pointers gives any number of addresses that lie nowhere. */
    if (modules->list.at[module].kind == FR_CODE_NONE && !options->addresses && !modules->given_maps)
        offset = 0;
    uint64_t hash = fr_hash_pair(offset, fr_key_of(module, role));
    for (fr_probe probe = fr_index_probe(&places->index, hash); fr_index_next(&places->index, &probe, id);) {
        const fr_place *place = &places->list.at[*id];
        if (place->offset == offset && place->module == module && place->role == role)
            return FR_OK;
    }
    *id = (uint32_t)places->list.count;
    if (*id == MAX_PLACES) {
        modules->recording->reader->profile->limit = "it has more than 100,000,000 distinct addresses";
        return FR_OVER_LIMIT;
    }
    FR_TRY(FR_PUSH(places->list, (fr_place){offset, module, (uint8_t)role}));
    return fr_index_add(&places->index, hash, *id);
}

static bool is_return(const fr_place *place)
{
    return place->role == FR_PLACE_RETURN || place->role == FR_PLACE_LINK ||
           place->role == FR_PLACE_UNWOUND_RETURN;
}

/* Without a build id, the file is taken for another build if most return addresses follow no call. A chain
 * that has gone astray picks up pointers to functions and to constants, so those count for neither. */
static fr_status weigh_evidence(fr_module *module, const fr_place *place)
{
    uint64_t address = fr_elf_address_of(module->elf, place->offset);
    fr_elf_symbol symbol;
    FR_TRY(fr_elf_find_symbol(module->elf, &symbol, address));
    if (!is_return(place))
        module->evidence -= address == 0;
    else if (fr_elf_follows_call(module->elf, address))
        module->evidence++;
    else
        module->evidence -= place->role != FR_PLACE_LINK && symbol.start != 0 && symbol.start != address;
    return FR_OK;
}

/* `perf script` shows inlined functions only where it unwinds, and names a return address as it stands, which
 * is in the next function after a call that never returns. */
static fr_status name_in_file(const namer *n, fr_elf_frames *texts, fr_place *place, fr_elf *elf)
{
    bool as_perf = n->options->verbatim;
    bool is_unwound = place->role == FR_PLACE_UNWOUND || place->role == FR_PLACE_UNWOUND_RETURN;
    place->address = place->role >= FR_PLACE_CALL ? place->offset : fr_elf_address_of(elf, place->offset);
    if (place->address == 0)
        return FR_OK;
    bool is_after_call = place->role == FR_PLACE_CALL || place->role == FR_PLACE_UNWOUND_RETURN ||
                         (is_return(place) && !as_perf && fr_elf_follows_call(elf, place->address));
    place->address -= is_after_call;
    if (place->role == FR_PLACE_LEAF || (place->role == FR_PLACE_RETURN && is_after_call))
        FR_TRY(fr_elf_lacks_frame(elf, &place->lacks_frame, place->address));
    if (place->lacks_frame) {
        fr_elf_symbol function;
        FR_TRY(fr_elf_find_symbol(elf, &function, place->address));
        place->into_function = function.start ? (uint32_t)(place->address - function.start) : 0;
    }
    fr_elf_naming naming = {is_unwound || (!as_perf && place->role != FR_PLACE_FUNCTION), is_unwound};

    FR_TRY(fr_elf_name_address(elf, texts, place->address, naming));
    if (place->role == FR_PLACE_FUNCTION && texts->count > place->first_frame)
        texts->at[place->first_frame].at_line = 0;
    return FR_OK;
}

static fr_frame_text name_elsewhere(const namer *n, const fr_place *place, const fr_module *module)
{
    fr_frame_text text = {.module = module->name, .style = FR_STYLE_SYMBOL};
    if (module->kind == FR_CODE_KERNEL || module->kind == FR_CODE_KERNEL_MODULES) {
        text.symbol = fr_kernel_symbols_find(&module->symbols, &text.module, place->offset);
        if (text.symbol.size == 0 && n->modules->kernel.anchor_address == 0)
            text.module = n->modules->list.at[FR_UNMAPPED].name; /* as perf has it when it saw no kernel */
    } else if (module->kind == FR_CODE_KERNEL_FUNCTION) {
        text.symbol = module->name;
        text.module = FR_STR("[kernel.kallsyms]");
    } else if (module->kind == FR_CODE_JITDUMP) {
        fr_jitdump_name(&module->dump, &text, place->offset - (is_return(place) && place->offset > 0));
    } else if (module->kind != FR_CODE_FILE) {
        text.symbol = fr_perf_map_find(module->map, module->name, place->offset);
        if (text.symbol.size == 0) {
            text.symbol = fr_perf_map_find(n->modules->given_maps, module->name, place->offset);
            text.kind = text.symbol.size > 0 ? FR_KIND_JIT : FR_KIND_UNKNOWN;
        }
    }
    return text;
}

/* A JIT's symbol a->b is more than one frame. */
static fr_status add_parts(fr_elf_frames *texts, fr_frame_text text)
{
    fr_str parts = text.symbol;
    bool more = true;
    for (size_t i = 0; more && i < MAX_PARTS; i++) {
        more = fr_symbol_next_part(&text.symbol, &parts);
        FR_TRY(FR_PUSH(*texts, text));
        text.style = FR_STYLE_INLINE_PART;
        text.kind = FR_KIND_INLINED;
    }
    return FR_OK;
}

static fr_status name_place(const namer *n, group *g, fr_place *place)
{
    fr_module *module = &n->modules->list.at[place->module];
    if (module->finding == FR_ELF_UNCHECKED)
        module->finding = module->evidence < 0 ? FR_ELF_OTHER_BUILD : FR_ELF_CHECKED;
    place->first_frame = (uint32_t)g->texts.count;
    if (fr_module_elf(module))
        FR_TRY(name_in_file(n, &g->texts, place, module->elf));
    for (size_t i = place->first_frame; i < g->texts.count; i++)
        g->texts.at[i].module = module->name;
    if (g->texts.count == place->first_frame) {
        fr_frame_text text = name_elsewhere(n, place, module);
        module->shows_unnamed |= text.symbol.size == 0 && place->role != FR_PLACE_LINK;
        if (text.symbol.size == 0 && n->options->addresses) {
            char address[sizeof "0xffffffffffffffff"];
            (void)snprintf(address, sizeof address, "0x%" PRIx64,
                           place->offset - (place->role == FR_PLACE_UNWOUND_RETURN));
            FR_TRY(fr_arena_copy(&g->arena, &text.symbol, fr_str_of(address)));
        }
        FR_TRY(add_parts(&g->texts, text));
    }
    place->frame_count = (uint32_t)g->texts.count - place->first_frame;
    return FR_OK;
}

static fr_status name_group(void *context, size_t number)
{
    const namer *n = context;
    group *g = &n->groups.at[number];
    for (size_t i = 0; i < g->count; i++) {
        const fr_place *place = &n->places->list.at[g->places[i].id];
        FR_TRY(fr_modules_load(n->modules, place->module));
        if (n->modules->list.at[place->module].finding == FR_ELF_UNCHECKED)
            FR_TRY(weigh_evidence(&n->modules->list.at[place->module], place));
    }
    for (size_t i = 0; i < g->count; i++)
        FR_TRY(name_place(n, g, &n->places->list.at[g->places[i].id]));
    return FR_OK;
}

static uint64_t hash_view(uint64_t hash, fr_str text)
{
    return fr_hash_pair(fr_hash_pair(hash, (uintptr_t)text.at), text.size);
}

/* Many places have one frame. Its texts stay where they are while the modules are open, so it is known again
 * by where they lie. Only the names that --addrs makes up do not last. */
static fr_status add_frame(const namer *n, uint32_t *id, const fr_frame_text *text)
{
    uint64_t key = fr_hash_pair(fr_key_of(text->line, text->at_line), fr_key_of(text->kind, text->style));
    key = hash_view(hash_view(hash_view(key, text->symbol), text->module), text->file);
    *id = n->options->addresses ? FR_NONE : fr_map_get(&n->places->frame_of, key);
    if (*id != FR_NONE)
        return FR_OK;
    FR_TRY(fr_profile_add_frame(n->modules->recording->reader->profile, id, text));
    return fr_map_set(&n->places->frame_of, key, *id);
}

static fr_status add_frames(const namer *n, const group *g)
{
    fr_u32s *frames = &n->places->frames;
    for (size_t i = 0; i < g->count; i++)
        n->places->list.at[g->places[i].id].first_frame += (uint32_t)frames->count;
    FR_TRY(FR_RESERVE(*frames, frames->count + g->texts.count));
    for (size_t i = 0; i < g->texts.count; i++)
        FR_TRY(add_frame(n, &frames->at[frames->count++], &g->texts.at[i]));
    return FR_OK;
}

static fr_status make_groups(namer *n)
{
    const fr_places *places = n->places;
    for (size_t i = places->named_count; i < places->list.count; i++) {
        FR_TRY(fr_modules_open(n->modules, places->list.at[i].module));
        FR_TRY(FR_PUSH(n->order, (fr_keyed){places->list.at[i].offset, (uint32_t)i}));
    }
    FR_TRY(fr_sort_keyed(n->order.at, n->order.count));
    for (size_t i = 0; i < n->order.count; i++)
        n->order.at[i].key = n->modules->list.at[places->list.at[n->order.at[i].id].module].owner;
    FR_TRY(fr_sort_keyed(n->order.at, n->order.count));
    for (size_t i = 0; i < n->order.count; i++) {
        if (i == 0 || n->order.at[i].key != n->order.at[i - 1].key)
            FR_TRY(FR_PUSH(n->groups, (group){&n->order.at[i]}));
        n->groups.at[n->groups.count - 1].count++;
    }
    return FR_OK;
}

fr_status fr_places_name(fr_places *places)
{
    fr_modules *modules = places->tasks->modules;
    namer n = {places, modules, modules->recording->reader->options};
    fr_status status = make_groups(&n) ?: fr_parallel_for(n.options->jobs, n.groups.count, name_group, &n);
    for (size_t i = 0; i < n.groups.count; i++) {
        status = status ?: add_frames(&n, &n.groups.at[i]);
        fr_free(n.groups.at[i].texts.at);
        fr_arena_free(&n.groups.at[i].arena);
    }
    fr_free(n.groups.at);
    fr_free(n.order.at);
    places->named_count = places->list.count;
    return status;
}

void fr_places_free(fr_places *places)
{
    fr_free(places->list.at);
    fr_free(places->frames.at);
    fr_index_free(&places->index);
    fr_map_free(&places->frame_of);
}

#endif
