#include "model/queue_info.h"

#include "util/str.h"

bool queue_info_knows(const struct queue_info *queue_info, enum queue_info_part part)
{
    return queue_info && (queue_info->known & (1U << part));
}

void queue_info_forget(struct queue_info *queue_info, enum queue_info_part part)
{
    queue_info->known &= ~(1U << part);
    switch (part) {
    case QUEUE_INFO_GROUPS:
        free(queue_info->groups);
        queue_info->groups = NULL;
        break;
    case QUEUE_INFO_GRANTS:
        VEC_EACH (grant, &queue_info->grants) {
            free(grant->account);
            free(grant->partition);
            free(grant->qos_list);
            free(grant->default_qos);
        }
        VEC_FREE(&queue_info->grants);
        break;
    case QUEUE_INFO_FACTORS:
        VEC_EACH (factors, &queue_info->factors)
            free(factors->partition);
        VEC_FREE(&queue_info->factors);
        break;
    case QUEUE_INFO_SHARES:
        VEC_EACH (share, &queue_info->shares)
            free(share->account);
        VEC_FREE(&queue_info->shares);
        break;
    case QUEUE_INFO_EXCLUDED:
        free(queue_info->excluded_nodes);
        queue_info->excluded_nodes = NULL;
        break;
    case QUEUE_INFO_QUEUE:
        jobs_free(&queue_info->queue);
        break;
    default:
        jobs_free(part == QUEUE_INFO_EARLIER ? &queue_info->earlier : &queue_info->awaited);
    }
}

void queue_info_free(struct queue_info *queue_info)
{
    for (enum queue_info_part part = 0; part < QUEUE_INFO_PART_COUNT; part++)
        queue_info_forget(queue_info, part);
}

const struct grant *queue_info_grant(const struct queue_info *queue_info, const char *account,
                                     const char *partition)
{
    const struct grant *general = NULL;
    if (queue_info)
        VEC_EACH (grant, &queue_info->grants) {
            if (!str_eq_caseless(grant->account, account))
                continue;
            if (str_eq(grant->partition, partition))
                return grant;
            if (str_empty(grant->partition))
                general = grant;
        }
    return general;
}
