/* Finds the mistakes in a batch script, without running it. Pure, but for the hooks in its setup. */
#ifndef SJTOP_JUDGE_CHECK_CHECK_H
#define SJTOP_JUDGE_CHECK_CHECK_H

#include "model/queue_info.h"
#include "model/site.h"

enum sought { SOUGHT_DIRECTORY, SOUGHT_FILE, SOUGHT_PROGRAM, SOUGHT_ENVIRONMENT };

/* Any member may be NULL, which leaves out the checks that need it. */
struct check_setup {
    const struct site *site;
    const struct queue_info *queue_info; /* its groups and grants */
    const char *user;
    /* The job that the script was submitted as. Its command line may have added to the directives, so what
     * the job shows to be in order is not reported. */
    const struct job *job;
    bool edited; /* since then, so sbatch has yet to take it */
    /* These get paths as the script has them, after its --chdir, and may block. */
    bool (*lacks)(enum sought sought, const char *name); /* true only if it surely does; ~ is the home */
    char *(*read_file)(const char *path);                /* the text, to be freed, or NULL */
    const char *complaint;                               /* bash's first about the script's syntax */
    int complaint_line;
    bool on_cluster; /* so the files here are those that the job will see */
};

struct resource_request;

static inline bool check_is_submitted(const struct check_setup *setup)
{
    return setup->job && !setup->edited;
}

/* SCRIPT has LEN bytes and a NUL after them. Adds to FINDINGS, which come in the order of their lines; those
 * on the whole script are on line 1. REQUEST, unless NULL, gets what the job would reserve. */
void check_script(const char *script, size_t len, const struct check_setup *setup, struct findings *findings,
                  struct resource_request *request);

#endif
