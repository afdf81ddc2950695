/* Each script's map is loaded once, and judged for each run apart: with two builds and one directory, the
 * file on disk fits at most one side. A map of another build would give confident wrong names, so a run
 * gets all of a map's names or none. */
#include "read/maps/apply.h"

#include "base/sort.h"
#include "profile/edit/replace.h"
#include "read/maps/frames.h"
#include "symbols/maps/paths.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    /* How many functions must fit for each that does not. Without the script, places are judged by the map's
     * segments alone, which is rougher. */
    FITS_FOR_A_MISFIT = 20,
    FITS_FOR_A_MISFIT_WITHOUT_SCRIPT = 12,
    FITS_FOR_A_GUESS = 3,
    INLINED_REACH = 256,   /* how many frames above a line are asked whether it is theirs */
    MINIFIED_FUNCTIONS = 3 /* make a script a minified one */
};

/* A frame of a script in one run's stacks. */
typedef struct {
    uint32_t script, run, frame;
    uint32_t line, column;
} use;

typedef struct {
    fr_str path;
    size_t first, count; /* of its leads */
} script_leads;

/* The uses of one script in one run. */
typedef struct {
    const use *uses;
    size_t count;
    size_t score;         /* of the best map so far, plus 1 */
    bool has_other_build; /* a map that was meant for it did not fit */
} run_uses;

typedef struct {
    fr_profile *profile;
    const fr_read_options *options;
    fr_map_files files;
    fr_strings urls;
    FR_VEC(script_leads) scripts; /* numbered as the URLs are */
    fr_run_frames frames;
    use *uses; /* by script, run and place */
    fr_replacements replacements;
    fr_map_leads leads;
    FR_VEC(run_uses) runs;
    fr_arena arena;
    bool has_used_given;
} applier;

/* What is known of one script's functions under one map. */
typedef struct {
    fr_loaded_map loaded;
    fr_map index_of_frame;
    FR_VEC(fr_original_function) functions;
} attempt;

