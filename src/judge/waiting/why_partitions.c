/* Which of a job's partitions can run it. */
#include <stdlib.h>

#include "judge/limits/allocation.h"
#include "judge/limits/partition_fit.h"
#include "judge/waiting/why_parts.h"
#include "util/i18n.h"
#include "util/str.h"

char *why_refusal(const struct why *why, const struct partition *partition,
                  const struct resource_request *request, const char **option)
{
    struct allocation allocation;
    return allocation_of(&allocation, why->site, partition, request, option);
}

/* A partition that is being drained still starts the jobs that it has. */
static char *rule_out(const struct why *why, const struct partition *partition)
{
    if (str_listed("DOWN INACTIVE", partition->state))
        return xasprintf(_("Partition %s is closed, and starts no job."), partition->name);
    const char *option = NULL;
    char *refusal = why_refusal(why, partition, &why->request, &option);
    if (refusal || partition_may_allow_parent(why->site, partition, &why->request))
        return refusal;
    return partition_bars_user(why->site, partition, &why->request, why->queue_info);
}

char *why_choose_partition(struct why *why)
{
    struct strings open = {0};
    struct strings closed = {0};
    struct buf text = {0};
    VEC_EACH (name, &why->partitions) {
        const struct partition *partition = why->partitions.len > 1 ? site_partition(why->site, *name) : NULL;
        char *refusal = partition ? rule_out(why, partition) : NULL;
        strings_add(refusal ? &closed : &open, *name);
        if (refusal)
            buf_say(&text, "%s", refusal);
        free(refusal);
    }
    /* Slurm keeps one reason for a job, that of the partition that it tried last. BadConstraints holds the
     * job. */
    bool of_a_partition =
        str_starts(why->reason.name, "Partition") ||
        (why->reason.family == REASON_MISFIT && !str_eq(why->reason.name, "BadConstraints"));
    if (open.len && closed.len && of_a_partition) {
        why->reason.family = REASON_TURN;
        why->reason.outlook = OUTLOOK_WILL_START;
        why->reason.meaning = _("Slurm's reason is true of only some of the job's partitions, and it waits "
                                "its turn in the others.");
    }
    if (why->reason.family == REASON_MISFIT) /* which names them itself */
        buf_truncate(&text, 0);
    why->open_partitions = open.len ? open.len : closed.len;
    VEC_EACH (name, &closed)
        strings_add(&open, *name);
    strings_free(&closed);
    strings_free(&why->partitions);
    why->partitions = open;
    return buf_take(&text);
}
