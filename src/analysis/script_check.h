/* The check of a batch script, with the facts that it needs and what the script would cost. Only without a
 * job does it look at files in this process. It lives in its owner, who fills in the first part, updates it
 * until it is done, and clears it. */
#ifndef SJTOP_ANALYSIS_SCRIPT_CHECK_H
#define SJTOP_ANALYSIS_SCRIPT_CHECK_H

#include "judge/limits/allocation.h"
#include "judge/usage/job_cost.h"
#include "model/finding.h"
#include "source/site_watch.h"
#include "util/buf.h"

struct script_check {
    const struct source *source;
    const char *
        text; /* LEN bytes and a NUL, borrowed; NULL for JOB's file as it is now, which gives findings only */
    size_t len;
    const char *user;      /* who would submit it */
    const struct job *job; /* that it was submitted as, or NULL */
    bool offline;          /* the cluster is not asked */

    struct findings findings;        /* in the order of their lines, without those that the config ignores */
    struct resource_request request; /* with the amounts that it is likely to get */
    struct allocation allocation;
    struct job_cost cost;
    const char *unchecked; /* why the cluster's part was left out, or NULL */
    bool failed;           /* the job's file, or those that it names, could not be read */

    enum { CHECK_NEW, CHECK_TEXT, CHECK_SITE, CHECK_QUEUE, CHECK_FILES, CHECK_DONE } stage;
    struct site_watch facts;
    struct child *child;
    struct buf edited;
    char *complaint;
    int complaint_line;
    struct query *query;
    struct jobs queue;
    bool has_queue;
};

/* Takes in what has arrived, and asks for what comes next. Returns whether it is done. */
bool script_check_update(struct script_check *check);
/* At any stage. */
void script_check_clear(struct script_check *check);

#endif
