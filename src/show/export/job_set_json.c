#include "show/export/job_set_json.h"

#include "show/export/cause_json.h"

enum { MAX_NAMES = 100 };

void strings_json(struct json *json, const char *key, const struct strings *list)
{
    json_array(json, key);
    VEC_EACH (item, list)
        json_string(json, NULL, *item);
    json_end_array(json);
}

static void put_usage_totals(struct json *json, const struct usage_totals *totals)
{
    static const char *const keys[RESOURCE_COUNT] = {"core_hours", "mem_gib_hours", "gpu_hours"};
    json_count(json, "job_count", totals->jobs);
    json_count(json, "completed", totals->completed);
    json_count(json, "failed", totals->failed);
    json_count(json, "unfinished", totals->unfinished);
    json_count(json, "stale", totals->stale);
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const struct spending *spent = &totals->spent[i];
        double unit = (double)(i == RESOURCE_MEM ? HOUR * GIB : HOUR);
        json_object(json, keys[i]);
        json_number(json, "reserved", spending_reserved(spent) / unit);
        json_number(json, "measured", spent->measured / unit);
        json_number(json, "used", spent->measured > 0 ? spent->used / unit : NAN);
        json_number(json, "unused_at_least", spending_unused(spent) / unit);
        json_number(json, "pct", spending_pct(spent));
        json_end_object(json);
    }
}

static void put_title(struct json *json, const struct group *group)
{
    char *title = group_title(group);
    json_string(json, "name", title);
    json_string(json, "user", group->user);
    free(title);
}

void job_set_json_keys(struct json *json, const struct job_set *set)
{
    json_object(json, "totals");
    put_usage_totals(json, &set->totals);
    json_end_object(json);
    struct groups names;
    job_set_rank_names(set, RESOURCE_CPU, &names);
    json_array(json, "names");
    for (size_t i = 0; i < MIN_OF(names.len, (size_t)MAX_NAMES); i++) {
        json_object(json, NULL);
        put_title(json, names.at[i]);
        put_usage_totals(json, &names.at[i]->totals);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&names);
}

void sizing_json_keys(struct json *json, const struct sizing *sizing)
{
    bool changes = sizing_changes(sizing);
    if (changes) {
        json_object(json, "saving");
        json_number(json, "core_hours", sizing->saved_cpu_s / HOUR);
        json_number(json, "mem_gib_hours", sizing->saved_byte_s / HOUR / GIB);
        json_number(json, "billing_pct", sizing->saved_bill_pct);
        json_count(json, "runs", sizing->runs);
        json_end_object(json);
    } else {
        json_null(json, "saving");
    }
    json_array(json, "advice_notes");
    for (enum sizing_note note = 0; note < NOTE_COUNT; note++)
        if (sizing->notes & 1U << note)
            json_string(json, NULL, sizing_note_code(note));
    json_end_array(json);
}

static const char *const measure_keys[TASK_COUNT] = {"cpu_pct", "mem_used_bytes", "elapsed_s"};

static void put_spread(struct json *json, const char *key, const struct histogram *spread)
{
    if (!spread->count) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_number(json, "min", spread->least);
    json_number(json, "median", spread->median);
    json_number(json, "max", spread->most);
    json_number(json, "bin_width", spread->top / SPREAD_BINS);
    json_array(json, "bins");
    for (size_t i = 0; i < SPREAD_BINS; i++)
        json_count(json, NULL, (int64_t)spread->bins[i]);
    json_end_array(json);
    json_end_object(json);
}

static void put_cause(struct json *json, const struct failure_group *cause)
{
    json_object(json, NULL);
    json_string(json, "state", state_name(cause->state));
    json_count(json, "exit_code", cause->exit_code);
    json_count(json, "exit_signal", cause->exit_signal);
    cause_json(json, cause->known);
    json_count(json, "count", (int64_t)cause->jobs.len);
    json_string(json, "tasks", cause->tasks);
    json_array(json, "nodes");
    VEC_EACH (failures, &cause->nodes) {
        json_object(json, NULL);
        json_string(json, "name", failures->node);
        json_count(json, "count", (int64_t)failures->count);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_best(struct json *json, const struct array_results *results)
{
    if (!results->best) {
        json_null(json, "best");
        return;
    }
    char *parameters = array_results_parameters(results, results->best);
    json_object(json, "best");
    json_string(json, "id", results->best->job->id);
    json_string(json, "metric", results->name);
    json_precise(json, "value", results->best->metric->last.value);
    json_string(json, "parameters", *parameters ? parameters : NULL);
    json_end_object(json);
    free(parameters);
}

void array_json_keys(struct json *json, const struct array_report *report)
{
    const struct group *group = report->group;
    const struct array_summary *summary = &report->summary;
    if (group->kind == GROUP_ARRAY) {
        struct strings options = {0};
        sizing_options(&report->sizing, &options);
        json_string(json, "id", format_count(group->base).text);
        json_string(json, "name", group->name);
        json_string(json, "redo", summary->redo);
        put_best(json, &report->results);
        strings_json(json, "advice", &options);
        sizing_json_keys(json, &report->sizing);
        strings_free(&options);
    } else {
        put_title(json, group);
        json_object(json, "resources");
        json_count(json, "cpus", report->resources.cpus);
        json_count(json, "mem_bytes", report->resources.mem_bytes);
        json_count(json, "time_s", report->resources.limit_s);
        json_end_object(json);
    }
    put_usage_totals(json, &group->totals);
    for (size_t i = 0; i < TASK_COUNT; i++)
        put_spread(json, measure_keys[i], &summary->spreads[i]);
    json_array(json, "outliers");
    VEC_EACH (outlier, &summary->outliers) {
        json_object(json, NULL);
        json_string(json, "id", job_store_get(report->set->store, outlier->job)->id);
        json_string(json, "figure", measure_keys[outlier->measure]);
        json_number(json, "value", outlier->value);
        json_end_object(json);
    }
    json_end_array(json);
    json_array(json, "failures");
    VEC_EACH (cause, &summary->causes)
        put_cause(json, cause);
    json_end_array(json);
    json_count(json, "logs_unread", (int64_t)summary->logs_unread);
    json_string(json, "failing_node", summary->failing_node);
    json_findings(json, &report->findings);
}
