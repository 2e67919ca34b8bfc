/* How a job ended, its time limit, and whether its record can be trusted. */
#include "judge/findings/rules.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

bool facts_ran_long(const struct job_facts *facts)
{
    return facts->figures.judged_s > 0 &&
           (double)facts->figures.judged_s >= facts->config->findings_min_runtime;
}

bool facts_looks_hung(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    if (job->observed && (findings_get(&job->observed->findings, "stalled") ||
                          findings_get(&job->observed->findings, "maybe-hung")))
        return true;
    VEC_EACH (step, &job->steps) /* copying files takes little CPU, and is work all the same */
        if ((double)step->read_bytes + (double)step->write_bytes > (double)MIB * (double)job->elapsed_s)
            return false;
    return figures->cpu_polled && efficiency_cores(job, figures) < 0.02 && !(figures->gpu_pct > 0);
}

const struct step *facts_step_in(const struct job_facts *facts, enum job_state state)
{
    const struct step *found = NULL;
    VEC_EACH (step, &facts->job->steps)
        if (step->state == state && !step_is_probe(step) && (!found || step_is_frame(found)))
            found = step;
    return found;
}

enum severity judge_oom(const struct job_facts *facts)
{
    return facts->figures.out_of_memory ? SEVERITY_CRITICAL : SEVERITY_NONE;
}

void explain_oom(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    const struct step *step = facts_step_in(facts, STATE_OUT_OF_MEMORY);
    if (step && job->state != STATE_OUT_OF_MEMORY)
        finding_say(finding, _("Step %s was killed for lack of memory, although the job's state is %s."),
                    step->id, state_name(job->state));
    else if (job->mem_alloc_bytes > 0)
        finding_say(finding, _("It was killed for needing more than its %s of memory."),
                    format_size(job->mem_alloc_bytes).text);
    else
        finding_say(finding, _("It was killed for lack of memory."));
    if (facts->figures.mem_pct < 80)
        finding_say(finding,
                    _("The recorded peak of %s misses the last rise, which came between two samples."),
                    format_size(facts->figures.mem_used_bytes).text);
    if (step && !step_is_frame(step) && step->cpus > 0 && step->cpus < facts->context.asked_cpus)
        finding_say(finding, _("Ask for more memory, and check that srun gives the step enough of it."));
    else
        finding_say(finding, _("Ask for more memory."));
    finding_set_brief(finding, _("out of memory"));
}

enum severity judge_timeout(const struct job_facts *facts)
{
    if (facts->job->state != STATE_TIMEOUT)
        return facts_step_in(facts, STATE_TIMEOUT) ? SEVERITY_WARNING : SEVERITY_NONE;
    bool meant = facts->job->checkpoints || facts->context.idles_on_purpose;
    return meant ? SEVERITY_INFO : SEVERITY_CRITICAL;
}

void explain_timeout(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    finding_set_brief(finding, _("hit time limit"));
    if (job->state != STATE_TIMEOUT) {
        finding_say(finding, _("Step %s was stopped at its own time limit. Raise the --time given to srun."),
                    facts_step_in(facts, STATE_TIMEOUT)->id);
        return;
    }
    if (job->limit_s > 0)
        finding_say(finding, _("It was stopped at its time limit of %s."), format_span(job->limit_s).text);
    else
        finding_say(finding, _("It was stopped at its time limit."));
    if (job->checkpoints) {
        finding_say(finding, _("It requeues itself there, so that is as planned."));
    } else if (facts->context.idles_on_purpose) {
        finding_say(finding, _("End a session when you are done with it, since it is billed until then."));
    } else if (facts_looks_hung(facts)) {
        finding_say(finding,
                    _("It looks hung, so more time would not help: see in its log what it waited for."));
        finding_set_brief(finding, _("hung until limit"));
    } else {
        finding_say(finding, _("If its log shows that it was still making progress, ask for more time."));
    }
}

