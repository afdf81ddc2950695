/* What the environment of a CI job says about the capture: branch, commit, a link to the run, and the
 * checkout. */
#pragma once

#include "api/job.h"

/* Comes before fr_job_new. */
fr_status fr_context_add_source_root(fr_options *options);
fr_status fr_context_add_labels(fr_job *job);
