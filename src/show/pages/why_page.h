/* The explanation of a waiting job, for the Waiting tab and `sjtop why`. */
#ifndef SJTOP_SHOW_PAGES_WHY_PAGE_H
#define SJTOP_SHOW_PAGES_WHY_PAGE_H

#include "judge/waiting/why.h"
#include "show/draw/page.h"
#include "show/export/json.h"

/* READER is the user who will read it. */
void why_page(struct page *page, const struct why *why, const char *reader);
/* Writes the keys into an object that the caller has opened. */
void why_json(struct json *json, const struct why *why);

#endif
