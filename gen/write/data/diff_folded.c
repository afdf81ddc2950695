/* Two-count folded text, `stack BASE HEAD`, as difffolded.pl writes it and flamegraph.pl reads it. The
 * counts are what was recorded, per run. */
#include "base/number.h"
#include "base/tables/strings.h"
#include "profile/totals.h"
#include "write/data/fold.h"

#include <math.h>

typedef struct {
    uint64_t sums[2];
} counts;

typedef struct {
    fr_buffer *out;
    const fr_report *report;
    double factors[2];
    /* Stacks that differ only in their addresses are added up before they are written. */
    fr_strings stacks;
    FR_VEC(counts) counts;
    fr_buffer stripped;
    fr_status status;
} folding;

static void write_stack(void *context, fr_str stack, const uint64_t sums[2])
{
    static const fr_side sides[] = {FR_SIDE_BASE, FR_SIDE_HEAD};
    folding *self = context;
    uint32_t scale = self->report->profile->metrics.at[self->report->metric].scale;
    fr_fold_start_line(self->out, stack);
    for (size_t i = 0; i < FR_LENGTH(sides); i++) {
        double factor = self->factors[sides[i]];
        fr_decimal number = {sums[sides[i]], scale};
        if (self->report->compare->normalize && sides[i] == FR_SIDE_BASE)
            number.digits = (uint64_t)fmin((double)number.digits * factor * (1 + 1e-15), 1.8e19);
        else
            number = fr_fold_count(number, factor);
        fr_buffer_char(self->out, ' ');
        fr_buffer_decimal(self->out, number);
    }
    fr_buffer_char(self->out, '\n');
}

static void strip_addresses(fr_buffer *out, fr_str stack)
{
    for (size_t at = fr_str_find(stack, "0x"); at != FR_NOT_FOUND; at = fr_str_find(stack, "0x")) {
        size_t end = at + 2;
        while (end < stack.size && fr_is_hex(stack.at[end]))
            end++;
        fr_buffer_add(out, fr_str_take(stack, at + 2));
        fr_buffer_text(out, end > at + 2 ? "..." : "");
        stack = fr_str_skip(stack, end);
    }
    fr_buffer_add(out, stack);
}

static fr_status add_stripped(folding *self, fr_str stack, const uint64_t sums[2])
{
    uint32_t id = 0;
    self->stripped.size = 0;
    strip_addresses(&self->stripped, stack);
    FR_TRY(self->stripped.status);
    FR_TRY(fr_strings_add(&self->stacks, &id, fr_buffer_str(&self->stripped)));
    if (id == self->counts.count)
        FR_TRY(FR_PUSH(self->counts, (counts){{0, 0}}));
    self->counts.at[id].sums[0] += sums[0];
    self->counts.at[id].sums[1] += sums[1];
    return FR_OK;
}

static void collect_stack(void *context, fr_str stack, const uint64_t sums[2])
{
    folding *self = context;
    if (self->status == FR_OK)
        self->status = add_stripped(self, stack, sums);
}

static fr_status write_stacks(folding *self, fr_arena *arena)
{
    if (!self->report->compare->strip_hex)
        return fr_fold(self->report, arena, write_stack, self);
    FR_TRY(fr_fold(self->report, arena, collect_stack, self));
    FR_TRY(self->status);
    for (size_t i = 0; i < self->counts.count; i++)
        write_stack(self, self->stacks.list.at[i], self->counts.at[i].sums);
    return FR_OK;
}

fr_status fr_write_diff_folded(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_diff *diff = report->comparison->chosen;
    folding self = {out, report};
    double totals[2];
    for (int side = 0; side < 2; side++) {
        self.factors[side] = 1.0 / diff->sides[side].runs;
        totals[side] = (double)fr_profile_total(report->profile,
                                                (fr_selection){diff->metric, (fr_side)side, true}, NULL);
    }
    if (report->compare->normalize && totals[FR_SIDE_BASE] > 0)
        self.factors[FR_SIDE_BASE] = totals[FR_SIDE_HEAD] * self.factors[FR_SIDE_HEAD] / totals[FR_SIDE_BASE];
    fr_status status = write_stacks(&self, arena);
    fr_strings_free(&self.stacks);
    fr_free(self.counts.at);
    fr_buffer_free(&self.stripped);
    return status == FR_OK ? out->status : status;
}
