/* `sjtop live --json`. */
#include "show/pages/live_page.h"

#include "show/export/job_json.h"
#include "util/str.h"
#include "util/units.h"

/* Writes a row of the tables in model/sample.h, from OF. */
#define WRITE_COUNT json_count
#define WRITE_NUMBER json_number
#define WRITE_METRIC(type, member, wire_key, key, lasts) \
    if (!str_empty(key)) \
        WRITE_##type(json, key, fresh || (lasts) ? of->member : METRIC_UNKNOWN_##type);

static void write_cores(struct json *json, const struct node_series *node, bool fresh)
{
    json_array(json, "cores");
    for (size_t i = 0; i < node->last.cores.len; i++) {
        const struct core_use *core = &node->last.cores.at[i];
        json_object(json, NULL);
        json_count(json, "id", core->id);
        json_count(json, "physical_id", node->last.pinned ? core->physical : UNKNOWN);
        json_count(json, "busy_pct", fresh ? core_busy(core) : UNKNOWN);
        json_count(json, "user_pct", fresh ? core->user : UNKNOWN);
        json_count(json, "system_pct", fresh ? core->system : UNKNOWN);
        json_count(json, "iowait_pct", fresh ? core->iowait : UNKNOWN);
        json_number(json, "mean_pct", node->cores.at[i].mean);
        json_number(json, "deviation_pct", sqrtf(node->cores.at[i].variance));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_process(struct json *json, const struct process *of, bool fresh)
{
    json_object(json, NULL);
    PROCESS_METRICS(WRITE_METRIC)
    json_string(json, "step", str_or(of->step, NULL));
    json_string(json, "state", str_or(of->state, NULL));
    json_string(json, "command", of->command);
    json_end_object(json);
}

static void write_throttle(struct json *json, int64_t throttle)
{
    static const char *const names[] = {"power-cap", "heat", "power-supply", "hardware"}; /* by bit */
    if (throttle < 0) {
        json_null(json, "throttle_reasons");
        return;
    }
    json_array(json, "throttle_reasons");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (throttle >> i & 1)
            json_string(json, NULL, names[i]);
    json_end_array(json);
}

static void write_gpu(struct json *json, const struct gpu_use *of, bool fresh, bool log_is_silent)
{
    json_object(json, NULL);
    json_count(json, "id", of->id);
    json_string(json, "name", str_or(of->name, NULL));
    GPU_METRICS(WRITE_METRIC)
    json_bool(json, "shared", of->shared > 0);
    json_bool(json, "waiting", gpu_is_waiting(of, log_is_silent));
    write_throttle(json, of->throttle);
    json_end_object(json);
}

static void write_sample(struct json *json, const struct sample *of, bool fresh, bool log_is_silent)
{
    NODE_METRICS(WRITE_METRIC)
    json_array(json, "processes");
    VEC_EACH (process, &of->processes)
        if (fresh && process->tid < 0)
            write_process(json, process, fresh);
    json_end_array(json);
    json_array(json, "gpus");
    VEC_EACH (gpu, &of->gpus)
        if (fresh)
            write_gpu(json, gpu, fresh, log_is_silent);
    json_end_array(json);
}

static void write_node(struct json *json, const struct live_snapshot *live, const struct node_series *node)
{
    bool seen = node->seen_at > 0;
    bool fresh = live_series_is_fresh(live->series, node, live->now);
    json_object(json, NULL);
    json_string(json, "name", node->name);
    json_bool(json, "stale", !fresh);
    json_number(json, "age_s", seen ? fmax(live->now - node->seen_at, 0) : NAN);
    json_count(json, "cpus", node->last.cpus);
    if (seen)
        json_bool(json, "pinned", node->last.pinned > 0);
    else
        json_null(json, "pinned");
    json_number(json, "cpu_pct", fresh ? sample_cpu_pct(&node->last) : NAN);
    write_cores(json, node, fresh);
    json_number(json, "load", fresh ? node->recent.running + node->recent.blocked : NAN);
    json_number(json, "node_load", fresh ? node->last.node_load : node->load);
    json_count(json, "mem_limit_bytes", node->mem_limit_bytes);
    json_count(json, "mem_peak_bytes", node->mem_peak_bytes);
    write_sample(json, &node->last, fresh, live_series_log_is_silent(live->series, live->now));
    json_end_object(json);
}

static void write_step_nodes(struct json *json, const struct live_snapshot *live)
{
    struct step_nodes nodes = {0};
    if (live->source == FROM_SSTAT)
        steps_by_node(&live->job->steps, &nodes);
    json_array(json, "node_usage");
    VEC_EACH (node, &nodes) {
        json_object(json, NULL);
        json_string(json, "name", node->name);
        json_number(json, "cpu_s", node->cpu_s);
        json_number(json, "cpus_busy_now", node->cores_now);
        json_number(json, "cpus_busy_so_far", node->cores_so_far);
        json_count(json, "mem_used_bytes", node->mem_bytes);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&nodes);
}

void live_json_keys(struct json *json, const struct live_snapshot *live)
{
    static const char *const sources[] = {
        [FROM_PROBE] = "probe", [FROM_SSTAT] = "sstat", [FROM_NODES] = "nodes"};
    const struct live_series *series = live->series;
    struct series_totals sum = series_totals(series, live->now);
    bool probe = live->source == FROM_PROBE;
    bool whole = sum.fresh_nodes == series->nodes.len;
    json_string(json, "id", live->job->id);
    json_string(json, "state", state_name(live->job->state));
    json_count(json, "time", (int64_t)live->now);
    json_string(json, "source", sources[live->source]);
    json_string(json, "reason", live->reason);
    json_number(json, "cpu_pct", !probe ? live->cpu_pct : whole ? sum.cpu_pct : NAN);
    json_count(json, "mem_used_bytes", !probe ? live->mem_used_bytes : whole ? sum.mem_used_bytes : UNKNOWN);
    json_count(json, "mem_limit_bytes", live->job->mem_alloc_bytes);
    static const char *const enforced[] = {
        [ENFORCED_NOTHING] = "nothing", [ENFORCED_USED] = "used", [ENFORCED_RESIDENT] = "resident"};
    json_string(json, "mem_enforced",
                sum.mem_cache_bytes >= 0 ? "used"
                : sum.fresh_nodes        ? enforced[series->enforced]
                                         : NULL);
    json_count(json, "gpus_unseen", sum.gpus_unseen);
    json_number(json, "output_age_s",
                series->output.last_at > 0 ? fmax(live->now - series->output.last_at, 0) : NAN);
    json_array(json, "nodes");
    VEC_EACH (node, &series->nodes)
        write_node(json, live, node);
    json_end_array(json);
    write_step_nodes(json, live);
    json_findings(json, live->findings);
    job_json_progress(json, live->job);
}
