/* Gives a dump's addresses their frames: from its own table of symbols, else from the mapped files, else as
 * module+0xoffset, which is the same in every run of one build. */
#include "read/heap/dump/dump.h"

#include "base/sort.h"
#include "read/unnamed.h"
#include "symbols/names/spelling/folded.h"

#include <inttypes.h>
#include <stdio.h>

/* A short stack refers to all of an address's frames, so their number must not decide the time taken. */
enum { MAX_INLINED_PARTS = 256 };

typedef struct {
    fr_heap_dump *dump;
    fr_keyed *places; /* that still lack frames, by address */
    size_t place_count;
    fr_keyed *modules; /* by their start */
    FR_VEC(uint64_t) addresses;
    fr_elf_frames found;
} namer;

fr_status fr_dump_add_frame(fr_heap_dump *dump, fr_dump_place *place, const fr_frame_text *text)
{
    /* An inlined "realloc" is more likely a method whose class was not recorded. */
    bool is_entry = text->kind == FR_KIND_INLINED ? fr_is_operator_new(text->symbol)
                                                  : fr_is_allocator_entry(text->symbol);
    fr_dump_frame frame = {0, FR_NONE, fr_is_in_allocator(text), is_entry};
    FR_TRY(fr_heap_add_frame(&dump->sink, &frame.id, *text));
    if (place->frame_count++ == 0)
        place->first_frame = (uint32_t)dump->frames.count;
    return FR_PUSH(dump->frames, frame);
}

/* jeprof joins inlined functions as outer--inner, and may tag each with <its address>. */
static fr_str take_part(fr_str *rest)
{
    size_t end = 0;
    while (end < rest->size && !(fr_str_starts(fr_str_skip(*rest, end), "--") &&
                                 !fr_str_ends(fr_str_take(*rest, end), "operator") &&
                                 !fr_str_ends(fr_str_take(*rest, end), "operator-")))
        end++;
    fr_str part = fr_str_take(*rest, end);
    *rest = fr_str_skip(*rest, end + 2);
    return fr_without_jeprof_marks(part);
}

/* The table lists a stack's first address as it is, and its callers less 1. */
static fr_status name_from_table(fr_heap_dump *dump, fr_dump_place *place, fr_str module)
{
    uint32_t symbol = fr_map_get(&dump->symbol_of, place->address - 1);
    if (symbol == FR_NONE)
        symbol = fr_map_get(&dump->symbol_of, place->address);
    fr_str rest = symbol == FR_NONE ? FR_STR("") : dump->symbols.at[symbol];
    while (rest.size > 0 && place->frame_count < MAX_INLINED_PARTS) {
        fr_frame_text text = {.symbol = take_part(&rest), .module = module, .style = FR_STYLE_SYMBOL};
        text.kind = place->frame_count > 0 ? FR_KIND_INLINED : FR_KIND_UNKNOWN;
        if (text.symbol.size > 0 && !fr_str_starts(text.symbol, "0x") && !fr_str_is(text.symbol, "??"))
            FR_TRY(fr_dump_add_frame(dump, place, &text));
    }
    return FR_OK;
}

static fr_status name_by_address(fr_heap_dump *dump, fr_dump_place *place, uint32_t module_id)
{
    char name[400];
    fr_frame_text text = {.style = FR_STYLE_VERBATIM};
    if (module_id == FR_NONE) {
        (void)snprintf(name, sizeof name, "0x%" PRIx64, place->address);
    } else {
        const fr_dump_module *module = &dump->modules.at[module_id];
        text.module = module->path;
        (void)snprintf(name, sizeof name, "%.*s+0x%" PRIx64, FR_STR_ARG(fr_str_basename(module->path)),
                       place->address - 1 - module->mapping.start + module->mapping.offset);
    }
    text.symbol = fr_str_of(name);
    FR_TRY(fr_dump_add_frame(dump, place, &text));
    dump->frames.at[place->first_frame].unnamed_in = module_id;
    return FR_OK;
}

static fr_status name_from_file(namer *n, fr_elf *elf, uint32_t module_id, const fr_keyed *places,
                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fr_dump_place *place = &n->dump->places.at[places[i].id];
        if (place->frame_count > 0)
            continue;
        n->found.count = 0;
        if (elf)
            FR_TRY(fr_elf_name_caller(elf, &n->found, place->address));
        for (size_t j = 0; j < n->found.count; j++) {
            n->found.at[j].module = n->dump->modules.at[module_id].path;
            FR_TRY(fr_dump_add_frame(n->dump, place, &n->found.at[j]));
        }
        if (place->frame_count == 0)
            FR_TRY(name_by_address(n->dump, place, module_id));
    }
    return FR_OK;
}

