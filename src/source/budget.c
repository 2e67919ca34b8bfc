#include "source/budget.h"

enum { WINDOW_MS = 60000, REFILL_EVERY_MS = 5000, REFILL_UP_TO = 14 };

void budget_init(struct budget *budget, int per_minute, int for_list)
{
    *budget = (struct budget){.per_minute = per_minute, .for_list = for_list, .reserve = BUDGET_BURST};
}

void budget_free(struct budget *budget)
{
    VEC_FREE(&budget->window);
}

static bool fits_window(const struct budget *budget, bool for_list, int cost)
{
    int all = cost;
    int others = cost;
    VEC_EACH (spent, &budget->window) {
        all += spent->cost;
        others += spent->for_list ? 0 : spent->cost;
    }
    return all <= budget->per_minute && (for_list || others <= budget->per_minute - budget->for_list);
}

void budget_advance(struct budget *budget, int64_t now_ms)
{
    while (budget->window.len && budget->window.at[0].at_ms <= now_ms - WINDOW_MS)
        VEC_REMOVE(&budget->window, 0);
    if (budget->reserve < REFILL_UP_TO && now_ms - budget->refilled_ms >= REFILL_EVERY_MS &&
        fits_window(budget, false, 1)) {
        VEC_PUSH(&budget->window, ((struct spending){now_ms, 1, false}));
        budget->reserve++;
        budget->refilled_ms = now_ms;
    }
}

bool budget_allows(const struct budget *budget, enum claim claim, int cost)
{
    return !cost || (claim == CLAIM_URGENT && cost <= budget->reserve) ||
           fits_window(budget, claim != CLAIM_BACKGROUND, cost);
}

void budget_spend(struct budget *budget, int64_t now_ms, enum claim claim, int cost)
{
    if (claim == CLAIM_URGENT && cost <= budget->reserve && !fits_window(budget, false, cost))
        budget->reserve -= cost;
    else if (cost)
        VEC_PUSH(&budget->window, ((struct spending){now_ms, cost, claim == CLAIM_LIST}));
}
