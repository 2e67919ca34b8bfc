/* A running job in one picture: its verdict and progress, the live page, its busiest processes and the end of
 * its log. Each part grows with the page, and the last two give way first. */
#ifndef SJTOP_SHOW_PAGES_LIVE_PICTURE_H
#define SJTOP_SHOW_PAGES_LIVE_PICTURE_H

#include "show/pages/live_page.h"
#include "source/logs/log_window.h"

/* ACTIVITY is a sentence on what the job does now; it and LOG may be NULL. Returns whether processes have
 * room. */
bool live_picture(struct page *page, const struct live_snapshot *live, struct live_layout *layout,
                  const char *activity, const struct log_window *log);

#endif
