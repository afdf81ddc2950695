/* compare BASE HEAD prints a Markdown summary, and exits 1 on a regression of over 3%. */
#include <errno.h>
#include <flamereport.h>
#include <stdio.h>

static int print(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size ? 0 : EIO;
}

int main(int count, char **words)
{
    fr_options *options = NULL;
    fr_job *job = NULL;
    int code = 2;

    if (count != 3)
        (void)fputs("usage: compare BASE HEAD\n", stderr);
    else if (fr_options_new(&options) || fr_options_set(options, "fail-over", "3%") ||
             fr_job_new(&job, options))
        (void)fputs("out of memory\n", stderr);
    else if (fr_job_read_file(job, FR_BASE, words[1]) || fr_job_read_file(job, FR_HEAD, words[2]) ||
             fr_job_finish(job) || fr_job_write(job, "md", print, stdout))
        (void)fprintf(stderr, "%s\n", fr_job_error(job));
    else
        code = fr_job_gate_failed(job);
    fr_job_free(job);
    fr_options_free(options);
    return code;
}
