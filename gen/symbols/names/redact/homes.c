/* Users' names in paths. A home is a parent such as /home and a name, perhaps behind the directories by which
 * another system mounts the disk: /mnt/c, \\wsl$\Ubuntu, /System/Volumes/Data. Elsewhere in a path "home" and
 * "users" are a project's own directories. */
#include "symbols/names/redact/edit.h"

#include <strings.h>

enum { MAX_MOUNT_PARTS = 8 };

static bool is_word(fr_str text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.at, word, text.size) == 0;
}

/* Also as a URL encodes it. */
static size_t separator_size(fr_str text)
{
    char first = fr_char_at(text, 0);
    if (first == '%')
        return is_word(fr_str_take(text, 3), "%2f") || is_word(fr_str_take(text, 3), "%5c") ? 3 : 0;
    return first == '/' || first == '\\';
}

static bool cut_separators(fr_str *path)
{
    size_t before = path->size;
    for (size_t size = 0; (size = separator_size(*path)) > 0;)
        *path = fr_str_skip(*path, size);
    return path->size < before;
}

/* Up to a separator, a control character or one of `stops`. */
static fr_str take_part(fr_str *path, const char *stops)
{
    size_t size = 0;
    while (size < path->size && !separator_size(fr_str_skip(*path, size)) &&
           (unsigned char)path->at[size] >= ' ' && !fr_is_one_of(path->at[size], stops))
        size++;
    fr_str part = fr_str_take(*path, size);
    *path = fr_str_skip(*path, size);
    return part;
}

/* A name may hold blanks and apostrophes, as long as a separator shows where it ends. */
static fr_str take_user(fr_str *path)
{
    fr_str rest = *path;
    fr_str name = take_part(&rest, "\":;,)]>");
    if (!separator_size(rest) || fr_str_ends(name, " ") || fr_str_has(name, " ~") || fr_str_has(name, " ("))
        return take_part(path, " \"'`:;,)]>");
    *path = rest;
    return name;
}

static bool is_drive(fr_str part)
{
    fr_str colon = fr_str_skip(part, 1);
    return fr_is_letter(fr_char_at(part, 0)) &&
           (!colon.size || fr_str_is(colon, ":") || fr_str_is(colon, "$") || is_word(colon, "%3a"));
}

static bool is_parent_of_homes(fr_str part)
{
    part.size -= fr_span_back(part, fr_is_digit);
    return is_word(part, "home") || is_word(part, "homes") || is_word(part, "users") ||
           is_word(part, "documents and settings") || is_word(part, "docume~");
}

/* How many of the parts after this one may have any name; -1 if it is no part of a mount point. */
static int free_parts_after(fr_str part)
{
    static const char *const fixed[] = {
        "?",     "??",      "var",     "usr",      "export", "data",   "Data",
        "local", "private", "System",  "cygdrive", "host",   "hostfs", "host_mnt",
        "run",   "desktop", "scratch", "storage",  "shared", "Device", "HarddiskVolume",
        "opt",   "google",  "global",  "cluster",  "raid",   "ssd",    "hdd",
        "disk",  "nas",     "vol",     "volume",   "tank",   "eos",    "u"};
    static const char *const with_name[] = {"mnt",    "Volumes", "net",  "nfs",    "afs",          "gpfs",
                                            "lustre", "UNC",     "wsl$", "wsl%24", "wsl.localhost"};
    fr_str unnumbered = fr_str_take(part, part.size - fr_span_back(part, fr_is_digit));
    return FR_MATCHES(part, with_name) ? 1 : is_drive(part) || FR_MATCHES(unnumbered, fixed) ? 0 : -1;
}

/* Large sites sort their users by initial: /afs/site/user/a/ann. Takes the initial off. */
static bool cut_initial(fr_str *path)
{
    fr_str rest = *path;
    fr_str initial = take_part(&rest, "");
    bool found = initial.size == 1 && cut_separators(&rest) && fr_char_at(rest, 0) == initial.at[0];
    fr_str after_user = rest;
    found = found && take_user(&after_user).size > 1 && separator_size(after_user);
    *path = found ? rest : *path;
    return found;
}

static bool is_of_workgroup(char c)
{
    return fr_is_upper(c) || fr_is_digit(c) || c == '-';
}

/* A machine that joined a Windows domain has /home/CORP/ann or /home/corp.example.com/ann. */
static bool is_domain(fr_str part, fr_str rest)
{
    static const char *const endings[] = {"*.com",   "*.net", "*.org",     "*.edu",
                                          "*.local", "*.lan", "*.internal"};
    bool has_directory = cut_separators(&rest) && take_user(&rest).size > 0 && separator_size(rest);
    return has_directory && !fr_has_char(part, '@') &&
           ((part.size > 1 && fr_is_upper(part.at[0]) && fr_str_all(part, is_of_workgroup)) ||
            FR_MATCHES(part, endings));
}

