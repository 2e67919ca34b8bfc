#include "judge/findings/efficiency.h"

#include "judge/findings/jobstats_figures.h"
#include "judge/findings/overlap.h"
#include "model/tres.h"
#include "util/str.h"
#include "util/units.h"

#include <signal.h>

/* No machine has more; a counter that says so has overflowed. */
#define MAX_CORES_A_NODE 2048.0
#define MAX_BYTES_A_TASK (64 * KIB * GIB)
#define MAX_CPU_S 1e12

static const double enough_coverage = 0.8;

static bool is_extern(const struct step *step)
{
    return step->id && *step->id == 'e';
}

static bool is_possible_cpu(double seconds, int64_t elapsed_s, int32_t cpus, int32_t nodes)
{
    double cores = MAX_OF(MAX_CORES_A_NODE * MAX_OF(nodes, 1), 2.0 * cpus);
    return seconds < MAX_CPU_S && (elapsed_s < 0 || cpus <= 0 || seconds <= cores * ((double)elapsed_s + 1));
}

static double possible_cpu(const struct step *step, double seconds)
{
    return is_possible_cpu(seconds, step->sampled ? UNKNOWN : step->elapsed_s, step->cpus, step->node_count)
               ? seconds
               : NAN;
}

double step_cpu_s(const struct step *step)
{
    double total = possible_cpu(step, step->total_cpu_s);
    double polled = possible_cpu(step, step->tres_cpu_s);
    if (isnan(polled) && !(total > 0) && (step->tasks > 0 || step_is_frame(step)))
        polled = possible_cpu(step, step->ave_cpu_s * MAX_OF(step->tasks, 1));
    /* TotalCPU is the finer figure, unless it was lost. */
    return isnan(total) || polled > total * 1.02 + 1 ? polled : total;
}

static int64_t task_mem_bytes(const struct step *step)
{
    return step->max_rss_bytes < MAX_BYTES_A_TASK ? step->max_rss_bytes : UNKNOWN;
}

int64_t step_mem_bytes(const struct step *step)
{
    double tasks = MAX_OF(step->tasks, 1);
    int64_t task = task_mem_bytes(step);
    if (step->mem_total_bytes > 0 && (double)step->mem_total_bytes < tasks * MAX_BYTES_A_TASK)
        return step->sampled ? MAX_OF(step->mem_total_bytes, task) : step->mem_total_bytes;
    return task > 0 && (double)task * tasks < 1e18 ? task * (int64_t)tasks : UNKNOWN;
}

static bool was_killed(const struct step *step)
{
    return step->exit_signal > 0 || (state_phase(step->state) == PHASE_ENDED &&
                                     step->state != STATE_COMPLETED && step->state != STATE_FAILED);
}

/* Whether a step lasted long enough for a gap in its figures to matter. */
static bool matters(const struct job *job, const struct step *step)
{
    return !is_extern(step) && (step->elapsed_s < 0 || step->elapsed_s >= job->elapsed_s / 20);
}

/* sstat leaves out finished steps, and the numbers of the others betray them. */
static bool lacks_steps(const struct job *job)
{
    int64_t numbered = 0;
    int64_t last = -1;
    VEC_EACH (step, &job->steps) {
        numbered += !step_is_frame(step);
        last = MAX_OF(last, parse_count(step->id));
    }
    return last >= numbered;
}

static double cores_of(const struct job *job, const struct step *step)
{
    int64_t seconds = step->elapsed_s >= 0 && !step->sampled ? step->elapsed_s : job->elapsed_s;
    /* A moment of hard work, such as unpacking the input, is no reason to hold CPUs. */
    return step_cpu_s(step) / (double)MAX_OF(MAX_OF(seconds, job->elapsed_s / 50), 1);
}

