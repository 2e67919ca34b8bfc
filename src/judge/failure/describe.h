/* Puts a problem and the lines that show it into words. */
#ifndef SJTOP_JUDGE_FAILURE_DESCRIBE_H
#define SJTOP_JUDGE_FAILURE_DESCRIBE_H

#include "judge/failure/first_error.h"

/* It takes SUBJECT over, which may be NULL. */
struct cause *describe_problem(enum problem problem, char *subject);
/* FOUND has an error, which is quoted from LOG. */
struct cause *describe_error(enum problem problem, const struct first_error *found,
                             const struct marked_log *log, bool in_stderr);
/* LINE may be NULL. The first that is quoted is the main one. */
void cause_quote(struct cause *cause, const struct marked_log *log, const struct marked_line *line,
                 bool in_stderr);
/* Adds a sentence to the message. */
void cause_say(struct cause *cause, const char *format, ...) PRINTF_LIKE(2, 3);
/* Replaces the summary. */
void cause_summarize(struct cause *cause, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
