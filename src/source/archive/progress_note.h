/* What was seen of a running job's count, kept in the archive so that every command starts from the earlier
 * looks. It blocks. */
#ifndef SJTOP_SOURCE_ARCHIVE_PROGRESS_NOTE_H
#define SJTOP_SOURCE_ARCHIVE_PROGRESS_NOTE_H

#include "source/archive/archive_files.h"

/* Leaves HISTORY alone if there is no note on this start of RUN. */
void progress_note_read(struct archive_files *files, const struct job *run, struct progress_history *history);
/* Writes the first look, a change of verdict, and while that is in doubt, looks that are ever further apart.
 */
void progress_note_keep(struct archive_files *files, const struct job *run, struct log_progress *progress);

#endif
