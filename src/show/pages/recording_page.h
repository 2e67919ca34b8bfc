/* A recorded job's summary as text: graphs over time, and a heat map with each core's figures. */
#ifndef SJTOP_SHOW_PAGES_RECORDING_PAGE_H
#define SJTOP_SHOW_PAGES_RECORDING_PAGE_H

#include "model/job.h"
#include "show/draw/page.h"
#include "show/export/json.h"
#include "source/recording/recording_summary.h"
#include "util/config.h"

/* All three do nothing for a NULL summary, but for the key "recording": null. */

/* Whole lines, under headings of its own. */
void recording_draw(struct page *page, const struct recording_summary *summary, const struct job *job,
                    const struct config *config);
/* A plain table of every core, however many, never translated. */
void recording_log(struct buf *out, const struct recording_summary *summary, const struct job *job,
                   const struct config *config);
void recording_json(struct json *json, const struct recording_summary *summary, const struct config *config);

#endif
