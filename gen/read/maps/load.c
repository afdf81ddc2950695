#include "read/maps/load.h"

#include "base/text/base64.h"
#include "base/text/text.h"
#include "read/maps/parse.h"
#include "symbols/maps/paths.h"

/* *real is empty unless the file is there and may be read. */
static fr_status find_file(fr_loaded_map *self, fr_str *real, fr_str directory, fr_str path)
{
    FR_TRY(fr_path_resolve(&path, &self->map.arena, directory, path));
    return fr_map_files_allow(self->files, real, path);
}

/* webpack://shop/./src/a.ts and the like start at the bundler's own directory, which is the map's or one
 * above it. */
static fr_status place_bundled_source(fr_loaded_map *self, fr_str *out, fr_str url)
{
    fr_arena *arena = &self->map.arena;
    fr_str path = {0};
    FR_TRY(fr_url_path(&path, arena, url));
    while (fr_str_cut_prefix(&path, "/") || fr_str_cut_prefix(&path, "[project]/"))
        continue;
    for (fr_str above = self->directory; above.size > 1; above = fr_path_directory(above)) {
        FR_TRY(find_file(self, out, above, path));
        if (out->size > 0)
            return FR_OK;
    }
    return fr_path_resolve(out, arena, FR_STR(""), path);
}

/* A map that was copied away from its sources is taken to lie where the script was. */
static fr_status place_source(fr_loaded_map *self, fr_str *out, fr_str url)
{
    fr_arena *arena = &self->map.arena;
    fr_str scheme = fr_url_scheme(url);
    *out = url;
    if (fr_str_is(scheme, "http") || fr_str_is(scheme, "https") || fr_str_is(scheme, "node"))
        return FR_OK;
    /* Such a URL is the source's text. */
    if (url.size == 0 || url.size > FR_MAX_URL_BYTES || fr_str_is(scheme, "data")) {
        *out = self->recorded;
        return FR_OK;
    }
    if (scheme.size > 0 && !fr_str_is(scheme, "file"))
        return place_bundled_source(self, out, url);
    fr_str path = {0};
    fr_str script = {0};
    FR_TRY(fr_url_path(&path, arena, url));
    FR_TRY(find_file(self, out, self->directory, path));
    if (out->size > 0)
        return FR_OK;
    FR_TRY(fr_url_path(&script, arena, self->recorded));
    if (fr_str_starts(self->recorded, "http"))
        fr_str_cut_prefix(&script, "/");
    return fr_path_resolve(out, arena, fr_path_directory(script), path);
}

fr_status fr_loaded_map_source(fr_loaded_map *loaded, fr_str *path, uint32_t source)
{
    fr_str *known = &loaded->sources[source].path;
    if (known->size == 0)
        FR_TRY(place_source(loaded, known, loaded->map.sources.at[source].url));
    *path = known->size > 0 ? *known : loaded->recorded;
    return FR_OK;
}

/* A source on disk only adds names, so one that cannot be read is no fault. */
static fr_status read_source(fr_loaded_map *self, uint32_t source)
{
    fr_str path = {0};
    fr_str real = {0};
    FR_TRY(fr_loaded_map_source(self, &path, source));
    if (fr_str_starts(path, "/"))
        FR_TRY(find_file(self, &real, FR_STR(""), path));
    fr_buffer bytes = {0};
    fr_error unused;
    fr_status status = real.size > 0 ? fr_map_files_read(&bytes, real, &unused) : FR_IO_FAILED;
    if (status == FR_OK)
        status = fr_script_text_new(&self->sources[source].text, fr_buffer_str(&bytes));
    fr_buffer_free(&bytes);
    return status == FR_NO_MEMORY ? status : FR_OK;
}

static fr_status source_text(void *context, const fr_script_text **out, uint32_t source)
{
    fr_loaded_map *self = context;
    fr_loaded_source *loaded = &self->sources[source];
    *out = &loaded->text;
    if (loaded->has_tried_text)
        return FR_OK;
    loaded->has_tried_text = true;
    fr_str content = self->map.sources.at[source].content;
    return content.size > 0 ? fr_script_text_new(&loaded->text, content) : read_source(self, source);
}

