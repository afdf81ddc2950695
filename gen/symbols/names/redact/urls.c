/* Of a URL, only the scheme and the path of a file are needed to tell functions apart. */
#include "symbols/names/redact/edit.h"

typedef enum { IN_LOCATION, IN_SYMBOL, IN_MESSAGE } setting;

/* How far to look for the end of a password or a key, so that no text takes long. */
enum { LONGEST_PART = 256 };

static bool is_printing(char c)
{
    return (unsigned char)c > ' ';
}

static bool is_closing(char c)
{
    return fr_is_one_of(c, ")]>\"'`,;:");
}

/* Where the URL that goes on at `at` ends. What encloses it stays, and so do V8's line and column. */
static size_t end_of_url(fr_str text, size_t at, setting where)
{
    fr_str rest = fr_str_skip(text, at);
    if (where == IN_LOCATION)
        return text.size;
    if (where == IN_MESSAGE)
        rest.size = fr_span(rest, is_printing);
    if (fr_str_ends(rest, "]") && fr_str_starts(fr_str_skip(rest, rest.size - 4), "_["))
        rest.size -= 4;
    fr_str bare = fr_str_take(rest, rest.size - fr_span_back(rest, is_closing));
    if (fr_cut_number(&bare, ":", NULL)) {
        fr_cut_number(&bare, ":", NULL);
        return at + bare.size;
    }
    bool enclosed = where == IN_MESSAGE || fr_str_has(fr_str_take(text, FR_MIN(at, 4096)), " (");
    return at + (enclosed ? FR_MAX(bare.size, rest.size - (where == IN_SYMBOL ? 1 : rest.size)) : rest.size);
}

static bool is_media_type_char(char c)
{
    return fr_is_letter(c) || c == '/' || c == '-' || c == '+';
}

/* These hold a script's text or a random name in place of a path. `at` follows the colon. Gives how much of
 * the rest can stay, or FR_NOT_FOUND for another scheme. */
static size_t size_before_content(fr_str scheme, fr_str rest)
{
    static const char *const types[] = {"text/*", "application/*", "image/*"};
    if (fr_str_is(scheme, "data") || fr_str_is(scheme, "DATA")) {
        size_t type = fr_span(rest, is_media_type_char);
        return FR_MATCHES(rest, types) || fr_is_one_of(fr_char_at(rest, type), ",;") ? type : FR_NOT_FOUND;
    }
    bool has_content =
        (fr_str_is(scheme, "javascript") || fr_str_is(scheme, "blob")) && rest.size > 0 && rest.at[0] != ' ';
    return has_content ? 0 : FR_NOT_FOUND;
}

/* Bundlers and runtimes put a name of their own where a host would be. A browser extension's id counts as a
 * host: it tells what is installed, and Firefox makes up a new one for each user. */
static bool has_host(fr_str scheme, fr_str rest)
{
    static const char *const local[] = {"webpack", "internal", "turbopack", "wasm",
                                        "chrome",  "node",     "resource"};
    if (fr_str_is(scheme, "file"))
        return fr_is_word_char(fr_char_at(rest, 0)) && fr_char_at(rest, 1) != ':';
    return !FR_MATCHES(scheme, local);
}

static bool is_authority_char(char c)
{
    return is_printing(c) && c != '/';
}

static bool is_host_char(char c)
{
    return is_authority_char(c) && !fr_is_one_of(c, "?#\\");
}

/* A password may hold any character, so the last @ decides where the host starts. */
static size_t edit_authority(fr_edit *edit, size_t at, size_t end)
{
    fr_str rest = fr_str_skip(fr_str_take(edit->text, end), at);
    fr_str authority = fr_str_take(rest, fr_span(rest, is_authority_char));
    fr_split credentials = fr_str_split(fr_str_take(rest, LONGEST_PART), '@');
    fr_split port = fr_str_split_last(authority, ':');
    /* What follows a colon and is no port is a password with a slash in it. */
    if (port.after.size > 0 && !fr_has_char(authority, '@') && !fr_has_char(authority, ']') &&
        !fr_str_all(port.after, fr_is_digit) && credentials.found)
        authority.size = credentials.before.size + 1;
    fr_split user = fr_str_split_last(authority, '@');
    size_t size = user.found ? user.before.size + 1 : 0;
    size += fr_span(fr_str_skip(rest, size), is_host_char);
    if (size)
        fr_edit_replace(edit, at, at + size, "host");
    return at + size;
}

static bool ends_in_extension(fr_str path)
{
    size_t size = fr_span_back(fr_str_skip(path, path.size - FR_MIN(path.size, 6)), fr_is_letter);
    return size > 0 && fr_char_at(path, path.size - size - 1) == '.';
}

/* A path ends at its query, its fragment or a parameter such as ;jsessionid=. It also ends where something
 * that no path has follows a file's name: reports of version 0.1 hold the ends of queries in that form. */
static size_t path_size(fr_str url)
{
    for (size_t at = 0; at < url.size; at++) {
        char c = url.at[at];
        if (fr_is_one_of(c, "?#;") ||
            (c == '&' &&
             fr_char_at(url, at + 1 + fr_span(fr_str_skip(url, at + 1), fr_is_word_char)) == '=') ||
            (fr_is_one_of(c, ")>\"'`") && fr_char_at(url, at + 1) != '/' &&
             ends_in_extension(fr_str_take(url, at))))
            return at;
    }
    return url.size;
}

