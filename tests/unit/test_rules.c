/* Every finding that accounting can raise, and the context that changes it. */
#include "accounting.h"

#define COLUMNS HEAD "|ExitCode|ReqCPUS|AllocTRES|TRESUsageInTot\n"

/* An hour's batch job with only its script; what is not given is unremarkable. */
struct sketch {
    const char *name, *state, *limit, *cpu, *rss, *exit, *tres, *usage, *steps;
    int cpus, asked, nodes;
    const char *found;
};

static void draw(const struct sketch *sketch)
{
    int cpus = sketch->cpus ? sketch->cpus : 1;
    const char *state = str_or(sketch->state, "COMPLETED");
    const char *cpu = str_or(sketch->cpu, "58:00.000");
    char *text = xasprintf(
        COLUMNS
        "1|%s|%s|%d|%d||01:00:00|%s|%s|8G||%s|%d|%s|\n1.batch|batch|%s|%d|1|1|01:00:00||%s||%s||||%s\n%s",
        str_or(sketch->name, "a"), state, cpus, MAX_OF(sketch->nodes, 1), str_or(sketch->limit, "02:00:00"),
        cpu, str_or(sketch->exit, "0:0"), sketch->asked ? sketch->asked : cpus, str_or(sketch->tres, ""),
        state, cpus, cpu, str_or(sketch->rss, "6G"), str_or(sketch->usage, ""), str_or(sketch->steps, ""));
    given(text);
    free(text);
}

static void check(const struct sketch *sketches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        draw(&sketches[i]);
        assert_string_equal(found_at(0), sketches[i].found);
    }
}

TEST(use_of_cpus)
{
    static const struct sketch sketches[] = {
        {.found = ""},
        {.cpus = 4, .cpu = "02:37:00", .found = ""},
        {.cpus = 4, .cpu = "02:35:00", .found = "cpu-low!"},
        {.cpus = 8, .cpu = "02:20:00", .found = "cpu-low!!"},
        {.cpus = 2, .found = "cpu-serial! cpu-low!"},
        {.cpus = 32, .found = "cpu-serial!! cpu-low!!"},
        {.cpus = 4, .cpu = "00:01.000", .found = "cpu-low!!"},
        {.cpus = 8, .nodes = 2, .cpu = "03:55:00", .rss = "3G", .found = "nodes-idle!! cpu-low! mem-low!"},
        {.cpus = 8,
         .cpu = "00:00.100",
         .rss = "1M",
         .steps = "1.0|a|COMPLETED|2|1|2|01:00:00||01:58:00||3G||||\n",
         .found = "cores-idle!! cpu-low!!"},
        {.cpus = 2, .asked = 1, .found = "hyperthreads"},
        {.cpus = 16, .asked = 8, .cpu = "07:50:00", .found = "hyperthreads"},
        {.cpus = 16, .asked = 8, .found = "cpu-serial!! cpu-low!!"},
    };
    check(sketches, COUNT_OF(sketches));
}

TEST(uneven_tasks)
{
    given(HEAD "|TRESUsageInMax|MinCPU|MinCPUNode\n"
               "1|a|COMPLETED|8|1||01:00:00|02:00:00|03:00:00|1G||||\n1.0|a|COMPLETED|8|1|8|01:00:00||03:00:"
               "00||100M|cpu=00:59:00|00:10:00|n1\n"
               "2|b|COMPLETED|8|2||01:00:00|02:00:00|03:59:00|1G||||\n2.0|b|COMPLETED|8|2|2|01:00:00||03:59:"
               "00||300M|cpu=03:58:58|00:00:02|n2\n");
    assert_string_equal(found_at(0), "cpu-low! imbalance!");
    assert_string_equal(found_at(1), "nodes-idle!! cpu-low!");
}

TEST(use_of_memory_and_time)
{
    static const struct sketch sketches[] = {
        {.rss = "4097M", .found = ""},
        {.rss = "4095M", .found = "mem-low!"},
        {.rss = "200M", .tres = "cpu=1,mem=1G", .found = ""},
        {.rss = "7.5G", .found = "mem-near-limit!"},
        {.cpus = 4,
         .cpu = "00:00.100",
         .rss = "1M",
         .steps = "1.0|a|COMPLETED|4|1|4|01:00:00||03:58:00||1950M||||\n",
         .found = ""},
        {.limit = "04:00:00", .found = "time-low"},
        {.limit = "01:05:00", .found = "time-near-limit!"},
        {.limit = "UNLIMITED", .found = ""},
    };
    check(sketches, COUNT_OF(sketches));
}