/* url = "data:" type [";base64"] "," data */
static fr_status decode_inline(fr_buffer *out, fr_str url)
{
    fr_split parts = fr_str_split(url, ',');
    if (fr_str_ends(parts.before, ";base64")) {
        struct base64_decode_ctx decoder;
        base64_decode_init(&decoder);
        (void)fr_base64_decode(out, &decoder, parts.after); /* an empty map is refused later */
    } else if (fr_buffer_room(out, parts.after.size + 1)) {
        out->size = fr_url_unescape(out->at, parts.after);
    }
    return out->status;
}

/* Where the script's comment says, or beside it. A URL with a host counts only for the name at its end. */
static fr_status find_map(fr_loaded_map *self, fr_str *real, fr_str script, fr_str url)
{
    fr_arena *arena = &self->map.arena;
    fr_str directory = fr_path_directory(script);
    fr_str path = {0};
    bool has_host = fr_str_starts(url, "//") || (fr_url_scheme(url).size > 0 && !fr_str_starts(url, "file:"));
    FR_TRY(fr_url_path(&path, arena, fr_str_split(fr_str_take(url, FR_MAX_URL_BYTES), '?').before));
    FR_TRY(fr_rewrite(&path, arena, fr_url_unescape));
    if (path.size > 0 && !has_host)
        FR_TRY(find_file(self, real, directory, path));
    if (path.size > 0 && real->size == 0)
        FR_TRY(find_file(self, real, directory, fr_str_basename(path)));
    FR_TRY(fr_join(&path, arena, fr_str_basename(script), FR_STR(".map"), FR_STR("")));
    return real->size > 0 ? FR_OK : find_file(self, real, directory, path);
}

static fr_status load(fr_loaded_map *self, const fr_map_lead *lead, fr_buffer *script, fr_buffer *map,
                      fr_error *error)
{
    fr_str path = lead->map;
    if (lead->script.size > 0)
        FR_TRY(fr_map_files_read(script, lead->script, error));
    fr_str url = path.size > 0 ? (fr_str){0} : fr_script_map_url(fr_buffer_str(script));
    if (fr_str_starts(url, "data:")) {
        path = lead->script;
        FR_TRY(decode_inline(map, url));
        script->size = (size_t)(url.at - script->at);
    } else {
        if (path.size == 0)
            FR_TRY(find_map(self, &path, lead->script, url));
        if (path.size == 0)
            return FR_OK;
        FR_TRY(fr_map_files_read(map, path, error));
    }
    self->directory = fr_path_directory(path);
    FR_TRY(fr_source_map_parse(&self->map, fr_buffer_str(map), path.at, error));
    FR_TRY(FR_NEW(self->sources, self->map.sources.count));
    if (lead->script.size > 0)
        FR_TRY(fr_script_text_new(&self->script, fr_buffer_str(script)));
    self->mapped = (fr_mapped_script){&self->map, &self->script, source_text, self};
    return FR_OK;
}

fr_status fr_loaded_map_open(fr_loaded_map *out, fr_map_files *files, const fr_map_lead *lead,
                             fr_str recorded, fr_error *error)
{
    *out = (fr_loaded_map){.files = files, .recorded = recorded};
    fr_buffer script = {0};
    fr_buffer map = {0};
    fr_status status = load(out, lead, &script, &map, error);
    fr_buffer_free(&script);
    fr_buffer_free(&map);
    return status;
}

void fr_loaded_map_free(fr_loaded_map *loaded)
{
    for (size_t i = 0; loaded->sources && i < loaded->map.sources.count; i++)
        fr_script_text_free(&loaded->sources[i].text);
    fr_free(loaded->sources);
    fr_script_text_free(&loaded->script);
    fr_source_map_free(&loaded->map);
}
