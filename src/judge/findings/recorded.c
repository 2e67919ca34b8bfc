#include "judge/findings/recorded.h"

#include "judge/findings/live_rules.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/str.h"

enum {
    ENOUGH_COVERAGE_PCT = 80, /* of the run, to speak of the run */
    WORKING_PCT = 25,         /* this much CPU use now ends a stall that the recording still shows */
};

static struct cpu_demand demand_of(const struct recorded_node *node)
{
    double cpus = (double)MAX_OF(node->cpus, 1);
    return (struct cpu_demand){node->name, cpus, node->cpu_pct / 100 * cpus, node->cpus_waiting,
                               node->cpus_waiting_bound};
}

/* The use of CORE and its hyperthread siblings together. */
static double physical_pct(const struct recorded_node *node, size_t core, bool recent)
{
    const struct recorded_core *cores = node->cores.at;
    size_t first = core;
    while (first && cores[first - 1].physical == cores[core].physical)
        first--;
    double pct = 0;
    for (size_t i = first; i < node->cores.len && cores[i].physical == cores[core].physical; i++)
        pct += recent ? cores[i].recent.mean : cores[i].whole.mean;
    return pct;
}

enum core_verdict recorded_core_verdict(const struct recorded_node *node, size_t core,
                                        const struct config *config)
{
    struct cpu_demand demand = demand_of(node);
    double idle_pct = starved_idle_pct(&demand, config->findings_cores_idle);
    if (physical_pct(node, core, false) < idle_pct)
        return CORE_IDLE;
    return physical_pct(node, core, true) < idle_pct ? CORE_IDLE_LATELY : CORE_WORKS;
}

const char *core_verdict_words(enum core_verdict verdict)
{
    return verdict == CORE_WORKS ? "" : verdict == CORE_IDLE ? _("idle") : _("idle lately");
}

size_t recorded_idle_cores(const struct recorded_node *node, const struct config *config)
{
    size_t idle = 0;
    for (size_t i = 0; i < node->cores.len; i++)
        idle += recorded_core_verdict(node, i, config) == CORE_IDLE;
    return idle;
}

double recorded_mem_limit(const struct recording_summary *summary, const struct job *job)
{
    if (summary->mem_limit_bytes > 0)
        return summary->mem_limit_bytes;
    bool whole_job = job->mem_alloc_bytes > 0 && (int64_t)summary->nodes.len == job->node_count;
    return whole_job ? (double)job->mem_alloc_bytes : NAN;
}

/* NODE as the live rules see one, with its means over the whole recording for the recent ones. */
static void add_node(struct live_series *series, const struct recorded_node *node)
{
    struct cpu_demand demand = demand_of(node);
    struct node_series *added = VEC_ADD(&series->nodes);
    added->name = xstrdup(node->name);
    added->seen_at = series->last_at;
    added->recent =
        (struct recent_use){demand.busy, NAN, NAN, NAN, demand.waiting, demand.waiting_bound, NAN, NAN, NAN};
    sample_init(&added->last, node->name);
    added->last.cpus = (int64_t)demand.cpus;
    for (size_t i = 0; i < node->cores.len; i++) {
        const struct recorded_core *core = &node->cores.at[i];
        VEC_PUSH(&added->last.cores,
                 ((struct core_use){.id = (uint16_t)core->id, .physical = (uint16_t)core->physical}));
        VEC_ADD(&added->cores)->recent = (float)physical_pct(node, i, false);
    }
    VEC_EACH (gpu, &node->gpus) {
        sample_add_gpu(&added->last)->id = gpu->id;
        VEC_PUSH(&added->gpus, gpu->mean_pct);
    }
}

/* A recording counts these for each node, where the live rules name the GPU and the cause. */
static void judge_gpu_health(const struct recording_summary *summary, const struct config *config,
                             struct findings *findings)
{
    const char *faulty = NULL;
    const char *slowed = NULL;
    VEC_EACH (node, &summary->nodes) {
        if (node->gpu_faults > 0)
            faulty = node->name;
        if (node->gpus_throttled >= 0.5 && (double)node->covered_ms / 1000 >= findings_window_s(config))
            slowed = node->name;
    }
    if (faulty) {
        struct finding *finding = findings_raise(findings, RULE_gpu_fault);
        finding_say(finding,
                    _("A GPU on %s had an uncorrected memory error, or was lost, while the job ran."),
                    faulty);
        finding_say(finding, "%s",
                    _("Check the results, tell the administrators, and avoid the node with --exclude."));
        finding_set_brief(finding, "%s", _("GPU fault"));
    }
    if (slowed) {
        struct finding *finding = findings_raise(findings, RULE_gpu_throttled);
        finding_say(finding, _("Heat or a power fault slowed a GPU on %s for much of the recording."),
                    slowed);
        finding_say(finding, "%s", _("Tell the administrators, and avoid the node with --exclude."));
        finding_set_brief(finding, "%s", _("GPU slowed down"));
    }
}

/* Of the recording's end, which its means do not show. */
static void judge_stall(const struct recording_summary *summary, const struct job *job,
                        const struct config *config, struct findings *findings)
{
    int64_t idle_s = (summary->last_ms - summary->active_until_ms) / 1000;
    int64_t unseen_s = (summary->last_ms - summary->first_ms - summary->covered_ms) / 1000;
    int64_t missed_at_end_s = job->start + job->elapsed_s - summary->last_ms / 1000;
    if ((double)idle_s < findings_long_window_s(config) || !idle_s ||
        100 * unseen_s > (100 - ENOUGH_COVERAGE_PCT) * idle_s || missed_at_end_s > 2 * MINUTE)
        return;
    struct finding *finding = findings_raise(findings, RULE_stalled);
    finding_say(
        finding,
        job_phase(job) == PHASE_ENDED
            ? _("It was idle for the last %s of its run: no CPU, GPU or I/O. See what the end of its "
                "output was waiting for.")
            : _("It has been idle for the last %s: no CPU, GPU or I/O. Look at its output, and cancel "
                "it if it hangs."),
        format_span(idle_s).text);
    finding_set_brief(finding, _("idle for %s"), format_span(idle_s).text);
}

