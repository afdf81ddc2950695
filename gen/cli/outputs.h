/* The files that the command writes. None is replaced until all are written, even if a signal ends it. */
#pragma once

#include "cli/arguments.h"
#include "io/output.h"

typedef struct {
    fr_output file;
    fr_writer_fn *writer;
    char default_path[32];
} fr_target;

typedef struct {
    fr_target *targets;
    size_t count;
    bool uses_stdout;
    const char *chosen_path; /* a name that the user did not give, or NULL */
} fr_outputs;

/* Comes before reading, so that a wrong path costs no waiting. Close the outputs whatever the result. */
fr_status fr_outputs_open(fr_outputs *outputs, const fr_arguments *arguments, fr_error *error);
fr_status fr_outputs_write(fr_outputs *outputs, fr_job *job, fr_error *error);
void fr_outputs_close(fr_outputs *outputs);
