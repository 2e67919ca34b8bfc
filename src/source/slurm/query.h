/* The one runner for everything that asks Slurm: a child process that writes a table, or plain text, to a
 * pipe. A query frees itself after on_done, so its owner must forget the pointer there. No callback runs
 * before query_start returns, and a query must not be cancelled from its own on_row. */
#ifndef SJTOP_SOURCE_SLURM_QUERY_H
#define SJTOP_SOURCE_SLURM_QUERY_H

#include "source/slurm/client.h"
#include "wire/table.h"

enum query_status {
    QUERY_OK,
    QUERY_NO_SLURM,      /* the command or slurm.conf is missing */
    QUERY_NO_ACCOUNTING, /* switched off at this site */
    QUERY_NO_JOB,        /* the controller does not know the id */
    QUERY_UNREACHABLE,   /* a daemon is down or slow: worth trying again */
    QUERY_DENIED,
    QUERY_TOO_WIDE, /* accounting refuses so long a window, or so large an answer */
    QUERY_TOO_SLOW, /* accounting is up, but this query outlasted every timeout */
    QUERY_TOO_MANY, /* see few_runs.h */
    QUERY_FAILED,
};

/* Its strings last only for the call. */
struct query_result {
    enum query_status status;
    const char *message; /* one translated sentence with the remedy, safe to print; NULL when all is well */
    const char *errors;  /* Slurm's own words on stderr, raw */
    const char *output;  /* all of stdout, for a query without columns */
};

typedef void query_done(void *context, const struct query_result *result);

struct query_spec {
    struct strings command; /* the command's argv */
    struct strings
        bridge; /* the arguments that ask sjtop-slurm the same, or none; it always writes a header */
    const char *const *columns; /* must outlive the query; NULL for plain text */
    size_t column_count;
    char separator[TABLE_SEPARATOR_SIZE]; /* random; overwrite it for a command that has only '|' */
    bool has_header;                      /* whether the command writes one */
    int64_t timeout_ms;                   /* 0 for the configured one */
    bool may_be_slow; /* for sacct: it may stay silent far longer, for as long as slurmdbd answers others */
    table_row *on_row;
    query_done *on_done;
    void *context;
    void (*release)(void *context); /* optional: frees the context after on_done, or on cancelling */
};

struct query;

/* A spec for a table with those columns and a new separator. */
struct query_spec query_table(const char *const *columns, size_t column_count);
/* Adds the --Format that makes squeue or sinfo write SPEC's columns, and --noheader. */
void query_add_format(struct query_spec *spec);
/* Takes over SPEC's argument lists. Where the bridge cannot start, the command runs instead. */
struct query *query_start(struct slurm *slurm, struct query_spec *spec);
/* Stands for several queries that CONTEXT runs. Cancelling it calls RELEASE, which stops them; so does its
 * owner, after its own on_done. */
struct query *query_of_parts(void (*release)(void *context), void *context);
/* No more callbacks but release. Takes NULL. */
void query_cancel(struct query *query);

/* For text commands, which wait: a zeroed outcome is pending. The owner frees message. */
struct outcome {
    bool done;
    enum query_status status;
    char *message;
};

/* A query_done whose context is a struct outcome, or a struct that starts with one. */
void outcome_set(void *outcome, const struct query_result *result);
/* Serves the loop until it is done, and says whether all went well. */
bool outcome_wait(const struct outcome *outcome);

#endif
