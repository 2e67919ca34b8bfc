#include "source/saved/job_file_lines.h"

#include <stddef.h>

const char *const job_list_names[4] = {"job", "queued", "earlier", "awaited"};

struct jobs *job_file_queue_list(struct queue_info *queue_info, size_t list)
{
    struct jobs *const lists[] = {NULL, &queue_info->queue, &queue_info->earlier, &queue_info->awaited};
    return lists[list];
}

const char *const site_text_names[SITE_PART_COUNT] = {
    [SITE_CONFIG] = "config", [SITE_PARTITIONS] = "partitions",
    [SITE_NODES] = "nodes",   [SITE_RESERVATIONS] = "reservations",
    [SITE_LIMITS] = "limits", [SITE_QOS_RULES] = "qos"};

const struct field saved_head_fields[] = {
    FIELD("saved_at", COUNT, job_file, saved_at),
    FIELD("asked_len", COUNT, job_file, asked_len),
    FIELD("ids", STRING, job_file, ids),
    FIELD("user", STRING, job_file, user),
    FIELD("runs_missing", FLAG, job_file, runs_missing),
    {0},
};

const struct field saved_opening_fields[] = {
    FIELD("id", STRING, opening, id),
    FIELD("state", STRING, opening, state),
    FIELD("raw_id", COUNT, opening, raw_id),
    FIELD("extra_cpu_s", COUNT, opening, extra_cpu_s),
    FIELD("extra_mib_s", COUNT, opening, extra_mib_s),
    FIELD("unlimited", FLAG, opening, unlimited),
    FIELD("same_script", FLAG, opening, same_script),
    FIELD("same_archived", FLAG, opening, same_archived),
    {0},
};

const struct field saved_record_fields[] = {
    FIELD("cluster", SHARED, job, cluster),
    FIELD("name", SHARED, job, name),
    FIELD("user", SHARED, job, user),
    FIELD("group", SHARED, job, group),
    FIELD("work_dir", SHARED, job, work_dir),
    FIELD("account", SHARED, job, account),
    FIELD("partition", SHARED, job, partition),
    FIELD("qos", SHARED, job, qos),
    FIELD("nodes", SHARED, job, nodes),
    FIELD("reason", SHARED, job, reason),
    FIELD("dependency", SHARED, job, dependency),
    FIELD("tres", SHARED, job, tres),
    FIELD("req_mem", SHARED, job, req_mem),
    FIELD("jobstats", SHARED, job, jobstats),
    FIELD("script_path", SHARED, job, script_path),
    FIELD("accounted", FLAG, job, accounted),
    FIELD("damaged", FLAG, job, damaged),
    FIELD("ran_before", FLAG, job, ran_before),
    FIELD("ran_again", FLAG, job, ran_again),
    FIELD("checkpoints", FLAG, job, checkpoints),
    FIELD("files", SMALL, job, files),
    FIELD("script_changed", FLAG, job, script_changed),
    FIELD("did_same_work", FLAG, job, did_same_work),
    FIELD("usual_median_s", SMALL, job, usual.median_s),
    FIELD("usual_max_s", SMALL, job, usual.max_s),
    FIELD("usual_runs", SMALL, job, usual.runs),
    FIELD("usual_cpu_pct", SMALL, job, usual.cpu_pct),
    FIELD("usual_best_size", SMALL, job, usual.best_size),
    FIELD("usual_by_gpus", FLAG, job, usual.by_gpus),
    FIELD("usual_script_differs", FLAG, job, usual.script_differs),
    FIELD("usual_nodes", SHARED, job, usual_nodes),
    FIELD("series_ids", SHARED, job, series_ids),
    FIELD("resized", FLAG, job, resized),
    FIELD("exclusive", FLAG, job, exclusive),
    FIELD("idles_on_purpose", FLAG, job, idles_on_purpose),
    FIELD("stops_near_limit", FLAG, job, stops_near_limit),
    FIELD("ends_by_cancel", FLAG, job, ends_by_cancel),
    FIELD("leaves_background_work", FLAG, job, leaves_background_work),
    FIELD("starts_ranks", FLAG, job, starts_ranks),
    FIELD("got_own_signal", FLAG, job, got_own_signal),
#define X(member, type) FIELD("work_" #member, type, job, work.member)
    X(id, ID),
    X(position, SMALL),
    X(count, SMALL),
    X(superseded_by, ID),
    X(kind, SMALL),
    X(leads, FLAG),
    X(is_driver, FLAG),
    X(may_be_retried, FLAG),
    X(continues, FLAG),
    X(resumes, FLAG),
    X(is_partial, FLAG),
    X(is_stuck, FLAG),
    X(done_pct, SMALL),
    X(links_needed, SMALL),
    X(ends_at, COUNT),
#undef X
    FIELD("exit_code", SMALL, job, exit_code),
    FIELD("exit_signal", SMALL, job, exit_signal),
    FIELD("cpus", SMALL, job, cpus),
    FIELD("node_count", SMALL, job, node_count),
    FIELD("tasks", SMALL, job, tasks),
    FIELD("gpus", SMALL, job, gpus),
    FIELD("req_cpus", SMALL, job, req_cpus),
    FIELD("priority", COUNT, job, priority),
    FIELD("submit", COUNT, job, submit),
    FIELD("eligible", COUNT, job, eligible),
    FIELD("start", COUNT, job, start),
    FIELD("end", COUNT, job, end),
    FIELD("elapsed_s", COUNT, job, elapsed_s),
    FIELD("limit_s", COUNT, job, limit_s),
    FIELD("mem_alloc_bytes", COUNT, job, mem_alloc_bytes),
    FIELD("sampled_at", COUNT, job, sampled_at),
    FIELD("total_cpu_s", EXACT, job, total_cpu_s),
    {0},
};

