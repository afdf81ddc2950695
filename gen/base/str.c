#include "base/str.h"

int fr_str_compare(fr_str a, fr_str b)
{
    size_t shared = FR_MIN(a.size, b.size);
    int order = shared ? memcmp(a.at, b.at, shared) : 0;
    return order ? order : FR_ORDER(a.size, b.size);
}

size_t fr_str_find(fr_str text, const char *needle)
{
    const char *found = text.size ? memmem(text.at, text.size, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - text.at) : FR_NOT_FOUND;
}

static fr_split split_at(fr_str text, const char *separator)
{
    if (!separator)
        return (fr_split){text, fr_str_skip(text, text.size), false};
    size_t offset = (size_t)(separator - text.at);
    return (fr_split){{text.at, offset}, {separator + 1, text.size - offset - 1}, true};
}

fr_split fr_str_split(fr_str text, char separator)
{
    return split_at(text, text.size ? memchr(text.at, separator, text.size) : NULL);
}

fr_split fr_str_split_last(fr_str text, char separator)
{
    /* In pieces, because AddressSanitizer checks all that memrchr is given, however little it reads. */
    enum { PIECE_BYTES = 4096 };
    const char *found = NULL;
    for (size_t end = text.size, size = 0; end > 0 && !found; end -= size) {
        size = FR_MIN(end, PIECE_BYTES);
        found = memrchr(text.at + end - size, separator, size);
    }
    return split_at(text, found);
}

fr_split fr_str_split_brackets(fr_str text)
{
    size_t depth = 0;
    for (size_t at = text.size; at-- > 1 && (depth > 0 || text.at[at] == ')');) {
        depth += (size_t)(text.at[at] == ')') - (text.at[at] == '(');
        if (depth > 0)
            continue;
        if (text.at[at - 1] == ' ')
            return (fr_split){{text.at, at - 1}, {text.at + at + 1, text.size - at - 2}, true};
        break;
    }
    return split_at(text, NULL);
}

fr_str fr_str_next_word(fr_str *rest)
{
    fr_str text = fr_str_trim_start(*rest);
    size_t size = 0;
    while (size < text.size && !fr_is_blank(text.at[size]))
        size++;
    *rest = fr_str_skip(text, size);
    return fr_str_take(text, size);
}

fr_str fr_str_next_line(fr_str *rest)
{
    fr_split parts = fr_str_split(*rest, '\n');
    *rest = parts.after;
    while (parts.before.size > 0 && parts.before.at[parts.before.size - 1] == '\r')
        parts.before.size--;
    return parts.before;
}

fr_str fr_str_basename(fr_str path)
{
    fr_split parts = fr_str_split_last(path, '/');
    return parts.found ? parts.after : path;
}

bool fr_str_all(fr_str text, bool (*test)(char))
{
    for (size_t i = 0; i < text.size; i++) {
        if (!test(text.at[i]))
            return false;
    }
    return text.size > 0;
}
