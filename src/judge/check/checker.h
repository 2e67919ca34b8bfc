/* What the parts of the script check share. */
#ifndef SJTOP_JUDGE_CHECK_CHECKER_H
#define SJTOP_JUDGE_CHECK_CHECKER_H

#include "judge/check/check.h"
#include "judge/limits/resource_request.h"

struct checker {
    const char *script;
    const struct check_setup *setup;
    struct directives directives;
    struct resource_request request;
    struct findings *findings;
};

/* Gives a finding that the caller may add sentences to at once. */
struct finding *checker_report(struct checker *checker, int line, const char *code, enum severity severity,
                               const char *format, ...) PRINTF_LIKE(5, 6);
/* The line of the first of OPTIONS, names between spaces, that the script gives; else 0. */
int checker_line(const struct checker *checker, const char *options);
/* PATH as seen from where sbatch runs, after the script's --chdir. The caller frees it. */
char *checker_path(const struct checker *checker, const char *path);

void check_ignored_lines(struct checker *checker);
void check_directives(struct checker *checker);
void check_body(struct checker *checker);
void check_clashes(struct checker *checker);
void check_site(struct checker *checker);
void check_names(struct checker *checker);
/* NULL, or why --nodelist and --exclude keep REQUEST out of PARTITION. The caller frees it. */
char *check_named_nodes(const struct checker *checker, const struct partition *partition,
                        const struct resource_request *request);

#endif
