/* A report on one or more jobs as a self-contained HTML page, and as a mail with that page and a per-core log
 * attached. A zeroed HTML report is empty; it keeps nothing of what it is given. */
#ifndef SJTOP_SHOW_EXPORT_HTML_REPORT_H
#define SJTOP_SHOW_EXPORT_HTML_REPORT_H

#include "judge/findings/assess.h"
#include "show/draw/page.h"
#include "source/recording/recording_summary.h"

struct html_report {
    size_t jobs, troubled, detailed;
    struct buf first_id, first_title;
    struct buf rows, sections, log;
};

/* ADVICE, sbatch options, and SUMMARY may be NULL. Past a few jobs, each gets only a row in a table. */
void html_report_add(struct html_report *html_report, const struct job *job,
                     const struct assessment *assessment, const struct strings *advice,
                     const struct recording_summary *summary, const struct config *config);
void html_report_print(const struct html_report *html_report, FILE *out);
/* TEXT, the report as it would be printed, is the body. Returns NULL or a sentence to be freed, as mail_send.
 */
char *html_report_mail(const struct html_report *html_report, const struct page *text, const char *to,
                       const struct config *config);
void html_report_free(struct html_report *html_report);

#endif
