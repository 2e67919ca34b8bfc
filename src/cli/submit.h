/* `sjtop submit`: sbatch, with a check before it and the archive after it. */
#ifndef SJTOP_CLI_SUBMIT_H
#define SJTOP_CLI_SUBMIT_H

#include "cli/command.h"
#include "script/directives.h"
#include "util/buf.h"

extern const struct command command_submit;

/* WORDS, which end with NULL, are all for sbatch. It needs no config, and returns sbatch's exit status. */
int submit_run(char *const *words);

/* One call of sbatch. It owns all that it holds. */
struct sbatch_call {
    struct strings words;
    struct submit_line line; /* with SBATCH_* as options */
    char *directory;
    char *script_path, *script; /* NULL if unknown */
    char *id, *cluster;         /* NULL until known */
    int64_t began;
};

/* Each of these runs in a process of its own, so that no crash or hang of theirs costs the job. */

/* Prints the check's warnings, and sets the cluster. Returns whether one is critical. */
bool submit_check(struct sbatch_call *call);
/* Without an id, the job is looked for in the queue. */
void submit_remember(const struct sbatch_call *call);

#endif
