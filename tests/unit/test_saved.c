/* Saved sacct output, as users paste it. */
#include "accounting.h"
#include <time.h>

static void assert_is_the_job(const char *name)
{
    assert_int_equal(sitting.store.len, 1);
    assert_string_equal(job_at(0)->name, name);
    assert_int_equal(job_at(0)->state, STATE_COMPLETED);
    assert_near(figures_at(0)->cpu_pct, 75);
    assert_int_equal(figures_at(0)->mem_used_bytes, 3 * GIB);
}

#define TITLES "JobID|JobName|State|NCPUS|Elapsed|TotalCPU|MaxRSS\n"
#define JOB "90|fit|COMPLETED|2|00:10:00|15:00.000|\n"
#define STEP "90.0|a|COMPLETED|2|00:10:00|15:00.000|3G\n"
#define FIXED_TOP \
    "JobID           JobName      State      NCPUS    Elapsed   TotalCPU     MaxRSS \n" \
    "------------ ---------- ---------- ---------- ---------- ---------- ---------- \n"
#define FIXED_STEP "90.0                  a  COMPLETED          2   00:10:00  15:00.000         3G \n"

TEST(every_layout_gives_the_same_job)
{
    static const char *const inputs[] = {
        TITLES JOB STEP,
        TITLES STEP JOB,
        "\xEF\xBB\xBF" TITLES "\n" JOB "\n\n" STEP "\n",
        "Hello,\nsee JobID 90 below:\n[me@login ~]$ sacct -P -o JobName,JobID,State\n```\n" TITLES JOB STEP
        "```\n[me@login ~]$ \n",
        FIXED_TOP
        "90\u00a0\u00a0                fit  COMPLETED          2   00:10:00  15:00.000\n" FIXED_STEP,
        "> " TITLES "> " JOB "> " STEP,
        TITLES JOB TITLES STEP,
        TITLES JOB STEP STEP,
        TITLES JOB JOB STEP,
        TITLES JOB STEP JOB STEP,
        TITLES JOB STEP TITLES JOB STEP,
        TITLES "90|fit|RUNNING|2|00:04:00|00:00:00|\n90.0|a|RUNNING|2|00:04:00|00:00:00|\n" TITLES JOB STEP,
        "JobID|JobName|State|NCPUS\n90|fit|COMPLETED|2\n90.0|a|COMPLETED|2\n\nJobID|Elapsed|TotalCPU\n90|00:"
        "10:00|15:00.000\n"
        "90.0|00:10:00|15:00.000\n\nJobID|MaxRSS\n90.0|3G\n",
        FIXED_TOP "90\t\t    fit  COMPLETED\t    2   00:10:00  15:00.000\n" FIXED_STEP,
        "JobID\t\tJobName      State      NCPUS    Elapsed   TotalCPU     MaxRSS \n"
        "------------ ---------- ---------- ---------- ---------- ---------- ---------- \n"
        "90                  fit  COMPLETED          2   00:10:00  15:00.000\n" FIXED_STEP,
        "maxrss|JOBNAME|state|AllocCPUs|elapsed|totalcpu|Flags|jobid|\r\n|fit|COMPLETED|2|00:10:00|15:00.000|"
        "x|90|\r\n3G|a|COMPLETED|2|00:10:00|15:00.000||90.0|",
        "JobID::JobName::State::NCPUS::Elapsed::TotalCPU::MaxRSS\r90::fit::COMPLETED::2::00:10:00::15:00.000:"
        ":\r90.0::a::COMPLETED::2::00:10:00::15:00.000::3G\r",
        "Job ID\tJob "
        "Name\tState\tNCPUS\tElapsed\tTotalCPU\tMaxRSS\n90\tfit\tCOMPLETED\t2\t0:10:00\t15:00.0\n90."
        "0\ta\tCOMPLETED\t2\t0:10:00\t15:00.0\t3G\n",
        "sep=;\nMy "
        "jobs;;\n;\"JobID\";\"JobName\";\"State\";\"NCPUS\";\"Elapsed\";\"TotalCPU\";\"MaxRSS\"\n;\"90\";"
        "\"fit\";\"COMPLETED\";\"2\";\"00:10:00\";\"15:00.000\";\"\"\n"
        ";;;;;;;\n;90;a;COMPLETED;2;00:10:00;15:00.000;3G\n",
        "JobID,JobName,State,AllocTRES,ReqTRES,Elapsed,TotalCPU,NodeList,MaxRSS\n90,fit,COMPLETED,billing=2,"
        "cpu=2,mem=4G,node=2,cpu=2,node=1,00:10:00,15:00.000,n[1,3],\n"
        "90.0,a,COMPLETED,\"cpu=2,node=1\",,00:10:00,15:00.000,n1,3G\n",
        "| JobID | JobName | State | NCPUS | Elapsed | TotalCPU | MaxRSS |\n|---|---|---|---|---|---|---|\n| "
        "90 | fit | COMPLETED | 2 | 00:10:00 | 15:00.000 | |\n"
        "| 90.0 | a | COMPLETED | 2 | 00:10:00 | 15:00.000 | 3G |\n",
        FIXED_TOP "90                  fit  COMPLETED          2   00:10:00  15:00.000\n" FIXED_STEP,
        "JobID  JobName  State      NCPUS  Elapsed   TotalCPU   MaxRSS\n90     fit      COMPLETED  2      "
        "00:10:00  15:00.000\n"
        "90.0   a        COMPLETED  2      00:10:00  15:00.000  3G\n",
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        given(inputs[i]);
        assert_is_the_job("fit");
        assert_int_equal(sitting.outcome.remarks.len, 0);
    }
}

