/* The budgets that bind a user, GrpTRESMins and GrpWall, and what is left of each. Pure. A balance owns its
 * strings, and its amounts are in Slurm's resource-minutes. Words are translated, and the caller's to free.
 */
#ifndef SJTOP_JUDGE_USAGE_BALANCE_H
#define SJTOP_JUDGE_USAGE_BALANCE_H

#include "judge/limits/job_limits.h"
#include "judge/usage/forecast.h"
#include "model/queue_info.h"
#include "util/units.h"

#define PACE_SPAN_S (14 * DAY)

struct balance {
    enum limit_owner owner;
    char *name;              /* of the account or the QOS */
    char *user, *partition;  /* of a user's association; else NULL */
    char *tres;              /* NULL for GrpWall */
    int64_t limit, used;     /* as the controller has them; the second may be UNKNOWN */
    double running, waiting; /* what jobs could still spend; NAN if unknown */
    double pace;             /* a second's worth; NAN if unknown */
    struct decay decay;
    struct forecast forecast;

    bool booked;             /* running is the controller's own figure */
    struct strings accounts; /* an account's, itself and those below */
    struct map is_below;
    double spent;        /* within PACE_SPAN_S */
    int64_t first_spent; /* since when */
    bool saw_others;     /* other users' jobs are in that */
};

struct balances {
    VEC_OF(struct balance);
};

/* Those of USER's accounts, or of ACCOUNT unless it is NULL, and of the QOS that go with them. */
void balances_of_user(struct balances *balances, const struct site *site, const struct queue_info *queue_info,
                      const char *user, const char *account);
/* Appends the one behind a limit whose measure is MEASURE_BUDGET. */
struct balance *balances_add(struct balances *balances, const struct site *site,
                             const struct job_limit *job_limit);
void balances_free(struct balances *balances);

bool balance_is_of_qos(const struct balance *balance);
/* Counts what the jobs of QUEUE could still spend. */
void balance_commit(struct balance *balance, const struct site *site, const struct jobs *queue);
/* Counts what JOB spent within PACE_SPAN_S, if it was from this budget. */
void balance_spend(struct balance *balance, const struct site *site, const struct job *job, const char *user,
                   int64_t now);
/* SAW_ALL says whether every job that spent from it lately was counted. */
void balance_forecast(struct balance *balance, const struct site *site, bool saw_all, int64_t now);
/* NAN if unknown. */
double balance_committed(const struct balance *balance);
/* The limit less what is used, and what is known to be committed; never negative. NAN if the use is unknown.
 */
double balance_left(const struct balance *balance);
/* What each minute of a job in QOS counts as. */
double usage_factor_of(const struct site *site, const char *qos);

/* "Account physics" */
char *balance_owner(const struct balance *balance);
/* "CPU-hours", and MINUTES in that unit. */
char *balance_unit(const struct balance *balance);
struct label balance_hours(const struct balance *balance, double minutes);

#endif
