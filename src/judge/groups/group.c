#include "judge/groups/group.h"

#include "judge/sizing/size_limits.h"
#include "judge/wording.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/text.h"

#include <inttypes.h>

/* Slurm samples memory every 30 seconds by default, so a workflow with no job this long shows nothing. */
enum { SAMPLED_S = 60 };

/* The findings of its jobs that a group reports. */
static const struct {
    enum rule rule;
    const char *brief, *message;
} counted[GROUP_COUNTED_RULES] = {
    {RULE_oom, N_("%s out of memory"), N_("%s of %s ran out of memory. Ask for more.")},
    {RULE_timeout, N_("%s timed out"),
     N_("%s of %s hit the time limit. If they were making progress, ask for more time.")},
    {RULE_failed, N_("%s failed"), N_("%s of %s failed.")},
    {RULE_hidden_failure, N_("%s failed unseen"),
     N_("%s of %s completed, but their logs end in a fatal error.")},
    {RULE_crashed_running, N_("%s crashed but still run"),
     N_("%s of %s have crashed, but keep their nodes. Open one to see why.")},
    {RULE_diverged, N_("%s diverged"), N_("%s of %s diverged: a loss or an energy is no longer finite.")},
    {RULE_will_time_out, N_("%s will time out"),
     N_("%s of %s will not finish within the time limit. Open one to see what it needs.")},
    {RULE_gpu_idle, N_("%s with idle GPUs"),
     N_("%s of %s left their GPUs idle. Check that the program finds them, or ask for none.")},
    {RULE_gpu_low, N_("%s with low GPU use"),
     N_("%s of %s made little use of their GPUs. Open one to see why.")},
    {RULE_mem_near_limit, N_("%s near memory limit"),
     N_("%s of %s came close to the memory limit. Ask for more.")},
    {RULE_time_near_limit, N_("%s near time limit"),
     N_("%s of %s came close to the time limit. Ask for more.")},
};

/* A job that reached its end shows the request best; failing that, one that started. */
static int example_rank(const struct job_facts *facts)
{
    if (facts->figures.basis == BASIS_NOT_STARTED || facts->figures.stale || facts->job->damaged)
        return 1;
    return facts->figures.basis == BASIS_FINAL && !facts->figures.shows_no_need ? 3 : 2;
}

static void count_cause(struct group *group, const char *words)
{
    enum { MAX_CAUSES = 32 };
    size_t i = 0;
    while (i < group->causes.len && !str_eq(group->causes.at[i].words, words))
        i++;
    if (i == MAX_CAUSES)
        return;
    if (i == group->causes.len)
        VEC_PUSH(&group->causes, ((struct cause_count){xstrdup(words), 0}));
    group->causes.at[i].jobs++;
}

void group_add(struct group *group, uint32_t index, const struct job_facts *facts)
{
    const struct job *job = facts->job;
    usage_totals_add(&group->totals, facts);
    group->mixed_names |= group->name != job->name;
    group->mixed_requests |= group->cpus != job->cpus || group->mem_bytes != job->mem_alloc_bytes;
    group->max_mem_pct = fmax(group->max_mem_pct, efficiency_shown_mem_pct(&facts->figures));
    group->waits_for |= facts->waits_for;
    for (size_t i = 0; i < COUNT_OF(counted) && !job->ran_again && !job->work.superseded_by; i++) {
        enum severity severity = facts->verdicts[counted[i].rule];
        group->raised[i].jobs += severity > SEVERITY_NONE;
        group->raised[i].worst = MAX_OF(group->raised[i].worst, severity);
    }
    if (facts->ending == ENDING_FAILED && !job->work.superseded_by && facts_logged_cause(facts))
        count_cause(group, facts_logged_cause(facts)->group);
    if (example_rank(facts) < group->example_rank)
        return;
    group->example = index;
    group->example_rank = example_rank(facts);
    group->example_context = facts->context;
    group->example_shape = (struct shape){job->node_count, job->cpus, job->mem_alloc_bytes, job->limit_s};
    group->example_has_gpus = job->gpus > 0;
    group->example_fills_cores = facts->verdicts[RULE_hyperthreads];
}

bool group_is_workflow(const struct group *group, const struct config *config)
{
    return group->kind == GROUP_NAME &&
           (group->engine || (group->totals.jobs >= config->findings_many_short_jobs && group->mixed_names &&
                              !group->mixed_requests));
}

char *group_title(const struct group *group)
{
    if (group->kind == GROUP_ARRAY)
        return xasprintf("%" PRIu32 "_*", group->base);
    if (!group->mixed_names && !group->engine)
        return xstrdup(str_or(group->name, "-"));
    char stem[STEM_SIZE];
    job_name_stem(group->name, stem);
    return xstrdup(stem);
}

