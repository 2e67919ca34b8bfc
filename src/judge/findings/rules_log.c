/* What a job's log adds to its record. */
#include "judge/findings/live_rules.h"
#include "judge/findings/rules.h"
#include "judge/groups/job_name.h"
#include "judge/sizing/sizing.h"
#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

const struct cause *facts_logged_cause(const struct job_facts *facts)
{
    const struct log_verdict *log = facts->job->work.rule_log ? facts->job->work.rule_log : facts->job->log;
    return log ? log->cause : NULL;
}

void finding_say_cause(struct finding *finding, const struct cause *cause)
{
    finding_say(finding, "%s%s%s", cause->message, *cause->remedy ? " " : "", cause->remedy);
    finding_set_brief(finding, "%s", cause->brief);
}

enum severity judge_hidden_failure(const struct job_facts *facts)
{
    bool told = facts->verdicts[RULE_failed] || facts->verdicts[RULE_oom];
    return !told && job_hides_failure(facts->job) ? SEVERITY_CRITICAL : SEVERITY_NONE;
}

void explain_hidden_failure(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding, _("Slurm calls it COMPLETED, but its log ends in a fatal error."));
    if (!job_name_engine(facts->job->name)) /* a workflow's manager writes the script */
        finding_say(finding, _("With set -e, the script would stop there and fail."));
    finding_say_cause(finding, facts_logged_cause(facts));
}

enum severity judge_setup_failed(const struct job_facts *facts)
{
    return facts->job->log && facts->job->log->setup_error ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_setup_failed(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding, "%s", facts->job->log->setup_error);
    finding_set_brief(finding, _("set-up failed"));
}

enum severity judge_crashed_running(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct cause *cause = facts_logged_cause(facts);
    if (job->state != STATE_RUNNING || !cause || !cause->ends_log || job->log->written_at <= 0 ||
        (double)(job->log->read_at - job->log->written_at) < findings_window_s(facts->config))
        return SEVERITY_NONE;
    /* Ranks spin while they wait for one that died. A lone task that is busy has gone on to silent work. */
    double cores = facts->figures.cpu_now_pct / 100 * job->cpus;
    if (cores < 0.1)
        return SEVERITY_CRITICAL;
    return job->tasks > 1 || job->node_count > 1 ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_crashed_running(const struct job_facts *facts, struct finding *finding)
{
    const struct log_verdict *log = facts->job->log;
    finding_say(
        finding,
        _("Its log ended in a fatal error %s ago, but it still runs. Cancel it unless it has other work."),
        format_span(log->read_at - log->written_at).text);
    finding_say_cause(finding, log->cause);
    finding_set_brief(finding, _("crashed but still runs"));
}

enum severity judge_diverged(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (!job->log || !metrics_diverged(job->log->metrics))
        return SEVERITY_NONE;
    return job->state == STATE_RUNNING ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

void explain_diverged(const struct job_facts *facts, struct finding *finding)
{
    const struct metric *metric = metrics_diverged(facts->job->log->metrics);
    const char *value = isnan(metric->last.value) ? "NaN" : _("infinite");
    /* A sample cannot show where it began. */
    enum metric_axis axis = facts->job->log->metrics->is_sampled ? AXIS_LOG : metric->bad_axis;
    if (axis == AXIS_LOG)
        finding_say(finding, _("Its %s has become %s, and stays so."), metric->name, value);
    else
        finding_say(finding,
                    axis == AXIS_EPOCH ? _("Its %s has been %s since epoch %.10g.")
                                       : _("Its %s has been %s since step %.10g."),
                    metric->name, value, metric->bad_since);
    if (facts->job->state == STATE_RUNNING)
        finding_say(finding, _("More time will not help: cancel it."));
    else
        finding_say(finding, metric->direction ? _("Check its input, or lower the learning rate.")
                                               : _("Check its input, or shorten the time step."));
    finding_set_brief(finding, _("%.18s is %s"), metric->name, value);
}

enum severity judge_will_time_out(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    const struct job_progress *progress = job_progress(job);
    /* The limit may have been raised since the log was read. */
    bool clear = progress && progress->will_time_out && job_expected_run_s(job) > job->limit_s &&
                 !judge_diverged(facts);
    return !clear ? SEVERITY_NONE : job->stops_near_limit ? SEVERITY_INFO : SEVERITY_CRITICAL;
}

void explain_will_time_out(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    int64_t needed_s = job_expected_run_s(job);
    struct label ask = sizing_value(SIZED_TIME, sizing_time_for(facts->config, (double)needed_s));
    finding_say(finding, _("At this pace it needs about %s, past its limit."),
                format_span_rough(needed_s).text);
    if (job->stops_near_limit)
        finding_say(finding, _("It is told to stop by itself before then, so it will need another run."));
    else
        finding_say(finding,
                    _("Have it save its work, or start again with --time=%s. Or ask your administrators for "
                      "more time."),
                    ask.text);
    finding_say(finding, _("Its log says %s done, and its limit is %s."),
                format_pct(job_progress(job)->pct).text, format_span(job->limit_s).text);
    finding_set_brief(finding, _("needs ~%s more time"), format_span_rough(needed_s - job->limit_s).text);
}
