/* The most that a job's steps held at one time, of anything that each holds while it runs. */
#ifndef SJTOP_JUDGE_FINDINGS_OVERLAP_H
#define SJTOP_JUDGE_FINDINGS_OVERLAP_H

#include "model/job.h"

/* Anything that is not above zero counts as nothing. */
typedef double step_amount(const struct job *job, const struct step *step);

struct overlap {
    double shown; /* steps are added only where their times show that they ran together */
    double most;  /* they are also added where the record cannot rule it out */
};

/* The probe's steps are left out. */
struct overlap overlap_of(const struct job *job, step_amount *amount);

#endif
