/* Every small capture, cut at every length. A cut must show as a refusal or a warning, unless what is left is
 * a capture in its own right. */
#include "small_captures.h"
#include "support.h"

typedef struct {
    bool refused, warned, is_folded;
    fr_buffer stacks; /* folded */
    double total;
    size_t stack_count;
} outcome;

static outcome read_cut(const small_capture *capture, size_t size)
{
    fr_options options = {.read.jobs = 1, .read.heap.sysroot = "/dev/null/"};
    fr_job *job = NULL;
    assert_ok(fr_job_new(&job, &options));
    fr_status status =
        fr_job_read_bytes(job, FR_SINGLE, capture->name, capture->bytes.at, size) ?: fr_job_finish(job);
    outcome result = {.refused = status != FR_OK};
    fr_str error = fr_str_of(fr_job_error(job));
    if (result.refused &&
        (status != FR_BAD_INPUT || !fr_str_starts(error, capture->name) || !fr_str_has(error, "; ")))
        fail_msg("%s cut to %zu bytes: \"%s\" does not say where, what and what to try", capture->name, size,
                 error.at);
    if (!result.refused) {
        const fr_metric *metric = &job->profile->metrics.at[job->metric];
        result.is_folded =
            fr_str_is(fr_profile_string(job->profile, job->profile->captures.at[0].format), "folded");
        result.stack_count = job->profile->rows.count;
        result.total = fr_metric_amount(metric, (double)metric->total);
        for (size_t i = 0; i < job->profile->messages.count; i++)
            result.warned |= job->profile->messages.at[i].level == FR_WARNING;
        assert_ok(fr_job_run_writer(job, fr_write_folded, &result.stacks));
    }
    fr_job_free(job);
    return result;
}

static bool is_any(const char *format, const char *formats)
{
    return fr_choice_position(formats, format) != FR_NONE;
}

/* The cuts that nothing can show, as docs/limits.md lists them. */
static bool may_pass_for_whole(const small_capture *capture, size_t size, const outcome *cut)
{
    fr_str kept = fr_str_take(capture->bytes, size);
    if (fr_str_starts(kept, "\xFF\xFE") && size % 2 == 0)
        kept.size--; /* the upper half of a UTF-16 character */
    fr_split lines = fr_str_split_last(kept, '\n');
    fr_str last_line = fr_str_trim(lines.found ? lines.after : kept);
    fr_str lost = fr_str_trim(fr_str_split(fr_str_skip(capture->bytes, size), '\n').before);
    if (capture->packed)
        return false;
    if (cut->is_folded && cut->stack_count == 1)
        return true; /* a first line that stops in a number, such as heaptrack's "v 10" */
    if (!is_any(capture->format, "perf folded dtrace bpftrace bcc massif jemalloc gperftools"))
        return false;
    if (last_line.size == 0 || lost.size == 0)
        return true;
    char last = last_line.at[last_line.size - 1];
    if (strcmp(capture->format, "perf") == 0) {
        bool in_source_line =
            fr_str_all(fr_str_split_last(last_line, ':').after, fr_is_digit) && fr_str_all(lost, fr_is_digit);
        bool in_first_fields = !lines.found && fr_str_has(fr_str_split(last_line, ':').after, ": ");
        return last == ')' || in_source_line || in_first_fields || !fr_str_has(capture->bytes, " (");
    }
    return is_any(capture->format, "folded dtrace bpftrace bcc") && (fr_is_digit(last) || last == '.');
}

static void cut_everywhere(const small_capture *capture)
{
    outcome whole = read_cut(capture, capture->bytes.size);
    assert_false(whole.refused);
    for (size_t size = 0; size < capture->bytes.size; size++) {
        outcome cut = read_cut(capture, size);
        bool unseen = !cut.refused && !cut.warned &&
                      !fr_str_equal(fr_buffer_str(&cut.stacks), fr_buffer_str(&whole.stacks));
        if (unseen && !may_pass_for_whole(capture, size, &cut))
            fail_msg("%s %s cut to %zu bytes gives no warning", capture->format, capture->name, size);
        /* Totals compare only if the rest is read as the same kind of file, and two folded lines are too few
         * to tell one count from two. */
        bool same_kind = cut.is_folded == whole.is_folded && !(cut.is_folded && cut.stack_count <= 2);
        if (same_kind && cut.total > whole.total)
            fail_msg("%s %s cut to %zu bytes weighs more than the whole", capture->format, capture->name,
                     size);
        fr_buffer_free(&cut.stacks);
    }
    fr_buffer_free(&whole.stacks);
}

TEST(every_cut_shows)
{
    for (const char *const *format = input_formats; *format; format++)
        for_each_small_capture(*format, cut_everywhere);
    assert_int_equal(fr_memory_in_use(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cut_shows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
