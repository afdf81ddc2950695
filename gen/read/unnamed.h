/* Advice on programs and libraries whose addresses got no names. */
#pragma once

#include "read/reader.h"

#define FR_FILE_NOT_FOUND "not found; give a copy with --binary FILE or --sysroot DIR"
#define FR_FILE_OF_OTHER_BUILD \
    "what was found is another build; give the recorded one with --binary FILE or --sysroot DIR"

typedef struct {
    fr_str first[4];
    size_t count;
} fr_unnamed_files;

void fr_unnamed_add(fr_unnamed_files *files, fr_str path);
/* Says nothing if there are no files. */
fr_status fr_unnamed_advise(fr_reader *reader, const fr_unnamed_files *files, const char *why);
