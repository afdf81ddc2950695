#include "write/data/fold.h"

#include "profile/totals.h"

typedef struct {
    fr_buffer *out;
    uint32_t scale;
    bool verbatim;
    uint32_t runs;
} folded_writer;

static void write_line(void *context, fr_str stack, const uint64_t sums[2])
{
    folded_writer *writer = context;
    (writer->verbatim ? fr_buffer_add : fr_fold_start_line)(writer->out, stack);
    fr_buffer_char(writer->out, ' ');
    fr_buffer_decimal(writer->out,
                      fr_fold_count((fr_decimal){sums[FR_SIDE_HEAD], writer->scale}, 1.0 / writer->runs));
    fr_buffer_char(writer->out, '\n');
}

fr_status fr_write_folded(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_run_totals runs;
    FR_TRY(fr_profile_runs(&runs, report->profile, (fr_selection){report->metric, FR_SIDE_HEAD, true}));
    folded_writer writer = {out, report->profile->metrics.at[report->metric].scale, report->options->collapse,
                            runs.count};
    return fr_fold(report, arena, write_line, &writer) ?: out->status;
}
