/* The table of quotas, for sjtop usage and sjtop doctor. All of these take NULL for STORAGE. */
#ifndef SJTOP_SHOW_PAGES_STORAGE_PAGE_H
#define SJTOP_SHOW_PAGES_STORAGE_PAGE_H

#include "model/storage.h"
#include "show/draw/grid.h"

/* It has no cells if no limit is known. */
void storage_grid(struct grid *grid, const struct storage *storage);
/* A sentence on the directories that gave no answer, to be freed; or NULL. */
char *storage_unanswered(const struct storage *storage);

#endif
