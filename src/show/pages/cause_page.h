/* Why a job failed, laid out: what happened, the lines that show it, and what to do. */
#ifndef SJTOP_SHOW_PAGES_CAUSE_PAGE_H
#define SJTOP_SHOW_PAGES_CAUSE_PAGE_H

#include "model/cause.h"
#include "show/draw/page.h"

/* With no CAUSE it says that none was found, and then REASON, which may be NULL. */
void cause_page(struct page *page, const struct cause *cause, const char *reason);

#endif
