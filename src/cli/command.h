/* What a command is made of, and what it is given when it runs. */
#ifndef SJTOP_CLI_COMMAND_H
#define SJTOP_CLI_COMMAND_H

#include "model/job.h"
#include "show/draw/page.h"
#include "source/clusters.h"
#include "source/slurm/filter.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_FINDINGS };

struct option_spec {
    const char *name;  /* without its dashes; one name takes a value in every command, or in none */
    char letter;       /* or 0 */
    const char *value; /* N_(): what it takes, as help names it; NULL for a flag */
    const char *help;  /* N_() */
};

struct given_option {
    const char *name, *value;
};

struct invocation {
    const struct command *command;
    struct strings arguments; /* what is left after the command and the options */
    VEC(struct given_option) options;
    struct config config;
    char *config_error; /* only a command that survives_bad_config sees one */
    struct clusters clusters;
    struct source *source;   /* the one of them that the command is about, unless it lists them all */
    struct slurm *slurm;     /* that source's */
    struct job_filter scope; /* from -u, --all and -p: the caller's own jobs by default */
    bool json, color, ascii, verbose;
};

struct command {
    const char *name;
    const char *usage;                 /* N_(): its arguments, such as "JOB [SCRIPT]"; NULL for none */
    const char *summary;               /* N_() */
    const struct option_spec *options; /* beside the common ones, ended by a zeroed one; may be NULL */
    size_t min_arguments, max_arguments;
    bool survives_bad_config;
    int (*run)(struct invocation *call);
};

extern const struct command command_dashboard, command_list, command_live, command_report, command_advise,
    command_resubmit, command_compare, command_stacks, command_why, command_nodes, command_usage,
    command_check, command_record, command_watch, command_link, command_doctor;

/* The option's last value, "" for a flag, or NULL when it was not given. */
const char *cli_option(const struct invocation *call, const char *name);
/* These print "sjtop: " and a sentence, made harmless, on stderr. The first two return their exit status. */
int cli_fail(const char *format, ...) PRINTF_LIKE(1, 2);
int cli_misuse(const char *format, ...) PRINTF_LIKE(1, 2);
void cli_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says that the files of COUNT jobs could not be read, and returns whether there were any. */
bool cli_warn_unreadable(size_t count);

/* Asks on the terminal, unless --yes was given. */
bool cli_agrees(const struct invocation *call, const char *question);

/* Returns EXIT_DONE, or EXIT_USAGE after saying that two of those options were given. --mail may follow
 * --html. */
int cli_one_format(const struct invocation *call, const char *const *formats, size_t count);
/* Reads the option NAME, if given, as a WHEN. False after saying what is wrong: exit with EXIT_USAGE. */
bool cli_when(const struct invocation *call, const char *name, int64_t *epoch);
/* The id that ARGUMENT names, to be freed; NULL after saying what is wrong: exit with EXIT_USAGE. */
char *cli_job_id(const char *argument);
/* Waits for the jobs that ARGUMENT names: from the controller, with their detail, or else from accounting.
 * Running ones come first. Returns EXIT_DONE and at least one, or another status after saying why not. */
int cli_find_jobs(const struct invocation *call, const char *argument, struct jobs *jobs);

/* A page as wide as the terminal, to print on stdout. Printing frees it. */
void cli_page(const struct invocation *call, struct page *page);
void cli_print(const struct invocation *call, struct page *page);

/* How many of its first arguments are jobs: 0, 1 or SIZE_MAX. */
size_t command_job_count(const struct command *command);

#endif