static void measure_cpu(const struct job *job, bool sampled, struct efficiency *out)
{
    double sum = 0;
    double probes = 0;
    double most = 0;
    bool killed = false;
    bool broken = false;
    bool any = false;
    bool lacks_work = sampled && lacks_steps(job);
    out->cpu_polled = true;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step)) {
            probes += step->total_cpu_s > 0 ? step->total_cpu_s : 0;
            continue;
        }
        double seconds = step_cpu_s(step);
        any = true;
        broken |= !(seconds > 0) && step->total_cpu_s > 0;
        sum += seconds > 0 ? seconds : 0;
        if (seconds > most) {
            most = seconds;
            out->main_step = step;
        }
        if (matters(job, step)) {
            killed |= was_killed(step);
            out->cpu_polled &= !isnan(step->tres_cpu_s);
            lacks_work |= step->sampled && (step->lacks_tasks || isnan(seconds));
        }
    }
    out->cpu_polled &= any;
    /* The job's own row still has the steps that a saved file left out. */
    bool whole_fits = is_possible_cpu(job->total_cpu_s, job->elapsed_s, job->cpus, job->node_count);
    if (!sampled && whole_fits)
        sum = MAX_OF(sum, job->total_cpu_s - probes);
    broken |= !whole_fits && job->total_cpu_s > 0 && sum == 0;
    if (broken || !is_possible_cpu(sum, job->elapsed_s, job->cpus, job->node_count)) {
        out->cpu_doubt = DOUBT_IMPOSSIBLE;
        return;
    }
    if (sampled && job->start > 0 && job->sampled_at > job->start)
        out->judged_s = job->sampled_at - job->start;
    /* Even a shell that only sleeps leaves some milliseconds, but sstat counts whole seconds. */
    if (sum < 0.0005 && !(sampled && out->cpu_polled))
        return;
    if (lacks_work && sum < 1) /* what is left is a shell's, and says nothing of the work */
        return;
    out->cpu_s = sum;
    out->cpu_pct =
        job->cpus > 0 ? percent_of(sum, (double)job->cpus * (double)out->judged_s + job->extra_cpu_s) : NAN;
    out->peak_cores = overlap_of(job, cores_of).most;
    killed |= job->state == STATE_TIMEOUT || job->state == STATE_CANCELLED || job->state == STATE_NODE_FAIL ||
              job->state == STATE_PREEMPTED || job->state == STATE_REQUEUED;
    killed &= !(out->basis == BASIS_FINAL && out->cpu_polled && job_ends_by_cancel(job));
    if (isnan(out->cpu_pct))
        out->cpu_doubt = DOUBT_NOT_MEASURED;
    else if (!job->resized && sum > 1.05 * job->cpus * ((double)out->judged_s + 1))
        out->cpu_doubt = DOUBT_TOO_HIGH;
    else if (job->resized || job->damaged || lacks_work)
        out->cpu_doubt = DOUBT_INCOMPLETE;
    else
        out->cpu_doubt = killed ? DOUBT_KILLED : DOUBT_NONE;
}

static double mem_of(const struct job *job, const struct step *step)
{
    (void)job;
    return (double)step_mem_bytes(step);
}

/* MaxRSS is one task's, and without NTasks a step may have had a task on every CPU. */
static bool lacks_task_count(const struct job *job, const struct step *step)
{
    return step->tasks <= 0 && step->mem_total_bytes <= 0 && !step_is_frame(step) &&
           (step->cpus > 0 ? step->cpus : job->cpus) != 1;
}

static double node_mem_of(const struct job *job, const struct step *step)
{
    double whole = (double)step_mem_bytes(step);
    int32_t nodes = step->node_count > 0 ? step->node_count : job->node_count;
    if (nodes <= 1 || step->tasks < nodes || task_mem_bytes(step) <= 0)
        return whole;
    /* Tasks are spread evenly only where the CPUs are, and the batch step tells the first node's share. */
    const struct step *batch = steps_find(&job->steps, "batch");
    bool even = step->tasks % nodes == 0 && job->cpus % nodes == 0 &&
                (!batch || batch->cpus <= 0 || batch->cpus == job->cpus / nodes);
    int32_t tasks = even ? step->tasks / nodes : step->tasks - nodes + 1;
    return MIN_OF(whole, (double)task_mem_bytes(step) * tasks);
}

static int64_t as_bytes(double amount)
{
    return amount > 0 && amount < 9e18 ? (int64_t)amount : UNKNOWN;
}

