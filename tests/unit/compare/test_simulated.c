/* Seeded simulations: random programs are sampled with known noise and known changes, and the verdicts are
 * counted. Each test prints its rate. */
#include "support.h"

#include "compare/compare.h"
#include "profile/build.h"

#include <math.h>
#include <stdio.h>

enum { FUNCTIONS = 60, SLICES = 16, TRIALS = 300, FEW_TRIALS = 100 };

typedef struct {
    double samples;     /* in one run of base */
    double head_length; /* against base; 0 for the same */
    uint32_t runs;      /* a side; 0 for one */
    double stray;       /* how far each function's cost strays in a run, relative to that cost */
    double machine;     /* the same for all functions together */
    double bursts;      /* the part of the functions whose samples come twenty at a time */
    double idle;        /* idle samples for each busy one */
    double change;      /* in the culprit, as a part of the total */
    double even_change; /* in every function */
    double jumpy;       /* how far the largest function strays, in place of `stray` */
    double sleep;       /* in head, as a part of the processor time */
    double unsampled;   /* processor time without samples, as a part of the sampled */
    double cores;       /* that base keeps busy, while what head adds takes one; 0 for one */
    double alarm_share;
    uint32_t history; /* earlier runs */
    uint32_t
        merged_at; /* from this earlier run on, and in base, the culprit has `merged` more; 0 for never */
    double merged;
    double odd_base; /* what the culprit has more in base alone */
    bool paired;     /* both sides of a round meet the same machine, and are timed */
    bool jit, same_runs, swapped;
} scenario;

typedef struct {
    uint64_t random;
    uint32_t caller[FUNCTIONS]; /* function 0 has none */
    double share[FUNCTIONS];
    uint32_t culprit;
    double extra; /* in the culprit, in the run at hand */
    double speed; /* of the machine, likewise */
} program;

static double uniform(uint64_t *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(uint64_t *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static uint64_t poisson(uint64_t *random, double mean)
{
    if (mean > 100)
        return (uint64_t)llround(fmax(mean + sqrt(mean) * normal(random), 0));
    uint64_t count = 0;
    double left = mean + log(uniform(random));
    while (left > 0) {
        count++;
        left += log(uniform(random));
    }
    return count;
}

/* Costs follow Zipf's law, so the largest function has a fifth of the total and the culprit about 2%. */
static program make_program(uint64_t seed)
{
    program out = {.random = seed * 7919 + 1};
    double sum = 0;
    for (uint32_t i = 1; i < FUNCTIONS; i++) {
        out.caller[i] = random_below(&out.random, FR_MIN(i, 12));
        sum += 1.0 / (FUNCTIONS - i);
    }
    for (uint32_t i = 1; i < FUNCTIONS; i++)
        out.share[i] = 1.0 / (FUNCTIONS - i) / sum;
    out.culprit = FUNCTIONS - 8 - random_below(&out.random, 8);
    return out;
}

static uint32_t add_function(fr_profile *profile, uint32_t parent, const char *name, fr_kind kind)
{
    uint32_t frame = 0;
    uint32_t node = 0;
    fr_frame_text text = {.symbol = fr_str_of(name), .kind = kind};
    assert_ok(fr_profile_add_frame(profile, &frame, &text));
    assert_ok(fr_profile_add_node(profile, &node, parent, frame));
    return node;
}

static void add_samples(fr_profile *profile, fr_sample sample, uint64_t slice, uint64_t count)
{
    sample.count = sample.value.digits = count;
    sample.time_ns = slice << 27;
    assert_ok(fr_profile_add_sample(profile, &sample));
}

static void add_run(fr_profile *profile, program *code, const scenario *plan, bool changed)
{
    fr_sample sample = {0};
    uint32_t run = 0;
    uint32_t nodes[FUNCTIONS] = {0};
    assert_ok(fr_profile_add_metric(profile, &sample.metric,
                                    &(fr_metric_text){FR_STR("samples"), FR_STR("samples")}));
    assert_ok(fr_profile_add_run(profile, &run, changed != plan->swapped ? FR_SIDE_HEAD : FR_SIDE_BASE));
    assert_ok(fr_profile_add_thread(profile, &sample.thread, run, FR_NO_ID, FR_NO_ID, FR_STR("")));
    double per_slice = plan->samples / SLICES * code->speed;
    double cost = 0;
    if (changed)
        per_slice *= (plan->head_length > 0 ? plan->head_length : 1) * (1 + plan->even_change);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "f%u", i);
        sample.node = nodes[i] = add_function(profile, i ? nodes[code->caller[i]] : 0, name,
                                              plan->jit ? FR_KIND_JIT : FR_KIND_NATIVE);
        double share = code->share[i] + (i == code->culprit ? code->extra : 0);
        double stray = i == FUNCTIONS - 1 && plan->jumpy > 0 ? plan->jumpy : plan->stray;
        double mean = per_slice * share * exp(stray * normal(&code->random));
        cost += mean * SLICES;
        uint64_t burst = i % 10 < plan->bursts * 10 ? 20 : 1;
        for (uint64_t slice = 0; slice < SLICES; slice++)
            add_samples(profile, sample, slice, burst * poisson(&code->random, mean / (double)burst));
    }
    sample.node = add_function(profile, 0, "(idle)", FR_KIND_IDLE);
    for (uint64_t slice = 0; slice < SLICES; slice++)
        add_samples(profile, sample, slice, (uint64_t)(plan->idle * plan->samples / SLICES));
    if (plan->paired) {
        fr_run *timed = &profile->runs.at[run];
        timed->round = run / 2 + 1;
        double usual = plan->samples * code->speed;
        timed->cpu_ns =
            (uint64_t)(1e6 * (cost + plan->unsampled * usual) * exp(0.005 * normal(&code->random)));
        timed->elapsed_ns =
            timed->cpu_ns - (uint64_t)(1e6 * usual * (1 - 1 / fmax(plan->cores, 1))) +
            (uint64_t)(1e6 * plan->samples * (0.02 * uniform(&code->random) + changed * plan->sleep));
        if (plan->unsampled > 0)
            assert_ok(fr_profile_add_capture(profile,
                                             &(fr_capture_text){run, .duration_ns = (uint64_t)(1e6 * cost)}));
    }
}

