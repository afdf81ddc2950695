#include "read/files.h"

#include "base/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static fr_status read_source(fr_reader *reader, fr_status opened)
{
    FR_TRY(opened);
    fr_source *source = reader->source;
    fr_source_watch(source, reader->options->progress, reader->options->progress_context);
    fr_status status = fr_read_capture(reader);
    fr_source_free(source);
    if (status != FR_OK || reader->base_run == FR_NONE || reader->had_two_sides)
        return status;
    return FR_FAIL(reader->error, FR_BAD_INPUT,
                   "%s: it holds only one side, being neither a diff report nor folded stacks "
                   "with two counts on every line; give BASE and HEAD",
                   reader->name);
}

static fr_status cannot_open(fr_error *error, const char *path)
{
    return errno == ENOMEM ? FR_NO_MEMORY
                           : FR_FAIL(error, FR_IO_FAILED, "%s: cannot open it: %s; check the path%s", path,
                                     strerror(errno), errno == EACCES ? " and its permissions" : "");
}

static fr_status read_file(fr_reader reader, const char *path, fr_files_read *files)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cannot_open(reader.error, path);
    struct stat about = {0};
    reader.name = is_stdin ? "stdin" : path;
    reader.path = !is_stdin && fstat(fd, &about) == 0 && S_ISREG(about.st_mode) ? path : NULL;
    fr_status status = read_source(&reader, fr_source_new_fd(&reader.source, fd, reader.name, reader.error));
    if (!is_stdin)
        close(fd);
    return status != FR_OK || !files
               ? status
               : FR_PUSH(files->list, (fr_file_read){reader.path, reader.run, about.st_dev, about.st_ino});
}

fr_status fr_read_bytes(fr_reader reader, const char *name, fr_str bytes, fr_files_read *files)
{
    reader.name = name;
    FR_TRY(read_source(&reader, fr_source_new_bytes(&reader.source, bytes, name, reader.error)));
    return files ? FR_PUSH(files->list, (fr_file_read){NULL, reader.run}) : FR_OK;
}

/* `gzip -k` and `zstd` leave the file beside its packed copy. */
static bool is_packed_copy(const char *path, const char *of)
{
    fr_str ending = fr_str_of(path);
    return fr_str_cut_prefix(&ending, of) && (fr_str_is(ending, ".gz") || fr_str_is(ending, ".zst"));
}

fr_status fr_skip_if_read(bool *out, fr_profile *profile, fr_side side, const char *path,
                          const fr_files_read *files)
{
    struct stat about;
    *out = false;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0)
        return FR_OK;
    for (size_t i = 0; i < files->list.count && !*out; i++) {
        const fr_file_read *file = &files->list.at[i];
        *out = file->path && profile->runs.at[file->run].side == side &&
               ((file->inode == about.st_ino && file->device == about.st_dev) ||
                is_packed_copy(path, file->path) || is_packed_copy(file->path, path));
    }
    return *out ? fr_profile_add_message(profile, FR_WARNING, fr_str_of(path), 0,
                                         FR_STR("this file was given before, perhaps packed or under another "
                                                "name, and counts only once"))
                : FR_OK;
}

static fr_status list_entry(fr_texts *out, fr_arena *arena, fr_str directory, const char *name)
{
    fr_str path;
    struct stat about;
    FR_TRY(
        fr_join(&path, arena, directory, fr_str_of(fr_str_ends(directory, "/") ? "" : "/"), fr_str_of(name)));
    return name[0] != '.' && (stat(path.at, &about) != 0 || S_ISREG(about.st_mode)) ? FR_PUSH(*out, path.at)
                                                                                    : FR_OK;
}

fr_status fr_list_captures(fr_texts *out, fr_arena *arena, const char *directory, fr_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    fr_status status = count < 0 ? cannot_open(error, directory) : FR_OK;
    for (int i = 0; i < count; i++) {
        status = status ?: list_entry(out, arena, fr_str_of(directory), entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    if (status == FR_OK && out->count == 0)
        return FR_FAIL(error, FR_BAD_INPUT,
                       "%s: the directory holds no files; name the captures, or the directory that "
                       "holds them itself",
                       directory);
    return status;
}

static fr_str file_name(const fr_profile *profile, const fr_capture *capture)
{
    return fr_str_basename(fr_profile_string(profile, capture->file));
}

/* A report that was written beside its captures holds them once more. */
static fr_status refuse_own_report(const fr_reader *reader, size_t first_capture)
{
    const fr_profile *profile = reader->profile;
    const fr_capture *end = profile->captures.at + profile->captures.count;
    for (const fr_capture *stored = profile->captures.at + first_capture; stored < end; stored++) {
        for (const fr_capture *raw = profile->captures.at + first_capture;
             stored->report.size > 0 && raw < end; raw++) {
            if (raw->report.size == 0 && raw->format == stored->format &&
                fr_str_equal(file_name(profile, raw), file_name(profile, stored)))
                return FR_FAIL(reader->error, FR_BAD_INPUT,
                               "%.*s: this report was made from %.*s, which lies beside it and would count "
                               "twice; move the report out of the directory",
                               FR_STR_ARG(stored->report), FR_STR_ARG(file_name(profile, raw)));
        }
    }
    return FR_OK;
}

static fr_status read_parts(fr_reader reader, const fr_texts *parts, fr_files_read *files)
{
    size_t first_capture = reader.profile->captures.count;
    for (size_t i = 0; i < parts->count; i++) {
        bool skips = false;
        FR_TRY(fr_skip_if_read(&skips, reader.profile, reader.profile->runs.at[reader.run].side, parts->at[i],
                               files));
        if (!skips)
            FR_TRY(read_file(reader, parts->at[i], files));
    }
    return refuse_own_report(&reader, first_capture);
}

fr_status fr_read_path(fr_reader reader, const char *path, fr_files_read *files)
{
    struct stat about;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return read_file(reader, path, files);
    if (reader.base_run != FR_NONE)
        return FR_FAIL(reader.error, FR_BAD_USAGE, "%s: a directory is one run; give BASE and HEAD", path);

    fr_files_read own = {0};
    fr_texts parts = {0};
    files = files ?: &own;
    fr_status status =
        fr_list_captures(&parts, &files->paths, path, reader.error) ?: read_parts(reader, &parts, files);
    if (status == FR_OK && files != &own)
        status = FR_PUSH(files->list, (fr_file_read){path, reader.run, about.st_dev, about.st_ino, true});
    fr_free(parts.at);
    fr_files_read_free(&own);
    return status;
}

void fr_files_read_free(fr_files_read *files)
{
    fr_free(files->list.at);
    fr_arena_free(&files->paths);
}
