#include "compare/costs/ratio.h"

#include "base/sort.h"

enum { FULL_VOTE = 400 }; /* samples, beyond which a part's vote grows no more */
/* A vote is near a ratio within so many deviations of counting and of this stray. */
static const double NEAR = 2.5;
static const double USUAL_STRAY = 0.05;
/* The part of the votes that makes a second ratio believable, beside half a vote for chance. */
static const double MINORITY = 0.1;

typedef struct {
    double log_ratio, variance, weight;
} vote;

typedef struct {
    vote *at;
    size_t count;
    uint32_t *order;
} votes;

static int compare_votes(const void *context, uint32_t a, uint32_t b)
{
    const vote *all = context;
    return FR_ORDER(all[a].log_ratio, all[b].log_ratio);
}

/* One more vote, a little lighter than the average, goes to a ratio of 1. It decides when few disagree. */
static fr_status find_median(double *out, const votes *all)
{
    double weight = 0;
    for (size_t i = 0; i < all->count; i++)
        weight += all->at[i].weight;
    all->at[all->count] = (vote){.weight = 0.9 * weight / (double)all->count};
    double left = (weight + all->at[all->count].weight) / 2;
    for (uint32_t i = 0; i <= all->count; i++)
        all->order[i] = i;
    FR_TRY(fr_sort_ids(all->order, all->count + 1, compare_votes, all->at));
    for (size_t i = 0; i <= all->count && left > 0; i++) {
        *out = all->at[all->order[i]].log_ratio;
        left -= all->at[all->order[i]].weight;
    }
    return FR_OK;
}

static double deviations_off(const vote *one, double centre)
{
    return fabs(one->log_ratio - centre) / sqrt(one->variance + USUAL_STRAY * USUAL_STRAY);
}

/* The mean of the votes near `centre`, which is steadier than their median. */
static double refine(double *deviation, const votes *all, double centre)
{
    double sum = 0;
    double weight = 0;
    double counting = 0;
    for (const vote *one = all->at; one < all->at + all->count; one++) {
        double variance = one->variance + USUAL_STRAY * USUAL_STRAY;
        if (deviations_off(one, centre) < NEAR) {
            sum += one->log_ratio / variance;
            weight += 1 / variance;
            counting += (one->variance + pow(one->log_ratio - centre, 2)) / 2 / (variance * variance);
        }
    }
    *deviation = weight > 0 ? sqrt(counting) / weight : 0;
    return weight > 0 ? sum / weight : centre;
}

/* Parts that are far from the common ratio only because it is far from 1 may be the ones that stayed. */
static double find_other(const votes *all, double centre)
{
    double sum = 0;
    double count = 0;
    for (const vote *one = all->at; one < all->at + all->count; one++) {
        if (deviations_off(one, centre) > NEAR && fabs(one->log_ratio) < fabs(centre) / 2) {
            sum += one->log_ratio;
            count++;
        }
    }
    return count - 0.5 >= MINORITY * (double)all->count ? exp(sum / count) : 0;
}

static fr_status count_votes(fr_ratio *out, votes *all, fr_part_costs from, fr_part_costs to, size_t count)
{
    double costs = 0;
    double largest = 0;
    FR_TRY(FR_NEW(all->at, count + 1));
    FR_TRY(FR_NEW(all->order, count + 1));
    for (size_t i = 0; i < count; i++) {
        if (from.costs[i] <= 0 || to.costs[i] <= 0)
            continue;
        double variance = from.step / from.costs[i] + to.step / to.costs[i];
        double weight = sqrt(1 / FR_MAX(variance, 2.0 / FULL_VOTE));
        all->at[all->count++] = (vote){log(to.costs[i]) - log(from.costs[i]), variance, weight};
        costs += weight;
        largest = fmax(largest, weight);
    }
    double centre = 0;
    *out = (fr_ratio){.lone = largest > (1 - 2 * MINORITY) * costs};
    if (all->count > 0)
        FR_TRY(find_median(&centre, all));
    centre = refine(&out->deviation, all, refine(&out->deviation, all, centre));
    out->ratio = exp(centre);
    out->other = find_other(all, centre);
    return FR_OK;
}

fr_status fr_common_ratio(fr_ratio *out, fr_part_costs from, fr_part_costs to, size_t count)
{
    votes all = {0};
    fr_status status = count_votes(out, &all, from, to, count);
    fr_free(all.at);
    fr_free(all.order);
    return status;
}
