/* line = START " " SIZE " " name, with both numbers in hex
 *
 * A JIT only appends, and uses freed memory again, so lines overlap and the later one is right. Loading cuts
 * the address space at every start and end, and gives each piece to the last line that covers it. */
#include "read/perf/map.h"

#include "base/number.h"
#include "base/sort.h"
#include "io/whole.h"

/* It reaches to the start of the next. */
typedef struct {
    uint64_t start;
    fr_str name;
} piece;

typedef struct {
    fr_str file_name;
    fr_buffer text;
    FR_VEC(piece) pieces;
} map_file;

struct fr_perf_map {
    map_file *files;
    size_t count;
};

typedef struct {
    FR_VEC(fr_str) names;
    FR_VEC(fr_keyed) borders; /* line n has the ids 2n and 2n + 1 */
    fr_arena arena;
} map_lines;

static fr_status parse_lines(map_lines *lines, fr_str rest)
{
    while (rest.size > 0) {
        fr_str line = fr_str_next_line(&rest);
        uint64_t start = 0;
        uint64_t end = 0;
        if (!fr_parse_hex(&start, fr_str_next_word(&line)) || !fr_parse_hex(&end, fr_str_next_word(&line)) ||
            !fr_add_checked(&end, start) || fr_str_trim(line).size == 0)
            continue;
        uint32_t id = (uint32_t)lines->borders.count;
        FR_TRY(FR_PUSH(lines->names, fr_str_trim(line)));
        FR_TRY(FR_PUSH(lines->borders, (fr_keyed){start, id}));
        FR_TRY(FR_PUSH(lines->borders, (fr_keyed){end, id + 1}));
    }
    return FR_OK;
}

/* `skip` leads from a piece that has a name towards the next that has none. Halving keeps the ways short. */
static uint32_t next_unnamed(uint32_t *skip, uint32_t index)
{
    while (skip[index] != index) {
        skip[index] = skip[skip[index]];
        index = skip[index];
    }
    return index;
}

static fr_status cut_pieces(map_file *file, map_lines *lines)
{
    uint32_t *piece_at_border = NULL;
    uint32_t *skip = NULL;
    FR_TRY(FR_ARENA_NEW(&lines->arena, piece_at_border, lines->borders.count));
    FR_TRY(FR_ARENA_NEW(&lines->arena, skip, lines->borders.count));
    FR_TRY(fr_sort_keyed(lines->borders.at, lines->borders.count));
    for (uint32_t i = 0; i < lines->borders.count; i++) {
        fr_keyed border = lines->borders.at[i];
        if (i == 0 || border.key != lines->borders.at[i - 1].key)
            FR_TRY(FR_PUSH(file->pieces, (piece){border.key}));
        piece_at_border[border.id] = (uint32_t)file->pieces.count - 1;
        skip[i] = i;
    }
    for (size_t line = lines->names.count; line-- > 0;) {
        uint32_t end = piece_at_border[2 * line + 1];
        for (uint32_t i = piece_at_border[2 * line]; (i = next_unnamed(skip, i)) < end;) {
            file->pieces.at[i].name = lines->names.at[line];
            skip[i] = i + 1;
        }
    }
    return FR_OK;
}

static fr_status load_file(map_file *file, const char *path, fr_error *error)
{
    file->file_name = fr_str_basename(fr_str_of(path));
    FR_TRY(fr_read_side_file(&file->text, path, "perf map", error));
    map_lines lines = {0};
    fr_status status = parse_lines(&lines, fr_buffer_str(&file->text));
    if (status == FR_OK && lines.borders.count == 0)
        status = FR_FAIL(error, FR_BAD_INPUT,
                         "%s: this is no perf map; expected lines such as \"7f3a10 2c0 name\", as in "
                         "/tmp/perf-PID.map",
                         path);
    if (status == FR_OK)
        status = cut_pieces(file, &lines);
    fr_free(lines.names.at);
    fr_free(lines.borders.at);
    fr_arena_free(&lines.arena);
    return status;
}

fr_status fr_perf_map_load(fr_perf_map **out, const fr_texts *paths, fr_error *error)
{
    *out = NULL;
    if (paths->count == 0)
        return FR_OK;
    fr_perf_map *map = NULL;
    FR_TRY(FR_NEW(map, 1));
    fr_status status = FR_NEW(map->files, paths->count);
    for (; status == FR_OK && map->count < paths->count; map->count++)
        status = load_file(&map->files[map->count], paths->at[map->count], error);
    if (status == FR_OK)
        *out = map;
    else
        fr_perf_map_free(map);
    return status;
}

static fr_str find_in_file(const map_file *file, uint64_t address)
{
    size_t after = 0;
    FR_BISECT(after, file->pieces.count, file->pieces.at[after].start <= address);
    return after > 0 ? file->pieces.at[after - 1].name : (fr_str){0};
}

static fr_str find_among(const fr_perf_map *map, const fr_str *file_name, uint64_t address, bool *any)
{
    fr_str name = {0};
    for (size_t i = 0; i < map->count && name.size == 0; i++) {
        if (file_name && !fr_str_equal(*file_name, map->files[i].file_name))
            continue;
        *any = true;
        name = find_in_file(&map->files[i], address);
    }
    return name;
}

fr_str fr_perf_map_find(const fr_perf_map *map, fr_str dso, uint64_t address)
{
    if (!map)
        return (fr_str){0};
    fr_str_cut_suffix(&dso, " (deleted)");
    fr_str file_name = fr_str_basename(dso);
    bool has_namesake = false;
    fr_str name = find_among(map, &file_name, address, &has_namesake);
    return has_namesake ? name : find_among(map, NULL, address, &has_namesake);
}

void fr_perf_map_free(fr_perf_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->count; i++) {
        fr_buffer_free(&map->files[i].text);
        fr_free(map->files[i].pieces.at);
    }
    fr_free(map->files);
    fr_free(map);
}