typedef struct {
    fr_profile *profile;
    fr_history history;
    fr_comparison *comparison;
    const fr_diff *diff;
    uint32_t culprit;
} trial;

static void add_history(fr_history *history, program *code, const scenario *plan)
{
    assert_ok(fr_profile_new(&history->profile, false));
    for (uint32_t run = 0; run < plan->history; run++) {
        code->extra = plan->merged_at > 0 && run >= plan->merged_at ? plan->merged : 0;
        code->speed = exp(plan->machine * normal(&code->random));
        add_run(history->profile, code, plan, false);
        assert_ok(FR_PUSH(history->points, (fr_point){run, 1}));
    }
    assert_ok(fr_profile_finish(history->profile, 1));
}

static trial run_trial(const scenario *plan, uint64_t seed)
{
    program code = make_program(seed);
    trial out = {.culprit = code.culprit};
    fr_error error;
    assert_ok(fr_profile_new(&out.profile, false));
    for (uint32_t run = 0; run < FR_MAX(plan->runs, 1); run++) {
        uint64_t start = code.random;
        for (int changed = 0; changed < 2; changed++) {
            code.random = plan->same_runs ? start : code.random;
            code.speed = changed && plan->paired ? code.speed : exp(plan->machine * normal(&code.random));
            code.extra = plan->merged + (changed ? plan->change : plan->odd_base);
            add_run(out.profile, &code, plan, changed);
        }
    }
    assert_ok(fr_profile_finish(out.profile, 1));
    if (plan->history > 0)
        add_history(&out.history, &code, plan);
    fr_compare_options options = {.history = &out.history, .alarm_share = plan->alarm_share};
    assert_ok(fr_comparison_new(&out.comparison, out.profile, FR_NONE, &options, &error));
    out.diff = out.comparison->chosen;
    return out;
}

static void end_trial(trial *done)
{
    fr_comparison_free(done->comparison);
    fr_profile_free(done->profile);
    fr_profile_free(done->history.profile);
    fr_free(done->history.points.at);
}

