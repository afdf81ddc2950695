/* Servers name a thread after the machine that it talks to: "RMI TCP Connection(3)-10.1.2.3". */
#include "symbols/names/redact/edit.h"

#include "base/number.h"
#include "symbols/names/spelling/folded.h"
#include "symbols/names/spelling/v8.h"

enum { LONGEST_IPV6 = 45 };

/* How much a text must look like a machine's name to be taken for one. */
typedef enum { IN_TASK, IN_PHRASE, IN_CODE } setting;

/* Also as cloud machines are called: ip-10-1-2-3. */
static size_t ipv4_size(fr_str text)
{
    fr_str rest = text;
    const char *dot = fr_str_cut_prefix(&rest, "ip-") ? "-" : ".";
    for (int i = 0; i < 4; i++) {
        if (i > 0 && !fr_str_cut_prefix(&rest, dot))
            return 0;
        size_t digits = fr_span(fr_str_take(rest, 4), fr_is_digit);
        if (digits == 0 || digits > 3)
            return 0;
        rest = fr_str_skip(rest, digits);
    }
    bool is_version = *dot == '.' && fr_str_cut_prefix(&rest, ".") && fr_is_word_char(fr_char_at(rest, 0));
    return is_version ? 0 : text.size - rest.size;
}

static bool is_ipv6_char(char c)
{
    return fr_is_hex(c) || c == ':';
}

static size_t ipv6_size(fr_str text, setting where)
{
    fr_str address = fr_str_take(text, fr_span(fr_str_take(text, LONGEST_IPV6), is_ipv6_char));
    size_t colons = 0;
    size_t digits = 0;
    for (size_t i = 0; i < address.size; i++) {
        colons += address.at[i] == ':';
        digits += fr_is_digit(address.at[i]);
    }
    char next = fr_char_at(text, address.size);
    bool whole = !fr_is_word_char(next) && next != '.';
    /* C++ has names such as b2::add. */
    bool is_short =
        fr_str_has(address, "::") && (where == IN_TASK || (fr_span(address, fr_is_hex) == 4 && digits >= 3));
    return whole && digits > 0 && (colons >= 7 || is_short) ? address.size : 0;
}

static bool is_name_char(char c)
{
    return fr_is_word_char(c) || c == '.' || c == '-';
}

static bool is_not_upper(char c)
{
    return !fr_is_upper(c);
}

static const char *const domains[] = {
    "com",  "net", "org",     "io",       "edu", "gov",         "cloud", "local",   "internal",
    "corp", "lan", "example", "intranet", "svc", "localdomain", "prod",  "staging", "consul",
    "ai",   "co",  "eu",      "de",       "uk",  "fr",          "nl",    "ch",      "jp",
    "cn",   "ru",  "br",      "au",       "ca",  "kr"};

/* A run of the characters of a machine's name, and what stands around it. */
typedef struct {
    fr_str before, word, after;
} candidate;

/* kworker/u16:100, Android's Binder:4100_2 and austin's T0:4100 only look as if they had a port. Outside the
 * name of a task, a small number is more likely a line, and so is one after a path or before a column. */
static bool has_port(const candidate *c, setting where)
{
    enum { LOWEST_PORT = 80, LOWEST_UNRESERVED_PORT = 1024 };
    uint64_t port = 0;
    fr_str rest = c->after;
    size_t digits = fr_str_cut_prefix(&rest, ":") ? fr_span(rest, fr_is_digit) : 0;
    if (!fr_parse_u64(&port, fr_str_take(rest, digits)) || port < LOWEST_PORT || port > UINT16_MAX ||
        fr_is_word_char(fr_char_at(rest, digits)) || fr_str_ends(c->before, "kworker/") || c->word.size < 2 ||
        fr_str_all(fr_str_skip(c->word, 1), fr_is_digit))
        return false;
    return where == IN_TASK || fr_has_char(c->word, '.') ||
           (port >= LOWEST_UNRESERVED_PORT && fr_char_at(rest, digits) != ':' &&
            !fr_is_one_of(fr_char_at(c->before, c->before.size - 1), ":/\\"));
}

/* A bare name is known only by its place: in Java's name/10.1.2.3, in user@name, or after these words. */
static bool stands_for_host(const candidate *c, setting where)
{
    static const char *const leads[] = {"*OkHttp ", "*elasticsearch[", "*opensearch[", "*Connect thread "};
    if (fr_str_starts(c->after, "/") && ipv4_size(fr_str_skip(c->after, 1)))
        return !fr_str_ends(c->word, "-") && where != IN_CODE;
    fr_str hash_code = fr_str_split(c->word, '-').before; /* what Java writes after an @ */
    if (fr_str_ends(c->before, "@"))
        return where == IN_TASK && !(hash_code.size >= 4 && fr_str_all(hash_code, fr_is_hex));
    if (fr_str_ends(c->before, " from ")) /* Hadoop's user */
        return fr_str_has(fr_str_take(c->before, 32), "IPC Client ");
    return FR_MATCHES(c->before, leads) && !fr_is_upper(c->word.at[0]) && !fr_str_starts(c->after, "://");
}

