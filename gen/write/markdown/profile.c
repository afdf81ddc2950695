/* The summary of one capture: its total, its heaviest functions and the way to the first of them. */
#include "base/sort.h"
#include "write/markdown/markdown.h"
#include "write/words/pieces.h"

enum { FUNCTIONS_IN_VIEW = 10, MOST_FUNCTIONS = 40, MOST_METRICS = 12 };

typedef struct {
    fr_page *page;
    const fr_profile *profile;
    fr_selection selection;
    double total;
    fr_run_totals runs;
    fr_cost *costs;
    uint32_t *order; /* heaviest first */
    size_t count;    /* of functions with self cost */
} summary;

static fr_figure amount_of(const summary *self, uint32_t metric, double value)
{
    return fr_metric_figure(self->profile, metric,
                            fr_metric_amount(&self->profile->metrics.at[metric], value));
}

static fr_status add_metric(const summary *self, uint32_t metric)
{
    fr_selection selection = {metric, FR_SIDE_HEAD, self->selection.with_idle};
    fr_run_totals runs;
    FR_TRY(fr_profile_runs(&runs, self->profile, selection));
    double total = (double)fr_profile_total(self->profile, selection, NULL);
    fr_code_span(&self->page->text, fr_metric_title(self->profile, metric), FR_NAME_LIMIT);
    fr_buffer_printf(&self->page->text, ": %s", amount_of(self, metric, total / runs.count).text);
    fr_word_runs(&self->page->text, self->profile, metric, runs);
    return FR_OK;
}

static fr_status add_headline(const summary *self)
{
    fr_buffer *text = &self->page->text;
    fr_buffer_text(text, "### ");
    FR_TRY(add_metric(self, self->selection.metric));
    if (self->count > 0) {
        fr_buffer_printf(text, ", %s of it in ",
                         fr_figure_percent((double)self->costs[self->order[0]].self / self->total).text);
        fr_code_span(text, self->profile->functions.at[self->order[0]].name, FR_NAME_LIMIT);
    }
    fr_selection all = self->selection;
    all.with_idle = true;
    double with_idle = (double)fr_profile_total(self->profile, all, NULL);
    if (with_idle * FR_NEARLY_ALWAYS_BUSY > self->total)
        fr_buffer_printf(text, "; busy %s", fr_figure_percent(self->total / with_idle).text);
    fr_buffer_text(text, "\n\n");
    return FR_OK;
}

static fr_status add_function(fr_cell_table *table, const summary *self, uint32_t id)
{
    fr_arena *arena = self->page->arena;
    const fr_report *report = self->page->report;
    const fr_function *function = &self->profile->functions.at[id];
    const fr_cost *cost = &self->costs[id];
    const fr_figure figures[] = {
        fr_figure_percent((double)cost->self / self->total),
        amount_of(self, self->selection.metric, (double)cost->self / self->runs.count),
        fr_figure_percent((double)cost->total / self->total)};
    fr_cell *row = NULL;
    FR_TRY(fr_table_add_row(&row, table, arena));
    row->bar = (double)cost->self / (double)self->costs[self->order[0]].self;
    for (size_t i = 0; i < FR_LENGTH(figures); i++)
        FR_TRY(fr_arena_copy(arena, &row++->text, fr_str_of(figures[i].text)));
    fr_buffer text = {0};
    fr_code_span(&text, function->name, FR_NAME_LIMIT);
    FR_TRY(fr_arena_keep(arena, &row++->text, &text));
    fr_source source = {id, FR_NONE, function->file, function->line};
    return fr_is_own_function(function) ? fr_set_source_cell(row, arena, report, &source) : FR_OK;
}

static fr_status tabulate(fr_cell_table *table, const summary *self)
{
    fr_table_add_column(table, (fr_column){"self", "Self", true});
    fr_table_add_column(table, (fr_column){"amount", "Amount", true});
    fr_table_add_column(table, (fr_column){"total", "With callees", true});
    fr_table_add_column(table, (fr_column){"function", "Function"});
    fr_table_add_column(table, (fr_column){"source", "Source", .lead = "at"});
    for (size_t i = 0; i < FR_MIN(self->count, MOST_FUNCTIONS); i++)
        FR_TRY(add_function(table, self, self->order[i]));
    fr_table_drop_empty_columns(table);
    return FR_OK;
}