/* Linux's numbers, which are those of the compute node. */
static const struct {
    int number;
    const char *name, *meaning;
} signals[] = {
    {1, "SIGHUP", N_("its terminal went away")},
    {2, "SIGINT", N_("it was interrupted")},
    {4, "SIGILL", N_("an illegal instruction; was it built for another CPU?")},
    {6, "SIGABRT", N_("it aborted")},
    {7, "SIGBUS", N_("a bad memory access, or a full /dev/shm")},
    {8, "SIGFPE", N_("an arithmetic error")},
    {9, "SIGKILL", N_("it was killed, often for lack of memory")},
    {10, "SIGUSR1", N_("a signal that it did not handle")},
    {11, "SIGSEGV", N_("a segmentation fault")},
    {12, "SIGUSR2", N_("a signal that it did not handle")},
    {13, "SIGPIPE", N_("it wrote to a closed pipe")},
    {15, "SIGTERM", N_("it was told to stop")},
    {24, "SIGXCPU", N_("it passed a limit on CPU time")},
    {25, "SIGXFSZ", N_("a file grew past its limit")},
    {53, "0:53", N_("Slurm could not open its log; check that the directory exists")},
};

static const struct {
    enum job_state state;
    const char *brief, *message;
} not_your_doing[] = {
    {STATE_NODE_FAIL, N_("node failed"),
     N_("A node failed under it, which is not your doing. Submit it again.")},
    {STATE_BOOT_FAIL, N_("node failed"),
     N_("Its nodes did not start, which is not your doing. Submit it again.")},
    {STATE_PREEMPTED, N_("preempted"),
     N_("It had to give way to a job of higher priority, which is not your doing. Submit it again.")},
};

static const struct step *failed_step(const struct job_facts *facts)
{
    const struct step *found = NULL;
    VEC_EACH (step, &facts->job->steps) {
        /* Slurm files a step that crashed as cancelled; 2, 9 and 15 are how steps are really cancelled. */
        bool crashed = step->state == STATE_CANCELLED && step->exit_signal >= 4 && step->exit_signal <= 11 &&
                       step->exit_signal != 9 && step->exit_signal != 10;
        if (!found && !step_is_frame(step) && (step->state == STATE_FAILED || crashed) &&
            !step_is_probe(step))
            found = step;
    }
    return found;
}

enum ending ending_of(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (job->state == STATE_UNKNOWN)
        return ENDING_UNKNOWN;
    if (!state_is_over(job->state) || job->ran_again)
        return ENDING_NONE;
    if (job->state == STATE_CANCELLED && !facts->figures.out_of_memory)
        return ENDING_CANCELLED;
    bool whole = job->state == STATE_COMPLETED && !facts->figures.out_of_memory && !failed_step(facts);
    return whole ? ENDING_DONE : ENDING_FAILED;
}

bool ending_needs_redoing(enum ending ending)
{
    return ending == ENDING_FAILED || ending == ENDING_CANCELLED;
}

enum severity judge_failed(const struct job_facts *facts)
{
    enum job_state state = facts->job->state;
    for (size_t i = 0; i < COUNT_OF(not_your_doing); i++)
        if (state == not_your_doing[i].state)
            return SEVERITY_INFO;
    if (facts->figures.out_of_memory || state == STATE_TIMEOUT || state == STATE_CANCELLED)
        return SEVERITY_NONE;
    if (state != STATE_FAILED && state != STATE_DEADLINE && !failed_step(facts))
        return SEVERITY_NONE;
    if (facts->context.idles_on_purpose && state != STATE_DEADLINE)
        return SEVERITY_INFO;
    return state == STATE_FAILED ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

static void explain_exit(struct finding *finding, int code, int signal)
{
    int number = signal > 0 ? signal : code - 128; /* the shell's way of passing a signal on */
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signals[i].number != number)
            continue;
        if (signal > 0)
            finding_say(finding, _("It ended on signal %d (%s: %s)."), signal, signals[i].name,
                        _(signals[i].meaning));
        else
            finding_say(finding, _("The exit code was %d (%s: %s)."), code, signals[i].name,
                        _(signals[i].meaning));
        finding_set_brief(finding, _("failed: %s"), signals[i].name);
        return;
    }
    if (signal > 0)
        finding_say(finding, _("It ended on signal %d."), signal);
    else if (code == 126)
        finding_say(finding, _("The exit code was 126: a command could not be run; check its permissions."));
    else if (code == 127)
        finding_say(finding,
                    _("The exit code was 127: a command or library was not found; check PATH and modules."));
    else if (code > 0)
        finding_say(finding, _("The exit code was %d."), code);
    if (code > 0)
        finding_set_brief(finding, _("exit code %d"), code);
}

