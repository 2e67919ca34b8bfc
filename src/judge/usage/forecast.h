/* When a budget runs out, by the way Slurm lets use decay and resets it. Pure, and plain data. */
#ifndef SJTOP_JUDGE_USAGE_FORECAST_H
#define SJTOP_JUDGE_USAGE_FORECAST_H

#include "model/site.h"

/* X(name, as in JSON) */
#define FORECASTS(X) \
    X(UNKNOWN, "unknown") \
    X(SPENT, "spent") \
    X(RUNS_OUT, "runs-out") \
    X(RESET, "reset")   /* it lasts until its use is reset */ \
    X(DECAYS, "decays") /* use levels off below the limit */ \
    X(IDLE, "idle")     /* nothing was spent lately, or next to nothing */

enum forecast_outlook {
#define X(name, text) FORECAST_##name,
    FORECASTS(X)
#undef X
};

/* How a budget's use is forgotten. */
struct decay {
    double half_life_s;             /* 0 where it does not decay; NAN if that is unknown */
    int64_t last_reset, next_reset; /* UNKNOWN where there is none */
};

struct forecast {
    enum forecast_outlook outlook;
    int64_t runs_out; /* for the outlooks SPENT and RUNS_OUT; else UNKNOWN */
};

/* Of the budgets of that QOS, or with NULL of an association's. */
struct decay decay_of(const struct site *site, const char *qos, int64_t now);
/* PACE is in the unit of LIMIT and USED for each second, or NAN. */
struct forecast forecast_of(double limit, double used, double pace, const struct decay *decay, int64_t now);
const char *forecast_name(enum forecast_outlook outlook);

#endif