TEST(names_may_hold_anything)
{
    static const char *const names[] = {"a|b",        "a | b|c", "|",     "\"quoted",
                                        "two\nlines", "a|\n\nb", "JobID", "模拟"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *text = xasprintf(TITLES "90|%s|COMPLETED|2|00:10:00|15:00.000|\n" STEP, names[i]);
        given(text);
        assert_is_the_job(names[i]);
        free(text);
    }
    given("JobID,JobName,State,NCPUS,Elapsed,TotalCPU,MaxRSS\n90,\"a,\"\"b\"\"\nc\",COMPLETED,2,00:10:00,15:"
          "00.000,\n90.0,a,COMPLETED,2,00:10:00,15:00.000,3G\n");
    assert_is_the_job("a,\"b\"\nc");
    given("JobID|JobName|State|NCPUS|Elapsed|SubmitLine|TotalCPU|MaxRSS\n"
          "90|a|b|COMPLETED|2|00:10:00|sbatch -J a|b --wrap c | "
          "d|15:00.000|\n90.0|a|COMPLETED|2|00:10:00||15:00.000|3G\n");
    assert_is_the_job("a|b");
    /* As in Slurm 24.11's --format=ALL, where only a time lies between two fields of free text. */
    given("JobID|JobName|Licenses|NCPUS|State|StdOut|Submit|SubmitLine|Elapsed|TotalCPU|MaxRSS\n"
          "90|a|b||2|COMPLETED|log|2025-06-16T03:34:28|sbatch -J a|b|00:10:00|15:00.000|\n"
          "90.0|a||2|COMPLETED||2025-06-16T03:34:28||00:10:00|15:00.000|3G\n");
    assert_is_the_job("a|b");
    given(FIXED_TOP "90               é é x  COMPLETED          2   00:10:00  15:00.000\n" FIXED_STEP);
    assert_is_the_job("é é x");
    given(FIXED_TOP "90                é é x  COMPLETED          2   00:10:00  15:00.000\n" FIXED_STEP);
    assert_is_the_job("é é x");
}

TEST(cut_cells_are_never_misread)
{
    given("JobID|JobName|Timelimit|NCPUS|Elapsed|TotalCPU|MaxRSS\n"
          "88000001_10|a|01:00:00|24|1-00:00:00|12-00:00:+|\n88000001_10+|batch||24|1-00:00:00|12-00:00:+|"
          "123456789+\n"
          "88000001_10+|a|01:00:00|1|00:10:00||\n88000001_10+|batch||1|00:10:00|05:00.000|1G\n"
          "88000002|b|01:00:00|1|00:10:00||\n88000002.ba+|batch||1|00:10:00|09:00.000|2G\n");
    assert_int_equal(sitting.store.len, 3);
    assert_near(figures_at(0)->cpu_pct, 50);
    assert_int_equal(figures_at(0)->mem_used_bytes, UNKNOWN);
    assert_int_equal(figures_at(1)->mem_used_bytes, GIB);
    assert_string_equal(job_at(2)->steps.at[0].id, "batch");
}

static void assert_complains(const char *text, size_t jobs, const char *words)
{
    read_text(text);
    assert_int_equal(sitting.store.len, jobs);
    assert_true(sitting.outcome.refusal || sitting.outcome.problems.len);
    const char *said = sitting.outcome.refusal ? sitting.outcome.refusal : sitting.outcome.problems.at[0];
    if (!strstr(said, words))
        fail_msg("\"%s\" lacks \"%s\"", said, words);
}

