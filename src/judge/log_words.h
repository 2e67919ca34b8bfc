/* What can be told of one line of a log by its look, whichever program wrote it. */
#ifndef SJTOP_JUDGE_LOG_WORDS_H
#define SJTOP_JUDGE_LOG_WORDS_H

#include <stdbool.h>
#include <stdint.h>

enum line_kind {
    LINE_TEXT,
    LINE_FILLER,   /* a rule, a stack frame, advice, a date, or a script's last words */
    LINE_EPILOGUE, /* of the summary that a site adds to every log */
    LINE_NUMBERS,  /* a row of a table */
    LINE_WORK,     /* a step, an epoch or a percentage */
    LINE_GOING_ON, /* it says that it tries again, or does without */
};

/* TEXT without the ranks and times that launchers and loggers put before it. */
const char *log_past_prefix(const char *text);
/* A hash that is the same for lines that differ only in their numbers, unless these are KEPT. */
uint64_t log_shape(const char *text, bool kept);
enum line_kind log_line_kind(const char *text);

#endif