const struct field saved_detail_fields[] = {
    FIELD("submit_line", STRING, job_detail, submit_line),
    FIELD("brief", FLAG, job_detail, brief),
    FIELD("accounting_read", FLAG, job_detail, accounting_read),
    FIELD("from_accounting", FLAG, job_detail, from_accounting),
#define X(member, column) FIELD(#member, STRING, job_detail, member),
    JOB_DETAILS(X)
#undef X
        {0},
};

const struct field saved_step_fields[] = {
    FIELD("name", SHARED, step, name),
    FIELD("nodes", SHARED, step, nodes),
    FIELD("min_cpu_node", SHARED, step, min_cpu_node),
    FIELD("sampled", FLAG, step, sampled),
    FIELD("lacks_tasks", FLAG, step, lacks_tasks),
    FIELD("exit_code", SMALL, step, exit_code),
    FIELD("exit_signal", SMALL, step, exit_signal),
    FIELD("tasks", SMALL, step, tasks),
    FIELD("node_count", SMALL, step, node_count),
    FIELD("cpus", SMALL, step, cpus),
    FIELD("start", COUNT, step, start),
    FIELD("end", COUNT, step, end),
    FIELD("elapsed_s", COUNT, step, elapsed_s),
    FIELD("max_rss_node", SHARED, step, max_rss_node),
    FIELD("mem_alloc_bytes", COUNT, step, mem_alloc_bytes),
    FIELD("max_rss_bytes", COUNT, step, max_rss_bytes),
    FIELD("ave_rss_bytes", COUNT, step, ave_rss_bytes),
    FIELD("max_vm_bytes", COUNT, step, max_vm_bytes),
    FIELD("mem_total_bytes", COUNT, step, mem_total_bytes),
    FIELD("read_bytes", COUNT, step, read_bytes),
    FIELD("write_bytes", COUNT, step, write_bytes),
    FIELD("gpu_mem_bytes", COUNT, step, gpu_mem_bytes),
    FIELD("total_cpu_s", EXACT, step, total_cpu_s),
    FIELD("tres_cpu_s", EXACT, step, tres_cpu_s),
    FIELD("ave_cpu_s", EXACT, step, ave_cpu_s),
    FIELD("min_cpu_s", EXACT, step, min_cpu_s),
    FIELD("max_cpu_s", EXACT, step, max_cpu_s),
    FIELD("gpu_util", EXACT, step, gpu_util),
    FIELD("cores_now", EXACT, step, cores_now),
    {0},
};

