/* Bayes' rule over a grid. Each case is one answer to "how far do runs stray?", and weighs as much as the
 * prior and the runs together make it likely. */
#include "compare/noise/estimate.h"

#include <math.h>

/* The strays that are tried, in steps of a quarter of a doubling around the prior's. */
enum { STRAYS_BELOW = 12, STEPS_TO_DOUBLE = 4 };
/* How far a function's stray lies from the usual one: the deviation of its logarithm. */
static const double PRIOR_WIDTH = 0.8;
/* A run may take a turn that no other took, and then only the prior tells how far it strays. For a side's
 * only run, the odds of that are this against the number of runs seen. Of several, two must take it the same
 * way. Pairs take turns together. */
static const double NEW_TURN = 6;
/* In the logarithm of the likelihood: how much better a case must fit to be plainly better. */
static const double PLAINLY = 1;
/* A case that weighs less than this cannot decide a test. */
static const double NEGLIGIBLE = 1e-9;

static double weight_of(const fr_reading *run)
{
    return run->sample > 0 ? 1 / run->sample : 1;
}

/* Runs count by their number of samples. */
static double mean_of(fr_readings runs)
{
    double sum = 0;
    double weight = 0;
    for (size_t i = 0; i < runs.count; i++) {
        sum += (runs.at[i].cost - runs.at[0].cost) * weight_of(&runs.at[i]);
        weight += weight_of(&runs.at[i]);
    }
    return runs.at[0].cost + sum / weight;
}

static double deviance_term(double seen, double expected)
{
    return seen > 0 ? 2 * seen * log(seen / expected) : 0;
}

double fr_count_variance(double base, double base_step, double head, double head_step)
{
    if (base_step <= 0 || head_step <= 0)
        return 0;
    double count = base / base_step + head / head_step;
    double pooled = count * base_step * head_step;
    /* That is too hopeful about a few samples from much the shorter capture; the likelihood ratio is not. */
    double expected = count * head_step / (base_step + head_step);
    double deviance =
        deviance_term(base / base_step, expected) + deviance_term(head / head_step, count - expected);
    return deviance > 1 ? fmax(pooled, (head - base) * (head - base) / deviance) : pooled;
}

/* The variance of some figure, in parts: in a case it is known + size * stray^2. */
typedef struct {
    double known, size;
} variance_parts;

/* What a group of runs comes to. */
typedef struct {
    double mean;
    double step, bursts, share; /* of the mean: what a sample adds, its bursts, its part of a run's stray */
    double freedom, squares;    /* of the runs around the mean */
    variance_parts run;         /* of one run */
} group;

static group sum_group(fr_readings runs, double floor)
{
    group out = {.mean = mean_of(runs), .freedom = (double)runs.count - 1};
    double weight = 0;
    for (size_t i = 0; i < runs.count; i++)
        weight += weight_of(&runs.at[i]);
    for (size_t i = 0; i < runs.count; i++) {
        const fr_reading *run = &runs.at[i];
        double part = weight_of(run) / weight;
        out.step += part * part * run->sample;
        out.bursts += part * part * run->bursts;
        out.share += part * part;
        out.squares += part * (double)runs.count * pow(run->cost - out.mean, 2);
    }
    double count = (double)runs.count;
    out.run = (variance_parts){(out.mean * out.step + out.bursts) * count, pow(out.mean + floor, 2)};
    return out;
}

/* What both runs of a pair met cancels in their difference, so only the differences tell the noise. */
static group sum_pairs(const fr_noise_question *question, const group *base, const group *head)
{
    group out = {.mean = base->mean + head->mean, .freedom = base->freedom};
    double shift = 0;
    size_t count = question->base.count;
    for (size_t i = 0; i < count; i++)
        shift += (question->head.at[i].cost - question->base.at[i].cost) / (double)count;
    for (size_t i = 0; i < count; i++)
        out.squares += pow(question->head.at[i].cost - question->base.at[i].cost - shift, 2);
    out.run = (variance_parts){base->run.known + head->run.known, base->run.size + head->run.size};
    return out;
}

static double variance_in(size_t index, variance_parts parts, const double *strays)
{
    return parts.known + parts.size * strays[index] * strays[index];
}

typedef struct {
    double strays[FR_NOISE_CASES];
    double log_fit[FR_NOISE_CASES]; /* how likely each case makes the runs */
    double freedom, squares;        /* of all groups */
} belief;

static void learn(belief *self, group runs)
{
    if (runs.freedom < 1 || runs.mean <= 0)
        return;
    self->freedom += runs.freedom;
    self->squares += runs.squares;
    for (size_t i = 0; i < FR_NOISE_CASES; i++) {
        double variance = variance_in(i, runs.run, self->strays);
        if (variance > 0)
            self->log_fit[i] -= (runs.freedom * log(variance) + runs.squares / variance) / 2;
    }
}

