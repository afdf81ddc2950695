#include "write/trend/chart.h"

#include "base/text/escape.h"
#include "write/markup.h"

#include <math.h>

/* In pixels. Marks are labelled above the plot, and points below it. */
enum { WIDTH = 1200, HEIGHT = 190, LEFT = 96, RIGHT = WIDTH - 12, TOP = 26, BOTTOM = HEIGHT - 24 };
enum { COLUMN_PIXELS = 7, POINT_COLUMNS = 16, MARK_PIXELS = 56, GRID_LINES = 3, MOST_DOTS = 200 };

typedef struct {
    fr_buffer *out;
    const fr_trend_words *words;
    const fr_series *series;
    size_t count;
    double low, high, slot;
} chart;

static double x_of(const chart *self, double point)
{
    return LEFT + (point + 0.5) * self->slot;
}

static double y_of(const chart *self, double amount)
{
    return BOTTOM - (FR_MAX(amount, self->low) - self->low) / (self->high - self->low) * (BOTTOM - TOP);
}

static fr_figure amount_of(const chart *self, double amount)
{
    return fr_metric_figure(self->words->trend->history->profile, self->words->trend->metric, amount);
}

static void find_range(chart *self)
{
    const fr_series *series = self->series;
    self->low = INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        self->low = fmin(self->low, fmin(series->values[i], series->levels[i] - series->noise[i]));
        self->high = fmax(self->high, fmax(series->values[i], series->levels[i] + series->noise[i]));
    }
    /* A range of at least a tenth keeps a steady cost from looking wild. */
    double margin = fmax((self->high - self->low) / 12, (self->high / 10 - (self->high - self->low)) / 2);
    self->low = isinf(self->low) ? 0 : fmax(self->low - margin, 0);
    self->high = self->high > 0 ? self->high + margin : 1;
}

static void open_text(const chart *self, double x, double y, const char *anchor)
{
    fr_buffer_text(self->out, "<text");
    fr_write_pixels(self->out, "x", x);
    fr_write_pixels(self->out, "y", y);
    fr_buffer_printf(self->out, " text-anchor=\"%s\">", anchor);
}

static void add_corner(const chart *self, bool first, double x, double amount)
{
    fr_buffer_char(self->out, first ? 'M' : 'L');
    fr_buffer_pixels(self->out, x);
    fr_buffer_char(self->out, ' ');
    fr_buffer_pixels(self->out, y_of(self, amount));
}

static void draw_grid(const chart *self)
{
    double rough = (self->high - self->low) / GRID_LINES;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough / power < 1.5 ? 1 : rough / power < 3.5 ? 2 : rough / power < 7.5 ? 5 : 10);
    for (int line = 0; line <= 2 * GRID_LINES; line++) {
        double amount = (ceil(self->low / step) + line) * step;
        if (amount > self->high)
            break;
        fr_buffer_text(self->out, "<path stroke=\"currentColor\" stroke-opacity=\".18\" d=\"");
        add_corner(self, true, LEFT, amount);
        fr_buffer_printf(self->out, "H%d\"/>", RIGHT);
        open_text(self, LEFT - 8, y_of(self, amount) + 4, "end");
        fr_write_figure(self->out, "", amount_of(self, amount), "</text>\n");
    }
}

static void draw_point_names(const chart *self)
{
    size_t columns = 0;
    for (size_t i = 0; i < self->count; i++)
        columns = FR_MAX(columns, FR_MIN(self->words->points[i].name.size, POINT_COLUMNS));
    double width = (double)(columns + 3) * COLUMN_PIXELS;
    for (size_t i = 0; i < self->count; i += (size_t)ceil(width / self->slot)) {
        if (x_of(self, (double)i) + width / 2 > WIDTH + COLUMN_PIXELS)
            break;
        open_text(self, x_of(self, (double)i), HEIGHT - 6, "middle");
        fr_write_shortened(self->out, self->words->points[i].name, POINT_COLUMNS);
        fr_buffer_text(self->out, "</text>\n");
    }
}

/* Each point's level fills its slot, so a step is upright. `side` is 1 for the band's top and -1 for its
 * bottom. */
static void trace_levels(const chart *self, int side)
{
    const fr_series *series = self->series;
    bool first = side >= 0;
    for (size_t n = 0; n < self->count; n++) {
        size_t i = side < 0 ? self->count - 1 - n : n;
        double amount = series->levels[i] + side * series->noise[i];
        double half = side < 0 ? -0.5 : 0.5;
        if (isnan(amount))
            continue;
        add_corner(self, first, x_of(self, (double)i - half), amount);
        fr_buffer_char(self->out, 'H');
        fr_buffer_pixels(self->out, x_of(self, (double)i + half));
        first = false;
    }
}

static void draw_levels(const chart *self)
{
    fr_buffer_text(self->out, "<path fill=\"#7b8aa5\" fill-opacity=\".22\" d=\"");
    trace_levels(self, 1);
    trace_levels(self, -1);
    fr_buffer_text(self->out, "\"/>\n<path fill=\"none\" stroke=\"#7b8aa5\" stroke-width=\"1.5\" d=\"");
    trace_levels(self, 0);
    fr_buffer_text(self->out, "\"/>\n");
}