/* The size of the machine's name that starts the word, or 0. Programs, scripts and Java's packages have dots
 * in their names too. */
static size_t name_size(const candidate *c, setting where)
{
    static const char *const files[] = {"py", "js",  "mjs", "cjs", "ts",  "rb",   "php", "sh",
                                        "so", "exe", "dll", "jar", "bin", "test", "out", "debug"};
    fr_split first = fr_str_split(c->word, '.');
    fr_split last = fr_str_split_last(c->word, '.');
    if (stands_for_host(c, where))
        return c->word.size;
    if (fr_str_all(last.after, fr_is_digit))
        return 0;
    fr_str ending = fr_str_take(last.after, fr_span(last.after, fr_is_word_char));
    bool with_port = has_port(c, where);
    size_t size = with_port ? c->word.size : last.before.size + 1 + ending.size;
    bool in_domain = last.before.size > 0 && FR_MATCHES(ending, domains);
    bool is_lower = fr_str_all(first.after, is_not_upper);
    bool has_three_parts = fr_has_char(first.after, '.');
    if (where == IN_CODE)
        return with_port && in_domain && is_lower && has_three_parts ? size : 0;
    if (where == IN_PHRASE) /* but no directory and no call */
        return (in_domain ? is_lower && !fr_is_one_of(fr_char_at(c->after, 0), "/\\(")
                          : with_port && !first.found)
                   ? size
                   : 0;
    if (FR_MATCHES(ending, files))
        return 0;
    bool is_package = FR_MATCHES(first.before, domains) || !is_lower;
    return with_port || in_domain ||
                   (has_three_parts && fr_str_all(ending, fr_is_letter) && !is_package &&
                    first.before.size > 0)
               ? size
               : 0;
}

static void edit_addresses_in_word(fr_edit *edit, size_t from, size_t to)
{
    for (size_t at = from; at < to; at++) {
        bool starts = at == from || fr_is_one_of(edit->text.at[at - 1], "-_");
        size_t size = starts && at >= edit->done ? ipv4_size(fr_str_skip(edit->text, at)) : 0;
        if (size)
            fr_edit_replace(edit, at, at + size, "host");
    }
}

/* In a path, four numbers are a package's version. */
static bool may_hold_address(const candidate *c, setting where)
{
    return !fr_str_ends(c->before, "Version=") &&
           (where == IN_TASK || !fr_is_one_of(fr_char_at(c->after, 0), "/\\"));
}

static void edit_hosts(fr_edit *edit, setting where)
{
    fr_str text = edit->text;
    for (size_t at = 0; at < text.size;) {
        fr_str rest = fr_str_skip(text, at);
        size_t word = rest.at[0] == '-' ? 0 : fr_span(rest, is_name_char);
        candidate c = {fr_str_take(text, at), fr_str_take(rest, word), fr_str_skip(rest, word)};
        size_t size =
            where == IN_CODE || fr_is_word_char(fr_char_at(text, at - 1)) ? 0 : ipv6_size(rest, where);
        if (!size && word > 0)
            size = name_size(&c, where);
        if (size) {
            size_t user = fr_str_cut_suffix(&c.before, "@") ? fr_span_back(c.before, is_name_char) + 1 : 0;
            fr_edit_replace(edit, FR_MAX(at - user, edit->done), at + size, "host");
        } else if (may_hold_address(&c, where)) {
            edit_addresses_in_word(edit, at, at + word);
        }
        at += size ?: FR_MAX(word, 1);
    }
}

void fr_edit_likely_hosts(fr_edit *edit)
{
    edit_hosts(edit, IN_TASK);
}

/* It has blanks, dashes or user@host:port, as the names of threads have, and neither a source file nor C++'s
 * brackets. */
static bool is_phrase(fr_str name)
{
    fr_located_name located = {0};
    if (!(fr_has_char(name, ' ') || fr_has_char(name, '-') || fr_has_char(name, '[') ||
          (fr_has_char(name, '@') && fr_has_char(name, ':'))) ||
        fr_has_char(name, '<') || fr_is_v8_name(name))
        return false;
    fr_cut_kind_suffix(&name);
    return !fr_split_located_name(&located, name) || !located.file.size ||
           FR_MATCHES(fr_str_split_last(located.file, '.').after, domains);
}

void fr_edit_sure_hosts(fr_edit *edit)
{
    fr_str text = edit->text;
    if (is_phrase(text))
        edit_hosts(edit, IN_PHRASE);
    else if (fr_has_char(text, '.') && !fr_has_char(text, '/') && !fr_has_char(text, '\\'))
        edit_hosts(edit, IN_CODE);
}
