/* The heaviest functions, as a table for the terminal. */
#include "write/writers.h"

#include "base/sort.h"
#include "base/text/escape.h"
#include "base/text/units.h"
#include "base/text/utf8.h"
#include "profile/totals.h"
#include "write/terminal/terminal.h"

enum { DEFAULT_ROWS = 20, SHARE_COLUMNS = 7, AMOUNT_COLUMNS = 11, MAX_NAME = 160 };

static int by_total(const void *context, uint32_t a, uint32_t b)
{
    const fr_cost *costs = context;
    return FR_ORDER(costs[b].total, costs[a].total) ?: FR_ORDER(costs[b].self, costs[a].self);
}

static void write_cost(fr_buffer *out, const fr_report *report, uint64_t value, uint64_t whole, uint32_t runs)
{
    const fr_metric *metric = &report->profile->metrics.at[report->metric];
    fr_str unit = fr_profile_string(report->profile, metric->unit);
    double amount = fr_metric_amount(metric, (double)value / runs);
    fr_terminal_cell(out, fr_figure_percent((double)value / (double)whole).text, SHARE_COLUMNS);
    fr_buffer_char(out, ' ');
    fr_terminal_cell(out, fr_figure_amount(amount, fr_str_is(unit, "samples") ? FR_STR("count") : unit).text,
                     AMOUNT_COLUMNS);
    fr_buffer_text(out, "  ");
}

static void write_function(fr_buffer *out, const fr_function *function)
{
    fr_str name = fr_utf8_take(function->name, MAX_NAME);
    fr_escape_plain(out, name);
    fr_buffer_text(out, name.size < function->name.size ? "..." : "");
    bool is_script = function->file.size > 0 && function->module.size == 0;
    fr_str place = is_script ? fr_str_basename(function->file) : function->module;
    if (place.size > 0 && !(name.size >= place.size && memmem(name.at, name.size, place.at, place.size))) {
        fr_buffer_text(out, "  (");
        fr_escape_plain(out, fr_utf8_take(place, MAX_NAME));
        if (is_script && function->line > 0)
            fr_buffer_printf(out, ":%u", function->line);
        fr_buffer_char(out, ')');
    }
    fr_buffer_char(out, '\n');
}

fr_status fr_write_top(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_profile *profile = report->profile;
    fr_selection selection = {report->metric, FR_SIDE_HEAD, report->view->show_idle};
    uint64_t whole = fr_profile_total(profile, selection, NULL);
    fr_cost *costs = NULL;
    uint32_t *order = NULL;
    fr_run_totals runs;
    FR_TRY(fr_profile_runs(&runs, profile, selection));
    FR_TRY(fr_profile_costs(&costs, arena, profile, selection, NULL));
    if (report->view->fold_wrappers)
        FR_TRY(fr_costs_fold_wrappers(costs, arena, profile, selection));
    FR_TRY(fr_sort_order(&order, arena, profile->functions.count,
                         report->options->sort ? by_total : fr_costs_by_self, costs));

    FR_TRY(fr_terminal_metric(out, profile, report->metric));
    fr_buffer_char(out, '\n');
    fr_terminal_filters(out, profile);
    fr_buffer_printf(out, "\n%*s  %*s  function\n", SHARE_COLUMNS + 1 + AMOUNT_COLUMNS, "self",
                     SHARE_COLUMNS + 1 + AMOUNT_COLUMNS, "total");
    size_t rows = FR_MIN(report->options->limit ?: DEFAULT_ROWS, profile->functions.count);
    for (size_t i = 0; i < rows && costs[order[i]].total > 0; i++) {
        write_cost(out, report, costs[order[i]].self, whole, runs.count);
        write_cost(out, report, costs[order[i]].total, whole, runs.count);
        write_function(out, &profile->functions.at[order[i]]);
    }
    return out->status;
}