typedef bool judge_fn(const trial *done, const scenario *plan);

static bool alarms(const trial *done, const scenario *plan)
{
    (void)plan;
    return done->diff->findings.count > 0;
}

static bool blames_culprit(const trial *done, const scenario *plan)
{
    char name[16];
    (void)snprintf(name, sizeof name, "f%u", done->culprit);
    const fr_finding *first = done->diff->findings.at;
    return done->diff->findings.count == 1 && first->delta * plan->change > 0 &&
           fr_str_is(fr_finding_name(done->comparison, first), name);
}

static bool blames_everything(const trial *done, const scenario *plan)
{
    (void)plan;
    return done->diff->verdict == FR_REGRESSION && done->diff->findings.at[0].function == FR_NONE;
}

static bool covers_change(const trial *done, const scenario *plan)
{
    const fr_finding *first = done->diff->findings.at;
    return done->diff->findings.count > 0 && first->low <= plan->change && plan->change <= first->high;
}

static double rate(const char *what, scenario plan, judge_fn *judge, uint32_t trials)
{
    uint32_t count = 0;
    for (uint32_t seed = 0; seed < trials; seed++) {
        trial done = run_trial(&plan, seed);
        count += judge(&done, &plan);
        end_trial(&done);
    }
    print_message("%3u of %u: %s\n", count, trials, what);
    return (double)count / trials;
}

TEST(false_alarms_are_rare)
{
    static const struct {
        const char *what;
        scenario plan;
    } cases[] = {
        {"alarms, counting noise alone", {6000}},
        {"alarms, 500 samples", {500}},
        {"alarms, busy machine", {6000, .stray = 0.03, .machine = 0.15}},
        {"alarms, every function jumpy", {50000, .stray = 0.07, .machine = 0.15}},
        {"alarms, a million samples", {1e6, .stray = 0.03, .machine = 0.15}},
        {"alarms, head 20 times shorter", {40000, .head_length = 0.05, .stray = 0.03}},
        {"alarms, JIT", {6000, .stray = 0.08, .machine = 0.15, .jit = true}},
        {"alarms, idle server with bursts", {6000, .stray = 0.03, .machine = 0.3, .bursts = 0.2, .idle = 19}},
        {"alarms, three runs a side", {6000, .runs = 3, .stray = 0.05, .machine = 0.1}},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++)
        assert_true(rate(cases[i].what, cases[i].plan, alarms, TRIALS) <= 0.02);
}

TEST(changes_are_found_and_blamed_once)
{
    scenario plan = {6000, .stray = 0.03, .machine = 0.15, .change = 0.05};
    assert_true(rate("found, 5%", plan, blames_culprit, FEW_TRIALS) >= 0.97);
    assert_true(rate("within the interval, 5%", plan, covers_change, TRIALS) >= 0.9);
    plan.change = 0.02;
    assert_true(rate("found, 2%", plan, blames_culprit, FEW_TRIALS) >= 0.85);
    plan.change = 0.6;
    assert_true(rate("found, 60%", plan, blames_culprit, FEW_TRIALS) >= 0.97);
}

TEST(more_samples_find_smaller_changes)
{
    scenario plan = {6000, .stray = 0.02, .machine = 0.1, .change = 0.009};
    assert_true(rate("found, 0.9% in 6,000 samples", plan, blames_culprit, FEW_TRIALS) <= 0.4);
    plan.samples = 100000;
    assert_true(rate("found, 0.9% in 100,000 samples", plan, blames_culprit, FEW_TRIALS) >= 0.9);
}

TEST(only_repeated_runs_show_an_even_slowdown)
{
    scenario plan = {6000, .stray = 0.02, .machine = 0.02, .even_change = 0.15};
    assert_true(rate("alarms, even 15% in one run", plan, alarms, FEW_TRIALS) <= 0.02);
    plan.runs = 5;
    assert_true(rate("found, even 15% in five runs", plan, blames_everything, FEW_TRIALS) >= 0.95);
}