static struct finding *add(struct findings *out, const struct config *config, enum rule rule,
                           enum severity severity)
{
    if (str_listed(config->findings_ignore, finding_kinds[rule].code))
        return NULL;
    struct finding *finding = findings_raise(out, rule);
    finding->severity = severity;
    return finding;
}

bool group_has_short_jobs(const struct group *group, const struct config *config)
{
    const struct usage_totals *totals = &group->totals;
    return totals->brief >= MAX_OF(config->findings_many_short_jobs, 1) &&
           totals->brief * 2 >= totals->completed && !str_listed(config->findings_ignore, "many-short-jobs");
}

void group_judge_length(const struct group *group, const struct config *config, struct findings *out)
{
    const struct usage_totals *totals = &group->totals;
    struct finding *finding =
        group_has_short_jobs(group, config) ? findings_raise(out, RULE_many_short_jobs) : NULL;
    if (!finding)
        return;
    finding_say(finding,
                _("%s of these jobs took under %s each, which is about what it costs to schedule one."),
                format_count(totals->brief).text, format_span((int64_t)config->findings_short_job).text);
    if (group->kind == GROUP_ARRAY)
        finding_say(finding, _("Let each task work through several inputs."));
    else
        finding_say(finding, _("Group them into longer jobs, or run that step inside one allocation."));
    finding_set_brief(finding, _("many short jobs"));
}

static void judge_counted(const struct group *group, const struct config *config, struct findings *out)
{
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        struct label jobs = format_count(group->raised[i].jobs);
        struct finding *finding =
            group->raised[i].jobs ? add(out, config, counted[i].rule, group->raised[i].worst) : NULL;
        if (!finding)
            continue;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* they are the table's */
        finding_say(finding, _(counted[i].message), jobs.text, format_count(group->totals.jobs).text);
        finding_set_brief(finding, _(counted[i].brief), jobs.text);
#pragma GCC diagnostic pop
    }
}

static void judge_use(const struct group *group, const struct config *config, struct findings *out)
{
    const struct peak_use *peak = &group->peak;
    const struct shape *job = &group->example_shape;
    const struct context *context = &group->example_context;
    if (group->totals.elapsed_s < config->findings_min_runtime || context->idles_on_purpose ||
        group->waits_for || context->site_loading)
        return;
    enum severity severity = group->example_has_gpus ? SEVERITY_INFO : SEVERITY_WARNING;
    double cpu_pct = spending_pct(&group->totals.spent[RESOURCE_CPU]);
    struct finding *finding;
    if (cpu_pct * job->cpus / context->asked_cpus < config->findings_cpu_low && !group->example_fills_cores &&
        (finding = add(out, config, RULE_cpu_low, severity))) {
        finding_say(finding, _("They left much of their CPU time unused."));
        finding_say(finding, "%s",
                    job->cpus > 1
                        ? _("Ask for fewer CPUs, or check that the program is told how many it has.")
                        : _("Watch a run live to see what it waits for."));
        finding_say(finding,
                    _("Together they used %s of their CPU time, and the busiest kept %.1f CPUs busy."),
                    format_pct(cpu_pct).text, peak->cores);
        finding_set_brief(finding, _("CPUs underused"));
    }
    double mem_pct = percent_of((double)peak->mem_bytes, (double)job->mem_bytes);
    bool judged = !peak->unfinished && !peak->out_of_memory && !peak->mem_doubted && peak->mem_bytes > 0 &&
                  (double)peak->judged_s >= fmin(config->findings_min_runtime, SAMPLED_S) &&
                  !context->mem_came_with_cpus;
    if (judged && mem_pct < config->findings_mem_low &&
        job->mem_bytes - peak->mem_bytes > config->findings_mem_low_spare &&
        (finding = add(out, config, RULE_mem_low, severity))) {
        finding_say(finding, _("Even the largest used only %s of its %s of memory. Ask for less."),
                    format_size(peak->mem_bytes).text, format_size(job->mem_bytes).text);
        finding_set_brief(finding, _("memory underused"));
    }
}

static int commonest_first(const void *a, const void *b)
{
    const struct cause_count *one = a;
    const struct cause_count *other = b;
    return one->jobs != other->jobs ? COMPARE(other->jobs, one->jobs) : strcmp(one->words, other->words);
}

