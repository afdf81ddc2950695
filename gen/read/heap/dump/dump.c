#include "read/heap/dump/dump.h"

#include "base/limits.h"

static bool starts_symbols(fr_str line)
{
    return fr_str_is(line, "--- symbol");
}

bool fr_heap_dump_is_symbolized(fr_str head)
{
    return fr_heap_has_header(head, starts_symbols);
}

static bool take_figure(uint64_t *out, fr_str *rest, const char *then)
{
    size_t digits = 0;
    *rest = fr_str_trim_start(*rest);
    while (digits < rest->size && fr_is_digit(rest->at[digits]))
        digits++;
    bool valid = fr_parse_u64(out, fr_str_take(*rest, digits)) && *out <= FR_HEAP_MAX_BYTES;
    *rest = fr_str_trim_start(fr_str_skip(*rest, digits));
    return valid && fr_str_cut_prefix(rest, then);
}

bool fr_dump_take_counts(fr_dump_counts *out, fr_str *rest)
{
    return take_figure(&out->in_use.objects, rest, ":") && take_figure(&out->in_use.bytes, rest, "[") &&
           take_figure(&out->allocated.objects, rest, ":") && take_figure(&out->allocated.bytes, rest, "]");
}

static fr_status add_location(fr_heap_dump *dump, uint64_t address)
{
    uint32_t place = fr_map_get(&dump->place_of, address);
    if (place == FR_NONE) {
        place = (uint32_t)dump->places.count;
        FR_TRY(FR_PUSH(dump->places, (fr_dump_place){.address = address}));
        FR_TRY(fr_map_set(&dump->place_of, address, place));
    }
    return FR_PUSH(dump->locations, place);
}

fr_status fr_dump_add_stack(fr_heap_dump *dump, bool *added, fr_str addresses, fr_dump_counts counts)
{
    fr_dump_stack stack = {counts, dump->locations.count, 0};
    *added = false;
    for (fr_str word; (word = fr_str_next_word(&addresses)).size > 0; stack.depth++) {
        uint64_t address = 0;
        if (!fr_parse_hex(&address, word))
            return fr_reader_warn(dump->reader, "skipped a stack that holds something other than addresses");
        if (stack.depth == FR_MAX_STACK_DEPTH)
            return FR_READER_FAIL(dump->reader, FR_TOO_DEEP "; the file is damaged");
        FR_TRY(add_location(dump, address));
    }
    *added = true;
    return FR_PUSH(dump->stacks, stack);
}

/* line = "0xADDRESS NAME" | "binary=PATH", up to "---" */
static fr_status read_symbols(fr_heap_dump *dump)
{
    fr_str line;
    while (fr_reader_next_line(dump->reader, &line) && !fr_str_is(fr_str_trim(line), "---")) {
        uint64_t address = 0;
        line = fr_str_trim(line);
        if (fr_str_cut_prefix(&line, "binary=")) {
            FR_TRY(fr_reader_set_command(dump->reader, line));
        } else if (line.size > 0 && fr_parse_hex(&address, fr_str_next_word(&line))) {
            FR_TRY(fr_arena_copy(&dump->reader->arena, &line, fr_str_trim(line)));
            FR_TRY(fr_map_set(&dump->symbol_of, address, (uint32_t)dump->symbols.count));
            FR_TRY(FR_PUSH(dump->symbols, line));
        }
    }
    dump->needs_no_map = true;
    return dump->reader->status;
}

bool fr_dump_is_jemalloc_header(fr_str line)
{
    return fr_str_starts(line, "heap_v2/");
}

bool fr_dump_is_gperftools_header(fr_str line)
{
    return fr_str_starts(line, "heap profile:");
}

static bool starts_dump(fr_str line)
{
    return starts_symbols(line) || fr_dump_is_jemalloc_header(line) || fr_dump_is_gperftools_header(line);
}

static fr_status read_header(fr_heap_dump *dump, fr_str *line, const fr_dump_dialect *dialect)
{
    FR_TRY(fr_heap_read_header(dump->reader, line, starts_dump, dialect->header));
    if (starts_symbols(*line)) {
        FR_TRY(read_symbols(dump));
        do {
            if (!fr_reader_next_line(dump->reader, line)) {
                FR_TRY(dump->reader->status);
                return FR_READER_FAIL(dump->reader, "these are symbols without their dump, as `jeprof --raw` "
                                                    "writes for a local file; append the dump to them");
            }
            *line = fr_str_trim(*line);
        } while (line->size == 0 || fr_str_starts(*line, "--- "));
    }
    if (!dialect->is_header(*line))
        return FR_READER_FAIL(dump->reader,
                              "expected %s after the symbols; if this came from `pprof --raw`, give the dump "
                              "itself, with --binary PROGRAM",
                              dialect->header);
    return FR_OK;
}

/* line = START "-" END PERMISSIONS OFFSET DEVICE INODE [PATH]
 *      | START "-" END ":" PATH ["@" OFFSET]        pprof's short form, which lists only code */
static bool parse_mapping(fr_dump_module *out, fr_str *permissions, fr_str line)
{
    fr_split range = fr_str_split(fr_str_next_word(&line), '-');
    bool is_short = fr_str_cut_suffix(&range.after, ":");
    if (!fr_parse_hex(&out->mapping.start, range.before) || !fr_parse_hex(&out->mapping.end, range.after))
        return false;
    if (is_short) {
        *permissions = FR_STR("r-x");
        out->path = fr_str_next_word(&line);
        fr_str offset = fr_str_split(line, '@').after;
        fr_parse_hex(&out->mapping.offset, fr_str_next_word(&offset));
    } else {
        *permissions = fr_str_next_word(&line);
        if (!fr_parse_hex(&out->mapping.offset, fr_str_next_word(&line)) || permissions->size < 3)
            return false;
        fr_str_next_word(&line);
        fr_str_next_word(&line);
        out->path = fr_str_trim(line);
    }
    fr_str_cut_suffix(&out->path, " (deleted)");
    return out->mapping.start < out->mapping.end;
}

