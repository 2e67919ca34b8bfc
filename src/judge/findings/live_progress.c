/* The live rules on whether the job gets anywhere: waiting for I/O, stalled, hung, or starving its GPUs. */
#include "judge/findings/live_rules.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

#define STALLED_CPUS 0.02
#define SPINNING_CPUS 0.5
#define SATURATED_PCT 90

enum { REGULAR_BEATS = 4, GAPS_OF_SILENCE = 4 };

double live_rule_io_wait(const struct live_facts *facts, struct finding *finding)
{
    double blocked = facts->sum.blocked;
    double pct = percent_of(blocked, blocked + facts->sum.cpus_busy);
    double ease = facts->raised ? 0.6 : 1;
    if (!(blocked > 0.5 * ease && pct > facts->config->findings_io_wait * ease))
        return DOES_NOT_HOLD;
    finding_say(finding, _("It waits for storage %.0f%% of the time, moving %s/s."), pct,
                format_size(facts->sum.io_bps >= 0 ? (int64_t)facts->sum.io_bps : UNKNOWN).text);
    finding_say(finding, "%s",
                _("Use node-local scratch space, or fewer and larger files. More CPUs will not help."));
    finding_set_brief(finding, "%s", _("waits for I/O"));
    return facts->long_window_s;
}

struct gpu_totals {
    size_t count, idle;
    double sum_pct; /* NAN if one is unknown */
    struct buf idle_names;
};

static struct gpu_totals count_gpus(const struct live_facts *facts, double idle_pct)
{
    struct gpu_totals totals = {0};
    VEC_EACH (each, &facts->nodes) {
        const struct node_series *node = *each;
        int ids[SAMPLE_MAX_GPUS];
        size_t idle = 0;
        for (size_t i = 0; i < MIN_OF(node->gpus.len, COUNT_OF(ids)); i++) {
            totals.sum_pct += node->gpus.at[i];
            if (node->gpus.at[i] < idle_pct)
                ids[idle++] = (uint16_t)node->last.gpus.at[i].id;
        }
        name_parts(&totals.idle_names, node->name, ids, idle);
        totals.count += node->gpus.len;
        totals.idle += idle;
    }
    return totals;
}

double live_rule_gpu_idle(const struct live_facts *facts, struct finding *finding)
{
    struct gpu_totals totals = count_gpus(facts, facts->config->findings_gpu_idle * (facts->raised ? 5 : 1));
    if (totals.idle) {
        finding_say(
            finding,
            facts->recorded
                ? ngettext("%zu of %zu GPUs was idle over the whole recording (%s).",
                           "%zu of %zu GPUs were idle over the whole recording (%s).", totals.idle)
                : ngettext("%zu of %zu GPUs is idle (%s).", "%zu of %zu GPUs are idle (%s).", totals.idle),
            totals.idle, totals.count, buf_str(&totals.idle_names));
        finding_say(finding, "%s",
                    totals.idle == totals.count
                        ? _("Check that the program was built for GPUs and told to use them.")
                        : _("Give each GPU a task, or ask for fewer."));
        finding_set_brief(finding, ngettext("%zu GPU idle", "%zu GPUs idle", totals.idle), totals.idle);
    }
    buf_free(&totals.idle_names);
    if (!totals.idle)
        return DOES_NOT_HOLD;
    return totals.idle == totals.count && live_facts_is_moving_data(facts) ? facts->long_window_s
                                                                           : facts->window_s;
}

double live_rule_gpu_low(const struct live_facts *facts, struct finding *finding)
{
    struct gpu_totals totals = count_gpus(facts, facts->config->findings_gpu_idle);
    buf_free(&totals.idle_names);
    double pct = totals.count > totals.idle ? totals.sum_pct / (double)(totals.count - totals.idle) : NAN;
    if (!(pct < facts->config->findings_gpu_low * (facts->raised ? 1.2 : 1)))
        return DOES_NOT_HOLD;
    finding_say(finding, _("Its GPUs are mostly idle."));
    finding_say(finding, "%s",
                percent_of(facts->sum.cpus_busy, (double)facts->cpus) >= SATURATED_PCT
                    ? _("The CPUs that feed it are saturated: ask for more CPUs.")
                    : _("Try larger batches or faster data loading."));
    finding_say(finding, _("GPU use is only %.0f%%."), pct);
    finding_set_brief(finding, _("GPU underused"));
    return facts->long_window_s;
}

/* Since the last output or I/O; no longer than the job has been watched. */
static double silence_s(const struct live_facts *facts)
{
    const struct live_series *series = facts->series;
    double written_at = facts->job->log ? (double)facts->job->log->written_at : 0;
    return facts->now - fmax(fmax(series->output.last_at, written_at), fmax(series->io_at, series->first_at));
}

