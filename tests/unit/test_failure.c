#include "judge/failure/failure.h"
#include "judge/failure/forms.h"
#include "testing.h"
#include "util/pattern.h"
#include "util/str.h"
#include "util/units.h"

#define TRACEBACK "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n"
#define STEPS "step 1 loss 3\nstep 2 loss 2\nstep 3 loss 1\nstep 4 loss 1\nstep 5 loss 1\n"
#define STOPPED(why) "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-11-04T18:00:12 " why " ***\n"

static struct cause *cause_of(const struct job *job, double mem_pct, const char *script, const char *log)
{
    struct config config;
    struct log_excerpt excerpt = {0};
    config_init(&config);
    excerpt_file_set(&excerpt.out, "out", log, strlen(log));
    struct cause *cause =
        failure_cause(job, &(struct efficiency){.mem_pct = mem_pct}, script, &excerpt, &config);
    log_excerpt_free(&excerpt);
    config_free(&config);
    return cause;
}

TEST(every_form_is_a_valid_pattern)
{
    for (size_t i = 0; i < form_count; i++)
        if (pattern_groups(forms[i].pattern) < 0)
            fail_msg("%s", forms[i].pattern);
}

TEST(the_record_and_the_script_join_the_log)
{
    static const struct {
        enum job_state state;
        int16_t code, signal;
        double mem_pct;
        const char *script, *log, *brief;
    } cases[] = {
        {STATE_FAILED, 139, 0, 0, NULL, "", "segfault"},
        {STATE_FAILED, 11, 0, 0, NULL, "", "segfault"},
        {STATE_FAILED, 0, 53, 0, NULL, "", "cannot open its log"},
        {STATE_FAILED, 1, 0, 0, NULL, STEPS, "-"},
        {STATE_FAILED, 9, 0, 98, NULL, "a.sh: line 3: 77 Killed    ./a\n", "out of memory"},
        {STATE_FAILED, 9, 0, 10, NULL, "a.sh: line 3: 77 Killed    ./a\n", "killed"},
        {STATE_NODE_FAIL, 0, 0, 0, NULL, TRACEBACK "KeyError: 1\n", "node failed"},
        {STATE_TIMEOUT, 0, 0, 0, NULL, STOPPED("DUE TO TIME LIMIT") TRACEBACK "KeyError: 1\n",
         "hit time limit"},
        {STATE_COMPLETED, 0, 0, 0, NULL, TRACEBACK "KeyError: 1\ndone\nJob ID: 7\nCores: 4\n", "KeyError: 1"},
        {STATE_COMPLETED, 0, 0, 0, NULL, TRACEBACK "KeyError: 1\n" STEPS, "-"},
        {STATE_COMPLETED, 0, 0, 0, "#!/bin/sh\nfoo\n./model >out\n", "slurm_script: 2: foo: not found\n",
         "-"},
        {STATE_RUNNING, 0, 0, 0, NULL, TRACEBACK "KeyError: 1\n" STOPPED("DUE TO JOB REQUEUE"), "-"},
        {STATE_FAILED, 1, 0, 0, "#!/bin/sh\n./a\n", "RuntimeError: Found no NVIDIA driver\n",
         "no GPU asked for"},
        {STATE_FAILED, 1, 0, 0, "#!/bin/sh\n#SBATCH -G1\napptainer run a.sif\n",
         "RuntimeError: Found no NVIDIA driver\n", "container has no GPU"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job job = {.state = cases[i].state,
                          .exit_code = cases[i].code,
                          .exit_signal = cases[i].signal,
                          .accounted = true};
        struct cause *cause = cause_of(&job, cases[i].mem_pct, cases[i].script, cases[i].log);
        assert_string_equal(cause ? cause->brief : "-", cases[i].brief);
        cause_free(cause);
    }
}

TEST(tasks_that_differ_only_in_a_path_or_a_number_are_one_group)
{
    struct cause *a = cause_of(NULL, 0, NULL, TRACEBACK "KeyError: 'a1'\n");
    struct cause *b = cause_of(NULL, 0, NULL, TRACEBACK "KeyError: 'b22'\n");
    struct cause *c = cause_of(NULL, 0, NULL, TRACEBACK "ValueError: 3\n");
    assert_true(cause_same_group(a, b));
    assert_false(cause_same_group(a, c));
    cause_free(a);
    cause_free(b);
    cause_free(c);
}

static void read_data(struct buf *text, const char *name, const char *ending)
{
    char *path = xasprintf("%s/tests/data/failures/%s%s", str_or(getenv("SJTOP_SRCDIR"), "."), name, ending);
    assert_int_equal(buf_read_file(text, path, MIB), 0);
    free(path);
}

TEST(the_logs_of_real_programs_give_their_causes)
{
    struct buf table = {0};
    struct strings rows = {0};
    read_data(&table, "cases", ".tsv");
    strings_split(&rows, table.data, "\n");
    assert_true(rows.len > 20);
    for (size_t i = 1; i < rows.len; i++) {
        struct strings cells = {0};
        struct buf log = {0};
        strings_split(&cells, rows.at[i], "\t");
        read_data(&log, cells.at[0], ".out");
        struct cause *cause = cause_of(NULL, 0, NULL, buf_str(&log));
        if (!str_eq(cause ? cause_code_name(cause->code) : "-", cells.at[2]) ||
            (cause && !strstr(cause->brief, cells.at[3])))
            fail_msg("%s: %s", cells.at[0], cause ? cause->brief : "no cause");
        cause_free(cause);
        buf_free(&log);
        strings_free(&cells);
    }
    strings_free(&rows);
    buf_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_is_a_valid_pattern),
        cmocka_unit_test(the_record_and_the_script_join_the_log),
        cmocka_unit_test(tasks_that_differ_only_in_a_path_or_a_number_are_one_group),
        cmocka_unit_test(the_logs_of_real_programs_give_their_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