static fr_status name_in_module(namer *n, uint32_t module_id, const fr_keyed *places, size_t count)
{
    fr_dump_module *module = &n->dump->modules.at[module_id];
    const fr_reader *reader = n->dump->reader;
    n->addresses.count = 0;
    for (size_t i = 0; i < count; i++) {
        fr_dump_place *place = &n->dump->places.at[places[i].id];
        FR_TRY(name_from_table(n->dump, place, module->path));
        if (place->frame_count == 0)
            FR_TRY(FR_PUSH(n->addresses, place->address));
    }
    if (n->addresses.count == 0)
        return FR_OK;

    fr_elf_request request = {.path = module->path.at,
                              .is_program = module->is_program,
                              .mapping = module->mapping,
                              .return_addresses = n->addresses.at,
                              .address_count = n->addresses.count,
                              .binaries = &reader->options->heap.binaries,
                              .sysroot = reader->options->heap.sysroot,
                              .beside = reader->path};
    fr_elf *elf = NULL;
    bool mismatched = false;
    FR_TRY(fr_elf_find(&elf, &mismatched, &request));
    module->state = elf ? FR_MODULE_FOUND : mismatched ? FR_MODULE_MISMATCHED : FR_MODULE_MISSING;
    fr_status status = name_from_file(n, elf, module_id, places, count);
    fr_elf_free(elf);
    return status;
}

static fr_status sort_by_address(namer *n)
{
    const fr_heap_dump *dump = n->dump;
    FR_TRY(FR_NEW(n->places, dump->places.count + 1));
    FR_TRY(FR_NEW(n->modules, dump->modules.count + 1));
    for (uint32_t i = 0; i < dump->places.count; i++)
        if (dump->places.at[i].frame_count == 0)
            n->places[n->place_count++] = (fr_keyed){dump->places.at[i].address, i};
    for (uint32_t i = 0; i < dump->modules.count; i++)
        n->modules[i] = (fr_keyed){dump->modules.at[i].mapping.start, i};
    FR_TRY(fr_sort_keyed(n->places, n->place_count));
    return fr_sort_keyed(n->modules, dump->modules.count);
}

static fr_status name_all(namer *n)
{
    fr_heap_dump *dump = n->dump;
    FR_TRY(sort_by_address(n));
    /* A return address follows its call, so it may be a mapping's end but never its start. */
    for (size_t i = 0, next = 0; i < dump->modules.count; i++) {
        fr_elf_mapping mapping = dump->modules.at[n->modules[i].id].mapping;
        while (next < n->place_count && n->places[next].key <= mapping.start)
            next++;
        size_t first = next;
        while (next < n->place_count && n->places[next].key <= mapping.end)
            next++;
        FR_TRY(name_in_module(n, n->modules[i].id, n->places + first, next - first));
    }
    for (size_t i = 0; i < n->place_count; i++) {
        fr_dump_place *place = &dump->places.at[n->places[i].id];
        if (place->frame_count == 0)
            FR_TRY(name_from_table(dump, place, FR_STR("")));
        if (place->frame_count == 0)
            FR_TRY(name_by_address(dump, place, FR_NONE));
    }
    return FR_OK;
}

fr_status fr_dump_name_places(fr_heap_dump *dump)
{
    namer n = {.dump = dump};
    fr_status status = name_all(&n);
    fr_free(n.places);
    fr_free(n.modules);
    fr_free(n.addresses.at);
    fr_free(n.found.at);
    return status;
}

/* System libraries are expected to be stripped, so of the files that were found only the program is named. */
static fr_status advise_on(const fr_heap_dump *dump, fr_module_state state, const char *why)
{
    fr_unnamed_files files = {0};
    for (size_t i = 0; i < dump->modules.count; i++) {
        const fr_dump_module *module = &dump->modules.at[i];
        if (module->shows_unnamed && module->state == state && module->path.at[0] == '/' &&
            (state != FR_MODULE_FOUND || module->is_program))
            fr_unnamed_add(&files, module->path);
    }
    return fr_unnamed_advise(dump->reader, &files, why);
}

fr_status fr_dump_advise_on_symbols(const fr_heap_dump *dump)
{
    FR_TRY(advise_on(dump, FR_MODULE_MISSING,
                     fr_elf_is_supported() ? FR_FILE_NOT_FOUND
                                           : "this build has no elfutils; use one that has, or put the "
                                             "output of `jeprof --raw PROGRAM DUMP` above the dump"));
    FR_TRY(advise_on(dump, FR_MODULE_MISMATCHED, FR_FILE_OF_OTHER_BUILD));
    return advise_on(dump, FR_MODULE_FOUND,
                     "stripped; give the unstripped program or its debug file with --binary FILE");
}
