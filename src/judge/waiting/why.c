#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/quote.h"
#include "util/str.h"

static char *command_text(const struct why *why, const struct strings *argv)
{
    struct strings words = {0};
    VEC_EACH (word, argv) {
        strings_add(&words, *word);
        if (word == argv->at && *why->queue_info->other_cluster)
            strings_addf(&words, "--clusters=%s", why->queue_info->other_cluster);
    }
    char *text = quote_command(&words);
    strings_free(&words);
    return text;
}

void why_suggest(struct why *why, const char *code, struct strings argv, const char *format, ...)
{
    struct suggestion *suggestion = VEC_ADD(&why->suggestions);
    suggestion->code = code;
    suggestion->argv = argv;
    suggestion->command = argv.len ? command_text(why, &argv) : NULL;
    suggestion->needs_time = argv.len && str_ends(argv.at[argv.len - 1], WHY_TIME_BLANK);
    va_list args;
    va_start(args, format);
    suggestion->message = xvasprintf(format, args);
    va_end(args);
}

struct strings why_command(const struct job *job, const char *verb, const char *change)
{
    char *id = job_id_plain(job->id); /* the array's own number would reach its running tasks too */
    struct strings argv = {0};
    strings_add_all(&argv, "scontrol", verb, NULL);
    strings_addf(&argv, "%s%s", change ? "JobId=" : "", id);
    if (change)
        strings_add(&argv, change);
    free(id);
    return argv;
}

void why_suggest_time(struct why *why, const char *code, int64_t seconds, const char *because)
{
    char *change = xasprintf("TimeLimit=%s", format_clock(seconds).text);
    why_suggest(why, code, why_command(why->job, "update", change), "%s %s", because,
                _("It is killed at that limit, which you cannot raise again."));
    free(change);
}

const struct partition *why_partition(const struct why *why)
{
    return why->partitions.len ? site_partition(why->site, why->partitions.at[0]) : NULL;
}

int64_t why_end_of(const struct job *job)
{
    return job->start > 0 && job->limit_s > 0 && job->limit_s != UNLIMITED ? job->start + job->limit_s
                                                                           : UNLIMITED;
}

static void (*const explainers[])(struct why *why) = {
    [REASON_TURN] = why_turn,
    [REASON_LIMIT] = why_limit,
    [REASON_DEPENDENCY] = why_dependency,
    [REASON_THROTTLE] = why_throttle,
    [REASON_HOLD] = why_hold,
    [REASON_BEGIN] = why_begin,
    [REASON_NODES] = why_nodes,
    [REASON_RESERVATION] = why_reservation,
    [REASON_MISFIT] = why_misfit,
};

static bool has_accounting(const struct site *site)
{
    return site_setting_has(site, "AccountingStorageType", "slurmdbd");
}

void why_explain(struct why *why, const struct job *job, const struct site *site,
                 const struct queue_info *queue_info, const struct config *config, int64_t now)
{
    *why = (struct why){.job = job,
                        .site = site,
                        .queue_info = queue_info,
                        .config = config,
                        .now = now,
                        .reason = reason_parse(job->reason),
                        .freed_at = UNKNOWN,
                        .longest_time_s = UNKNOWN,
                        .place = UNKNOWN,
                        .rivals = UNKNOWN,
                        .start_estimate = UNKNOWN,
                        .half_life_s = parse_limit(site_setting(site, "PriorityDecayHalfLife"))};
    if (job_phase(job) != PHASE_WAITING) {
        why_say(why, _("Job %s is not waiting: its state is %s."), job->id, state_name(job->state));
        return;
    }
    resource_request_of_job(&why->request, job);
    strings_split(&why->partitions, str_or(job->partition, ""), ",");
    why->request.excluded_nodes = queue_info->excluded_nodes;
    char *ruled_out = why_choose_partition(why);
    why->outlook = why->reason.outlook;
    if (str_eq(why->reason.name, "InvalidAccount") && !has_accounting(site))
        why->outlook = OUTLOOK_UNKNOWN;
    if (why->reason.family != REASON_LIMIT)
        why_say(why, "%s", why->reason.meaning);
    if (*ruled_out)
        why_say(why, "%s", ruled_out);
    free(ruled_out);
    if (explainers[why->reason.family])
        explainers[why->reason.family](why);
    if (str_eq(why->reason.name, "Licenses") && job->detail && job->detail->licenses)
        why_say(why, _("It needs %s; `scontrol show licenses` shows their use."), job->detail->licenses);
    why_rank(why);
    why_sooner(why);
}

void why_free(struct why *why)
{
    VEC_EACH (suggestion, &why->suggestions) {
        free(suggestion->message);
        free(suggestion->command);
        strings_free(&suggestion->argv);
    }
    VEC_FREE(&why->suggestions);
    VEC_FREE(&why->chain);
    buf_free(&why->explanation);
    findings_free(&why->findings);
    strings_free(&why->partitions);
    strings_free(&why->queue_info_notes);
    strings_free(&why->fairshare);
}

/* Whether it competes for nodes now, or would in another partition. */
static bool wants_nodes(const struct job *job)
{
    enum reason_family family = reason_parse(job->reason).family;
    return family == REASON_TURN || family == REASON_NODES || family == REASON_MISFIT ||
           family == REASON_LIMIT || str_starts(job->reason, "Partition");
}

unsigned why_site_parts(const struct job *job, const struct site *site)
{
    unsigned parts = SITE_BIT(SITE_CONFIG);
    if (wants_nodes(job))
        parts |= SITE_BIT(SITE_PARTITIONS) | SITE_BIT(SITE_NODES) | SITE_BIT(SITE_RESERVATIONS);
    if (wants_nodes(job) && has_accounting(site))
        parts |= SITE_BIT(SITE_LIMITS) | SITE_BIT(SITE_QOS_RULES);
    return parts | (reason_parse(job->reason).family == REASON_RESERVATION ? SITE_BIT(SITE_RESERVATIONS) : 0);
}

unsigned why_queue_info_parts(const struct job *job, const struct site *site)
{
    unsigned parts = 1U << QUEUE_INFO_QUEUE;
    bool weighs = site_setting_has(site, "PriorityType", "multifactor");
    if (wants_nodes(job))
        parts |=
            1U << QUEUE_INFO_GROUPS | 1U << QUEUE_INFO_EXCLUDED | (weighs ? 1U << QUEUE_INFO_FACTORS : 0);
    if (has_accounting(site))
        parts |= (wants_nodes(job) ? 1U << QUEUE_INFO_EARLIER : 0) |
                 (job->dependency ? 1U << QUEUE_INFO_AWAITED : 0) | (weighs ? 1U << QUEUE_INFO_SHARES : 0);
    return parts;
}
