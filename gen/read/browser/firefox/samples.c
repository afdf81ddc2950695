/* Adds one thread's samples. A sample names a stack, and a stack its frame and the stack of its callers,
 * which stands earlier in the table. Only the stacks and frames that samples use enter the profile. */
#include "read/browser/firefox/profile.h"

#include "base/text/units.h"

/* In added_frames, for a row that refers to what the file lacks. */
#define LACKING FR_NONE

typedef struct {
    fr_gecko_view view;
    fr_gecko_summary *summary;
    fr_u32s path;
    fr_elf_frames texts;
} adder;

/* In a browser, an address in no library is in the machine code of the script function above it. */
static fr_status list_texts(adder *self, const fr_gecko_frame *frame)
{
    bool is_browser = self->view.process->is_browser;
    self->texts.count = 0;
    if (fr_str_is(frame->text.symbol, "(root)") ||
        (is_browser && frame->is_address && self->view.libs->libs.count > 0 &&
         frame->text.symbol.size + frame->text.module.size == 0))
        return FR_OK;
    if (frame->is_address && frame->lib && !is_browser)
        FR_TRY(fr_gecko_name_address(self->view.reader, &self->texts, frame->lib, frame->address));
    if (self->texts.count > 0)
        return FR_OK;
    self->summary->has_addresses |= frame->is_address && frame->text.module.size > 0 &&
                                    frame->text.kind != FR_KIND_KERNEL && !(frame->lib && frame->lib->elf);
    return FR_PUSH(self->texts, frame->text);
}

static fr_status add_frames(adder *self, uint32_t row)
{
    fr_gecko_tables *tables = self->view.tables;
    fr_gecko_frame frame;
    tables->added_frames[row] = LACKING;
    if (!fr_gecko_read_frame(&frame, &self->view, row))
        return FR_OK;
    FR_TRY(list_texts(self, &frame));
    FR_TRY(FR_PUSH(tables->frame_lists, (uint32_t)self->texts.count));
    tables->added_frames[row] = (uint32_t)tables->frame_lists.count;
    for (size_t i = 0; i < self->texts.count; i++) {
        uint32_t id = 0;
        FR_TRY(fr_profile_add_frame(self->view.reader->profile, &id, &self->texts.at[i]));
        FR_TRY(FR_PUSH(tables->frame_lists, id));
    }
    return FR_OK;
}

/* Goes down from *node through a row of the table of frames. */
static fr_status descend(adder *self, uint32_t *node, uint32_t row)
{
    fr_gecko_tables *tables = self->view.tables;
    if (row < tables->frames.rows && tables->added_frames[row] == 0)
        FR_TRY(add_frames(self, row));
    if (row >= tables->frames.rows || tables->added_frames[row] == LACKING)
        *node = FR_NONE;
    if (*node == FR_NONE)
        return FR_OK;
    const uint32_t *frames = tables->frame_lists.at + tables->added_frames[row];
    return fr_profile_add_path(self->view.reader->profile, node, frames, frames[-1]);
}

static uint32_t prefix_of(const fr_gecko_table *stacks, uint32_t stack)
{
    uint32_t offset = fr_gecko_index(stacks, FR_STACK_PREFIX_OFFSET, stack);
    if (offset == FR_NONE)
        return fr_gecko_index(stacks, FR_STACK_PREFIX, stack);
    return offset == 0 ? FR_NONE : offset <= stack ? stack - offset : stack;
}

/* Climbs to the first stack that is in the profile already, and adds the rest on the way back. */
static fr_status add_stack(adder *self, fr_gecko_stack *out, uint32_t stack)
{
    fr_gecko_tables *tables = self->view.tables;
    *out = (fr_gecko_stack){0, true};
    for (size_t end = tables->stacks.rows; stack != FR_NONE;
         end = stack, stack = prefix_of(&tables->stacks, stack)) {
        if (stack >= end || tables->added_stacks[stack].is_added) {
            *out = stack >= end ? (fr_gecko_stack){FR_NONE, true} : tables->added_stacks[stack];
            break;
        }
        FR_TRY(FR_PUSH(self->path, stack));
    }
    uint32_t node = out->node;
    for (bool is_idle = out->is_idle; self->path.count > 0;) {
        stack = self->path.at[--self->path.count];
        uint32_t row = fr_gecko_index(&tables->stacks, FR_STACK_FRAME, stack);
        FR_TRY(descend(self, &node, row));
        is_idle = fr_gecko_frame_category(&self->view, row, is_idle ? FR_GECKO_IDLE : FR_GECKO_OTHER) ==
                  FR_GECKO_IDLE;
        *out = tables->added_stacks[stack] = (fr_gecko_stack){node, true, is_idle};
    }
    return FR_OK;
}

/* Below an idle label, a thread waits in functions that do real work elsewhere. So they cannot be marked as
 * idle themselves, and the stack gets a leaf that is. */
static fr_status add_idle_leaf(const adder *self, uint32_t *node)
{
    fr_profile *profile = self->view.reader->profile;
    uint32_t frame = 0;
    if (*node != 0 && profile->frames.at[profile->nodes.at[*node].frame].kind == FR_KIND_IDLE)
        return FR_OK;
    FR_TRY(fr_profile_add_frame(profile, &frame, &(fr_frame_text){FR_STR("(idle)"), .kind = FR_KIND_IDLE}));
    return fr_profile_add_node(profile, node, *node, frame);
}

