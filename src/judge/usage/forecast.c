#include "judge/usage/forecast.h"

#include <math.h>
#include <time.h>

#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

#define FURTHEST_S (100.0 * 365 * DAY)

/* Periods begin at midnight, and weeks on Sunday. */
static void find_resets(const char *name, int64_t now, struct decay *decay)
{
    static const struct {
        const char *name;
        int days, months;
    } periods[] = {
        {"DAILY", 1, 0}, {"WEEKLY", 7, 0}, {"MONTHLY", 0, 1}, {"QUARTERLY", 0, 3}, {"YEARLY", 0, 12}};
    struct tm today;
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        if (!str_eq_caseless(periods[i].name, name) || !localtime_r(&(time_t){now}, &today))
            continue;
        int days = periods[i].days;
        int months = periods[i].months;
        struct tm last = {.tm_year = today.tm_year,
                          .tm_mon = today.tm_mon - (months ? today.tm_mon % months : 0),
                          .tm_mday = days ? today.tm_mday - today.tm_wday % days : 1,
                          .tm_isdst = -1};
        struct tm next = last;
        next.tm_mday += days;
        next.tm_mon += months;
        decay->last_reset = mktime(&last);
        decay->next_reset = mktime(&next);
    }
}

struct decay decay_of(const struct site *site, const char *qos, int64_t now)
{
    struct decay decay = {parse_clock(site_setting(site, "PriorityDecayHalfLife")), UNKNOWN, UNKNOWN};
    /* NoDecay spares a QOS's use from decay, and not from a reset. */
    if (qos && site_qos_has(site, qos, "NoDecay"))
        decay.half_life_s = 0;
    else if (qos && decay.half_life_s > 0 && !site_qos_rules(site, qos))
        decay.half_life_s = NAN;
    find_resets(site_setting(site, "PriorityUsageResetPeriod"), now, &decay);
    return decay;
}

/* Under decay, use tends to the level at which as much is forgotten as is spent. */
static double seconds_left(double limit, double used, double pace, double half_life_s)
{
    if (half_life_s <= 0)
        return (limit - used) / pace;
    double rate = M_LN2 / half_life_s;
    double level = pace / rate;
    return level > limit ? log((level - used) / (level - limit)) / rate : INFINITY;
}

struct forecast forecast_of(double limit, double used, double pace, const struct decay *decay, int64_t now)
{
    if (used >= limit)
        return (struct forecast){FORECAST_SPENT, now};
    if (pace == 0)
        return (struct forecast){FORECAST_IDLE, UNKNOWN};
    if (used < 0 || isnan(pace) || isnan(decay->half_life_s))
        return (struct forecast){FORECAST_UNKNOWN, UNKNOWN};
    double seconds = seconds_left(limit, used, pace, decay->half_life_s);
    if (isinf(seconds))
        return (struct forecast){FORECAST_DECAYS, UNKNOWN};
    if (decay->next_reset != UNKNOWN && seconds >= (double)(decay->next_reset - now))
        return (struct forecast){FORECAST_RESET, UNKNOWN};
    return seconds < FURTHEST_S ? (struct forecast){FORECAST_RUNS_OUT, now + (int64_t)seconds}
                                : (struct forecast){FORECAST_IDLE, UNKNOWN};
}

const char *forecast_name(enum forecast_outlook outlook)
{
    static const char *const names[] = {
#define X(name, text) text,
        FORECASTS(X)
#undef X
    };
    return names[outlook];
}
