#include "compare/costs/ratio.h"

#include "base/sort.h"

enum { FULL_WEIGHT = 400 }; /* samples, beyond which a part weighs no more */
/* A part is near a ratio within so many deviations of counting and of the usual stray. */
static const double NEAR = 2.5;
static const double LARGEST_SPREAD = 0.15; /* any more is a change in many parts */
/* This share of a normal distribution lies beyond one deviation, on each side. A few parts more are chance.
 */
static const double BEYOND_ONE = 0.16;
static const double CHANCE_PARTS = 1.5;
/* The share of the parts that makes a second ratio believable, beside half a part for chance. */
static const double MINORITY = 0.1;
/* So do a few parts that cost just what they did, as beside a main loop, if the rest changed by more than a
 * busy machine explains. */
enum { UNCHANGED_PARTS = 2 };
static const double BUSY_MACHINE = 1.5;

typedef struct {
    double log_ratio, variance, weight;
} part_ratio;

typedef struct {
    part_ratio *at;
    size_t count;
    uint32_t *order;
} part_ratios;

static int compare_ratios(const void *context, uint32_t a, uint32_t b)
{
    const part_ratio *all = context;
    return FR_ORDER(all[a].log_ratio, all[b].log_ratio);
}

/* A ratio of 1 counts as one more part, a little lighter than the average. It decides when few disagree. */
static double find_median(const part_ratios *all)
{
    double median = 0;
    double weight = 0;
    for (size_t i = 0; i < all->count; i++)
        weight += all->at[i].weight;
    all->at[all->count] = (part_ratio){.weight = 0.9 * weight / (double)all->count};
    double left = (weight + all->at[all->count].weight) / 2;
    for (uint32_t i = 0; i <= all->count; i++)
        all->order[i] = i;
    fr_sort_ids(all->order, all->count + 1, compare_ratios, all->at);
    for (size_t i = 0; i <= all->count && left > 0; i++) {
        median = all->at[all->order[i]].log_ratio;
        left -= all->at[all->order[i]].weight;
    }
    return median;
}

static double deviations_off(const part_ratio *one, double centre)
{
    return fabs(one->log_ratio - centre) / sqrt(one->variance + FR_USUAL_STRAY * FR_USUAL_STRAY);
}

/* The mean of the ratios near `centre`, which is steadier than their median. */
static double refine(double *deviation, const part_ratios *all, double centre)
{
    double sum = 0;
    double weight = 0;
    double counting = 0;
    for (const part_ratio *one = all->at; one < all->at + all->count; one++) {
        double variance = one->variance + FR_USUAL_STRAY * FR_USUAL_STRAY;
        if (deviations_off(one, centre) < NEAR) {
            sum += one->log_ratio / variance;
            weight += 1 / variance;
            counting += (one->variance + pow(one->log_ratio - centre, 2)) / 2 / (variance * variance);
        }
    }
    *deviation = weight > 0 ? sqrt(counting) / weight : 0;
    return weight > 0 ? sum / weight : centre;
}

/* The smallest relative spread that, with counting noise, leaves no more parts beyond one deviation than is
 * usual. That needs to hold on one side only, as real changes mostly go one way. */
static double find_spread(const part_ratios *all, double centre)
{
    double low = 0;
    double high = LARGEST_SPREAD;
    for (int step = 0; step < 10; step++) {
        double spread = (low + high) / 2;
        double beyond[2] = {0, 0};
        for (const part_ratio *one = all->at; one < all->at + all->count; one++)
            beyond[one->log_ratio > centre] +=
                pow(one->log_ratio - centre, 2) > one->variance + spread * spread;
        *(fmin(beyond[0], beyond[1]) <= BEYOND_ONE * (double)all->count + CHANCE_PARTS ? &high : &low) =
            spread;
    }
    return low;
}

/* Parts that are far from the common ratio only because it is far from 1 may be the ones that stayed. */
static double find_other(const part_ratios *all, double centre)
{
    double sum = 0;
    double count = 0;
    size_t unchanged = 0;
    for (const part_ratio *one = all->at; one < all->at + all->count; one++) {
        if (deviations_off(one, centre) > NEAR && fabs(one->log_ratio) < fabs(centre) / 2) {
            sum += one->log_ratio;
            count++;
            unchanged += deviations_off(one, 0) < FR_NOTABLE_DEVIATIONS && fabs(centre) > log(BUSY_MACHINE);
        }
    }
    return count - 0.5 >= MINORITY * (double)all->count || unchanged >= UNCHANGED_PARTS ? exp(sum / count)
                                                                                        : 0;
}

static fr_status find_ratio(fr_ratio *out, part_ratios *all, fr_part_costs from, fr_part_costs to,
                            size_t count)
{
    double costs = 0;
    double largest = 0;
    FR_TRY(FR_NEW(all->at, count + 1));
    FR_TRY(FR_NEW(all->order, count + 1));
    for (size_t i = 0; i < count; i++) {
        if (from.costs[i] <= 0 || to.costs[i] <= 0)
            continue;
        double variance = from.step / from.costs[i] + to.step / to.costs[i];
        double weight = sqrt(1 / FR_MAX(variance, 2.0 / FULL_WEIGHT));
        all->at[all->count++] = (part_ratio){log(to.costs[i]) - log(from.costs[i]), variance, weight};
        costs += weight;
        largest = fmax(largest, weight);
    }
    double centre = all->count > 0 ? find_median(all) : 0;
    *out = (fr_ratio){.lone = largest > (1 - 2 * MINORITY) * costs};
    centre = refine(&out->deviation, all, refine(&out->deviation, all, centre));
    out->ratio = exp(centre);
    out->spread = find_spread(all, centre);
    out->other = find_other(all, centre);
    return FR_OK;
}

fr_status fr_common_ratio(fr_ratio *out, fr_part_costs from, fr_part_costs to, size_t count)
{
    part_ratios all = {0};
    fr_status status = find_ratio(out, &all, from, to, count);
    fr_free(all.at);
    fr_free(all.order);
    return status;
}
