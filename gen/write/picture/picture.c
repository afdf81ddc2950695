/* Lays a report's graph out, and cuts it down until it suits its file. */
#include "write/picture/picture.h"

#include "base/sort.h"
#include "layout/color.h"

#include <math.h>

typedef struct {
    double min_pixels;
    double min_row_pixels; /* a row that covers fewer does not make the graph taller than ROWS_ALWAYS_KEPT */
    uint32_t max_rows;
    size_t frame_bytes; /* for frames with a tooltip */
    size_t slivers;     /* how many more may be drawn without one */
    size_t name_columns;
} budget;

/* The page has the whole profile besides, so its graph only has to show the shape, in about 300 KB. */
static const budget page_budget = {1, 12, 160, 180 << 10, 6000, 160};
/* A standalone graph is zoomed into. GitHub's image proxy stops at 5 MiB, and browsers at 32,767 pixels. */
static const budget standalone_budget = {0.1, 2, 2000, 3 << 20, 0, 1000};

enum { DEFAULT_WIDTH = 1200, DEFAULT_ROW_HEIGHT = 16, DEFAULT_FONT_SIZE = 11 };
enum { MAX_BOXES = 100000, ROWS_ALWAYS_KEPT = 48 };

static void choose_style(fr_picture *picture)
{
    const fr_view_options *view = picture->view;
    /* A character of the default, monospaced font is 0.6 em wide. The other figure is flamegraph.pl's. */
    double font_width = view->font_type ? 0.59 : 0.605;
    picture->width = view->width ? view->width : DEFAULT_WIDTH;
    picture->graph_width = picture->width - 2 * FR_PICTURE_MARGIN;
    picture->row_height = view->row_height ? view->row_height : DEFAULT_ROW_HEIGHT;
    picture->font_size = view->font_size > 0 ? view->font_size : DEFAULT_FONT_SIZE;
    picture->column_width = picture->font_size * (view->font_width > 0 ? view->font_width : font_width);
    picture->background = fr_view_background(view);
}

static uint64_t to_weight(double weight)
{
    return weight < 0x1p64 ? (uint64_t)weight : UINT64_MAX;
}

static uint64_t weight_of_pixels(const fr_picture *picture, double pixels)
{
    return to_weight(ceil((double)picture->whole * pixels / picture->graph_width));
}

static uint64_t choose_whole(const fr_picture *picture)
{
    uint64_t shown = fr_weight_width(picture->stacks.sums[picture->stacks.count]);
    uint64_t asked = picture->diff ? 0 : to_weight(round(picture->view->total / picture->stacks.unit));
    return FR_MAX(shown, asked);
}

/* An SVG with --minwidth has what was asked for, at any size. */
static fr_layout_limits choose_limits(const fr_picture *picture, const budget *allowed)
{
    fr_min_width asked = picture->view->min_width;
    double pixels = asked.unit == FR_WIDTH_UNSET ? allowed->min_pixels : asked.amount;
    if (asked.unit == FR_WIDTH_PERCENT)
        pixels *= picture->graph_width / 100;
    bool as_asked = picture->standalone && asked.unit != FR_WIDTH_UNSET;
    return (fr_layout_limits){weight_of_pixels(picture, pixels), allowed->max_rows, as_asked ? 0 : MAX_BOXES};
}

/* Up to the last row whose frames together are wide enough to see. */
static uint32_t rows_worth_showing(const fr_picture *picture, const budget *allowed)
{
    const fr_layout *layout = &picture->layout;
    uint64_t least = weight_of_pixels(picture, allowed->min_row_pixels);
    uint64_t covered = 0;
    uint32_t rows = ROWS_ALWAYS_KEPT;
    for (size_t i = 1; i < layout->boxes.count; i++) {
        const fr_box *box = &layout->boxes.at[i];
        covered = (box->row == box[-1].row ? covered : 0) + fr_weight_width(box->weight);
        if (covered >= least)
            rows = FR_MAX(rows, box->row + 1);
    }
    return rows;
}

/* Leaves out the box at `place` and all that follow it. Boxes of one weight go together, or some stacks would
 * seem to be missing. But where all wider boxes end lower, the rows are cut instead, which shows more. */
static fr_status keep_widest(fr_layout *layout, const fr_keyed *widest_first, size_t place)
{
    if (place >= layout->boxes.count)
        return FR_OK;
    fr_box first_out = layout->boxes.at[widest_first[place].id];
    uint64_t weight = fr_weight_width(first_out.weight);
    uint32_t wider_rows = 1;
    for (size_t i = 0; widest_first[i].key < widest_first[place].key; i++)
        wider_rows = FR_MAX(wider_rows, layout->boxes.at[widest_first[i].id].row + 1);
    if (wider_rows < first_out.row)
        return fr_layout_prune(layout, weight, first_out.row);
    return fr_layout_prune(layout, weight + (weight < UINT64_MAX), UINT32_MAX);
}

/* Spends the bytes on the widest boxes. */
static fr_status fit(fr_picture *picture, const budget *allowed)
{
    const fr_box *boxes = picture->layout.boxes.at;
    size_t count = picture->layout.boxes.count;
    fr_keyed *order = NULL;
    FR_TRY(FR_ARENA_NEW(&picture->arena, order, count));
    for (uint32_t i = 0; i < count; i++)
        order[i] = (fr_keyed){UINT64_MAX - fr_weight_width(boxes[i].weight), i};
    FR_TRY(fr_sort_keyed(order, count));

    size_t fitting = 0;
    for (size_t bytes = 0; fitting < count; fitting++) {
        bytes += fr_frame_bytes(picture, &boxes[order[fitting].id]);
        if (bytes > allowed->frame_bytes)
            break;
    }
    if (fitting < count && allowed->slivers > 0)
        picture->first_sliver = boxes[order[fitting].id];
    return keep_widest(&picture->layout, order, fitting + allowed->slivers);
}

