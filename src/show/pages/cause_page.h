/* Why a job failed, laid out: what happened, what to do, and the lines that show it. */
#ifndef SJTOP_SHOW_PAGES_CAUSE_PAGE_H
#define SJTOP_SHOW_PAGES_CAUSE_PAGE_H

#include "model/cause.h"
#include "show/draw/page.h"

struct cause_options {
    const char *directory; /* the job's, from which paths are shown; may be NULL */
    const char *remedy;    /* in place of its own: "" where the page says elsewhere what to do; may be NULL */
    bool is_over;          /* another run has taken over, so it needs nobody */
};

void cause_page(struct page *page, const struct cause *cause, const struct cause_options *options);
/* That none was found, and the REASON. DIRECTORY may be NULL. */
void cause_page_none(struct page *page, const char *reason, const char *directory);

#endif
