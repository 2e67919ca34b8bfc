#include "analysis/relatives.h"

#include "judge/groups/job_name.h"
#include "judge/work/work.h"
#include "source/archive/archive_load.h"
#include "source/slurm/few_runs.h"
#include "source/slurm/runs.h"
#include "source/slurm/stored.h"
#include "util/str.h"

enum {
    NEIGHBOURS = 50, /* on each side of its number */
    MAX_FOUND = 1000,
    MAX_DRIVEN = 50000,
    SEARCH_S = 7 * DAY,
};

static void finish(void *context)
{
    struct relatives *relatives = context;
    for (size_t i = 0; i < relatives->loader.jobs.len; i++)
        file_loader_give(&relatives->loader, i, relatives->jobs.at[i]);
    file_loader_clear(&relatives->loader);
    relatives->busy = false;
    if (relatives->on_done)
        relatives->on_done(relatives->context);
}

static const struct job *get_run(void *context, size_t index)
{
    const struct relatives *relatives = context;
    return index < relatives->jobs.len ? relatives->jobs.at[index] : relatives->subject;
}

/* Only the logs of its own work are read, and of the runs that a log may yet show to be. */
static void archive_done(void *context, const struct query_result *result)
{
    (void)result;
    struct relatives *relatives = context;
    const struct job *subject = relatives->subject;
    size_t count = relatives->jobs.len;
    struct work_place *places = work_find(get_run, relatives, count + 1);
    relatives->query = NULL;
    relatives->jobs.len = 0;
    for (size_t i = 0; i < count; i++) {
        struct job *job = relatives->jobs.at[i];
        bool is_alike =
            job->name == subject->name && (!subject->work_dir || job->work_dir == subject->work_dir);
        bool may_drive = job_name_engine(subject->name) && job->start <= subject->submit;
        if ((places[count].kind && places[i].id == places[count].id) || is_alike || may_drive)
            jobs_add(&relatives->jobs, job);
        else
            job_free(job);
    }
    work_places_free(places, count + 1);
    for (size_t i = 0; i < MIN_OF(relatives->jobs.len, (size_t)FILES_BATCH); i++) {
        const struct job *job = relatives->jobs.at[i];
        file_loader_add(&relatives->loader, job, job->nodes && i < MAX_ARRAY_LOGS ? FILES_LOG : FILES_SCRIPT);
    }
    if (relatives->jobs.len)
        file_loader_start(&relatives->loader, relatives->source, finish, relatives);
    else
        finish(relatives);
}

static void details_done(void *context, const struct query_result *result)
{
    (void)result;
    struct relatives *relatives = context;
    struct jobs first = {.at = relatives->jobs.at, .len = MIN_OF(relatives->jobs.len, (size_t)FILES_BATCH)};
    relatives->query = archive_load(relatives->source->slurm, &first, archive_done, relatives);
}

/* Those that did not complete first, then the nearest to the subject. */
static int by_interest(const void *a, const void *b, void *subject)
{
    const struct job *one = *(struct job *const *)a;
    const struct job *other = *(struct job *const *)b;
    int64_t base = ((const struct job *)subject)->key.base;
    int order = COMPARE(one->state == STATE_COMPLETED, other->state == STATE_COMPLETED);
    order = order ? order : COMPARE(llabs(one->key.base - base), llabs(other->key.base - base));
    return order ? order : job_id_compare(&one->key, &other->key);
}

static void load_details(struct relatives *relatives)
{
    if (relatives->queries[0].query || relatives->queries[1].query || relatives->lacks_files)
        return;
    struct jobs *jobs = &relatives->jobs;
    *jobs = run_table_take(&relatives->found);
    if (!jobs->len) {
        finish(relatives);
        return;
    }
    qsort_r((void *)jobs->at, jobs->len, sizeof(void *), by_interest, relatives->subject);
    relatives->query = stored_detail(relatives->source->slurm, jobs->at,
                                     MIN_OF(jobs->len, (size_t)FILES_BATCH), details_done, relatives);
}

