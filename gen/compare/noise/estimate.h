/* The one noise estimate: how far does a cost stray between runs of the same code?
 *
 * A run's cost strays for two reasons. Samples are counted by chance, which is known. And the run itself is
 * faster or slower in that code, by a part of the cost that is not known. That part starts from a prior, and
 * every group of runs of one code moves it, up or down. What remains unsure about it widens the result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A cost in one run. All readings of a question are on one scale. */
typedef struct {
    double cost;
    double sample; /* what one sample adds to it; 0 for an exact figure */
    double bursts; /* variance that it has beyond counting, as its time slices show; or 0 */
} fr_reading;

/* Runs of one code. */
typedef struct {
    const fr_reading *at;
    size_t count;
} fr_readings;

/* What is assumed before any run is seen: a cost usually strays by `stray` times (cost + `floor`). */
typedef struct {
    double stray, floor;
} fr_prior;

typedef struct {
    fr_readings base, head; /* neither is empty */
    bool paired;            /* base.at[i] and head.at[i] met the same conditions */
    /* Further groups, as the levels of a history. They show the noise, and are on neither side. */
    const fr_readings *others;
    size_t other_count;
    fr_prior prior;
    double bias; /* how far the sides differ however many runs there are, as a part of the cost */
} fr_noise_question;

enum { FR_NOISE_CASES = 48 };

/* How head's mean differs from base's if the code is the same: a mix of normal distributions. */
typedef struct {
    double base, head; /* the means */
    double weight[FR_NOISE_CASES], deviation[FR_NOISE_CASES];
    size_t count;
} fr_noise;

void fr_estimate_noise(fr_noise *out, const fr_noise_question *question);
/* The chance that noise alone makes the sides differ by `size` or more, either way. */
double fr_noise_chance(const fr_noise *noise, double size);
/* The size that noise passes with this chance. 0.05 gives half of the 95% interval. */
double fr_noise_margin(const fr_noise *noise, double chance);

/* The variance of head - base that comes from counting. One sample adds `*_step` to a side. */
double fr_count_variance(double base, double base_step, double head, double head_step);
