#include "judge/findings/live_rules.h"

#include "util/str.h"
#include "util/units.h"

enum live_memory { KEPT_NEVER, KEPT_IF_USUAL, KEPT_AT_THE_END, KEPT_ALWAYS };
enum { MAX_LIST = 48 };

static const struct {
    enum live_memory memory;
    double (*test)(const struct live_facts *facts, struct finding *finding);
} rules[RULE_COUNT] = {
#define X(name, code, topic, severity, needs, excused, accounting, live, ...) \
    WHERE_##live([RULE_##name] = {KEPT_##live, live_rule_##name}, )
    JOB_FINDINGS(X)
#undef X
};

/* Whoever lowers min_runtime wants verdicts sooner, so the windows shrink with it. */
double findings_window_s(const struct config *config)
{
    return fmax(fmin(config->findings_window, config->findings_min_runtime), 1);
}

double findings_long_window_s(const struct config *config)
{
    return fmax(fmin(config->findings_long_window, 3 * config->findings_min_runtime), 3);
}

void live_start_series(struct live_series *series, const struct job *job, const struct config *config)
{
    live_series_init(series, job);
    series->interval_s = config->refresh_live;
    series->smoothing_s = findings_window_s(config) / 6;
    series->mark_s = findings_long_window_s(config) / (SERIES_MEMORY_MARKS - 2);
}

bool live_facts_is_moving_data(const struct live_facts *facts)
{
    return facts->sum.io_bps > (double)MIB || facts->sum.blocked > 0.3;
}

void name_parts(struct buf *list, const char *node, const int *ids, size_t count)
{
    if (!count || str_ends(buf_str(list), "..."))
        return;
    buf_join(list, "; ", list->len > MAX_LIST ? "..." : node);
    for (size_t i = 0; i < count && !str_ends(buf_str(list), "..."); i++) {
        size_t first = i;
        while (i + 1 < count && ids[i + 1] == ids[i] + 1)
            i++;
        if (first && list->len > MAX_LIST)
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

static void gather(struct live_facts *facts)
{
    VEC_EACH (node, &facts->series->nodes) {
        if (!live_series_is_fresh(facts->series, node, facts->now))
            continue;
        VEC_PUSH(&facts->nodes, node);
        facts->cpus += node->last.cpus;
        facts->sum.cpus_busy += node->recent.cpus_busy;
        facts->sum.running += node->recent.running;
        facts->sum.blocked += node->recent.blocked;
        facts->sum.io_bps += node->recent.io_bps;
    }
    facts->whole = facts->nodes.len == facts->series->nodes.len;
}

struct live_facts live_facts_of(const struct live_series *series, const struct job *job,
                                const struct config *config, double now)
{
    struct live_facts facts = {.series = series,
                               .job = job,
                               .config = config,
                               .now = now,
                               .window_s = findings_window_s(config),
                               .long_window_s = findings_long_window_s(config)};
    gather(&facts);
    return facts;
}

/* How far back a finding reaches that needed no window. */
static double age_of_work(const struct live_facts *facts)
{
    int64_t age_s = 0;
    VEC_EACH (node, &facts->nodes)
        age_s = MAX_OF(age_s, (*node)->last.busiest_age_s);
    return (double)age_s;
}

static void apply(struct live_facts *facts, enum rule rule, struct latch *latch, double step_s)
{
    struct finding finding = {.code = finding_kinds[rule].code, .severity = finding_kinds[rule].severity};
    facts->raised = latch->raised;
    double needed_s = rules[rule].test(facts, &finding);
    if (needed_s < 0) {
        latch->since = 0;
        latch->raised = false;
        clear(&finding);
        return;
    }
    if (latch->since <= 0)
        latch->since = facts->now;
    /* Start-up is excused from all but running out of memory and broken hardware. */
    bool old_enough = facts->now - (double)facts->job->start >= facts->config->findings_min_runtime ||
                      rule == RULE_oom || rule == RULE_gpu_fault || rule == RULE_mem_near_limit;
    if (latch->raised) {
        latch->held_s += step_s;
    } else if (old_enough && facts->now - latch->since >= needed_s) {
        latch->raised = true;
        latch->held_s += fmax(facts->now - latch->since, needed_s > 0 ? 0 : age_of_work(facts));
    }
    clear(latch->raised ? &latch->finding : &finding);
    if (latch->raised)
        latch->finding = finding;
}

void live_judge(struct live_judge *judge, const struct live_series *series, const struct job *job,
                const struct config *config, double now, struct findings *findings)
{
    struct live_facts facts = live_facts_of(series, job, config, now);
    if (!facts.nodes.len) {
        live_conclude(judge, false, findings);
        return;
    }
    double step_s = judge->judged_at > 0 ? series->last_at - judge->judged_at : 0;
    if (step_s > facts.window_s + 3 * series->interval_s) {
        /* Nothing is known of the gap, so every window starts again. */
        step_s = 0;
        for (size_t i = 0; i < RULE_COUNT; i++)
            judge->latches[i].since = 0;
    }
    judge->judged_at = series->last_at;
    judge->run_s = series->last_at - (double)job->start;
    judge->judged_s += step_s;
    findings_free(findings);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (rules[rule].test)
            apply(&facts, rule, &judge->latches[rule], step_s);
        if (judge->latches[rule].raised)
            findings_add_copy(findings, &judge->latches[rule].finding);
    }
    VEC_FREE(&facts.nodes);
}

void live_judge_whole_run(const struct live_series *series, const struct job *job,
                          const struct config *config, struct findings *findings)
{
    struct live_facts facts = live_facts_of(series, job, config, series->last_at);
    facts.recorded = true;
    for (enum rule rule = 0; facts.nodes.len && rule < RULE_COUNT; rule++) {
        struct finding finding = {.code = finding_kinds[rule].code, .severity = finding_kinds[rule].severity};
        if (rules[rule].memory == KEPT_IF_USUAL && rules[rule].test(&facts, &finding) >= 0)
            findings_add_copy(findings, &finding);
        clear(&finding);
    }
    VEC_FREE(&facts.nodes);
}

void live_conclude(const struct live_judge *judge, bool job_ended, struct findings *findings)
{
    findings_free(findings);
    for (size_t i = 0; i < RULE_COUNT; i++) {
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
    for (size_t i = 0; i < RULE_COUNT; i++)
        clear(&judge->latches[i].finding);
    *judge = (struct live_judge){0};
}
