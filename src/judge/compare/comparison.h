/* Runs side by side: what differs between them, and how they scale. Pure. A zeroed comparison is empty; it
 * owns its runs and their recordings. */
#ifndef SJTOP_JUDGE_COMPARE_COMPARISON_H
#define SJTOP_JUDGE_COMPARE_COMPARISON_H

#include "judge/compare/scaling.h"
#include "judge/findings/rules.h"
#include "source/recording/recording_summary.h"

enum { MAX_COMPARED_RUNS = 100 };

/* Why a run says nothing of how the work scales. */
enum exclusion { EXCLUDED_NOT, EXCLUDED_UNFINISHED, EXCLUDED_FAILED, EXCLUDED_OTHER_INPUT };

struct compared_run {
    struct job *job;
    struct efficiency figures;           /* without its main_step */
    char *node_kind;                     /* the features of its first node, or NULL */
    struct recording_summary *recording; /* the owner may set it at any time */
    enum exclusion exclusion;
    char script; /* a letter for each different script, or 0 if it is unknown */
    int64_t wait_s;
    double billing_s, speedup, efficiency_pct;
};

struct difference {
    const char *key, *title; /* literals: as in JSON, and N_() */
    struct strings values;   /* beside the runs; "" where it is unknown */
};

struct comparison {
    VEC(struct compared_run) runs;
    /* Once it is judged. */
    VEC(struct difference) differences;
    struct scaling scaling;
    bool input_unknown; /* of some run that counts in the scaling */
};

/* The job of FACTS is copied. */
void comparison_add(struct comparison *comparison, const struct job_facts *facts, const struct site *site);
void comparison_judge(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif
