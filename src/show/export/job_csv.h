/* Jobs as CSV that is safe to open in a spreadsheet: no cell can be taken for a formula. */
#ifndef SJTOP_SHOW_EXPORT_JOB_CSV_H
#define SJTOP_SHOW_EXPORT_JOB_CSV_H

#include "judge/findings/assess.h"

#include <stdio.h>

void job_csv_header(FILE *out);
/* CODES and ADVICE are words between spaces. */
void job_csv_row(FILE *out, const struct job_facts *facts, const char *codes, const char *advice);

/* Cells for other tables. Text is followed by END, and a number, which is empty if unknown, by a comma. */
void csv_text(FILE *out, const char *text, char end);
void csv_number(FILE *out, double number, bool with_hundredths);

#endif
