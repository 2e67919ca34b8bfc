/* What a chain's links show together. judge/work/chain.c has worked it out. */
#include "judge/findings/rules.h"
#include "judge/wording.h"
#include "util/i18n.h"

enum severity judge_chain_too_short(const struct job_facts *facts)
{
    return facts->job->work.links_needed ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_chain_too_short(const struct job_facts *facts, struct finding *finding)
{
    const struct work_place *work = &facts->job->work;
    unsigned long links = (unsigned long)work->links_needed;
    finding_say(finding, _("The chain is %d%% done, and its links will run out before it ends."),
                work->done_pct);
    finding_say(finding,
                ngettext("Add %lu link, with Resubmit in the job list.",
                         "Add %lu links, with Resubmit in the job list.", links),
                links);
    finding_set_brief(finding, ngettext("needs %lu more link", "needs %lu more links", links), links);
}

enum severity judge_chain_no_progress(const struct job_facts *facts)
{
    return facts->job->work.is_stuck ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_chain_no_progress(const struct job_facts *facts, struct finding *finding)
{
    (void)facts;
    finding_say(finding, _("A link started again from the beginning, or got no further than the one before. "
                           "Cancel the chain, and check that it writes and reads its checkpoint."));
    finding_set_brief(finding, _("chain makes no progress"));
}
