/* The parts of the lookup that elf.c and program.c put together. All of them need elfutils. They use libelf
 * and libdw alone: libdwfl, which can ask a debuginfod server, is never called. */
#pragma once

#include "base/arena.h"
#include "base/tables/map.h"
#include "symbols/elf/paths.h"
#include "symbols/elf/program.h"
#include "symbols/elf/ranges.h"

#ifdef FR_HAVE_ELFUTILS

#include <elfutils/libdw.h>
#include <endian.h>
#include <gelf.h>
#include <limits.h>

/* A zeroed one is closed. */
typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    fr_str bytes, build_id;
    char path[PATH_MAX];
} fr_elf_file;

/* file.c */

/* Opens the path that the format gives, if that is a regular ELF file. */
bool fr_elf_file_open(fr_elf_file *file, const char *format, ...) FR_PRINTF(2, 3);
void fr_elf_file_close(fr_elf_file *file);
/* Opens this process's own vDSO. */
bool fr_elf_file_open_vdso(fr_elf_file *file, fr_arena *arena);
/* NULL unless the file holds the section's bytes. */
Elf_Scn *fr_elf_section(const fr_elf_file *file, const char *name, GElf_Shdr *header);
bool fr_elf_has_section(const fr_elf_file *file, const char *name);
/* A debug file keeps the segments' addresses, but not their bytes. */
bool fr_elf_holds_segment(const fr_elf_file *file, const GElf_Phdr *segment);
/* Opens the file that holds the debug information of a stripped one. */
bool fr_elf_open_debug_file(fr_elf_file *out, const fr_elf_file *stripped, const fr_elf_request *request);
/* Opens the file into which dwz moved what `debug` shares with others. */
bool fr_elf_open_shared_file(fr_elf_file *out, const fr_elf_file *debug, const char *name, fr_str build_id,
                             const fr_elf_request *request);
/* The arguments of "%.*s" for the directory of a path, with its last slash. */
#define FR_DIRECTORY_ARG(path) (int)(strlen(path) - fr_str_basename(fr_str_of(path)).size), (path)

/* match.c */

/* How well a file suits a request, from worst to best. */
typedef enum {
    FR_MATCH_NONE,
    FR_MATCH_LAYOUT, /* its code has the mapping's place and size, but cannot be looked at */
    FR_MATCH_MOST,   /* also, nine in ten of the addresses follow a call */
    FR_MATCH_ALL     /* all of them do */
} fr_elf_match;

typedef struct {
    GElf_Phdr code;
    uint64_t bias; /* an address in the process, less that in the file */
} fr_elf_placement;

/* A file that is not `expected` by its name needs more evidence. */
fr_elf_match fr_elf_match_file(fr_elf_placement *out, const fr_elf_file *file, const fr_elf_request *request,
                               bool expected);
/* On x86-64 a signal handler returns to "mov $SYS_rt_sigreturn, %rax", which nothing calls. */
static inline bool fr_elf_is_signal_return(fr_str code)
{
    return fr_str_starts(code, "\x48\xC7\xC0\x0F");
}
/* False only where the code shows that no call returns to this address in the process. */
bool fr_elf_may_return_to(const fr_elf_file *file, const fr_elf_placement *placement, uint64_t address);

/* unpack.c */

/* *out is NULL unless the file has compressed DWARF. It lives in the arena, until elf_end. */
fr_status fr_elf_unpack_debug_sections(Elf **out, fr_arena *arena, const fr_elf_file *file);

/* dwarf.c */

typedef struct fr_dwarf fr_dwarf;

/* A function, or one that is inlined into the one before. Its texts last as long as the fr_dwarf. */
typedef struct {
    fr_str name;          /* mangled, if DWARF has that */
    fr_str file, at_file; /* where it starts, and where the address is in it */
    uint32_t line, at_line;
} fr_dwarf_function;

typedef FR_VEC(fr_dwarf_function) fr_dwarf_functions;

/* *out is NULL when the file has no DWARF that can be read. */
fr_status fr_dwarf_new(fr_dwarf **out, const fr_elf_file *file, const fr_elf_request *request);
/* Gives the functions at an address in the file, outermost first. `symbol` is its name in the symbol table,
 * or empty. */
fr_status fr_dwarf_find(fr_dwarf *dwarf, fr_dwarf_functions *out, uint64_t address, fr_str symbol);
/* What .debug_frame says, or NULL. */
Dwarf_CFI *fr_dwarf_frame_table(fr_dwarf *dwarf);
void fr_dwarf_free(fr_dwarf *dwarf);

/* symbols.c and slots.c */

typedef struct {
    const char *name;
    fr_str shown; /* once it was asked for */
    uint8_t binding;
    bool is_stub; /* in the table that leads to other files' functions; `name` is the one that it calls */
    uint8_t type;
    bool is_sizeless; /* so it is taken to reach to the next */
} fr_elf_name;

struct fr_elf {
    fr_elf_file file, debug_file;
    fr_elf_request request;
    fr_elf_match match;
    fr_elf_placement placement;
    FR_VEC(GElf_Phdr) code; /* its executable segments */
    bool is_loaded, is_go;
    fr_arena arena;

    fr_elf_ranges symbols, stubs; /* items index `names` */
    FR_VEC(fr_elf_name) names;
    fr_str export_table;
    Elf_Data *exports;
    size_t export_names; /* the number of their section */
    bool knows_main;
    uint64_t main;
    fr_map slot_of; /* the address of a slot in the global offset table, to its place in `slots` */
    fr_elf_calls slots;

    fr_dwarf *dwarf;
    fr_dwarf_functions found;
    fr_map spelling_of; /* the address of a mangled name, to its place in `spellings` */
    FR_VEC(fr_str) spellings;
    Dwarf_CFI *frame_table; /* .eh_frame */
};

fr_status fr_elf_index_symbols(fr_elf *elf, const fr_elf_file *file);
/* The symbol that holds the address, or NULL. Of aliases it is the one that perf shows. */
fr_status fr_elf_pick_symbol(fr_elf *elf, const fr_elf_range **out, uint64_t address);
/* The same, but of aliases it is any. */
static inline const fr_elf_range *fr_elf_any_symbol(const fr_elf *elf, uint64_t address)
{
    return fr_elf_ranges_find(&elf->stubs, address) ?: fr_elf_ranges_find(&elf->symbols, address);
}
/* A mangled name as perf shows it. */
fr_status fr_elf_spell(fr_elf *elf, fr_str *name);

/* Fills `slots`, and `stubs`, which jump through them. */
fr_status fr_elf_index_slots(fr_elf *elf);
/* The code from an address to the end of its segment; empty if the file does not hold it. */
fr_str fr_elf_code_at(const fr_elf *elf, uint64_t address);

static inline uint32_t fr_elf_word(const char *at)
{
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    return le32toh(word);
}

#endif
