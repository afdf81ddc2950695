/* Each rule names the text that leads up to a made-up part, and the shape of that part. A new runtime is a
 * new row. */
#include "symbols/names/generated.h"

#include "base/text/text.h"

/* The size of the part that `text` starts with, or 0. */
typedef size_t shape_fn(fr_str text);

static bool is_alphanumeric(char c)
{
    return fr_is_letter(c) || fr_is_digit(c);
}

static size_t digits(fr_str text)
{
    return fr_span(text, fr_is_digit);
}

static size_t word(fr_str text)
{
    return fr_span(text, is_alphanumeric);
}

static size_t long_word(fr_str text)
{
    return fr_span(text, fr_is_word_char);
}

static size_t address(fr_str text)
{
    return fr_str_cut_prefix(&text, "0x") ? 2 + fr_span(text, fr_is_hex) : 0;
}

static size_t hash(fr_str text)
{
    enum { SHORTEST_HASH = 8 };
    size_t size = fr_span(text, fr_is_hex);
    return size >= SHORTEST_HASH ? size : 0;
}

/* $201/0x00007f0c34140208, +0x00007f0c34140208.1867750575 or _7: each number with its separator. */
static size_t numbers(fr_str text)
{
    size_t size = 0;
    for (;;) {
        char next = fr_char_at(text, size);
        size_t separator = next && strchr("$/.+_", next);
        fr_str rest = fr_str_skip(text, size + separator);
        size_t number = address(rest) ?: digits(rest);
        if (!number)
            return size;
        size += separator + number;
    }
}

static bool is_digit_or_underscore(char c)
{
    return fr_is_digit(c) || c == '_';
}

static size_t last_number(fr_str text)
{
    return fr_str_all(text, fr_is_digit) ? text.size : 0;
}

/* Julia's counter ends a name, but for the number of a copy for another processor: 340, 340.1 or 340.clone_1.
 */
static size_t julia_counter(fr_str text)
{
    fr_str bare = text;
    if (!fr_cut_number(&bare, ".clone_", NULL))
        fr_cut_number(&bare, ".", NULL);
    return last_number(bare) ? text.size : 0;
}

/* Rails ends a template's method in hashes and an object's id, with _ for a minus:
 * __3337191047346601772_8951. */
static size_t hash_and_id(fr_str text)
{
    enum { SHORTEST_HASH = 8 };
    if (digits(fr_str_skip(text, fr_str_starts(text, "_"))) < SHORTEST_HASH)
        return 0;
    fr_str part = fr_str_take(text, fr_span(text, is_digit_or_underscore));
    while (fr_str_cut_suffix(&part, "_"))
        continue;
    return part.size;
}

/* Spring Data ends a class in a hash code in base 36, which may be negative. */
static size_t class_hash(fr_str text)
{
    size_t sign = fr_str_starts(text, "-");
    size_t size = sign + word(fr_str_skip(text, sign));
    char next = fr_char_at(text, size);
    return size <= 7 && (next == '.' || next == ':') ? size : 0;
}

/* Symfony's namespace is Container and seven characters. */
static size_t namespace_hash(fr_str text)
{
    return word(text) == 7 && fr_char_at(text, 7) == '\\' ? 7 : 0;
}

/* PHP's uniqid(), with _ for its dot. */
static size_t unique_id(fr_str text)
{
    return hash(text) >= 13 ? hash(text) + numbers(fr_str_skip(text, hash(text))) : 0;
}

static bool is_hex_or_dash(char c)
{
    return fr_is_hex(c) || c == '-';
}

/* The JVM unpacks a native library under a random name: a number, a hash or a UUID. */
static size_t unpacked_id(fr_str text)
{
    enum { LONGEST_ID = 64 };
    fr_str id = fr_str_take(text, fr_span(fr_str_take(text, LONGEST_ID), is_hex_or_dash));
    fr_str rest = fr_str_skip(text, id.size);
    return hash(id) && (fr_str_starts(rest, ".so") || fr_str_starts(rest, "lib")) ? id.size : 0;
}

/* The directories of a file that a name holds, before its line. */
static size_t directories(fr_str text)
{
    fr_split parts = fr_str_split_last(fr_str_split(text, ':').before, '/');
    return parts.found ? parts.before.size + 1 : 0;
}

