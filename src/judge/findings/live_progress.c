/* The live rules on whether the job gets anywhere: waiting for I/O, stalled, hung, or starving its GPUs. */
#include "judge/findings/live_rules.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

#define STALLED_CPUS 0.02
#define SPINNING_CPUS 0.5
#define SATURATED_PCT 90

enum { REGULAR_BEATS = 4, GAPS_OF_SILENCE = 4 };

double hear_io_wait(const struct hearing *hearing, struct finding *finding)
{
    double blocked = hearing->sum.blocked;
    double pct = percent_of(blocked, blocked + hearing->sum.cpus_busy);
    double ease = hearing->raised ? 0.6 : 1;
    if (!(blocked > 0.5 * ease && pct > hearing->config->findings_io_wait * ease))
        return DOES_NOT_HOLD;
    finding_say(finding,
                _("The job's threads spend %.0f%% of their time waiting for storage, which moves %s/s."), pct,
                format_size(hearing->sum.io_bps >= 0 ? (int64_t)hearing->sum.io_bps : UNKNOWN).text);
    finding_say(finding, "%s",
                _("Use node-local scratch space, or fewer and larger files. More CPUs will not help."));
    finding_set_brief(finding, "%s", _("waits for I/O"));
    return hearing->long_window_s;
}

struct gpu_tally {
    size_t count, idle;
    double sum_pct; /* NAN if one is unknown */
    struct buf idle_names;
};

static struct gpu_tally tally_gpus(const struct hearing *hearing, double idle_pct)
{
    struct gpu_tally tally = {0};
    VEC_EACH (each, &hearing->nodes) {
        const struct track_node *node = *each;
        int ids[SAMPLE_MOST_GPUS];
        size_t idle = 0;
        for (size_t i = 0; i < MIN_OF(node->gpus.len, COUNT_OF(ids)); i++) {
            tally.sum_pct += node->gpus.at[i];
            if (node->gpus.at[i] < idle_pct)
                ids[idle++] = (uint16_t)node->last.gpus.at[i].id;
        }
        name_parts(&tally.idle_names, node->name, ids, idle);
        tally.count += node->gpus.len;
        tally.idle += idle;
    }
    return tally;
}

double hear_gpu_idle(const struct hearing *hearing, struct finding *finding)
{
    struct gpu_tally tally =
        tally_gpus(hearing, hearing->config->findings_gpu_idle * (hearing->raised ? 5 : 1));
    if (tally.idle) {
        finding_say(finding,
                    ngettext("%zu of %zu GPUs is idle (%s).", "%zu of %zu GPUs are idle (%s).", tally.idle),
                    tally.idle, tally.count, buf_str(&tally.idle_names));
        finding_say(finding, "%s",
                    tally.idle == tally.count
                        ? _("Check that the program was built for GPUs and told to use them.")
                        : _("Give each GPU a task, or ask for fewer."));
        finding_set_brief(finding, ngettext("%zu GPU idle", "%zu GPUs idle", tally.idle), tally.idle);
    }
    buf_free(&tally.idle_names);
    if (!tally.idle)
        return DOES_NOT_HOLD;
    return tally.idle == tally.count && hearing_is_moving_data(hearing) ? hearing->long_window_s
                                                                        : hearing->window_s;
}

double hear_gpu_low(const struct hearing *hearing, struct finding *finding)
{
    struct gpu_tally tally = tally_gpus(hearing, hearing->config->findings_gpu_idle);
    buf_free(&tally.idle_names);
    double pct = tally.count > tally.idle ? tally.sum_pct / (double)(tally.count - tally.idle) : NAN;
    if (!(pct < hearing->config->findings_gpu_low * (hearing->raised ? 1.2 : 1)))
        return DOES_NOT_HOLD;
    finding_say(finding, _("GPU use is only %.0f%%."), pct);
    finding_say(finding, "%s",
                percent_of(hearing->sum.cpus_busy, (double)hearing->cpus) >= SATURATED_PCT
                    ? _("The CPUs that feed it are saturated: ask for more CPUs.")
                    : _("Try larger batches or faster data loading."));
    finding_set_brief(finding, _("GPU at %.0f%%"), pct);
    return hearing->long_window_s;
}

/* Since the last output or I/O; no longer than the job has been watched. */
static double silence_s(const struct hearing *hearing)
{
    const struct track *track = hearing->track;
    return hearing->now - fmax(fmax(track->output.last_at, track->io_at), track->first_at);
}

