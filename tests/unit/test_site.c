#include "judge/limits/capacity.h"
#include "judge/limits/job_limits.h"
#include "site_fixture.h"
#include "testing.h"
#include "util/units.h"

TEST(nodes_are_read_with_their_gpus_and_reasons)
{
    struct site site;
    site_fixture(&site);
    const struct node *node = site_node(&site, "g1");
    assert_int_equal(node_free_cpus(node), 26);
    assert_int_equal(node_free_mem(node), 60000 * MIB);
    assert_int_equal(node_free_gpus(node, "a100"), 1);
    assert_int_equal(node_gpus(node, NULL), 3);
    assert_string_equal(node->os, "Linux 5.14 #1 SMP");
    assert_int_equal(lround(node->load * 100), 305);
    node = site_node(&site, "g2");
    assert_string_equal(node->reason, "DIMM State=bad [2]");
    assert_int_equal(node->reason_at, 1700000000);
    assert_true(isnan(node->load));
    assert_int_equal(node_gpus(node, NULL), 4);
    assert_int_equal(node_free_gpus(node, NULL), 0);
    site_free(&site);
}

TEST(states_of_every_release)
{
    static const struct {
        const char *state;
        int32_t used;
        enum node_use use;
    } cases[] = {
        {"IDLE", 0, USE_IDLE},
        {"ALLOCATED+COMPLETING", 8, USE_FULL},
        {"IDLE+PLANNED", 0, USE_PLANNED},
        {"MIXED+DRAIN", 2, USE_DRAINING},
        {"DOWN*+DRAIN", 0, USE_DOWN},
        {"IDLE*", 0, USE_DOWN},
        {"IDLE+POWER", 0, USE_ASLEEP},
        {"IDLE+CLOUD+POWERED_DOWN+NOT_RESPONDING", 0, USE_ASLEEP},
        {"MIXED+NOT_RESPONDING+POWERING_UP", 2, USE_MIXED},
        {"IDLE+MAINTENANCE+RESERVED", 0, USE_RESERVED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct node node = {.cpus = 8, .cpus_used = cases[i].used};
        node_set_state(&node, cases[i].state);
        assert_string_equal(node_use_name(node.use), node_use_name(cases[i].use));
        node_clear(&node);
    }
}

TEST(a_used_node_is_not_free_where_jobs_get_whole_ones)
{
    struct site site;
    site_fixture(&site);
    struct capacity capacity;
    capacity_of(&capacity, &site, site_partition(&site, NULL));
    assert_int_equal(capacity.free_cpus, 26);
    capacity_free(&capacity);
    capacity_of(&capacity, &site, site_partition(&site, "short"));
    assert_int_equal(capacity.free_cpus, 0);
    capacity_free(&capacity);
    site_free(&site);
}

TEST(a_user_listed_by_number_has_their_own_use)
{
    struct site site;
    site_fixture(&site);
    struct job_limits job_limits = {0};
    job_limits_collect(&job_limits, &site, site_partition(&site, "short"),
                       &(struct resource_request){.user = "ada", .nodes = 1});
    assert_int_equal(job_limits.len, 4);
    assert_own_string(job_limit_describe(&job_limits.at[1]),
                      "QOS tests of partition short allows you 3 running jobs and you use 2.");
    assert_true(job_limits.at[2].overridden); /* the QOS's limit on a job's CPUs replaces the association's */
    VEC_FREE(&job_limits);
    site_free(&site);
}

TEST(a_gpu_with_a_share_taken_is_not_free)
{
    static const struct {
        const char *used;
        int64_t a100, v100;
    } cases[] = {
        {"gpu:a100:0(IDX:N/A),gpu:v100:0(IDX:N/A),shard:a100:0(0/4,0/4),shard:v100:0(0/4)", 2, 1},
        {"gpu:a100:0(IDX:N/A),shard:a100:2(1/4,1/4),shard:v100:0(0/4)", 0, 1},
        {"gpu:a100:1(IDX:0),shard:a100:0(-/4,0/4),shard:v100:3(3/4)", 1, 0},
        {"gpu:a100:0(IDX:N/A),shard:(null):1(IDX:0)", 1, 1},
        {"gpu:a100:0(IDX:N/A),shard:5", 0, 1},
        {"mps:v100:30(30/100)", 2, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct node node = {.use = USE_MIXED};
        node_set_gres(&node, "gpu:a100:2(S:0),gpu:v100:1,shard:12", cases[i].used);
        assert_int_equal(node_free_gpus(&node, "a100"), cases[i].a100);
        assert_int_equal(node_free_gpus(&node, "v100"), cases[i].v100);
        node_clear(&node);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_with_a_share_taken_is_not_free),
        cmocka_unit_test(nodes_are_read_with_their_gpus_and_reasons),
        cmocka_unit_test(states_of_every_release),
        cmocka_unit_test(a_used_node_is_not_free_where_jobs_get_whole_ones),
        cmocka_unit_test(a_user_listed_by_number_has_their_own_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