/* The node at which the heaviest function costs the most itself. */
static uint32_t heaviest_node(const summary *self)
{
    const fr_profile *profile = self->profile;
    uint32_t best = 0;
    uint64_t most = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        sum = i > 0 && row[-1].node == row->node ? sum : 0;
        if (row->node && fr_node_function(profile, row->node) == self->order[0] &&
            fr_selection_has(self->selection, profile, row))
            sum += row->value;
        if (sum > most) {
            most = sum;
            best = row->node;
        }
    }
    return best;
}

static fr_status add_path(const summary *self)
{
    const fr_profile *profile = self->profile;
    fr_page *page = self->page;
    uint32_t *path = NULL;
    fr_str *names = NULL;
    size_t end = (size_t)profile->max_depth + 1;
    size_t start = end;
    FR_TRY(FR_ARENA_NEW(page->arena, path, end));
    FR_TRY(FR_ARENA_NEW(page->arena, names, profile->functions.count));
    for (uint32_t node = heaviest_node(self); node; node = profile->nodes.at[node].parent) {
        uint32_t function = fr_node_function(profile, node);
        names[function] = profile->functions.at[function].name;
        if (start == end || path[start] != function)
            path[--start] = function;
    }
    size_t length = fr_shorten_path(path + start, end - start, profile);
    if (length > 1) {
        fr_buffer_text(&page->text, "Call path: ");
        fr_page_path(page, names, path + start, length);
        fr_buffer_text(&page->text, "\n\n");
    }
    return FR_OK;
}

static fr_status add_metrics(const summary *self)
{
    uint32_t shown = 0;
    fr_page_open_details(self->page, "All metrics");
    for (; shown < self->profile->metrics.count && fr_page_has_room(self->page, shown, MOST_METRICS);
         shown++) {
        fr_buffer_text(&self->page->text, "- ");
        FR_TRY(add_metric(self, shown));
        fr_buffer_char(&self->page->text, '\n');
    }
    fr_page_end_list(self->page, shown, self->profile->metrics.count, "metrics");
    fr_page_close_details(self->page);
    return FR_OK;
}

fr_status fr_page_profile(fr_page *page)
{
    const fr_report *report = page->report;
    const fr_profile *profile = report->profile;
    summary self = {page, profile, {report->metric, FR_SIDE_HEAD, report->view->show_idle}};
    self.total = (double)fr_profile_total(profile, self.selection, NULL);
    FR_TRY(fr_profile_costs(&self.costs, page->arena, profile, self.selection, NULL));
    if (report->view->fold_wrappers)
        FR_TRY(fr_costs_fold_wrappers(self.costs, page->arena, profile, self.selection));
    FR_TRY(fr_sort_order(&self.order, page->arena, profile->functions.count, fr_costs_by_self, self.costs));
    while (self.count < profile->functions.count && self.costs[self.order[self.count]].self > 0)
        self.count++;

    size_t shown = 0;
    fr_cell_table table = {0};
    FR_TRY(fr_profile_runs(&self.runs, profile, self.selection));
    FR_TRY(tabulate(&table, &self));
    FR_TRY(add_headline(&self));
    fr_page_context(page);
    if (self.count > 0) {
        shown = fr_page_table(page, &table, 0, FUNCTIONS_IN_VIEW);
        fr_buffer_char(&page->text, '\n');
        FR_TRY(add_path(&self));
    }
    fr_page_warnings(page);
    if (shown < self.count) {
        fr_page_open_details(page, "More functions");
        fr_page_end_list(page, fr_page_table(page, &table, shown, MOST_FUNCTIONS), self.count, "functions");
        fr_page_close_details(page);
    }
    return profile->metrics.count > 1 ? add_metrics(&self) : FR_OK;
}