TEST(no_row_is_lost_in_silence)
{
    assert_complains(TITLES JOB "90.0|a|COMPLETED|2|00:1", 1,
                     "Line 3 was skipped: it has 5 fields where the header has 7");
    assert_string_equal(found_at(0), "unreliable");
    assert_complains(TITLES "91|cut|COMPL\n" JOB STEP, 1, "Line 2");
    assert_complains(TITLES "x9|fit|COMPLETED|2|00:10:00|15:00.000|\n", 0, "\"x9\" is no job id");
    assert_complains(TITLES "90|fit|COMPLETED|2|ten minutes|15:00.000|\n", 1,
                     "Line 2: \"ten minutes\" is not how sacct writes Elapsed");
    assert_complains("JobID|JobName|User|Comment|State\n90|a|b|me|c|COMPLETED\n", 0, "more than one");
    assert_complains(FIXED_TOP "90 fit COMPLETED 2 00:10:00 15:00.000\n", 0,
                     "Line 3 was skipped: it does not line up");
    assert_complains(TITLES STEP, 1, "no row of its own");
    assert_complains(JOB TITLES, 0, "Line 1 looks like a row");
    assert_complains(JOB STEP, 0, "no header");
    assert_complains("", 0, "empty");
    given("JobID,Start\n1,None\n2,02/03/2025 10:00\n3,02/03/2025 11:00\n");
    assert_int_equal(sitting.outcome.remarks.len, 1);
    assert_true(str_starts(sitting.outcome.remarks.at[0], "Line 3: times"));
    read_text(TITLES JOB STEP "Thanks for looking\n");
    assert_int_equal(sitting.outcome.problem_count, 0);
    assert_int_equal(sitting.outcome.remarks.len, 1);
}

TEST(other_tables_lend_no_figures)
{
    given(TITLES JOB STEP
          "JobID AveDiskRead AvePages MaxPages AveVMSize AveCPUFreq MaxDiskRead\n90.0 1G 1 1 1G 2G 70G\n");
    assert_is_the_job("fit");
    given(
        TITLES JOB STEP
        "\nMaxPages|User|State|NCPUS|Elapsed|AveCPU|MaxDiskRead\n7|ada|COMPLETED|2|00:10:00|15:00.000|70G\n");
    assert_is_the_job("fit");
    assert_true(str_starts(sitting.outcome.remarks.at[0], "Line 5 begins a table without"));
    given("JobID|NCPUS\n90|6\nJobID|ReqMem\n90|2Gc\n");
    assert_int_equal(job_at(0)->mem_alloc_bytes, 12 * GIB);
}

TEST(other_runs_and_steps_stay_apart)
{
    given(TITLES "90|fit|REQUEUED|2|00:03:00|01:00.000|\n90|fit|REQUEUED|2|00:04:00|01:00.000|\n" JOB STEP);
    assert_int_equal(sitting.store.len, 3);
    given(TITLES JOB "90.1|a|COMPLETED|2|00:04:00|05:00.000|3G\n90.1|a|COMPLETED|2|00:06:00|10:00.000|3G\n");
    assert_int_equal(job_at(0)->steps.len, 2);
}

TEST(a_job_whose_steps_were_cut_off_is_not_judged)
{
    given(HEAD "\n7|mix|COMPLETED|64|2||02:00:00|03:00:00|5-00:00:00|200G|\n7.batch|batch|COMPLETED|32|1|1|"
               "02:00:00||00:01.000||6M\n");
    assert_string_equal(found_at(0), "unreliable");
    assert_string_equal(advice_at(0, NULL), "");
    assert_true(str_starts(sitting.outcome.remarks.at[0], "Job 7 used more CPU time"));
}

#define NIGHT(id, start, end, elapsed, rss) \
    id "|COMPLETED|1|2024-10-27T" start ":00|2024-10-27T" end ":00|" elapsed ":00|" rss "\n"
#define NIGHT_TOP \
    "JobID|State|NTasks|Start|End|Elapsed|MaxRSS\n7|COMPLETED||2024-10-27T01:00:00|2024-10-27T04:00:00|04:" \
    "00:00|\n"

