#include "judge/sizing/peak_use.h"

#include "judge/findings/overlap.h"
#include "util/units.h"

/* A comparison with NAN is false, so unknown figures leave a maximum as it is. */
#define RAISE(most, value) ((most) = (value) > (most) ? (value) : (most))

/* A job this brief may have ended between two of Slurm's samples, and says little against the others. */
enum { BRIEF_S = 60 };

static double one_if_working(const struct job *job, const struct step *step)
{
    return !step_is_frame(step) && (step->elapsed_s < 0 || step->elapsed_s > job->elapsed_s / 50);
}

static void add_cpus(struct peak_use *peak, const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    const struct step *main_step = figures->main_step;
    double cores = efficiency_cores(job, figures);
    RAISE(peak->cores, cores);
    RAISE(peak->cores, figures->peak_cores);
    RAISE(peak->own_cores, peak->cores);
    RAISE(peak->cpu_s, figures->cpu_s);
    RAISE(peak->tasks, job->tasks);
    VEC_EACH (step, &job->steps) {
        if (step_is_frame(step) || step_is_probe(step))
            continue;
        double busiest_s = step->max_cpu_s > 0 ? step->max_cpu_s : step_cpu_s(step) / MAX_OF(step->tasks, 1);
        int64_t lasted = step->elapsed_s >= 0 ? MAX_OF(step->elapsed_s, job->elapsed_s / 50) : job->elapsed_s;
        RAISE(peak->task_cores, busiest_s / (double)MAX_OF(lasted, 1));
        peak->side_by_side |= step->tasks <= 0;
    }
    peak->side_by_side |= job->tasks > 1 && main_step && main_step->tasks < job->tasks;
    peak->side_by_side |= job->steps.len > 1 && overlap_of(job, one_if_working).most > 1;
}

void peak_use_add_run(struct peak_use *peak, const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    enum job_phase phase = job_phase(job);
    if (figures->stale)
        return;
    if (phase == PHASE_WAITING || phase == PHASE_RUNNING || figures->basis == BASIS_PARTIAL)
        peak->unfinished++;
    else if (figures->basis != BASIS_FINAL && !job->ran_again)
        peak->cut_short += (uint32_t)(job->key.kind == ID_RANGE ? job_id_count(job->id) : 1);
    if (figures->basis == BASIS_NOT_STARTED)
        return;
    peak->runs++;
    peak->starved |= job->observed && findings_get(&job->observed->findings, "cpu-starved");
    if (figures->basis == BASIS_FINAL && !figures->shows_no_need) {
        RAISE(peak->judged_s, job->elapsed_s);
        bool counts = job->elapsed_s >= BRIEF_S || facts_ran_long(facts);
        peak->cpu_doubted += counts && figures->cpu_doubt;
        peak->mem_doubted += counts && figures->mem_doubt;
        peak->near_mem_limit |= facts->verdicts[RULE_mem_near_limit] >= SEVERITY_WARNING;
        peak->near_time_limit |= facts->verdicts[RULE_time_near_limit] >= SEVERITY_WARNING;
    }
    add_cpus(peak, facts);
    RAISE(peak->mem_bytes, figures->mem_most_bytes);
    RAISE(peak->node_bytes, figures->mem_node_most_bytes);
    RAISE(peak->task_bytes, figures->mem_task_bytes);
    RAISE(peak->elapsed_s, job->elapsed_s);
    if (figures->out_of_memory) {
        peak->out_of_memory = true;
        RAISE(peak->oom_node_bytes, job->mem_alloc_bytes / MAX_OF(job->node_count, 1));
    }
    if (facts_hit_time_limit(facts) && !facts_stopped_early(facts) && !job->checkpoints &&
        !job->work.continues) {
        bool hung = facts_looks_hung(facts);
        peak->hung |= hung;
        RAISE(peak->expected_s, hung ? 0 : job_expected_run_s(job));
        peak->timed_out |= !hung;
        RAISE(peak->timeout_s, job->limit_s > 0 && job->limit_s != UNLIMITED ? job->limit_s : job->elapsed_s);
    }
}

static void raise_figures(struct peak_use *peak, const struct peak_use *other)
{
    RAISE(peak->cores, other->cores);
    RAISE(peak->task_cores, other->task_cores);
    RAISE(peak->cpu_s, other->cpu_s);
    RAISE(peak->mem_bytes, other->mem_bytes);
    RAISE(peak->node_bytes, other->node_bytes);
    RAISE(peak->task_bytes, other->task_bytes);
    RAISE(peak->elapsed_s, other->elapsed_s);
    RAISE(peak->oom_node_bytes, other->oom_node_bytes);
    RAISE(peak->timeout_s, other->timeout_s);
    RAISE(peak->expected_s, other->expected_s);
}

void peak_use_cover(struct peak_use *peak, const struct peak_use *other)
{
    peak->runs = MAX_OF(peak->runs, other->runs);
    peak->cpu_doubted += !(peak->cores > 0);
    peak->mem_doubted += peak->node_bytes <= 0;
    raise_figures(peak, other);
}

void peak_use_merge(struct peak_use *peak, const struct peak_use *other)
{
    raise_figures(peak, other);
    RAISE(peak->own_cores, other->own_cores);
    peak->runs += other->runs;
    peak->cut_short += other->cut_short;
    peak->unfinished += other->unfinished;
    peak->cpu_doubted += other->cpu_doubted;
    peak->mem_doubted += other->mem_doubted;
    peak->side_by_side |= other->side_by_side;
    peak->near_mem_limit |= other->near_mem_limit;
    peak->near_time_limit |= other->near_time_limit;
    peak->hung |= other->hung;
    peak->starved |= other->starved;
    peak->out_of_memory |= other->out_of_memory;
    peak->timed_out |= other->timed_out;
    RAISE(peak->tasks, other->tasks);
    RAISE(peak->judged_s, other->judged_s);
}
