/* The standalone SVG. It is complete as a picture; assets/svg.js adds zoom and search where scripts run.
 *
 * From the top: the title and what is said of the capture, a diff's findings, the legend, a strip that the
 * script fills with its controls, the graph, the caption, and the notes. See templates/graph.svg. */
#include "layout/color.h"
#include "layout/label.h"
#include "write/assets.h"
#include "write/picture/picture.h"
#include "write/template.h"

#include <math.h>

enum { MAX_NOTE_LINES = 40, MAX_WRAPPED_LINES = 6, CONTROLS_HEIGHT = 30, PADDING = 8 };
enum { PLAIN_SIZE = 12, VERDICT_SIZE = 15, TITLE_SIZE = 18 };

#define LINE_SPACING 1.45

typedef struct {
    fr_buffer text;
    double y;
    fr_buffer words; /* a line that is being put together, not escaped */
} block;

typedef struct {
    fr_picture picture;
    block heading, footer; /* written first, since the file opens with its height */
    double graph_top;
} sheet;

static size_t columns_in(double pixels, double font_size)
{
    return (size_t)fmax(pixels / (font_size * FR_CHARACTER_WIDTH), 8);
}

/* Leaves the tag open. */
static void open_text(block *to, double x, double y)
{
    fr_buffer_text(&to->text, "<text");
    fr_write_pixels(&to->text, "x", x);
    fr_write_pixels(&to->text, "y", y);
}

static void write_paragraph(block *to, const fr_picture *picture, fr_str text, int size,
                            const char *attributes)
{
    size_t columns = columns_in(picture->graph_width, size);
    for (size_t count = 1; text.size > 0; count++) {
        fr_str line = count < MAX_WRAPPED_LINES ? fr_take_wrapped(&text, columns) : text;
        if (count == MAX_WRAPPED_LINES)
            text.size = 0;
        open_text(to, FR_PICTURE_MARGIN, to->y + size);
        fr_buffer_printf(&to->text, " font-size=\"%d\"%s>", size, attributes);
        fr_write_shortened(&to->text, line, columns);
        fr_buffer_text(&to->text, "</text>\n");
        to->y += round(size * LINE_SPACING);
    }
}

static void write_line(block *to, const fr_picture *picture, fr_picture_line line)
{
    static const struct {
        const char *opening, *attributes;
        int size;
    } looks[] = {
        [FR_LINE_SUBTITLE] = {"", "", PLAIN_SIZE + 1},
        [FR_LINE_VERDICT] = {"", " class=\"verdict\" font-weight=\"600\"", VERDICT_SIZE},
        [FR_LINE_CAUTION] = {"Caution: ", " font-weight=\"600\"", PLAIN_SIZE},
        [FR_LINE_GATE] = {"", " font-weight=\"600\"", PLAIN_SIZE},
        [FR_LINE_SUMMARY] = {"", " opacity=\"0.72\"", PLAIN_SIZE},
        [FR_LINE_FILTER] = {"Filter: ", " opacity=\"0.72\"", PLAIN_SIZE},
        [FR_LINE_WARNING] = {"Warning: ", " font-weight=\"600\"", PLAIN_SIZE},
        [FR_LINE_ADVICE] = {"Advice: ", "", PLAIN_SIZE},
        [FR_LINE_RESULT] = {"", "", PLAIN_SIZE},
        [FR_LINE_CAPTION] = {"", " opacity=\"0.72\"", PLAIN_SIZE - 1},
        [FR_LINE_REMARK] = {"", "", PLAIN_SIZE},
    };
    to->words.size = 0;
    fr_buffer_text(&to->words, looks[line.role].opening);
    if (fr_line_has_spans(line))
        fr_add_without_backticks(&to->words, line.text);
    else
        fr_buffer_add(&to->words, line.text);
    write_paragraph(to, picture, fr_buffer_str(&to->words), looks[line.role].size,
                    looks[line.role].attributes);
}

static void write_lines(block *to, const fr_picture *picture, fr_line_role first, fr_line_role last)
{
    for (const fr_picture_line *line = NULL; (line = fr_picture_next_line(picture, line, first, last));)
        write_line(to, picture, *line);
}

