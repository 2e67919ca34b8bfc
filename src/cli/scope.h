/* Which jobs a command line is about. The functions that return an exit status have said what is wrong. */
#ifndef SJTOP_CLI_SCOPE_H
#define SJTOP_CLI_SCOPE_H

#include "cli/command.h"

/* Opens the clusters that -M or SLURM_CLUSTERS name, or the local one. KIND is the value of --source. */
int scope_open_clusters(struct invocation *call, const char *kind);
/* Sets the user and the partition of CALL's scope, and puts job ids in place of the arguments that hold a
 * SLUID. */
int scope_read_common(struct invocation *call);
/* Adds --since, --account and --state to it, for the list of jobs. */
int scope_read_list(struct invocation *call);
/* The states that --state names, or NULL for any. */
int scope_read_states(const struct invocation *call, const char **states);
/* The first COUNT arguments as a job filter's ids, to be freed; NULL for none. */
int scope_read_ids(const struct invocation *call, size_t count, char **ids);

#endif
