/* A summary's graphs as data, so that the terminal and the HTML page show the same. Plain data that points
 * into the summary. */
#ifndef SJTOP_SHOW_DRAW_CHARTS_H
#define SJTOP_SHOW_DRAW_CHARTS_H

#include "model/job.h"
#include "show/draw/page.h"
#include "source/recording/recording_summary.h"

enum { MAX_CHARTS = 6 };

struct chart {
    const char *title; /* translated */
    char summary[200];
    enum style style;
    const double *values; /* one for each of the summary's columns */
    const double *peaks;  /* or NULL */
    double top;           /* the value at the upper edge */
    double limit;         /* or NAN */
    struct label top_label;
};

/* Those for which the summary has figures. */
size_t charts_of(const struct recording_summary *summary, const struct job *job,
                 struct chart out[MAX_CHARTS]);
/* The job's run time at FRACTION of the graphs' width. */
struct label charts_time_at(const struct recording_summary *summary, const struct job *job, double fraction);
/* A sentence on how much of the run was recorded. The caller frees it. */
char *charts_coverage(const struct recording_summary *summary, const struct job *job);
struct label format_bytes(double bytes);
/* " 97% +/-  3", or "-". */
struct label format_spread(const struct spread *spread, bool ascii);

#endif
