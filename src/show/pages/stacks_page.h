/* Draws where a job's ranks are, group by group. */
#ifndef SJTOP_SHOW_PAGES_STACKS_PAGE_H
#define SJTOP_SHOW_PAGES_STACKS_PAGE_H

#include "monitor/stack_look.h"
#include "show/draw/page.h"

/* LOOK must be done, without an error. */
void stacks_page(struct page *page, const struct stack_look *look);

#endif
