/* Builds a finding's message out of whole sentences. */
#ifndef SJTOP_JUDGE_WORDING_H
#define SJTOP_JUDGE_WORDING_H

#include "model/finding.h"
#include "util/units.h"

/* Adds a sentence to the message, which may be NULL so far. */
void finding_say(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* An estimate, with no more digits than it deserves: 40s, 25m, 3h10m, 14h. */
struct label format_span_rough(int64_t seconds);

#endif
