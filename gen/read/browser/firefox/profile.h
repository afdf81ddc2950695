/* What is kept of a Firefox profile while it is read. Over the versions the tables moved from each thread to
 * the whole profile, so a thread's own are used where it has them, and else the shared ones. */
#pragma once

#include "read/browser/firefox/table.h"
#include "symbols/elf/elf.h"

/* The columns of each table. */
enum { FR_SAMPLE_STACK, FR_SAMPLE_TIME, FR_SAMPLE_TIME_DELTA, FR_SAMPLE_WEIGHT, FR_SAMPLE_CPU };
enum { FR_STACK_FRAME, FR_STACK_PREFIX, FR_STACK_PREFIX_OFFSET };
enum {
    FR_FRAME_LOCATION,
    FR_FRAME_FUNC,
    FR_FRAME_LINE,
    FR_FRAME_CATEGORY,
    FR_FRAME_INLINE_DEPTH,
    FR_FRAME_LIB,
    FR_FRAME_ORIGINAL
};
enum {
    FR_FUNC_NAME,
    FR_FUNC_IS_JS,
    FR_FUNC_RESOURCE,
    FR_FUNC_FILE,
    FR_FUNC_SOURCE,
    FR_FUNC_LINE,
    FR_FUNC_COLUMN,
    FR_FUNC_ORIGINAL
};
enum { FR_RESOURCE_LIB, FR_RESOURCE_NAME, FR_RESOURCE_TYPE };
enum { FR_SOURCE_FILE };
enum { FR_ORIGINAL_SOURCE, FR_ORIGINAL_LINE, FR_ORIGINAL_COLUMN };

enum { FR_GECKO_ADDRESS_BYTES = 24 };
/* Two such times still add up within 63 bits of nanoseconds. */
#define FR_GECKO_MAX_MS 4e12

typedef struct {
    fr_str path;
    uint64_t start, end, offset; /* in the raw form */
    fr_str code_id;              /* on Linux, the build id in hex */
    fr_elf *elf;
    bool is_tried;
} fr_gecko_lib;

/* A stack of the table, once it is in the profile. */
typedef struct {
    uint32_t node; /* FR_NONE if it refers to what the file lacks */
    bool is_added;
    bool is_idle; /* a frame with no category has its caller's */
} fr_gecko_stack;

/* Zeroed, they are empty. */
typedef struct {
    fr_gecko_table stacks, frames, funcs, resources, sources;
    fr_gecko_table originals; /* the places that the Firefox Profiler found through source maps */
    FR_VEC(fr_str) strings;
    FR_VEC(fr_gecko_lib) libs; /* by start */
    fr_arena arena;
    fr_gecko_stack *added_stacks;
    uint32_t *added_frames; /* for each row: where in frame_lists it is, plus 1; 0 until it is added */
    fr_u32s frame_lists;    /* how many of the profile's frames a row became, then those */
} fr_gecko_tables;

typedef struct {
    fr_gecko_tables own;
    fr_gecko_table samples;
    fr_str name, process_name;
    int64_t pid, tid;
} fr_gecko_thread;

typedef enum { FR_GECKO_OTHER, FR_GECKO_IDLE, FR_GECKO_GC, FR_GECKO_KERNEL } fr_gecko_category;

/* The whole profile, or one of the processes that a raw one nests. */
typedef struct {
    fr_gecko_tables shared;
    double start_ms; /* since 1970; the samples' times count from it */
    FR_VEC(fr_gecko_category) categories;
    bool is_browser; /* Gecko wrote it, so a frame with no library or script is a label of its own */
} fr_gecko_process;

/* One thread on its way into the profile. */
typedef struct {
    fr_reader *reader;
    const fr_gecko_process *process;
    fr_gecko_tables *tables;        /* those with the stacks */
    const fr_gecko_tables *strings; /* those with the strings */
    fr_gecko_tables *libs;
} fr_gecko_view;

/* What all threads add up to. */
typedef struct {
    uint64_t first_ns, last_ns; /* 0 until a sample has a time */
    bool is_dated;              /* they count from 1970 */
    bool has_addresses;         /* in place of names */
} fr_gecko_summary;

/* A row of the table of frames. */
typedef struct {
    fr_frame_text text;
    bool is_address;   /* it has no name yet */
    uint64_t address;  /* within its library */
    fr_gecko_lib *lib; /* in the processed form; may be NULL */
    char spelt[FR_GECKO_ADDRESS_BYTES];
} fr_gecko_frame;

/* thread.c. Takes the value of `key`, or skips it if it is no table. */
void fr_gecko_tables_read_member(fr_gecko_tables *tables, fr_json *json, fr_str key);
void fr_gecko_read_libs(fr_gecko_tables *tables, fr_json *json);
void fr_gecko_tables_free(fr_gecko_tables *tables);
void fr_gecko_thread_read(fr_gecko_thread *thread, fr_json *json);
void fr_gecko_thread_free(fr_gecko_thread *thread);

/* frames.c. False if the row refers to what the file lacks. */
bool fr_gecko_read_frame(fr_gecko_frame *out, const fr_gecko_view *view, uint32_t row);
fr_gecko_category fr_gecko_frame_category(const fr_gecko_view *view, uint32_t row,
                                          fr_gecko_category inherited);

/* addresses.c: appends the function at an address, then those inlined there, or nothing. */
fr_status fr_gecko_name_address(const fr_reader *reader, fr_elf_frames *out, fr_gecko_lib *lib,
                                uint64_t address);

/* samples.c */
fr_status fr_gecko_add_thread(fr_reader *reader, fr_gecko_process *process, fr_gecko_thread *thread,
                              fr_gecko_summary *summary);
