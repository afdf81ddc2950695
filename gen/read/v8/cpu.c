#include "read/v8/cpu.h"

#include "base/sort.h"
#include "base/text/units.h"

/* V8 counts each node's samples by line, but a .cpuprofile does not say which sample fell on which. So a
 * node's samples are dealt to its lines in the counted proportions, in steps that spread each line evenly
 * over the node's time. The steps visit every place from 0 to count - 1 once. */
typedef struct {
    uint64_t count, step, place;
} dealer;

#define GOLDEN_RATIO 0.6180339887498949

typedef struct {
    fr_v8_cpu *cpu;
    fr_reader *reader;
    fr_sample sample;    /* holds the metric and the thread */
    dealer *dealers;     /* for each node that has ticks, by the first of them */
    uint32_t *tick_node; /* for each tick: the profile's node, or 0 until it is needed */
} adder;

void fr_v8_cpu_read_member(fr_v8_cpu *cpu, fr_json *json, fr_str key)
{
    if (fr_str_is(key, "nodes") || fr_str_is(key, "head")) {
        cpu->nested = fr_str_is(key, "head");
        fr_v8_tree_read(&cpu->tree, json, !cpu->nested);
        cpu->has_tree = fr_json_status(json) == FR_OK;
    } else if (fr_str_is(key, "samples")) {
        for (fr_json_array(json); fr_json_item(json);)
            fr_json_keep(json, FR_PUSH(cpu->samples, fr_json_u64(json)));
        cpu->samples_are_cut = fr_json_status(json) != FR_OK;
    } else if (fr_str_is(key, "timeDeltas") || fr_str_is(key, "timestamps")) {
        cpu->times_are_stamps = fr_str_is(key, "timestamps");
        cpu->times.count = 0;
        for (fr_json_array(json); fr_json_item(json);)
            fr_json_keep(json, FR_PUSH(cpu->times, fr_json_i64(json)));
    } else if (fr_str_is(key, "startTime")) {
        cpu->start = fr_json_decimal(json, NULL);
    } else if (fr_str_is(key, "endTime")) {
        cpu->end = fr_json_decimal(json, NULL);
    } else {
        fr_json_skip(json);
    }
}

void fr_v8_cpu_clear(fr_v8_cpu *cpu)
{
    cpu->tree.nodes.count = cpu->tree.links.count = cpu->tree.ticks.count = 0;
    cpu->samples.count = cpu->times.count = cpu->lines.count = 0;
    cpu->start = cpu->end = (fr_decimal){0};
    cpu->nested = cpu->times_are_stamps = false;
}

/* 0 when it does not fit. */
static int64_t microseconds_of(const fr_v8_cpu *cpu, fr_decimal time)
{
    bool in_seconds = cpu->nested && (cpu->times_are_stamps || cpu->times.count == 0);
    double value = (double)time.digits / (double)fr_power_of_ten(time.scale) * (in_seconds ? 1e6 : 1);
    return value < 0x1p63 / 1000 ? (int64_t)value : 0;
}

int64_t fr_v8_cpu_start(const fr_v8_cpu *cpu)
{
    return microseconds_of(cpu, cpu->start);
}

static uint64_t nanoseconds_of(int64_t microseconds)
{
    return microseconds >= 0 && microseconds < INT64_MAX / 1000 ? (uint64_t)microseconds * 1000 : FR_NO_TIME;
}

static void start_dealers(adder *self)
{
    const fr_v8_cpu *cpu = self->cpu;
    for (size_t i = 0; i < cpu->samples.count; i++) {
        uint32_t index = fr_v8_tree_find(&cpu->tree, cpu->samples.at[i]);
        if (index != FR_NONE && cpu->tree.nodes.at[index].tick_count > 0)
            self->dealers[cpu->tree.nodes.at[index].first_tick].count++;
    }
    for (size_t i = 0; i < cpu->tree.ticks.count; i++) {
        dealer *one = &self->dealers[i];
        one->step = (uint64_t)((double)one->count * GOLDEN_RATIO);
        while (one->count > 1 && fr_common_divisor(one->count, one->step) != 1)
            one->step++;
    }
}

/* The first of the node's ticks that reaches past `rank`, or FR_NONE. */
static uint32_t find_tick(const fr_v8_tree *tree, const fr_v8_node *node, double rank)
{
    size_t tick = 0;
    FR_BISECT(tick, node->tick_count, tree->ticks.at[node->first_tick + tick].until <= rank);
    return tick < node->tick_count ? node->first_tick + (uint32_t)tick : FR_NONE;
}

/* The profile's node for the next sample of this one. */
static fr_status deal(adder *self, uint32_t *out, uint32_t index)
{
    const fr_v8_tree *tree = &self->cpu->tree;
    const fr_v8_node *node = &tree->nodes.at[index];
    *out = node->node;
    if (node->tick_count == 0)
        return FR_OK;
    dealer *next = &self->dealers[node->first_tick];
    uint64_t hits = FR_MAX(node->weight, tree->ticks.at[node->first_tick + node->tick_count - 1].until);
    uint32_t tick = find_tick(tree, node, ((double)next->place + 0.5) * (double)hits / (double)next->count);
    next->place = (next->place + next->step) % next->count;
    if (tick == FR_NONE)
        return FR_OK;
    if (self->tick_node[tick] == 0)
        FR_TRY(fr_v8_tree_node_at(tree, &self->tick_node[tick], index, tree->ticks.at[tick].line));
    *out = self->tick_node[tick];
    return FR_OK;
}

