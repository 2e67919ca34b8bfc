/* What a session learns without a step: the recorded past, the log's age, sstat's figures, and the nodes'
 * load. */
#include "monitor/live_session.h"

#include "util/str.h"
#include "util/units.h"

enum { LOG_CHECK_MS = 10000, SILENT_STRETCH = 6 };

int64_t outside_memory(const struct job *job)
{
    int64_t sum = UNKNOWN;
    VEC_EACH (step, &job->steps)
        if (step->sampled && state_phase(step->state) != PHASE_ENDED && !step_is_probe(step) &&
            step->mem_total_bytes >= 0)
            sum = MAX_OF(sum, 0) + step->mem_total_bytes;
    return sum;
}

static void log_checked(void *context)
{
    struct live *live = context;
    for (size_t i = 0; i < COUNT_OF(live->logs); i++) {
        const struct log_facts *facts = &live->logs[i].facts;
        double at = (double)facts->modified_ns / 1e9;
        if (facts->status == LOG_READ && facts->size > 0 && at >= (double)live->run_start)
            live_series_note_output(&live->series, at);
    }
}

static void check_logs(struct live *live)
{
    const struct job *job = live->entry->job;
    int64_t period_ms = MIN_OF(LOG_CHECK_MS, (int64_t)(live->series.smoothing_s * 1000));
    /* Each look costs a fork and a call to the file server, and a job that wrote nothing has no news. */
    if (!live->wrote && observed_is_live(job->observed))
        period_ms *= SILENT_STRETCH;
    if (!job->detail || (live->log_checked_ms && clock_ms() - live->log_checked_ms < period_ms))
        return;
    live->log_checked_ms = clock_ms();
    live->wrote = false;
    size_t count = job->detail->std_err && !str_eq(job->detail->std_err, job->detail->std_out) ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        if (!live->logs[i].asked_ms)
            log_window_read(&live->logs[i], job,
                            &(struct log_request){.errors = i, .anchor = LOG_END, .around = 1}, log_checked,
                            live);
}

/* A recording's past goes before what has been watched so far. */
static void take_past(void *context, struct recording_summary *summary)
{
    struct live *live = context;
    struct live_series *series = &live->series;
    live->loader = NULL;
    if (!summary)
        return;
    struct live_series watched = {.points = series->points};
    double until = watched.points.len ? watched.points.at[0].at - watched.points.at[0].span_s : live_now();
    double span_s =
        (double)(summary->last_ms - summary->first_ms) / 1000 / (double)MAX_OF(summary->columns, 1);
    double limit = isnan(summary->mem_limit_bytes) ? (double)series->job_mem_bytes : summary->mem_limit_bytes;
    memset(&series->points, 0, sizeof series->points);
    for (size_t i = 0; i < summary->columns && span_s > 0; i++) {
        double at = (double)summary->first_ms / 1000 + (double)(i + 1) * span_s;
        if (at <= until)
            live_series_add_point(series,
                                  (struct series_point){at, span_s, summary->series[SERIES_CPU][i],
                                                        percent_of(summary->series[SERIES_MEM][i], limit),
                                                        summary->series[SERIES_GPU][i]});
    }
    VEC_EACH (point, &watched.points)
        live_series_add_point(series, *point);
    VEC_FREE(&watched.points);
    recording_summary_free(summary);
}

static void copy_loads(struct live *live)
{
    if (!live->shows_loads)
        site_watch_start(&live->loads, monitor_source(live->monitor), SITE_BIT(SITE_NODES), NULL);
    live->shows_loads = true;
    VEC_EACH (node, &live->series.nodes) {
        const struct node *known = site_node(monitor_source(live->monitor)->site, node->name);
        node->load = known ? known->load : NAN;
        node->all_cpus = known ? known->cpus : UNKNOWN;
    }
}

/* The graphs go on, at sstat's pace. */
static void plot_sstat(struct live *live)
{
    const struct job *job = live->entry->job;
    if (job->sampled_at <= live->sstat_at)
        return;
    double cpu_s = 0;
    VEC_EACH (step, &job->steps)
        cpu_s += step_is_probe(step) ? 0 : fmax(step_cpu_s(step), 0);
    double span_s = (double)(job->sampled_at - live->sstat_at);
    double pct = percent_of(steps_cores_now(&job->steps), job->cpus);
    if (isnan(pct)) /* a step has come or gone */
        pct = percent_of(cpu_s - live->sstat_cpu_s, span_s * job->cpus);
    const struct live_series *series = &live->series;
    if (live->sstat_at &&
        (!series->points.len || series->points.at[series->points.len - 1].at < (double)job->sampled_at))
        live_series_add_point(
            &live->series, (struct series_point){
                               (double)job->sampled_at, span_s, pct > 100 ? 100 : pct,
                               percent_of((double)outside_memory(job), (double)job->mem_alloc_bytes), NAN});
    live->sstat_at = job->sampled_at;
    live->sstat_cpu_s = cpu_s;
}

void outside_start(struct live *live)
{
    if (str_eq(live->entry->job->user, monitor_slurm(live->monitor)->user))
        live->loader = recording_load_start(monitor_config(live->monitor), live->entry->job, take_past, live);
}

void outside_update(struct live *live)
{
    const struct slurm *slurm = monitor_slurm(live->monitor);
    const struct job *job = live->entry->job;
    if (str_eq(job->user, slurm->user))
        check_logs(live);
    if (live->fallback.level != LEVEL_OUTSIDE || job->state != STATE_RUNNING)
        return;
    if (monitor_can_sample(live->monitor, job))
        plot_sstat(live);
    else
        copy_loads(live);
}

void outside_stop(struct live *live)
{
    for (size_t i = 0; i < COUNT_OF(live->logs); i++)
        log_window_close(&live->logs[i]);
    memset(live->logs, 0, sizeof live->logs);
    recording_load_cancel(live->loader);
    live->loader = NULL;
    site_watch_stop(&live->loads);
    live->loads = (struct site_watch){0};
    live->shows_loads = false;
}
