/* Has accounting tell what was spent of each budget lately, and then gives each its forecast. It lives in
 * its owner, who fills in the first part and starts it. */
#ifndef SJTOP_ANALYSIS_USAGE_PACE_H
#define SJTOP_ANALYSIS_USAGE_PACE_H

#include "judge/usage/balance.h"
#include "source/source.h"

struct usage_pace {
    struct source *source;
    struct balances *balances; /* they must outlive it */
    const char *user;          /* the same */
    bool own_only;             /* other users' jobs are not asked for */
    int64_t now;

    struct query *query; /* NULL once it is over */
    char *error;
    int round;
};

void usage_pace_start(struct usage_pace *pace);
void usage_pace_clear(struct usage_pace *pace);
/* Whether PrivateData may keep other users' jobs from the caller. */
bool site_hides_jobs(const struct site *site);

#endif
