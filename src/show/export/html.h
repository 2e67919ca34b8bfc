/* The pieces of the HTML page. All outside text goes through html_text or html_element. */
#ifndef SJTOP_SHOW_EXPORT_HTML_H
#define SJTOP_SHOW_EXPORT_HTML_H

#include "model/job.h"
#include "source/recording/recording_summary.h"
#include "util/buf.h"
#include "util/config.h"

/* Safe between tags and inside a quoted attribute. NULL shows as "-". */
void html_text(struct buf *out, const char *text);
/* OPENING is a literal such as "td class=n"; its first word closes it. */
void html_element(struct buf *out, const char *opening, const char *text);
void html_elementf(struct buf *out, const char *opening, const char *format, ...) PRINTF_LIKE(3, 4);
/* A whole page that loads nothing and runs nothing. */
void html_page(struct buf *out, const char *title, const char *body);

/* The charts, as SVG, and the cores' table. */
void html_recording(struct buf *out, const struct recording_summary *summary, const struct job *job,
                    const struct config *config);

#endif
