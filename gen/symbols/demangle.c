/* libiberty does the demangling. Both manglings refer back to earlier parts of a name, so a hundred bytes can
 * stand for gigabytes: its output goes to a fixed buffer, and we jump out of it when that is full. */
#include "symbols/demangle.h"

#include "base/number.h"
#include "base/utf8.h"
#include "symbols/text.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_CXX_BYTES = 1024, /* libiberty refuses more. What is cut off is mostly arguments, which go anyway. */
    MAX_RUST_BYTES = 4096,
    MAX_DEMANGLED_BYTES = 16384,
    MAX_PACK_REFERENCES = 16,
    HASH_DIGITS = 16
};

typedef struct {
    char mangled[MAX_RUST_BYTES + 1];
    char text[MAX_DEMANGLED_BYTES];
    size_t size;
    bool rust, full;
    jmp_buf escape;
} demangling;

static void collect(const char *piece, size_t size, void *context)
{
    demangling *job = context;
    job->full = job->full || size > sizeof job->text - job->size;
    if (!job->full) {
        if (size)
            memcpy(job->text + job->size, piece, size);
        job->size += size;
    } else if (!job->rust || (size > 0 && size <= 2 && strchr("<[(,:&", piece[0]))) {
        /* The Rust demangler holds memory while it prints an identifier, but never at punctuation. */
        longjmp(job->escape, 1);
    }
}

static bool run_demangler(demangling *job, fr_str mangled, bool rust)
{
    memcpy(job->mangled, mangled.at, mangled.size);
    job->mangled[mangled.size] = 0;
    job->size = 0;
    job->rust = rust;
    job->full = false;
    if (setjmp(job->escape))
        return false;
    int done = job->rust ? rust_demangle_callback(job->mangled, DMGL_NO_OPTS, collect, job)
                         : cplus_demangle_v3_callback(job->mangled, DMGL_ANSI, collect, job);
    return done && !job->full && job->size > 0;
}

static bool is_base36(char c)
{
    return fr_is_digit(c) || fr_is_upper(c);
}

/* libiberty searches a pack expansion (Dp, sp, sZ) without printing, where `collect` cannot stop it, and each
 * back reference (S_, S1_) in one can double that work. So the name ends after a few of those. */
static fr_str bounded_cxx(fr_str name)
{
    name = fr_str_take(name, MAX_CXX_BYTES);
    bool in_pack = false;
    size_t references = 0;
    for (size_t at = 0; at < name.size; at++) {
        fr_str rest = fr_str_skip(name, at);
        in_pack = in_pack || fr_str_starts(rest, "Dp") || fr_str_starts(rest, "sZ") ||
                  (fr_str_starts(rest, "sp") && !fr_is_letter(fr_char_at(name, at - 1)));
        if (!in_pack || rest.at[0] != 'S')
            continue;
        size_t digits = fr_span(fr_str_take(fr_str_skip(rest, 1), 3), is_base36);
        if (fr_char_at(rest, 1 + digits) == '_' && ++references > MAX_PACK_REFERENCES)
            return fr_str_take(name, at);
    }
    return name;
}

static fr_str without_llvm_suffix(fr_str name)
{
    return fr_str_take(name, fr_str_find(name, ".llvm."));
}

fr_status fr_demangle(fr_str *name, fr_arena *arena)
{
    if (fr_char_at(*name, 0) != '_')
        return FR_OK;
    fr_str mangled = fr_str_skip(*name, fr_char_at(*name, 1) == '_'); /* Mach-O adds an underscore */
    bool cxx = fr_str_starts(mangled, "_Z");
    if (!cxx && !fr_str_starts(mangled, "_R"))
        return FR_OK;
    mangled = without_llvm_suffix(fr_str_split(mangled, '@').before);

    /* Rust's older mangling is valid C++ too, so Rust goes first. */
    demangling job;
    if (!(mangled.size <= MAX_RUST_BYTES && run_demangler(&job, mangled, true)) &&
        !(cxx && run_demangler(&job, bounded_cxx(mangled), false)))
        return FR_OK;
    fr_str plt = fr_str_of(fr_str_ends(*name, "@plt") ? "@plt" : "");
    return fr_join(name, arena, (fr_str){job.text, job.size}, plt, FR_STR(""));
}

bool fr_has_rust_hash(fr_str name)
{
    if (name.size <= HASH_DIGITS + 3)
        return false;
    fr_str tail = fr_str_skip(name, name.size - HASH_DIGITS - 3);
    return fr_str_starts(tail, "::h") && fr_str_all(fr_str_skip(tail, 3), fr_is_hex);
}

/* Takes $LT$ or $u20$ off the front, and gives its character, or 0. */
static uint32_t take_escape(fr_str *rest)
{
    static const struct {
        const char *escape;
        uint32_t code;
    } named[] = {{"$LT$", '<'}, {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'},
                 {"$RF$", '&'}, {"$BP$", '*'}, {"$SP$", '@'}, {"$C$", ','}};
    for (size_t i = 0; i < FR_LENGTH(named); i++) {
        if (fr_str_cut_prefix(rest, named[i].escape))
            return named[i].code;
    }
    fr_split hex = fr_str_split(fr_str_take(fr_str_skip(*rest, 2), 7), '$');
    uint64_t code = 0;
    if (!fr_str_starts(*rest, "$u") || !hex.found || !fr_parse_hex(&code, hex.before) || !code ||
        code > 0x10FFFF)
        return 0;
    *rest = fr_str_skip(*rest, hex.before.size + 3);
    return (uint32_t)code;
}

size_t fr_decode_rust(char *out, fr_str name)
{
    fr_str rest = fr_str_take(name, name.size - HASH_DIGITS - 3);
    rest = fr_str_skip(rest, fr_str_starts(rest, "_$"));
    size_t size = 0;
    while (rest.size > 0) {
        uint32_t code = rest.at[0] == '$' ? take_escape(&rest) : 0;
        if (code) {
            size += fr_utf8_encode(out + size, code);
        } else if (fr_str_cut_prefix(&rest, "..")) {
            out[size++] = ':';
            out[size++] = ':';
        } else {
            out[size++] = rest.at[0];
            rest = fr_str_skip(rest, 1);
        }
    }
    return size;
}

/* core[c1f1a4ba060b9bfa]::fmt. Leading zeros are not printed, so a hash may be a little shorter. */
static size_t drop_crate_hashes(char *out, fr_str name)
{
    size_t size = 0;
    for (size_t at = 0; at < name.size; at++) {
        size_t digits = name.at[at] == '[' ? fr_span(fr_str_skip(name, at + 1), fr_is_hex) : 0;
        if (digits >= HASH_DIGITS - 4 && fr_str_starts(fr_str_skip(name, at + 1 + digits), "]::"))
            at += digits + 1;
        else
            out[size++] = name.at[at];
    }
    return size;
}

fr_status fr_drop_rust_hashes(fr_str *name, fr_arena *arena)
{
    if (!fr_has_char(*name, ':'))
        return FR_OK;
    fr_str bare = *name;
    fr_cut_number(&bare, ".llvm.", NULL);
    if (fr_has_rust_hash(bare)) {
        *name = bare;
        return fr_rewrite(name, arena, fr_decode_rust);
    }
    bool hashed = fr_has_char(*name, '[') && fr_str_has(*name, "]::");
    return hashed ? fr_rewrite(name, arena, drop_crate_hashes) : FR_OK;
}
