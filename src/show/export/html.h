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

/* A figure is an SVG whose text keeps its size, around a plot whose coordinates are the data's own. The
 * caller closes both. */
enum { HTML_LEFT_PCT = 9, HTML_WIDTH_PCT = 90, HTML_TOP = 8 };
void html_open_figure(struct buf *out, const char *title, const char *summary, const char *hue, int height);
void html_open_plot(struct buf *out, int height, size_t across, size_t down);
void html_grid(struct buf *out, size_t across);
void html_label(struct buf *out, double x_pct, double y, const char *anchor, bool idle, const char *text);

/* A curve for each of METRICS, which may be NULL. */
void html_metrics(struct buf *out, const struct metrics *metrics);
/* The charts, as SVG, and the cores' table. */
void html_recording(struct buf *out, const struct recording_summary *summary, const struct job *job,
                    const struct config *config);

#endif