/* What takes the pointer, from `from` to `to`. */
static void draw_target(const chart *self, double from, double to, double top, double bottom,
                        const char *opacity)
{
    fr_buffer_printf(self->out, "<rect class=\"hit\" fill-opacity=\"%s\"", opacity);
    fr_write_pixels(self->out, "x", from);
    fr_write_pixels(self->out, "y", top);
    fr_write_pixels(self->out, "width", to - from);
    fr_write_pixels(self->out, "height", bottom - top);
    fr_buffer_text(self->out, "/>");
}

static void draw_point(const chart *self, size_t index)
{
    const fr_point_words *point = &self->words->points[index];
    double value = self->series->values[index];
    double x = x_of(self, (double)index);
    if (isnan(value))
        return;
    fr_buffer_text(self->out, point->url.size ? "<a tabindex=\"-1\" href=\"" : "<g");
    fr_escape_xml(self->out, point->url);
    fr_buffer_text(self->out, point->url.size ? "\" class=\"point\"><title>" : "><title>");
    fr_write_shortened(self->out, point->name, FR_NAME_LIMIT);
    fr_write_figure(self->out, ": ", amount_of(self, value), "</title>");
    draw_target(self, x - self->slot / 2, x + self->slot / 2, TOP, HEIGHT, "0");
    fr_buffer_text(self->out, "<circle");
    fr_write_pixels(self->out, "cx", x);
    fr_write_pixels(self->out, "cy", y_of(self, value));
    fr_buffer_printf(self->out, " r=\"%s\"/></%s>\n", self->count > MOST_DOTS ? "1.5" : "2.75",
                     point->url.size ? "a" : "g");
}

/* A function's chart marks its own changes, and the total's marks all. */
static bool has_mark(const fr_series *series, const fr_change *change)
{
    return series->function == FR_NONE || change->series->function == series->function;
}

static double middle_of(const chart *self, const fr_change *change)
{
    return x_of(self, (change->at + change->until - 1.0) / 2);
}

/* A larger change has the room first. */
static bool has_room(const chart *self, size_t index)
{
    const fr_change *changes = self->words->trend->changes.at;
    for (size_t i = 0; i < index; i++) {
        if (has_mark(self->series, &changes[i]) &&
            fabs(middle_of(self, &changes[i]) - middle_of(self, &changes[index])) < MARK_PIXELS)
            return false;
    }
    return true;
}

static void draw_mark(const chart *self, size_t index)
{
    const fr_change_words *one = &self->words->changes[index];
    fr_buffer *out = self->out;
    double from = x_of(self, one->change->at - 0.5);
    double to = x_of(self, one->change->until - 0.5);
    double middle = (from + to) / 2;
    bool is_more = one->change->finding.delta > 0;
    fr_buffer_text(out, "<a");
    if (index < FR_MOST_GRAPHS)
        fr_buffer_printf(out, " href=\"#change-%zu\"", index + 1);
    fr_buffer_printf(out, "><g class=\"%s\" color=\"%s\" fill=\"currentColor\" font-weight=\"bold\"><title>",
                     is_more ? "rise" : "fall", is_more ? "#b4440f" : "#1a64b0");
    for (fr_str rest = one->sentence; rest.size > 0;) {
        bool is_code = false;
        fr_escape_xml(out, fr_take_span(&rest, &is_code));
    }
    fr_buffer_text(out, "</title>");
    draw_target(self, to > from ? from : from - 5, to > from ? to : to + 5, TOP - 4, BOTTOM,
                to > from ? ".06" : "0");
    fr_buffer_printf(
        out, "<path fill=\"none\" stroke=\"currentColor\" stroke-width=\"1.5\" d=\"M%.1f %dV%dH%.1fV%d\"/>",
        from, BOTTOM, TOP - 4, to, BOTTOM);
    if (has_room(self, index)) {
        draw_target(self, middle - MARK_PIXELS / 2.0, middle + MARK_PIXELS / 2.0, 2, TOP - 4, "0");
        open_text(self, middle, TOP - 10, "middle");
        fr_write_figure(out, "", one->size, "</text>");
    }
    fr_buffer_text(out, "</g></a>\n");
}

void fr_write_chart(fr_buffer *out, const fr_trend_words *words, const fr_series *series)
{
    const fr_trend *trend = words->trend;
    chart self = {out, words, series, trend->history->points.count};
    self.slot = (double)(RIGHT - LEFT) / (double)self.count;
    find_range(&self);
    fr_buffer_printf(
        out,
        "<div class=\"scroll\"><svg class=\"plot\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"sans-serif\" font-size=\"11\" fill=\"currentColor\">\n<g opacity=\".7\">",
        WIDTH, HEIGHT, WIDTH, HEIGHT);
    draw_grid(&self);
    draw_point_names(&self);
    fr_buffer_text(out, "</g>\n");
    draw_levels(&self);
    for (size_t i = 0; i < self.count; i++)
        draw_point(&self, i);
    /* The largest last, so that it lies on top. */
    for (size_t i = trend->changes.count; i-- > 0;) {
        if (has_mark(series, &trend->changes.at[i]))
            draw_mark(&self, i);
    }
    fr_buffer_text(out, "</svg></div>\n");
}
