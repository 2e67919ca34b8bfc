#include "testing.h"

#include "judge/resubmit/dependencies.h"
#include "script/positional.h"

TEST(counts_only_the_scripts_own_arguments)
{
    static const struct {
        const char *script;
        size_t highest, needed;
        bool takes_any;
    } cases[] = {
        {"#!/bin/sh\nrun \"$1\" ${2}\n", 2, 2, false},
        {"#!/bin/sh\nrun $1 ${2:-10} $3\n", 3, 1, false},
        {"#!/bin/sh\nrun $1\nif [ -n \"$2\" ]; then more $2; fi\n", 2, 1, false},
        {"#!/bin/sh\n# it's $3\nawk '{print $2}' $1 \\$4\n", 1, 1, false},
        {"#!/bin/sh\nx=\"$(awk '{print $2}' in)\"; echo \"it's $1\"\n", 1, 1, false},
        {"#!/bin/bash\nlog() {\n  echo ${1} $2 \"$@\"\n}\nlog a b\nrun $1\n", 1, 1, false},
        {"#!/bin/sh\nperl <<'END'\nprint $2;\nEND\nrun $1\n", 1, 1, false},
        {"#!/bin/sh\nset -eu\nfirst=$1; shift\n", 1, 1, true},
        {"#!/bin/sh\nset -- $1\nrun $2\n", 0, 0, true},
        {"#!/usr/bin/perl\nprint $2;\n", 0, 0, true},
        {"#!/bin/sh\necho '$", 0, 0, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct positional_use use = positional_use_of(cases[i].script);
        assert_int_equal(use.highest, cases[i].highest);
        assert_int_equal(use.needed, cases[i].needed);
        assert_int_equal(use.takes_any, cases[i].takes_any);
    }
}

/* Task 0 of array 7 runs again as job 9; task 1 has failed too, and task 2 has completed. */
static void assert_repointed(const char *list, bool remembered, enum repointing expected, const char *result)
{
    struct jobs jobs = {0};
    struct task_table tasks = {0};
    static const char *const ids[] = {"7_0", "7_1", "7_2"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        jobs_add(&jobs, job_new(ids[i]));
        jobs.at[i]->state = i < 2 ? STATE_FAILED : STATE_COMPLETED;
        task_table_add_run(&tasks, jobs.at[i], remembered);
    }
    task_table_mark_reruns(&tasks, "0%4");
    char *out;
    assert_int_equal(dependencies_repoint(list, &tasks, &jobs, "9", &out), expected);
    if (result)
        assert_string_equal(out, result);
    free(out);
    VEC_FREE(&tasks);
    jobs_free(&jobs);
}

TEST(a_dependant_waits_for_every_task_that_it_waited_for)
{
    assert_repointed("afterok:7_*(failed)", true, REPOINT_POSSIBLE, "afterok:9:7_1");
    assert_repointed("afterok:7_0(failed),afterok:7_1(failed)", true, REPOINT_POSSIBLE,
                     "afterok:9_0,afterok:7_1");
    assert_repointed("afterok:7_1(failed)", true, REPOINT_NEEDLESS, NULL);
    assert_repointed("afterany:7_*(unfulfilled)", true, REPOINT_NEEDLESS, NULL);
    assert_repointed("afterok:7_*(failed)", false, REPOINT_IMPOSSIBLE, NULL);
    assert_repointed("afterok:7_0(failed),afterok:5(failed)", true, REPOINT_IMPOSSIBLE, NULL);
    assert_repointed("afterok:7_*(failed)?afterany:5(unfulfilled)", true, REPOINT_IMPOSSIBLE, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_only_the_scripts_own_arguments),
        cmocka_unit_test(a_dependant_waits_for_every_task_that_it_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
