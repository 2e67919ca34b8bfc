/* The explanation of a waiting job, for the Waiting tab and `sjtop why`. */
#ifndef SJTOP_REPORT_WHY_PAGE_H
#define SJTOP_REPORT_WHY_PAGE_H

#include "advice/why.h"
#include "report/json.h"
#include "report/page.h"

/* READER is the user who will read it. */
void why_page(struct page *page, const struct why *why, const char *reader);
/* Writes the keys into an object that the caller has opened. */
void why_json(struct json *json, const struct why *why);

#endif
