/* A comparison of runs, for the dashboard and for text. */
#ifndef SJTOP_SHOW_PAGES_COMPARE_PAGE_H
#define SJTOP_SHOW_PAGES_COMPARE_PAGE_H

#include "analysis/compare.h"
#include "show/draw/page.h"

void compare_page(struct page *page, const struct comparison *comparison);

#endif
