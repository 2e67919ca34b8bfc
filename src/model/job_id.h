/* Job ids as Slurm prints them: 123, 123_4, 123_[5-9%2] and 123+1. */
#ifndef SJTOP_MODEL_JOB_ID_H
#define SJTOP_MODEL_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

enum id_kind { ID_PLAIN, ID_TASK, ID_RANGE, ID_HET };

struct job_id {
    uint32_t base;  /* the job's, array's or heterogeneous leader's number */
    uint32_t index; /* the task, the first task of a range, or the component */
    enum id_kind kind;
};

/* Reads the id at the start of TEXT and returns what follows it (".batch" for a step), or NULL if there is
 * none. */
const char *job_id_parse(const char *text, struct job_id *id);
int job_id_compare(const struct job_id *a, const struct job_id *b);
/* How many jobs an id stands for: more than one for a range. */
int64_t job_id_count(const char *text);
/* The id as scancel and scontrol take it, which is without a throttle or a stride. The caller frees it. */
char *job_id_plain(const char *text);
/* Whether ASKED means the job with id TEXT: itself, its whole array or heterogeneous job, or a task of its
 * range. */
bool job_id_selects(const char *asked, const char *text);
/* The id in what a user typed, which may name a step or a log (slurm-123_4.out). NULL if none; the caller
 * frees it. */
char *job_id_from_argument(const char *argument);

#endif
