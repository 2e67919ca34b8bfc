/* Where a job stands: its priority, its place in line, and its owner's fair share. */
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

static void find_place(struct why *why)
{
    const struct job *job = why->job;
    int64_t ahead = 0;
    int64_t all = job_id_count(job->id);
    bool sees_others = false;
    const char *last_text = NULL;
    bool in_line = false;
    VEC_EACH (each, &why->queue_info->queue) {
        const struct job *other = *each;
        sees_others = sees_others || !str_eq(other->user, job->user);
        if (job_phase(other) != PHASE_WAITING || other->raw_id == job->raw_id ||
            !str_listed(other->partition, why->partitions.at[0]))
            continue;
        if (!last_text || other->reason != last_text) {
            enum reason_family family = reason_parse(other->reason).family;
            in_line = family == REASON_TURN || family == REASON_NODES;
            last_text = other->reason;
        }
        int64_t count = in_line ? job_id_count(other->id) : 0;
        all += count;
        if (other->priority > job->priority ||
            (other->priority == job->priority && job_id_compare(&other->key, &job->key) < 0))
            ahead += count;
    }
    if (site_setting_has(why->site, "PrivateData", "jobs") && !sees_others) {
        strings_add(&why->queue_info_notes,
                    _("This site hides other users' jobs, so the job's place is unknown."));
        return;
    }
    why->place = ahead + 1;
    why->rivals = all;
}

static void describe_share(struct why *why, const struct share *share)
{
    const char *account = share->account;
    double value = share->fairshare;
    char *text = NULL;
    if (value <= 0) /* a new association has 0 until Slurm next works priorities out */
        text = xasprintf(_("%s: 0. Slurm ranks you last here, or has not ranked you yet."), account);
    else if (value >= 0.65)
        text = xasprintf(_("%s: %.2f, high. Your light recent use moves your jobs up."), account, value);
    else if (value >= 0.35)
        text = xasprintf(_("%s: %.2f, middling. Your recent use makes little difference."), account, value);
    else
        text = xasprintf(_("%s: %.2f, low. Heavy recent use, by you or your account, moves your jobs down."),
                         account, value);
    if (share->account_usage > 0 && share->account_share > 0)
        strings_addf(&why->fairshare, _("%s The account's share is %s and its use %s."), text,
                     format_pct(100 * share->account_share).text,
                     format_pct(100 * share->account_usage).text);
    else
        strings_add(&why->fairshare, text);
    free(text);
}

static void describe_fairshare(struct why *why)
{
    VEC_EACH (share, &why->queue_info->shares)
        if (!isnan(share->fairshare))
            describe_share(why, share);
    if (!why->fairshare.len)
        return;
    if (parse_count(site_setting(why->site, "PriorityWeightFairShare")) == 0) {
        strings_free(&why->fairshare);
        strings_add(&why->fairshare, _("Fair share has no weight in priorities at this site."));
    } else if (why->half_life_s > 0) {
        strings_addf(&why->fairshare, _("Past use counts half as much after %s."),
                     format_span(why->half_life_s).text);
    } else if (why->half_life_s == 0) {
        strings_add(&why->fairshare, _("Past use does not fade at this site; it counts until it is reset."));
    }
}

void why_rank(struct why *why)
{
    enum reason_family family = why->reason.family;
    bool in_line = family == REASON_TURN || family == REASON_NODES;
    VEC_EACH (factors, &why->queue_info->factors)
        if (!why->factors || (why->partitions.len && str_eq(factors->partition, why->partitions.at[0])))
            why->factors = factors;
    if (site_setting_has(why->site, "PriorityType", "basic"))
        strings_add(&why->queue_info_notes,
                    _("This site takes jobs in the order of their submission (priority/basic)."));
    if (in_line && why->partitions.len && queue_info_knows(why->queue_info, QUEUE_INFO_QUEUE))
        find_place(why);
    /* For nodes that are out of service Slurm puts the start a year ahead, which means that it has no idea.
     */
    if (why->job->start > why->now && why->job->start < why->now + 360 * DAY &&
        why->outlook < OUTLOOK_NEEDS_ACTION)
        why->start_estimate = why->job->start;
    describe_fairshare(why);
}
