/* Something worth telling the user about a job or a script. A list owns its findings' strings. */
#ifndef SJTOP_MODEL_FINDING_H
#define SJTOP_MODEL_FINDING_H

#include "util/alloc.h"
#include "util/vec.h"

enum severity { SEVERITY_NONE, SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

/* The columns of a note in a list, in English. */
enum { MAX_NOTE_WIDTH = 30 };

struct finding {
    const char *code; /* a literal such as "cpu-low": public interface */
    enum severity severity;
    int line;      /* in a script; 0 elsewhere */
    char *brief;   /* for the job list: MAX_NOTE_WIDTH at most */
    char *message; /* a sentence on what is so, one on what to do, and then any reasons */
};

struct findings {
    VEC_OF(struct finding);
};

/* The result holds until the list next changes. Its brief is the code until finding_set_brief. */
struct finding *findings_add(struct findings *list, const char *code, enum severity severity,
                             const char *format, ...) PRINTF_LIKE(4, 5);
void finding_set_brief(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
void findings_add_copy(struct findings *list, const struct finding *finding);
const struct finding *findings_get(const struct findings *list, const char *code);
/* Drops the findings whose codes are in CODES, which commas or spaces separate. */
void findings_drop(struct findings *list, const char *codes);
/* Worst first; equals keep their order. */
void findings_sort(struct findings *list);
enum severity findings_worst(const struct findings *list);
void findings_free(struct findings *list);

/* As in JSON: never translated. */
const char *severity_name(enum severity severity);

#endif
