/* Builds a finding's message out of whole sentences. */
#ifndef SJTOP_JUDGE_WORDING_H
#define SJTOP_JUDGE_WORDING_H

#include "model/finding.h"

/* Adds a sentence to the message, which may be NULL so far. */
void finding_say(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