/* The size of the home directory that `path` starts with, or 0. Unless it `is_absolute`, a home must hold
 * something: ../home/page.js is a project's. */
static size_t home_size(fr_str path, bool is_absolute, int free_parts)
{
    fr_str rest = path;
    for (int i = 0; i < MAX_MOUNT_PARTS && cut_separators(&rest); i++) {
        fr_str after_word = rest;
        if (i == 0 && fr_str_is(take_part(&after_word, " \"'`:;,)]>"), "root") &&
            (is_absolute || fr_str_starts(after_word, "/.")))
            return path.size - after_word.size;
        fr_str part = take_part(&rest, "");
        fr_str inside = rest;
        bool is_sorted = cut_separators(&inside) && cut_initial(&inside);
        if (inside.size < rest.size && (is_parent_of_homes(part) || (is_sorted && fr_str_is(part, "user")))) {
            rest = inside;
            fr_str user = take_user(&rest);
            if ((is_parent_of_homes(user) || (fr_str_is(part, "home") && is_domain(user, rest))) &&
                cut_separators(&rest))
                user = take_user(&rest);
            bool whole = separator_size(rest) || (is_absolute && (i == 0 || !fr_has_char(user, '.')));
            return user.size > 0 && whole ? path.size - rest.size : 0;
        }
        int more = free_parts_after(part);
        if (more < 0 && free_parts == 0)
            break;
        free_parts = FR_MAX(more, free_parts - 1);
    }
    return 0;
}

/* After these a whole path is repeated, or another machine's tree begins. */
static bool ends_in_other_root(fr_str before)
{
    static const char *const roots[] = {"*..",
                                        "*/@fs",
                                        "*/_nuxt",
                                        "*/rootfs",
                                        "*/sysroot",
                                        "*/merged",
                                        "*/diff",
                                        "*/.debug",
                                        "*/lib/debug",
                                        "*/proc/self/root",
                                        "*/gen/file",        /* Deno's cache */
                                        "*://host/absolute", /* Karma */
                                        "*__x00__",          /* Vite */
                                        "*@anonymous",       /* PHP's classes without a name */
                                        "_" /* Go's packages outside a module */};
    if (FR_MATCHES(before, roots))
        return true;
    return fr_str_cut_suffix(&before, "/root") && fr_cut_number(&before, "/proc/", NULL);
}

static bool starts_path(fr_str before)
{
    char last = fr_char_at(before, before.size - 1);
    if (last == '/')
        return fr_str_ends(before, "://") || !(fr_str_ends(before, ":/") || fr_str_ends(before, "//"));
    return !(fr_is_word_char(last) || (unsigned char)last > 127 || fr_is_one_of(last, ".-~\\])+$")) ||
           fr_str_ends(before, "%3A");
}

/* `at` is a separator. Gives where the home ends, or 0. */
static size_t edit_home(fr_edit *edit, size_t at)
{
    fr_str before = fr_str_take(edit->text, at);
    fr_str path = fr_str_skip(edit->text, at);
    if (fr_str_ends(before, ":") && fr_str_starts(path, "//"))
        return 0;
    bool is_absolute = starts_path(before);
    bool after_host = fr_str_ends(before, "://host");
    /* A web site's /home/ and /users/ are its own. */
    if (after_host ? fr_str_ends(before, "http://host") || fr_str_ends(before, "https://host")
                   : !is_absolute && !ends_in_other_root(before))
        return 0;
    int server_and_share = fr_str_starts(path, "\\\\") ? 2 : after_host;
    size_t size = home_size(path, is_absolute, server_and_share);
    if (!size)
        return 0;
    bool after_drive = at >= edit->done + 2 && fr_str_ends(before, ":") && fr_is_letter(before.at[at - 2]) &&
                       !fr_is_word_char(fr_char_at(before, at - 3));
    bool in_url = after_host || fr_str_ends(before, "/@fs") || fr_str_ends(before, "/_nuxt");
    fr_edit_replace(edit, after_drive ? at - 2 : at, at + size, in_url ? "/~" : "~");
    return at + size;
}

