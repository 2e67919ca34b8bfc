/* The forms that lines of a log take when something goes wrong. */
#ifndef SJTOP_JUDGE_FAILURE_FORMS_H
#define SJTOP_JUDGE_FAILURE_FORMS_H

#include "judge/failure/problem.h"

enum role {
    ROLE_NONE,
    ROLE_HARMLESS, /* a warning or a note, whatever else it says */
    ROLE_HINT,     /* words that name a problem only in or under an error */
    ROLE_REFUSAL,  /* words of a program that will not go on, which count only where the log ends in them */
    ROLE_ERROR,    /* an error that programs also survive */
    ROLE_FATAL,    /* a program stops with it */
    ROLE_HEADING,  /* the same, and the next line says why */
    ROLE_SEQUEL,   /* what follows from another error, and is the cause only for want of that */
    ROLE_STOP,     /* Slurm stopped the job */
};

struct form {
    enum role role;
    enum problem problem;
    const char *pattern; /* see util/pattern.h; ^ is past any rank and time. A first group that is written
                            "(()" holds the subject. */
    const char *example; /* a line for which this is the first form that matches */
};

/* The first that matches a line names its problem. A later one can still make it an error, or fatal. */
extern const struct form forms[];
extern const size_t form_count;

#endif