static void stop_query(void *context)
{
    struct relatives_query *part = context;
    query_cancel(part->query);
    part->query = NULL;
    timer_stop(&part->stop);
    load_details(part->relatives);
}

static void query_ended(void *context, const struct query_result *result)
{
    (void)result;
    ((struct relatives_query *)context)->query = NULL;
    stop_query(context);
}

static void take_job(void *context, struct job *job)
{
    struct relatives_query *part = context;
    const struct job *subject = part->relatives->subject;
    if (part->room && !--part->room)
        timer_start(&part->stop, 0, stop_query, part);
    if (part->room && job->key.base != subject->key.base &&
        llabs(job->submit - subject->submit) < 10 * SEARCH_S)
        run_table_add(&part->relatives->found, job);
    else
        job_free(job);
}

static bool drives(const struct job *job)
{
    return job->start > 0 && (job->idles_on_purpose || job_name_driven_engine(job->name));
}

static void ask(struct relatives *relatives, size_t which, size_t room, struct job_filter filter)
{
    struct relatives_query *part = &relatives->queries[which];
    filter.user = relatives->subject->user;
    /* Only a workflow's relatives get advice, which a QOS can limit. */
    filter.without_qos = !drives(relatives->subject) && !job_name_engine(relatives->subject->name);
    *part = (struct relatives_query){.relatives = relatives, .room = room};
    struct slurm *slurm = relatives->source->slurm;
    part->query = filter.name ? few_runs_load(slurm, &filter, take_job, query_ended, part)
                              : runs_load(slurm, RUNS_ACCOUNTED, &filter, take_job, query_ended, part);
}

void relatives_fetch(struct relatives *relatives, struct source *source, const struct job *job,
                     loop_callback *on_done, void *context)
{
    relatives_clear(relatives);
    *relatives = (struct relatives){
        .busy = true, .source = source, .subject = job_copy(job), .on_done = on_done, .context = context};
    /* Accounting gives a job that still waits for another only to whoever names its number. */
    struct buf ids = {0};
    for (int64_t id = MAX_OF((int64_t)job->key.base - NEIGHBOURS, 1); id <= job->key.base + NEIGHBOURS; id++)
        if (id != job->key.base)
            buf_join(&ids, ",", format_count(id).text);
    ask(relatives, 0, MAX_FOUND, (struct job_filter){.ids = ids.data});
    buf_free(&ids);
    int64_t end = job->end > 0 ? job->end : clock_now();
    if (drives(job))
        ask(relatives, 1, MAX_DRIVEN, (struct job_filter){.since = job->start, .until = end + 1});
    else if (job_name_engine(job->name))
        ask(relatives, 1, MAX_FOUND, (struct job_filter){.since = job->submit - HOUR, .until = end + HOUR});
    else if (runs_can_filter_by(job->name))
        ask(relatives, 1, MAX_FOUND,
            (struct job_filter){.name = job->name,
                                .since = job->submit - SEARCH_S,
                                .until = MIN_OF(end + SEARCH_S, clock_now() + HOUR)});
}

void relatives_begin(struct relatives *relatives, struct source *source, const struct job *job)
{
    relatives_fetch(relatives, source, job, NULL, NULL);
    relatives->lacks_files = true;
}

void relatives_go_on(struct relatives *relatives, const struct job *with_files)
{
    if (drives(with_files) != drives(relatives->subject)) {
        relatives_fetch(relatives, relatives->source, with_files, NULL, NULL);
        return;
    }
    job_free(relatives->subject);
    relatives->subject = job_copy(with_files);
    relatives->lacks_files = false;
    load_details(relatives);
}

void relatives_clear(struct relatives *relatives)
{
    for (size_t i = 0; i < COUNT_OF(relatives->queries); i++) {
        query_cancel(relatives->queries[i].query);
        timer_stop(&relatives->queries[i].stop);
    }
    query_cancel(relatives->query);
    file_loader_clear(&relatives->loader);
    run_table_free(&relatives->found);
    jobs_free(&relatives->jobs);
    job_free(relatives->subject);
    *relatives = (struct relatives){0};
}
