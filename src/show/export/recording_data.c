/* A summary for programs and for the mail's attachment: every core, never translated. */
#include "judge/findings/recorded.h"
#include "show/pages/recording_page.h"
#include "util/text.h"

static const char *const verdict_names[] = {
    [CORE_WORKS] = "busy", [CORE_IDLE_LATELY] = "idle-lately", [CORE_IDLE] = "idle"};

static void put_column(struct buf *out, double number)
{
    if (isnan(number))
        buf_printf(out, " %9s", "-");
    else
        buf_printf(out, " %9.1f", number);
}

void recording_log(struct buf *out, const struct recording_summary *summary, const struct job *job,
                   const struct config *config)
{
    if (!summary || !summary->columns)
        return;
    buf_printf(out, "# Job %s, recorded from %s to %s. CPU in percent; memory is a mean.\n", job->id,
               format_time(summary->first_ms / 1000).text, format_time(summary->last_ms / 1000).text);
    buf_printf(out, "%-16s %5s %9s %9s %9s %9s %9s  %s\n", "node", "core", "mean", "dev", "mean_3h", "dev_3h",
               "mem_mib", "state");
    VEC_EACH (node, &summary->nodes) {
        char *name = text_clean(node->name);
        for (size_t i = 0; i < node->cores.len; i++) {
            const struct recorded_core *core = &node->cores.at[i];
            const double numbers[] = {core->whole.mean, core->whole.deviation, core->recent.mean,
                                      core->recent.deviation, core->mem_bytes / MIB};
            buf_printf(out, "%-16s %5s", name, format_count(core->id).text);
            for (size_t j = 0; j < COUNT_OF(numbers); j++)
                put_column(out, numbers[j]);
            buf_printf(out, "  %s\n", verdict_names[recorded_core_verdict(node, i, config)]);
        }
        free(name);
    }
}

static void json_node(struct json *json, const struct recorded_node *node, const struct config *config)
{
    json_object(json, NULL);
    json_string(json, "name", node->name);
    json_number(json, "cpu_pct", node->cpu_pct);
    json_number(json, "mem_peak_bytes", round(node->mem_peak_bytes));
    json_number(json, "mem_limit_bytes", node->mem_limit_bytes);
    json_bool(json, "pinned", node->pinned);
    json_array(json, "cores");
    for (size_t i = 0; i < node->cores.len; i++) {
        const struct recorded_core *core = &node->cores.at[i];
        json_object(json, NULL);
        json_count(json, "id", core->id);
        json_number(json, "mean_pct", core->whole.mean);
        json_number(json, "deviation_pct", core->whole.deviation);
        json_number(json, "recent_mean_pct", core->recent.mean);
        json_number(json, "recent_deviation_pct", core->recent.deviation);
        json_number(json, "mem_bytes", round(core->mem_bytes));
        json_string(json, "state", verdict_names[recorded_core_verdict(node, i, config)]);
        json_end_object(json);
    }
    json_end_array(json);
    json_array(json, "gpus");
    VEC_EACH (gpu, &node->gpus) {
        json_object(json, NULL);
        json_count(json, "id", gpu->id);
        json_string(json, "name", gpu->name);
        json_number(json, "mean_pct", gpu->mean_pct);
        json_number(json, "peak_pct", gpu->peak_pct);
        json_number(json, "mem_peak_bytes", gpu->mem_peak_bytes);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void recording_json(struct json *json, const struct recording_summary *summary, const struct config *config)
{
    if (!summary) {
        json_null(json, "recording");
        return;
    }
    json_object(json, "recording");
    json_count(json, "start", summary->columns ? summary->first_ms / 1000 : UNKNOWN);
    json_count(json, "end", summary->columns ? summary->last_ms / 1000 : UNKNOWN);
    json_number(json, "covered_s", (double)summary->covered_ms / 1000);
    json_number(json, "cpu_pct", summary->cpu_pct);
    json_number(json, "gpu_pct", summary->gpu_pct);
    json_number(json, "mem_peak_bytes", round(summary->mem_peak_bytes));
    json_number(json, "read_bytes", round(summary->read_bytes));
    json_number(json, "write_bytes", round(summary->write_bytes));
    json_array(json, "notes");
    VEC_EACH (note, &summary->notes)
        json_string(json, NULL, *note);
    json_end_array(json);
    json_array(json, "nodes");
    VEC_EACH (node, &summary->nodes)
        json_node(json, node, config);
    json_end_array(json);
    json_end_object(json);
}
