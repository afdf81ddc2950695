/* Fields are found by name, since their order differs between the JDK's releases, async-profiler's and
 * Datadog's. */
#include "read/jfr/events.h"

#include "base/text/text.h"

/* async-profiler's, when its settings say 0. */
enum { USUAL_CPU_INTERVAL_NS = 10000000, USUAL_WALL_INTERVAL_NS = 50000000 };

typedef enum { CPU, SAMPLES, WALL, ALLOCATED, LOCK, LIVE, MALLOC, NATIVE, WAITING, METRIC_COUNT } metric_name;

static const struct {
    const char *name, *unit;
    fr_measure_kind measure;
} metrics[METRIC_COUNT] = {[CPU] = {"cpu", "nanoseconds", FR_MEASURES_PROCESSOR},
                           [SAMPLES] = {"samples", "samples", FR_MEASURES_PROCESSOR},
                           [WALL] = {"wall", "nanoseconds", FR_MEASURES_WALL},
                           [ALLOCATED] = {"allocated", "bytes", FR_MEASURES_ALLOCATED},
                           [LOCK] = {"lock", "nanoseconds", FR_MEASURES_WAITING},
                           [LIVE] = {"live", "bytes", FR_MEASURES_LIVE},
                           [MALLOC] = {"malloc", "bytes", FR_MEASURES_ALLOCATED},
                           [NATIVE] = {"native", "samples", FR_MEASURES_WALL},
                           [WAITING] = {"waiting", "nanoseconds", FR_MEASURES_WAITING}};

typedef enum {
    ONE,         /* it has no weight */
    SCALED,      /* AS_GIVEN, times the float "weight": how many such the sample stands for */
    AS_GIVEN,    /* its weight is in the metric's unit */
    TICKS,       /* its weight is a span of the chunk's clock */
    BATCH,       /* its weight is a number of samples that were alike */
    TLAB,        /* AS_GIVEN, but the same allocations may also be there as jdk.ObjectAllocationSample */
    SETTING,     /* no sample */
    INFORMATION, /* likewise */
} weighing;

typedef struct {
    const char *name;
    metric_name metric;
    weighing weighing;
    const char *weight, *class;
} event_kind;

static const event_kind kinds[] = {
    {"jdk.ExecutionSample", SAMPLES, ONE},
    {"jdk.NativeMethodSample", NATIVE, ONE},
    {"jdk.CPUTimeSample", CPU, AS_GIVEN, "samplingPeriod"},
    {"profiler.WallClockSample", WALL, BATCH, "samples"},
    {"jdk.ObjectAllocationSample", ALLOCATED, AS_GIVEN, "weight", "objectClass"},
    {"jdk.ObjectAllocationInNewTLAB", ALLOCATED, TLAB, "tlabSize", "objectClass"},
    {"jdk.ObjectAllocationOutsideTLAB", ALLOCATED, TLAB, "allocationSize", "objectClass"},
    {"profiler.LiveObject", LIVE, AS_GIVEN, "allocationSize", "objectClass"},
    {"profiler.Malloc", MALLOC, AS_GIVEN, "size"},
    {"jdk.JavaMonitorEnter", LOCK, TICKS, "duration", "monitorClass"},
    {"profiler.NativeLock", LOCK, TICKS, "duration"},
    {"jdk.ThreadPark", WAITING, TICKS, "duration", "parkedClass"},
    {"jdk.JavaMonitorWait", WAITING, TICKS, "duration", "monitorClass"},
    {"datadog.ExecutionSample", SAMPLES, BATCH, "weight"},
    {"datadog.MethodSample", WALL, BATCH, "weight"},
    {"datadog.ObjectSample", ALLOCATED, SCALED, "size", "objectClass"},
    {"datadog.NativeMemoryAllocation", MALLOC, SCALED, "size"},
    {"jdk.ActiveSetting", .weighing = SETTING},
    {"jdk.JVMInformation", .weighing = INFORMATION},
};

/* Where one type of event has what. */
typedef struct {
    const event_kind *kind; /* NULL for a type that we pass over */
    uint32_t time, thread, stack, state, weight, class, scale;
    bool by_datadog;
} layout;

