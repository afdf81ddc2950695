#include "symbols/names/spelling/folded.h"

#include "base/text/text.h"
#include "symbols/names/modules.h"
#include "symbols/names/spelling/v8.h"

fr_kind fr_cut_kind_suffix(fr_str *name)
{
    static const struct {
        const char *suffix;
        fr_kind kind;
    } suffixes[] = {{"_[k]", FR_KIND_KERNEL},        {"_[j]", FR_KIND_JIT},
                    {"_[1]", FR_KIND_JIT},           {"_[net]", FR_KIND_JIT},
                    {"_[i]", FR_KIND_INLINED},       {"_[0]", FR_KIND_INTERPRETED},
                    {"_[p]", FR_KIND_INTERPRETED},   {"_[rb]", FR_KIND_INTERPRETED},
                    {"_[php]", FR_KIND_INTERPRETED}, {"_[pn]", FR_KIND_NATIVE}};
    for (size_t i = 0; i < FR_LENGTH(suffixes) && fr_str_ends(*name, "]"); i++) {
        if (name->size > strlen(suffixes[i].suffix) && fr_str_cut_suffix(name, suffixes[i].suffix))
            return suffixes[i].kind;
    }
    return FR_KIND_UNKNOWN;
}

/* It ends in an extension, or is one of Python's <frozen os> and <string>. */
static bool is_source_file(fr_str text)
{
    size_t size = fr_span_back(text, fr_is_letter);
    return (size >= 1 && size <= 5 && fr_char_at(text, text.size - size - 1) == '.') ||
           (fr_str_starts(text, "<") && fr_str_ends(text, ">"));
}

static bool split_at(fr_located_name *out, fr_str name, const char *separator)
{
    size_t at = fr_str_find(name, separator);
    if (at == FR_NOT_FOUND || at == 0)
        return false;
    *out = (fr_located_name){fr_str_take(name, at), fr_str_skip(name, at + strlen(separator))};
    if (fr_cut_number(&out->file, ":", &out->line))
        return true;
    out->in_module = fr_is_shared_library(out->file) ||
                     (!is_source_file(out->file) &&
                      (fr_str_starts(name, "0x") || fr_module_category(out->file) == FR_CATEGORY_RUNTIME));
    return out->in_module || is_source_file(out->file);
}

static bool split_at_dash(fr_located_name *out, fr_str name)
{
    size_t at = fr_str_find(name, " - ");
    if (at == FR_NOT_FOUND)
        return false;
    *out =
        (fr_located_name){fr_str_skip(name, at + strlen(" - ")), fr_str_take(name, at), .file_first = true};
    if (fr_str_is(out->function, "(unknown)") || fr_str_is(out->function, "unknown")) {
        *out = (fr_located_name){.function = out->file};
        return at > 0;
    }
    if (fr_cut_number(&out->file, ":", &out->line) && is_source_file(out->file))
        return out->function.size > 0;
    return split_at(out, name, " - ");
}

bool fr_split_located_name(fr_located_name *out, fr_str name)
{
    if (fr_has_char(name, '-') && split_at_dash(out, name))
        return true;
    if (fr_str_cut_suffix(&name, ")"))
        return split_at(out, name, " (");
    if (fr_str_cut_prefix(&name, "py::")) {
        fr_split parts = fr_str_split(name, ':');
        *out = (fr_located_name){parts.before, parts.after};
        return parts.found && parts.before.size > 0;
    }
    fr_str bare = name;
    uint32_t line = 0;
    if (!fr_cut_number(&bare, ":", &line))
        return false;
    if (fr_str_ends(bare, ".php") && split_at(out, name, " "))
        return true;
    fr_split parts = fr_str_split_last(bare, ':');
    if (!parts.found || fr_str_ends(parts.before, ":"))
        *out = (fr_located_name){.function = bare, .line = line}; /* async-profiler's Class.method:12 */
    else
        *out = (fr_located_name){parts.after, parts.before, line, true};
    return out->file_first
               ? out->function.size > 0 && (is_source_file(out->file) || fr_str_is(out->file, "kernel"))
               : fr_has_char(bare, '.');
}

bool fr_split_located_frame(fr_located_name *out, fr_str name, fr_str file)
{
    return fr_split_located_name(out, name) &&
           (!file.size ||
            (out->file.size > 0 &&
             fr_str_equal(fr_str_skip(file, file.size - FR_MIN(file.size, out->file.size)), out->file)));
}

uint32_t fr_line_in_name(fr_str name)
{
    fr_located_name located;
    fr_cut_kind_suffix(&name);
    /* The line in one of V8's names is where the function starts. */
    return fr_has_char(name, ':') && !fr_is_v8_name(name) && fr_split_located_name(&located, name)
               ? located.line
               : 0;
}

