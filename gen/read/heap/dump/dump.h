/* The text dumps of jemalloc and gperftools, which differ only in how they write a stack with its counts:
 *
 *     [--- symbol, lines "0xADDRESS NAME", ---, --- heap]     added by `jeprof --raw`
 *     HEADER
 *     stacks of return addresses, leaf first
 *     MAPPED_LIBRARIES:
 *     the lines of /proc/PID/maps
 *
 * The map comes last, so stacks are kept until the end. dump.c reads, names.c gives addresses
 * their frames, and profile.c adds the stacks to the profile. */
#pragma once

#include "read/heap/common.h"
#include "symbols/elf/elf.h"

typedef struct {
    uint64_t objects, bytes;
} fr_dump_pair;

typedef struct {
    fr_dump_pair in_use, allocated;
} fr_dump_counts;

typedef struct {
    fr_dump_counts counts;
    size_t first, depth; /* in `locations` */
} fr_dump_stack;

typedef struct {
    uint32_t id;
    uint32_t unnamed_in; /* the module whose symbols it lacks, or FR_NONE */
    bool is_allocator, is_allocator_entry;
} fr_dump_frame;

/* What one address stands for: frames, outermost first. */
typedef struct {
    uint64_t address;
    uint32_t first_frame, frame_count;
} fr_dump_place;

typedef enum { FR_MODULE_MISSING, FR_MODULE_MISMATCHED, FR_MODULE_FOUND } fr_module_state;

/* One executable mapping of a file. */
typedef struct {
    fr_elf_mapping mapping;
    fr_str path;
    fr_module_state state;
    bool is_program, shows_unnamed;
} fr_dump_module;

typedef struct {
    fr_reader *reader;
    fr_heap_sink sink;
    uint64_t rate; /* the mean number of bytes between samples; at most 1 when all is recorded */
    bool lacks_allocated;
    bool needs_no_map;

    FR_VEC(fr_dump_stack) stacks;
    fr_u32s locations; /* places */
    FR_VEC(fr_dump_place) places;
    fr_map place_of; /* by address */
    FR_VEC(fr_dump_frame) frames;
    FR_VEC(fr_dump_module) modules;
    fr_str image_path; /* the last file that was mapped from its start, and where */
    uint64_t image_start;
    FR_VEC(fr_str) symbols;
    fr_map symbol_of; /* by address */
} fr_heap_dump;

typedef struct {
    const char *header; /* as an error describes it */
    fr_line_test *is_header;
    fr_status (*read_header)(fr_heap_dump *dump, void *state, fr_str line);
    /* Is given each line between the header and the map that is not blank, trimmed. */
    fr_status (*read_line)(fr_heap_dump *dump, void *state, fr_str line);
    /* Runs after the last of those; may be NULL. */
    fr_status (*end_stacks)(fr_heap_dump *dump, void *state);
} fr_dump_dialect;

fr_status fr_heap_dump_read(fr_reader *reader, const fr_dump_dialect *dialect, void *state);
bool fr_dump_is_jemalloc_header(fr_str line);
bool fr_dump_is_gperftools_header(fr_str line);
/* Whether the text starts with a table of symbols. */
bool fr_heap_dump_is_symbolized(fr_str head);

/* Takes "OBJECTS: BYTES [OBJECTS: BYTES]" off the front. */
bool fr_dump_take_counts(fr_dump_counts *out, fr_str *rest);
/* Starts a stack from "0xADDRESS ...". A damaged one gets a warning, and leaves *added false. */
fr_status fr_dump_add_stack(fr_heap_dump *dump, bool *added, fr_str addresses, fr_dump_counts counts);
/* Appends a frame to the place, which must be the last to have been given one. */
fr_status fr_dump_add_frame(fr_heap_dump *dump, fr_dump_place *place, const fr_frame_text *text);

/* Gives frames to every place that has none. */
fr_status fr_dump_name_places(fr_heap_dump *dump);
fr_status fr_dump_add_to_profile(fr_heap_dump *dump);
/* Says which files would name the frames that are shown without a name. */
fr_status fr_dump_advise_on_symbols(const fr_heap_dump *dump);
