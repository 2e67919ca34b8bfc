/* Job ids, host lists and the names of logs. */
#include "model/hostlist.h"
#include "model/log_name.h"
#include "testing.h"
#include "util/intern.h"
#include "util/units.h"

TEST(a_job_is_found_in_what_users_type)
{
    static const char *const cases[][2] = {
        {"123", "123"},
        {"123_4", "123_4"},
        {"123+1", "123+1"},
        {"123.batch", "123"},
        {"123_*", "123"},
        {"slurm-123.out", "123"},
        {"run2/slurm-123_4.out", "123_4"},
        {"relax2-48211.err", "48211"},
        {"out_48211_7.log", "48211_7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_own_string(job_id_from_argument(cases[i][0]), cases[i][1]);
    const char *const wrong[] = {"", "0", "abc", "12x", "123_", "99999999999", "notes.txt"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_null(job_id_from_argument(wrong[i]));
}

TEST(a_range_counts_and_selects_its_tasks)
{
    assert_int_equal(job_id_count("7_[1-9:2,20,30-31%4]"), 8);
    assert_int_equal(job_id_count("7_3"), 1);
    assert_own_string(job_id_plain("7_[1-5:2,20,30-31%4]"), "7_[1,3,5,20,30-31]");
    assert_true(job_id_selects("7", "7_3") && job_id_selects("7_5", "7_[1-9:2%4]") &&
                job_id_selects("7", "7+1"));
    assert_false(job_id_selects("7_4", "7_[1-9:2%4]") || job_id_selects("7_3", "7_30") ||
                 job_id_selects("7+0", "7_0"));
}

TEST(a_range_that_is_asked_for_selects_only_its_tasks)
{
    static const char *const yes[][2] = {{"7_[1-3]", "7_3"},
                                         {"7_[1,9]", "7_9"},
                                         {"7_[1-3]", "7_[3-20%1]"},
                                         {"7_[0-100:6]", "7_[5-100:7]"},
                                         {"7_[0-4000000000:2]", "7_[3999999999-4000000000]"}};
    static const char *const no[][2] = {{"7_[1-3]", "7_4"},
                                        {"7_[1-3]", "7_[4-20%1]"},
                                        {"7_[1-3]", "7"},
                                        {"7_[1-3]", "7+1"},
                                        {"7_[0-4000000000:2]", "7_[1-4000000000:2]"},
                                        {"7_[1-3]", "8_2"}};
    for (size_t i = 0; i < COUNT_OF(yes); i++)
        assert_true(job_id_selects(yes[i][0], yes[i][1]));
    for (size_t i = 0; i < COUNT_OF(no); i++)
        assert_false(job_id_selects(no[i][0], no[i][1]));
    struct strings ids = {0};
    job_id_list_split("5,,7_[1-3,9:2%4],8", &ids);
    assert_int_equal(ids.len, 3);
    assert_true(job_id_without_commas("7_[1-3,9-13:2%4]", &ids));
    assert_string_equal(ids.at[3], "7_[1-3]");
    assert_string_equal(ids.at[4], "7_[9-13:2]");
    assert_false(job_id_without_commas("7_[3-1]", &ids));
    strings_free(&ids);
}

TEST(a_sluid_is_found_and_is_no_job_id)
{
    assert_string_equal(sluid_format(UINT64_MAX - 32).text, "sFZZZZZZZZZZYZ");
    assert_string_equal(sluid_in_argument("logs/runs-s8FXJ12345F900.out"), "s8FXJ12345F900.out");
    assert_null(sluid_in_argument("slurm-123.out"));
    assert_null(sluid_in_argument("s8FXJ12345F900/slurm-123.out"));
    assert_null(job_id_from_argument("s8FXJ12345F900.out"));
    assert_own_string(job_id_from_argument("77-s8FXJ12345F900.out"), "77");
    assert_own_string(log_name_expand("%S.out", &(struct log_values){.sluid = "s8FXJ12345F900"}, NULL),
                      "s8FXJ12345F900.out");
}

static char *refolded(const char *list, size_t count)
{
    struct strings names = {0};
    struct buf folded = {0};
    assert_true(hostlist_expand(list, &names));
    assert_int_equal(names.len, count);
    hostlist_fold(&names, &folded);
    strings_free(&names);
    return buf_take(&folded);
}

TEST(host_lists_expand_and_fold)
{
    assert_own_string(refolded("cn[08-11,20],login", 6), "cn[08-11,20],login");
    assert_own_string(refolded("n9,n10,n12", 3), "n[9-10,12]");
    assert_own_string(refolded("r[1-2]g[1-2]", 4), "r1g[1-2],r2g[1-2]");
    assert_own_string(refolded("n[1-2]-ib", 2), "n1-ib,n2-ib");
    const char *const wrong[] = {"n[1-", "n[3-1]", "n[a]", "n[1-999999999]"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct strings names = {0};
        assert_false(hostlist_expand(wrong[i], &names));
        strings_free(&names);
    }
}

TEST(every_file_name_pattern_expands)
{
    const struct log_values task = {130, 128, 12, 0, "fit", "ana", "cn1", NULL};
    static const char *const cases[][2] = {
        {"%A_%a-%j-%J", "128_12-130-130"}, {"%N.%n.%s.%t", "cn1.0.batch.0"},
        {"%u/%x%%%b", "ana/fit%2"},        {"%5a-%99j-%4x", "00012-0000000130-fit"},
        {"a\\%j\\\\b", "a%j\\b"},          {"%q%", "%q%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool complete = false;
        assert_own_string(log_name_expand(cases[i][0], &task, &complete), cases[i][1]);
        assert_true(complete);
    }
    bool complete = true;
    assert_own_string(log_name_expand("%A_%a", &(struct log_values){.job_id = 5}, NULL), "5_4294967294");
    assert_own_string(log_name_expand("%3j/%x", &(struct log_values){0}, &complete), "%3j/%x");
    assert_false(complete);
}

TEST(a_log_lies_in_the_directory_of_its_job)
{
    struct job *job = job_new("128_3");
    job->detail = xcalloc(1, sizeof *job->detail);
    job->detail->work_dir = xstrdup("/data/100%j");
    assert_own_string(log_path_of(job, true, NULL), "/data/100%j/slurm-128_3.out");
    job->detail->std_err = xstrdup("/logs/%N.err");
    intern_set(&job->nodes, "cn[4-5]");
    assert_own_string(log_path_of(job, true, NULL), "/logs/cn4.err");
    job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_found_in_what_users_type),
        cmocka_unit_test(a_range_counts_and_selects_its_tasks),
        cmocka_unit_test(a_range_that_is_asked_for_selects_only_its_tasks),
        cmocka_unit_test(a_sluid_is_found_and_is_no_job_id),
        cmocka_unit_test(host_lists_expand_and_fold),
        cmocka_unit_test(every_file_name_pattern_expands),
        cmocka_unit_test(a_log_lies_in_the_directory_of_its_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
