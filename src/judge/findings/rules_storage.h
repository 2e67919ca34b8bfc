/* The words for a quota that is used up, which jobs, scripts and sjtop doctor share. */
#ifndef SJTOP_JUDGE_FINDINGS_RULES_STORAGE_H
#define SJTOP_JUDGE_FINDINGS_RULES_STORAGE_H

#include "judge/findings/rules.h"
#include "model/storage.h"

/* Appends storage-full and returns it, unless ROW has no quota or one with room. */
struct finding *storage_raise(struct findings *findings, struct storage_row row);
/* Has a CAUSE of disk-full name the limit, if one of the job's is full now. */
void storage_name_limit(const struct job_facts *facts, struct cause *cause);

#endif
