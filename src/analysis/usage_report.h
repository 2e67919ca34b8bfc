/* What is left of a user's budgets, and who spent what: the facts of `sjtop usage` and the Usage screen, as
 * of one moment. It owns all that it holds. A part that Slurm withholds costs only that part, and a note. */
#ifndef SJTOP_ANALYSIS_USAGE_REPORT_H
#define SJTOP_ANALYSIS_USAGE_REPORT_H

#include "analysis/usage_history.h"
#include "analysis/usage_pace.h"
#include "source/site_watch.h"

#define USAGE_USUAL_SPAN_S (30 * DAY)

enum usage_members { MEMBERS_OF_ACCOUNTS, MEMBERS_USER_ALONE, MEMBERS_EVERYONE };

/* Its strings are copied. */
struct usage_choice {
    const char *user;    /* whose budgets; NULL for the caller's */
    const char *account; /* with those below it; NULL for the user's own */
    const char *partition;
    enum usage_members members;
    int64_t since, until; /* 0 for USAGE_USUAL_SPAN_S before the end, and for now */
};

struct usage_note {
    const char *code; /* a literal: public interface */
    char *message;
};

enum usage_stage { USAGE_SITE, USAGE_RIGHTS, USAGE_JOBS, USAGE_DONE };

struct usage_report {
    enum usage_stage stage;
    struct usage_choice choice;
    int64_t now;
    /* From USAGE_JOBS on. */
    struct balances balances;
    bool knows_budgets;           /* all of them, so an empty list means that there is none */
    struct queue_info queue_info; /* its shares are those of the chosen accounts */
    struct usage_pace pace;
    struct usage_history history;
    const struct storage *storage; /* NULL unless the report is the caller's */
    /* At USAGE_DONE. */
    VEC(struct usage_note) notes;
    bool failed; /* a part is missing through a fault, and not by the site's choice */
    char *error; /* why there is nothing to show, or NULL */

    struct source *source;
    struct site_watch site;
    struct query *query; /* for the queue */
    char *queue_error, *shares_error;
    struct jobs queue;
    char *accounts; /* whose jobs are added up, or NULL */
    bool accounted, locked;
};

/* SOURCE must have a cluster. */
struct usage_report *usage_report_new(struct source *source, const struct usage_choice *choice);
/* Call it after the loop has run, until it returns true. */
bool usage_report_update(struct usage_report *report);
/* Takes NULL. */
void usage_report_free(struct usage_report *report);

#endif
