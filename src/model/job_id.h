/* Job ids as Slurm prints them: 123, 123_4, 123_[5-9%2] and 123+1. */
#ifndef SJTOP_MODEL_JOB_ID_H
#define SJTOP_MODEL_JOB_ID_H

#include "util/units.h"
#include "util/vec.h"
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
/* Whether ASKED means the job with id TEXT: itself, its whole array or heterogeneous job, or a task in
 * common. */
bool job_id_selects(const char *asked, const char *text);
/* The id in what a user typed, which may name a step or a log (slurm-123_4.out). NULL if none; the caller
 * frees it. */
char *job_id_from_argument(const char *argument);

/* Adds the items of a list such as "12,13_[1,5]". */
void job_id_list_split(const char *list, struct strings *ids);
/* Adds ids without commas that stand for the same jobs as TEXT. False for a range that runs backwards. */
bool job_id_without_commas(const char *text, struct strings *ids);
/* Adds the id of each task of a range. */
void job_id_tasks(const char *text, struct strings *ids);

/* From Slurm 26.05 each run of a job also has a SLUID, such as s8FXJCCS3F9Z00. */
enum { SLUID_LEN = 14 };
struct label sluid_format(uint64_t sluid);
/* Where there is one in what a user typed, which may name a step or a log; or NULL. */
const char *sluid_in_argument(const char *argument);

#endif
