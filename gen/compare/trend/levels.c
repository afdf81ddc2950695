#include "compare/trend/levels.h"

#include "base/sort.h"
#include "compare/noise/series.h"

#include <math.h>

enum {
    SHORTEST_LEVEL = 2, /* one odd point is no step */
    /* Points that are this far out are left out of the tests, if no more than one in RARE_POINTS is. */
    FAR_DEVIATIONS = 6,
    RARE_POINTS = 20
};
/* As a part of the total: the least noise that is assumed, even of exact figures. */
static const double least_noise = 0.0005;

static fr_status find_median(double *out, fr_arena *arena, const double *values, uint32_t count)
{
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, arena, count, fr_compare_doubles, values));
    *out = count > 0 ? (values[order[(count - 1) / 2]] + values[order[count / 2]]) / 2 : 0;
    return FR_OK;
}

/* From the differences between neighbours, of which steps and odd points spoil only a few. */
static fr_status find_deviation(fr_level_fit *self)
{
    double *jumps = NULL;
    double slope = 0;
    double jump = 0;
    uint32_t count = self->count - 1;
    FR_TRY(FR_ARENA_NEW(&self->arena, jumps, self->count));
    for (uint32_t i = 0; i < count; i++)
        jumps[i] = self->roots[i + 1] - self->roots[i];
    FR_TRY(find_median(&slope, &self->arena, jumps, count));
    for (uint32_t i = 0; i < count; i++)
        jumps[i] = fabs(jumps[i] - slope);
    FR_TRY(find_median(&jump, &self->arena, jumps, count));
    double highest = 0;
    for (uint32_t i = 0; i < self->count; i++)
        highest = FR_MAX(highest, self->roots[i]);
    /* The median difference of two normal values is 0.954 deviations. */
    double seen = jump / 0.954;
    double least = FR_MAX(sqrt(self->work->sample), least_noise * self->work->total / highest) / 2;
    self->deviation = FR_MAX(seen, least);
    return FR_OK;
}

static void draw_in_odd_points(fr_level_fit *self)
{
    double *roots = self->roots;
    for (uint32_t i = 1; i + 1 < self->count; i++) {
        double low = FR_MIN(roots[i - 1], roots[i + 1]);
        double high = FR_MAX(roots[i - 1], roots[i + 1]);
        double nearest = FR_MIN(FR_MAX(roots[i], low), high);
        if (fabs(roots[i] - nearest) > FR_ODD_DEVIATIONS * self->deviation)
            roots[i] = nearest;
    }
    /* An end has one neighbour, and may lie on a slope. */
    for (int end = 0; end < 2 && self->count > 2; end++) {
        double *outer = end ? &roots[self->count - 1] : roots;
        ptrdiff_t inwards = end ? -1 : 1;
        double slope = fabs(outer[inwards] - outer[2 * inwards]);
        if (fabs(*outer - outer[inwards]) > FR_ODD_DEVIATIONS * self->deviation + slope)
            *outer = outer[inwards];
    }
    for (uint32_t i = 0; i < self->count; i++) {
        self->costs[i] = roots[i] * roots[i] - self->offset;
        if (self->series->self) {
            double spike = fabs(self->series->values[self->work->points[i]] - self->costs[i]);
            self->work->spikes[i] = FR_MAX(self->work->spikes[i], spike);
        }
        self->root_sums[i + 1] = self->root_sums[i] + roots[i] - roots[0];
        self->cost_sums[i + 1] = self->cost_sums[i] + self->costs[i];
        self->moment_sums[i + 1] = self->moment_sums[i] + self->costs[i] * i;
    }
}

static bool is_far_out(const fr_level_fit *self, uint32_t place)
{
    double root = sqrt(self->series->values[self->work->points[place]] + self->offset);
    return fabs(root - self->roots[place]) > FAR_DEVIATIONS * self->deviation;
}

static fr_status leave_out_rare_points(fr_level_fit *self)
{
    uint32_t count = 0;
    for (uint32_t place = 0; place < self->count; place++)
        count += is_far_out(self, place);
    if (count == 0 || count > FR_MAX(self->count / RARE_POINTS, 1))
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&self->work->trend->arena, self->left_out, self->count));
    for (uint32_t place = 0; place < self->count; place++)
        self->left_out[place] = is_far_out(self, place);
    return FR_OK;
}

static double border_gain(const fr_level_fit *self, uint32_t start, uint32_t border, uint32_t end)
{
    const double *sums = self->root_sums;
    return (fr_level_gain(sums, start, border) + fr_level_gain(sums, border, end) -
            fr_level_gain(sums, start, end)) /
           (self->deviation * self->deviation);
}

static fr_status fit_levels(fr_level_fit *self)
{
    double *best = NULL;
    uint32_t *last_start = NULL;
    FR_TRY(FR_ARENA_NEW(&self->arena, best, self->count + 1));
    FR_TRY(FR_ARENA_NEW(&self->arena, last_start, self->count + 1));
    double price = self->price * self->deviation * self->deviation;
    for (uint32_t end = 1; end <= self->count; end++) {
        best[end] = -INFINITY;
        for (uint32_t start = end - FR_MIN(end, FR_LONGEST_PIECE); start + SHORTEST_LEVEL <= end; start++) {
            double gain = best[start] + fr_level_gain(self->root_sums, start, end) - price;
            if (gain > best[end]) {
                best[end] = gain;
                last_start[end] = start;
            }
        }
    }
    /* From the end back, leaving out the borders that only the length of a piece called for. */
    uint32_t *first = self->starts + self->count;
    *first = self->count;
    for (uint32_t border = last_start[self->count]; border > 0; border = last_start[border]) {
        if (border_gain(self, last_start[border], border, *first) >= self->price)
            *--first = border;
    }
    *--first = 0;
    self->level_count = (uint32_t)(self->starts + self->count - first);
    self->starts = first;
    return FR_OK;
}

fr_status fr_fit_levels(fr_level_fit *self)
{
    FR_TRY(FR_ARENA_NEW(&self->arena, self->costs, self->count));
    FR_TRY(FR_ARENA_NEW(&self->arena, self->roots, self->count));
    FR_TRY(FR_ARENA_NEW(&self->arena, self->cost_sums, self->count + 1));
    FR_TRY(FR_ARENA_NEW(&self->arena, self->moment_sums, self->count + 1));
    FR_TRY(FR_ARENA_NEW(&self->arena, self->root_sums, self->count + 1));
    FR_TRY(FR_ARENA_NEW(&self->arena, self->starts, self->count + 1));
    for (uint32_t i = 0; i < self->count; i++)
        self->roots[i] = sqrt(self->series->values[self->work->points[i]] + self->offset);
    FR_TRY(find_deviation(self));
    draw_in_odd_points(self);
    FR_TRY(leave_out_rare_points(self));
    return fit_levels(self);
}
