#include "judge/findings/live_rules.h"

#include "util/str.h"
#include "util/units.h"

enum live_memory { KEPT_NEVER, KEPT_IF_USUAL, KEPT_AT_THE_END, KEPT_ALWAYS };
enum { LONGEST_LIST = 48 };

static const struct {
    const char *code;
    enum live_memory memory;
    double (*hear)(const struct hearing *hearing, struct finding *finding);
} rules[] = {
#define X(name, code, memory) {code, KEPT_##memory, hear_##name},
    LIVE_RULES(X)
#undef X
};

/* Whoever lowers min_runtime wants verdicts sooner, so the windows shrink with it. */
static double window_of(const struct config *config)
{
    return fmax(fmin(config->findings_window, config->findings_min_runtime), 1);
}

static double long_window_of(const struct config *config)
{
    return fmax(fmin(config->findings_long_window, 3 * config->findings_min_runtime), 3);
}

void live_track_init(struct track *track, const struct job *job, const struct config *config)
{
    track_init(track, job);
    track->interval_s = config->refresh_live;
    track->smoothing_s = window_of(config) / 6;
    track->mark_s = long_window_of(config) / (TRACK_MEMORY_MARKS - 2);
}

bool hearing_is_moving_data(const struct hearing *hearing)
{
    return hearing->sum.io_bps > (double)MIB || hearing->sum.blocked > 0.3;
}

void name_parts(struct buf *list, const char *node, const int *ids, size_t count)
{
    if (!count || str_ends(buf_str(list), "..."))
        return;
    buf_join(list, "; ", list->len > LONGEST_LIST ? "..." : node);
    for (size_t i = 0; i < count && !str_ends(buf_str(list), "..."); i++) {
        size_t first = i;
        while (i + 1 < count && ids[i + 1] == ids[i] + 1)
            i++;
        if (first && list->len > LONGEST_LIST)
            buf_puts(list, ",...");
        else if (i > first)
            buf_printf(list, "%s%d-%d", first ? "," : ": ", ids[first], ids[i]);
        else
            buf_printf(list, "%s%d", first ? "," : ": ", ids[i]);
    }
}

static void clear(struct finding *finding)
{
    free(finding->brief);
    free(finding->message);
    *finding = (struct finding){0};
}

static void gather(struct hearing *hearing)
{
    VEC_EACH (node, &hearing->track->nodes) {
        if (!track_is_fresh(hearing->track, node, hearing->now))
            continue;
        VEC_PUSH(&hearing->nodes, node);
        hearing->cpus += node->last.cpus;
        hearing->sum.cpus_busy += node->recent.cpus_busy;
        hearing->sum.running += node->recent.running;
        hearing->sum.blocked += node->recent.blocked;
        hearing->sum.io_bps += node->recent.io_bps;
    }
    hearing->whole = hearing->nodes.len == hearing->track->nodes.len;
}

/* How far back a finding reaches that needed no window. */
static double age_of_work(const struct hearing *hearing)
{
    int64_t age_s = 0;
    VEC_EACH (node, &hearing->nodes)
        age_s = MAX_OF(age_s, (*node)->last.busiest_age_s);
    return (double)age_s;
}

static void hear(struct hearing *hearing, enum live_rule rule, struct latch *latch, double step_s)
{
    struct finding finding = {.code = rules[rule].code, .severity = SEVERITY_WARNING};
    hearing->raised = latch->raised;
    double needed_s = rules[rule].hear(hearing, &finding);
    if (needed_s < 0) {
        latch->since = 0;
        latch->raised = false;
        clear(&finding);
        return;
    }
    if (latch->since <= 0)
        latch->since = hearing->now;
    /* Start-up is excused from all but running out of memory. */
    bool old_enough = hearing->now - (double)hearing->job->start >= hearing->config->findings_min_runtime ||
                      rule == LIVE_oom || rule == LIVE_mem_near_limit;
    if (latch->raised) {
        latch->held_s += step_s;
    } else if (old_enough && hearing->now - latch->since >= needed_s) {
        latch->raised = true;
        latch->held_s += fmax(hearing->now - latch->since, needed_s > 0 ? 0 : age_of_work(hearing));
    }
    clear(latch->raised ? &latch->finding : &finding);
    if (latch->raised)
        latch->finding = finding;
}

void live_judge(struct live_judge *judge, const struct track *track, const struct job *job,
                const struct config *config, double now, struct findings *findings)
{
    struct hearing hearing = {.track = track,
                              .job = job,
                              .config = config,
                              .now = now,
                              .window_s = window_of(config),
                              .long_window_s = long_window_of(config)};
    gather(&hearing);
    if (!hearing.nodes.len) {
        live_conclude(judge, false, findings);
        return;
    }
    double step_s = judge->judged_at > 0 ? track->last_at - judge->judged_at : 0;
    if (step_s > hearing.window_s + 3 * track->interval_s) {
        /* Nothing is known of the gap, so every window starts again. */
        step_s = 0;
        for (size_t i = 0; i < LIVE_RULE_COUNT; i++)
            judge->latches[i].since = 0;
    }
    judge->judged_at = track->last_at;
    judge->run_s = track->last_at - (double)job->start;
    judge->judged_s += step_s;
    findings_free(findings);
    for (enum live_rule rule = 0; rule < LIVE_RULE_COUNT; rule++) {
        hear(&hearing, rule, &judge->latches[rule], step_s);
        if (judge->latches[rule].raised)
            findings_add_copy(findings, &judge->latches[rule].finding);
    }
    VEC_FREE(&hearing.nodes);
}

void live_conclude(const struct live_judge *judge, bool job_ended, struct findings *findings)
{
    findings_free(findings);
    for (size_t i = 0; i < LIVE_RULE_COUNT; i++) {
        const struct latch *latch = &judge->latches[i];
        enum live_memory memory = rules[i].memory;
        if (latch->finding.code &&
            (memory == KEPT_ALWAYS || (memory == KEPT_AT_THE_END && job_ended && latch->raised) ||
             (memory == KEPT_IF_USUAL && latch->held_s >= (job_ended ? judge->run_s : judge->judged_s) / 2)))
            findings_add_copy(findings, &latch->finding);
    }
}

void live_judge_free(struct live_judge *judge)
{
    for (size_t i = 0; i < LIVE_RULE_COUNT; i++)
        clear(&judge->latches[i].finding);
    *judge = (struct live_judge){0};
}
