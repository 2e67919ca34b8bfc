/* What a job's name says about which other jobs are like it. */
#ifndef SJTOP_JUDGE_GROUPS_JOB_NAME_H
#define SJTOP_JUDGE_GROUPS_JOB_NAME_H

#include <stdbool.h>
#include <stddef.h>

enum engine { ENGINE_NONE, ENGINE_NEXTFLOW, ENGINE_SNAKEMAKE, ENGINE_OTHER };

enum name_kind {
    NAME_GENERIC, /* wrap, bash: jobs of that name have nothing else in common */
    NAME_COMMON,  /* run.sh: the same script only in the same directory */
    NAME_OWN,
};

enum { STEM_SIZE = 128 };

/* Both take NULL. */
enum name_kind job_name_kind(const char *name);
/* NAME without what tells one job of a workflow from the next: "nf-ALIGN_(s12)" gives "nf-ALIGN". Returns the
 * workflow engine that names its jobs so. */
enum engine job_name_stem(const char *name, char stem[STEM_SIZE]);

#endif