/* Tools name these after whoever runs them. `at` is the start of a part. Gives where the name ends, or 0. */
static size_t edit_named_directory(fr_edit *edit, size_t at)
{
    static const char *const leads[] = {"_bazel_",      "pytest-of-", "hsperfdata_",
                                        "per-user/",    "run/media/", "torchinductor_",
                                        "GoogleDrive-", "OneDrive-",  "tmp/hadoop-"};
    fr_str rest = fr_str_skip(edit->text, at);
    bool found = (at == 1 && fr_str_cut_prefix(&rest, "media/")) ||
                 (fr_str_ends(fr_str_take(edit->text, at), "://host/") && fr_str_cut_prefix(&rest, "~"));
    for (size_t i = 0; i < FR_LENGTH(leads) && !found; i++)
        found = fr_char_at(rest, 0) == leads[i][0] && fr_str_cut_prefix(&rest, leads[i]);
    size_t from = edit->text.size - rest.size;
    size_t size = found ? take_user(&rest).size : 0;
    if (!size || !separator_size(rest))
        return 0;
    fr_edit_replace(edit, from, from + size, "user");
    return from + size;
}

/* A cache in a home may hold the home's path once more. `at` is a separator. */
static size_t edit_repeated_home(fr_edit *edit, size_t at, fr_str home)
{
    fr_str rest = fr_str_skip(edit->text, at);
    if (home.size <= strlen("/root") || !fr_str_equal(fr_str_take(rest, home.size), home) ||
        !separator_size(fr_str_skip(rest, home.size)))
        return 0;
    fr_edit_replace(edit, at, at + home.size, "/~");
    return at + home.size;
}

/* Nim spells a path in a module's name and in the name of its C file, and Rails in the name of a template's
 * method. Each row has what comes before a user's name, and what stands for the slash after it. */
static void edit_spelt_paths(fr_edit *edit)
{
    static const char *const leads[][2] = {{"OOZhomeZ", "Z"},     {"OOZ85sersZ", "Z"}, {"..@shome@s", "@s"},
                                           {"..@sUsers@s", "@s"}, {"__home_", "_"},    {"___sers_", "_"}};
    for (size_t i = 0; i < FR_LENGTH(leads); i++) {
        fr_str rest = fr_str_skip(edit->text, edit->done);
        size_t at = fr_str_find(rest, leads[i][0]);
        if (at == FR_NOT_FOUND || (leads[i][0][0] == '_' && fr_is_word_char(fr_char_at(rest, at - 1))))
            continue;
        size_t from = edit->done + at + strlen(leads[i][0]);
        size_t size = fr_str_find(fr_str_skip(edit->text, from), leads[i][1]);
        if (size != FR_NOT_FOUND)
            fr_edit_replace(edit, from, from + size, "user");
    }
}

/* The first offset from `at` on where a separator may start, or the end. */
static size_t next_separator(fr_str text, size_t at, bool only_slashes)
{
    if (only_slashes) {
        const char *found = memchr(text.at + at, '/', text.size - at);
        return found ? (size_t)(found - text.at) : text.size;
    }
    while (at < text.size && text.at[at] != '/' && text.at[at] != '\\' && text.at[at] != '%')
        at++;
    return at;
}

/* Whether a part starts as a parent of homes does. Most paths have none, and this is the quick way to know.
 */
static bool may_hold_home(fr_str text, bool only_slashes)
{
    for (size_t at = 0; (at = next_separator(text, at, only_slashes)) < text.size; at++) {
        fr_str part = fr_str_skip(text, at + separator_size(fr_str_skip(text, at)));
        char start[4] = "";
        for (size_t i = 0; i < sizeof start; i++)
            start[i] = (char)(fr_char_at(part, i) | ' ');
        if (!memcmp(start, "home", 4) || !memcmp(start, "user", 4) || !memcmp(start, "root", 4) ||
            !memcmp(start, "docu", 4))
            return true;
    }
    return false;
}

static bool has_two_underscores(fr_str text)
{
    static const char *const pattern[] = {"*__*"};
    return FR_MATCHES(text, pattern);
}

void fr_edit_homes(fr_edit *edit)
{
    fr_str text = edit->text;
    bool only_slashes = !fr_has_char(text, '\\') && !fr_has_char(text, '%');
    bool seeks_homes = may_hold_home(text, only_slashes);
    fr_str home = {0};
    for (size_t at = 0; (at = next_separator(text, at, only_slashes)) < text.size;) {
        size_t size = separator_size(fr_str_skip(text, at));
        size_t end = size && seeks_homes ? edit_home(edit, at) : 0;
        if (end)
            home = (fr_str){text.at + at, end - at};
        else if (size)
            end = edit_repeated_home(edit, at, home) ?: edit_named_directory(edit, at + size);
        at = end ?: at + FR_MAX(size, 1);
    }
    if (fr_has_char(text, 'Z') || fr_has_char(text, '@') || has_two_underscores(text))
        edit_spelt_paths(edit);
}
