#include "read/perfdata/addresses/modules.h"

#ifdef FR_HAVE_ELFUTILS

#include "base/text/text.h"
#include "read/perfdata/addresses/side_file.h"
#include "read/unnamed.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_MODULES = 1000000 };

#define KERNEL "[kernel.kallsyms]"

/* Where `perf record` keeps copies, unless its configuration says otherwise. */
static fr_status find_cache(fr_modules *modules)
{
    const char *given = getenv("PERF_BUILDID_DIR");
    fr_str path = fr_str_of(given ?: getenv("HOME"));
    if (path.size == 0)
        return FR_OK;
    FR_TRY(fr_join(&path, &modules->recording->reader->arena, path, fr_str_of(given ? "" : "/.debug"),
                   (fr_str){"", 1}));
    modules->cache = path.at;
    return FR_OK;
}

fr_status fr_modules_start(fr_modules *modules, const fr_recording *recording)
{
    fr_reader *reader = recording->reader;
    uint32_t id = 0;
    modules->recording = recording;
    FR_TRY(find_cache(modules));
    FR_TRY(fr_modules_add(modules, &id, &(fr_module){FR_CODE_NONE, FR_STR("[unknown]")}));
    FR_TRY(fr_modules_add(modules, &id, &(fr_module){FR_CODE_KERNEL, FR_STR(KERNEL)}));
    FR_TRY(fr_modules_add(modules, &id, &(fr_module){FR_CODE_KERNEL_MODULES, FR_STR(KERNEL)}));
    return fr_perf_map_load(&modules->given_maps, &reader->options->perf_maps, reader->error);
}

fr_status fr_modules_add(fr_modules *modules, uint32_t *id, const fr_module *module)
{
    fr_buffer key = {0};
    fr_buffer_add(&key, module->name);
    fr_buffer_char(&key, '\0');
    fr_buffer_add(&key, module->identity.build_id);
    fr_buffer_varint(&key, module->identity.inode);
    fr_buffer_varint(&key, module->kind);
    fr_status status = key.status ?: fr_strings_add(&modules->keys, id, fr_buffer_str(&key));
    fr_buffer_free(&key);
    if (status != FR_OK || *id < modules->list.count)
        return status;
    if (*id == MAX_MODULES) {
        modules->recording->reader->profile->limit = "it maps more than 1,000,000 files";
        return FR_OVER_LIMIT;
    }
    fr_module added = *module;
    added.name.at = modules->keys.list.at[*id].at;
    added.identity.build_id.at = added.name.at + added.name.size + 1;
    added.owner = *id;
    return FR_PUSH(modules->list, added);
}

/* The length of a path's directory, with its last slash. */
static int directory_size(const char *path)
{
    return (int)(fr_str_of(path).size - fr_str_basename(fr_str_of(path)).size);
}

fr_status fr_modules_add_jitdump(fr_modules *modules, uint32_t *id, fr_str path, int32_t pid)
{
    const fr_reader *reader = modules->recording->reader;
    char name[sizeof "/tmp/perf--2147483648.map"];
    /* It has the name that perf gives to that memory, and its path tells it from others. */
    (void)snprintf(name, sizeof name, "/tmp/perf-%d.map", pid);
    FR_TRY(
        fr_modules_add(modules, id, &(fr_module){FR_CODE_JITDUMP, fr_str_of(name), pid, {.build_id = path}}));
    fr_module *module = &modules->list.at[*id];
    fr_buffer *bytes = &module->dump.bytes;
    if (module->is_opened)
        return FR_OK;
    module->is_opened = true;
    fr_str base = fr_str_basename(path);
    FR_TRY(fr_read_named_file(bytes, "%s%.*s", reader->options->heap.sysroot ?: "", (int)path.size, path.at));
    if (bytes->size == 0 && !reader->options->heap.sysroot)
        FR_TRY(fr_read_named_file(bytes, "/proc/%d/root%.*s", pid, (int)path.size, path.at));
    if (bytes->size == 0 && reader->path)
        FR_TRY(fr_read_named_file(bytes, "%.*s%.*s", directory_size(reader->path), reader->path,
                                  FR_STR_ARG(base)));
    return fr_jitdump_parse(&module->dump);
}

static fr_status share_copies(fr_modules *modules, fr_module *module)
{
    uint32_t file = 0;
    FR_TRY(fr_strings_add(&modules->file_keys, &file, fr_elf_key(module->elf)));
    if (file == modules->file_owners.count)
        return FR_PUSH(modules->file_owners, module->owner);
    fr_elf_free(module->elf);
    module->owner = modules->file_owners.at[file];
    module->elf = modules->list.at[module->owner].elf;
    return FR_OK;
}

fr_status fr_modules_open(fr_modules *modules, uint32_t id)
{
    const fr_reader *reader = modules->recording->reader;
    fr_module *module = &modules->list.at[id];
    if (module->is_opened || module->kind != FR_CODE_FILE)
        return FR_OK;
    module->is_opened = true;
    char root[sizeof "/proc/-2147483648/root"];
    (void)snprintf(root, sizeof root, "/proc/%d/root", module->pid);
    fr_elf_identity identity = module->identity;
    identity.process_root = root;
    if (identity.build_id.size == 0)
        identity.build_id = fr_recording_build_id(modules->recording, module->name);
    fr_elf_request request = {.path = module->name.at,
                              .mapping = module->mapping,
                              .binaries = &reader->options->heap.binaries,
                              .sysroot = reader->options->heap.sysroot,
                              .beside = reader->path,
                              .cache = modules->cache};
    FR_TRY(fr_elf_open(&module->elf, &module->finding, &request, &identity));
    return module->elf ? share_copies(modules, module) : FR_OK;
}

