/* mappings = line (";" line)*        line = [segment ("," segment)*]
 * segment  = column [source line column [name]]
 *
 * Each field is the step from the last segment's, in base 64 digits of five bits, lowest first. The sixth bit
 * says that more follow, and the number's lowest bit is its sign. Only the first field restarts with a line.
 */
#include "symbols/maps/map.h"

#include "base/sort.h"
#include "base/tables/map.h"

enum { COLUMN, SOURCE, ORIGINAL_LINE, ORIGINAL_COLUMN, NAME, FIELDS };
enum { MORE_FOLLOWS = 32, NO_DIGIT = 64 };

typedef struct {
    const char *at, *end;
    int64_t line, fields[FIELDS];
    uint8_t digits[256];
} decoder;

static bool take_step(decoder *self, int64_t *field)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 35 && self->at < self->end; shift += 5) {
        uint8_t digit = self->digits[(uint8_t)*self->at++];
        if (digit == NO_DIGIT)
            return false;
        value |= (uint64_t)(digit % MORE_FOLLOWS) << shift;
        if (digit < MORE_FOLLOWS) {
            *field += value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
            return *field >= 0 && *field <= INT32_MAX;
        }
    }
    return false;
}

/* Gives what is wrong, or NULL. */
static const char *take_segment(decoder *self, fr_segment *out, const fr_map_section *section)
{
    const int64_t *fields = self->fields;
    int count = 0;
    for (; self->at < self->end && *self->at != ',' && *self->at != ';'; count++) {
        if (count == FIELDS || !take_step(self, &self->fields[count]))
            return "its mappings are malformed";
    }
    if (count != 1 && count < NAME)
        return "its mappings are malformed";
    if ((count > SOURCE && fields[SOURCE] >= section->source_count) ||
        (count > NAME && fields[NAME] >= section->name_count))
        return "its mappings use a source or a name that it does not list";
    *out = (fr_segment){{(uint32_t)self->line + section->offset.line,
                         (uint32_t)fields[COLUMN] + (self->line == 0 ? section->offset.column : 0)},
                        {(uint32_t)fields[ORIGINAL_LINE], (uint32_t)fields[ORIGINAL_COLUMN]},
                        count > SOURCE ? section->first_source + (uint32_t)fields[SOURCE] : FR_NONE,
                        count > NAME ? section->first_name + (uint32_t)fields[NAME] : FR_NONE};
    return NULL;
}

fr_status fr_source_map_add(fr_source_map *map, const fr_map_section *section, const char **fault)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (section->mappings.size == 0)
        return FR_OK;
    decoder self = {section->mappings.at, section->mappings.at + section->mappings.size};
    memset(self.digits, NO_DIGIT, sizeof self.digits);
    for (int i = 0; i < NO_DIGIT; i++)
        self.digits[(uint8_t)alphabet[i]] = (uint8_t)i;
    while (self.at < self.end) {
        if (*self.at == ';') {
            self.line++;
            self.fields[COLUMN] = 0;
        }
        if (*self.at == ';' || *self.at == ',') {
            self.at++;
            continue;
        }
        fr_segment segment;
        *fault = map->segments.count == FR_MAX_MAP_SEGMENTS
                     ? "it has more than 50,000,000 mappings, which is past the limit"
                     : take_segment(&self, &segment, section);
        if (*fault)
            return FR_BAD_INPUT;
        FR_TRY(FR_PUSH(map->segments, segment));
    }
    return FR_OK;
}

static uint64_t key_of(fr_place place)
{
    return fr_key_of(place.line, place.column);
}

static int compare_segments(const void *context, uint32_t a, uint32_t b)
{
    const fr_segment *segments = context;
    return FR_ORDER(key_of(segments[a].place), key_of(segments[b].place));
}

fr_status fr_source_map_finish(fr_source_map *map)
{
    uint32_t in_order = 1;
    while (in_order < map->segments.count && compare_segments(map->segments.at, in_order - 1, in_order) <= 0)
        in_order++;
    if (in_order >= map->segments.count)
        return FR_OK;
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, &map->arena, map->segments.count, compare_segments, map->segments.at));
    return fr_permute(map->segments.at, sizeof *map->segments.at, order, map->segments.count);
}

void fr_source_map_free(fr_source_map *map)
{
    fr_free(map->segments.at);
    fr_free(map->sources.at);
    fr_free(map->names.at);
    fr_arena_free(&map->arena);
    *map = (fr_source_map){0};
}

static size_t count_before(fr_segments segments, uint64_t key)
{
    size_t count = 0;
    FR_BISECT(count, segments.count, key_of(segments.at[count].place) < key);
    return count;
}

fr_segments fr_source_map_line(const fr_source_map *map, uint32_t line)
{
    fr_segments all = {map->segments.at, map->segments.count};
    size_t first = count_before(all, fr_key_of(line, 0));
    size_t count = count_before(all, fr_key_of(line, UINT32_MAX)) - first;
    return count > 0 ? (fr_segments){all.at + first, count} : (fr_segments){0};
}

size_t fr_segments_before(fr_segments line, int64_t column)
{
    if (line.count == 0 || column <= 0)
        return 0;
    return count_before(line, fr_key_of(line.at[0].place.line, (uint32_t)FR_MIN(column, UINT32_MAX)));
}

const fr_segment *fr_source_map_at(const fr_source_map *map, fr_place place)
{
    /* Composed maps put a few at one place. */
    enum { MOST_AT_ONE_PLACE = 8 };
    size_t first = count_before((fr_segments){map->segments.at, map->segments.count}, key_of(place));
    for (size_t i = first; i < FR_MIN(map->segments.count, first + MOST_AT_ONE_PLACE); i++) {
        const fr_segment *segment = &map->segments.at[i];
        if (key_of(segment->place) == key_of(place) && segment->source != FR_NONE)
            return segment;
    }
    return NULL;
}
