/* What the parts of an explanation share. */
#ifndef SJTOP_JUDGE_WAITING_WHY_PARTS_H
#define SJTOP_JUDGE_WAITING_WHY_PARTS_H

#include "judge/waiting/why.h"

#define why_say(why, ...) buf_say(&(why)->explanation, __VA_ARGS__)
#define NO_COMMAND ((struct strings){0})

/* Takes ARGV. */
void why_suggest(struct why *why, const char *code, struct strings argv, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* "scontrol VERB JOB", or with CHANGE "scontrol update JobId=JOB CHANGE", for the tasks that still wait. */
struct strings why_command(const struct job *job, const char *verb, const char *change);
/* Suggests a lower time limit, after the sentence BECAUSE. */
void why_suggest_time(struct why *why, const char *code, int64_t seconds, const char *because);
/* The first of its partitions that can run it, or else the first of all; or NULL. */
const struct partition *why_partition(const struct why *why);
/* NULL, or why PARTITION could never run REQUEST. *OPTION gets the sbatch option at fault. The caller frees
 * it. */
char *why_refusal(const struct why *why, const struct partition *partition,
                  const struct resource_request *request, const char **option);
/* Whether REQUEST would start in PARTITION at once, as far as sjtop can see. */
bool why_would_start(const struct why *why, const struct partition *partition,
                     const struct resource_request *request);
/* When a running job ends at the latest; UNLIMITED if that is not known. */
int64_t why_end_of(const struct job *job);

/* Orders its partitions, and settles a reason that is true of only some. Returns what rules those out, to be
 * freed. */
char *why_choose_partition(struct why *why);
void why_limit(struct why *why);
void why_dependency(struct why *why);
void why_throttle(struct why *why);
void why_hold(struct why *why);
void why_begin(struct why *why);
void why_turn(struct why *why);
void why_nodes(struct why *why);
void why_reservation(struct why *why);
void why_misfit(struct why *why);
void why_rank(struct why *why);
void why_sooner(struct why *why);

#endif
