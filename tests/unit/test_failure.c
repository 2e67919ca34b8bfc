#include "judge/failure/failure.h"
#include "judge/failure/forms.h"
#include "judge/log_words.h"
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

/* The first form from FROM on that matches TEXT, or NULL. */
static const struct form *form_of(struct patterns *set, const char *text, size_t from)
{
    patterns_aim(set, text);
    VEC_EACH (index, &set->likely)
        if (set->branches.at[*index].pattern >= from && patterns_match(set, *index, NULL))
            return &forms[set->branches.at[*index].pattern];
    return NULL;
}

static const char *fault_of(struct patterns *set, const struct form *form)
{
    if (pattern_groups(form->pattern) < 0)
        return "is no pattern";
    if (form_of(set, log_past_prefix(form->example), 0) != form)
        return "is not the first to match its example";
    const struct form *next = form_of(set, form->example, (size_t)(form - forms) + 1);
    if (next && next->role == form->role && next->problem == form->problem && !strstr(form->pattern, "(()"))
        return "is covered by a later form";
    bool is_silent = form->role == ROLE_HARMLESS;
    if (is_silent && !next)
        return "excuses a line that no form suspects";
    struct job job = {.state = form->role == ROLE_STOP || is_silent ? STATE_UNKNOWN : STATE_FAILED};
    struct cause *cause = cause_of(&job, 0, NULL, form->example);
    bool is_right =
        is_silent || !form->problem ? !cause : cause && cause->code == problems[form->problem].code;
    cause_free(cause);
    return is_right ? NULL : "gives another cause";
}

TEST(each_form_is_needed_and_gives_its_cause_for_its_example)
{
    static struct patterns set;
    int faults = 0;
    while (set.len < form_count)
        patterns_add(&set, forms[set.len].pattern);
    for (const struct form *form = forms; form < forms + form_count; form++) {
        const char *fault = fault_of(&set, form);
        if (fault)
            print_error("%s: %s\n", form->example, fault);
        faults += fault != NULL;
    }
    patterns_free(&set);
    assert_int_equal(faults, 0);
}

#define SHELL "/var/spool/slurmd/job7/slurm_script: "
#define NO_CONDA "CondaError: Run 'conda init' before 'conda activate'\n"
#define OPTIONS "  -a one\n  -b two\n  -c three\n  -d four\n  --end five\n"

