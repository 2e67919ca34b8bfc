/* A run's place in a piece of work: the runs that belong together. judge/work finds it. A zeroed one is that
 * of a run that stands alone. */
#ifndef SJTOP_MODEL_WORK_H
#define SJTOP_MODEL_WORK_H

#include "model/log_verdict.h"

/* The job that sends the mail at another's end. It is no part of the user's work. */
#define MAIL_JOB_NAME "sjtop-mail"

/* Work that is several of these counts as the last. */
enum work_kind { WORK_NONE, WORK_RETRY, WORK_CHAIN, WORK_PIPELINE, WORK_WORKFLOW };

struct work_place {
    uint32_t id;             /* the number of its first job */
    int32_t position, count; /* from 1. Outside a retry, a job's later try takes its position */
    uint32_t superseded_by;  /* the job that took over what this one left undone, or 0 */
    uint16_t kind;           /* an enum work_kind */
    bool leads;              /* it speaks for the work, unless another run is in worse trouble */
    bool is_driver;
    bool continues;      /* a later link carries on from its time limit */
    bool resumes;        /* it carries on from an earlier link */
    bool is_partial;     /* earlier links are out of sight, so the position may be too low */
    bool may_be_retried; /* it has failed, and its driver still runs */
    /* These four are set on a chain's latest link to start. */
    bool is_stuck;                /* it has got no further than earlier links had */
    int16_t done_pct;             /* over all links; 0 if unknown */
    int32_t links_needed;         /* beyond those that are queued */
    int64_t ends_at;              /* if no link has to wait; 0 if unknown */
    struct log_verdict *rule_log; /* of a driver that failed: its failed rule's, or NULL; a share */
};

/* As in JSON: never translated. */
const char *work_kind_name(enum work_kind kind);
bool work_place_equals(const struct work_place *a, const struct work_place *b);
/* Replaces *PLACE with a copy of FROM. */
void work_place_set(struct work_place *place, const struct work_place *from);
/* What tells a workflow's runs, or its rules, apart in PATH, which is a job's script, log or directory, or
 * its submit line: Snakemake's folder of scripts or logs. NULL if there is none; the caller frees it. */
char *work_folder_in(const char *path);

#endif