static fr_status lay_out(fr_picture *picture)
{
    const budget *allowed = picture->standalone ? &standalone_budget : &page_budget;
    picture->name_columns = allowed->name_columns;
    picture->whole = choose_whole(picture);
    fr_layout_limits limits = choose_limits(picture, allowed);
    FR_TRY(fr_layout_build(&picture->layout, &picture->stacks, picture->view, limits));
    if (limits.max_boxes == 0)
        return FR_OK;
    FR_TRY(fr_layout_prune(&picture->layout, 0, rows_worth_showing(picture, allowed)));
    return fit(picture, allowed);
}

static fr_status index_findings(fr_picture *picture)
{
    for (size_t i = picture->diff ? picture->diff->findings.count : 0; i-- > 0;) {
        FR_TRY(fr_map_set(&picture->findings, picture->diff->findings.at[i].function, (uint32_t)i));
    }
    return FR_OK;
}

/* A renamed function is on both sides under either name. */
static fr_status find_sides(fr_picture *picture)
{
    const fr_profile *profile = picture->profile;
    uint8_t *beneath = NULL;
    FR_TRY(FR_ARENA_NEW(&picture->arena, picture->sides, profile->functions.count));
    FR_TRY(FR_ARENA_NEW(&picture->arena, beneath, profile->nodes.count));
    for (size_t i = 0; i < profile->rows.count; i++)
        beneath[profile->rows.at[i].node] |= (uint8_t)(1U << fr_row_side(profile, &profile->rows.at[i]));
    for (uint32_t node = (uint32_t)profile->nodes.count; node-- > 1;) {
        beneath[profile->nodes.at[node].parent] |= beneath[node];
        picture->sides[fr_stacks_function(&picture->stacks, node)] |= beneath[node];
    }
    for (size_t i = 0; i < picture->diff->renames.count; i++) {
        fr_rename rename = picture->diff->renames.at[i];
        picture->sides[rename.base] = picture->sides[rename.head] = 1U << FR_SIDE_BASE | 1U << FR_SIDE_HEAD;
    }
    return FR_OK;
}

fr_status fr_picture_prepare(fr_picture *out, const fr_report *report, bool standalone)
{
    const fr_diff *diff = report->comparison ? report->comparison->chosen : NULL;
    *out = (fr_picture){.report = report,
                        .profile = report->profile,
                        .view = report->view,
                        .diff = diff,
                        .metric = diff ? diff->metric : report->metric,
                        .standalone = standalone};
    choose_style(out);
    FR_TRY(fr_stacks_collect(&out->stacks, out->profile, out->metric, report->comparison, diff, out->view));
    FR_TRY(index_findings(out));
    FR_TRY(diff && diff->findings.count > 0 ? find_sides(out) : FR_OK);
    FR_TRY(lay_out(out));
    return fr_picture_describe(out);
}

void fr_picture_free(fr_picture *picture)
{
    fr_stacks_free(&picture->stacks);
    fr_layout_free(&picture->layout);
    fr_map_free(&picture->findings);
    fr_free(picture->lines.at);
    fr_arena_free(&picture->arena);
}

fr_str fr_picture_name(const fr_picture *picture, uint32_t function)
{
    const fr_comparison *comparison = picture->report->comparison;
    if (function == FR_NONE)
        return FR_STR("all");
    return comparison ? comparison->names[comparison->match[function]]
                      : picture->profile->functions.at[function].name;
}

fr_figure fr_picture_amount(const fr_picture *picture, double amount)
{
    const fr_profile *profile = picture->profile;
    const char *count_name = picture->view->count_name;
    amount *= picture->view->factor > 0 ? picture->view->factor : 1;
    if (!count_name && picture->metric < profile->metrics.count)
        return fr_figure_amount(amount,
                                fr_profile_string(profile, profile->metrics.at[picture->metric].unit));

    /* The user's word stands as it is, even when it is a unit that would be converted. */
    fr_figure figure = fr_figure_count(amount);
    size_t used = strlen(figure.text);
    fr_str word = fr_str_take(fr_str_of(count_name), sizeof figure.text - used - 2);
    while (word.size > 0 && (count_name[word.size] & 0xC0) == 0x80)
        word.size--;
    if (word.size > 0) {
        figure.text[used] = ' ';
        *(char *)mempcpy(figure.text + used + 1, word.at, word.size) = '\0';
    }
    return figure;
}

fr_figure fr_picture_weight(const fr_picture *picture, uint64_t weight)
{
    return fr_picture_amount(picture, (double)weight * picture->stacks.unit);
}

double fr_picture_share(const fr_picture *picture, uint64_t weight)
{
    return picture->whole ? (double)weight / (double)picture->whole : 0;
}

double fr_picture_change(const fr_picture *picture, fr_weight weight)
{
    double change = (double)weight.change * picture->stacks.unit;
    if (picture->diff->base_total > 0)
        return change / picture->diff->base_total;
    return weight.change ? copysign(INFINITY, change) : 0;
}
