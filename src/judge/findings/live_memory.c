/* The live rules on memory: kills, nearness to the limit, and the forecast of reaching it. */
#include "judge/findings/live_rules.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/units.h"

enum { CLEARING_POINTS = 5, HURRY_PCT = 80, QUARTERS = 4 };

double live_rule_oom(const struct live_facts *facts, struct finding *finding)
{
    VEC_EACH (node, &facts->series->nodes) {
        if (node->last.oom_kills <= 0)
            continue;

        finding_say(finding, _("A process on %s was killed for passing the memory limit of %s."), node->name,
                    format_size(node->mem_limit_bytes).text);
        finding_say(finding, "%s",
                    _("The results may be incomplete: check the log, and ask for more memory."));
        finding_set_brief(finding, "%s", _("out of memory"));
        return 0;
    }
    return DOES_NOT_HOLD;
}

static double slope(struct memory_mark from, struct memory_mark to)
{
    return (double)(to.bytes - from.bytes) / (to.at - from.at);
}

static struct memory_mark lowest_of(const struct memory_mark *marks, size_t first, size_t end)
{
    struct memory_mark lowest = marks[first];
    for (size_t i = first; i < end; i++)
        lowest.bytes = MIN_OF(lowest.bytes, marks[i].bytes);
    return lowest;
}

/* Bytes a second by which the floor of use has risen over the last SPAN_S, if it rose from each quarter to
 * the next and is not levelling off; else 0. A floor ignores the teeth of a sawtooth. */
static double steady_growth(const struct live_facts *facts, const struct node_series *node, double span_s)
{
    if (node->marks.len < QUARTERS)
        return 0;
    const struct memory_mark *marks = node->marks.at;
    size_t end = node->marks.len;
    size_t first = end - QUARTERS;
    while (first && facts->now - marks[first].at < span_s)
        first--;
    if (facts->now - marks[first].at < span_s)
        return 0;
    struct memory_mark floors[QUARTERS];
    for (size_t i = 0; i < QUARTERS; i++)
        floors[i] = lowest_of(marks, first + (end - first) * i / QUARTERS,
                              first + (end - first) * (i + 1) / QUARTERS);
    double whole = slope(floors[0], floors[QUARTERS - 1]);
    for (size_t i = 1; i < QUARTERS; i++)
        if (slope(floors[i - 1], floors[i]) < whole * (facts->raised ? 0.3 : 0.7))
            return 0;
    return fmax(whole, 0);
}

static bool has_given_back(const struct node_series *node)
{
    for (size_t i = 1; i < node->marks.len; i++)
        if (node->marks.at[i - 1].bytes - node->marks.at[i].bytes > node->mem_limit_bytes / 20)
            return true;
    return false;
}

/* Seconds until the node's memory is full; INFINITY if it is not going that way. */
static double forecast_s(const struct live_facts *facts, const struct node_series *node, double pct)
{
    /* Memory that has been higher, and was given back, is a slow sawtooth. */
    if (isnan(pct) ||
        (double)node->last.mem_used_bytes < (facts->raised ? 0.8 : 0.98) * (double)node->mem_peak_bytes ||
        facts->now - (double)facts->job->start < facts->config->findings_min_runtime + facts->window_s)
        return INFINITY;
    double growth = steady_growth(facts, node, facts->long_window_s);
    if (growth <= 0 && pct >= HURRY_PCT && !has_given_back(node))
        growth = steady_growth(facts, node, facts->window_s);
    double spare = fmax((double)(node->mem_limit_bytes - node->last.mem_used_bytes), 0);
    /* A trend says little about a future much longer than itself. */
    double horizon_s = fmax(16 * facts->long_window_s, (double)HOUR);
    if (facts->job->limit_s > 0)
        horizon_s = fmin(horizon_s, (double)facts->job->limit_s - (facts->now - (double)facts->job->start));
    return growth > 0 && spare / growth < horizon_s * (facts->raised ? 1.2 : 1) ? spare / growth : INFINITY;
}

static int64_t enforced_bytes(const struct live_facts *facts, const struct node_series *node)
{
    bool resident = facts->series->enforced == ENFORCED_RESIDENT;
    return MAX_OF(node->last.mem_used_bytes, resident ? node->last.mem_resident_bytes : UNKNOWN);
}

double live_rule_mem_near_limit(const struct live_facts *facts, struct finding *finding)
{
    const struct node_series *fullest = NULL;
    const struct node_series *soonest = NULL;
    double most_pct = facts->config->findings_mem_near_limit - (facts->raised ? CLEARING_POINTS : 0);
    double least_s = INFINITY;
    VEC_EACH (node, &facts->nodes) {
        double pct = percent_of((double)enforced_bytes(facts, *node), (double)(*node)->mem_limit_bytes);
        double left_s = forecast_s(facts, *node, pct);
        if (pct > most_pct) {
            most_pct = pct;
            fullest = *node;
        }
        if (left_s < least_s) {
            least_s = left_s;
            soonest = *node;
        }
    }
    const struct node_series *node = soonest ? soonest : fullest;
    if (!node)
        return DOES_NOT_HOLD;
    if (soonest) {
        long minutes = MAX_OF(lround(least_s / (double)MINUTE), 1);
        finding_say(finding,
                    ngettext("At this rate memory reaches the limit in about %ld minute.",
                             "At this rate memory reaches the limit in about %ld minutes.",
                             (unsigned long)minutes),
                    minutes);
        finding_say(finding, "%s", _("Save a checkpoint if you can, and look for a leak or ask for more."));
        finding_set_brief(finding, _("memory full in ~%ldm"), minutes);
    } else {
        finding_say(finding, "%s",
                    node->last.mem_resident_bytes >= 0 && facts->series->enforced == ENFORCED_NOTHING
                        ? _("Its memory is nearly full. Ask for more next time. This site does not enforce "
                            "the limit, but the node can run out.")
                        : _("A little more memory and it would be killed. Ask for more next time."));
        finding_set_brief(finding, _("memory nearly full"));
    }
    finding_say(finding, _("%s uses %s of its %s."), node->name, format_size(node->last.mem_used_bytes).text,
                format_size(node->mem_limit_bytes).text);
    if (memory_is_much_shared(node->last.mem_used_bytes, enforced_bytes(facts, node)))
        finding_say(finding, _("This site counts shared pages once for each process, which makes %s."),
                    format_size(enforced_bytes(facts, node)).text);
    return 0;
}