static fr_status FR_PRINTF(3, 4) say(applier *self, fr_level level, const char *format, ...)
{
    char text[sizeof(fr_error) + 256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return fr_profile_add_message(self->profile, level, FR_STR(""), 0, fr_str_of(text));
}

static fr_status original_of(const applier *self, attempt *tried, const fr_original_function **out,
                             uint32_t frame)
{
    uint32_t index = fr_map_get(&tried->index_of_frame, frame);
    if (index == FR_NONE) {
        fr_script_frame script = {0};
        fr_original_function original;
        fr_script_frame_of(&script, self->profile, frame);
        FR_TRY(fr_map_function(&original, &tried->loaded.map.arena, &tried->loaded.mapped, &script.function));
        index = (uint32_t)tried->functions.count;
        FR_TRY(FR_PUSH(tried->functions, original));
        FR_TRY(fr_map_set(&tried->index_of_frame, frame, index));
    }
    *out = &tried->functions.at[index];
    return FR_OK;
}

/* V8 books some samples of an inlined function to its caller, with their own line. A frame cannot have a line
 * of another source, so the function that starts or also ran on that line is put beneath it. */
static fr_status add_inlined(applier *self, attempt *tried, const run_uses *run, uint32_t *mapped,
                             uint32_t line, const fr_segment *running)
{
    size_t end = 0;
    FR_BISECT(end, run->count, run->uses[end].line <= line);
    for (size_t i = end; i-- > end - FR_MIN(end, INLINED_REACH);) {
        const fr_frame *frame = &self->profile->frames.at[run->uses[i].frame];
        const fr_original_function *original = NULL;
        FR_TRY(original_of(self, tried, &original, run->uses[i].frame));
        if ((frame->line == line ? frame->symbol != 0 : frame->at_line == line) &&
            original->source == running->source)
            return fr_add_mapped_frame(self->profile, mapped, run->uses[i].frame, &tried->loaded, original,
                                       running, true);
    }
    return FR_OK;
}

static fr_status replace(applier *self, attempt *tried, const run_uses *run, const use *one)
{
    const fr_original_function *original = NULL;
    uint32_t line = self->profile->frames.at[one->frame].at_line;
    uint32_t mapped = FR_NONE;
    uint32_t inlined = FR_NONE;
    const fr_segment *running =
        line > 0 ? fr_map_running_line(&tried->loaded.map,
                                       &(fr_generated_function){{0}, one->line, one->column}, line)
                 : NULL;
    FR_TRY(original_of(self, tried, &original, one->frame));
    FR_TRY(fr_add_mapped_frame(self->profile, &mapped, one->frame, &tried->loaded, original, running, false));
    if (mapped != FR_NONE && running && !original->is_top_level && running->source != original->source)
        FR_TRY(add_inlined(self, tried, run, &inlined, line, running));
    FR_TRY(fr_map_set(&self->replacements.frames, fr_key_of(one->run, one->frame), mapped));
    return fr_map_set(&self->replacements.callees, fr_key_of(one->run, one->frame), inlined);
}

static fr_status try_on_run(applier *self, attempt *tried, const fr_map_lead *lead, run_uses *run)
{
    const fr_original_function *original = NULL;
    size_t counts[FR_CANNOT_TELL + 1] = {0};
    for (size_t i = 0; i < run->count; i++) {
        const use *one = &run->uses[i];
        FR_TRY(original_of(self, tried, &original, one->frame));
        counts[original->fit] += i == 0 || one->line != one[-1].line || one->column != one[-1].column;
    }
    size_t against =
        counts[FR_MISFITS] * (lead->script.size > 0 ? FITS_FOR_A_MISFIT : FITS_FOR_A_MISFIT_WITHOUT_SCRIPT);
    if (counts[FR_FITS] < against || (!lead->is_sure && counts[FR_FITS] < FITS_FOR_A_GUESS)) {
        run->has_other_build |= lead->is_sure;
        return FR_OK;
    }
    if (counts[FR_FITS] < run->score)
        return FR_OK;
    run->score = counts[FR_FITS] + 1;
    self->has_used_given |= lead->is_given;
    for (size_t i = 0; i < run->count; i++)
        FR_TRY(replace(self, tried, run, &run->uses[i]));
    return FR_OK;
}

static fr_status try_lead(applier *self, const fr_map_lead *lead, fr_str url, bool *is_broken)
{
    attempt tried = {0};
    fr_error error;
    fr_status status = fr_loaded_map_open(&tried.loaded, &self->files, lead, url, &error);
    if (status != FR_OK && status != FR_NO_MEMORY) {
        *is_broken = true;
        status = say(self, FR_WARNING, "a source map was left unused: %s", error.message);
    }
    for (size_t i = 0; i < self->runs.count && tried.loaded.mapped.map && status == FR_OK; i++)
        status = try_on_run(self, &tried, lead, &self->runs.at[i]);
    fr_loaded_map_free(&tried.loaded);
    fr_map_free(&tried.index_of_frame);
    fr_free(tried.functions.at);
    return status;
}

static bool is_minified(const fr_generated_function *function)
{
    return function->column > FR_MINIFIED_COLUMN && function->name.size > 0 &&
           function->name.size <= FR_MINIFIED_NAME;
}

static bool looks_minified(const applier *self, const run_uses *run)
{
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        fr_script_frame script = {0};
        fr_script_frame_of(&script, self->profile, run->uses[i].frame);
        count += is_minified(&script.function) && (i == 0 || run->uses[i].column != run->uses[i - 1].column);
    }
    return count >= MINIFIED_FUNCTIONS;
}

static fr_status advise(applier *self, const run_uses *run, fr_str path)
{
    bool has_base = false;
    for (size_t i = 0; i < self->profile->runs.count && run->has_other_build; i++)
        has_base |= self->profile->runs.at[i].side == FR_SIDE_BASE;
    const char *whose = !has_base                                                     ? "the"
                        : self->profile->runs.at[run->uses->run].side == FR_SIDE_BASE ? "base's"
                                                                                      : "head's";
    if (run->has_other_build)
        return say(self, FR_ADVICE,
                   "the source map of %.*s is from another build than %s capture, and was left unused there; "
                   "make a report right after recording, or give that build's map with --source-map",
                   FR_STR_ARG(fr_str_basename(path)), whose);
    if (fr_str_has(path, "node_modules/") || !looks_minified(self, run))
        return FR_OK;
    return say(self, FR_ADVICE,
               "a script is minified, and no source map for it lies under the source root; build with source "
               "maps, or say where they are with --source-map");
}

static fr_status map_script(applier *self, const use *uses, size_t count)
{
    fr_str url = self->urls.list.at[uses->script];
    const script_leads *script = &self->scripts.at[uses->script];
    self->runs.count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && uses[end].run == uses[start].run)
            end++;
        FR_TRY(FR_PUSH(self->runs, (run_uses){uses + start, end - start}));
    }
    bool is_broken = false;
    for (size_t i = 0; i < script->count; i++)
        FR_TRY(try_lead(self, &self->leads.at[script->first + i], url, &is_broken));
    for (size_t i = 0; i < self->runs.count && !is_broken; i++) {
        if (self->runs.at[i].score == 0)
            FR_TRY(advise(self, &self->runs.at[i], script->path));
    }
    return FR_OK;
}

