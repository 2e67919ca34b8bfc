/* What the parts of the script check share. */
#ifndef SJTOP_JUDGE_CHECK_CHECKER_H
#define SJTOP_JUDGE_CHECK_CHECKER_H

#include "judge/check/check.h"
#include "judge/limits/resource_request.h"
#include "script/shell_lines.h"

struct body {
    struct shell_commands commands;
    bool is_shell, has_launcher;
    bool sets_own_cpus;       /* a launcher is told how many CPUs a task gets */
    const char *maybe_starts; /* a word that suggests that something else spreads the work */
};

struct checker {
    const char *script;
    const struct check_setup *setup;
    struct directives directives;
    struct resource_request request;
    struct body body;
    struct findings *findings;
};

/* Gives a finding that the caller may add sentences to at once. */
struct finding *checker_report(struct checker *checker, int line, const char *code, enum severity severity,
                               const char *format, ...) PRINTF_LIKE(5, 6);
/* The line of the first of OPTIONS, names between spaces, that the script gives; else 0. */
int checker_line(const struct checker *checker, const char *options);
/* PATH as seen from where sbatch runs, after the script's --chdir. The caller frees it. */
char *checker_path(const struct checker *checker, const char *path);
/* Whether the job may get more CPUs than it asks for: whole nodes, or some with each GPU. */
bool checker_may_get_more(const struct checker *checker);

/* What a command does: only print, submit other jobs, or run a program that may do the job's work. */
bool command_prints(const struct shell_command *command);
bool command_submits(const struct shell_command *command);
bool command_works(const struct shell_command *command);
/* The value of its --threads or the like, or NULL. */
const char *threads_asked_by(const struct shell_command *command);

void check_ignored_lines(struct checker *checker);
void check_directives(struct checker *checker);
void check_body(struct checker *checker);
void check_threads(struct checker *checker);
void check_commands(struct checker *checker);
void check_shell(struct checker *checker);
/* LOGS_IN for a login shell, which sets its own PATH. */
void check_paths(struct checker *checker, bool logs_in);
void check_clashes(struct checker *checker);
void check_site(struct checker *checker);
void check_names(struct checker *checker);

#endif