TEST(evidence_moves_the_standard_both_ways)
{
    scenario quiet = {50000, .stray = 0.005, .machine = 0.1, .change = 0.01, .jit = true};
    double alone = rate("found, 1% in a quiet function", quiet, blames_culprit, FEW_TRIALS);
    quiet.history = 2;
    double with_two = rate("the same, with two earlier runs", quiet, blames_culprit, FEW_TRIALS);
    quiet.history = 20;
    assert_true(alone <= 0.3 && with_two > alone);
    assert_true(rate("the same, with twenty", quiet, blames_culprit, FEW_TRIALS) >= 0.75);

    scenario jumpy = {6000, .stray = 0.01, .machine = 0.1, .jumpy = 0.3};
    alone = rate("alarms, a jumpy function", jumpy, alarms, FEW_TRIALS);
    jumpy.history = 2;
    with_two = rate("the same, with two earlier runs", jumpy, alarms, FEW_TRIALS);
    jumpy.history = 20;
    assert_true(alone >= 0.2 && with_two < alone);
    assert_true(rate("the same, with twenty", jumpy, alarms, FEW_TRIALS) <= 0.03);
}

TEST(a_step_in_the_history_neither_blinds_nor_alarms)
{
    static const uint32_t places[] = {2, 6, 11, 12};
    for (size_t i = 0; i < FR_LENGTH(places); i++) {
        scenario plan = {6000,          .stray = 0.02,          .machine = 0.1,
                         .history = 12, .merged_at = places[i], .merged = 0.05};
        assert_true(rate("alarms, after a merged step", plan, alarms, FEW_TRIALS / 2) <= 0.02);
        plan.change = 0.05;
        assert_true(rate("found, 5% more in that function", plan, blames_culprit, FEW_TRIALS / 2) >= 0.9);
    }
}

TEST(an_odd_base_does_not_blame_head)
{
    scenario plan = {6000, .stray = 0.02, .machine = 0.1, .odd_base = -0.013};
    assert_true(rate("alarms, an odd base", plan, alarms, FEW_TRIALS) >= 0.5);
    plan.history = 9;
    assert_true(rate("the same, with its history", plan, alarms, FEW_TRIALS) <= 0.02);
}

TEST(a_finding_keeps_its_past)
{
    scenario plan = {100000, .machine = 0.2, .change = 0.1, .history = 6, .merged_at = 3, .merged = 0.05};
    trial done = run_trial(&plan, 1);
    const fr_finding *found = done.diff->findings.at;
    assert_int_equal(found->past_count, 6);
    for (size_t point = 0; point < 6; point++) {
        double lacks = point < 3 ? 0.05 / 1.05 : 0;
        assert_true(fabs((found->base - found->past[point]) / done.diff->base_total - lacks) < 0.005);
    }
    end_trial(&done);
}

static bool sizes_the_whole(const trial *done, const scenario *plan)
{
    const fr_finding *first = done->diff->findings.at;
    return done->diff->findings.count == 1 && first->function == FR_NONE &&
           first->whole == (plan->sleep > 0 ? FR_WHOLE_ELAPSED : FR_WHOLE_CPU) &&
           fabs(first->change / (plan->sleep + plan->even_change) - 1) < 0.25;
}

TEST(pairs_find_small_and_even_changes)
{
    scenario plan = {3000, .runs = 12, .stray = 0.02, .machine = 0.2, .paired = true};
    assert_true(rate("alarms, twelve pairs", plan, alarms, FEW_TRIALS) <= 0.02);
    plan.change = 0.01;
    assert_true(rate("found, 1% in twelve pairs", plan, blames_culprit, FEW_TRIALS) >= 0.95);
    plan.change = 0;
    plan.even_change = 0.05;
    assert_true(rate("found and sized, even 5%", plan, sizes_the_whole, FEW_TRIALS / 2) >= 0.95);
    plan.even_change = 0;
    plan.sleep = 0.08;
    assert_true(rate("found and sized, a sleep of 8%", plan, sizes_the_whole, FEW_TRIALS / 2) >= 0.95);
}

TEST(what_the_clock_counts_beside_the_samples_makes_no_second_finding)
{
    scenario plan = {3000,           .runs = 8,     .stray = 0.02, .machine = 0.05,
                     .paired = true, .change = 0.4, .unsampled = 1};
    assert_true(rate("found alone, with half the time unsampled", plan, blames_culprit, FEW_TRIALS / 5) >=
                0.9);
    plan.unsampled = 0;
    plan.cores = 2;
    assert_true(rate("found alone, in a program on two cores", plan, blames_culprit, FEW_TRIALS / 5) >= 0.9);
}