TEST(the_right_line_is_blamed)
{
    static const struct {
        enum job_state state;
        const char *script, *log, *brief;
    } cases[] = {
        {STATE_UNKNOWN, NULL, "Usage: a N\n" STEPS, "-"},
        {STATE_UNKNOWN, NULL, "Usage: 45%\n", "-"},
        {STATE_UNKNOWN, NULL, "SYNOPSIS\nIt masks repeats.\nIn any file.\nOf any size.\n" OPTIONS,
         "wrong arguments"},
        {STATE_UNKNOWN, NULL, "Usage: a N\n" OPTIONS STEPS, "-"},
        {STATE_UNKNOWN, NULL, "Usage: a N\nError: no such option\nlayers 1,2\nlayers 3,4\n",
         "no such option"},
        {STATE_UNKNOWN, NULL, "bad grid\nsrun: error: n1: task 0: Exited with exit code 2\n", "exit code 2"},
        {STATE_UNKNOWN, NULL, "bad grid\nsrun: error: n1: task 0: Exited with exit code 2\n" STEPS, "-"},
        {STATE_UNKNOWN, NULL, "download failed\n" STEPS, "-"},
        {STATE_UNKNOWN, NULL, "12 passed, 0 failed\n", "-"},
        {STATE_UNKNOWN, NULL, "No tests failed\n", "-"},
        {STATE_UNKNOWN, NULL, "Directory out already exists\n", "-"},
        {STATE_UNKNOWN, NULL, "out already exists, skipping. Use --force to redo it\n", "-"},
        {STATE_UNKNOWN, NULL, "a.c:1:1: error: no x\n" SHELL "line 4: ./a: No such file or directory\n",
         "a.c:1:1: error: no x"},
        {STATE_UNKNOWN, NULL, NO_CONDA TRACEBACK "KeyError: 1\n", "KeyError: 1"},
        {STATE_UNKNOWN, NULL, NO_CONDA TRACEBACK "ModuleNotFoundError: No module named 'h5py'\n",
         "conda not set up"},
        {STATE_UNKNOWN, NULL,
         NO_CONDA "  File \"a.py\", line 1\n    f\"{x}\"\n         ^\nSyntaxError: invalid syntax\n",
         "conda not set up"},
        {STATE_UNKNOWN, NULL, STOPPED("DUE TO TIME LIMIT") STEPS STEPS TRACEBACK "KeyError: 1\n",
         "KeyError: 1"},
        {STATE_CANCELLED, NULL, STOPPED("") "slurmstepd: error: Detected 2 oom_kill events\n",
         "out of memory"},
        {STATE_FAILED, "#!/bin/sh\na \\ \n b\n", SHELL "line 3: b: command not found\n",
         "broken line continuation"},
        {STATE_FAILED, "#!/bin/sh\na \\\n# -x \\\n b\n", SHELL "line 4: b: command not found\n",
         "broken line continuation"},
        {STATE_FAILED, "#!/bin/sh\na \\\n -x\nb\n", SHELL "line 4: b: command not found\n", "no command 'b'"},
        {STATE_FAILED, NULL, TRACEBACK "KeyError: 1\n" STEPS STEPS STEPS STEPS STEPS STEPS STEPS,
         "KeyError: 1"},
        {STATE_FAILED, NULL, SHELL "línea 6: bwa: orden no encontrada\n", "no command 'bwa'"},
        {STATE_FAILED, NULL, SHELL "ligne 6: bwa\xC2\xA0: commande introuvable\n", "no command 'bwa'"},
        {STATE_FAILED, NULL, SHELL "Zeile 6: 51 Speicherzugriffsfehler  (Speicherabzug geschrieben) ./a\n",
         "segfault"},
        {STATE_FAILED, NULL, "OSError: [Errno 122] Se ha excedido la cuota de disco\n", "over disk quota"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cause *cause =
            cause_of(&(struct job){.state = cases[i].state}, 0, cases[i].script, cases[i].log);
        if (!str_eq(cause ? cause->brief : "-", cases[i].brief))
            fail_msg("%s: %s", cases[i].log, cause ? cause->brief : "-");
        cause_free(cause);
    }
}

TEST(a_job_that_exits_with_no_error_has_its_last_lines_quoted)
{
    struct cause *cause = cause_of(
        &(struct job){.state = STATE_FAILED, .exit_code = 3}, 0, NULL,
        STEPS
        "the grid is empty\nsrun: error: n1: task 0: Exited with exit code 3\n=====\nJob ID: 7\nCores: 4\n");
    assert_string_equal(cause_main_evidence(cause)->text, "the grid is empty");
    assert_int_equal(cause->evidence.len, 3);
    assert_string_equal(cause->remedy, "");
    cause_free(cause);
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
        {STATE_FAILED, 1, 0, 0, NULL, STEPS, "exit code 1"},
        {STATE_FAILED, 1, 0, 0, NULL, NO_CONDA STEPS, "exit code 1"},
        {STATE_FAILED, 1, 0, 0, NULL, NO_CONDA, "conda not set up"},
        {STATE_COMPLETED, 0, 0, 0, NULL, NO_CONDA "42\n", "-"},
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
        cmocka_unit_test(each_form_is_needed_and_gives_its_cause_for_its_example),
        cmocka_unit_test(the_right_line_is_blamed),
        cmocka_unit_test(a_job_that_exits_with_no_error_has_its_last_lines_quoted),
        cmocka_unit_test(the_record_and_the_script_join_the_log),
        cmocka_unit_test(tasks_that_differ_only_in_a_path_or_a_number_are_one_group),
        cmocka_unit_test(the_logs_of_real_programs_give_their_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