/* A node has held each task that ran on it, and all that one sample found there. */
static void find_fullest_node(const struct job *job, struct fullest_node *fullest)
{
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        bool is_one = step->tasks == 1 || (step_is_frame(step) && !is_extern(step));
        const char *node = step->node_count == 1 && step->nodes ? step->nodes : step->max_rss_node;
        fullest_node_add(fullest, node, is_one ? step_mem_bytes(step) : task_mem_bytes(step),
                         job_node_memory(job, node));
    }
    struct step_nodes nodes = {0};
    if (job->sampled_at > 0)
        steps_by_node(&job->steps, &nodes);
    VEC_EACH (node, &nodes)
        fullest_node_add(fullest, node->name, node->mem_bytes, job_node_memory(job, node->name));
    VEC_FREE(&nodes);
}

static void measure_memory(const struct job *job, struct efficiency *out)
{
    bool measured = false;
    bool broken = false;
    bool incomplete = job->damaged;
    double unmeasured_s = 0;
    double sampled = 0;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        int64_t bytes = step_mem_bytes(step);
        broken |= bytes == UNKNOWN && (step->max_rss_bytes > 0 || step->mem_total_bytes > 0);
        /* The extern step has some memory even where nothing else was measured. */
        measured |= bytes > (is_extern(step) ? 64 * MIB : 0);
        if (bytes <= 0 && !is_extern(step))
            unmeasured_s += (double)(step->elapsed_s >= 0 ? step->elapsed_s : job->elapsed_s);
        incomplete |= bytes > 0 && lacks_task_count(job, step);
        int64_t task =
            step->tasks == 1 || (step_is_frame(step) && !is_extern(step)) ? bytes : task_mem_bytes(step);
        out->mem_task_bytes = MAX_OF(out->mem_task_bytes, task);
        sampled += step->sampled && step->tasks > 1 && bytes > 0 ? (double)bytes : 0;
    }
    if (broken || !measured) {
        out->mem_doubt = broken ? DOUBT_IMPOSSIBLE : DOUBT_NOT_MEASURED;
        out->mem_task_bytes = UNKNOWN;
        return;
    }
    struct overlap whole = overlap_of(job, mem_of);
    out->mem_used_bytes = as_bytes(whole.shown);
    out->mem_most_bytes = as_bytes(whole.most);
    out->mem_node_most_bytes = as_bytes(job->node_count > 1 ? overlap_of(job, node_mem_of).most : whole.most);
    out->mem_pct = percent_of(whole.shown, (double)job->mem_alloc_bytes);
    if (job->node_count > 1 && !job->resized)
        find_fullest_node(job, &out->fullest);
    out->mem_least_pct =
        fmax(job->node_count > 1 ? fullest_node_pct(&out->fullest)
                                 : percent_of((double)out->mem_task_bytes, (double)job->mem_alloc_bytes),
             percent_of(sampled, (double)job->mem_alloc_bytes));
    if (job->extra_byte_s != 0) /* its peak may be from when it had more */
        out->mem_pct = out->mem_least_pct = NAN;
    incomplete |= job->resized;
    if (out->mem_pct > 101)
        out->mem_doubt = DOUBT_TOO_HIGH;
    else
        out->mem_doubt =
            incomplete || unmeasured_s > (double)job->elapsed_s / 10 + 1 ? DOUBT_INCOMPLETE : DOUBT_NONE;
}

static double gpu_of(const struct job *job, const struct step *step)
{
    return step->gpu_util <= 1000.0 * job->gpus ? step->gpu_util : NAN;
}

/* A MIG slice's type has its shape in it: a100_3g.20gb, or 1g.5gb. */
static bool has_gpu_slice(const char *tres)
{
    for (struct tres_item item; tres_next(&tres, &item);) {
        const char *shape = strstr(item.name, "g.");
        if (str_starts(item.name, "gres/gpu:") &&
            ((shape && strstr(shape, "gb")) || strcasestr(item.name, "mig")))
            return true;
    }
    return false;
}

