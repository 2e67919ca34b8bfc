/* The limits that the controller enforces on associations and QOS, with their use. They own their strings. */
#ifndef SJTOP_MODEL_LIMITS_H
#define SJTOP_MODEL_LIMITS_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* One that is set. Values are in Slurm's units: MiB of memory, and minutes. */
struct limit {
    char *key;  /* as scontrol names it: GrpTRES, MaxJobsPU, MaxWallPJ */
    char *tres; /* cpu, gres/gpu:a100; NULL for a limit on jobs or time */
    char *whom; /* in a QOS, the user or account whose use this is; else NULL */
    int64_t value, used;
    int64_t booked; /* beside GrpTRESMins, what running jobs have left of their time; else UNKNOWN */
};

/* An association, or a QOS. */
struct holder {
    char *qos; /* NULL for an association */
    char *account, *user, *partition;
    char *parent; /* of an account */
    bool is_default;
    int64_t priority;
    VEC(struct limit) limits;
};

struct limits {
    VEC(struct holder) holders;
};

void limits_free(struct limits *limits);
const struct holder *limits_qos(const struct limits *limits, const char *name);
/* The association that a job runs under. A NULL account means the user's default one. */
const struct holder *limits_association(const struct limits *limits, const char *user, const char *account,
                                        const char *partition);
/* The next association up: a user's account, or an account's parent. NULL at the top, or where it is hidden.
 */
const struct holder *limits_parent(const struct limits *limits, const struct holder *association);
/* Whether ACCOUNT is ANCESTOR or lies below it. */
bool limits_is_under(const struct limits *limits, const char *account, const char *ancestor);

/* Adds ACCOUNT, and then every account below it. */
void limits_accounts_under(const struct limits *limits, const char *account, struct strings *out);

#endif
