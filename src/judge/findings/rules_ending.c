/* How a job ended. */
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
    finding_say(finding, _("Ask for more memory."));
    if (step && !step_is_frame(step) && step->cpus > 0 && step->cpus < facts->context.asked_cpus)
        finding_say(finding, _("Check that srun gives the step enough of it."));
    if (facts->figures.mem_pct < 80)
        finding_say(finding,
                    _("The recorded peak of %s misses the last rise, which came between two samples."),
                    format_size(facts->figures.mem_used_bytes).text);
    finding_set_brief(finding, _("out of memory"));
}

/* Linux's numbers, which are those of the compute node. */
static const struct {
    int number;
    const char *name, *brief, *meaning;
} signals[] = {
    {1, "SIGHUP", N_("lost its terminal"), N_("its terminal went away")},
    {2, "SIGINT", N_("interrupted"), N_("it was interrupted")},
    {4, "SIGILL", N_("illegal instruction"), N_("an illegal instruction; was it built for another CPU?")},
    {6, "SIGABRT", N_("aborted"), N_("it aborted")},
    {7, "SIGBUS", N_("bus error"), N_("a bad memory access, or a full /dev/shm")},
    {8, "SIGFPE", N_("arithmetic error"), N_("an arithmetic error")},
    {9, "SIGKILL", N_("killed"), N_("it was killed, often for lack of memory")},
    {10, "SIGUSR1", N_("ended by a signal"), N_("a signal that it did not handle")},
    {11, "SIGSEGV", N_("segfault"), N_("a segmentation fault")},
    {12, "SIGUSR2", N_("ended by a signal"), N_("a signal that it did not handle")},
    {13, "SIGPIPE", N_("broken pipe"), N_("it wrote to a closed pipe")},
    {15, "SIGTERM", N_("told to stop"), N_("it was told to stop")},
    {24, "SIGXCPU", N_("CPU time limit"), N_("it passed a limit on CPU time")},
    {25, "SIGXFSZ", N_("file too large"), N_("a file grew past its limit")},
    {53, "0:53", N_("could not open its log"),
     N_("Slurm could not open its log; check that the directory exists")},
};

static const struct {
    enum job_state state;
    const char *brief, *message;
} not_your_doing[] = {
    {STATE_NODE_FAIL, N_("node failed"), N_("A node failed under it, which is not your doing.")},
    {STATE_BOOT_FAIL, N_("node failed"), N_("Its nodes did not start, which is not your doing.")},
    {STATE_PREEMPTED, N_("preempted"), N_("It had to give way to a job of higher priority.")},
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
        return facts->figures.basis == BASIS_FINAL ? ENDING_DONE : ENDING_CANCELLED;
    bool whole = job->state == STATE_COMPLETED && !facts->figures.out_of_memory && !failed_step(facts) &&
                 !job_hides_failure(job);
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
    if (facts->figures.out_of_memory || facts_hit_time_limit(facts) || state == STATE_CANCELLED)
        return SEVERITY_NONE;
    if (state != STATE_FAILED && state != STATE_DEADLINE && !failed_step(facts))
        return SEVERITY_NONE;
    /* A shell ends with the status of its last command, but a driver that fails has failed. */
    if (facts->context.idles_on_purpose && state != STATE_DEADLINE && !facts_logged_cause(facts) &&
        !steps_find(&facts->job->steps, "batch"))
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
        finding_set_brief(finding, "%s", _(signals[i].brief));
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
            finding_say(finding, "%s",
                        job->ran_again ? _("Slurm has put it back in the queue, so there is nothing to do.")
                                       : _("Submit it again."));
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
    if (step && job_phase(job) == PHASE_RUNNING)
        finding_say(finding, _("Step %s failed, and the job goes on."), step->id);
    else if (step && job->state != STATE_FAILED)
        finding_say(finding, _("Step %s failed, although the job's state is %s."), step->id,
                    state_name(job->state));
    if (facts_logged_cause(facts)) {
        finding_say_cause(finding, facts_logged_cause(facts));
        return;
    }
    if (step && (step->exit_code > 0 || step->exit_signal > 0))
        explain_exit(finding, step->exit_code, step->exit_signal);
    else
        explain_exit(finding, job->exit_code, job->exit_signal);
    if (!finding->message)
        finding_say(finding, _("The job failed."));
    if (step && job->state != STATE_FAILED)
        finding_set_brief(finding, _("step %s failed"), step->id);
    if (!job->log || !job->log->is_empty)
        finding_say(finding, _("Read the end of its log."));
    if (step && job->state == STATE_FAILED)
        finding_say(finding, _("The job failed in step %s."), step->id);
}
