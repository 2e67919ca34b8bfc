/* What the parts of an explanation share. */
#ifndef SJTOP_JUDGE_WAITING_WHY_PARTS_H
#define SJTOP_JUDGE_WAITING_WHY_PARTS_H

#include "judge/waiting/why.h"

#define why_say(why, ...) buf_say(&(why)->explanation, __VA_ARGS__)
/* Takes COMMAND, which may be NULL. */
void why_suggest(struct why *why, const char *code, char *command, const char *format, ...) PRINTF_LIKE(4, 5);
/* "scontrol VERB JOB", or with CHANGES "scontrol update JobId=JOB CHANGES", for the tasks that still wait. */
char *why_command(const struct job *job, const char *verb, const char *changes);
/* Suggests a lower time limit, after the sentence BECAUSE. */
void why_suggest_time(struct why *why, const char *code, int64_t seconds, const char *because);
/* The job's first partition, or NULL. */
const struct partition *why_partition(const struct why *why);
/* When a running job ends at the latest; UNLIMITED if that is not known. */
int64_t why_end_of(const struct job *job);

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