typedef struct {
    uint32_t type, offset, size; /* of its fields */
} listed_event;

typedef struct {
    fr_jfr_stacks *stacks;
    const fr_jfr_chunk *chunk;
    fr_jfr_clock clock;
    fr_jfr_state *state;
    layout *layouts; /* by type */
    FR_VEC(listed_event) samples;
    uint32_t metric_ids[METRIC_COUNT];
    fr_buffer text;
    fr_map is_cpu_state; /* by a thread state's key */

    bool has_allocation_samples, has_settings;
} event_reader;

static layout layout_of(const fr_jfr_chunk *chunk, const fr_jfr_type *type)
{
    fr_str name = type->name;
    fr_str_cut_prefix(&name, "com.oracle."); /* JDK 9 and 10 */
    for (const event_kind *kind = kinds; kind < kinds + FR_LENGTH(kinds); kind++) {
        if (!fr_str_is(name, kind->name))
            continue;
        uint32_t sampled = fr_jfr_find_field(chunk, type, "sampledThread");
        return (layout){kind,
                        fr_jfr_find_field(chunk, type, "startTime"),
                        sampled != FR_NONE ? sampled : fr_jfr_find_field(chunk, type, "eventThread"),
                        fr_jfr_find_field(chunk, type, "stackTrace"),
                        fr_jfr_find_field(chunk, type, "state"),
                        fr_jfr_find_field(chunk, type, kind->weight),
                        fr_jfr_find_field(chunk, type, kind->class),
                        fr_jfr_find_field(chunk, type, "weight"),
                        fr_str_starts(name, "datadog.")};
    }
    return (layout){0};
}

static fr_str text_of(event_reader *r, const fr_jfr_record *event, uint32_t field)
{
    r->text.size = 0;
    fr_jfr_text(&r->text, r->chunk, event, field);
    return fr_buffer_str(&r->text);
}

/* A setting belongs to a type of event. */
static bool is_about_wall(const event_reader *r, const fr_jfr_record *setting)
{
    uint64_t id = fr_jfr_number(setting, fr_jfr_find_field(r->chunk, setting->type, "id"));
    uint32_t type = fr_map_get(&r->chunk->type_of_id, id);
    return type != FR_NONE && r->layouts[type].kind && r->layouts[type].kind->metric == WALL;
}

static void read_setting(event_reader *r, const fr_jfr_record *event)
{
    static const char *const timers[] = {"", "cpu", "cpu-clock", "itimer", "ctimer", "cycles"};
    fr_jfr_settings *settings = &r->state->settings;
    if (!r->has_settings)
        *settings = FR_JFR_USUAL_SETTINGS;
    r->has_settings = true;
    fr_str name = text_of(r, event, fr_jfr_find_field(r->chunk, event->type, "name"));
    bool is_event = fr_str_is(name, "event");
    bool is_wall = fr_str_is(name, "wall");
    if (!is_event && !is_wall && !fr_str_is(name, "interval"))
        return;
    fr_str value = text_of(r, event, fr_jfr_find_field(r->chunk, event->type, "value"));
    if (is_event)
        settings->sample_measure = FR_MATCHES(value, timers)  ? FR_MEASURES_PROCESSOR
                                   : fr_str_is(value, "wall") ? FR_MEASURES_WALL
                                                              : FR_MEASURES_EVENTS;
    else if (fr_parse_u64(is_wall || is_about_wall(r, event) ? &settings->wall_interval_ns
                                                             : &settings->interval_ns,
                          value))
        settings->also_wall |= is_wall;
}

