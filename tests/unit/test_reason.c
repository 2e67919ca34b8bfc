#include "judge/waiting/reason.h"
#include "testing.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/vec.h"

/* reasons.txt has every name that a release from 20.11 to 26.05 prints. */
TEST(every_reason_is_explained)
{
    struct buf text = {0};
    char *path = xasprintf("%s/tests/data/reasons.txt", str_or(getenv("SJTOP_SRCDIR"), "."));
    assert_int_equal(buf_read_file(&text, path, MIB), 0);
    struct strings names = {0};
    strings_split(&names, text.data, "\n");
    assert_true(names.len >= 220);
    VEC_EACH (name, &names) {
        struct reason reason = reason_parse(*name);
        if (reason.family == REASON_UNKNOWN || strlen(reason.meaning) < 30 ||
            strlen(reason_brief(*name).text) > 22)
            fail_msg("%s", *name);
    }
    strings_free(&names);
    buf_free(&text);
    free(path);
}

TEST(limits_are_told_apart)
{
    static const char *const cases[][3] = {
        {"QOSMaxGRESPerUser", "MaxTRESPU", "gres/"},
        {"AssocGrpCPURunMinutesLimit", "GrpTRESRunMins", "cpu"},
        {"QOSGrpMemoryMinutes", "GrpTRESMins", "mem"},
        {"AssocMaxMemPerNode", "MaxTRESPN", "mem"},
        {"QOSMaxNodePerJobLimit", "MaxTRESPJ", "node"},
        {"MaxBBRunMinsPerAccount", "MaxTRESRunMinsPA", "bb/"},
        {"QOSMinCpuNotSatisfied", "MinTRESPJ", "cpu"},
        {"AssocMaxJobsLimit", "MaxJobs", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reason reason = reason_parse(cases[i][0]);
        assert_string_equal(reason.key, cases[i][1]);
        assert_true(str_eq(reason.tres, cases[i][2]));
        assert_int_equal(reason.of_qos, !str_starts(cases[i][0], "Assoc"));
    }
    assert_int_equal(reason_parse("MaxMemPerLimit").family, REASON_MISFIT);
}

TEST(free_text_and_unknown_names)
{
    assert_string_equal(reason_parse("ReqNodeNotAvail, UnavailableNodes:n[1-2]").name, "ReqNodeNotAvail");
    assert_string_equal(reason_brief("ReqNodeNotAvail, Reserved for maintenance").text, "maintenance ahead");
    assert_int_equal(reason_parse("launch_failed_requeued_held").family, REASON_HOLD);
    assert_int_equal(reason_parse("Nodes required for job are DOWN, DRAINED or reserved").family,
                     REASON_NODES);
    assert_int_equal(reason_parse("Reservation r1 was deleted").outlook, OUTLOOK_NEEDS_ACTION);
    assert_string_equal(reason_parse("Job's_QOS_not_permitted_to_use_this_partition_(a_allows_b_not_c)").name,
                        "QOSNotAllowed");
    assert_string_equal(reason_parse("Job's account not known, so it can't use this partition").name,
                        "AccountNotAllowed");
    struct reason reason = reason_parse("No suitable topology unit found for segment");
    assert_string_equal(reason.name, "Resources");
    assert_true(reason.of_topology && reason.outlook == OUTLOOK_WILL_START);
    assert_false(reason_parse("Resources").of_topology);
    assert_int_equal(reason_parse("QOSMoonPhase").outlook, OUTLOOK_UNKNOWN);
    assert_string_equal(reason_brief("MoonPhase").text, "MoonPhase");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reason_is_explained),
        cmocka_unit_test(limits_are_told_apart),
        cmocka_unit_test(free_text_and_unknown_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
