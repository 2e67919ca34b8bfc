#include "source/slurm/sacct.h"

#include "model/run.h"
#include "source/slurm/sacct_row.h"
#include "util/buf.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

enum {
    FIRST_SLICE_S = 26 * HOUR, /* of the newest first: the last day takes one query */
    MIN_SLICE_S = MINUTE,
    MAX_SLICES = 1000,
    MAX_TOO_SLOW = 2,
};

struct request {
    struct slurm *slurm;
    struct strings command; /* all but the separator and the window */
    size_t column_count;
    struct sacct_rows rows;
    struct query *whole, *slice;

    struct strings ranges; /* the ids that were asked for, if any is a range of tasks */

    int64_t window_end;
    int64_t since, until; /* what is left of the window */
    int64_t from, to;     /* the slice under way */
    int64_t span_s, asked_ms;
    bool by_id, newest_first, has_rows;
    int too_slow;
    struct run_table given; /* the runs that later slices may hold too */

    job_sink *on_job;
    query_done *on_done;
    void *context;
};

static bool is_last_slice(const struct request *request)
{
    return request->from == request->since && request->to == request->until;
}

static bool reaches_next_slice(const struct request *request, const struct job *job)
{
    if (is_last_slice(request))
        return false;
    return request->newest_first ? job->submit <= request->from : job->end <= 0 || job->end >= request->to;
}

static bool is_repeat(void *context, const struct job *job)
{
    struct request *request = context;
    bool repeated = request->given.jobs.len && run_table_find(&request->given, job);
    if (!repeated && reaches_next_slice(request, job))
        run_table_add(&request->given, job_copy(job));
    return repeated;
}

static void take_job(void *context, struct job *job)
{
    struct request *request = context;
    bool wanted = !request->ranges.len;
    VEC_EACH (id, &request->ranges)
        wanted |= job_answers_to(job, *id);
    /* The record of a resized job's last size stands for it, even where the two could not be merged. */
    wanted &= job->state != STATE_RESIZING || job->end >= request->window_end || request->rows.each_size;
    job->resized |= job->nodes && job->start > 0 && job->submit > job->start;
    if (request->rows.each_size && job->resized) { /* it counts as submitted at the resize */
        job->elapsed_s = MAX_OF(job->elapsed_s - (job->submit - job->start), 0);
        job->start = job->submit;
    }
    job->resized |= request->rows.each_size && job->state == STATE_RESIZING;
    if (wanted)
        request->on_job(request->context, job);
    else
        job_free(job);
}

static void take_row(void *context, char *const *asked)
{
    struct request *request = context;
    const char *cells[SACCT_COLUMN_COUNT] = {0};
    memcpy((void *)cells, (const void *)asked, request->column_count * sizeof *cells);
    request->has_rows = true;
    sacct_rows_add(&request->rows, cells);
}

static void ask_slice(struct request *request);

static void move_on(struct request *request)
{
    if (request->newest_first)
        request->until = request->from;
    else
        request->since = request->to;
    /* Much of a slow answer's time may not depend on the window, so only a very slow one stops the growth. */
    int64_t taken_ms = clock_ms() - request->asked_ms;
    int64_t timeout_ms = request->slurm->timeout_ms;
    int growth = taken_ms < timeout_ms / 3 ? 8 : taken_ms < 4 * timeout_ms ? 2 : 1;
    request->span_s = (request->to - request->from) * (request->too_slow ? 1 : growth);
}

/* Whether a shorter slice is worth a try. */
static bool narrow(struct request *request, enum query_status status)
{
    int64_t tried_s = request->to - request->from;
    if (request->by_id || request->has_rows || (status != QUERY_TOO_WIDE && status != QUERY_TOO_SLOW))
        return false;
    request->too_slow += status == QUERY_TOO_SLOW;
    request->span_s = status == QUERY_TOO_SLOW ? tried_s / 8 : (tried_s + 1) / 2;
    if (request->span_s < MIN_SLICE_S || request->too_slow > MAX_TOO_SLOW ||
        (request->until - request->since) / request->span_s > MAX_SLICES)
        return false;
    request->slurm->widest_window_s = request->span_s;
    return true;
}

