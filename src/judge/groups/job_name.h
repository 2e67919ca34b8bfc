/* What a job's name says about which other jobs are like it. */
#ifndef SJTOP_JUDGE_GROUPS_JOB_NAME_H
#define SJTOP_JUDGE_GROUPS_JOB_NAME_H

#include "model/job.h"
#include "util/buf.h"

enum engine { ENGINE_NONE, ENGINE_NEXTFLOW, ENGINE_SNAKEMAKE, ENGINE_CROMWELL };

enum name_match {
    MATCH_STEM, /* jobs that are counted and shown together */
    MATCH_RUNS, /* jobs that advice must be large enough for; script/same_script.h says which allow a cut */
};

enum { STEM_SIZE = 128 };

/* NAME without what tells one job of a workflow from the next: "nf-ALIGN_(s12)" gives "nf-ALIGN". Returns the
 * workflow engine that names its jobs so. Takes NULL. */
enum engine job_name_stem(const char *name, char stem[STEM_SIZE]);
/* The same without the stem. */
enum engine job_name_engine(const char *name);
/* The engine that a job of that name is likely to run. */
enum engine job_name_driven_engine(const char *name);
/* Replaces KEY with one that a user's jobs on a cluster share where their names match. False if the name is
 * one like "wrap" or "bash", by which no runs match. */
bool job_name_key(const struct job *job, enum name_match match, struct buf *key);
/* Whether it has such a key for MATCH_RUNS, so that its other runs can be found. */
bool job_has_own_name(const struct job *job);

#endif
