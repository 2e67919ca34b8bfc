/* `sjtop live --json`. */
#include "show/pages/live_page.h"

#include "util/str.h"
#include "util/units.h"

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

static void write_processes(struct json *json, const struct sample *sample)
{
    json_array(json, "processes");
    VEC_EACH (process, &sample->processes) {
        if (process->tid >= 0)
            continue;
        json_object(json, NULL);
        json_count(json, "pid", process->pid);
        json_count(json, "parent", process->parent);
        json_string(json, "step", str_or(process->step, NULL));
        json_count(json, "rank", process->rank);
        json_string(json, "state", str_or(process->state, NULL));
        json_count(json, "threads", process->threads);
        json_count(json, "core", process->core);
        json_number(json, "cpu_pct", process->cpu_pct);
        json_number(json, "cpu_s", process->cpu_s);
        json_count(json, "mem_bytes", process->mem_bytes);
        json_count(json, "gpu", process->gpu);
        json_count(json, "gpu_mem_bytes", process->gpu_mem_bytes);
        json_string(json, "command", process->command);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_gpus(struct json *json, const struct sample *sample)
{
    json_array(json, "gpus");
    VEC_EACH (gpu, &sample->gpus) {
        json_object(json, NULL);
        json_count(json, "id", gpu->id);
        json_string(json, "name", str_or(gpu->name, NULL));
        json_number(json, "busy_pct", gpu->busy_pct);
        json_count(json, "mem_used_bytes", gpu->mem_used_bytes);
        json_count(json, "mem_total_bytes", gpu->mem_total_bytes);
        json_number(json, "power_w", gpu->power_w);
        json_number(json, "power_limit_w", gpu->power_limit_w);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_node(struct json *json, const struct live_snapshot *live, const struct node_series *node)
{
    struct sample unknown;
    sample_init(&unknown, node->name);
    bool seen = node->seen_at > 0;
    bool fresh = live_series_is_fresh(live->series, node, live->now);
    const struct sample *sample = fresh ? &node->last : &unknown;
    json_object(json, NULL);
    json_string(json, "name", node->name);
    json_bool(json, "stale", !fresh);
    json_number(json, "age_s", seen ? fmax(live->now - node->seen_at, 0) : NAN);
    json_count(json, "cpus", node->last.cpus);
    if (seen)
        json_bool(json, "pinned", node->last.pinned > 0);
    else
        json_null(json, "pinned");
    json_number(json, "cpu_pct", sample_cpu_pct(sample));
    write_cores(json, node, fresh);
    json_number(json, "load", fresh ? node->recent.running + node->recent.blocked : NAN);
    json_number(json, "node_load", fresh ? sample->node_load : node->load);
    json_count(json, "mem_used_bytes", sample->mem_used_bytes);
    json_count(json, "mem_cache_bytes", sample->mem_cache_bytes);
    json_count(json, "mem_limit_bytes", node->mem_limit_bytes);
    json_count(json, "mem_peak_bytes", node->mem_peak_bytes);
    json_count(json, "mem_peak_with_cache_bytes", node->last.mem_peak_with_cache_bytes);
    json_count(json, "oom_kills", node->last.oom_kills);
    json_count(json, "disk_read_bytes_per_s", sample->disk_read_bps);
    json_count(json, "disk_write_bytes_per_s", sample->disk_write_bps);
    json_count(json, "io_read_bytes_per_s", sample->io_read_bps);
    json_count(json, "io_write_bytes_per_s", sample->io_write_bps);
    json_count(json, "netfs_read_bytes_per_s", sample->netfs_read_bps);
    json_count(json, "netfs_write_bytes_per_s", sample->netfs_write_bps);
    json_count(json, "process_count", sample->process_count);
    json_count(json, "thread_count", sample->thread_count);
    write_processes(json, sample);
    write_gpus(json, sample);
    json_end_object(json);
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
    json_number(json, "output_age_s",
                series->output.last_at > 0 ? fmax(live->now - series->output.last_at, 0) : NAN);
    json_array(json, "nodes");
    VEC_EACH (node, &series->nodes)
        write_node(json, live, node);
    json_end_array(json);
    json_findings(json, live->findings);
}
