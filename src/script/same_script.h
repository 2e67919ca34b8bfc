/* The one rule for whether two jobs ran the same script, which all advice to ask for less rests on. A shared
 * name is not enough: that is job_name_key's weaker relation, and may only raise a figure. Pure. */
#ifndef SJTOP_SCRIPT_SAME_SCRIPT_H
#define SJTOP_SCRIPT_SAME_SCRIPT_H

#include "model/job.h"
#include "script/directives.h"

/* Whether the archive or their submit lines show one user running the same file, or the same --wrap, in the
 * same directory and with the same arguments and input. False where either does not show it. */
bool same_script(const struct job *a, const struct job *b);
/* A text that runs of one file with the same arguments in one directory share, although the file was edited
 * between them; or NULL. The caller frees it. */
char *same_script_key(const struct job *job);
/* The file that its submit line names, which the caller frees, and must check for edits between two runs.
 * NULL for --wrap, or if it is unknown. */
char *same_script_path(const struct job *job);
/* Its sbatch command, exact where the archive has it. Free it with submit_line_free. */
void same_script_line(const struct job *job, struct submit_line *line);

#endif
