/* The lines of one log, each marked as an error of some kind or weighed as ordinary output. */
#ifndef SJTOP_JUDGE_FAILURE_MARKED_LOG_H
#define SJTOP_JUDGE_FAILURE_MARKED_LOG_H

#include "judge/failure/forms.h"
#include "model/log_excerpt.h"
#include "util/config.h"

/* How much a line shows that the program went on working. */
enum { WEIGHT_TEXT = 1, WEIGHT_WORK = 5 };

struct marked_line {
    const struct excerpt_line *line;
    char *text; /* past its rank and time */
    enum role role;
    enum problem problem;
    const char *pattern;            /* that named the problem */
    const struct config_rule *rule; /* if it is the config's */
    int weight;
    bool ends_traceback;
    bool chained;                    /* its exception was raised while handling the one before */
    const struct marked_line *frame; /* of that traceback: the last in the user's own code */
};

/* It owns its lines. Pointers into it hold until it is freed. */
struct marked_log {
    VEC_OF(struct marked_line);
    const struct excerpt_file *file;
    struct excerpt_lines lines;
};

void marked_log_read(struct marked_log *log, const struct excerpt_file *file, const struct config *config);
void marked_log_free(struct marked_log *log);
/* The file, command or package that LINE is about, which the caller frees; or NULL. */
char *marked_subject(const struct marked_line *line);

#endif
