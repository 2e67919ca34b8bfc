/* A job's time limit. */
#include "judge/findings/rules.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

#include <stdlib.h>

bool facts_looks_hung(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    if (job->log && job->log->kept_growing)
        return false;
    if (job->observed && (findings_get(&job->observed->findings, "stalled") ||
                          findings_get(&job->observed->findings, "maybe-hung")))
        return true;
    VEC_EACH (step, &job->steps) /* copying files takes little CPU, and is work all the same */
        if ((double)step->read_bytes + (double)step->write_bytes > (double)MIB * (double)job->elapsed_s)
            return false;
    return figures->cpu_polled && efficiency_cores(job, figures) < 0.02 && !(figures->gpu_pct > 0);
}

enum severity judge_time_low(const struct job_facts *facts)
{
    /* A run that took over from an earlier one did only the rest of the work. */
    bool whole_work = facts->figures.basis == BASIS_FINAL && !facts->job->ran_before &&
                      !facts->job->work.resumes && !facts->figures.shows_no_need;
    bool low = facts->figures.time_pct < facts->config->findings_time_low;
    /* Unused time is not billed; it only makes the job wait longer. */
    return whole_work && low && facts_ran_long(facts) && !facts->context.idles_on_purpose &&
                   !facts->context.ends_by_cancel
               ? SEVERITY_INFO
               : SEVERITY_NONE;
}

void explain_time_low(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding, _("It ended long before its time limit. Ask for less, and it starts sooner."));
    finding_say(finding, _("It took %s of %s."), format_span(facts->job->elapsed_s).text,
                format_span(facts->job->limit_s).text);
    finding_set_brief(finding, _("time limit too long"));
}

enum severity judge_time_near_limit(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (!(facts->figures.time_pct > facts->config->findings_time_near_limit) ||
        (job->state != STATE_COMPLETED && job->state != STATE_RUNNING))
        return SEVERITY_NONE;
    return job->checkpoints || job->stops_near_limit || facts->context.idles_on_purpose ||
                   facts->context.ends_by_cancel
               ? SEVERITY_INFO
               : SEVERITY_WARNING;
}

void explain_time_near_limit(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    struct label left = format_span(MAX_OF(job->limit_s - job->elapsed_s, 0));
    if (job->checkpoints)
        finding_say(finding, _("It is close to its time limit of %s, where it requeues itself."),
                    format_span(job->limit_s).text);
    else if (job->stops_near_limit)
        finding_say(finding, _("It is told to stop by itself close to its time limit of %s."),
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

bool facts_hit_time_limit(const struct job_facts *facts)
{
    return facts->job->state == STATE_TIMEOUT || facts->job->got_own_signal;
}

bool facts_stopped_early(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    return job->state == STATE_TIMEOUT && job->limit_s > 0 && job->elapsed_s >= 0 &&
           job->elapsed_s < job->limit_s - MINUTE;
}

enum severity judge_timeout(const struct job_facts *facts)
{
    if (!facts_hit_time_limit(facts))
        return facts_step_in(facts, STATE_TIMEOUT) ? SEVERITY_WARNING : SEVERITY_NONE;
    bool meant = facts->job->checkpoints || facts->context.idles_on_purpose || facts->context.ends_by_cancel;
    return meant ? SEVERITY_INFO : SEVERITY_CRITICAL;
}

static char *what_happened(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    struct label limit = format_span(job->limit_s);
    if (job->got_own_signal)
        return xasprintf(_("It ended on its own --signal, shortly before %s."), limit.text);
    if (facts_stopped_early(facts))
        return xasprintf(_("Slurm stopped it early, after %s, as when a reservation ends."),
                         format_span(job->elapsed_s).text);
    return job->limit_s > 0 ? xasprintf(_("It was stopped at its time limit of %s."), limit.text)
                            : xstrdup(_("It was stopped at its time limit."));
}

static const char *what_to_do(const struct job_facts *facts, const char **brief)
{
    const struct job *job = facts->job;
    *brief = facts_stopped_early(facts) ? _("stopped before limit") : _("hit time limit");
    if (facts_stopped_early(facts))
        return _("A longer --time would not help: start it earlier, or run it outside the reservation.");
    if (job->work.continues && job->work.superseded_by) {
        *brief = _("limit, as planned");
        return _("A later link carries on, so that is as planned.");
    }
    if (job->checkpoints)
        return _("It requeues itself there, so that is as planned.");
    if (facts->context.idles_on_purpose || facts->context.ends_by_cancel)
        return _("End a session when you are done with it, since it is billed until then.");
    if (facts_looks_hung(facts)) {
        *brief = _("hung until limit");
        return _("More time would not help: see in its log what it waited for.");
    }
    if (job->got_own_signal)
        return _("Have it catch that signal and save its work, or ask for more time.");
    return job->log && job->log->kept_growing
               ? _("Its log shows that it was still at work, so ask for more time.")
               : _("If its log shows that it was still making progress, ask for more time.");
}

void explain_timeout(const struct job_facts *facts, struct finding *finding)
{
    const char *brief = _("hit time limit");
    if (facts_hit_time_limit(facts)) {
        finding->message = what_happened(facts);
        finding_say(finding, "%s", what_to_do(facts, &brief));
    } else {
        finding_say(finding, _("Step %s was stopped at its own time limit. Raise the --time given to srun."),
                    facts_step_in(facts, STATE_TIMEOUT)->id);
    }
    finding_set_brief(finding, "%s", brief);
}

void timeout_reword(const struct job_facts *facts, struct cause *cause)
{
    const char *brief = NULL;
    if (facts->job->got_own_signal || facts_stopped_early(facts)) {
        free(cause->summary);
        cause->summary = what_happened(facts);
    }
    free(cause->message);
    free(cause->remedy);
    free(cause->brief);
    cause->message = what_happened(facts);
    cause->remedy = xstrdup(what_to_do(facts, &brief));
    cause->brief = xstrdup(brief);
}