TEST(endings)
{
    static const struct sketch sketches[] = {
        {.state = "OUT_OF_MEMORY", .rss = "1G", .limit = "10:00:00", .found = "oom!!"},
        {.rss = "1G",
         .steps = "1.0|a|OUT_OF_MEMORY|1|1|1|00:00:09||00:01.000||1M|0:125|||\n",
         .found = "oom!!"},
        {.state = "FAILED", .exit = "0:9", .rss = "8.1G", .found = "oom!!"},
        {.state = "FAILED", .exit = "0:9", .rss = "1G", .found = "failed!!"},
        {.steps = "1.0|a|FAILED|1|1|1|00:00:09||00:01.000||1M|2:0|||\n", .found = "failed!"},
        {.state = "TIMEOUT", .limit = "01:00:00", .rss = "1G", .found = "timeout!!"},
        {.state = "TIMEOUT",
         .limit = "01:00:00",
         .cpus = 8,
         .cpu = "00:00.300",
         .found = "timeout!! unreliable"},
        {.state = "CANCELLED by 5", .cpus = 8, .rss = "1G", .limit = "10:00:00", .found = "unreliable"},
        {.state = "CANCELLED by 5", .cpus = 8, .usage = "cpu=00:58:00", .found = "cpu-serial!! unreliable"},
        {.state = "NODE_FAIL", .found = "failed"},
        {.state = "PREEMPTED", .found = "failed"},
    };
    check(sketches, COUNT_OF(sketches));
}

TEST(context_changes_the_verdict)
{
    static const char gpu[] = "cpu=8,gres/gpu=1,mem=8G";
    static const struct sketch sketches[] = {
        {.cpus = 8,
         .rss = "1G",
         .tres = gpu,
         .usage = "gres/gpumem=9G,gres/gpuutil=95",
         .found = "cpu-serial cpu-low mem-low"},
        {.cpus = 8,
         .cpu = "07:50:00",
         .tres = gpu,
         .usage = "gres/gpumem=9G,gres/gpuutil=12",
         .found = "gpu-low!"},
        {.cpus = 8,
         .cpu = "07:50:00",
         .tres = gpu,
         .usage = "gres/gpumem=400M,gres/gpuutil=0",
         .found = "gpu-idle!!"},
        {.name = "jupyter-lab",
         .cpus = 8,
         .cpu = "01:00.000",
         .tres = gpu,
         .usage = "gres/gpumem=4G,gres/gpuutil=0",
         .found = "gpu-idle! cpu-low"},
        {.name = "nextflow",
         .cpus = 2,
         .cpu = "01:00.000",
         .rss = "1G",
         .limit = "2-00:00:00",
         .found = "cpu-low mem-low"},
        {.name = "sys/dashboard/rstudio", .state = "TIMEOUT", .limit = "01:00:00", .found = "timeout"},
        {.cpus = 64, .asked = 1, .rss = "1G", .found = "cpu-serial!! cpu-low!!"},
    };
    check(sketches, COUNT_OF(sketches));
    struct assessment assessment;
    assess_explain(&sitting.facts, &assessment);
    assert_non_null(strstr(assessment.findings.at[0].message, "shared partition"));
    assessment_free(&assessment);
    assert_string_equal(advice_at(0, NULL), "");
    draw(&sketches[1]);
    assert_string_equal(advice_at(0, "#!/bin/sh\n#SBATCH -c 8 --mem=8G\n"), "--cpus-per-task=16");
}

TEST(a_job_that_checkpoints_means_to_reach_its_limit)
{
    given(HEAD "\n1|a|REQUEUED|1|1||00:58:00|01:00:00|57:00.000|1G|\n1|a|TIMEOUT|1|1||01:00:05|01:00:00|59:"
               "00.000|1G|\n");
    assert_string_equal(found_at(1), "timeout");
    assert_string_equal(advice_at(1, NULL), "");
}

TEST(thresholds_come_from_the_config)
{
    draw(&(struct sketch){.cpus = 4, .cpu = "03:00:00", .rss = "1G"});
    assert_null(config_parse(&sitting.config, "[findings]\ncpu_low = 80\nignore = mem-low\n", "test", false));
    assert_string_equal(found_at(0), "cpu-low!");
    assert_null(config_parse(&sitting.config, "[findings]\nmin_runtime = 2h\n", "test", false));
    assert_string_equal(found_at(0), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(use_of_cpus),
        cmocka_unit_test(uneven_tasks),
        cmocka_unit_test(use_of_memory_and_time),
        cmocka_unit_test(endings),
        cmocka_unit_test(context_changes_the_verdict),
        cmocka_unit_test(a_job_that_checkpoints_means_to_reach_its_limit),
        cmocka_unit_test(thresholds_come_from_the_config),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
