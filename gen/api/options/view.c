/* How the graph is shown. The second half is flamegraph.pl's flags, with the meaning that they have there. */
#include "api/options/options.h"

#include "base/number.h"
#include "layout/color.h"

static fr_status set_min_width(fr_options *options, const char *value)
{
    fr_str text = fr_str_of(value);
    fr_min_width width = {fr_str_cut_suffix(&text, "%") ? FR_WIDTH_PERCENT : FR_WIDTH_PIXELS};
    if (!fr_parse_double(&width.amount, text) || !(width.amount >= 0) ||
        width.amount > (width.unit == FR_WIDTH_PERCENT ? 100 : 1000000))
        return FR_FAIL(&options->error, FR_BAD_USAGE,
                       "expected pixels, such as 0.5, or a share, such as 0.1%%");
    options->view.min_width = width;
    return FR_OK;
}

static fr_status set_background(fr_options *options, const char *value)
{
    if (!fr_parse_background(&options->view.background, fr_str_of(value)))
        return FR_FAIL(&options->error, FR_BAD_USAGE,
                       "expected yellow, blue, green, grey or a colour as #rrggbb");
    return FR_OK;
}

static fr_status set_flame_chart(fr_options *options, const char *value)
{
    (void)value;
    options->view.order = FR_BY_TIME;
    return FR_OK;
}

static fr_status set_encoding(fr_options *options, const char *value)
{
    if (fr_choice_position("utf-8 UTF-8 utf8 UTF8", value) != FR_NONE)
        return FR_OK;
    return FR_FAIL(&options->error, FR_BAD_USAGE,
                   "output is always UTF-8; convert the capture instead, as in: iconv -f latin1 -t utf-8");
}

static const fr_option rows[] = {
    {"inverted", NULL, "Draw an icicle graph, with the root on top", FR_FIELD(SWITCH, view.inverted)},
    {"reverse", NULL, "Draw bottom-up: each function, then its callers", FR_FIELD(SWITCH, view.reverse)},
    {"order", "NAME", "Order frames by name (the default), heavy ones first, or by time",
     FR_FIELD(CHOICE, view.order), .choices = "name heavy time"},
    {"flamechart", NULL,
     "The same as --order time. Either also stores the order of folded lines in the report",
     FR_SETTER(set_flame_chart)},
    {"show-idle", NULL, "Draw idle time too", FR_FIELD(SWITCH, view.show_idle)},
    {"fold-wrappers", NULL, "Charge memory to the callers of allocator wrappers, such as operator new",
     FR_FIELD(SWITCH, view.fold_wrappers)},

    {"width", "PIXELS", "Width of the static graph (default 1200)", FR_FIELD(COUNT, view.width), .least = 50,
     .most = 1000000},
    {"height", "PIXELS", "Height of each row of frames (default 16)", FR_FIELD(COUNT, view.row_height),
     .least = 1, .most = 1000},
    {"minwidth", "PIXELS|N%", "Leave narrower frames out of the static graph", FR_SETTER(set_min_width)},
    {"fonttype", "NAME", "Font of the labels (default: a monospaced one)", FR_FIELD(TEXT, view.font_type)},
    {"fontsize", "PIXELS", "Size of the labels (default 11)", FR_FIELD(NUMBER, view.font_size), .least = 1,
     .most = 1000},
    {"fontwidth", "NUMBER", "Width of a character as a part of the font's size",
     FR_FIELD(NUMBER, view.font_width), .least = 0.01, .most = 10},
    {"countname", "TEXT", "What to call the figures, in place of their unit",
     FR_FIELD(TEXT, view.count_name)},
    {"nametype", "TEXT", "What to call a frame, in place of \"Function:\"", FR_FIELD(TEXT, view.name_type)},
    {"total", "NUMBER", "The figure that the static graph's full width stands for",
     FR_FIELD(NUMBER, view.total)},
    {"factor", "NUMBER", "Multiply the figures in the static graph by this", FR_FIELD(NUMBER, view.factor)},
    {"colors", "NAME", "The palette (default: category)", FR_FIELD(CHOICE, view.palette),
     .choices = FR_PALETTE_NAMES, .alias = "color"},
    {"bgcolors", "COLOR", "An SVG's background: yellow, blue, green, grey or #rrggbb",
     FR_SETTER(set_background), .alias = "bgcolor"},
    {"negate", NULL, "Swap the two hues of a diff", FR_FIELD(SWITCH, view.negate)},
    {"hash", NULL, "Changes nothing: colours always follow from names", FR_SETTER(NULL)},

    {"encoding", "NAME", NULL, FR_SETTER(set_encoding)},
    {"nameattr", "FILE", NULL,
     .refusal = "not supported; use --source-url to link functions to their source"},
    {"cp", NULL, NULL,
     .refusal = "not needed, so leave it out: a function has the same colour in every graph"},
    {"random", NULL, NULL,
     .refusal = "not supported: colours follow from names; use --colors to choose a palette"},
    {"inline", NULL, NULL,
     .refusal = "not needed; inlined frames are read from perf.data, and from `perf script --inline`"},
    {"context", NULL, NULL,
     .refusal = "not supported; use --srcline, on perf.data or on `perf script -F +srcline`"},
};

const fr_option_group fr_view_option_group = {"The picture", rows, FR_LENGTH(rows)};
