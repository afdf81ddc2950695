#include "symbols/maps/text.h"

#include "base/sort.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, LAST_OF_ONE_UNIT = 0xFFFF };

fr_status fr_script_text_new(fr_script_text *out, fr_str bytes)
{
    fr_str_cut_prefix(&bytes, "\xEF\xBB\xBF");
    char *text = fr_alloc(bytes.size + 1, 1);
    *out = (fr_script_text){.text.at = text};
    if (!text)
        return FR_NO_MEMORY;
    FR_TRY(FR_PUSH(out->line_starts, 0));
    size_t size = 0;
    while (bytes.size > 0) {
        uint32_t code = (uint8_t)bytes.at[0];
        if (code < 0x80)
            bytes = (fr_str){bytes.at + 1, bytes.size - 1};
        else
            code = fr_utf8_next(&bytes);
        if (code == '\r' && fr_str_starts(bytes, "\n"))
            continue;
        if (code == '\n' || code == '\r' || code == LINE_SEPARATOR || code == PARAGRAPH_SEPARATOR) {
            text[size++] = '\n';
            FR_TRY(FR_PUSH(out->line_starts, (uint32_t)size));
            continue;
        }
        if (code > LAST_OF_ONE_UNIT && code != FR_BAD_UTF8)
            text[size++] = FR_NOT_ASCII;
        text[size++] = (char)(code < 0x80 ? code : FR_NOT_ASCII);
    }
    out->text.size = size;
    return FR_OK;
}

void fr_script_text_free(fr_script_text *script)
{
    fr_free((void *)script->text.at);
    fr_free(script->line_starts.at);
    *script = (fr_script_text){0};
}

fr_str fr_script_line(const fr_script_text *script, uint32_t line)
{
    const fr_u32s *starts = &script->line_starts;
    if (line >= starts->count)
        return (fr_str){0};
    size_t end = line + 1 < starts->count ? starts->at[line + 1] - 1 : script->text.size;
    return fr_str_skip(fr_str_take(script->text, end), starts->at[line]);
}

size_t fr_script_offset(const fr_script_text *script, fr_place place)
{
    return place.column < fr_script_line(script, place.line).size
               ? (size_t)script->line_starts.at[place.line] + place.column
               : FR_NOT_FOUND;
}

fr_place fr_script_place(const fr_script_text *script, fr_str word)
{
    uint32_t offset = (uint32_t)(word.at - script->text.at);
    size_t after = 0;
    FR_BISECT(after, script->line_starts.count, script->line_starts.at[after] <= offset);
    return (fr_place){(uint32_t)after - 1, offset - script->line_starts.at[after - 1]};
}

static bool is_url_char(char c)
{
    return !fr_is_blank(c) && c != '*' && c != '"' && c != '\'' && c != '`';
}

/* Only comments may follow it: one that stands higher up belongs to a bundled module, or is in a string. */
fr_str fr_script_map_url(fr_str bytes)
{
    static const char *const openings[] = {"*//# ", "*//@ ", "*/*# ", "*/*@ "};
    static const char key[] = "sourceMappingURL=";
    for (bytes = fr_str_trim_end(bytes); bytes.size > 0;) {
        fr_split lines = fr_str_split_last(bytes, '\n');
        fr_str line = fr_str_trim(lines.found ? lines.after : bytes);
        for (size_t at = 0; (at = fr_str_find(line, key)) != FR_NOT_FOUND;) {
            bool in_comment = FR_MATCHES(fr_str_take(line, at), openings);
            line = fr_str_skip(line, at + strlen(key));
            fr_str url = fr_str_take(line, fr_span(line, is_url_char));
            fr_str after = fr_str_trim(fr_str_skip(line, url.size));
            if (in_comment && (after.size == 0 || fr_str_is(after, "*/")))
                return url;
        }
        if (!lines.found || !fr_str_starts(fr_str_trim_start(lines.after), "/"))
            break;
        bytes = fr_str_trim_end(lines.before);
    }
    return (fr_str){0};
}
