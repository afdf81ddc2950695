/* What the summaries of a diff and of one capture share. */
#include "write/markdown/markdown.h"

#include "base/tables/hash.h"
#include "base/text/escape.h"
#include "write/words/verdict.h"

enum {
    COMMENT_LIMIT = 65536, /* GitHub's, in characters; we count bytes */
    KEPT_FREE = 20000,
    MESSAGE_LIMIT = 600,
    MOST_MESSAGES = 10,
    MOST_CAPTURES = 20,
    PATH_START = 2, /* functions shown of a long path */
    PATH_END = 8,
    PATH_NAME_LIMIT = 80
};

bool fr_page_has_room(const fr_page *page, size_t shown, size_t most)
{
    return shown < most && page->text.size < COMMENT_LIMIT - KEPT_FREE;
}

void fr_page_paragraph(fr_page *page, const char *before, fr_str text)
{
    fr_buffer_text(&page->text, before);
    fr_buffer_add(&page->text, text);
    fr_buffer_text(&page->text, "\n\n");
}

void fr_page_end_list(fr_page *page, size_t shown, size_t count, const char *what)
{
    fr_buffer_char(&page->text, '\n');
    if (shown < count)
        fr_buffer_printf(&page->text, "Left out: %s of %s %s.\n\n",
                         fr_figure_count((double)(count - shown)).text, fr_figure_count((double)count).text,
                         what);
}

void fr_page_path(fr_page *page, const fr_str *names, const uint32_t *path, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        fr_buffer_text(&page->text, i ? " \xE2\x86\x92 " : "");
        if (i == PATH_START && length > PATH_START + PATH_END + 1) {
            fr_buffer_printf(&page->text, "(%zu more)", length - PATH_START - PATH_END);
            i = length - PATH_END - 1;
        } else {
            fr_code_span(&page->text, names[path[i]], PATH_NAME_LIMIT);
        }
    }
}

void fr_page_open_details(fr_page *page, const char *summary)
{
    fr_buffer_printf(&page->text, "<details><summary>%s</summary>\n\n", summary);
}

void fr_page_close_details(fr_page *page)
{
    fr_buffer_text(&page->text, "</details>\n\n");
}

static void start_item(fr_page *page, size_t line_start)
{
    fr_buffer_text(&page->text, page->text.size > line_start ? " \xC2\xB7 " : "");
}

void fr_page_end_link(fr_page *page, fr_str url)
{
    bool may_hold_entity = fr_str_has(url, ";");
    fr_buffer_text(&page->text, "](");
    for (size_t i = 0; i < url.size; i++) {
        if (url.at[i] == '(' || url.at[i] == ')' || url.at[i] == '|')
            fr_buffer_char(&page->text, '\\');
        fr_buffer_char(&page->text, url.at[i]);
        if (url.at[i] == '&' && may_hold_entity)
            fr_buffer_text(&page->text, "amp;");
    }
    fr_buffer_char(&page->text, ')');
}

static void add_link(fr_page *page, size_t line_start, const char *words, fr_str url)
{
    if (!fr_is_web_url(url))
        return;
    start_item(page, line_start);
    if (url.size > FR_LONGEST_URL) {
        fr_buffer_printf(&page->text, "%s (its address is too long for a comment)", words);
        return;
    }
    fr_buffer_printf(&page->text, "[%s", words);
    fr_page_end_link(page, url);
}

void fr_page_context(fr_page *page)
{
    static const struct {
        const char *key, *words;
    } labels[] = {{"title", ""}, {"subtitle", ""}, {"branch", "branch "}, {"commit", "commit "}};
    const fr_profile *profile = page->report->profile;
    size_t start = page->text.size;
    add_link(page, start, "Open the flame graph", fr_str_of(page->report->options->report_url));
    for (size_t i = 0; i < FR_LENGTH(labels); i++) {
        fr_str value = fr_short_label(profile, labels[i].key);
        if (value.size == 0)
            continue;
        start_item(page, start);
        fr_buffer_text(&page->text, labels[i].words);
        fr_code_span(&page->text, value, FR_NAME_LIMIT);
    }
    add_link(page, start, "CI run", fr_profile_label(profile, "run"));
    fr_buffer_text(&page->text, page->text.size > start ? "\n\n" : "");
}

