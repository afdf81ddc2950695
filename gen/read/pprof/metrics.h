/* Turns pprof's sample types into metrics, and works out how many samples a value stands for. pprof stores
 * estimates, while the diff's noise test needs the counts behind them. */
#pragma once

#include "read/pprof/tables.h"

typedef enum {
    FR_COUNT_UNKNOWN,
    FR_COUNT_IN_COLUMN, /* the value in column `partner` */
    FR_COUNT_BY_PERIOD,
    FR_COUNT_ONE_EACH, /* each record is one sample */
    FR_COUNT_OF_HEAP   /* from the objects in column `partner` and the bytes in the next */
} fr_count_rule;

typedef struct {
    fr_metric_text text;
    uint32_t metric, freed_metric; /* the second takes the negative values of a change */
    uint32_t scale;
    fr_count_rule rule;
    size_t partner;
    uint64_t step; /* what one sample adds to the value that is counted */
    bool of_heap, has_negatives;
    uint64_t divisor, value_count; /* of its values above 0 */
} fr_pprof_column;

/* *out gets an entry for each sample type, from the reader's arena. The metrics are not yet added. */
fr_status fr_pprof_columns(const fr_pprof *file, fr_pprof_column **out);
/* Whether some column's counts depend on how the writer keeps its records. */
bool fr_pprof_lacks_counts(const fr_pprof *file, const fr_pprof_column *columns);
/* Corrects the rules by what the values show, once each column's `divisor` and `value_count` are set. */
void fr_pprof_revise_counts(const fr_pprof *file, fr_pprof_column *columns, bool records_are_samples);
/* `values` are all of one sample's, and `value` is the magnitude of this column's. */
uint64_t fr_pprof_count(const fr_pprof_column *column, const uint64_t *values, uint64_t value);

/* Values are signed. */
static inline uint64_t fr_pprof_magnitude(uint64_t value)
{
    return value > INT64_MAX ? -value : value;
}