static double log_prior(size_t index, size_t centre)
{
    double steps = (double)index - (double)centre;
    return -pow(steps * M_LN2 / STEPS_TO_DOUBLE / PRIOR_WIDTH, 2) / 2;
}

/* Runs that plainly stray more than the prior says are not pulled back to it. */
static size_t prior_centre(const belief *self)
{
    double best = -INFINITY;
    for (size_t i = 0; i < FR_NOISE_CASES; i++)
        best = fmax(best, self->log_fit[i]);
    size_t centre = STRAYS_BELOW;
    while (centre + 1 < FR_NOISE_CASES && self->log_fit[centre] < best - PLAINLY &&
           self->log_fit[centre + 1] > self->log_fit[centre])
        centre++;
    return centre;
}

/* `unlearnt` is the part of the weight that stays with the prior. */
static void weigh_cases(fr_noise *out, const belief *self, variance_parts difference, double unlearnt)
{
    size_t centre = prior_centre(self);
    double learnt[FR_NOISE_CASES];
    double assumed[FR_NOISE_CASES];
    double most = -INFINITY;
    double learnt_sum = 0;
    double assumed_sum = 0;
    for (size_t i = 0; i < FR_NOISE_CASES; i++)
        most = fmax(most, self->log_fit[i] + log_prior(i, centre));
    for (size_t i = 0; i < FR_NOISE_CASES; i++) {
        learnt[i] = exp(self->log_fit[i] + log_prior(i, centre) - most);
        learnt_sum += learnt[i];
        assumed[i] = exp(log_prior(i, STRAYS_BELOW));
        assumed_sum += assumed[i];
    }
    for (size_t i = 0; i < FR_NOISE_CASES; i++) {
        double weight = (1 - unlearnt) * learnt[i] / learnt_sum + unlearnt * assumed[i] / assumed_sum;
        if (weight < NEGLIGIBLE)
            continue;
        out->weight[out->count] = weight;
        out->deviation[out->count++] = sqrt(variance_in(i, difference, self->strays));
    }
}

void fr_estimate_noise(fr_noise *out, const fr_noise_question *question)
{
    double floor = question->prior.floor;
    belief self = {0};
    for (size_t i = 0; i < FR_NOISE_CASES; i++) {
        double away = ((double)i - STRAYS_BELOW) * M_LN2 / STEPS_TO_DOUBLE;
        self.strays[i] = question->prior.stray * exp(away);
    }
    group base = sum_group(question->base, floor);
    group head = sum_group(question->head, floor);
    if (question->paired) {
        learn(&self, sum_pairs(question, &base, &head));
    } else {
        learn(&self, base);
        learn(&self, head);
    }
    for (size_t i = 0; i < question->other_count; i++)
        learn(&self, sum_group(question->others[i], floor));

    variance_parts difference = {
        .known = fr_count_variance(base.mean, base.step, head.mean, head.step) + base.bursts + head.bursts +
                 pow(question->bias, 2) * base.mean * head.mean,
        .size = (base.mean + floor) * (head.mean + floor) * (base.share + head.share)};
    /* An exact figure that repeats itself does not stray at all. */
    if (base.step + head.step == 0 && self.freedom > 0 && self.squares == 0)
        difference.size = 0;
    out->base = base.mean;
    out->head = head.mean;
    out->count = 0;
    double unlearnt = NEW_TURN / (NEW_TURN + self.freedom);
    if (question->head.count > 1 && question->base.count > 1 && self.freedom > 0)
        unlearnt = question->paired ? 0 : unlearnt * unlearnt / 2;
    weigh_cases(out, &self, difference, unlearnt);
}

double fr_noise_chance(const fr_noise *noise, double size)
{
    double chance = 0;
    if (size <= 0)
        return 1;
    for (size_t i = 0; i < noise->count; i++) {
        if (noise->deviation[i] > 0)
            chance += noise->weight[i] * erfc(size / noise->deviation[i] / M_SQRT2);
    }
    return chance;
}

double fr_noise_margin(const fr_noise *noise, double chance)
{
    double low = 0;
    double high = 0;
    for (size_t i = 0; i < noise->count; i++)
        high += noise->weight[i] * noise->deviation[i];
    while (high > 0 && fr_noise_chance(noise, high) > chance) {
        low = high;
        high *= 2;
    }
    for (int step = 0; step < 12; step++) {
        double middle = (low + high) / 2;
        *(fr_noise_chance(noise, middle) > chance ? &low : &high) = middle;
    }
    return high;
}
