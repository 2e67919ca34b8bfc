#include "model/partition.h"

#include "util/str.h"

void partition_clear(struct partition *partition)
{
#define X(member, key) free(partition->member);
    PARTITION_STRINGS(X)
#undef X
    VEC_FREE(&partition->members);
}

void reservation_clear(struct reservation *reservation)
{
#define X(member, key) free(reservation->member);
    RESERVATION_STRINGS(X)
#undef X
}

bool reservation_is_maintenance(const struct reservation *reservation)
{
    return str_listed(reservation->flags, "MAINT");
}