static fr_status note_event(event_reader *r, uint32_t type, fr_jfr_cursor fields)
{
    const layout *l = &r->layouts[type];
    r->has_allocation_samples |= l->kind->metric == ALLOCATED && l->kind->weighing != TLAB;
    if (l->kind->weighing != SETTING && l->kind->weighing != INFORMATION)
        return FR_PUSH(r->samples, (listed_event){type, (uint32_t)(fields.at - r->chunk->bytes.at),
                                                  (uint32_t)(fields.end - fields.at)});
    fr_jfr_record event;
    fr_jfr_decode(&event, r->chunk, type, &fields);
    int64_t pid = (int64_t)fr_jfr_number(&event, fr_jfr_find_field(r->chunk, event.type, "pid"));
    if (l->kind->weighing == SETTING)
        read_setting(r, &event);
    else if (pid > 0)
        r->stacks->pid = pid;
    return r->text.status;
}

static fr_status add(event_reader *r, fr_sample sample, metric_name metric, uint64_t value)
{
    if (r->metric_ids[metric] == FR_NONE) {
        fr_metric_text text = {
            fr_str_of(metrics[metric].name), fr_str_of(metrics[metric].unit), .rank = metric,
            .measure = metric == SAMPLES ? r->state->settings.sample_measure : metrics[metric].measure};
        FR_TRY(fr_profile_add_metric(r->stacks->reader->profile, &r->metric_ids[metric], &text));
    }
    sample.metric = r->metric_ids[metric];
    sample.value.digits = value;
    return fr_profile_add_sample(r->stacks->reader->profile, &sample);
}

static uint64_t wall_interval_ns(const event_reader *r)
{
    const fr_jfr_settings *settings = &r->state->settings;
    return settings->wall_interval_ns ?: (settings->also_wall ? 0 : settings->interval_ns) ?: USUAL_WALL_INTERVAL_NS;
}

/* Asked for both, async-profiler before 4.0 writes its two kinds of sample as one type. Those of the
 * processor's timer have no thread state. */
static fr_status tell_cpu_from_wall(event_reader *r, fr_sample sample, const fr_jfr_record *event,
                                    uint32_t state)
{
    uint64_t key = fr_jfr_number(event, state);
    uint32_t is_cpu = fr_map_get(&r->is_cpu_state, key);
    if (is_cpu == FR_NONE) {
        is_cpu = fr_str_is(text_of(r, event, state), "STATE_DEFAULT");
        FR_TRY(r->text.status ?: fr_map_set(&r->is_cpu_state, key, is_cpu));
    }
    if (!is_cpu)
        return add(r, sample, WALL, wall_interval_ns(r));
    return r->state->settings.sample_measure == FR_MEASURES_PROCESSOR
               ? add(r, sample, CPU, r->state->settings.interval_ns ?: USUAL_CPU_INTERVAL_NS)
               : FR_OK;
}

/* A thread also parks while it has no work, which is no contention. */
static bool is_lock(const fr_profile *profile, uint32_t class_frame)
{
    static const char *const locks[] = {"java.util.concurrent.locks.Reentrant*",
                                        "java.util.concurrent.locks.StampedLock*",
                                        "java.util.concurrent.Semaphore*"};
    return class_frame != FR_NONE && FR_MATCHES(fr_profile_frame(profile, class_frame).symbol, locks);
}

/* No more than 2^62, so that adding two cannot overflow. */
static uint64_t whole(double value)
{
    return !(value > 0) ? 0 : value >= 0x1p62 ? (uint64_t)1 << 62 : (uint64_t)(value + 0.5);
}

static uint64_t time_of(const event_reader *r, uint64_t ticks)
{
    double since_start_ns = (double)(int64_t)(ticks - r->clock.start_ticks) * r->clock.tick_ns;
    return whole((double)r->clock.start_ns + since_start_ns);
}

/* Datadog's agent appends its own chunk to the JDK's, and both may have sampled the same minute. */
static bool is_doubled(fr_jfr_state *state, const layout *l, uint64_t time_ns)
{
    const event_kind *kind = l->kind;
    if (kind->metric != SAMPLES && kind->metric != ALLOCATED)
        return false;
    fr_jfr_coverage *seen = kind->metric == SAMPLES ? &state->samples : &state->allocations;
    bool own = l->by_datadog;
    if (seen->from_ns[!own] < time_ns && time_ns < seen->to_ns[!own])
        return true;
    seen->from_ns[own] = seen->to_ns[own] ? FR_MIN(seen->from_ns[own], time_ns) : time_ns;
    seen->to_ns[own] = FR_MAX(seen->to_ns[own], time_ns);
    return false;
}