/* A file that is missing or is no map leaves the code unnamed. */
static fr_status try_map(fr_module *module, const char *path)
{
    struct stat about;
    fr_error ignored;
    if (module->map || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return FR_OK;
    /* A map keeps a view of its path. */
    module->map_path.size = 0;
    fr_buffer_add(&module->map_path, (fr_str){path, strlen(path) + 1});
    path = module->map_path.at;
    fr_status status =
        module->map_path.status ?: fr_perf_map_load(&module->map, &(fr_texts){&path, 1}, &ignored);
    return status == FR_NO_MEMORY ? status : FR_OK;
}

/* A process in a container writes its map there, under the number that it has there. */
static fr_status try_container_map(fr_module *module, char path[PATH_MAX])
{
    fr_buffer status = {0};
    fr_status read = fr_read_named_file(&status, "/proc/%d/status", module->pid);
    fr_str rest = fr_buffer_str(&status);
    rest = fr_str_skip(rest, fr_str_find(rest, "\nNSpid:"));
    fr_str_next_line(&rest);
    fr_str number = fr_str_split_last(fr_str_next_line(&rest), '\t').after;
    bool runs = fr_str_all(number, fr_is_digit);
    (void)snprintf(path, PATH_MAX, "/proc/%d/root/tmp/perf-%.*s.map", module->pid, FR_STR_ARG(number));
    fr_buffer_free(&status);
    return read == FR_OK && runs ? try_map(module, path) : read;
}

static fr_status load_map(const fr_reader *reader, fr_module *module)
{
    char path[PATH_MAX];
    const char *sysroot = reader->options->heap.sysroot;
    if (!sysroot)
        FR_TRY(try_container_map(module, path));
    if (!module->map && snprintf(path, PATH_MAX, "%s%s", sysroot ?: "", module->name.at) < PATH_MAX)
        FR_TRY(try_map(module, path));
    if (!module->map && reader->path &&
        snprintf(path, PATH_MAX, "%.*s%s", directory_size(reader->path), reader->path,
                 fr_str_basename(module->name).at) < PATH_MAX)
        FR_TRY(try_map(module, path));
    return FR_OK;
}

fr_status fr_modules_load(fr_modules *modules, uint32_t id)
{
    const fr_recording *recording = modules->recording;
    fr_module *module = &modules->list.at[id];
    if (module->is_loaded)
        return FR_OK;
    module->is_loaded = true;
    if (module->kind == FR_CODE_JIT_MAP)
        return load_map(recording->reader, module);
    if (module->kind != FR_CODE_KERNEL && module->kind != FR_CODE_KERNEL_MODULES)
        return module->elf ? fr_elf_load(module->elf) : FR_OK;
    fr_kernel_request request = modules->kernel;
    if (request.build_id.size == 0)
        request.build_id = fr_recording_build_id(recording, FR_STR(KERNEL));
    request.release = recording->kernel_release;
    request.wants_modules = module->kind == FR_CODE_KERNEL_MODULES;
    request.cache = modules->cache;
    request.sysroot = recording->reader->options->heap.sysroot;
    return fr_kernel_symbols_load(&module->symbols, &request);
}

static fr_status advise_on(const fr_modules *modules, fr_elf_finding finding, const char *why)
{
    fr_unnamed_files files = {0};
    for (size_t i = 0; i < modules->list.count; i++) {
        const fr_module *module = &modules->list.at[i];
        if (module->kind == FR_CODE_FILE && module->shows_unnamed && module->finding == finding &&
            module->name.at[0] == '/' && !fr_str_starts(module->name, "/memfd:"))
            fr_unnamed_add(&files, module->name);
    }
    return fr_unnamed_advise(modules->recording->reader, &files, why);
}

fr_status fr_modules_advise(const fr_modules *modules)
{
    const fr_module *kernel = &modules->list.at[FR_THE_KERNEL];
    FR_TRY(advise_on(modules, FR_ELF_MISSING, FR_FILE_NOT_FOUND));
    FR_TRY(advise_on(modules, FR_ELF_OTHER_BUILD, FR_FILE_OF_OTHER_BUILD));
    /* A processor may overshoot into the kernel even when only the user's code is sampled. */
    bool is_sampled = false;
    for (size_t i = 0; i < modules->recording->events.count; i++)
        is_sampled |= !modules->recording->events.at[i].attr.exclude_kernel;
    if (!is_sampled || !kernel->shows_unnamed || kernel->symbols.symbols.count > 0)
        return FR_OK;
    return fr_reader_advise(modules->recording->reader,
                            "no names for the kernel's functions; read the recording where it was made, as "
                            "root or with kernel.kptr_restrict set to 0");
}

void fr_modules_free(fr_modules *modules)
{
    for (size_t i = 0; i < modules->list.count; i++) {
        fr_module *module = &modules->list.at[i];
        if (module->owner == i)
            fr_elf_free(module->elf);
        fr_perf_map_free(module->map);
        fr_buffer_free(&module->map_path);
        fr_jitdump_free(&module->dump);
        fr_kernel_symbols_free(&module->symbols);
    }
    fr_free(modules->list.at);
    fr_free(modules->file_owners.at);
    fr_strings_free(&modules->keys);
    fr_strings_free(&modules->file_keys);
    fr_perf_map_free(modules->given_maps);
}

#endif
