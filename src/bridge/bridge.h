/* What the bridge's queries share. They write a table (wire/table.h) whose columns have the names and the
 * spelling that squeue and sinfo give them, so that one reader serves both sources. */
#ifndef SJTOP_BRIDGE_BRIDGE_H
#define SJTOP_BRIDGE_BRIDGE_H

#include "util/alloc.h"

#define SLURM_BACKWARD_COMPAT /* from 26.05, slurm_load_job takes a plain id only with this */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#define SLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))
/* Without SHOW_LOCAL each call costs a second RPC. */
#define BRIDGE_FLAGS (SHOW_ALL | SHOW_LOCAL)

void bridge_set_separator(const char *separator);
/* Writes a cell for each name in NAMES, which spaces separate. */
void bridge_titles(const char *names);
void bridge_text(const char *text); /* empty for NULL */
void bridge_cell(const char *format, ...) PRINTF_LIKE(1, 2);
void bridge_number(uint64_t number);
void bridge_time(time_t when);         /* N/A for 0 */
void bridge_clock(int64_t seconds);    /* [D-]HH:MM:SS */
void bridge_minutes(uint32_t minutes); /* a time limit */
void bridge_end_row(void);
/* Reports libslurm's last error and returns the exit status. */
int bridge_fail(void);

/* The queries. ARGUMENTS, ended by NULL, start with the query's name. */
int bridge_jobs(char *const *arguments);
int bridge_usage(char *const *arguments);
int bridge_cluster(char *const *arguments);

#endif
