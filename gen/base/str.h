/* Views of bytes. Parsing narrows them and never copies. A zeroed view is empty. No locale is consulted. */
#pragma once

#include "base/status.h"

#include <string.h>

typedef struct {
    const char *at;
    size_t size;
} fr_str;

/* When the separator is missing, `before` is the whole text. */
typedef struct {
    fr_str before, after;
    bool found;
} fr_split;

#define FR_NOT_FOUND SIZE_MAX
#define FR_STR(literal) ((fr_str){"" literal, sizeof(literal) - 1})
/* The two arguments of "%.*s", cut to a length that suits a message. */
#define FR_STR_ARG(text) (int)FR_MIN((text).size, 300), (text).at ? (text).at : ""

static inline bool fr_is_digit(char c)
{
    return c >= '0' && c <= '9';
}
static inline bool fr_is_letter(char c)
{
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}
static inline bool fr_is_hex(char c)
{
    return fr_is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f');
}
static inline bool fr_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline fr_str fr_str_of(const char *text)
{
    return (fr_str){text, text ? strlen(text) : 0};
}

/* The first `size` bytes, or all if there are fewer. */
static inline fr_str fr_str_take(fr_str text, size_t size)
{
    return (fr_str){text.at, FR_MIN(size, text.size)};
}

/* What follows the first `size` bytes. */
static inline fr_str fr_str_skip(fr_str text, size_t size)
{
    size = FR_MIN(size, text.size);
    return size ? (fr_str){text.at + size, text.size - size} : text;
}

static inline bool fr_str_equal(fr_str a, fr_str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.at, b.at, a.size) == 0);
}

static inline bool fr_str_is(fr_str text, const char *word)
{
    return fr_str_equal(text, fr_str_of(word));
}

static inline bool fr_str_starts(fr_str text, const char *prefix)
{
    return fr_str_is(fr_str_take(text, strlen(prefix)), prefix);
}

static inline bool fr_str_ends(fr_str text, const char *suffix)
{
    size_t size = strlen(suffix);
    return size <= text.size && fr_str_is(fr_str_skip(text, text.size - size), suffix);
}

/* Removes the prefix if it is there. */
static inline bool fr_str_cut_prefix(fr_str *text, const char *prefix)
{
    bool found = fr_str_starts(*text, prefix);
    if (found)
        *text = fr_str_skip(*text, strlen(prefix));
    return found;
}

static inline bool fr_str_cut_suffix(fr_str *text, const char *suffix)
{
    bool found = fr_str_ends(*text, suffix);
    if (found)
        text->size -= strlen(suffix);
    return found;
}

static inline fr_str fr_str_trim_start(fr_str text)
{
    while (text.size > 0 && fr_is_blank(text.at[0]))
        text = (fr_str){text.at + 1, text.size - 1};
    return text;
}

static inline fr_str fr_str_trim_end(fr_str text)
{
    while (text.size > 0 && fr_is_blank(text.at[text.size - 1]))
        text.size--;
    return text;
}

static inline fr_str fr_str_trim(fr_str text)
{
    return fr_str_trim_end(fr_str_trim_start(text));
}

/* By bytes, as memcmp. */
int fr_str_compare(fr_str a, fr_str b);
/* The offset of `needle`, or FR_NOT_FOUND. */
size_t fr_str_find(fr_str text, const char *needle);
static inline bool fr_str_has(fr_str text, const char *needle)
{
    return fr_str_find(text, needle) != FR_NOT_FOUND;
}
fr_split fr_str_split(fr_str text, char separator);
fr_split fr_str_split_last(fr_str text, char separator);
/* Splits "before (after)". Paths hold spaces and brackets too, so those are balanced from the right. */
fr_split fr_str_split_brackets(fr_str text);
/* Takes the next run of non-blanks off the front; empty at the end. */
fr_str fr_str_next_word(fr_str *rest);
/* Takes the next line off the front, without its LF or CRLF. */
fr_str fr_str_next_line(fr_str *rest);
/* What follows the last slash. */
fr_str fr_str_basename(fr_str path);
/* False for an empty text. */
bool fr_str_all(fr_str text, bool (*test)(char));
