#include "profile/builder.h"

#include "base/limits.h"
#include "base/parallel.h"

/* Below this, starting a thread costs more than it saves. */
enum { PARALLEL_FROM_NODES = 20000 };

typedef struct {
    fr_profile *profile;
    fr_arena scratch;
    uint32_t *sizes;
    fr_new_numbers numbers;
    uint32_t jobs;
} finishing;

/* In both of these, the two halves touch different parts of the profile. */
static fr_status order_half(void *context, size_t half)
{
    finishing *work = context;
    if (half == 0)
        return fr_order_rows(work->profile, &work->numbers);
    FR_TRY(fr_order_bins(work->profile, &work->numbers));
    return fr_tree_order(work->profile, work->sizes, work->numbers.node, work->numbers.frame);
}

static fr_status finish_half(void *context, size_t half)
{
    finishing *work = context;
    fr_profile *profile = work->profile;
    if (half == 1)
        return fr_derive_functions(profile);
    FR_TRY(fr_tree_number(&work->numbers.node, &work->scratch, profile, work->sizes, work->numbers.frame));
    FR_TRY(fr_order_context(profile, &work->scratch, &work->numbers));
    return fr_parallel_for(work->jobs, 2, order_half, work);
}

static fr_status label_metrics(fr_profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        fr_metric *metric = &profile->metrics.at[i];
        metric->label = fr_profile_string(profile, metric->name);
        size_t namesakes = 0;
        for (size_t other = 0; other < profile->metrics.count; other++)
            namesakes += profile->metrics.at[other].name == metric->name;
        if (namesakes == 1)
            continue;
        fr_buffer label = {0};
        fr_buffer_printf(&label, "%s (%s)", metric->label.at, fr_profile_string(profile, metric->unit).at);
        FR_TRY(fr_arena_keep(&profile->arena, &metric->label, &label));
    }
    return FR_OK;
}

static fr_status finish(finishing *work)
{
    fr_profile *profile = work->profile;
    if (profile->builder->rounded)
        FR_TRY(fr_profile_add_message(
            profile, FR_WARNING, FR_STR(""), 0,
            FR_STR("fractions of weights were rounded so that their sum fits in 64 bits")));
    fr_index_free(&profile->builder->children);
    fr_index_free(&profile->builder->rows);
    FR_TRY(fr_tree_measure(&work->sizes, &work->numbers.frame, &work->scratch, profile));
    FR_TRY(fr_order_names(work->numbers.frame, &work->scratch, profile));
    FR_TRY(fr_parallel_for(work->jobs, 2, finish_half, work));
    if (profile->max_depth > FR_MAX_STACK_DEPTH)
        return fr_over_limit(profile, FR_TOO_DEEP);
    FR_TRY(label_metrics(profile));
    FR_TRY(fr_derive_idle(profile, &work->scratch));
    FR_TRY(fr_derive_periods(profile, &work->scratch));
    return fr_derive_advice(profile);
}

fr_status fr_profile_finish(fr_profile *profile, uint32_t jobs)
{
    finishing work = {.profile = profile, .jobs = profile->nodes.count < PARALLEL_FROM_NODES ? 1 : jobs};
    fr_status status = finish(&work);
    fr_arena_free(&work.scratch);
    fr_builder_free(profile->builder);
    profile->builder = NULL;
    return status;
}