static void say_last_output(const struct hearing *hearing, struct finding *finding)
{
    double at = hearing->track->output.last_at;
    if (at > 0)
        finding_say(finding, _("The last output was %s ago."),
                    format_span((int64_t)(hearing->now - at)).text);
}

double hear_stalled(const struct hearing *hearing, struct finding *finding)
{
    struct gpu_tally tally = tally_gpus(hearing, hearing->config->findings_gpu_idle);
    buf_free(&tally.idle_names);
    double most_cpus = STALLED_CPUS * (double)hearing->nodes.len * (hearing->raised ? 5 : 1);
    if (!hearing->whole || !(hearing->sum.cpus_busy < most_cpus) || isnan(hearing->sum.io_bps) ||
        (int64_t)tally.idle < MAX_OF((int64_t)tally.count, hearing->job->gpus) ||
        silence_s(hearing) < hearing->window_s / 2)
        return DOES_NOT_HOLD;
    finding_say(finding, "%s", _("The job has stalled: it uses no CPU, GPU or I/O."));
    say_last_output(hearing, finding);
    finding_say(finding, "%s", _("See what its processes wait for, and cancel it if it is stuck."));
    finding_set_brief(finding, "%s", _("stalled"));
    return hearing->long_window_s - hearing->window_s / 2;
}

static bool was_regular(const struct hearing *hearing, const struct rhythm *rhythm)
{
    return rhythm->beats >= REGULAR_BEATS && rhythm->last_at - rhythm->first_at >= hearing->window_s &&
           rhythm->last_at - (double)hearing->job->start >= hearing->config->findings_min_runtime &&
           silence_s(hearing) >= fmax(hearing->long_window_s, GAPS_OF_SILENCE * rhythm->longest_gap_s);
}

/* For a job that fell silent before anyone watched: whatever its rhythm was, it is no longer than the time
 * for which the job wrote. */
static bool outlasts_its_output(const struct hearing *hearing)
{
    double wrote_s = hearing->track->output.last_at - (double)hearing->job->start;
    return wrote_s >= hearing->long_window_s &&
           hearing->now - hearing->track->output.last_at >= 2 * wrote_s && !hearing->track->io.beats &&
           silence_s(hearing) >= hearing->window_s;
}

/* In a deadlock most ranks spin in MPI, and the one that is stuck elsewhere often sleeps. */
static void say_odd_one(const struct hearing *hearing, double mean_pct, struct finding *finding)
{
    const struct track_node *odd = NULL;
    VEC_EACH (node, &hearing->nodes)
        if ((*node)->recent.rank_least_pct < (odd ? odd->recent.rank_least_pct : mean_pct / 4))
            odd = *node;
    if (odd) {
        finding_say(finding, _("Rank %lld on %s is the odd one: it sleeps while the others spin."),
                    (long long)odd->last.ranks.idlest, odd->name);
        return;
    }
    VEC_EACH (node, &hearing->nodes) {
        if (hearing_node_is_idle(hearing, *node)) {
            finding_say(finding, _("Node %s is the odd one: it is idle while the others spin."),
                        (*node)->name);
            return;
        }
    }
}

double hear_maybe_hung(const struct hearing *hearing, struct finding *finding)
{
    int64_t ranks = 0;
    VEC_EACH (node, &hearing->nodes)
        ranks += (*node)->last.ranks.count;
    bool regular = was_regular(hearing, &hearing->track->output) || was_regular(hearing, &hearing->track->io);
    if (!hearing->whole || !(hearing->sum.cpus_busy >= SPINNING_CPUS * (hearing->raised ? 0.5 : 1)) ||
        isnan(hearing->sum.io_bps) || !(regular || (ranks > 1 && outlasts_its_output(hearing))))
        return DOES_NOT_HOLD;
    finding->severity = regular ? SEVERITY_WARNING : SEVERITY_INFO;
    finding_say(
        finding, "%s",
        _("The job may be hung: cores spin, as in an MPI deadlock, but output and I/O have stopped."));
    say_last_output(hearing, finding);
    say_odd_one(hearing, 100 * hearing->sum.cpus_busy / (double)MAX_OF(ranks, 1), finding);
    finding_say(finding, "%s", _("Look at the log before you cancel it."));
    finding_set_brief(finding, "%s", _("may be hung"));
    return 0;
}
