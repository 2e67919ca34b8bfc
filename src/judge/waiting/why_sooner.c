/* What would start a job sooner, where that is true of this cluster. */
#include "judge/limits/named_nodes.h"
#include "judge/limits/partition_fit.h"
#include "judge/sizing/sizing.h"
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_PARTITIONS = 3, MIN_RUNS = 2 };

/* A safe limit by the runs of the same script and size, or UNKNOWN. Any run of its name can raise it. */
static int64_t time_by_history(const struct why *why, int64_t *longest, size_t *runs)
{
    VEC_EACH (run, &why->queue_info->earlier) {
        if (!str_eq((*run)->name, why->job->name))
            continue;
        if ((*run)->state == STATE_TIMEOUT)
            return UNKNOWN;
        *longest = MAX_OF(*longest, (*run)->elapsed_s);
        /* Two-thread cores may double the CPUs that a run was given. */
        *runs += (*run)->did_same_work && (*run)->state == STATE_COMPLETED &&
                 (*run)->cpus <= 2 * why->request.cpus && (*run)->gpus <= why->request.gpus;
    }
    return *runs >= MIN_RUNS ? sizing_time_for(why->config, (double)*longest) : UNKNOWN;
}

static bool has_no_time(const struct why *why)
{
    const struct partition *partition = why_partition(why);
    return partition && partition->default_time_s <= 0 &&
           (why->job->limit_s == partition->max_time_s || why->job->limit_s < 0);
}

/* It then lacks only nodes, and neither a gap nor a higher priority would give it those. */
static bool is_next(const struct why *why)
{
    return why->place == 1 && str_eq(why->reason.name, "Resources");
}

/* Returns the time that the job is thought to need, or UNKNOWN. */
static int64_t suggest_less_time(struct why *why)
{
    int64_t longest = 0;
    size_t runs = 0;
    int64_t enough = time_by_history(why, &longest, &runs);
    if (why->reason.family != REASON_TURN || is_next(why) ||
        !site_setting_has(why->site, "SchedulerType", "backfill"))
        return enough;
    bool by_history = enough > 0 && enough <= why->job->limit_s / 2;
    if (has_no_time(why)) {
        char *fact = xasprintf(_("Without --time it has the partition's maximum, %s, which fits few gaps."),
                               format_clock(why_partition(why)->max_time_s).text);
        if (by_history)
            why_suggest(why, "no-time", NO_COMMAND, "%s", fact);
        else
            why_suggest(why, "no-time", why_command(why->job, "update", "TimeLimit=" WHY_TIME_BLANK), "%s %s",
                        fact, _("Give it the time that it needs; you cannot raise a lowered limit again."));
        free(fact);
    }
    if (by_history) {
        char *because = xasprintf(ngettext("You ran this script %zu time, and no job of its name took over "
                                           "%s. A limit of %s fits more gaps.",
                                           "You ran this script %zu times, and no job of its name took over "
                                           "%s. A limit of %s fits more gaps.",
                                           runs),
                                  runs, format_span(longest).text, format_clock(enough).text);
        why_suggest_time(why, "earlier-runs", enough, because);
        free(because);
    }
    return enough;
}

/* Slurm keeps a partition's nodes for a job that waits there, from all that rank below it, in any partition.
 */
static bool goes_first(const struct why *why, const struct job *other, const struct partition *its,
                       const struct partition *wanted)
{
    if (other->raw_id == why->job->raw_id || !str_listed(other->partition, its->name))
        return false;
    if (its->tier != wanted->tier)
        return its->tier > wanted->tier;
    /* Its priority in a partition that it is not yet in is unknown. */
    return other->priority >= why->job->priority ||
           (its == wanted && !str_listed(why->job->partition, its->name));
}

static void note_promised(const struct why *why, const struct partition *wanted, struct map *promised)
{
    VEC_EACH (partition, &why->site->partitions) {
        bool has_line = false;
        VEC_EACH (other, &why->queue_info->queue)
            has_line = has_line ||
                       (job_phase(*other) == PHASE_WAITING && goes_first(why, *other, partition, wanted) &&
                        str_listed("Resources Priority", reason_parse((*other)->reason).name));
        if (has_line)
            VEC_EACH (node, &partition->members)
                map_put(promised, (*node)->name, promised);
    }
}

bool why_would_start(const struct why *why, const struct partition *partition,
                     const struct resource_request *request)
{
    if (!queue_info_knows(why->queue_info, QUEUE_INFO_QUEUE) ||
        !queue_info_knows(why->queue_info, QUEUE_INFO_EXCLUDED) ||
        (why->reason.of_topology && request->nodes > 1))
        return false;
    struct partition left = named_nodes_left(why->site, partition, request);
    struct map promised = {0};
    bool would = partition_has_room(why->site, &left, request, why->now);
    if (would)
        note_promised(why, partition, &promised);
    size_t kept = 0;
    VEC_EACH (node, &left.members)
        if (!map_get(&promised, (*node)->name))
            left.members.at[kept++] = *node;
    left.members.len = kept;
    would = would && partition_has_room(why->site, &left, request, why->now);
    map_free(&promised);
    VEC_FREE(&left.members);
    return would;
}