/* Gives the time from the first to the last. */
static fr_status add_listed_samples(adder *self, uint64_t *span_ns)
{
    const fr_v8_cpu *cpu = self->cpu;
    int64_t time = fr_v8_cpu_start(cpu);
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    size_t lost = 0;
    /* Times for only some samples would make a time range drop the others unseen. */
    bool timed = cpu->times.count >= cpu->samples.count;
    fr_sample sample = self->sample;
    sample.count = sample.value.digits = 1;
    start_dealers(self);
    for (size_t i = 0; i < cpu->samples.count; i++) {
        timed = timed && !__builtin_add_overflow(cpu->times_are_stamps ? 0 : time, cpu->times.at[i], &time);
        uint32_t index = fr_v8_tree_find(&cpu->tree, cpu->samples.at[i]);
        lost += index == FR_NONE;
        if (index == FR_NONE)
            continue;
        if (i < cpu->lines.count && cpu->lines.at[i] > 0)
            FR_TRY(fr_v8_tree_node_at(&cpu->tree, &sample.node, index, cpu->lines.at[i]));
        else
            FR_TRY(deal(self, &sample.node, index));
        sample.time_ns = timed ? nanoseconds_of(time) : FR_NO_TIME;
        FR_TRY(fr_profile_add_sample(self->reader->profile, &sample));
        if (sample.time_ns != FR_NO_TIME) {
            first_ns = FR_MIN(first_ns, sample.time_ns);
            last_ns = FR_MAX(last_ns, sample.time_ns);
        }
    }
    *span_ns = last_ns > first_ns ? last_ns - first_ns : 0;
    return lost == 0 ? FR_OK
                     : fr_reader_warn(self->reader, "skipped %s of a node that the file does not have",
                                      fr_figure_amount((double)lost, FR_STR("samples")).text);
}

static fr_status add_hit_counts(const adder *self)
{
    const fr_v8_tree *tree = &self->cpu->tree;
    fr_sample sample = self->sample;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const fr_v8_node *node = &tree->nodes.at[i];
        uint64_t done = 0;
        /* After the lines come the samples that have none. */
        for (uint32_t j = 0; j <= node->tick_count; j++) {
            const fr_v8_tick *tick = j < node->tick_count ? &tree->ticks.at[node->first_tick + j] : NULL;
            sample.count = sample.value.digits =
                (tick ? FR_MIN(tick->until, node->weight) : node->weight) - done;
            done += sample.count;
            FR_TRY(fr_v8_tree_node_at(tree, &sample.node, i, tick ? tick->line : 0));
            FR_TRY(fr_profile_add_sample(self->reader->profile, &sample));
        }
    }
    return FR_OK;
}

static bool has_hit_counts(const fr_v8_tree *tree)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        if (tree->nodes.at[i].weight > 0)
            return true;
    }
    return false;
}

static fr_status add_samples(adder *self)
{
    const fr_v8_cpu *cpu = self->cpu;
    uint64_t span_ns = 0;
    FR_TRY(FR_NEW(self->dealers, cpu->tree.ticks.count));
    FR_TRY(FR_NEW(self->tick_node, cpu->tree.ticks.count));
    /* The hit counts disagree a little with the list, but are better than a part of it. */
    if (cpu->samples.count == 0 || (cpu->samples_are_cut && has_hit_counts(&cpu->tree)))
        FR_TRY(add_hit_counts(self));
    else
        FR_TRY(add_listed_samples(self, &span_ns));

    /* The older layout may round its start and end to whole seconds. */
    int64_t stated = microseconds_of(cpu, cpu->end) - fr_v8_cpu_start(cpu);
    if (stated > 0 && (span_ns == 0 || !cpu->nested))
        span_ns = (uint64_t)stated * 1000;
    self->reader->capture.duration_ns = FR_MAX(self->reader->capture.duration_ns, span_ns);
    return FR_OK;
}

fr_status fr_v8_cpu_add(fr_v8_cpu *cpu, uint32_t thread)
{
    const fr_metric_text metric = {FR_STR("samples"), FR_STR("samples"), FR_SAMPLED,
                                   .measure = FR_MEASURES_WALL};
    adder self = {cpu, cpu->tree.frames->reader, {.thread = thread, .time_ns = FR_NO_TIME}};
    FR_TRY(fr_profile_add_metric(self.reader->profile, &self.sample.metric, &metric));
    FR_TRY(fr_v8_tree_link(&cpu->tree));
    fr_status status = add_samples(&self);
    fr_free(self.dealers);
    fr_free(self.tick_node);
    return status;
}

void fr_v8_cpu_free(fr_v8_cpu *cpu)
{
    fr_v8_tree_free(&cpu->tree);
    fr_free(cpu->samples.at);
    fr_free(cpu->times.at);
    fr_free(cpu->lines.at);
}