fr_str fr_without_jeprof_marks(fr_str name)
{
    fr_str bare = name;
    fr_str_cut_suffix(&bare, "[inline]");
    fr_str tagged = bare;
    fr_split tag = fr_str_cut_suffix(&tagged, ">") ? fr_str_split_last(tagged, '<') : (fr_split){0};
    /* It is as wide as an address, and a template's argument starts with no zero. */
    if (fr_str_all(tag.after, fr_is_hex) &&
        (tag.after.size == 16 || (tag.after.size == 8 && tag.after.at[0] == '0')))
        bare = tag.before;
    return bare.size > 0 ? bare : name;
}

static bool is_class_char(char c)
{
    return fr_is_letter(c) || fr_is_digit(c) || c == '$';
}

bool fr_is_jvm_class(fr_str name)
{
    if (fr_str_ends(name, "[]"))
        return !fr_has_char(name, ':');
    /* A lambda's class ends in numbers, and its methods in a name. */
    if (fr_is_digit(fr_char_at(fr_str_split_last(name, '.').after, 0)) ||
        fr_str_has(fr_str_split_last(name, '.').after, "$$Lambda"))
        name = fr_str_take(name, fr_str_find(name, "$$Lambda"));
    /* Right behind a package there is no method, and no symbol of the kernel has a capital or a $ there. */
    fr_split last = fr_str_split_last(name, '.');
    fr_str inner = fr_str_skip(last.before, last.before.size - fr_span_back(last.before, fr_is_word_char));
    if (last.found && fr_is_letter(fr_char_at(inner, 0)) && !fr_is_upper(inner.at[0]) &&
        !fr_has_char(name, '/') && !fr_has_char(last.before, '$') &&
        (fr_is_upper(fr_char_at(last.after, 0)) || fr_has_char(last.after, '$')))
        return true;
    size_t size = fr_span_back(name, is_class_char);
    fr_str package = fr_str_take(name, name.size - size);
    return fr_is_upper(fr_char_at(name, package.size)) && !fr_has_char(package, '/') &&
           (!package.size || (fr_str_ends(package, ".") && !fr_is_upper(package.at[0])));
}

bool fr_is_thread_label(fr_str name)
{
    fr_str rest = name;
    if (fr_str_starts(rest, "thread: "))
        return true;
    if (fr_str_cut_prefix(&rest, "thread (") || fr_str_cut_prefix(&rest, "Thread ("))
        return fr_is_digit(fr_char_at(rest, 0));
    if (fr_str_starts(rest, "["))
        return fr_str_cut_suffix(&rest, "]") && fr_cut_number(&rest, "tid=", NULL);
    if (fr_str_cut_prefix(&rest, "Thread "))
        return fr_str_all(rest, fr_is_digit);
    return fr_str_cut_prefix(&rest, "T") && fr_cut_number(&rest, ":", NULL) && fr_str_all(rest, fr_is_digit);
}

bool fr_is_process_label(fr_str name)
{
    fr_str rest = name;
    if (fr_str_cut_prefix(&rest, "process "))
        return fr_is_digit(fr_char_at(rest, 0)) && fr_char_at(rest, fr_span(rest, fr_is_digit)) == ':';
    static const char *const labels[] = {"appid: *",         "Process64 *",  "Process32 *",
                                         "(Non-Activities)", "(Activities)", "Threads"};
    if (fr_str_starts(name, "Process ")) /* dotnet-trace's, when it does not know the word size */
        return fr_str_has(name, ") Args:") ||
               (fr_str_cut_suffix(&rest, ")") && fr_cut_number(&rest, " (", NULL));
    return FR_MATCHES(name, labels) || fr_is_thread_label(name);
}

bool fr_is_numbered_root(fr_str name)
{
    fr_str rest = name;
    if (fr_str_cut_prefix(&rest, "P") && fr_str_all(rest, fr_is_digit))
        return true;
    fr_cut_number(&name, "/", NULL);
    return (fr_cut_number(&name, "-", NULL) || fr_str_cut_suffix(&name, "-?")) && name.size > 0;
}

bool fr_is_unresolved_name(fr_str *module, fr_str name)
{
    static const char *const unknown[] = {"[unknown*", "[Missed *", "[not_walkable*",        "??",
                                          "???",       "<unknown>", "<unresolved function>", "(unknown)",
                                          ":INVALID:"};
    *module = (fr_str){0};
    if (FR_MATCHES(name, unknown))
        return true;
    fr_str rest = name;
    if (fr_str_cut_prefix(&rest, "[")) {
        /* JavaScript names a method with a computed key in brackets too. */
        if (!fr_str_cut_suffix(&rest, "]") || !rest.size || fr_has_char(rest, ' ') ||
            fr_str_starts(rest, "Symbol."))
            return false;
        *module = fr_str_split(rest, '<').before;
        return true;
    }
    size_t digits = fr_span_back(rest, fr_is_hex);
    rest.size -= digits;
    if (!digits || !fr_str_cut_suffix(&rest, "0x"))
        return false;
    if (rest.size > 0 && !fr_str_cut_suffix(&rest, "`") &&
        !(fr_str_cut_suffix(&rest, "+") && (fr_str_ends(rest, ".so") || fr_str_has(rest, ".so."))))
        return false;
    *module = rest;
    return true;
}
