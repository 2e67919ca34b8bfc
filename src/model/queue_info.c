#include "model/queue_info.h"

#include "util/str.h"

bool standing_knows(const struct standing *standing, enum standing_part part)
{
    return standing && (standing->known & (1U << part));
}

void standing_forget(struct standing *standing, enum standing_part part)
{
    standing->known &= ~(1U << part);
    switch (part) {
    case STANDING_GROUPS:
        free(standing->groups);
        standing->groups = NULL;
        break;
    case STANDING_GRANTS:
        VEC_EACH (grant, &standing->grants) {
            free(grant->account);
            free(grant->partition);
            free(grant->qos_list);
            free(grant->default_qos);
        }
        VEC_FREE(&standing->grants);
        break;
    case STANDING_FACTORS:
        VEC_EACH (factors, &standing->factors)
            free(factors->partition);
        VEC_FREE(&standing->factors);
        break;
    case STANDING_SHARES:
        VEC_EACH (share, &standing->shares)
            free(share->account);
        VEC_FREE(&standing->shares);
        break;
    case STANDING_QUEUE:
        jobs_free(&standing->queue);
        break;
    default:
        jobs_free(part == STANDING_EARLIER ? &standing->earlier : &standing->awaited);
    }
}

void standing_free(struct standing *standing)
{
    for (enum standing_part part = 0; part < STANDING_PART_COUNT; part++)
        standing_forget(standing, part);
}

const struct grant *standing_grant(const struct standing *standing, const char *account,
                                   const char *partition)
{
    const struct grant *general = NULL;
    if (standing)
        VEC_EACH (grant, &standing->grants) {
            if (!str_eq_caseless(grant->account, account))
                continue;
            if (str_eq(grant->partition, partition))
                return grant;
            if (str_empty(grant->partition))
                general = grant;
        }
    return general;
}
