#include "read/text/aggregation.h"

#include "base/limits.h"
#include "symbols/symbols.h"

static fr_status parse_line(fr_aggregation *map, fr_str line)
{
    fr_frame_text frame = {0};
    map->parse(&frame, line);
    fr_str rest = frame.symbol;
    for (bool more = true; more; frame.style = FR_STYLE_INLINE_PART) {
        uint32_t id = 0;
        more = fr_symbol_next_part(&frame.symbol, &rest);
        FR_TRY(fr_profile_add_frame(map->reader->profile, &id, &frame));
        FR_TRY(FR_PUSH(map->frames, id));
        fr_frame_text twin = frame;
        twin.kind = FR_KIND_KERNEL;
        FR_TRY(fr_profile_add_frame(map->reader->profile, &id, &twin));
        FR_TRY(FR_PUSH(map->kernel_frames, id));
    }
    return FR_PUSH(map->line_end, (uint32_t)map->frames.count);
}

static fr_status check_depth(const fr_aggregation *map)
{
    if (map->stack.count + map->keys.count < FR_MAX_STACK_DEPTH)
        return FR_OK;
    map->reader->profile->limit = FR_TOO_DEEP;
    return FR_OVER_LIMIT;
}

fr_status fr_aggregation_add_frame(fr_aggregation *map, fr_str line)
{
    uint32_t id = 0;
    FR_TRY(check_depth(map));
    FR_TRY(fr_strings_add(&map->lines, &id, line));
    if (id == map->line_end.count)
        FR_TRY(parse_line(map, line));
    return FR_PUSH(map->stack, (fr_stack_line){id});
}

fr_status fr_aggregation_add_key(fr_aggregation *map, fr_str text)
{
    fr_profile *profile = map->reader->profile;
    fr_frame_text frame = {.symbol = text, .kind = FR_KIND_PROCESS, .style = FR_STYLE_PROCESS};
    uint32_t id = 0;
    FR_TRY(check_depth(map));
    FR_TRY(fr_profile_add_frame(profile, &id, &frame));
    if (map->process.size == 0 && !fr_str_all(text, fr_is_digit))
        map->process = fr_profile_string(profile, profile->frames.at[id].symbol);
    return FR_PUSH(map->keys, id);
}

static fr_status add_record(fr_aggregation *map, const fr_metric_text *metric, fr_decimal total)
{
    fr_reader *reader = map->reader;
    fr_sample sample = {
        .count = map->totals_are_counts ? total.digits : 0, .value = total, .time_ns = FR_NO_TIME};
    FR_TRY(fr_profile_add_metric(reader->profile, &sample.metric, metric));
    FR_TRY(fr_profile_add_thread(reader->profile, &sample.thread, reader->run, map->pid, map->tid,
                                 map->process));
    FR_TRY(fr_profile_add_path(reader->profile, &sample.node, map->keys.at, map->keys.count));
    for (size_t i = map->stack.count; i-- > 0;) {
        uint32_t line = map->stack.at[i].line;
        const uint32_t *frames = map->stack.at[i].in_kernel ? map->kernel_frames.at : map->frames.at;
        uint32_t start = line > 0 ? map->line_end.at[line - 1] : 0;
        FR_TRY(fr_profile_add_path(reader->profile, &sample.node, &frames[start],
                                   map->line_end.at[line] - start));
    }
    return fr_profile_add_sample(reader->profile, &sample);
}

fr_status fr_aggregation_close(fr_aggregation *map, const fr_metric_text *metric, fr_str total)
{
    fr_decimal number = {0};
    fr_status status = fr_parse_decimal(&number, total) == FR_NUMBER_OK
                           ? add_record(map, metric, number)
                           : fr_reader_warn(map->reader, "skipped a stack whose value is not one number of 0 "
                                                         "or more; aggregate with count() or sum()");
    fr_aggregation_drop(map);
    return status;
}

void fr_aggregation_drop(fr_aggregation *map)
{
    map->keys.count = map->stack.count = 0;
    map->process = (fr_str){0};
    map->pid = map->tid = FR_NO_ID;
}

void fr_aggregation_free(fr_aggregation *map)
{
    fr_strings_free(&map->lines);
    fr_free(map->frames.at);
    fr_free(map->kernel_frames.at);
    fr_free(map->line_end.at);
    fr_free(map->keys.at);
    fr_free(map->stack.at);
}
