/* Steps that did not follow their job in saved output, as after sorting in a spreadsheet. A zeroed list is
 * empty; it owns its steps until they are attached. */
#ifndef SJTOP_SOURCE_SAVED_SACCT_STRAYS_H
#define SJTOP_SOURCE_SAVED_SACCT_STRAYS_H

#include "model/job_store.h"

struct strays {
    VEC_OF(struct stray);
};

/* Takes JOB, which has nothing but steps. POSITION is how many jobs came before it. */
void strays_add(struct strays *strays, struct job *job, size_t position);
/* Gives the steps to their jobs and empties STRAYS. Returns how many jobs had to be made up from steps. */
size_t strays_attach(struct strays *strays, struct job_store *store);

#endif
