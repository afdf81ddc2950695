/* The standalone SVG. It is complete as a picture; assets/svg.js adds zoom and search where scripts run.
 *
 * From the top: the title and what is said of the capture, a diff's findings, the legend, a strip that the
 * script fills with its controls, the graph, the caption, and the notes. See templates/graph.svg. */
#include "base/escape.h"
#include "layout/color.h"
#include "layout/label.h"
#include "write/assets.h"
#include "write/picture.h"
#include "write/template.h"

#include <math.h>

enum { MAX_FINDINGS = 10, MAX_NOTE_LINES = 40, MAX_WRAPPED_LINES = 6, CONTROLS_HEIGHT = 30, PADDING = 8 };
enum { PLAIN_SIZE = 12, VERDICT_SIZE = 15, TITLE_SIZE = 18, FINDING_HEIGHT = 19 };

/* SVG does not wrap text, and the font is the reader's. Few fonts are wider than this, in em. */
#define CHARACTER_WIDTH 0.56
#define LINE_SPACING 1.45

typedef struct {
    fr_buffer text;
    double y;
} block;

typedef struct {
    fr_picture picture;
    block heading, footer; /* written first, since the file opens with its height */
    double graph_top;
} sheet;

static size_t columns_in(double pixels, double font_size)
{
    return (size_t)fmax(pixels / (font_size * CHARACTER_WIDTH), 8);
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
        [FR_LINE_VERDICT] = {"", " font-weight=\"600\"", VERDICT_SIZE},
        [FR_LINE_REMARK] = {"", "", PLAIN_SIZE},
        [FR_LINE_SUMMARY] = {"", " opacity=\"0.72\"", PLAIN_SIZE},
        [FR_LINE_FILTER] = {"Filter: ", " opacity=\"0.72\"", PLAIN_SIZE},
        [FR_LINE_WARNING] = {"Warning: ", " font-weight=\"600\"", PLAIN_SIZE},
        [FR_LINE_ADVICE] = {"Advice: ", "", PLAIN_SIZE},
        [FR_LINE_CAPTION] = {"", " opacity=\"0.72\"", PLAIN_SIZE - 1},
    };
    fr_buffer words = {0};
    fr_buffer_text(&words, looks[line.role].opening);
    if (line.role != FR_LINE_VERDICT && line.role != FR_LINE_REMARK)
        fr_buffer_add(&words, line.text);
    else
        for (bool is_code = false; line.text.size > 0;)
            fr_buffer_add(&words, fr_take_span(&line.text, &is_code));
    write_paragraph(to, picture, fr_buffer_str(&words), looks[line.role].size, looks[line.role].attributes);
    if (words.status != FR_OK)
        to->text.status = words.status;
    fr_buffer_free(&words);
}

/* Tells the script where to zoom: to the frame of the function that changed most. */
static void write_target(fr_buffer *out, const fr_picture *picture, const fr_finding *finding)
{
    const uint32_t *match = picture->report->comparison->match;
    const fr_box *boxes = picture->layout.boxes.at;
    size_t best = 0;
    double most = -INFINITY;
    for (size_t i = 1; i < picture->layout.boxes.count; i++) {
        double change = (double)boxes[i].weight.change * (finding->delta > 0 ? 1 : -1);
        if (boxes[i].function == match[finding->function] && change > most) {
            best = i;
            most = change;
        }
    }
    if (best > 0)
        fr_buffer_printf(out, " data-finding=\"%zu\"", best);
}

