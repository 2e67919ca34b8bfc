/* The job list's sections on screen. Where the rows do not all fit, each section keeps its first ones in
 * view, says how many it hides, and scrolls by itself. Zeroed at first. */
#ifndef SJTOP_UI_SECTIONS_H
#define SJTOP_UI_SECTIONS_H

#include "show/draw/page.h"
#include "show/pages/job_rows.h"

struct sections {
    struct section_place {
        size_t first, count; /* among the rows */
        size_t top, shown;   /* among its own */
    } places[SECTION_COUNT];
    bool titled; /* otherwise all rows are in the first, with no title */
};

/* Notes where each begins, after the rows were built. */
void sections_find(struct sections *sections, const struct job_rows *rows, bool titled);
/* The lines that all of it would take. */
size_t sections_height(const struct sections *sections);
/* Shares out LINES, with the row AT in view. */
void sections_fit(struct sections *sections, size_t lines, size_t at);
/* Its title and what it hides, on one line; nothing where it has neither. */
void sections_draw_title(const struct sections *sections, enum section section, struct page *page);
/* Without titles: a last line on the rows that follow, if there are any. */
void sections_draw_end(const struct sections *sections, struct page *page);

#endif
