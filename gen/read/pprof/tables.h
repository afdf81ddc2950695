/* All of a pprof file but its samples: strings, sample types, and the frames of each location. */
#pragma once

#include "base/tables/map.h"
#include "io/pprof_fields.h"
#include "read/reader.h"

typedef FR_VEC(fr_str) fr_pprof_texts;

/* Messages, as they are stored, that others name by id. */
typedef struct {
    fr_pprof_texts messages;
    fr_map index_of_id;
} fr_pprof_table;

/* Zeroed, with `reader` and `bytes` set, it is ready to be loaded. */
typedef struct {
    fr_reader *reader;
    fr_str bytes;
    fr_pprof_texts strings, sample_types, comments;
    fr_pprof_table mappings, locations, functions;
    fr_str period_type, period_unit, default_type;
    uint64_t period, duration_ns, start_ns;
    uint64_t work;         /* see fr_pprof_spend */
    size_t unnamed_count;  /* of locations that have only an address */
    size_t nameless_count; /* of locations that name a function or a string which is not there */
    const char *first_nameless;
    bool lacks_strings;  /* see fr_pprof_optional_string */
    fr_u32s frames;      /* of all locations, each outermost first */
    fr_u32s first_frame; /* for each location, and one more */
} fr_pprof;

/* The varint fields of a small message, by number. An absent one is 0. */
typedef struct {
    uint64_t of[8];
} fr_pprof_numbers;

fr_status fr_pprof_load(fr_pprof *file);
/* The last step of loading. */
fr_status fr_pprof_add_frames(fr_pprof *file);
void fr_pprof_free(fr_pprof *file);

/* Fails with the position of `at`, which points into file->bytes. */
fr_status fr_pprof_fail(const fr_pprof *file, const char *at, const char *format, ...) FR_PRINTF(3, 4);
/* A few bytes can name a long text or a long run of inlined frames, any number of times. Each such use is
 * charged here, and fails once the work is out of all proportion to the file. */
fr_status fr_pprof_spend(fr_pprof *file, size_t work);
/* These word their own failures. `at` is where the index or the id was found. */
fr_status fr_pprof_field(const fr_pprof *file, fr_field *out, fr_str *message);
fr_status fr_pprof_numbers_of(const fr_pprof *file, fr_pprof_numbers *out, fr_str message);
fr_status fr_pprof_string(const fr_pprof *file, fr_str *out, uint64_t index, const char *at);
/* For a text that the profile can do without. One that is not there is empty, and is noted for a warning. */
fr_str fr_pprof_optional_string(fr_pprof *file, uint64_t index);
/* Takes the next number of a repeated field, which may be packed or stand alone. */
fr_status fr_pprof_repeated(const fr_pprof *file, uint64_t *out, fr_field *field);