/* Markdown reads well enough as it was typed, if the columns of a table stay in line. */
static void write_notes(block *to, const fr_picture *picture)
{
    fr_str rest = fr_str_trim(fr_profile_label(picture->profile, "notes"));
    for (size_t count = 0; rest.size > 0 && count < MAX_NOTE_LINES; count++) {
        fr_str line = fr_str_trim(fr_str_next_line(&rest));
        to->y += count == 0 || line.size == 0 ? PADDING : 0;
        write_paragraph(to, picture, line, PLAIN_SIZE - fr_str_starts(line, "|"),
                        fr_str_starts(line, "|") ? " font-family=\"monospace\" xml:space=\"preserve\"" : "");
    }
    write_paragraph(to, picture, fr_str_of(rest.size > 0 ? FR_ELLIPSIS : ""), PLAIN_SIZE, "");
}

static void write_blocks(sheet *page)
{
    const fr_picture *picture = &page->picture;
    block *heading = &page->heading;
    heading->y = PADDING;
    write_paragraph(heading, picture, picture->title, TITLE_SIZE, " font-weight=\"600\"");
    write_lines(heading, picture, FR_LINE_SUBTITLE, FR_LINE_ADVICE);
    heading->y = fr_write_svg_table(&heading->text, picture, &picture->verdict.findings, heading->y);
    heading->y = fr_write_svg_table(&heading->text, picture, &picture->verdict.totals, heading->y);
    write_lines(heading, picture, FR_LINE_RESULT, FR_LINE_RESULT);
    heading->y += PADDING / 2.0;
    heading->y += fr_write_legend(&heading->text, picture, heading->y);
    fr_buffer_text(&heading->text, "<foreignObject id=\"controls\" x=\"0\"");
    fr_write_pixels(&heading->text, "y", heading->y);
    fr_write_pixels(&heading->text, "width", picture->width);
    fr_buffer_printf(&heading->text, " height=\"%d\"/>\n", CONTROLS_HEIGHT);
    page->graph_top = heading->y + CONTROLS_HEIGHT + 2;

    page->footer.y = page->graph_top + picture->layout.rows * picture->row_height + PADDING / 2.0;
    write_lines(&page->footer, picture, FR_LINE_CAPTION, FR_LINE_CAPTION);
    write_lines(&page->footer, picture, FR_LINE_REMARK, FR_LINE_REMARK);
    write_notes(&page->footer, picture);
    page->footer.y += PADDING;
}

static void free_block(block *written)
{
    fr_buffer_free(&written->text);
    fr_buffer_free(&written->words);
}

static fr_status fill_attributes(fr_buffer *out, const void *context)
{
    const sheet *page = context;
    const fr_picture *picture = &page->picture;
    bool light = fr_color_contrast(picture->background.top, FR_INK) >= 4.5;
    fr_buffer_printf(out, "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"", picture->width,
                     page->footer.y, picture->width, page->footer.y);
    fr_write_paint(out, "color", light ? FR_INK : 0xffffff);
    return FR_OK;
}

static fr_status fill_frames(fr_buffer *out, const void *context)
{
    const sheet *page = context;
    return fr_write_frames(out, &page->picture, page->graph_top);
}

static fr_status fill_title(fr_buffer *out, const void *context)
{
    const sheet *page = context;
    fr_write_shortened(out, page->picture.title, page->picture.name_columns);
    return FR_OK;
}

static fr_status fill_stops(fr_buffer *out, const void *context)
{
    const sheet *page = context;
    fr_buffer_printf(
        out, "<stop offset=\"5%%\" stop-color=\"#%06x\"/><stop offset=\"95%%\" stop-color=\"#%06x\"/>",
        (unsigned)page->picture.background.top, (unsigned)page->picture.background.bottom);
    return FR_OK;
}

static fr_status write_sheet(fr_buffer *out, const fr_report *report, sheet *page)
{
    FR_TRY(fr_picture_prepare(&page->picture, report, true));
    write_blocks(page);
    FR_TRY(page->heading.words.status ?: page->heading.text.status);
    FR_TRY(page->footer.words.status ?: page->footer.text.status);
    const fr_slot slots[] = {
        {"version", .text = FR_STR(FR_VERSION)},
        {"script", .text = fr_asset_svg_script},
        {"heading", .text = fr_buffer_str(&page->heading.text)},
        {"footer", .text = fr_buffer_str(&page->footer.text)},
        {"attributes", fill_attributes},
        {"title", fill_title},
        {"stops", fill_stops},
        {"frames", fill_frames},
    };
    return fr_template_fill(out, fr_asset_svg_template, slots, FR_LENGTH(slots), page);
}

fr_status fr_write_svg(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    (void)arena; /* the picture has its own */
    sheet page = {0};
    fr_status status = write_sheet(out, report, &page);
    fr_picture_free(&page.picture);
    free_block(&page.heading);
    free_block(&page.footer);
    return status;
}