static bool has_every_node(const struct recording_summary *summary, const struct job *job)
{
    VEC_EACH (node, &summary->nodes)
        if (100 * node->covered_ms < ENOUGH_COVERAGE_PCT * summary->covered_ms)
            return false;
    return job->node_count > 0 && (int64_t)summary->nodes.len >= job->node_count;
}

static void judge(const struct recording_summary *summary, const struct job *job, const struct config *config,
                  struct findings *findings)
{
    judge_stall(summary, job, config, findings);
    double covered_s = (double)summary->covered_ms / 1000;
    if (covered_s < config->findings_min_runtime ||
        100 * covered_s < ENOUGH_COVERAGE_PCT * (double)job->elapsed_s)
        return;
    struct live_series series = {.last_at = (double)summary->last_ms / 1000};
    VEC_EACH (node, &summary->nodes)
        add_node(&series, node);
    live_judge_whole_run(&series, job, config, findings);
    live_series_free(&series);
}

static int64_t whole(double bytes)
{
    return bytes >= 0 && bytes < 0x1p62 ? (int64_t)bytes : UNKNOWN;
}

/* A probe knows the present better than a recording, and has rules that need more than it stores. */
static void keep_from_probe(struct observed *seen, const struct observed *old, bool is_live)
{
    if (is_live) {
        seen->last_at = MAX_OF(seen->last_at, MIN_OF(old->last_at, seen->last_at + 2 * MINUTE));
        seen->cpu_now_pct = old->cpu_now_pct;
        seen->mem_bytes = old->mem_bytes;
        seen->sees_cache = old->sees_cache;
    }
    seen->mem_peak_bytes = MAX_OF(seen->mem_peak_bytes, old->mem_peak_bytes);
    seen->mem_node_peak_bytes = MAX_OF(seen->mem_node_peak_bytes, old->mem_node_peak_bytes);
    fullest_node_add(&seen->fullest, old->fullest.name, old->fullest.used_bytes, old->fullest.limit_bytes);
    seen->mem_node_resident_bytes = MAX_OF(seen->mem_node_resident_bytes, old->mem_node_resident_bytes);
    VEC_EACH (finding, &old->findings)
        findings_drop(&seen->findings, is_live ? finding->code : "");
    findings_drop(&seen->findings, is_live && old->cpu_now_pct >= WORKING_PCT ? "stalled" : "");
    VEC_EACH (finding, &old->findings)
        if (!findings_get(&seen->findings, finding->code) &&
            (is_live || !str_listed("cores-idle nodes-idle gpu-idle stalled cpu-starved", finding->code)))
            findings_add_copy(&seen->findings, finding);
}

struct observed *recorded_observed(const struct job *job, const struct recording_summary *summary,
                                   const struct config *config)
{
    if (!summary || !summary->columns)
        return NULL;
    struct observed *seen = observed_new();
    /* Gaps must not pass for coverage, so the stretch is as long as what was really recorded. */
    seen->last_at = summary->last_ms / 1000;
    seen->first_at = seen->last_at - (summary->covered_ms + 500) / 1000;
    seen->all_nodes = has_every_node(summary, job);
    seen->cpu_pct = summary->cpu_pct;
    seen->gpu_pct = summary->gpu_pct;
    seen->mem_bytes = whole(recording_summary_last(summary, SERIES_MEM));
    seen->mem_peak_bytes = whole(summary->mem_peak_bytes);
    seen->mem_node_peak_bytes = whole(summary->mem_node_peak_bytes);
    int64_t gpus = 0;
    VEC_EACH (node, &summary->nodes) {
        seen->mem_node_resident_bytes =
            MAX_OF(seen->mem_node_resident_bytes, whole(node->mem_resident_bytes));
        fullest_node_add(&seen->fullest, node->name, whole(node->mem_peak_bytes),
                         node->mem_limit_bytes > 0 ? whole(node->mem_limit_bytes)
                                                   : job_node_memory(job, node->name));
        gpus += (int64_t)node->gpus.len;
    }
    if (seen->all_nodes && gpus < job->gpus)
        seen->gpu_pct = NAN; /* of some GPUs, it is not the job's mean */
    judge_gpu_health(summary, config, &seen->findings);
    if (seen->all_nodes)
        judge(summary, job, config, &seen->findings);

    return seen;
}

void recorded_take(struct job *job, struct observed *seen)
{
    const struct observed *old = job->observed;
    if (!seen)
        return;
    if (old && old->all_nodes) {
        bool is_live = job_phase(job) == PHASE_RUNNING && observed_is_live(old);
        /* While a probe reports, a recording adds something only if it reaches further back. */
        bool shorter = is_live ? seen->first_at + 10 > old->first_at
                               : seen->last_at - seen->first_at + MINUTE < old->last_at - old->first_at;
        if (!seen->all_nodes || shorter) {
            observed_free(seen);
            return;
        }
        keep_from_probe(seen, old, is_live);
    }
    observed_free(job->observed);
    job->observed = seen;
}