void explain_failed(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    for (size_t i = 0; i < COUNT_OF(not_your_doing); i++) {
        if (job->state == not_your_doing[i].state) {
            finding_say(finding, "%s", _(not_your_doing[i].message));
            finding_set_brief(finding, "%s", _(not_your_doing[i].brief));
            return;
        }
    }
    if (job->state == STATE_DEADLINE) {
        finding_say(finding,
                    _("It could not finish before its deadline. Move --deadline, or ask for less time."));
        finding_set_brief(finding, _("missed deadline"));
        return;
    }
    const struct step *step = failed_step(facts);
    finding_set_brief(finding, _("failed"));
    if (!step)
        finding_say(finding, _("The job failed."));
    else if (job->state == STATE_FAILED)
        finding_say(finding, _("The job failed in step %s."), step->id);
    else if (job_phase(job) == PHASE_RUNNING)
        finding_say(finding, _("Step %s failed, and the job goes on."), step->id);
    else
        finding_say(finding, _("Step %s failed, although the job's state is %s."), step->id,
                    state_name(job->state));
    if (step && (step->exit_code > 0 || step->exit_signal > 0))
        explain_exit(finding, step->exit_code, step->exit_signal);
    else
        explain_exit(finding, job->exit_code, job->exit_signal);
    if (step && job->state != STATE_FAILED)
        finding_set_brief(finding, _("step %s failed"), step->id);
    finding_say(finding, _("Read the end of its log."));
}

enum severity judge_time_low(const struct job_facts *facts)
{
    /* A run that took over from an earlier one did only the rest of the work. */
    bool whole_work = facts->figures.basis == BASIS_FINAL && !facts->job->ran_before;
    bool low = facts->figures.time_pct < facts->config->findings_time_low;
    /* Unused time is not billed; it only makes the job wait longer. */
    return whole_work && low && facts_ran_long(facts) && !facts->context.idles_on_purpose ? SEVERITY_INFO
                                                                                          : SEVERITY_NONE;
}

void explain_time_low(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding,
                _("It took %s of the %s that it asked for (%s). A shorter limit lets Slurm start it sooner."),
                format_span(facts->job->elapsed_s).text, format_span(facts->job->limit_s).text,
                format_pct(facts->figures.time_pct).text);
    finding_set_brief(finding, _("%s of time used"), format_pct(facts->figures.time_pct).text);
}

enum severity judge_time_near_limit(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (!(facts->figures.time_pct > facts->config->findings_time_near_limit) ||
        (job->state != STATE_COMPLETED && job->state != STATE_RUNNING))
        return SEVERITY_NONE;
    return job->checkpoints || facts->context.idles_on_purpose ? SEVERITY_INFO : SEVERITY_WARNING;
}

void explain_time_near_limit(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    struct label left = format_span(MAX_OF(job->limit_s - job->elapsed_s, 0));
    if (job->checkpoints)
        finding_say(finding, _("It is close to its time limit of %s, where it requeues itself."),
                    format_span(job->limit_s).text);
    else if (job->state == STATE_RUNNING)
        finding_say(
            finding,
            _("Only %s of its %s are left. Have it save its work, or ask your administrators for more time."),
            left.text, format_span(job->limit_s).text);
    else
        finding_say(
            finding,
            _("It ended with only %s of its %s left, so a slower run would be killed. Ask for more time."),
            left.text, format_span(job->limit_s).text);
    finding_set_brief(finding, _("near time limit"));
}

