#include "slurm/sacct.h"

#include "slurm/sacct_row.h"
#include "util/buf.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

/* sacct is silent until slurmdbd has gathered the whole answer, which for a long window takes minutes. */
enum { LONG_WINDOW_PATIENCE = 20 };

struct request {
    struct sacct_rows rows;
    struct job *job; /* whose submit line is wanted */
    query_done *on_done;
    void *context;
};

static void take_row(void *context, char *const *asked)
{
    struct request *request = context;
    const char *cells[SACCT_COLUMN_COUNT] = {0};
    memcpy((void *)cells, (const void *)asked, SACCT_ASKED_COUNT * sizeof *cells);
    sacct_rows_add(&request->rows, cells);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    if (result->status == QUERY_OK)
        sacct_rows_end(&request->rows);
    request->on_done(request->context, result);
}

static void release(void *context)
{
    struct request *request = context;
    job_free(request->rows.job);
    free(request);
}

static void add_option(struct strings *command, const char *name, const char *value)
{
    if (!str_empty(value))
        strings_addf(command, "--%s=%s", name, value);
}

static void add_filter(struct strings *command, const struct job_filter *filter)
{
    if (str_empty(filter->user))
        strings_add(command, "--allusers");
    add_option(command, "user", filter->user);
    add_option(command, "jobs", filter->ids);
    add_option(command, "partition", filter->partition);
    add_option(command, "accounts", filter->account);
    add_option(command, "name", filter->name);
    /* With states, the window selects by the time at which a job was in one of them. */
    add_option(command, "state",
               str_or(filter->states, filter->ended_only ? "CD,F,TO,OOM,CA,NF,PR,BF,DL,RQ,RS,RV" : NULL));
    /* The default window can miss a job that has just run. "uts" keeps time zones out of it. */
    int64_t now = clock_now();
    int64_t since = filter->since > 0 ? filter->since : (filter->ids ? 0 : now - DAY);
    strings_addf(command, "--starttime=uts%" PRId64, MAX_OF(since, 20 * DAY));
    strings_addf(command, "--endtime=uts%" PRId64, filter->until > 0 ? filter->until : now + HOUR);
}

static struct query *start(struct slurm *slurm, struct query_spec *spec, const struct job_filter *filter,
                           struct request request)
{
    struct buf format = {0};
    for (size_t i = 0; i < spec->column_count; i++)
        buf_join(&format, ",", spec->columns[i]);
    strings_add_all(&spec->command, "sacct", "--parsable", "--noheader", "--noconvert", "--duplicates", NULL);
    if (request.job)
        strings_add(&spec->command, "--allocations");
    add_option(&spec->command, "delimiter", spec->separator);
    add_option(&spec->command, "format", buf_str(&format));
    buf_free(&format);
    add_filter(&spec->command, filter);
    slurm_add_cluster(slurm, &spec->command);
    if (filter->since > 0 && clock_now() - filter->since > 2 * DAY && !filter->ids && !filter->name)
        spec->timeout_ms = slurm->timeout_ms * LONG_WINDOW_PATIENCE;
    spec->context = memcpy(xmalloc(sizeof request), &request, sizeof request);
    spec->on_done = take_end;
    spec->release = release;
    return query_start(slurm, spec);
}

struct query *sacct_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context)
{
    struct query_spec spec = query_table(sacct_titles, SACCT_ASKED_COUNT);
    spec.on_row = take_row;
    return start(slurm, &spec, filter,
                 (struct request){.rows = {on_job, context, NULL}, .on_done = on_done, .context = context});
}

static void take_submit_line(void *context, char *const *cells)
{
    struct job *job = ((struct request *)context)->job;
    if (str_empty(cells[0]))
        return;
    if (!job->detail)
        job->detail = xcalloc(1, sizeof *job->detail);
    free(job->detail->submit_line);
    job->detail->submit_line = xstrdup(cells[0]);
}

struct query *sacct_submit_line(struct slurm *slurm, struct job *job, query_done *on_done, void *context)
{
    struct query_spec spec = query_table(&sacct_titles[SACCT_SUBMIT_LINE], 1);
    spec.on_row = take_submit_line;
    struct label base = format_count(job->key.base);
    struct job_filter filter = {.ids = job->key.kind == ID_RANGE ? base.text : job->id};
    return start(slurm, &spec, &filter, (struct request){.job = job, .on_done = on_done, .context = context});
}
