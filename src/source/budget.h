/* The count of controller RPCs that keeps sjtop a good citizen. Time is passed in, so it is plain arithmetic.
 *
 * No 60 seconds hold more than the allowance. Beyond that there is a reserve of BUDGET_BURST, full at the
 * start, for what the user is waiting to see; it is refilled out of the allowance, so the long-run rate never
 * exceeds it. */
#ifndef SJTOP_SOURCE_BUDGET_H
#define SJTOP_SOURCE_BUDGET_H

#include "util/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { BUDGET_BURST = 25 };

enum claim { CLAIM_BACKGROUND, CLAIM_LIST, CLAIM_URGENT };

struct spending {
    int64_t at_ms;
    int cost;
    bool for_list;
};

struct budget {
    int per_minute;
    int for_list; /* the part that only the job list may spend, so that it never stalls */
    int reserve;
    int64_t refilled_ms;
    VEC(struct spending) window;
};

void budget_init(struct budget *budget, int per_minute, int for_list);
void budget_free(struct budget *budget);
/* Forgets what is a minute old, and refills the reserve a little. Call it before budget_allows. */
void budget_advance(struct budget *budget, int64_t now_ms);
bool budget_allows(const struct budget *budget, enum claim claim, int cost);
/* What is spent without being allowed holds back later claims. */
void budget_spend(struct budget *budget, int64_t now_ms, enum claim claim, int cost);

#endif