static bool is_capped(const struct why *why, const struct partition *partition,
                      const struct resource_request *request)
{
    if (!site_setting_has(why->site, "AccountingStorageEnforce", "associations"))
        return false;
    if (!limits_association(&why->site->limits, request->user, request->account, partition->name))
        return true;
    struct job_limits job_limits = {0};
    job_limits_collect(&job_limits, why->site, partition, request);
    bool capped = false;
    VEC_EACH (job_limit, &job_limits)
        capped = capped || (!job_limit->overridden && job_limit_blocks(job_limit, why->site));
    VEC_FREE(&job_limits);
    return capped;
}

static bool is_for_gpus(const struct partition *partition)
{
    VEC_EACH (node, &partition->members)
        if (!(*node)->gpus.len)
            return false;
    return true;
}

static bool would_take(const struct why *why, const struct partition *partition,
                       const struct resource_request *request)
{
    if (partition->hidden || !str_eq(partition->state, "UP") ||
        str_listed(why->job->partition, partition->name) || (!request->gpus && is_for_gpus(partition)) ||
        (partition->allow_groups && !queue_info_knows(why->queue_info, QUEUE_INFO_GROUPS)))
        return false;
    const char *option = NULL;
    char *refusal = partition_bars_user(why->site, partition, request, why->queue_info);
    refusal = refusal ? refusal : why_refusal(why, partition, request, &option);
    bool refused = refusal != NULL;
    free(refusal);
    return !refused && !is_capped(why, partition, request);
}

static void suggest_partition(struct why *why, const struct partition *partition, int64_t time_s,
                              bool free_now)
{
    struct buf text = {0};
    char *change = xasprintf("Partition=%s", partition->name);
    struct strings argv = why_command(why->job, "update", change);
    if (free_now)
        buf_printf(&text, _("Partition %s has room for it now."), partition->name);
    else
        buf_printf(&text, _("Partition %s can take it."), partition->name);
    if (time_s != why->job->limit_s) {
        strings_addf(&argv, "TimeLimit=%s", format_clock(time_s).text);
        buf_say(
            &text,
            _("It allows only %s, so use it only if that is enough: you cannot raise a lowered limit again."),
            format_clock(time_s).text);
    }
    if (partition->preempt_mode && !str_eq(partition->preempt_mode, "OFF"))
        buf_join(&text, " ", _("Jobs there may be preempted."));
    why_suggest(why, "other-partition", argv, "%s", text.data);
    buf_free(&text);
    free(change);
}

static void suggest_partitions(struct why *why, int64_t enough_s)
{
    if (!site_knows(why->site, SITE_CONFIG) || !site_knows(why->site, SITE_RESERVATIONS) ||
        !why->job->detail || !queue_info_knows(why->queue_info, QUEUE_INFO_QUEUE) ||
        !queue_info_knows(why->queue_info, QUEUE_INFO_EXCLUDED) || why->job->key.kind == ID_HET)
        return;
    int left = MAX_PARTITIONS;
    VEC_EACH (partition, &why->site->partitions) {
        struct resource_request request = why->request;
        int64_t max_time_s = site_max_time(why->site, partition, request.qos);
        bool may_shorten = enough_s > 0 ? enough_s <= max_time_s : has_no_time(why);
        if (request.time_s > max_time_s && !may_shorten)
            continue;
        request.time_s = MIN_OF(request.time_s, max_time_s);
        if (!left || !partition->members.len || !would_take(why, partition, &request))
            continue;
        bool free_now = why_would_start(why, partition, &request);
        if (free_now || (why->outlook == OUTLOOK_NEVER && why->reason.family == REASON_MISFIT)) {
            suggest_partition(why, partition, request.time_s, free_now);
            left--;
        }
    }
}

static void suggest_size(struct why *why)
{
    static const char *const others[] = {"PriorityWeightAge", "PriorityWeightFairShare",
                                         "PriorityWeightPartition", "PriorityWeightQOS"};
    const struct partition *partition = why_partition(why);
    int64_t weight = parse_count(site_setting(why->site, "PriorityWeightJobSize"));
    bool matters = weight > 0 && site_setting_has(why->site, "PriorityType", "multifactor") &&
                   !site_setting_has(why->site, "PriorityFavorSmall", "yes");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        matters = matters && weight >= parse_count(site_setting(why->site, others[i])) / 10;
    if (!matters || !partition || partition->total_nodes <= 0 || why->request.gpus ||
        why->request.exclusive || why->request.cpus >= partition->total_cpus / partition->total_nodes)
        return;
    why_suggest(why, "job-size", NO_COMMAND,
                _("Large jobs get up to %s points of priority here: pack several runs into one."),
                format_count(weight).text);
}

void why_sooner(struct why *why)
{
    enum reason_family family = why->reason.family;
    if (family != REASON_TURN && family != REASON_NODES && family != REASON_MISFIT &&
        !(family == REASON_LIMIT && why->job_limit.limit) && !str_starts(why->reason.name, "Partition"))
        return;
    /* A job that the scheduler has yet to see may well start where it is. */
    if (str_listed("None SchedDefer", why->reason.name))
        return;
    int64_t enough_s = suggest_less_time(why);
    if (family != REASON_LIMIT ||
        (why->job_limit.owner == OWNER_PARTITION_QOS && job_limit_blocks(&why->job_limit, why->site)))
        suggest_partitions(why, enough_s);
    if (family == REASON_TURN && !is_next(why))
        suggest_size(why);
}