static void slice_done(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->slice = NULL;
    if (result->status == QUERY_OK && !is_last_slice(request)) {
        sacct_rows_end_record(&request->rows);
        move_on(request);
        ask_slice(request);
    } else if (narrow(request, result->status)) {
        ask_slice(request);
    } else {
        if (result->status == QUERY_OK)
            sacct_rows_end(&request->rows);
        request->on_done(request->context, result);
        query_cancel(request->whole);
    }
}

static void ask_slice(struct request *request)
{
    int64_t span_s = MIN_OF(request->span_s, request->until - request->since);
    int64_t widest_s = request->slurm->widest_window_s;
    if (widest_s && !request->by_id && (request->until - request->since) / widest_s <= MAX_SLICES)
        span_s = MIN_OF(span_s, widest_s);
    request->from = request->newest_first ? request->until - span_s : request->since;
    request->to = request->from + span_s;
    request->asked_ms = clock_ms();
    request->has_rows = false;

    struct query_spec spec = query_table(sacct_titles, request->column_count);
    VEC_EACH (word, &request->command)
        strings_add(&spec.command, *word);
    strings_addf(&spec.command, "--delimiter=%s", spec.separator);
    /* "uts" keeps time zones out of it. */
    strings_addf(&spec.command, "--starttime=uts%" PRId64, request->from);
    strings_addf(&spec.command, "--endtime=uts%" PRId64, request->to);
    spec.may_be_slow = true;
    spec.context = request;
    spec.on_row = take_row;
    spec.on_done = slice_done;
    request->slice = query_start(request->slurm, &spec);
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->slice);
    sacct_rows_discard(&request->rows);
    strings_free(&request->ranges);
    strings_free(&request->command);
    run_table_free(&request->given);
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

    add_option(command, "partition", filter->partition);
    add_option(command, "accounts", filter->account);
    add_option(command, "qos", filter->qos);
    if (filter->without_steps)
        strings_add(command, "--allocations");
    add_option(command, "name", filter->name);
    /* With states, the window selects by the time at which a job was in one of them. */
    add_option(command, "state",
               str_or(filter->states, filter->ended_only ? "CD,F,TO,OOM,CA,NF,PR,BF,DL,RQ,RS,RV" : NULL));
}

/* sacct takes no ranges of tasks, so it is asked for the whole array. */
static void add_ids(struct request *request, const char *ids)
{
    if (!ids || !strchr(ids, '[')) {
        add_option(&request->command, "jobs", ids);
        return;
    }
    struct buf asked = {0};
    job_id_list_split(ids, &request->ranges);
    VEC_EACH (id, &request->ranges) {
        struct job_id key;
        bool is_range = job_id_parse(*id, &key) && key.kind == ID_RANGE;
        buf_join(&asked, ",", is_range ? format_count(key.base).text : *id);
    }
    add_option(&request->command, "jobs", buf_str(&asked));
    buf_free(&asked);
}

struct query *sacct_jobs(struct slurm *slurm, const struct job_filter *filter, job_sink *on_job,
                         query_done *on_done, void *context)
{
    /* The default window can miss a job that has just run. MaxQueryTimeRange spares queries by id. */
    int64_t now = clock_now();
    int64_t since = filter->since > 0 ? filter->since : (filter->ids ? 0 : now - DAY);
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm,
                                .column_count = filter->without_qos ? SACCT_QOS : SACCT_ASKED_COUNT,
                                .rows = {.on_job = take_job,
                                         .context = request,
                                         .is_repeat = is_repeat,
                                         .each_size = filter->each_size},
                                .since = MAX_OF(since, 20 * DAY),
                                .until = filter->until > 0 ? filter->until : now + HOUR,
                                .span_s = filter->newest_first && !filter->ids ? FIRST_SLICE_S : INT64_MAX,
                                .by_id = filter->ids != NULL,
                                .newest_first = filter->newest_first,
                                .on_job = on_job,
                                .on_done = on_done,
                                .context = context};
    struct buf format = {0};
    for (size_t i = 0; i < request->column_count; i++)
        buf_join(&format, ",", sacct_titles[i]);
    strings_add_all(&request->command, "sacct", "--parsable", "--noheader", "--noconvert", "--duplicates",
                    NULL);
    add_option(&request->command, "format", buf_str(&format));
    buf_free(&format);
    add_filter(&request->command, filter);
    add_ids(request, filter->ids);
    request->window_end = request->until;
    slurm_add_cluster(slurm, &request->command);
    ask_slice(request);
    return request->whole = query_of_parts(release, request);
}
