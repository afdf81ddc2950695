/* The fields that `perf script -F` can print after a sample's frames. None of them is kept. */
#include "read/perf/line.h"

#include "base/text/text.h"

enum { ADDRESS_COLUMNS = 16 };

static bool cut_flag(fr_str *rest, const char *letters)
{
    bool found = rest->size > 0 && rest->at[0] && strchr(letters, rest->at[0]);
    *rest = fr_str_skip(*rest, found);
    fr_str_cut_prefix(rest, "N"); /* not taken */
    return found && fr_str_cut_prefix(rest, "/");
}

/* A branch is FROM/TO/PREDICTED/IN_TRANSACTION/ABORTED/CYCLES. Gives where the first one's TO ends. */
static size_t find_branch(fr_str text)
{
    for (fr_split parts = fr_str_split(text, '/'); parts.found; parts = fr_str_split(parts.after, '/')) {
        fr_str rest = parts.after;
        if (cut_flag(&rest, "PM-") && cut_flag(&rest, "X-") && cut_flag(&rest, "A-"))
            return text.size - parts.after.size - 1;
    }
    return FR_NOT_FOUND;
}

/* The names in a branch may hold blanks, so where there is a frame's DSO before it, that tells the start
 * better. A DSO that a slash follows is FROM's. */
static fr_str without_branches(fr_str text)
{
    size_t at = find_branch(text);
    if (at == FR_NOT_FOUND)
        return text;
    text = fr_str_take(text, at);
    size_t dso = FR_MIN(fr_str_find(text, " (/"), fr_str_find(text, " (["));
    fr_split end = fr_str_split(fr_str_skip(text, dso), ')');
    if (end.found && !fr_str_starts(end.after, "/"))
        return fr_str_take(text, text.size - end.after.size);
    fr_split last = fr_str_split_last(text, ' ');
    if (!end.found && last.found && (fr_str_has(fr_str_skip(text, 1), "  ") || !fr_str_starts(text, " ")))
        return last.before;
    /* They have a line to themselves, or follow a source line. */
    fr_str rest = text;
    if (fr_str_starts(rest, "  "))
        fr_str_next_word(&rest);
    return fr_str_take(text, text.size - rest.size);
}

static bool cut_page_size(fr_str *text)
{
    fr_str rest = fr_str_take(*text, text->size - 1);
    char unit = fr_char_at(*text, text->size - 1);
    if (unit && strchr("KMG", unit) && fr_cut_number(&rest, " ", NULL)) {
        *text = rest;
        return true;
    }
    return fr_str_cut_suffix(text, " N/A");
}

/* It is padded as a frame's address is, but a frame's comes before a name, and this one after it. */
static fr_str without_physical_address(fr_str text)
{
    fr_str columns = fr_str_skip(text, text.size - FR_MIN(text.size, ADDRESS_COLUMNS));
    if (columns.size < ADDRESS_COLUMNS || columns.at[0] != ' ' ||
        !fr_str_all(fr_str_trim_start(columns), fr_is_hex))
        return text;
    fr_str before = fr_str_take(text, text.size - columns.size);
    return fr_str_ends(before, " ") ? text : before;
}

fr_str fr_perf_without_extras(fr_str text)
{
    static const char *const leads[] = {" ABI:", " ilen: ", " insn: ", " \t IPC: ", "\t\t"};
    /* The usual line ends in its DSO. So may IPC and an instruction, which have tabs. */
    if (fr_str_ends(text, ")") && !fr_has_char(text, '\t') && !fr_str_has(text, " insn: "))
        return text;
    fr_str rest = text;
    for (size_t i = 0; i < FR_LENGTH(leads); i++)
        rest = fr_str_take(rest, fr_str_find(rest, leads[i]));
    rest = without_branches(rest);
    while (cut_page_size(&rest))
        continue;
    return without_physical_address(rest);
}

/* A label in 17 columns, and then a string, or an offset and bytes. */
static bool is_bpf_output(fr_str line)
{
    static const char *const starts[] = {"      BPF output: *", "      BPF string: *"};
    fr_str rest = line;
    return FR_MATCHES(line, starts) || (fr_str_cut_prefix(&rest, "                  ") &&
                                        fr_span(rest, fr_is_hex) == 4 && fr_char_at(rest, 4) == ':');
}

bool fr_perf_is_listing(fr_str line)
{
    static const char *const remarks[] = {"... not reaching sample ...", "mismatch of LBR data*", "block *",
                                          "cannot resolve *", "\t*"};
    if (is_bpf_output(line))
        return true;
    if (fr_str_cut_prefix(&line, "|"))
        return fr_is_digit(fr_char_at(line, 0)) && fr_char_at(line, 8) == ' ';
    if (!fr_str_cut_prefix(&line, "\t") || fr_str_starts(line, " "))
        return false;
    if (fr_char_at(line, ADDRESS_COLUMNS) == '\t')
        return fr_str_all(fr_str_take(line, ADDRESS_COLUMNS), fr_is_hex);
    return FR_MATCHES(line, remarks) ||
           (fr_str_ends(line, ":") && fr_span(line, fr_is_hex) < ADDRESS_COLUMNS);
}
