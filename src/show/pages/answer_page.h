/* What is so about a job that has started, and what to do: its cause and its findings, each said once. */
#ifndef SJTOP_SHOW_PAGES_ANSWER_PAGE_H
#define SJTOP_SHOW_PAGES_ANSWER_PAGE_H

#include "analysis/verdict.h"
#include "show/draw/page.h"

/* The most words on a page when its answer ends. A report keeps the rest of its hundred for the figures. */
enum { ANSWER_WORDS = 40, REPORT_ANSWER_WORDS = 65, REPORT_WORDS = 100 };

struct answer_options {
    int max_words;      /* in English */
    bool with_info;     /* also the findings that need no look, where there are no others */
    bool advice_inline; /* "Try --mem=400M."; otherwise any advice follows further down the page */
};

/* Returns whether it wrote anything. */
bool answer_page(struct page *page, const struct verdict *verdict, const struct answer_options *options);
/* For a job without findings: that all is well, or why that is not known yet. */
void answer_page_all_clear(struct page *page, const struct verdict *verdict);

#endif
