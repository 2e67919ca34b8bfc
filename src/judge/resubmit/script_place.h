/* Which file a job's script was, and where sbatch ran. Slurm keeps only the directory after --chdir. */
#ifndef SJTOP_JUDGE_RESUBMIT_SCRIPT_PLACE_H
#define SJTOP_JUDGE_RESUBMIT_SCRIPT_PLACE_H

#include "judge/resubmit/original.h"

/* Whether NAME, followed on the command line by REST, may have been the job's script. */
bool script_may_be(const struct job_record *record, const struct disk *disk, const char *name,
                   const char *rest);
/* Sets OUT's directory and script, and its doubt. LINE's script, if it has one, has passed script_may_be. */
void script_place(const struct job_record *record, const struct disk *disk, const struct submit_line *line,
                  const char *rest, struct original *out);
/* The script that sbatch would read in DIRECTORY, with its name in *PATH; both NULL if there is none. The
 * caller frees them. */
char *script_read_as_sbatch(const struct submit_line *line, const char *directory, const struct disk *disk,
                            char **path);

#endif
