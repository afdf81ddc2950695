/* From a path or bytes to the runs of a profile. */
#pragma once

#include "api/options/options.h"
#include "read/files.h"

typedef struct {
    fr_role role;
    const char *path;
} fr_input;

typedef struct {
    uint32_t roles; /* a bit for each fr_role that was read, but for FR_HISTORY */
    fr_files_read files;
    const char *only_input; /* or NULL */
    const char *carrier;    /* the input that `carried` came from */
    fr_buffer carried;      /* the packed history of the first report among the base runs that has one */
} fr_loading;

/* Adds a file, a directory or standard input to the job's own profile. */
fr_status fr_job_load(fr_job *job, fr_role role, const char *path);
fr_status fr_job_load_bytes(fr_job *job, fr_role role, const char *name, fr_str bytes);

/* For reading into any profile: its `run` is still to be set. */
fr_reader fr_job_reader(fr_job *job, fr_profile *profile);