TEST(an_early_look_asks_for_more)
{
    scenario plan = {6000, .stray = 0.02, .change = 0.013};
    double usual = rate("found, 1.3%", plan, blames_culprit, FEW_TRIALS);
    plan.alarm_share = 0.01;
    assert_true(rate("the same, on an early look", plan, blames_culprit, FEW_TRIALS) < usual - 0.15);
}

TEST(hundreds_of_runs_see_more)
{
    scenario plan = {300, .runs = 300, .stray = 0.3, .machine = 0.2};
    assert_true(rate("alarms, 300 jumpy runs a side", plan, alarms, 3) == 0);
    plan.change = 0.009;
    assert_true(rate("found, 0.9% in them", plan, blames_culprit, 3) == 1);
}

TEST(a_capture_equals_itself)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        trial done = run_trial(
            &(scenario){6000, .runs = seed % 3, .stray = 0.3, .bursts = 0.5, .same_runs = true}, seed);
        assert_int_equal(done.diff->findings.count, 0);
        assert_true(done.diff->scale == 1);
        for (size_t row = 0; row < done.profile->rows.count; row++)
            assert_int_equal(done.comparison->marks[row], 0);
        end_trial(&done);
    }
}

TEST(swapping_the_sides_mirrors_the_finding)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        scenario plan = {6000, .runs = seed % 3, .stray = 0.02, .machine = 0.02, .change = 0.1};
        trial forward = run_trial(&plan, seed);
        plan.swapped = true;
        trial backward = run_trial(&plan, seed);
        assert_int_equal(forward.diff->verdict, FR_REGRESSION);
        assert_int_equal(backward.diff->verdict, FR_IMPROVEMENT);
        const fr_finding *more = forward.diff->findings.at;
        const fr_finding *less = backward.diff->findings.at;
        assert_int_equal(more->function, less->function);
        assert_true(fabs(forward.diff->scale * backward.diff->scale - 1) < 1e-9);
        assert_true(fabs(more->delta + less->delta * forward.diff->scale) < 1e-6);
        end_trial(&forward);
        end_trial(&backward);
    }
}

/* The picture colours frames by these sums. */
TEST(marked_rows_add_up_to_their_finding)
{
    trial done = run_trial(&(scenario){6000, .runs = 3, .machine = 0.1, .change = 0.1}, 1);
    double delta = 0;
    for (size_t i = 0; i < done.profile->rows.count; i++) {
        const fr_row *row = &done.profile->rows.at[i];
        double value = (double)row->value * done.diff->factors[fr_row_run(done.profile, row)];
        if (done.comparison->marks[i] == 1)
            delta += fr_row_side(done.profile, row) == FR_SIDE_HEAD ? value : -value;
    }
    assert_int_equal(done.diff->findings.count, 1);
    assert_true(fabs(delta - done.diff->findings.at[0].delta) < 1e-6);
    end_trial(&done);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_are_rare),
        cmocka_unit_test(changes_are_found_and_blamed_once),
        cmocka_unit_test(more_samples_find_smaller_changes),
        cmocka_unit_test(only_repeated_runs_show_an_even_slowdown),
        cmocka_unit_test(evidence_moves_the_standard_both_ways),
        cmocka_unit_test(a_step_in_the_history_neither_blinds_nor_alarms),
        cmocka_unit_test(an_odd_base_does_not_blame_head),
        cmocka_unit_test(a_finding_keeps_its_past),
        cmocka_unit_test(pairs_find_small_and_even_changes),
        cmocka_unit_test(what_the_clock_counts_beside_the_samples_makes_no_second_finding),
        cmocka_unit_test(an_early_look_asks_for_more),
        cmocka_unit_test(hundreds_of_runs_see_more),
        cmocka_unit_test(a_capture_equals_itself),
        cmocka_unit_test(swapping_the_sides_mirrors_the_finding),
        cmocka_unit_test(marked_rows_add_up_to_their_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