/* Slurm reads their memory, but gives 0 for a use that their driver does not report. */
static bool has_amd_gpu(const char *tres)
{
    for (struct tres_item item; tres_next(&tres, &item);) {
        const char *type = str_starts(item.name, "gres/gpu:") ? item.name + strlen("gres/gpu:") : "";
        const char *mi = strcasestr(type, "mi");
        if ((mi && mi[2] >= '0' && mi[2] <= '9') || strcasestr(type, "amd") || strcasestr(type, "radeon") ||
            strcasestr(type, "instinct"))
            return true;
    }
    return false;
}

static void measure_gpus(const struct job *job, struct efficiency *out)
{
    bool measured = false;
    bool touched = false;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        measured |= !is_extern(step) && !isnan(gpu_of(job, step));
        touched |= step->gpu_util > 0 || step->gpu_mem_bytes > 0;
    }
    if (!measured || has_gpu_slice(job->tres))
        return;
    struct overlap use = overlap_of(job, gpu_of);
    if (!(use.most > 0) && has_amd_gpu(job->tres))
        return;
    out->gpu_untouched = !touched;
    out->gpu_pct = use.shown / job->gpus;
    out->gpu_most_pct = use.most / job->gpus;
}

/* The CPU time that the probe saw until then. */
static double seen_cpu_s(const struct job *job, int64_t until)
{
    const struct observed *seen = job->observed;
    return seen->cpu_pct / 100 * job->cpus * (double)(MIN_OF(seen->last_at, until) - seen->first_at);
}

/* sstat misses children that live shorter than its interval. That shows when the probe has seen more CPU time
 * in a part of the run than sstat in all of it, and is likely when it sees far more work now. */
static bool disproves_sstat(const struct job *job, const struct efficiency *figures)
{
    const struct observed *seen = job->observed;
    double rounding_s = fmin((double)figures->judged_s / 100, 1); /* a second matters to a short run */
    return seen_cpu_s(job, job->sampled_at) > 1.1 * figures->cpu_s + rounding_s ||
           (observed_is_live(seen) && seen->cpu_pct > 2 * figures->cpu_pct + 10);
}

/* A request that suits the memory really held would be killed where each process is charged in full. */
static struct observed as_enforced(const struct observed *observed, const struct context *context)
{
    struct observed seen = *observed;
    if (context->shared_pages_count && seen.mem_node_peak_bytes > 0 &&
        seen.mem_node_resident_bytes > seen.mem_node_peak_bytes) {
        double times = (double)seen.mem_node_resident_bytes / (double)seen.mem_node_peak_bytes;
        seen.mem_peak_bytes = (int64_t)(times * (double)seen.mem_peak_bytes);
        seen.fullest.used_bytes = (int64_t)(times * (double)seen.fullest.used_bytes);
        seen.mem_node_peak_bytes = seen.mem_node_resident_bytes;
    }
    return seen;
}

/* Without cache, a task's own peak is exact, and may have come between two samples. It is no such peak if it
 * is the sum of resident sets that the probe saw too. */
static bool peaked_unseen(const struct observed *seen, const struct context *context,
                          const struct efficiency *figures)
{
    bool is_repeats = context->shared_pages_inflate &&
                      memory_is_much_shared(seen->mem_node_peak_bytes, seen->mem_node_resident_bytes) &&
                      (double)figures->mem_task_bytes <= 1.05 * (double)seen->mem_node_resident_bytes;
    return !context->cache_counts && !is_repeats && figures->mem_task_bytes > seen->mem_peak_bytes;
}

/* The probe's figures stand in for Slurm's where those are missing, and replace them where they are better.
 */