/* The finding that leads speaks for every failure: "9 disk full, 3 segfault". */
static void name_causes(const struct group *group, struct findings *findings)
{
    if (!group->causes.len || !findings->len ||
        !str_listed("oom timeout failed hidden-failure", findings->at[0].code))
        return;
    struct buf words = {0};
    VEC_SORT(&group->causes, commonest_first);
    unsigned long all = 0;
    VEC_EACH (cause, &group->causes) {
        buf_printf(&words, "%s%" PRIu32 " %s", words.len ? ", " : "", cause->jobs, cause->words);
        all += cause->jobs;
    }
    unsigned long commonest = group->causes.at[0].jobs;
    if (group->causes.len == 1 || text_width(words.data) <= i18n_limit(MAX_NOTE_WIDTH))
        finding_set_brief(&findings->at[0], "%s", all == 1 ? group->causes.at[0].words : words.data);
    else
        finding_set_brief(&findings->at[0],
                          ngettext("%lu %s, %lu other", "%lu %s, %lu others", all - commonest), commonest,
                          group->causes.at[0].words, all - commonest);
    finding_say(&findings->at[0], _("By cause: %s."), words.data);
    buf_free(&words);
}

void group_judge(const struct group *group, const struct config *config, struct findings *out)
{
    judge_counted(group, config, out);
    group_judge_length(group, config, out);
    judge_use(group, config, out);
    findings_sort(out);
    name_causes(group, out);
}

/* What a job was given once is allowed, whatever the limits seem to be. */
static void keep_within_limits(const struct job *job, const struct site *site, struct resources *out)
{
    struct shape shape = {MAX_OF(job->node_count, 1), job->cpus, job->mem_alloc_bytes, job->limit_s};
    struct size_limits allowed;
    size_limits_of(job, site, &shape, &allowed);
    int64_t node_bytes = job->mem_alloc_bytes / shape.nodes;
    const struct {
        int64_t *value, least, most, had;
        unsigned capped;
    } bounds[] = {
        {&out->cpus, allowed.min_cpus, UNLIMITED, job->cpus, 0},
        {&out->mem_bytes, allowed.min_bytes, allowed.node_bytes, node_bytes, NOTE_BIT(MEM_CAPPED)},
        {&out->limit_s, 0, allowed.limit_s, job->limit_s, NOTE_BIT(TIME_CAPPED)},
    };
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        int64_t wanted = *bounds[i].value;
        if (wanted <= 0)
            continue;
        int64_t least = MIN_OF(bounds[i].least, bounds[i].had);
        int64_t most = MAX_OF(bounds[i].most, bounds[i].had);
        *bounds[i].value = MIN_OF(MAX_OF(wanted, least), most);
        out->notes |= (wanted < least ? NOTE_BIT(SITE_MINIMUM) : 0) | (wanted > most ? bounds[i].capped : 0);
    }
}

struct resources group_resources(const struct group *group, const struct job_facts *example,
                                 const struct site *site)
{
    const struct config *config = example->config;
    const struct peak_use *peak = &group->peak;
    const struct job *job = example->job;
    struct resources out = {UNKNOWN, UNKNOWN, UNKNOWN, 0};
    /* A workflow retries what fails, so a few failures are usual. */
    bool judged = !peak->unfinished && peak->judged_s > 0 && peak->cut_short * 5 <= peak->runs &&
                  group->totals.elapsed_s >= config->findings_min_runtime;
    if (judged && !peak->cpu_doubted && peak->cores > 0 && job->gpus <= 0)
        out.cpus = MIN_OF(sizing_cpus_for(peak->cores),
                          MAX_OF(example->context.asked_cpus, (int32_t)fmin(peak->cores + 0.5, INT16_MAX)));
    if (peak->out_of_memory && (peak->oom_node_bytes > 0 || peak->node_bytes > 0))
        out.mem_bytes = sizing_memory_after_kill(config, peak->oom_node_bytes, peak->node_bytes);
    else if (peak->node_bytes > 0 && judged && !peak->mem_doubted &&
             (double)peak->judged_s >= fmin(config->findings_min_runtime, SAMPLED_S))
        out.mem_bytes = sizing_memory_for(config, (double)peak->node_bytes);
    double seconds = (double)peak->elapsed_s;
    if (out.cpus > 0 && out.cpus < job->cpus && peak->cores < 0.85 * (double)out.cpus)
        seconds += peak->cpu_s * (1.0 / (double)out.cpus - 1.0 / job->cpus);
    if (peak->timed_out && peak->judged_s < peak->timeout_s)
        out.limit_s = 2 * peak->timeout_s;
    else if (judged && !peak->hung)
        out.limit_s = sizing_time_for(config, seconds);
    keep_within_limits(job, site, &out);
    return out;
}

void group_clear(struct group *group)
{
    VEC_EACH (cause, &group->causes)
        free(cause->words);
    VEC_FREE(&group->causes);
}