/* In central Europe, that night's 03:00 became 02:00. */
TEST(steps_keep_their_order_when_the_clocks_go_back)
{
    static const struct {
        const char *text;
        int64_t gibibytes;
    } cases[] = {
        {NIGHT_TOP NIGHT("7.0", "02:40", "02:10", "00:30", "2G")
             NIGHT("7.1", "02:45", "02:05", "00:20", "3G"),
         5},
        {NIGHT_TOP NIGHT("7.0", "02:40", "02:20", "00:40", "2G")
             NIGHT("7.1", "02:05", "02:15", "00:10", "3G"),
         5},
        {NIGHT_TOP NIGHT("7.0", "01:00", "02:10", "02:10", "2G")
             NIGHT("7.1", "02:30", "02:50", "00:20", "3G"),
         5},
        {NIGHT_TOP NIGHT("7.0", "01:00", "02:10", "02:10", "2G")
             NIGHT("7.1", "02:10", "02:50", "00:40", "3G"),
         3},
        {NIGHT_TOP NIGHT("7.0", "02:20", "02:50", "00:30", "2G")
             NIGHT("7.1", "02:10", "02:40", "00:30", "3G"),
         3},
    };
    static const char *const zones[] = {"CET-1CEST,M3.5.0,M10.5.0/3", "UTC0"};
    for (size_t zone = 0; zone < COUNT_OF(zones); zone++) {
        setenv("TZ", zones[zone], 1);
        tzset();
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            /* The reader remembers each hour that it has read, so each zone gets a year of its own with that
             * date. */
            char *text = xstrdup(cases[i].text);
            for (char *year = text; zone && (year = strstr(year, "2024"));)
                memcpy(year, "2019", 4); /* NOLINT(bugprone-not-null-terminated-result) */
            given(text);
            assert_int_equal(figures_at(0)->mem_used_bytes, cases[i].gibibytes * GIB);
            free(text);
        }
    }
}

TEST(other_output_is_refused_by_its_name)
{
    assert_complains("$ sacct -j 7 --json\n{\n  \"jobs\": [\n    {\n      \"array\": {\n        \"job_id\": "
                     "0,\n\"job_id\": 7,\n",
                     0, "It is JSON");
    assert_complains("{\"jobs\":[{\"job_id\":7,\"name\":\"a\"}]}", 0, "It is JSON");
    assert_complains("jobs:\n- account: lab\n  job_id: 7\n", 0, "It is YAML");
    assert_complains("Job ID: 7\nArray Job ID: 5_2\nCluster: c\nCPU Utilized: 00:01:00\n", 0,
                     "seff's summary");
    assert_non_null(strstr(sitting.outcome.refusal, "sacct -P -j 7 "));
    assert_complains("JobId=7 JobName=a\n   UserId=ada(1000)\n", 0, "scontrol's output");
    given("Job ID: 90\nState: COMPLETED (exit code 0)\n\n" TITLES JOB STEP);
    assert_is_the_job("fit");
}

TEST(a_huge_line_is_refused_before_its_end)
{
    struct job_store store = {0};
    struct saved_outcome outcome;
    struct saved_reader *reader = saved_reader_new(&store);
    char block[4096];
    memset(block, 'x', sizeof block);
    size_t fed = 0;
    while (saved_reader_feed(reader, block, sizeof block))
        assert_true((fed += sizeof block) <= SAVED_MAX_LINE);
    saved_reader_end(reader, &outcome);
    assert_non_null(strstr(outcome.refusal, "Line 1 is longer than 1 MiB"));
    saved_outcome_free(&outcome);
}

TEST(missing_columns_are_named_with_the_command_that_has_them)
{
    given(TITLES JOB);
    assert_int_equal(sitting.outcome.missing.len, 2);
    assert_string_equal(sitting.outcome.missing.at[0], "Timelimit");
    char *command = saved_full_command(&sitting.store);
    assert_true(str_starts(command, "sacct -P -j 90 --format="));
    char *header = xasprintf("%s\n", strchr(command, '=') + 1);
    given(header);
    assert_int_equal(sitting.outcome.missing.len, 0);
    free(header);
    free(command);
    given(TITLES JOB STEP);
    assert_string_equal(sitting.outcome.missing.at[0], "NTasks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_job),
        cmocka_unit_test(names_may_hold_anything),
        cmocka_unit_test(cut_cells_are_never_misread),
        cmocka_unit_test(no_row_is_lost_in_silence),
        cmocka_unit_test(other_tables_lend_no_figures),
        cmocka_unit_test(other_runs_and_steps_stay_apart),
        cmocka_unit_test(a_job_whose_steps_were_cut_off_is_not_judged),
        cmocka_unit_test(steps_keep_their_order_when_the_clocks_go_back),
        cmocka_unit_test(other_output_is_refused_by_its_name),
        cmocka_unit_test(a_huge_line_is_refused_before_its_end),
        cmocka_unit_test(missing_columns_are_named_with_the_command_that_has_them),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
