/* The live rules on memory: kills, nearness to the limit, and the forecast of reaching it. */
#include "advice/live_rules.h"

#include "advice/wording.h"
#include "util/i18n.h"
#include "util/units.h"

enum { CLEARING_POINTS = 5, HURRY_PCT = 80, THIRDS = 3 };

double hear_oom(const struct hearing *hearing, struct finding *finding)
{
    VEC_EACH (node, &hearing->track->nodes) {
        if (node->last.oom_kills <= 0)
            continue;
        finding->severity = SEVERITY_CRITICAL;
        finding_say(finding, _("A process on %s was killed for passing the memory limit of %s."), node->name,
                    format_size(node->mem_limit_bytes).text);
        finding_say(finding, "%s",
                    _("The results may be incomplete: check the log, and ask for more memory."));
        finding_set_brief(finding, "%s", _("out of memory"));
        return 0;
    }
    return DOES_NOT_HOLD;
}

/* Bytes a second by which the least use has grown over the last SPAN_S, if it grew in each third of it and is
 * not levelling off; else 0. The least use ignores the teeth of a sawtooth. */
static double steady_growth(const struct hearing *hearing, const struct track_node *node, double span_s)
{
    if (node->marks.len <= THIRDS)
        return 0;
    const struct memory_mark *marks = node->marks.at;
    size_t last = node->marks.len - 1;
    size_t first = last - THIRDS;
    while (first && marks[last].at - marks[first].at < span_s)
        first--;
    if (marks[last].at - marks[first].at < 0.9 * span_s)
        return 0;
    double whole = (double)(marks[last].bytes - marks[first].bytes) / (marks[last].at - marks[first].at);
    for (size_t third = 0; third < THIRDS; third++) {
        const struct memory_mark *from = &marks[first + (last - first) * third / THIRDS];
        const struct memory_mark *to = &marks[first + (last - first) * (third + 1) / THIRDS];
        if ((double)(to->bytes - from->bytes) / (to->at - from->at) < whole * (hearing->raised ? 0.3 : 0.6))
            return 0;
    }
    return fmax(whole, 0);
}

/* Seconds until the node's memory is full; INFINITY if it is not going that way. */
static double forecast_s(const struct hearing *hearing, const struct track_node *node, double pct)
{
    /* Memory that has been higher, and was given back, is a slow sawtooth. */
    if (isnan(pct) ||
        (double)node->last.mem_used_bytes < (hearing->raised ? 0.8 : 0.9) * (double)node->mem_peak_bytes ||
        hearing->now - (double)hearing->job->start < hearing->config->findings_min_runtime)
        return INFINITY;
    double growth =
        steady_growth(hearing, node, pct >= HURRY_PCT ? hearing->window_s : hearing->long_window_s);
    double spare = fmax((double)(node->mem_limit_bytes - node->last.mem_used_bytes), 0);
    /* A trend says little about a future much longer than itself. */
    double horizon_s = fmax(16 * hearing->long_window_s, (double)HOUR);
    if (hearing->job->limit_s > 0)
        horizon_s =
            fmin(horizon_s, (double)hearing->job->limit_s - (hearing->now - (double)hearing->job->start));
    return growth > 0 && spare / growth < horizon_s * (hearing->raised ? 1.2 : 1) ? spare / growth : INFINITY;
}

double hear_mem_near_limit(const struct hearing *hearing, struct finding *finding)
{
    const struct track_node *fullest = NULL;
    const struct track_node *soonest = NULL;
    double most_pct = hearing->config->findings_mem_near_limit - (hearing->raised ? CLEARING_POINTS : 0);
    double least_s = INFINITY;
    VEC_EACH (node, &hearing->nodes) {
        double pct = percent_of((double)(*node)->last.mem_used_bytes, (double)(*node)->mem_limit_bytes);
        double left_s = forecast_s(hearing, *node, pct);
        if (pct > most_pct) {
            most_pct = pct;
            fullest = *node;
        }
        if (left_s < least_s) {
            least_s = left_s;
            soonest = *node;
        }
    }
    const struct track_node *node = soonest ? soonest : fullest;
    if (!node)
        return DOES_NOT_HOLD;
    finding_say(finding, _("%s uses %s of its %s."), node->name, format_size(node->last.mem_used_bytes).text,
                format_size(node->mem_limit_bytes).text);
    if (soonest) {
        long minutes = MAX_OF(lround(least_s / (double)MINUTE), 1);
        finding_say(finding,
                    ngettext("At this rate memory reaches the limit in about %ld minute.",
                             "At this rate memory reaches the limit in about %ld minutes.",
                             (unsigned long)minutes),
                    minutes);
        finding_say(finding, "%s", _("Save a checkpoint if you can, and look for a leak or ask for more."));
        finding_set_brief(finding, _("full in ~%ldm"), minutes);
    } else {
        finding_say(finding, "%s", _("The job is killed if it passes the limit: ask for more next time."));
        finding_set_brief(finding, _("memory at %.0f%%"), most_pct);
    }
    return 0;
}