static void take_observed(const struct job *job, const struct context *context, struct efficiency *out)
{
    if (!job->observed || !job->observed->all_nodes)
        return;
    const struct observed enforced = as_enforced(job->observed, context);
    const struct observed *seen = &enforced;
    int64_t span = seen->last_at - seen->first_at;
    bool covers = (double)span >= enough_coverage * (double)job->elapsed_s;
    bool live = out->basis == BASIS_SO_FAR || out->basis == BASIS_PARTIAL;
    bool better = covers ? live || out->cpu_doubt
                         : live && (isnan(out->cpu_pct) || span > out->judged_s || disproves_sstat(job, out));
    /* A probe's first samples may be from before the program got going. */
    if (!isnan(seen->cpu_pct) && better && (span > 0 || seen->cpu_pct > 0 || observed_is_live(seen))) {
        out->measured_at = seen->last_at;
        out->cpu_pct = seen->cpu_pct;
        out->judged_s = covers ? job->elapsed_s : span;
        out->cpu_s = covers && job->cpus > 0 ? seen->cpu_pct / 100 * job->cpus * (double)job->elapsed_s : NAN;
        out->cpu_doubt = seen->cpu_pct > 105 ? DOUBT_TOO_HIGH : DOUBT_NONE;
        out->cpu_polled = true;
    } else if (!live && out->cpu_doubt == DOUBT_KILLED && seen_cpu_s(job, seen->last_at) > out->cpu_s) {
        /* Both are lower bounds. */
        out->cpu_s = seen_cpu_s(job, seen->last_at);
        out->cpu_pct = seen->cpu_pct * (double)span / (double)job->elapsed_s;
    }
    if (seen->mem_peak_bytes > 0) {
        bool by_node = job->node_count > 1 && seen->fullest.limit_bytes;
        double least =
            by_node ? fullest_node_pct(&seen->fullest)
                    : percent_of((double)seen->mem_node_peak_bytes, (double)job_node_memory(job, NULL));
        bool missing = out->mem_used_bytes == UNKNOWN;
        if (covers && !live && !missing && !peaked_unseen(seen, context, out)) {
            out->mem_most_bytes = out->mem_node_most_bytes = UNKNOWN;
            missing = true;
        }
        if (covers ? live || missing : live && seen->mem_peak_bytes > out->mem_used_bytes) {
            out->mem_used_bytes = seen->mem_peak_bytes;
            out->from_jobstats &= (uint8_t)~JOBSTATS_MEMORY;
            out->mem_pct = percent_of((double)seen->mem_peak_bytes, (double)job->mem_alloc_bytes);
            out->mem_doubt = covers || !out->mem_doubt ? DOUBT_NONE : DOUBT_INCOMPLETE;
        }
        out->mem_most_bytes = MAX_OF(out->mem_most_bytes, seen->mem_peak_bytes);
        out->mem_node_most_bytes =
            MAX_OF(out->mem_node_most_bytes,
                   seen->mem_node_peak_bytes > 0 ? seen->mem_node_peak_bytes : seen->mem_peak_bytes);
        if (covers || (seen->sees_cache && observed_is_live(seen)) || !(least <= out->mem_least_pct)) {
            out->mem_least_pct = least;
            out->fullest = by_node ? seen->fullest : (struct fullest_node){0};
            out->mem_without_cache = true;
        }
    }
    if (!isnan(seen->gpu_pct) && (covers || (live && isnan(out->gpu_pct)))) {
        out->gpu_pct = out->gpu_most_pct = seen->gpu_pct;
        out->from_jobstats &= (uint8_t)~JOBSTATS_GPU;
        out->gpu_is_mean = true;
        out->gpu_untouched = false;
    }
}

static enum basis basis_of(const struct job *job)
{
    enum job_phase phase = job_phase(job);
    if (phase == PHASE_WAITING || phase == PHASE_RUNNING)
        return phase == PHASE_WAITING ? BASIS_NOT_STARTED : BASIS_SO_FAR;
    if (job->elapsed_s <= 0 && !job->steps.len && !job->nodes &&
        (job->state == STATE_CANCELLED || job->state == STATE_DEADLINE) &&
        (job->elapsed_s == 0 || job->cpus <= 0))
        return BASIS_NOT_STARTED;
    if (!job->accounted)
        return BASIS_PARTIAL;
    if (job->state == STATE_CANCELLED && job_ends_by_cancel(job) && job->steps.len) {
        VEC_EACH (step, &job->steps)
            if (step->state == STATE_OUT_OF_MEMORY)
                return BASIS_CUT_SHORT;
        return BASIS_FINAL;
    }
    if ((job->state != STATE_COMPLETED && phase == PHASE_ENDED) || job_hides_failure(job))
        return BASIS_CUT_SHORT;
    VEC_EACH (step, &job->steps)
        if (!step_is_probe(step) &&
            (step->state == STATE_OUT_OF_MEMORY || step->state == STATE_FAILED ||
             step->state == STATE_TIMEOUT || (was_killed(step) && matters(job, step))))
            return BASIS_CUT_SHORT;
    return BASIS_FINAL;
}