static bool continues(const fr_dump_module *last, const fr_dump_module *next)
{
    return last->mapping.end == next->mapping.start && fr_str_equal(last->path, next->path) &&
           next->mapping.offset - last->mapping.offset == next->mapping.start - last->mapping.start;
}

static fr_status read_mapping(fr_heap_dump *dump, fr_str line)
{
    fr_dump_module module = {0};
    fr_elf_mapping *mapping = &module.mapping;
    fr_str permissions;
    if (!parse_mapping(&module, &permissions, line))
        return fr_reader_warn(dump->reader, "skipped a line of the memory map that is damaged");
    if (module.path.size == 0)
        return FR_OK;
    FR_TRY(fr_arena_copy(&dump->reader->arena, &module.path, module.path));
    /* lld's first segments share the file's first page, so several mappings may have offset 0. */
    if (mapping->offset == 0 && !fr_str_equal(module.path, dump->image_path)) {
        dump->image_path = module.path;
        dump->image_start = mapping->start;
    }
    if (permissions.at[2] != 'x')
        return FR_OK;
    mapping->image_start = fr_str_equal(module.path, dump->image_path) ? dump->image_start : 0;

    if (dump->modules.count > 0 && continues(&dump->modules.at[dump->modules.count - 1], &module)) {
        dump->modules.at[dump->modules.count - 1].mapping.end = mapping->end;
        return FR_OK;
    }
    module.is_program = module.path.at[0] == '/' && !fr_str_has(fr_str_basename(module.path), ".so");
    return FR_PUSH(dump->modules, module);
}

#define NO_MAP "the dump ends before its memory map, so stacks may be missing"

/* An editor may have taken the last line break. A map ends in "[stack]" or the like, and Go's dump in a
 * comment. */
static bool is_cut(const fr_reader *reader, fr_str line)
{
    return !reader->line_is_whole && !fr_str_ends(line, "]") && !fr_str_starts(line, "# ");
}

/* As "build=PATH". */
static bool is_attribute(fr_str line)
{
    return fr_str_has(fr_str_next_word(&line), "=");
}

static fr_status read_body(fr_heap_dump *dump, const fr_dump_dialect *dialect, void *state)
{
    fr_reader *reader = dump->reader;
    bool in_map = false;
    fr_str line;
    while (fr_reader_next_line(reader, &line)) {
        line = fr_str_trim(line);
        if (starts_dump(line))
            return FR_READER_FAIL(reader, FR_SECOND_DUMP);
        if (fr_str_is(line, "MAPPED_LIBRARIES:") || fr_str_is(line, "--- Memory map: ---"))
            in_map = true;
        else if (line.size > 0 && is_cut(reader, line))
            FR_TRY(fr_reader_cut_short(
                reader, in_map ? "the dump ends inside its memory map, so names may be missing" : NO_MAP));
        else if (line.size > 0 && !in_map)
            FR_TRY(dialect->read_line(dump, state, line));
        else if (line.size > 0 && line.at[0] != '#' && !is_attribute(line))
            FR_TRY(read_mapping(dump, line));
    }
    FR_TRY(reader->status);
    if (!in_map && (!dump->needs_no_map || dump->symbols.count > 0))
        FR_TRY(fr_reader_cut_short(reader, NO_MAP));
    return dialect->end_stacks ? dialect->end_stacks(dump, state) : FR_OK;
}

static fr_status set_program(fr_heap_dump *dump)
{
    for (size_t i = 0; i < dump->modules.count && dump->symbols.count == 0; i++)
        if (dump->modules.at[i].is_program)
            return fr_reader_set_command(dump->reader, dump->modules.at[i].path);
    return FR_OK;
}

static fr_status read_dump(fr_heap_dump *dump, const fr_dump_dialect *dialect, void *state)
{
    fr_str line;
    FR_TRY(fr_heap_sink_open(&dump->sink, dump->reader));
    FR_TRY(read_header(dump, &line, dialect));
    FR_TRY(dialect->read_header(dump, state, line));
    FR_TRY(read_body(dump, dialect, state));
    if (dump->stacks.count == 0 && dump->reader->warning_count > 0)
        return FR_READER_FAIL(
            dump->reader, "no stack has addresses and counts that a heap could have; the file is damaged");
    dump->reader->may_be_empty = true;
    if (dump->stacks.count == 0 && !dump->reader->is_compared)
        return FR_READER_FAIL(dump->reader,
                              "the dump holds no stack; check that profiling was active, or sample "
                              "more often (jemalloc's lg_prof_sample, TCMALLOC_SAMPLE_PARAMETER)");
    FR_TRY(set_program(dump));
    FR_TRY(fr_dump_name_places(dump));
    FR_TRY(fr_dump_add_to_profile(dump));
    return fr_dump_advise_on_symbols(dump);
}

fr_status fr_heap_dump_read(fr_reader *reader, const fr_dump_dialect *dialect, void *state)
{
    fr_heap_dump dump = {.reader = reader};
    fr_status status = read_dump(&dump, dialect, state);
    fr_free(dump.stacks.at);
    fr_free(dump.locations.at);
    fr_free(dump.places.at);
    fr_map_free(&dump.place_of);
    fr_free(dump.frames.at);
    fr_free(dump.modules.at);
    fr_free(dump.symbols.at);
    fr_map_free(&dump.symbol_of);
    return status;
}