static bool lost_cpu_time(const struct job_facts *facts)
{
    return facts->figures.cpu_doubt == DOUBT_KILLED && facts_ran_long(facts) &&
           efficiency_cores(facts->job, &facts->figures) * 100 <
               facts->config->findings_cpu_low * facts->context.asked_cpus;
}

static bool measured_nothing(const struct job_facts *facts)
{
    const struct efficiency *figures = &facts->figures;
    bool zeroed =
        facts->job->total_cpu_s == 0 && isnan(figures->cpu_pct) && figures->mem_used_bytes == UNKNOWN;
    return zeroed && facts->job->accounted && job_phase(facts->job) == PHASE_ENDED && facts_ran_long(facts);
}

enum severity judge_unreliable(const struct job_facts *facts)
{
    const struct efficiency *figures = &facts->figures;
    bool doubted =
        figures->stale || facts->job->damaged || figures->cpu_doubt >= DOUBT_TOO_HIGH ||
        figures->mem_doubt == DOUBT_IMPOSSIBLE ||
        (figures->mem_doubt == DOUBT_TOO_HIGH && !figures->out_of_memory) ||
        (figures->mem_doubt == DOUBT_INCOMPLETE && figures->basis == BASIS_FINAL && facts_ran_long(facts));
    return doubted || lost_cpu_time(facts) || measured_nothing(facts) ? SEVERITY_INFO : SEVERITY_NONE;
}

void explain_unreliable(const struct job_facts *facts, struct finding *finding)
{
    const struct efficiency *figures = &facts->figures;
    finding_set_brief(finding, _("figures in doubt"));
    if (figures->stale) {
        finding_say(finding,
                    _("Its record says that it ran for %s, so it was probably never closed. It is left out "
                      "of totals; ask your administrators to run sacctmgr show runawayjobs."),
                    format_span(facts->job->elapsed_s).text);
        finding_set_brief(finding, _("stale record"));
    }
    if (facts->job->damaged)
        finding_say(finding, _("Part of its saved record could not be read, so its figures may be too low. "
                               "Save sacct's output again."));
    if (measured_nothing(facts)) {
        if (facts->job->steps.len && figures->basis == BASIS_CUT_SHORT)
            finding_say(finding, _("Slurm recorded no usage for it, as can happen when a job is killed."));
        else if (facts->job->steps.len)
            finding_say(finding, _("Slurm recorded no usage for it: this cluster may gather none. Watch the "
                                   "next run with sjtop."));
        else
            finding_say(finding, _("Its record has no steps, and so no usage. If this is saved output, run "
                                   "sacct without -X."));
        finding_set_brief(finding, _("usage not recorded"));
    }
    if (lost_cpu_time(facts))
        finding_say(finding,
                    _("Killed steps can lose their CPU time, so %s is only a lower bound. Judge it by a run "
                      "that ends by itself."),
                    format_pct(figures->cpu_pct).text);
    if (figures->cpu_doubt == DOUBT_TOO_HIGH)
        finding_say(finding,
                    _("CPU use of %s is more than its CPUs can give: either it was not confined to them, or "
                      "the counter is wrong."),
                    format_pct(figures->cpu_pct).text);
    if (figures->cpu_doubt == DOUBT_IMPOSSIBLE || figures->mem_doubt == DOUBT_IMPOSSIBLE)
        finding_say(finding,
                    _("One of Slurm's counters for it is impossibly large, so that figure is left out."));
    if (figures->mem_doubt == DOUBT_TOO_HIGH && !figures->out_of_memory)
        finding_say(finding,
                    _("Memory use of %s is above the request: peaks at different times or shared pages were "
                      "added, or the limit is not enforced."),
                    format_pct(figures->mem_pct).text);
    if (figures->mem_doubt == DOUBT_INCOMPLETE && !facts->job->damaged)
        finding_say(finding, _("Some of its steps have no memory figure or no task count, so it may have "
                               "used more memory than shown."));
}
