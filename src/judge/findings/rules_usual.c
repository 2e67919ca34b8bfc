/* A run against the earlier runs of the same work. */
#include "judge/findings/rules.h"

#include "judge/wording.h"
#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"

static int64_t run_s(const struct job *job)
{
    return MAX_OF(job->elapsed_s, job->state == STATE_RUNNING ? job_expected_run_s(job) : 0);
}

enum severity judge_slower_than_usual(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (job->usual.runs <= 0 || job->usual.median_s <= 0 || job->checkpoints || job->stops_near_limit ||
        facts->context.idles_on_purpose || (job->state != STATE_RUNNING && job->state != STATE_COMPLETED))
        return SEVERITY_NONE;
    bool slower = (double)run_s(job) > SLOWER_FACTOR * job->usual.max_s &&
                  (double)(run_s(job) - job->usual.median_s) > facts->config->findings_min_runtime;
    return slower ? SEVERITY_WARNING : SEVERITY_NONE;
}

static bool was_sampled(const struct job *job, const char *code)
{
    return job->observed && findings_get(&job->observed->findings, code);
}

/* Its nodes that no earlier run had. The caller frees them; NULL if there are none. */
static char *new_nodes(const struct job *job)
{
    struct strings own = {0};
    struct strings usual = {0};
    struct strings new = {0};
    struct buf folded = {0};
    hostlist_expand(str_or(job->nodes, ""), &own);
    hostlist_expand(str_or(job->usual_nodes, ""), &usual);
    VEC_EACH (name, &own) {
        size_t i = 0;
        while (i < usual.len && !str_eq(usual.at[i], *name))
            i++;
        if (usual.len && i == usual.len)
            strings_add(&new, *name);
    }
    if (new.len)
        hostlist_fold(&new, &folded);
    strings_free(&own);
    strings_free(&usual);
    strings_free(&new);
    return folded.data;
}

static void say_what_differs(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    char *nodes = new_nodes(job);
    if (job->usual.script_differs)
        finding_say(finding, _("Its script has changed."));
    if (facts->context.unusual_kind)
        finding_say(finding, _("Its node is of another kind (%s)."), facts->context.unusual_kind);
    else if (nodes)
        finding_say(finding, _("None of them ran on %s."), nodes);
    if (was_sampled(job, "cpu-starved"))
        finding_say(finding, _("Other work took its CPUs."));
    else if (was_sampled(job, "io-wait"))
        finding_say(finding, _("It waited for I/O."));
    else if (!figures->cpu_doubt && job->usual.cpu_pct >= 10 && figures->cpu_pct < 0.75 * job->usual.cpu_pct)
        finding_say(finding, _("It waited more, for I/O or a neighbour: %s CPU against %d%%."),
                    format_pct(figures->cpu_pct).text, job->usual.cpu_pct);
    free(nodes);
}

void explain_slower_than_usual(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    finding_say(finding,
                job->state == STATE_RUNNING
                    ? _("It will take at least %s, where %d earlier runs took about %s.")
                    : _("It took %s, where %d earlier runs took about %s."),
                format_span(run_s(job)).text, job->usual.runs, format_span(job->usual.median_s).text);
    say_what_differs(facts, finding);
    finding_set_brief(finding, _("%.1fx its usual time"), (double)run_s(job) / job->usual.median_s);
}
