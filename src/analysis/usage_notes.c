#include "analysis/usage_notes.h"

#include <stdarg.h>

#include "util/i18n.h"
#include "util/str.h"

PRINTF_LIKE(3, 4) static void note(struct usage_report *report, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    VEC_PUSH(&report->notes, ((struct usage_note){code, xvasprintf(format, args)}));
    va_end(args);
}

/* Under PrivateData=usage the controller shows a user's own associations, and not their accounts. */
static bool hides_accounts(const struct site *site)
{
    return site_setting_has(site, "PrivateData", "usage") &&
           !limits_association(&site->limits, NULL, "root", NULL);
}

void usage_notes_on_budgets(struct usage_report *report)
{
    const struct site *site = report->source->site;
    const struct feed *limits = &report->site.parts[SITE_LIMITS].feed;
    bool has_qos = false;
    VEC_EACH (balance, &report->balances)
        has_qos |= balance_is_of_qos(balance);
    if (!limits->answered_at) {
        note(report, "no-budgets", _("The budgets are unknown. %s"), limits->error);
        report->failed |= limits->status != QUERY_DENIED;
    } else if (hides_accounts(site)) {
        note(report, "private-usage", "%s",
             _("This site keeps the budgets and use of accounts private (PrivateData=usage), so there may be "
               "more budgets than are shown."));
    } else {
        report->knows_budgets = true;
    }
    if (has_qos && !queue_info_knows(&report->queue_info, QUEUE_INFO_GRANTS))
        note(report, "no-grants", "%s",
             _("Accounting did not say which QOS may be used, so the budgets of all are shown."));
    if (report->balances.len && !site_knows(site, SITE_QOS_RULES))
        note(report, "no-qos-rules", "%s",
             _("Accounting did not give the QOS's UsageFactor, so waiting jobs and the pace count in full."));
    if (!report->balances.len || !site_knows(site, SITE_CONFIG))
        return;
    if (!site_setting_has(site, "AccountingStorageEnforce", "limits"))
        note(report, "not-enforced", "%s",
             _("This site does not enforce limits, so jobs run even when a budget is spent."));
    else if (!site_setting_has(site, "PriorityType", "multifactor"))
        note(report, "not-enforced", "%s",
             _("Slurm charges nothing to budgets here, as the site has no multifactor priority."));
}

static void note_hidden_members(struct usage_report *report)
{
    bool wants_others = report->choice.members != MEMBERS_USER_ALONE ||
                        !str_eq(report->choice.user, report->source->slurm->user);
    if (report->locked)
        note(report, "locked",
             _("This site has switched off the figures of other users, so only the jobs of %s are counted."),
             report->choice.user);
    else if (site_hides_jobs(report->source->site) && !report->history.saw_others &&
             (wants_others || report->balances.len))
        note(report, "private-jobs", "%s",
             _("This site keeps other users' jobs private (PrivateData=jobs), so only yours are counted."));
}

void usage_notes_on_jobs(struct usage_report *report)
{
    const struct usage_history *history = &report->history;
    const struct limits *limits = &report->source->site->limits;
    const char *account = report->choice.account;
    if (!report->accounted || history->status == QUERY_NO_ACCOUNTING) {
        report->knows_budgets = true;
        note(report, "no-accounting", "%s",
             _("Accounting is switched off on this cluster, so it has no budgets and keeps no record of past "
               "use."));
        return;
    }
    if (history->error && !history->jobs && report->failed)
        report->error = xstrdup(history->error);
    else if (account && report->knows_budgets && !history->jobs &&
             !limits_association(limits, NULL, account, NULL))
        report->error = xasprintf(_("This cluster has no account %s; sshare lists them."), account);
    const struct {
        const char *code, *format, *error;
    } faults[] = {
        {"no-queue", _("What waiting jobs have committed is unknown. %s"), report->queue_error},
        {"no-pace", _("The recent pace is unknown. %s"),
         str_eq(report->pace.error, history->error) ? NULL : report->pace.error},
        {"no-shares", _("The fair share is unknown. %s"), report->shares_error},
        {"no-history",
         history->jobs ? _("The older jobs are missing from these figures. %s")
                       : _("Past use is unknown. %s"),
         history->error},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].error)
            note(report, faults[i].code, faults[i].format, faults[i].error);
    report->failed |= report->queue_error || (history->error && history->status != QUERY_DENIED &&
                                              history->status != QUERY_TOO_WIDE);
    note_hidden_members(report);
    if (history->tally.stale)
        note(report, "stale-jobs",
             ngettext("%s job runs on in accounting far past its limit, and is counted as sreport counts it. "
                      "Ask your administrators to close it.",
                      "%s jobs run on in accounting far past their limits, and are counted as sreport counts "
                      "them. Ask your administrators to close them.",
                      (unsigned long)history->tally.stale),
             format_count(history->tally.stale).text);
}