const struct field saved_step_node_fields[] = {
    FIELD("name", SHARED, step_node, name),
    FIELD("tasks", SMALL, step_node, tasks),
    FIELD("cpu_s", EXACT, step_node, cpu_s),
    FIELD("cores_so_far", EXACT, step_node, cores_so_far),
    FIELD("cores_now", EXACT, step_node, cores_now),
    FIELD("mem_bytes", COUNT, step_node, mem_bytes),
    {0},
};

const struct field saved_verdict_fields[] = {
    FIELD("no_cause", STRING, log_verdict, no_cause),       FIELD("read_at", COUNT, log_verdict, read_at),
    FIELD("written_at", COUNT, log_verdict, written_at),    FIELD("is_empty", FLAG, log_verdict, is_empty),
    FIELD("kept_growing", FLAG, log_verdict, kept_growing), {0},
};

const struct field saved_cause_names_fields[] = {
    FIELD("code", STRING, cause_names, code),
    FIELD("side", STRING, cause_names, side),
    {0},
};

const struct field saved_cause_fields[] = {
    FIELD("brief", STRING, cause, brief),
    FIELD("group", STRING, cause, group),
    FIELD("message", STRING, cause, message),
    FIELD("remedy", STRING, cause, remedy),
    FIELD("subject", STRING, cause, subject),
    FIELD("link", STRING, cause, link),
    FIELD("script_text", STRING, cause, script_text),
    FIELD("script_line", SMALL, cause, script_line),
    FIELD("ends_log", FLAG, cause, ends_log),
    {0},
};

const struct field saved_evidence_fields[] = {
    FIELD("file", STRING, evidence, file),
    FIELD("text", STRING, evidence, text),
    FIELD("line", COUNT, evidence, line),
    FIELD("offset", COUNT, evidence, offset),
    FIELD("in_stderr", FLAG, evidence, in_stderr),
    FIELD("is_main", FLAG, evidence, is_main),
    {0},
};

const struct field saved_progress_fields[] = {
    FIELD("pct", EXACT, job_progress, pct),
    FIELD("remaining_s", COUNT, job_progress, remaining_s),
    FIELD("line_age_s", COUNT, job_progress, line_age_s),
    FIELD("will_time_out", FLAG, job_progress, will_time_out),
    FIELD("advanced", FLAG, job_progress, advanced),
    FIELD("line", CHARS, job_progress, line),
    {0},
};

const struct field saved_log_fields[] = {
    FIELD("status", COUNT, log_line_head, status), FIELD("error", COUNT, log_line_head, error),
    FIELD("mtime", COUNT, log_line_head, mtime),   FIELD("tail_line", COUNT, log_line_head, tail_line),
    FIELD("path", STRING, log_line_head, path),    {0},
};

const struct field saved_text_fields[] = {
    FIELD("bytes", BYTES, text_line, bytes),
    {0},
};

const struct field saved_queue_fields[] = {
    FIELD("known", COUNT, queue_line, known),
    FIELD("groups", STRING, queue_line, groups),
    FIELD("excluded_nodes", STRING, queue_line, excluded_nodes),
    {0},
};

const struct field saved_grant_fields[] = {
    FIELD("account", STRING, grant, account),
    FIELD("partition", STRING, grant, partition),
    FIELD("qos_list", STRING, grant, qos_list),
    FIELD("default_qos", STRING, grant, default_qos),
    {0},
};

const struct field saved_factors_fields[] = {
    FIELD("partition", STRING, factors, partition),
    FIELD("total", EXACT, factors, total),
#define X(name, key, letter) FIELD(key, EXACT, factors, points[FACTOR_##name]),
    PRIORITY_FACTORS(X)
#undef X
        {0},
};

const struct field saved_share_fields[] = {
    FIELD("account", STRING, share, account),
    FIELD("fairshare", EXACT, share, fairshare),
    FIELD("account_share", EXACT, share, account_share),
    FIELD("account_usage", EXACT, share, account_usage),
    {0},
};