static void write_finding(block *to, const fr_picture *picture, const fr_finding *finding)
{
    enum { CHANGE_END = 72, INTERVAL_START = 84, DELTA_END = 300, NAME_START = 314 };
    static const char *const statuses[] = {"", " (new)", " (removed)"};
    fr_buffer *out = &to->text;
    double baseline = to->y + 13;
    double change = isnan(finding->change) ? copysign(INFINITY, finding->delta) : finding->change;
    size_t columns = columns_in(picture->width - NAME_START, PLAIN_SIZE);
    uint32_t caller = finding->path_length > 1 ? finding->path[finding->path_length - 2] : FR_NONE;

    fr_buffer_text(out, "<g");
    write_target(out, picture, finding);
    fr_buffer_printf(out, "><path d=\"M%d %gh11v11h-11z\"", FR_PICTURE_MARGIN, to->y + 3);
    fr_write_paint(out, "fill", fr_change_color(change, picture->view));
    fr_buffer_text(out, "/>");
    open_text(to, CHANGE_END, baseline);
    fr_buffer_text(out, " text-anchor=\"end\" font-weight=\"600\">");
    fr_write_signed_percent(out, finding->change);
    fr_buffer_text(out, "</text>");
    open_text(to, INTERVAL_START, baseline);
    fr_buffer_text(out, " opacity=\"0.72\">");
    fr_write_interval(out, finding);
    fr_buffer_text(out, "</text>");
    open_text(to, DELTA_END, baseline);
    fr_buffer_text(out, " text-anchor=\"end\">");
    fr_write_signed_amount(out, picture, finding->delta);
    fr_buffer_text(out, "</text>");
    open_text(to, NAME_START, baseline);
    fr_buffer_text(out, "><tspan font-weight=\"600\">");
    fr_write_shortened(out, fr_picture_name(picture, finding->function), columns / 2);
    fr_buffer_printf(out, "</tspan>%s", statuses[finding->status]);
    if (finding->caller != FR_NONE || caller != FR_NONE) {
        fr_buffer_text(out, finding->caller != FR_NONE ? " only under " : " called from ");
        caller = finding->caller != FR_NONE ? finding->caller : caller;
        fr_write_shortened(out, fr_picture_name(picture, caller), columns / 4);
    }
    fr_buffer_text(out, "</text></g>\n");
    to->y += FINDING_HEIGHT;
}

static void write_findings(block *to, const fr_picture *picture)
{
    size_t count = picture->diff ? picture->diff->findings.count : 0;
    if (count == 0)
        return;
    to->y += PADDING;
    fr_buffer_printf(&to->text, "<g id=\"findings\" font-size=\"%d\">\n", PLAIN_SIZE);
    for (size_t i = 0; i < FR_MIN(count, MAX_FINDINGS); i++)
        write_finding(to, picture, &picture->diff->findings.at[i]);
    if (count > MAX_FINDINGS) {
        open_text(to, FR_PICTURE_MARGIN, to->y + 13);
        fr_buffer_printf(&to->text, ">and %zu more</text>\n", count - MAX_FINDINGS);
        to->y += FINDING_HEIGHT;
    }
    fr_buffer_text(&to->text, "</g>\n");
}

/* Markdown reads well enough as it was typed. */
static void write_notes(block *to, const fr_picture *picture)
{
    fr_str rest = fr_str_trim(fr_profile_label(picture->profile, "notes"));
    for (size_t count = 0; rest.size > 0 && count < MAX_NOTE_LINES; count++) {
        fr_str line = fr_str_trim(fr_str_next_line(&rest));
        to->y += count == 0 || line.size == 0 ? PADDING : 0;
        write_paragraph(to, picture, line, PLAIN_SIZE, "");
    }
    write_paragraph(to, picture, fr_str_of(rest.size > 0 ? FR_ELLIPSIS : ""), PLAIN_SIZE, "");
}

static fr_status write_blocks(sheet *page)
{
    const fr_picture *picture = &page->picture;
    block *heading = &page->heading;
    size_t line = 0;
    heading->y = PADDING;
    write_paragraph(heading, picture, picture->title, TITLE_SIZE, " font-weight=\"600\"");
    for (; line < picture->lines.count && picture->lines.at[line].role != FR_LINE_CAPTION; line++)
        write_line(heading, picture, picture->lines.at[line]);
    write_findings(heading, picture);
    heading->y += PADDING / 2.0;
    heading->y += fr_write_legend(&heading->text, picture, heading->y);
    fr_buffer_text(&heading->text, "<foreignObject id=\"controls\" x=\"0\"");
    fr_write_pixels(&heading->text, "y", heading->y);
    fr_write_pixels(&heading->text, "width", picture->width);
    fr_buffer_printf(&heading->text, " height=\"%d\"/>\n", CONTROLS_HEIGHT);
    page->graph_top = heading->y + CONTROLS_HEIGHT + 2;

    page->footer.y = page->graph_top + picture->layout.rows * picture->row_height + PADDING / 2.0;
    for (; line < picture->lines.count; line++)
        write_line(&page->footer, picture, picture->lines.at[line]);
    write_notes(&page->footer, picture);
    page->footer.y += PADDING;
    FR_TRY(heading->text.status);
    return page->footer.text.status;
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
    FR_TRY(write_blocks(page));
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

fr_status fr_write_svg(fr_buffer *out, const fr_report *report)
{
    sheet page = {0};
    fr_status status = write_sheet(out, report, &page);
    fr_picture_free(&page.picture);
    fr_buffer_free(&page.heading.text);
    fr_buffer_free(&page.footer.text);
    return status;
}
