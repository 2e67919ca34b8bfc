/* Holds a request against Slurm's record of the job that it is said to have made. Pure. */
#ifndef SJTOP_JUDGE_RESUBMIT_RECORD_CHECK_H
#define SJTOP_JUDGE_RESUBMIT_RECORD_CHECK_H

#include "model/job.h"
#include "model/site.h"
#include "script/directives.h"

/* It borrows all. */
struct job_record {
    const struct job *job;        /* with its detail, which has the submit line and the directory */
    const struct job *remembered; /* the controller's record with its detail, or NULL */
    const char *script;           /* as it was submitted, or NULL */
    const char *command;          /* the script's path, from the archive; or NULL */
    const struct site *site;
    const char *default_account, *default_qos; /* NULL if unknown */
};

/* What sbatch was told: the command line laid over the script's directives. */
struct sbatch_request {
    struct directives options; /* shares; free it with VEC_FREE */
    const char *default_name;
};

enum agreement { AGREEMENT_UNKNOWN, AGREEMENT_SAME, AGREEMENT_OTHER };

/* One thing that Slurm records. */
struct record_field {
    const char *options; /* the names of those that set it */
    enum agreement (*compare)(const struct job_record *, const struct sbatch_request *, const char *options);
    /* The option that asks for what the record has, or NULL if none does. The caller frees it. */
    char *(*restore)(const struct job_record *, const char *options);
    bool has_default; /* which the site chooses, so that it may be unknown */
};

extern const struct record_field record_fields[];
extern const size_t record_field_count;

void sbatch_request_make(struct sbatch_request *out, const struct submit_line *line,
                         const struct directives *script);
/* NULL if Slurm records nothing of that option. */
const struct record_field *record_field_of(const char *option);
/* The last of LIST that sets FIELD, or NULL. */
const struct directive *record_field_find(const struct record_field *field, const struct directives *list);
/* Whether the record has VALUE for an option that takes free text. */
bool record_has_text(const struct job_record *record, const char *option, const char *value);
/* The file that PATTERN names for the job's log. The caller frees it. */
char *record_log_path(const struct job_record *record, const char *pattern);

#endif
