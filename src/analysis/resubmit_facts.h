/* Gathers what submitting a job again rests on: Slurm's records of it, how it was submitted, and the jobs
 * that may be copies of it. It lives in its owner, zeroed at first, and owns all that it holds. */
#ifndef SJTOP_ANALYSIS_RESUBMIT_FACTS_H
#define SJTOP_ANALYSIS_RESUBMIT_FACTS_H

#include "judge/resubmit/original.h"
#include "source/slurm/user_defaults.h"
#include "source/source.h"
#include "util/child.h"

enum facts_stage {
    FETCH_SUBMIT_LINE,
    FETCH_ARCHIVED,
    FETCH_REMEMBERED,
    FETCH_STORED_SCRIPT,
    FETCH_DEFAULTS,
    FETCH_ORIGINAL,
    FETCH_AWAITED,
    FETCH_TASKS,
    FETCH_QUEUE, /* from here on, what may change while a question waits */
    FETCH_LATER_JOBS,
    FETCH_THEIR_LINES,
    FETCH_DONE,
};

struct resubmit_facts {
    /* For the owner to set. */
    struct source *source;
    struct job *job; /* the run that stands for all */
    /* Where sbatch's exact words and directory are known, they go here, and nothing is guessed. */
    struct strings known_words;
    char *known_directory;

    enum facts_stage stage;
    char *error;
    char *submitted_script; /* or NULL */
    struct user_defaults defaults;
    struct original original;
    struct jobs remembered; /* the job or its tasks, from the controller */
    struct jobs tasks;      /* from accounting */
    struct jobs awaited;    /* its dependencies, from the controller */
    struct jobs queue;      /* all the caller's */
    struct jobs others;     /* that may be copies, with their submit lines */

    struct query *query;
    struct child *child;
    loop_callback *on_done;
    void *context;
};

/* Fetches all from FIRST on, anew. ON_DONE is never called before this returns. */
void resubmit_facts_fetch(struct resubmit_facts *facts, enum facts_stage first, loop_callback *on_done,
                          void *context);
/* It borrows from FACTS and from the shared site. */
struct job_record resubmit_facts_record(const struct resubmit_facts *facts);
void resubmit_facts_clear(struct resubmit_facts *facts);

#endif
