/* How far a fact about a run has been loaded. Only one that is on its way silences a finding. */
#ifndef SJTOP_MODEL_FACT_H
#define SJTOP_MODEL_FACT_H

/* Job files keep these numbers. */
enum fact_state {
    FACT_ABSENT,  /* nobody has asked for it, or it is out of reach */
    FACT_LOADING, /* it is wanted, or being read */
    FACT_PRESENT,
    FACT_SKIPPED, /* there were too many jobs to read it for all */
    FACT_FAILED,  /* its reader hung or was killed */
};

#endif