/* 12, or 12-15 for a range of lines. */
static size_t lines(fr_str text)
{
    size_t size = digits(text);
    return size && fr_char_at(text, size) == '-' ? size + 1 + digits(fr_str_skip(text, size + 1)) : size;
}

/* Up to the bracket that closes the one before. */
static size_t bracketed(fr_str text)
{
    size_t depth = 1;
    for (size_t size = 0; size < text.size; size++) {
        depth += text.at[size] == '[';
        depth -= text.at[size] == ']';
        if (depth == 0)
            return size;
    }
    return text.size;
}

static size_t tier(fr_str text)
{
    static const char *const tiers[] = {"Optimized*", "QuickJitted]", "MinOptJitted]", "Instrumented*",
                                        "PreJIT]",    "PreJit-cold]", "Unknown]"};
    return FR_MATCHES(text, tiers) ? text.size : 0;
}

typedef struct {
    const char *lead;
    shape_fn *shape;
    const char *only;    /* a pattern that the whole name must match, or NULL */
    const char *instead; /* of the lead and the part, and no longer than the lead; NULL keeps the lead */
} rule;

static const rule unstable[] = {
    /* The JVM: lambdas, proxies, reflection and other hidden classes */
    {"$$Lambda", numbers},
    {"$Proxy", numbers},
    {"jdk.proxy", digits},
    {"jdk/proxy", digits},
    {"MethodAccessor", digits},
    {"ConstructorAccessor", digits},
    {"MH", numbers, "*LambdaForm$*"},
    {"/", address, "*$*", ""},
    {".", address, "*$*", ""},
    {"$", address, NULL, ""},
    {"-", unpacked_id, "*.so*"},
    {"librocksdbjni", digits},
    {"CorrettoCryptoProvider", hash},
    /* A line, as the JVM's stack traces spell it, and a library's version before DTrace's backtick */
    {".java:", digits, NULL, ".java"},
    {".kt:", digits, NULL, ".kt"},
    {".scala:", digits, NULL, ".scala"},
    {".so", numbers, "*`*"},
    /* Hibernate, Byte Buddy, Mockito, Spring, Guice and Javassist */
    {"$HibernateInstantiator$", word},
    {"$HibernateAccessOptimizer$", word},
    {"_Accessor_", class_hash},
    {"_Instantiator_", class_hash},
    {"$HibernateProxy$", word},
    {"$HibernateBasicProxy$", word},
    {"$ByteBuddy$", word},
    {"$MockitoMock$", word},
    {"$auxiliary$", word},
    {"$accessor$", word},
    {"$original$", word},
    {"CGLIB$$", word},
    {"ByGuice$$", word},
    {"_$$_jvst", long_word},
    {"_$$_javassist", numbers},
    /* .NET: compiled expressions, Castle's proxies, and the tier in a perf map */
    {"lambda_method", digits},
    {"Proxy", numbers, "*Castle.Proxies.*"},
    {")[", tier, NULL, ")"},
    {"generatedProxy", numbers},
    {"stub<", digits},
    /* Rails and Tilt templates, and Ruby's classes without a name */
    {"__", hash_and_id, NULL, ""},
    {"__tilt", numbers},
    {":", address, "*#<*", ""},
    /* Julia */
    {"_", julia_counter, "julia_*", ""},
    {"_", julia_counter, "japi*", ""},
    {"_", julia_counter, "jfptr_*", ""},
    {"_", julia_counter, "jlcapi_*", ""},
    /* Go's generics, spelt as its tracebacks spell them, and cgo */
    {"[go.shape.", bracketed, NULL, "[..."},
    {"_cgo_", hash},
    {"_cgoexp_", hash},
    /* PHP's Composer, Twig, Symfony, Smarty and classes without a name */
    {"ComposerAutoloaderInit", word},
    {"ComposerStaticInit", word},
    {"composerRequire", word},
    {"__TwigTemplate_", hash},
    {"Container", namespace_hash, "Container*"},
    {"content_", unique_id},
    {"$", word, "*@anonymous*", ""},
    /* A closure or a class that is named after its place */
    {"@anonymous", directories},
    {"{closure:", directories},
    {"{closure@", directories},
    {"(lambda at ", directories},
    {"__ANON__[", directories},
    /* libc++'s version, LLVM, BPF, LuaJIT and PostgreSQL's JIT */
    {"[abi:", word},
    {".__uniq.", digits, NULL, ""},
    {"OUTLINED_FUNCTION", numbers},
    {"bpf_prog_", hash},
    {"bpf_trampoline", numbers},
    {"TRACE_", digits, "TRACE_*"},
    {"evalexpr", numbers, "evalexpr_*"},
    {"deform", numbers, "deform_*"},
};

