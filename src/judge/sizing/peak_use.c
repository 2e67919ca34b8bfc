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

static void add_cpus(struct need *need, const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct efficiency *figures = &trial->figures;
    const struct step *main_step = figures->main_step;
    double cores = efficiency_cores(job, figures);
    RAISE(need->cores, cores);
    RAISE(need->cores, figures->peak_cores);
    RAISE(need->cpu_s, figures->cpu_s);
    RAISE(need->tasks, job->tasks);
    VEC_EACH (step, &job->steps) {
        if (step_is_frame(step) || step_is_probe(step))
            continue;
        double busiest_s = step->max_cpu_s > 0 ? step->max_cpu_s : step_cpu_s(step) / MAX_OF(step->tasks, 1);
        int64_t lasted = step->elapsed_s >= 0 ? MAX_OF(step->elapsed_s, job->elapsed_s / 50) : job->elapsed_s;
        RAISE(need->task_cores, busiest_s / (double)MAX_OF(lasted, 1));
        need->side_by_side |= step->tasks <= 0;
    }
    need->side_by_side |= job->tasks > 1 && main_step && main_step->tasks < job->tasks;
    need->side_by_side |= job->steps.len > 1 && overlap_of(job, one_if_working).most > 1;
}

void need_add_run(struct need *need, const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct efficiency *figures = &trial->figures;
    enum job_phase phase = job_phase(job);
    if (figures->stale)
        return;
    if (phase == PHASE_WAITING || phase == PHASE_RUNNING || figures->basis == BASIS_PARTIAL)
        need->unfinished++;
    else if (figures->basis != BASIS_FINAL && !job->ran_again)
        need->cut_short += (uint32_t)(job->key.kind == ID_RANGE ? job_id_count(job->id) : 1);
    if (figures->basis == BASIS_NOT_STARTED)
        return;
    need->runs++;
    if (figures->basis == BASIS_FINAL) {
        RAISE(need->judged_s, job->elapsed_s);
        bool counts = job->elapsed_s >= BRIEF_S || trial_ran_long(trial);
        need->cpu_doubted += counts && figures->cpu_doubt;
        need->mem_doubted += counts && figures->mem_doubt;
        need->near_mem_limit |= trial->verdicts[RULE_mem_near_limit] >= SEVERITY_WARNING;
        need->near_time_limit |= trial->verdicts[RULE_time_near_limit] >= SEVERITY_WARNING;
    }
    add_cpus(need, trial);
    RAISE(need->mem_bytes, figures->mem_most_bytes);
    RAISE(need->node_bytes, figures->mem_node_most_bytes);
    RAISE(need->task_bytes, figures->mem_task_bytes);
    RAISE(need->elapsed_s, job->elapsed_s);
    if (figures->out_of_memory) {
        need->out_of_memory = true;
        RAISE(need->oom_node_bytes, job->mem_alloc_bytes / MAX_OF(job->node_count, 1));
    }
    if (job->state == STATE_TIMEOUT && !job->checkpoints) {
        bool hung = trial_looks_hung(trial);
        need->hung |= hung;
        need->timed_out |= !hung;
        RAISE(need->timeout_s, job->limit_s > 0 && job->limit_s != UNLIMITED ? job->limit_s : job->elapsed_s);
    }
}

void need_cover(struct need *need, const struct need *other)
{
    need->runs = MAX_OF(need->runs, other->runs);
    RAISE(need->cores, other->cores);
    RAISE(need->task_cores, other->task_cores);
    RAISE(need->cpu_s, other->cpu_s);
    RAISE(need->mem_bytes, other->mem_bytes);
    RAISE(need->node_bytes, other->node_bytes);
    RAISE(need->task_bytes, other->task_bytes);
    RAISE(need->elapsed_s, other->elapsed_s);
    RAISE(need->oom_node_bytes, other->oom_node_bytes);
    RAISE(need->timeout_s, other->timeout_s);
}

void need_merge(struct need *need, const struct need *other)
{
    uint32_t runs = need->runs + other->runs;
    need_cover(need, other);
    need->runs = runs;
    need->cut_short += other->cut_short;
    need->unfinished += other->unfinished;
    need->cpu_doubted += other->cpu_doubted;
    need->mem_doubted += other->mem_doubted;
    need->side_by_side |= other->side_by_side;
    need->near_mem_limit |= other->near_mem_limit;
    need->near_time_limit |= other->near_time_limit;
    need->hung |= other->hung;
    need->out_of_memory |= other->out_of_memory;
    need->timed_out |= other->timed_out;
    RAISE(need->tasks, other->tasks);
    RAISE(need->judged_s, other->judged_s);
}
