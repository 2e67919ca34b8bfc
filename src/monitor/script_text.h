/* A job's batch script, from wherever it still is: the archive, the controller, accounting, then the disk.
 * It lives in its owner, zeroed at first, and owns its strings until script_text_close. */
#ifndef SJTOP_MONITOR_SCRIPT_TEXT_H
#define SJTOP_MONITOR_SCRIPT_TEXT_H

#include "monitor/monitor.h"
#include "util/buf.h"

enum script_source {
    SCRIPT_FROM_ARCHIVE,
    SCRIPT_FROM_CONTROLLER,
    SCRIPT_FROM_ACCOUNTING,
    SCRIPT_FROM_DISK,
    SCRIPT_NOWHERE
};

struct script_text {
    enum script_source source; /* where it came from, or is being looked for */
    char *text;                /* NULL until it is found */

    struct job *archived; /* a copy of the job, with what the archive knows and the file as it is now */
    struct query *query;
    struct feed feed; /* its error says why Slurm has not answered */

    struct monitor *monitor;
    const struct entry *entry;
};

/* Call it before each draw, with an entry that is held and in focus. */
void script_text_update(struct script_text *script, struct monitor *monitor, const struct entry *entry);
/* The job to compare it with, by script_page_changes. */
const struct job *script_text_job(const struct script_text *script);
void script_text_close(struct script_text *script);

#endif