static const rule ordinals[] = {
    /* Go: main.f.func1.2 */
    {".func", digits},
    {".func.", digits},
    {".gowrap", digits},
    {".deferwrap", digits},
    {"-range", digits},
    /* {closure#0}, {lambda(int)#1}, lambda$main$0, clang's $_0 and 'lambda0', and OpenMP */
    {"#", digits},
    {"$", digits},
    {"$_", digits},
    {"'lambda", digits},
    {"._omp_fn", numbers},
    {".omp_outlined", numbers},
    /* C#: <Main>b__0_1, <Run>d__12, <>c__DisplayClass3_0, <Run>g__Local|2_0 */
    {">b__", numbers},
    {">d__", numbers},
    {"__DisplayClass", numbers},
    {"|", numbers, "*>g__*"},
    {"Regex", digits, "*DynamicClass*"},
    /* The line of a closure or a class that is named after its place */
    {":", lines, "*{closure*"},
    {":", lines, "*@anonymous*"},
    {":", lines, "*(lambda at *"},
    {":", lines, "*__ANON__[*"},
    /* OCaml, Clojure and Erlang */
    {"_", last_number, "caml*"},
    {"__", digits, "*$*"},
    {"$eval", digits},
    {"-fun-", digits},
};

/* `name` is in the arena from the first change on. No rule makes it longer. */
static fr_status apply(fr_str *name, fr_arena *arena, const rule *r)
{
    fr_str rest = *name;
    char *out = NULL;
    size_t size = 0;
    const char *copied = rest.at;
    for (size_t at = 0; (at = fr_str_find(rest, r->lead)) != FR_NOT_FOUND;) {
        fr_str after = fr_str_skip(rest, at + strlen(r->lead));
        size_t part = r->shape(after);
        if (part) {
            if (!out)
                FR_TRY(FR_ARENA_NEW(arena, out, name->size));
            fr_str kept = {copied, (size_t)(rest.at + at - copied)};
            fr_str instead = fr_str_of(r->instead ?: r->lead);
            memcpy(out + size, kept.at, kept.size);
            memcpy(out + size + kept.size, instead.at, instead.size);
            size += kept.size + instead.size;
            copied = after.at + part;
        }
        rest = part ? fr_str_skip(after, part) : fr_str_skip(rest, at + 1);
    }
    if (out) {
        size_t tail = (size_t)(name->at + name->size - copied);
        memcpy(out + size, copied, tail);
        *name = (fr_str){out, size + tail};
    }
    return FR_OK;
}

static fr_status apply_all(fr_str *name, fr_arena *arena, const rule *rules, size_t count)
{
    /* A shape may look at all the rest of a name, and real ones of these kinds are short. */
    enum { LONGEST_NAME = 16 << 10 };
    bool holds[256] = {0};
    for (size_t i = 0; i < name->size; i++)
        holds[(unsigned char)name->at[i]] = true;
    for (const rule *r = rules; r < rules + count && name->size <= LONGEST_NAME; r++) {
        const char *missing = r->lead;
        while (*missing && holds[(unsigned char)*missing])
            missing++;
        if (!*missing && (!r->only || fr_matches_any(*name, &r->only, 1)))
            FR_TRY(apply(name, arena, r));
    }
    return FR_OK;
}

fr_status fr_drop_generated_parts(fr_str *name, fr_arena *arena)
{
    return apply_all(name, arena, unstable, FR_LENGTH(unstable));
}

fr_status fr_drop_ordinals(fr_str *name, fr_arena *arena)
{
    return apply_all(name, arena, ordinals, FR_LENGTH(ordinals));
}
