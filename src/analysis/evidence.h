/* What advice for one job needs beyond its own record: its array's other tasks, recent runs of its script,
 * and the script itself. It costs the controller nothing. Evidence lives in its owner, zeroed at first, until
 * evidence_close. */
#ifndef SJTOP_ANALYSIS_EVIDENCE_H
#define SJTOP_ANALYSIS_EVIDENCE_H

#include "judge/sizing/sizing.h"
#include "source/slurm/query.h"
#include "util/buf.h"

enum { EVIDENCE_LONGEST_SCRIPT = 4 << 20 };

struct evidence {
    bool done;
    struct submission submission;
    char *script, *script_path; /* NULL if it was not found */
    char *error;                /* why other runs could not be looked at, or NULL */

    struct job *job;
    bool is_own;
    const struct config *config;
    struct kin {
        struct evidence *evidence;
        struct query *query;
        struct peak_use peak;
    } array, recent;
    struct query *detail;
    struct child *reader;
    struct buf text;
};

/* Whether the findings or advice on the job of FACTS could change with evidence, or with knowing the site. */
bool evidence_matters(const struct job_facts *facts);
/* JOB is copied. SCRIPT, its text, is copied too; with NULL it is looked for. */
void evidence_gather(struct evidence *evidence, struct slurm *slurm, const struct config *config,
                     const struct job *job, const char *script);
/* Once it is done. FACTS may be of another task of the job's array, if TASKS covers those that the caller
 * has. */
void evidence_size(const struct evidence *evidence, const struct job_facts *facts,
                   const struct peak_use *tasks, const struct site *site, struct sizing *out);
void evidence_close(struct evidence *evidence);

#endif