static fr_status add_event(event_reader *r, const layout *l, uint32_t type, fr_jfr_cursor fields)
{
    const event_kind *kind = l->kind;
    if (kind->weighing == TLAB && r->has_allocation_samples)
        return FR_OK;
    fr_profile *profile = r->stacks->reader->profile;
    fr_jfr_record event;
    fr_jfr_decode(&event, r->chunk, type, &fields);
    fr_sample sample = {.count = 1, .time_ns = time_of(r, fr_jfr_number(&event, l->time))};
    if (is_doubled(r->state, l, sample.time_ns)) {
        r->state->doubled++;
        return FR_OK;
    }
    uint64_t weight = kind->weighing == ONE ? 1 : fr_jfr_number(&event, l->weight);
    FR_TRY(fr_jfr_node(r->stacks, &sample.node, &event, l->stack));
    if (!event.type || sample.node == FR_NONE || (int64_t)weight < 0) {
        r->state->lost++;
        return FR_OK;
    }
    uint32_t class = FR_NONE;
    FR_TRY(fr_jfr_thread(r->stacks, &sample.thread, &event, l->thread));
    if (l->class != FR_NONE)
        FR_TRY(fr_jfr_class_frame(r->stacks, &class, &event, l->class));
    if (class != FR_NONE)
        FR_TRY(fr_profile_add_node(profile, &sample.node, sample.node, class));

    if (kind->weighing == TICKS)
        weight = whole((double)weight * r->clock.tick_ns);
    if (kind->weighing == SCALED)
        weight = whole((double)weight * fr_jfr_float(r->chunk, &event, l->scale, 1));
    if (kind->weighing == BATCH)
        weight = sample.count = (uint32_t)weight;
    if (kind->metric == WALL)
        weight = whole((double)weight * (double)wall_interval_ns(r));
    if (kind->metric == SAMPLES && r->state->settings.also_wall)
        FR_TRY(tell_cpu_from_wall(r, sample, &event, l->state));
    return add(r, sample, kind->metric == WAITING && is_lock(profile, class) ? LOCK : kind->metric, weight);
}

/* Settings may stand below the samples that they are about, so those are only listed at first. */
static fr_status read_events(event_reader *r)
{
    fr_jfr_cursor events = fr_jfr_at(r->chunk, FR_JFR_HEADER_BYTES);
    fr_jfr_cursor fields;
    uint32_t type = FR_NONE;
    for (uint64_t id = 0, last_id = 0; fr_jfr_next_event(&events, &id, &fields); last_id = id) {
        if (id != last_id)
            type = id > FR_JFR_CHECKPOINT ? fr_map_get(&r->chunk->type_of_id, id) : FR_NONE;
        if (type != FR_NONE && r->layouts[type].kind)
            FR_TRY(note_event(r, type, fields));
    }
    for (const listed_event *one = r->samples.at; r->samples.count > 0; one++, r->samples.count--) {
        fields = fr_jfr_at(r->chunk, one->offset);
        fields.end = fields.at + one->size;
        FR_TRY(add_event(r, &r->layouts[one->type], one->type, fields));
    }
    return FR_OK;
}

fr_status fr_jfr_read_events(fr_jfr_stacks *stacks, fr_jfr_clock clock, fr_jfr_state *state)
{
    event_reader r = {stacks, stacks->chunk, clock, state};
    memset(r.metric_ids, 0xFF, sizeof r.metric_ids);
    FR_TRY(FR_NEW(r.layouts, r.chunk->types.count + 1));
    for (size_t i = 0; i < r.chunk->types.count; i++)
        r.layouts[i] = layout_of(r.chunk, &r.chunk->types.at[i]);
    fr_status status = read_events(&r);
    fr_free(r.layouts);
    fr_free(r.samples.at);
    fr_buffer_free(&r.text);
    fr_map_free(&r.is_cpu_state);
    return status;
}