static fr_metric_text metric_of(const fr_gecko_table *samples, double *factor)
{
    *factor = strcmp(samples->weight_type, "tracing-ms") == 0 ? 1e6 : 1;
    if (*factor > 1)
        return (fr_metric_text){FR_STR("time"), FR_STR("nanoseconds"), FR_SAMPLED, 1,
                                .measure = FR_MEASURES_WALL};
    if (strcmp(samples->weight_type, "bytes") == 0)
        return (fr_metric_text){FR_STR("bytes"), FR_STR("bytes"), FR_SAMPLED, 2};
    return (fr_metric_text){FR_STR("samples"), FR_STR("samples"), FR_SAMPLED, .measure = FR_MEASURES_WALL};
}

static void weigh(fr_sample *sample, double weight, bool is_count)
{
    enum { FRACTION_DIGITS = 6 };
    bool is_whole = weight > 1e9 || weight == (double)(int32_t)weight;
    sample->value = is_whole ? (fr_decimal){(uint64_t)weight}
                             : (fr_decimal){(uint64_t)llround(weight * 1e6), FRACTION_DIGITS};
    sample->count = is_count && is_whole ? sample->value.digits : 0;
}

static uint64_t note_time(adder *self, double time_ms)
{
    double start_ms = self->view.process->start_ms;
    if (!(start_ms + time_ms >= 0 && fabs(time_ms) < FR_GECKO_MAX_MS))
        return FR_NO_TIME;
    uint64_t time_ns = (uint64_t)FR_MAX(0, (int64_t)(start_ms * 1e6) + (int64_t)(time_ms * 1e6));
    fr_gecko_summary *summary = self->summary;
    summary->first_ns = summary->last_ns == 0 ? time_ns : FR_MIN(summary->first_ns, time_ns);
    summary->is_dated = start_ms > 0;
    summary->last_ns = FR_MAX(summary->last_ns, time_ns);
    return time_ns;
}

static fr_status add_samples(adder *self, const fr_gecko_table *samples, uint32_t thread)
{
    fr_reader *reader = self->view.reader;
    double factor = 1;
    double time_ms = 0;
    size_t lost = 0;
    fr_metric_text metric = metric_of(samples, &factor);
    bool is_count = fr_str_is(metric.unit, "samples");
    fr_sample sample = {.thread = thread};
    FR_TRY(fr_profile_add_metric(reader->profile, &sample.metric, &metric));
    for (uint32_t row = 0; row < samples->rows; row++) {
        double delta = fr_gecko_cell(samples, FR_SAMPLE_TIME_DELTA, row);
        double weight = fr_gecko_cell(samples, FR_SAMPLE_WEIGHT, row) * factor;
        time_ms = isnan(delta) ? fr_gecko_cell(samples, FR_SAMPLE_TIME, row) : time_ms + delta;
        fr_gecko_stack stack;
        FR_TRY(add_stack(self, &stack, fr_gecko_index(samples, FR_SAMPLE_STACK, row)));
        lost += stack.node == FR_NONE;
        if (stack.node == FR_NONE)
            continue;
        if (weight >= 0x1p64) {
            reader->profile->limit = FR_TOO_HEAVY;
            return FR_OVER_LIMIT;
        }
        sample.node = stack.node;
        /* A browser has dozens of threads that wait with no label. */
        bool slept =
            self->view.process->is_browser && row > 0 && fr_gecko_cell(samples, FR_SAMPLE_CPU, row) == 0;
        if (stack.is_idle || slept)
            FR_TRY(add_idle_leaf(self, &sample.node));
        weigh(&sample, isnan(weight) ? factor : weight, is_count);
        sample.time_ns = note_time(self, time_ms);
        FR_TRY(fr_profile_add_sample(reader->profile, &sample));
    }
    return lost == 0 ? FR_OK
                     : fr_reader_warn(reader, "skipped %s of a stack or a frame that the file does not have",
                                      fr_figure_amount((double)lost, FR_STR("samples")).text);
}

static bool has_negative_weights(const fr_gecko_table *samples)
{
    const fr_gecko_column *weights = &samples->columns[FR_SAMPLE_WEIGHT];
    for (size_t i = 0; i < weights->count; i++) {
        if (weights->at[i] < 0)
            return true;
    }
    return false;
}

fr_status fr_gecko_add_thread(fr_reader *reader, fr_gecko_process *process, fr_gecko_thread *thread,
                              fr_gecko_summary *summary)
{
    fr_gecko_tables *own = &thread->own;
    fr_gecko_tables *shared = &process->shared;
    fr_gecko_tables *tables = own->stacks.rows > 0 ? own : shared;
    if (thread->samples.rows == 0)
        return FR_OK;
    if (has_negative_weights(&thread->samples))
        return fr_reader_warn(reader, "skipped a thread that is the difference of two others");
    if (!tables->added_stacks) {
        FR_TRY(FR_ARENA_NEW(&tables->arena, tables->added_stacks, tables->stacks.rows));
        FR_TRY(FR_ARENA_NEW(&tables->arena, tables->added_frames, tables->frames.rows));
    }
    /* Other tools call a main thread as Gecko does, so that the Firefox Profiler takes it for one. */
    bool is_misnamed =
        !process->is_browser && fr_str_is(thread->name, "GeckoMain") && thread->process_name.size > 0;
    uint32_t id = 0;
    FR_TRY(fr_profile_add_thread(reader->profile, &id, reader->run, thread->pid, thread->tid,
                                 is_misnamed ? thread->process_name : thread->name));
    adder self = {
        {reader, process, tables, own->strings.count > 0 ? own : shared, own->libs.count > 0 ? own : shared},
        summary};
    fr_status status = add_samples(&self, &thread->samples, id);
    fr_free(self.path.at);
    fr_free(self.texts.at);
    return status;
}