static void say_last_output(const struct live_facts *facts, struct finding *finding)
{
    double at = facts->series->output.last_at;
    if (at > 0)
        finding_say(finding, _("The last output was %s ago."), format_span((int64_t)(facts->now - at)).text);
}

double live_rule_stalled(const struct live_facts *facts, struct finding *finding)
{
    struct gpu_totals totals = count_gpus(facts, facts->config->findings_gpu_idle);
    buf_free(&totals.idle_names);
    double most_cpus = STALLED_CPUS * (double)facts->nodes.len * (facts->raised ? 5 : 1);
    struct cpu_demand worst;
    if (!facts->whole || !(facts->sum.cpus_busy < most_cpus) || live_facts_is_starved(facts, &worst) ||
        isnan(facts->sum.io_bps) || (int64_t)totals.idle < MAX_OF((int64_t)totals.count, facts->job->gpus) ||
        silence_s(facts) < facts->window_s / 2)
        return DOES_NOT_HOLD;
    finding_say(finding, "%s", _("The job has stalled: it uses no CPU, GPU or I/O."));
    finding_say(finding, "%s", _("See what its processes wait for, and cancel it if it is stuck."));
    say_last_output(facts, finding);
    finding_set_brief(finding, "%s", _("stalled"));
    return facts->long_window_s - facts->window_s / 2;
}

static bool was_regular(const struct live_facts *facts, const struct rhythm *rhythm)
{
    return rhythm->beats >= REGULAR_BEATS && rhythm->last_at - rhythm->first_at >= facts->window_s &&
           rhythm->last_at - (double)facts->job->start >= facts->config->findings_min_runtime &&
           silence_s(facts) >= fmax(facts->long_window_s, GAPS_OF_SILENCE * rhythm->longest_gap_s);
}

/* For a job that fell silent before anyone watched: whatever its rhythm was, it is no longer than the time
 * for which the job wrote. */
static bool outlasts_its_output(const struct live_facts *facts)
{
    double wrote_s = facts->series->output.last_at - (double)facts->job->start;
    return wrote_s >= facts->long_window_s && facts->now - facts->series->output.last_at >= 2 * wrote_s &&
           !facts->series->io.beats && silence_s(facts) >= facts->window_s;
}

const struct node_series *live_facts_sleeping_rank(const struct live_facts *facts, double mean_pct)
{
    struct cpu_demand worst;
    if (live_facts_is_starved(facts, &worst)) /* its slowest rank may only be waiting for a CPU */
        return NULL;
    const struct node_series *odd = NULL;
    VEC_EACH (node, &facts->nodes)
        if ((*node)->recent.rank_least_pct < (odd ? odd->recent.rank_least_pct : mean_pct / 4))
            odd = *node;
    return odd;
}

/* In a deadlock most ranks spin in MPI, and the one that is stuck elsewhere often sleeps. */
static void say_odd_one(const struct live_facts *facts, double mean_pct, struct finding *finding)
{
    const struct node_series *odd = live_facts_sleeping_rank(facts, mean_pct);
    if (odd) {
        finding_say(finding, _("Rank %lld on %s is the odd one: it sleeps while the others spin."),
                    (long long)odd->last.ranks.idlest, odd->name);
        return;
    }
    VEC_EACH (node, &facts->nodes) {
        if (live_facts_node_is_idle(facts, *node)) {
            finding_say(finding, _("Node %s is the odd one: it is idle while the others spin."),
                        (*node)->name);
            return;
        }
    }
}

double live_rule_maybe_hung(const struct live_facts *facts, struct finding *finding)
{
    int64_t ranks = 0;
    VEC_EACH (node, &facts->nodes)
        ranks += (*node)->last.ranks.count;
    bool regular = was_regular(facts, &facts->series->output) || was_regular(facts, &facts->series->io);
    bool gpus_wait = live_facts_gpus_wait(facts);
    if (!facts->whole || !(gpus_wait || facts->sum.cpus_busy >= SPINNING_CPUS * (facts->raised ? 0.5 : 1)) ||
        isnan(facts->sum.io_bps) || !(regular || ((ranks > 1 || gpus_wait) && outlasts_its_output(facts))))
        return DOES_NOT_HOLD;
    finding->severity = regular ? SEVERITY_WARNING : SEVERITY_INFO;
    finding_say(finding, "%s",
                gpus_wait ? _("It may be hung: its GPUs only wait, and output has stopped.")
                          : _("It may be hung: cores spin, as in an MPI deadlock, but output has stopped."));
    finding_say(finding, "%s", _("Look at the log before you cancel it."));
    say_last_output(facts, finding);
    say_odd_one(facts, 100 * facts->sum.cpus_busy / (double)MAX_OF(ranks, 1), finding);
    finding_set_brief(finding, "%s", _("may be hung"));
    return 0;
}
