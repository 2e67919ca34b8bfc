/* How a job asked, read from a script and a command line, and the patch for that script. */
#include "script/script_edit.h"

#include "show/draw/diff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *script = xstrndup(size ? (const char *)data : "", size);
    struct job *job = job_new("1");
    job->detail = xcalloc(1, sizeof *job->detail);
    job->detail->submit_line = xstrdup(script);
    struct submission submission;
    submission_of(job, script, &submission);
    job_free(job);

    const int64_t values[SIZED_COUNT] = {[SIZED_TASKS] = 1, [SIZED_MEM] = GIB, [SIZED_TIME] = HOUR};
    char *edited = script_apply(script, (int)(size % 2), values);
    struct buf diff = {0};
    diff_write(&diff, "job.sh", script, edited);
    buf_free(&diff);
    free(edited);
    free(script);
    return 0;
}