static bool ran_out_of_memory(const struct job *job, const struct efficiency *figures)
{
    bool killed = job->exit_signal == SIGKILL || job->exit_code == 128 + SIGKILL;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        if (step->state == STATE_OUT_OF_MEMORY)
            return true;
        killed |= step->exit_signal == SIGKILL;
    }
    /* Under OverMemoryKill, the only traces are the signal and a peak above the request. */
    bool over = figures->mem_least_pct >= 100 || (figures->mem_pct >= 100 && job->tasks > 1);
    return job->state == STATE_OUT_OF_MEMORY || (killed && over && job->state != STATE_TIMEOUT);
}

/* A record that was never closed keeps counting. Sites may let jobs overrun, but not like that. */
static bool is_stale(const struct job *job)
{
    int64_t over = job->limit_s > 0 ? job->elapsed_s - job->limit_s : 0;
    bool running = job_phase(job) == PHASE_RUNNING;
    if (!job->accounted || job->sampled_at > 0 || job->observed)
        return false;
    return job->elapsed_s > 3 * (365 * DAY) ||
           (over > (running ? 2 * HOUR : 30 * DAY) && over > job->limit_s / 2);
}

void efficiency_of(const struct job *job, const struct context *context, struct efficiency *out)
{
    *out = (struct efficiency){
        .basis = basis_of(job), .judged_s = job->elapsed_s, .measured_at = job->sampled_at};
    out->cpu_pct = out->mem_pct = out->time_pct = out->gpu_pct = out->cpu_s = NAN;
    out->cpu_now_pct = out->mem_least_pct = out->gpu_most_pct = out->peak_cores = NAN;
    out->mem_used_bytes = out->mem_most_bytes = out->mem_node_most_bytes = out->mem_task_bytes = UNKNOWN;
    out->cpu_doubt = out->mem_doubt = DOUBT_NOT_MEASURED;
    out->stale = is_stale(job);
    if (out->basis == BASIS_NOT_STARTED || out->stale)
        return;
    out->time_pct = percent_of((double)job->elapsed_s, (double)job->limit_s);
    /* Until a job ends, accounting has only its finished steps, which may be any small part of the work. */
    bool is_final = out->basis == BASIS_FINAL || out->basis == BASIS_CUT_SHORT;
    if (is_final || job->sampled_at > 0) {
        measure_cpu(job, !is_final, out);
        measure_memory(job, out);
        if (job->gpus > 0)
            measure_gpus(job, out);
    }
    out->out_of_memory = ran_out_of_memory(job, out);
    if (job->jobstats && is_final)
        jobstats_figures_take(job, context, out);
    take_observed(job, context, out);
    if (observed_is_live(job->observed) && job->observed->all_nodes)
        out->cpu_now_pct = job->observed->cpu_now_pct;
    else if (job->state == STATE_RUNNING && job->sampled_at > 0)
        out->cpu_now_pct = percent_of(steps_cores_now(&job->steps), job->cpus);
    bool barely_ran =
        out->time_pct < 2 && !(out->cpu_s >= 0.05 * (double)job->elapsed_s) && !(out->gpu_pct > 0);
    out->shows_no_need = out->basis == BASIS_FINAL && (barely_ran || job->leaves_background_work);
}

double efficiency_shown_mem_pct(const struct efficiency *figures)
{
    return fullest_node_stands_out(&figures->fullest, figures->mem_pct) ? fullest_node_pct(&figures->fullest)
                                                                        : figures->mem_pct;
}

double efficiency_cores(const struct job *job, const struct efficiency *figures)
{
    return figures->cpu_pct / 100 * job->cpus;
}

const char *basis_name(enum basis basis)
{
    static const char *const names[] = {"not-started", "so-far", "partial", "cut-short", "final"};
    return names[basis];
}