/* Of code, or of what a source map says that it was made from. Anything else may be a page. */
static bool names_code(fr_str path)
{
    static const char *const endings[] = {"js",   "mjs",    "cjs",  "jsx", "ts",     "mts",   "cts",  "tsx",
                                          "wasm", "bundle", "map",  "vue", "svelte", "astro", "mdx",  "gjs",
                                          "gts",  "coffee", "dart", "elm", "res",    "ml",    "cljs", "cljc",
                                          "kt",   "scala",  "java", "cs",  "fs",     "py",    "rb",   "go",
                                          "rs",   "c",      "cc",   "cpp", "h",      "hpp",   "nim",  "zig"};
    fr_split parts = fr_str_split_last(fr_str_basename(path), '.');
    return parts.found &&
           FR_MATCHES(fr_str_take(parts.after, fr_span(parts.after, fr_is_word_char)), endings);
}

/* `at` follows "://". Gives where to go on. */
static size_t edit_url(fr_edit *edit, fr_str scheme, size_t at, setting where)
{
    size_t end = end_of_url(edit->text, at, where);
    if (has_host(scheme, fr_str_skip(edit->text, at)))
        at = edit_authority(edit, at, end);
    fr_str path = fr_str_skip(fr_str_take(edit->text, end), at);
    path.size = path_size(path);
    /* A script in a page goes by the page's address, which tells whose page it was. */
    if (where != IN_MESSAGE && fr_str_starts(scheme, "http") && !names_code(path))
        path = fr_str_take(path, 1);
    size_t path_end = at + path.size;
    for (size_t inner = 0; (inner = fr_str_find(path, "://")) != FR_NOT_FOUND;) {
        at = edit_authority(edit, at + inner + strlen("://"), path_end);
        path = fr_str_skip(fr_str_take(edit->text, path_end), at);
    }
    fr_edit_replace(edit, path_end, end, "");
    return end;
}

static bool is_key_char(char c)
{
    return fr_is_word_char(c) || fr_is_one_of(c, "-.%&[]");
}

/* Bundlers and Node leave a query or a fragment on a plain path too: /src/a.js?token=t. */
static bool starts_query(fr_str text, size_t at)
{
    if (!fr_is_one_of(text.at[at], "?#"))
        return false;
    size_t key = fr_span(fr_str_take(fr_str_skip(text, at + 1), LONGEST_PART), is_key_char);
    bool has_value = key > 0 && fr_char_at(text, at + 1 + key) == '=';
    bool after_file = ends_in_extension(fr_str_take(text, at));
    return text.at[at] == '#' ? has_value && after_file && fr_has_char(fr_str_take(text, LONGEST_PART), '/')
                              : has_value || (after_file && fr_is_word_char(fr_char_at(text, at + 1)));
}

/* \\server\share, and the same as a long path or in a URL. */
static size_t edit_network_path(fr_edit *edit)
{
    static const char *const leads[] = {"\\\\?\\UNC\\", "\\\\", "file://///", "file:////"};
    fr_str rest = edit->text;
    for (size_t i = 0; i < FR_LENGTH(leads) && fr_is_one_of(edit->text.at[0], "\\f"); i++) {
        if (!fr_str_cut_prefix(&rest, leads[i]))
            continue;
        size_t at = edit->text.size - rest.size;
        size_t end = at + fr_span(rest, is_host_char);
        /* WSL's name leads to a home, which is replaced whole. */
        if (!fr_is_word_char(fr_char_at(rest, 0)) || (leads[i][0] == 'f' && fr_str_starts(rest, "wsl")))
            return 0;
        fr_edit_replace(edit, at, end, "host");
        return end;
    }
    return 0;
}

static void edit_urls(fr_edit *edit, setting where)
{
    fr_str text = edit->text;
    bool is_pattern = fr_str_starts(text, "RegExp");
    size_t at = edit_network_path(edit);
    bool has_query = !is_pattern && (fr_has_char(text, '?') || fr_has_char(text, '#'));
    while (at < text.size) {
        if (!has_query) {
            at = text.size - fr_str_split(fr_str_skip(text, at), ':').after.size - 1;
            if (text.at[at] != ':')
                break;
        }
        size_t kept = FR_NOT_FOUND;
        if (starts_query(text, at)) {
            kept = 0;
        } else if (text.at[at++] == ':' && !fr_is_digit(fr_char_at(text, at)) &&
                   fr_char_at(text, at) != ':') {
            fr_str before = fr_str_take(text, at - 1);
            fr_str scheme = fr_str_skip(before, before.size - fr_span_back(before, fr_is_word_char));
            fr_str rest = fr_str_skip(text, at);
            char lead = fr_char_at(before, before.size - scheme.size - 1);
            if (scheme.size > 0 && fr_str_starts(rest, "//"))
                at = edit_url(edit, scheme, at + 2, where);
            else if (!lead || fr_is_one_of(lead, " (\"'"))
                kept = size_before_content(scheme, rest);
        }
        if (kept != FR_NOT_FOUND) {
            size_t end = FR_MAX(end_of_url(text, at + kept, where), at + kept);
            fr_edit_replace(edit, at + kept, end, "");
            at = FR_MAX(end, at + 1);
        }
    }
}

void fr_edit_urls_in_location(fr_edit *edit)
{
    edit_urls(edit, IN_LOCATION);
}

void fr_edit_urls_in_symbol(fr_edit *edit)
{
    edit_urls(edit, IN_SYMBOL);
}

void fr_edit_urls_in_message(fr_edit *edit)
{
    edit_urls(edit, IN_MESSAGE);
}
