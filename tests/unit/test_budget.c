#include "source/budget.h"
#include "testing.h"

enum { SECONDS = 1200 };

static int claim(struct budget *budget, int second, enum claim kind, int cost)
{
    if (!budget_allows(budget, kind, cost))
        return 0;
    budget_spend(budget, (int64_t)(second + 1) * 1000, kind, cost);
    return cost;
}

TEST(greedy_sampling_neither_exceeds_the_allowance_nor_stalls_the_list)
{
    static int spent[SECONDS];
    struct budget budget;
    budget_init(&budget, 30, 6);
    for (int second = 0; second < SECONDS; second++) {
        budget_advance(&budget, (int64_t)(second + 1) * 1000);
        for (int cost; (cost = claim(&budget, second, CLAIM_BACKGROUND, 3));)
            spent[second] += cost;
        if (second % 10 == 0)
            assert_int_equal(claim(&budget, second, CLAIM_LIST, 1), 1);
        spent[second] += second % 10 == 0;
        int last_minute = 0;
        for (int before = second; before >= 0 && before > second - 60; before--)
            last_minute += spent[before];
        assert_in_range(last_minute, second < 60 ? 1 : 30, 30);
    }
    budget_free(&budget);
}

TEST(an_impatient_user_gets_one_burst_and_then_the_allowance)
{
    struct budget budget;
    budget_init(&budget, 12, 6);
    int total = 0;
    for (int second = 0; second < SECONDS; second++) {
        budget_advance(&budget, (int64_t)(second + 1) * 1000);
        for (int cost; (cost = claim(&budget, second, CLAIM_URGENT, 2));)
            total += cost;
        assert_in_range(total, BUDGET_BURST, BUDGET_BURST + 12 * (second / 60 + 1));
    }
    assert_true(total >= 11 * SECONDS / 60);
    budget_free(&budget);
}

TEST(the_reserve_comes_back_while_nothing_is_asked)
{
    struct budget budget;
    budget_init(&budget, 12, 6);
    while (claim(&budget, 0, CLAIM_URGENT, 1))
        continue;
    assert_int_equal(budget.reserve, 0);
    for (int second = 1; second < 300; second++)
        budget_advance(&budget, (int64_t)(second + 1) * 1000);
    assert_true(budget.reserve >= 12);
    budget_free(&budget);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greedy_sampling_neither_exceeds_the_allowance_nor_stalls_the_list),
        cmocka_unit_test(an_impatient_user_gets_one_burst_and_then_the_allowance),
        cmocka_unit_test(the_reserve_comes_back_while_nothing_is_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