static int compare_uses(const void *context, uint32_t a, uint32_t b)
{
    const use *x = (const use *)context + a;
    const use *y = (const use *)context + b;
    return FR_ORDER_BY(x, y, script) ?: FR_ORDER_BY(x, y, run) ?: FR_ORDER_BY(x, y, line) ?: FR_ORDER_BY(x, y, column);
}

static fr_status find_script(applier *self, uint32_t *index, fr_str url)
{
    FR_TRY(fr_strings_add(&self->urls, index, url));
    if (*index < self->scripts.count)
        return FR_OK;
    if (*index == 0)
        FR_TRY(fr_map_files_new(&self->files, self->options));
    script_leads script = {.first = self->leads.count};
    FR_TRY(
        fr_url_path(&script.path, &self->arena, fr_str_take(self->urls.list.at[*index], FR_MAX_URL_BYTES)));
    FR_TRY(fr_map_files_search(&self->files, &self->leads, script.path));
    script.count = self->leads.count - script.first;
    return FR_PUSH(self->scripts, script);
}

/* Finding a frame's runs takes a walk of the whole tree, so only a frame that may lead to a map or to advice
 * is looked for. */
static fr_status list_frames(applier *self)
{
    const fr_profile *profile = self->profile;
    bool *wanted = NULL;
    bool any = false;
    FR_TRY(FR_ARENA_NEW(&self->arena, wanted, profile->frames.count));
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        fr_script_frame frame;
        uint32_t script = 0;
        if (!fr_script_frame_of(&frame, profile, i))
            continue;
        FR_TRY(find_script(self, &script, frame.url));
        any |= wanted[i] = self->scripts.at[script].count > 0 || self->options->source_maps.count > 0 ||
                           (is_minified(&frame.function) && !fr_str_has(frame.url, "node_modules/"));
    }
    return any ? fr_profile_list_frames(&self->frames, profile, wanted) : FR_OK;
}

/* A report keeps the names that it was made with, unless --source-map asks for more. */
static fr_status list_uses(applier *self, size_t *count)
{
    const fr_profile *profile = self->profile;
    bool *is_wanted = NULL;
    bool any = false;
    FR_TRY(FR_ARENA_NEW(&self->arena, is_wanted, profile->runs.count));
    for (size_t i = 0; i < profile->captures.count; i++)
        any |= is_wanted[profile->captures.at[i].run] |=
            profile->captures.at[i].report.size == 0 || self->options->source_maps.count > 0;
    if (any)
        FR_TRY(list_frames(self));
    if (self->frames.count == 0)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&self->arena, self->uses, self->frames.count));
    for (size_t i = 0; i < self->frames.count; i++) {
        fr_run_frame found = self->frames.at[i];
        fr_script_frame script = {0};
        if (!is_wanted[found.run] || !fr_script_frame_of(&script, profile, found.frame))
            continue;
        use *next = &self->uses[(*count)++];
        *next = (use){0, found.run, found.frame, script.function.line, script.function.column};
        FR_TRY(fr_strings_add(&self->urls, &next->script, script.url));
    }
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, &self->arena, *count, compare_uses, self->uses));
    return fr_permute(self->uses, sizeof *self->uses, order, *count);
}

static fr_status apply(applier *self)
{
    size_t count = 0;
    FR_TRY(list_uses(self, &count));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && self->uses[end].script == self->uses[start].script)
            end++;
        FR_TRY(map_script(self, self->uses + start, end - start));
    }
    if (self->options->source_maps.count > 0 && count > 0 && !self->has_used_given)
        FR_TRY(say(self, FR_ADVICE,
                   "--source-map has no map that fits a script of the capture; name the directory that holds "
                   "SCRIPT.map, from the build that was recorded"));
    return fr_profile_replace_frames(self->profile, &self->replacements);
}

fr_status fr_apply_source_maps(fr_profile *profile, const fr_read_options *options)
{
    if (options->verbatim)
        return FR_OK;
    applier self = {profile, options};
    fr_status status = apply(&self);
    fr_map_files_free(&self.files);
    fr_strings_free(&self.urls);
    fr_free(self.frames.at);
    fr_map_free(&self.replacements.frames);
    fr_map_free(&self.replacements.callees);
    fr_free(self.leads.at);
    fr_free(self.scripts.at);
    fr_free(self.runs.at);
    fr_arena_free(&self.arena);
    return status;
}
