/* Many jobs together: totals, arrays, workflows, and the formats for scripts. */
#include "accounting.h"
#include "judge/groups/array_summary.h"
#include "show/export/job_csv.h"
#include "show/export/job_seff.h"

static void add_job(struct buf *text, const char *id, const char *name, const char *ending, int seconds,
                    const char *rss)
{
    struct label clock = format_clock(seconds);
    buf_printf(text, "%s|%s|%s|4|%s|01:00:00|%s|8G|\n%s.batch|batch|%s|4|%s||%s||%s\n", id, name, ending,
               clock.text, clock.text, id, ending, clock.text, clock.text, rss);
}

static const char titles[] =
    "JobID|JobName|State|ExitCode|NodeList|NCPUS|Elapsed|Timelimit|TotalCPU|ReqMem|MaxRSS\n";

TEST(an_array_has_its_spread_outliers_failures_and_a_range_to_redo)
{
    struct buf text = {0};
    buf_puts(&text, titles);
    for (int task = 1; task <= 20; task++) {
        char *id = xasprintf("5_%d", task);
        const char *ending = task == 3 || task == 4 || task == 9 ? "FAILED|2:0|bad" : "COMPLETED|0:0|n1";
        add_job(&text, id, "sweep", task == 5 ? "OUT_OF_MEMORY|0:125|n1" : ending,
                task == 17 ? 3000 : 600 + task, "1G");
        free(id);
    }
    add_job(&text, "5_21", "sweep", "NODE_FAIL|0:0|n2", 600, "1G");
    add_job(&text, "5_21", "sweep", "COMPLETED|0:0|n1", 600, "1G");
    buf_puts(&text, "5_[30-40%2]|sweep|CANCELLED by 1|0:0|None assigned|0|00:00:00|01:00:00|00:00:00|8G|\n");
    given(buf_str(&text));
    buf_free(&text);
    const struct group *array = job_set_fold(&sitting.set, 0);
    struct array_summary summary;
    array_summary_of(&sitting.set, array, &summary);
    assert_int_equal(array->totals.jobs, 32);
    assert_string_equal(summary.redo, "3-5,9,30-40");
    assert_string_equal(summary.causes.at[0].words, "exit code 2");
    assert_string_equal(summary.causes.at[0].tasks, "3-4,9");
    assert_string_equal(summary.causes.at[0].nodes.at[0].node, "bad");
    assert_int_equal(summary.causes.at[0].nodes.at[0].count, 3);
    assert_int_equal(summary.outliers.len, 1);
    assert_string_equal(job_at(summary.outliers.at[0].job)->id, "5_17");
    assert_int_equal(summary.spreads[TASK_TIME].bins[2], 21);
    array_summary_free(&summary);
}

TEST(workflow_jobs_fold_by_stem_and_get_resources)
{
    struct buf text = {0};
    buf_puts(&text, titles);
    for (int i = 0; i < 120; i++) {
        char *name = i % 2 ? xasprintf("nf-QC_FASTQC_(sample_%d)", i) : xasprintf("snakejob.map.%d.sh", i);
        add_job(&text, format_count(100 + i).text, name, "COMPLETED|0:0|n1", i % 2 ? 90 : 900,
                i == 7 ? "2560M" : "1G");
        free(name);
    }
    given(buf_str(&text));
    buf_free(&text);
    struct groups names;
    job_set_rank_names(&sitting.set, RESOURCE_CPU, &names);
    assert_int_equal(names.len, 2);
    assert_own_string(group_title(names.at[0]), "snakejob.map");
    assert_own_string(group_title(names.at[1]), "nf-QC_FASTQC");
    assert_near(spending_unused(&names.at[0]->totals.spent[RESOURCE_CPU]) / HOUR, 45);
    struct findings findings = {0};
    group_judge(names.at[1], &sitting.config, &findings);
    assert_string_equal(spell(&findings), "many-short-jobs! cpu-low! mem-low!");
    assert_string_equal(found_at(1), "many-short-jobs!");
    struct resources resources = resources_of(names.at[1]);
    assert_int_equal(resources.cpus, 1);
    assert_int_equal(resources.mem_bytes, 3 * GIB);
    assert_int_equal(resources.limit_s, 3 * MINUTE);
    VEC_FREE(&names);
}

TEST(jobs_that_a_filter_hides_still_bound_the_advice)
{
    struct buf text = {0};
    buf_puts(&text, titles);
    add_job(&text, "5_1", "a", "COMPLETED|0:0|n1", 600, "1G");
    add_job(&text, "5_2", "a", "OUT_OF_MEMORY|0:125|n1", 600, "1G");
    given(buf_str(&text));
    buf_free(&text);
    job_set_free(&sitting.set);
    job_set_build(&sitting.set, &sitting.store, NULL, &sitting.config,
                  &(struct job_choice){.filter = &(struct job_filter){.states = "completed,TO"}});
    assert_int_equal(sitting.set.chosen, 1);
    assert_string_equal(advice_at(0, NULL), "--mem=16G");
}

static char *written(bool seff)
{
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    const struct job *job = job_at(0);
    if (seff)
        job_seff(out, job);
    else
        job_csv_row(out, &sitting.facts, "oom failed", "--mem=2G");
    fclose(out);
    return text;
}

TEST(seff_keeps_its_lines_and_its_arithmetic)
{
    given("JobID|JobIDRaw|JobName|Cluster|User|Group|State|ExitCode|NNodes|NCPUS|NTasks|Elapsed|TotalCPU|"
          "ReqMem|MaxRSS\n"
          "5_2|7|a|lab|ann|bio|FAILED|3:0|2|8||1-00:00:00|4-00:00:00|1Gc|\n"
          "5_2.0|7.0|a|lab|||FAILED|3:0|2|8|2|1-00:00:00|3-00:00:00||768M\n"
          "5_2.1|7.1|sjtop-probe|lab|||COMPLETED|0:0|2|8|2|1-00:00:00|1-00:00:00||1M\n");
    assert_own_string(
        written(true),
        "Job ID: 7\nArray Job ID: 5_2\nCluster: lab\nUser/Group: ann/bio\nState: FAILED (exit code 3)\n"
        "Nodes: 2\nCores per node: 4\nCPU Utilized: 4-00:00:00\n"
        "CPU Efficiency: 50.00% of 8-00:00:00 core-walltime\nJob Wall-clock time: 1-00:00:00\n"
        "Memory Utilized: 1.50 GB\nMemory Efficiency: 18.75% of 8.00 GB (1.00 GB/core)\n");
}

TEST(no_csv_cell_is_a_formula)
{
    given("JobID|JobName|User|NCPUS|Elapsed|TotalCPU\n5|=cmd(\"x\");+1\x1b|@ann|4|00:10:00|00:01.200\n");
    assert_own_string(written(false), "5,,\"'=cmd(\"\"x\"\");'+1?\",\"'@ann\",,,,final,,,4,,,,600,,,,1.20,0."
                                      "05,,,,oom failed,\"'--mem=2G\"\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_has_its_spread_outliers_failures_and_a_range_to_redo),
        cmocka_unit_test(workflow_jobs_fold_by_stem_and_get_resources),
        cmocka_unit_test(jobs_that_a_filter_hides_still_bound_the_advice),
        cmocka_unit_test(seff_keeps_its_lines_and_its_arithmetic),
        cmocka_unit_test(no_csv_cell_is_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
