#include "read/unnamed.h"

void fr_unnamed_add(fr_unnamed_files *files, fr_str path)
{
    if (files->count < FR_LENGTH(files->first))
        files->first[files->count] = path;
    files->count++;
}

fr_status fr_unnamed_advise(fr_reader *reader, const fr_unnamed_files *files, const char *why)
{
    fr_buffer list = {0};
    size_t shown = FR_MIN(files->count, FR_LENGTH(files->first));
    for (size_t i = 0; i < shown; i++)
        fr_buffer_printf(&list, "%s%.*s", i > 0 ? ", " : "", FR_STR_ARG(files->first[i]));
    if (files->count > shown)
        fr_buffer_printf(&list, " and %zu more", files->count - shown);
    fr_status status = list.status;
    if (status == FR_OK && shown > 0)
        status = fr_reader_advise(reader, "no names for frames in %.*s: %s", (int)list.size, list.at, why);
    fr_buffer_free(&list);
    return status;
}
