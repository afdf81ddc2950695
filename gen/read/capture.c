/* Reading one capture: choosing its format, and all that is the same for every format afterwards. */
#include "read/formats.h"

#include "base/limits.h"
#include "read/measures.h"

/* Long logs and long first lines can hide the data from a first look, and the key that tells a JSON format
 * may come late, so the look widens. */
static fr_status recognise(fr_reader *reader, const fr_format **format)
{
    for (size_t size = FR_HEAD_BYTES;; size *= 4) {
        fr_str head;
        FR_TRY(fr_source_peek(reader->source, &head, FR_MIN(size, FR_MAX_LINE_BYTES + 2)));
        *format = fr_format_recognise(head);
        if (*format == &fr_format_foreign) {
            if (head.size == size && size < FR_MAX_LINE_BYTES && fr_foreign_is_unknown_json(head))
                continue;
            return fr_foreign_refuse(reader, head);
        }
        if (*format)
            return FR_OK;
        bool one_line = !fr_str_split(head, '\n').found;
        if (one_line && head.size > FR_MAX_LINE_BYTES) {
            reader->line = 1;
            reader->profile->limit = FR_TOO_LONG;
            return FR_OVER_LIMIT;
        }
        if (head.size == size && (one_line || size < 16 * FR_HEAD_BYTES))
            continue;
        bool binary = memchr(head.at, 0, FR_MIN(head.size, FR_HEAD_BYTES)) != NULL;
        const char *damage = fr_source_damage(reader->source);
        reader->line = !binary;
        if (damage)
            return FR_READER_FAIL(reader, "%s, and too little is left to tell its format; copy it again",
                                  damage);
        if (binary)
            return FR_READER_FAIL(
                reader, "binary data in no known format, or UTF-16 text with no byte order mark; --help "
                        "lists the formats, and `iconv -f UTF-16LE -t UTF-8` converts such text");
        return FR_READER_FAIL(reader,
                              "text in no known format; expected perf script output, folded stacks "
                              "(\"main;work 12\") or another of the formats that --from lists in --help");
    }
}

static fr_status choose_format(fr_reader *reader, const fr_format **format)
{
    fr_str head;
    FR_TRY(fr_source_peek(reader->source, &head, FR_HEAD_BYTES));
    bool like_heaptrack = fr_source_is_compressed(reader->source) || strstr(reader->name, "heaptrack");
    if (fr_str_trim(head).size == 0 && head.size < FR_HEAD_BYTES)
        return FR_READER_FAIL(reader, "it is empty; check that the profiler ran%s",
                              like_heaptrack ? ". If heaptrack is still recording, it has flushed nothing "
                                               "yet: copy the file again later, or stop the program"
                                             : "");
    if (!reader->options->format)
        return recognise(reader, format);
    *format = fr_format_named(reader->options->format);
    if (*format == &fr_format_perf && fr_format_perf_data.recognise(head))
        *format = &fr_format_perf_data;
    return *format ? FR_OK
                   : FR_FAIL(reader->error, FR_BAD_USAGE, "--from: no format is called %s",
                             reader->options->format);
}

/* There is nothing to draw, but a heap in which all was freed can be compared. */
static fr_status judge_empty(fr_reader *reader, const fr_format *format, const char *damage)
{
    if (damage)
        return FR_READER_FAIL(reader, "%s, and holds no whole sample; copy it again", damage);
    if (reader->may_be_empty && reader->is_compared && reader->warning_count == 0 &&
        !reader->capture.cut_short)
        return fr_reader_advise(reader, "a capture is empty, and was taken to cost nothing; if that is a "
                                        "surprise, check that the profiler was active");
    if (reader->had_two_sides && reader->warning_count == 0)
        return FR_READER_FAIL(reader,
                              "it is a comparison whose head is empty; open it with `flamereport diff`");
    reader->line = reader->first_warning_line;
    return FR_READER_FAIL(reader,
                          "no sample could be read from it as %s%s%s; check that the profiler recorded "
                          "something",
                          format->name, reader->first_warning.size ? ": " : "",
                          reader->first_warning.size ? reader->first_warning.at : "");
}

static fr_status read_capture(fr_reader *reader)
{
    fr_profile *profile = reader->profile;
    const fr_format *format = NULL;
    FR_TRY(choose_format(reader, &format));
    uint64_t samples_before = profile->samples_added;
    FR_TRY(fr_profile_add_string(profile, &reader->capture.format, fr_str_of(format->name)));
    FR_TRY(format->read(reader));
    fr_state_measures(profile);

    reader->line = 0;
    const char *damage = fr_source_damage(reader->source);
    if (profile->samples_added == samples_before)
        FR_TRY(judge_empty(reader, format, damage));
    if (damage)
        FR_TRY(fr_reader_cut_short(reader, damage));
    if (fr_source_is_trailed(reader->source) && !reader->stopped_early)
        FR_TRY(fr_reader_warn(reader,
                              "bytes that are not compressed follow the compressed data, and were left out"));
    FR_TRY(fr_reader_count_warnings(reader));
    if (reader->captures_added)
        return FR_OK;

    FR_TRY(fr_profile_add_location(profile, &reader->capture.file, fr_str_of(reader->name)));
    reader->capture.run = reader->run;
    FR_TRY(FR_PUSH(profile->captures, reader->capture));
    reader->capture.run = reader->base_run;
    return reader->had_two_sides && reader->base_run != FR_NONE ? FR_PUSH(profile->captures, reader->capture)
                                                                : FR_OK;
}

fr_status fr_read_capture(fr_reader *reader)
{
    reader->profile->limit = NULL;
    fr_status status = read_capture(reader);
    if (status == FR_OVER_LIMIT && reader->profile->limit)
        fr_reader_set_error(
            reader, "%s, which is past the limit; check that the file is a capture and is not damaged",
            reader->profile->limit);
    fr_arena_free(&reader->arena);
    return status;
}
