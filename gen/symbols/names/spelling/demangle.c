/* libiberty does the demangling. Both manglings refer back to earlier parts of a name, so a hundred bytes can
 * stand for gigabytes: its output goes to a fixed buffer, and we jump out of it when that is full.
 *
 * In two places it can work for years without printing. The letters that lead there may just as well be part
 * of an identifier, and only a parser can tell. So they are disguised: as grammar they are then an error, and
 * in an identifier they come through and are put back. */
#include "symbols/names/spelling/demangle.h"

#include "base/number.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_CXX_BYTES = 1024, /* libiberty refuses more. What is cut off is mostly arguments, which go anyway. */
    MAX_RUST_BYTES = 4096,
    MAX_DEMANGLED_BYTES = 16384,
    MAX_PACK_REFERENCES = 16,
    MAX_BINDERS = 32,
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

static void load(demangling *job, fr_str mangled, bool rust)
{
    memcpy(job->mangled, mangled.at, mangled.size);
    job->mangled[mangled.size] = 0;
    job->size = 0;
    job->rust = rust;
    job->full = false;
}

static bool run_demangler(demangling *job)
{
    if (setjmp(job->escape))
        return false;
    int done = job->rust ? rust_demangle_callback(job->mangled, DMGL_NO_OPTS, collect, job)
                         : cplus_demangle_v3_callback(job->mangled, DMGL_ANSI, collect, job);
    return done && !job->full && job->size > 0;
}

/* FG or DG and a number, for<'a, ...>: it counts the lifetimes off one by one, at each reference to it. */
static bool is_binder(fr_str rest)
{
    return fr_str_starts(rest, "FG") || fr_str_starts(rest, "DG");
}

/* A letter that is no grammar after F or D, and stands after neither in the name; or 0. */
static char binder_disguise(fr_str name)
{
    for (const char *letter = "HJVZ"; *letter; letter++) {
        if (!fr_str_has(name, (char[]){'F', *letter, 0}) && !fr_str_has(name, (char[]){'D', *letter, 0}))
            return *letter;
    }
    return 0;
}

static bool demangle_rust(demangling *job, fr_str name)
{
    char disguise = 0;
    size_t short_binders = 0;
    load(job, name, true);
    for (size_t at = 0; at < name.size && name.at[1] == 'R'; at++) {
        if (!is_binder(fr_str_skip(name, at)))
            continue;
        size_t digits = fr_is_digit(fr_char_at(name, at + 2));
        if (fr_char_at(name, at + 2 + digits) == '_' && ++short_binders <= MAX_BINDERS)
            continue;
        if (!disguise)
            disguise = binder_disguise(name);
        if (!disguise)
            return false;
        job->mangled[at + 1] = disguise;
    }
    if (!run_demangler(job))
        return false;
    for (size_t at = 1; disguise && at < job->size; at++) {
        if (job->text[at] == disguise && (job->text[at - 1] == 'F' || job->text[at - 1] == 'D'))
            job->text[at] = 'G';
    }
    return true;
}

/* The start of a name that holds only a few back references (S_, S1A_). */
static fr_str with_few_references(fr_str name)
{
    size_t references = 0;
    bool in_reference = false;
    for (size_t at = 0; at < name.size; at++) {
        char c = name.at[at];
        if (c == '_' && in_reference && ++references > MAX_PACK_REFERENCES)
            return fr_str_take(name, at);
        in_reference = c == 'S' || (in_reference && (fr_is_digit(c) || fr_is_upper(c)));
    }
    return name;
}

static bool is_qualifier(char c)
{
    return c != 0 && strchr("KOPRV", c) != NULL;
}

/* Dp, sp or sZ: it searches what follows for a pack, and each back reference can double that work. The usual
 * expansion, of a mere template parameter as in DpOT_, leaves nothing to search. */
static bool is_pack_search(fr_str rest)
{
    if (!fr_str_cut_prefix(&rest, "Dp"))
        return fr_str_starts(rest, "sp") || fr_str_starts(rest, "sZ");
    rest = fr_str_skip(rest, fr_span(rest, is_qualifier));
    if (!fr_str_cut_prefix(&rest, "T"))
        return true;
    rest = fr_str_skip(rest, fr_span(rest, fr_is_digit));
    return !fr_str_starts(rest, "_") || fr_str_starts(rest, "_I");
}

static bool demangle_cxx(demangling *job, fr_str name)
{
    enum { DISGUISED_P = 1, DISGUISED_Z = 2 };
    fr_str harmless = with_few_references(name);
    if (harmless.size < name.size && !fr_has_char(name, DISGUISED_P) && !fr_has_char(name, DISGUISED_Z)) {
        load(job, name, false);
        for (size_t at = 0; at < name.size; at++) {
            if (is_pack_search(fr_str_skip(name, at)))
                job->mangled[at + 1] = name.at[at + 1] == 'p' ? DISGUISED_P : DISGUISED_Z;
        }
        if (run_demangler(job)) {
            for (char *text = job->text; text < job->text + job->size; text++)
                *text = (char)(*text == DISGUISED_P ? 'p' : *text == DISGUISED_Z ? 'Z' : *text);
            return true;
        }
    }
    load(job, harmless, false);
    return run_demangler(job);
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
    if (!(mangled.size <= MAX_RUST_BYTES && demangle_rust(&job, mangled)) &&
        !(cxx && demangle_cxx(&job, fr_str_take(mangled, MAX_CXX_BYTES))))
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

bool fr_is_clone_word(fr_str word)
{
    static const char *const words[] = {"isra",     "constprop", "part",   "cold",
                                        "lto_priv", "llvm",      "__uniq", "specialized"};
    return FR_MATCHES(word, words);
}
