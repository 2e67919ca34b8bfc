#include "source/slurm/sacct.h"

#include "source/slurm/sacct_row.h"
#include "util/buf.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

/* sacct is silent until slurmdbd has gathered the whole answer, which for a long window takes minutes. */
enum { LONG_WINDOW_PATIENCE = 20 };

struct request {
    struct sacct_rows rows;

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

struct query *sacct_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context)
{
    struct query_spec spec = query_table(sacct_titles, SACCT_ASKED_COUNT);
    struct buf format = {0};
    for (size_t i = 0; i < spec.column_count; i++)
        buf_join(&format, ",", spec.columns[i]);
    strings_add_all(&spec.command, "sacct", "--parsable", "--noheader", "--noconvert", "--duplicates", NULL);
    add_option(&spec.command, "delimiter", spec.separator);
    add_option(&spec.command, "format", buf_str(&format));
    buf_free(&format);
    add_filter(&spec.command, filter);
    slurm_add_cluster(slurm, &spec.command);
    if (filter->since > 0 && clock_now() - filter->since > 2 * DAY && !filter->ids && !filter->name)
        spec.timeout_ms = slurm->timeout_ms * LONG_WINDOW_PATIENCE;
    struct request *request = xmalloc(sizeof *request);
    *request =
        (struct request){.rows = {on_job, context, NULL}, .on_done = on_done, .context = context};
    spec.context = request;
    spec.on_row = take_row;
    spec.on_done = take_end;
    spec.release = release;
    return query_start(slurm, &spec);
}