/* Messages may quote a capture, so they stand in code spans whole. */
static void add_messages(fr_page *page, fr_level level, const char *heading, const char *what)
{
    const fr_profile *profile = page->report->profile;
    size_t shown = 0;
    size_t count = 0;
    for (size_t i = 0; i < profile->messages.count; i++) {
        const fr_message *message = &profile->messages.at[i];
        if (message->level != level)
            continue;
        fr_buffer_text(&page->text, count++ ? "" : heading);
        if (!fr_page_has_room(page, shown, MOST_MESSAGES))
            continue;
        shown++;
        fr_buffer_text(&page->text, "- ");
        if (message->file) {
            fr_code_span(&page->text, fr_profile_string(profile, message->file), FR_NAME_LIMIT);
            if (message->line)
                fr_buffer_printf(&page->text, ", line %llu", (unsigned long long)message->line);
            fr_buffer_text(&page->text, ": ");
        }
        fr_code_span(&page->text, fr_profile_string(profile, message->text), MESSAGE_LIMIT);
        fr_buffer_char(&page->text, '\n');
    }
    if (count > 0)
        fr_page_end_list(page, shown, count, what);
}

void fr_page_warnings(fr_page *page)
{
    add_messages(page, FR_WARNING, "**Warnings**\n\n", "warnings");
}

static void add_advice(fr_page *page)
{
    const fr_profile *profile = page->report->profile;
    size_t shown = 0;
    if (profile->advice.count == 0)
        return;
    fr_buffer_text(&page->text, "**Advice**\n\n");
    for (; shown < profile->advice.count && fr_page_has_room(page, shown, MOST_MESSAGES); shown++) {
        fr_buffer_text(&page->text, "- ");
        fr_code_span(&page->text, profile->advice.at[shown], MESSAGE_LIMIT);
        fr_buffer_char(&page->text, '\n');
    }
    fr_page_end_list(page, shown, profile->advice.count, "pieces of advice");
}

static void add_captures(fr_page *page)
{
    const fr_profile *profile = page->report->profile;
    size_t shown = 0;
    for (; shown < profile->captures.count && fr_page_has_room(page, shown, MOST_CAPTURES); shown++) {
        const fr_capture *capture = &profile->captures.at[shown];
        bool base = profile->runs.at[capture->run].side == FR_SIDE_BASE;
        fr_buffer_text(&page->text, !page->report->comparison ? "- " : base ? "- base: " : "- head: ");
        fr_code_span(&page->text, fr_profile_string(profile, capture->file), FR_NAME_LIMIT);
        fr_buffer_text(&page->text, ", read as ");
        fr_code_span(&page->text, fr_profile_string(profile, capture->format), FR_NAME_LIMIT);
        if (capture->duration_ns)
            fr_buffer_printf(&page->text, ", %s",
                             fr_figure_amount((double)capture->duration_ns, FR_STR("nanoseconds")).text);
        fr_buffer_text(&page->text, capture->cut_short ? ", cut short\n" : "\n");
    }
    fr_page_end_list(page, shown, profile->captures.count, "captures");
}

/* A later run finds its comment by the first line, or by the second if several titles share a pull request.
 */
static void add_markers(fr_page *page)
{
    fr_str title = fr_profile_label(page->report->profile, "title");
    fr_buffer_text(&page->text, "<!-- flamereport -->\n");
    if (title.size > 0)
        fr_buffer_printf(&page->text, "<!-- flamereport title %08x -->\n", (unsigned)fr_hash_stable(title));
    fr_buffer_char(&page->text, '\n');
}

fr_status fr_page_finish(fr_buffer *out, fr_page *page, fr_status status)
{
    const fr_profile *profile = page->report->profile;
    bool has_captures = profile->captures.count > 0;
    if (has_captures) {
        fr_page_open_details(page, profile->advice.count ? "Captures and advice" : "Captures");
        add_captures(page);
    }
    add_messages(page, FR_FILTER_NOTE, "**Filters**\n\n", "filters");
    add_advice(page);
    fr_buffer_text(&page->text, has_captures ? "</details>\n" : "");
    status = status ?: page->text.status;
    if (status == FR_OK)
        fr_buffer_add(out, fr_buffer_str(&page->text));
    fr_buffer_free(&page->text);
    return status ?: out->status;
}

fr_status fr_write_markdown(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_page page = {.report = report, .arena = arena};
    add_markers(&page);
    return fr_page_finish(out, &page, report->comparison ? fr_page_diff(&page) : fr_page_profile(&page));
}
