#include "show/export/job_json.h"

#include "show/export/cause_json.h"
#include "show/pages/jobstats_page.h"
#include "util/units.h"

static void put_metrics(struct json *json, const struct metrics *metrics)
{
    json_array(json, "metrics");
    for (size_t i = 0; metrics && i < metrics->shown; i++) {
        const struct metric *metric = &metrics->at[i];
        json_object(json, NULL);
        json_string(json, "name", metric->name);
        json_precise(json, "last", metric->last.value);
        json_precise(json, "min", metric->min);
        json_precise(json, "max", metric->max);
        json_count(json, "count", metric->count);
        json_bool(json, "sampled", metrics->is_sampled);
        json_end_object(json);
    }
    json_end_array(json);
}

void log_json_progress(struct json *json, const struct job_progress *progress, const struct metrics *metrics)
{
    put_metrics(json, metrics);
    if (!progress) {
        json_null(json, "progress");
        return;
    }
    json_object(json, "progress");
    json_number(json, "pct", progress->pct);
    json_count(json, "remaining_s", progress->remaining_s);
    json_string(json, "line", progress->line);
    json_count(json, "line_age_s", progress->line_age_s);
    json_end_object(json);
}

void job_json_progress(struct json *json, const struct job *job)
{
    log_json_progress(json, job_progress(job), job->log ? job->log->metrics : NULL);
}

static void put_work(struct json *json, const struct work_place *work)
{
    if (!work->kind) {
        json_null(json, "work");
        return;
    }
    json_object(json, "work");
    json_string(json, "kind", work_kind_name(work->kind));
    json_string(json, "id", format_count(work->id).text);
    json_count(json, "position", work->position);
    json_count(json, "count", work->count);
    json_string(json, "superseded_by", work->superseded_by ? format_count(work->superseded_by).text : NULL);
    json_end_object(json);
}

void job_json_keys(struct json *json, const struct verdict *verdict)
{
    const struct job *job = verdict->facts.job;
    const struct assessment *assessment = &verdict->assessment;
    const struct efficiency *figures = &assessment->figures;
    json_string(json, "id", job->id);
    json_string(json, "cluster", job->cluster);
    json_string(json, "name", job->name);
    json_string(json, "user", job->user);
    json_string(json, "account", job->account);
    json_string(json, "partition", job->partition);
    json_string(json, "state", job->state == STATE_UNKNOWN ? NULL : state_name(job->state));
    json_count(json, "exit_code", job->exit_code);
    json_count(json, "exit_signal", job->exit_signal);
    json_string(json, "nodes", job->nodes);
    json_count(json, "node_count", job->node_count);
    json_count(json, "cpus", job->cpus);
    json_count(json, "gpus", job->gpus);
    json_count(json, "submit", job->submit);
    json_count(json, "start", figures->basis == BASIS_NOT_STARTED ? UNKNOWN : job->start);
    json_count(json, "end", job->end);
    json_count(json, "elapsed_s", job->elapsed_s);
    json_count(json, "limit_s", job->limit_s);
    json_string(json, "basis", basis_name(figures->basis));
    json_number(json, "cpu_s", figures->cpu_s);
    json_number(json, "cpu_pct", figures->cpu_pct);
    json_number(json, "cpu_now_pct", figures->cpu_now_pct);
    json_count(json, "mem_used_bytes", figures->mem_used_bytes);
    json_count(json, "mem_alloc_bytes", job->mem_alloc_bytes);
    json_number(json, "mem_pct", figures->mem_pct);
    json_number(json, "mem_node_pct",
                job->node_count > 1 ? fullest_node_pct(&figures->fullest) : figures->mem_pct);
    json_number(json, "time_pct", figures->time_pct);
    json_number(json, "gpu_pct", figures->gpu_pct);
    put_work(json, &job->work);
    jobstats_json(json, job, figures);
    json_findings(json, &assessment->findings);
    cause_json(json, assessment->cause);
    job_json_progress(json, job);
    json_array(json, "advice");
    VEC_EACH (option, &verdict->advice)
        json_string(json, NULL, *option);
    json_end_array(json);
}
