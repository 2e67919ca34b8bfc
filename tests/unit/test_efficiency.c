/* The figures, for every shape of accounting record. */
#include "accounting.h"

TEST(memory_requests_in_every_form)
{
    static const struct {
        const char *text;
        int64_t bytes;
    } forms[] = {{"3Gc", 18 * GIB},   {"3Gn", 6 * GIB}, {"3G", 3 * GIB}, {"1.50T", 1536 * GIB},
                 {"0.50Gc", 3 * GIB}, {"0n", UNKNOWN},  {"0c", UNKNOWN}, {"0?", UNKNOWN},
                 {"", UNKNOWN},       {"16?", UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = xasprintf("JobID|AllocCPUS|NodeList|ReqMem\n5|6|cn[08-09]|%s\n", forms[i].text);
        given(text);
        assert_int_equal(job_at(0)->mem_alloc_bytes, forms[i].bytes);
        free(text);
    }
    given("JobID|NCPUS|ReqMem|AllocTRES\n5|2K|1G|cpu=2K,mem=7G,node=16\n");
    assert_int_equal(job_at(0)->mem_alloc_bytes, 7 * GIB);
    assert_int_equal(job_at(0)->cpus, 2048);
}

TEST(memory_counts_every_task_and_prefers_the_total)
{
    given(
        HEAD
        "|TRESUsageInTot\n"
        "1|a|COMPLETED|6|1||01:00:00|02:00:00|05:24:00|24G||\n1.0|a|COMPLETED|6|1|6|01:00:00||05:24:00||3G|\n"
        "2|b|COMPLETED|6|1||01:00:00|02:00:00|05:24:00|24G||\n2.0|b|COMPLETED|6|1|6|01:00:00||05:24:00||9G|"
        "vmem=80G,mem=15G\n");
    assert_near(figures_at(0)->mem_pct, 75);
    assert_near(figures_at(0)->cpu_pct, 90);
    assert_near(figures_at(0)->time_pct, 50);
    assert_int_equal(figures_at(1)->mem_used_bytes, 15 * GIB);
}

TEST(steps_are_added_only_where_they_overlap)
{
    given("JobID|State|Start|End|NTasks|MaxRSS\n"
          "1|COMPLETED|2025-03-01T10:00:00|2025-03-01T12:00:00||\n"
          "1.0|COMPLETED|2025-03-01T10:00:00|2025-03-01T11:00:00|1|4G\n"
          "1.1|COMPLETED|2025-03-01T11:00:00|2025-03-01T11:00:00|1|5G\n"
          "1.2|COMPLETED|2025-03-01T11:00:00|2025-03-01T12:00:00|1|3G\n"
          "2|COMPLETED|2025-03-01T10:00:00|2025-03-01T12:00:00||\n"
          "2.batch|COMPLETED|2025-03-01T10:00:00|2025-03-01T12:00:00|1|1G\n"
          "2.0|COMPLETED|2025-03-01T10:00:00|2025-03-01T11:00:00|1|4G\n"
          "2.1|COMPLETED|2025-03-01T10:59:59|2025-03-01T11:30:00|2|2G\n"
          "2.2|COMPLETED|2025-03-01T11:30:00|2025-03-01T12:00:00|1|6G\n");
    assert_int_equal(figures_at(0)->mem_used_bytes, 5 * GIB);
    assert_int_equal(figures_at(1)->mem_used_bytes, 9 * GIB);
    assert_int_equal(job_at(1)->elapsed_s, 2 * HOUR);
}

TEST(steps_that_must_have_overlapped_raise_no_false_alarm)
{
    given(HEAD
          "\n1|a|COMPLETED|3|1||01:00:00|02:00:00|02:57:00|12G|\n"
          "1.0|a|COMPLETED|1|1|1|01:00:00||59:00.000||3G\n1.1|a|COMPLETED|1|1|1|01:00:00||59:00.000||3G\n"
          "1.2|a|COMPLETED|1|1|1|01:00:00||59:00.000||3G\n");
    assert_int_equal(figures_at(0)->mem_used_bytes, 3 * GIB);
    assert_int_equal(figures_at(0)->mem_most_bytes, 9 * GIB);
    assert_string_equal(found_at(0), "");
}

TEST(zero_means_not_measured)
{
    given(HEAD "\n1|none|COMPLETED|8|1||03:00:00|04:00:00|00:00:00|32G|\n1.batch|batch|COMPLETED|8|1|1|03:00:"
               "00||00:00:00||0\n"
               "1.extern|extern|COMPLETED|8|1|1|03:00:00||00:00:00||900K\n"
               "2|bare|COMPLETED|8|1||03:00:00|04:00:00|00:00:00|32G|\n");
    for (size_t i = 0; i < 2; i++) {
        assert_true(isnan(figures_at(i)->cpu_pct) && isnan(figures_at(i)->mem_pct));
        assert_string_equal(found_at(i), "unreliable");
        assert_string_equal(advice_at(i, NULL), "");
    }
}

TEST(cpu_time_is_found_wherever_it_survived)
{
    given("JobID|State|NCPUS|NTasks|ElapsedRaw|TotalCPU|TRESUsageInTot\n1|COMPLETED|2||600|00:00.020|\n"
          "1.0|COMPLETED|2|2|600|00:00.020|cpu=00:15:00,mem=1G\n"
          "JobID|State|NCPUS|CPUTimeRAW|UserCPU|SystemCPU\n2|COMPLETED|2|1200|09:00.000|01:00.000\n"
          "JobID|State|NCPUS|NTasks|Elapsed|AveCPU\n3|COMPLETED|4||00:10:00|\n3.0|COMPLETED|4|4|00:10:00|00:"
          "06:00\n");
    assert_near(figures_at(0)->cpu_pct, 75);
    assert_near(figures_at(1)->cpu_pct, 50);
    assert_near(figures_at(2)->cpu_pct, 60);
}

TEST(impossible_counters_are_withheld_and_high_ones_flagged)
{
    given(HEAD "\n1|a|COMPLETED|4|1||01:00:00|02:00:00|213503982334-14:25:51|8G|\n"
               "1.batch|batch|COMPLETED|4|1|1|01:00:00||213503982334-14:25:51||18014398509481984K\n"
               "2|b|COMPLETED|1|1||01:00:00|02:00:00|08:00:00|8G|\n2.batch|batch|COMPLETED|1|1|1|01:00:00||"
               "08:00:00||6G\n"
               "3|c|COMPLETED|1|1||01:00:00|02:00:00|59:00.000|8G|\n3.batch|batch|COMPLETED|1|1|1|01:00:00||"
               "59:00.000||16383.99P\n"
               "4|d|RUNNING|8|1||400-00:00:00|02:00:00|00:00:00|8G|\n");
    assert_true(isnan(figures_at(0)->cpu_pct) && isnan(figures_at(0)->mem_pct));
    assert_string_equal(found_at(0), "unreliable");
    assert_near(figures_at(1)->cpu_pct, 800);
    assert_string_equal(found_at(1), "cpu-oversubscribed! unreliable");
    assert_true(isnan(figures_at(2)->mem_pct));
    assert_string_equal(found_at(2), "unreliable");
    assert_string_equal(found_at(3), "unreliable");
    assert_int_equal(sitting.set.totals.stale, 1);
    assert_near(sitting.set.totals.spent[RESOURCE_CPU].reserved / HOUR, 6);
}

TEST(the_probe_counts_nowhere)
{
    given(HEAD "\n1|a|COMPLETED|1|1||00:10:00|00:20:00|09:00.000|1G|\n1.batch|batch|COMPLETED|1|1|1|00:10:00|"
               "|08:00.000||600M\n"
               "1.0|sjtop-probe|OUT_OF_MEMORY|1|1|1|00:10:00||00:30.000||900M\n1.1|sjtop-pro+|FAILED|1|1|4|"
               "00:10:00||00:30.000||900M\n");
    assert_near(figures_at(0)->cpu_pct, 80);
    assert_int_equal(figures_at(0)->mem_used_bytes, 600 * MIB);
    assert_string_equal(found_at(0), "");
}

TEST(gpus_typed_untyped_and_sliced)
{
    given("JobID|State|Elapsed|AllocTRES|TRESUsageInTot\n"
          "1|COMPLETED|01:00:00|cpu=1,gres/gpu:h100=2,gres/gpu=2|\n1.0|COMPLETED|01:00:00||gres/"
          "gpumem=9G,gres/gpuutil=150\n"
          "2|COMPLETED|01:00:00|cpu=1,gres/gpu:l4=1,gres/gpu:t4=2|\n"
          "3|COMPLETED|01:00:00|cpu=1,gres/gpu:1g.10gb=1|\n3.0|COMPLETED|01:00:00||gres/gpumem=0,gres/"
          "gpuutil=0\n"
          "4|COMPLETED|01:00:00|cpu=1,gres/gpumem=0,gres/shard=2|\n5|COMPLETED|01:00:00|billing=8+|\n");
    assert_near(figures_at(0)->gpu_pct, 75);
    assert_int_equal(job_at(0)->gpus, 2);
    assert_int_equal(job_at(1)->gpus, 3);
    assert_true(isnan(figures_at(1)->gpu_pct) && isnan(figures_at(2)->gpu_pct));
    assert_string_equal(found_at(2), "");
    assert_int_equal(job_at(3)->gpus, 0);
    assert_int_equal(job_at(4)->gpus, UNKNOWN);
}

TEST(requeued_runs_clusters_and_components_stay_apart)
{
    given("JobID|Cluster|State|NCPUS|Elapsed|Timelimit|TotalCPU\n"
          "7|east|NODE_FAIL|2|00:10:00|01:00:00|\n7.batch|east|CANCELLED|2|00:10:00||18:00.000\n"
          "7|west|COMPLETED|4|00:10:00|01:00:00|\n7.batch|west|COMPLETED|4|00:10:00||30:00.000\n"
          "8+0|east|COMPLETED|1|00:10:00|01:00:00|\n8+0.0|east|COMPLETED|1|00:10:00||09:00.000\n"
          "8+1|east|COMPLETED|8|00:10:00|01:00:00|\n8+1.0|east|COMPLETED|8|00:10:00||01:00:00\n"
          "7|east|COMPLETED|2|00:10:00|01:00:00|\n7.batch|east|COMPLETED|2|00:10:00||16:00.000\n");
    const double cpu[] = {90, 75, 90, 75, 80};
    for (size_t i = 0; i < COUNT_OF(cpu); i++)
        assert_near(figures_at(i)->cpu_pct, cpu[i]);
    assert_true(job_at(0)->ran_again && !job_at(1)->ran_before && job_at(4)->ran_before);
    assert_int_equal(sitting.set.totals.jobs, 4);
    assert_string_equal(found_at(0), "failed");
    assert_string_equal(found_at(4), ""); /* it may have resumed, so its time says nothing */
}

TEST(jobs_that_never_started_or_still_run_have_no_usage)
{
    given(
        HEAD
        "\n1_[3-9:2%2]|a|PENDING|0|1||00:00:00|01:00:00|00:00:00|1G|\n2|b|CANCELLED by "
        "7|4|1||00:00:00|Partition_Limit|00:00:00|1G|\n"
        "3|c|RUNNING|4|1||00:30:00|01:00:00|00:02.000|9G|\n3.0|ls|COMPLETED|4|1|1|00:00:02||00:02.000||1M\n");
    for (size_t i = 0; i < 3; i++) {
        assert_true(isnan(figures_at(i)->cpu_pct) && isnan(figures_at(i)->mem_pct));
        assert_string_equal(found_at(i), "");
    }
    assert_int_equal(figures_at(1)->basis, BASIS_NOT_STARTED);
    assert_int_equal(figures_at(2)->basis, BASIS_SO_FAR);
    assert_int_equal(sitting.set.totals.unfinished, 5);
}

TEST(samples_and_recordings_stand_in_for_accounting)
{
    given(HEAD "\n1|a|COMPLETED|4|1||01:00:00|02:00:00|03:00:00|16G|\n1.0|a|COMPLETED|4|1|4|01:00:00||03:00:"
               "00||3G\n");
    struct job *job = job_copy(job_at(0));
    struct efficiency figures;
    job->observed = observed_new();
    *job->observed = (struct observed){.first_at = 1,
                                       .last_at = HOUR,
                                       .all_nodes = true,
                                       .cpu_pct = 70,
                                       .gpu_pct = NAN,
                                       .mem_peak_bytes = 8 * GIB,
                                       .mem_node_peak_bytes = 8 * GIB};
    efficiency_of(job, &(struct context){0}, &figures);
    assert_near(figures.cpu_pct, 75);
    assert_int_equal(figures.mem_most_bytes, 8 * GIB);
    job->observed->last_at = MINUTE;
    efficiency_of(job, &(struct context){0}, &figures);
    assert_int_equal(figures.mem_used_bytes, 12 * GIB);
    job->accounted = false;
    efficiency_of(job, &(struct context){0}, &figures);
    assert_int_equal(figures.basis, BASIS_PARTIAL);
    assert_near(figures.cpu_pct, 70);
    job_free(job);
}

TEST(a_recording_of_part_of_a_killed_run_raises_its_lower_bound)
{
    given(
        HEAD
        "\n1|a|CANCELLED|4|1||01:00:00|02:00:00|00:12:00|16G|\n1.batch|batch|CANCELLED|4|1|1|01:00:00||00:12:"
        "00||3G\n");
    static const struct {
        int64_t recorded_s;
        double cpu_pct;
        enum doubt doubt;
    } cases[] = {{MINUTE, 5, DOUBT_KILLED}, {30 * MINUTE, 40, DOUBT_KILLED}, {55 * MINUTE, 80, DOUBT_NONE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job *job = job_copy(job_at(0));
        job->observed = observed_new();
        job->observed->all_nodes = true;
        job->observed->first_at = 1000;
        job->observed->last_at = 1000 + cases[i].recorded_s;
        job->observed->cpu_pct = 80;
        struct efficiency figures;
        efficiency_of(job, &(struct context){0}, &figures);
        assert_near(figures.cpu_pct, cases[i].cpu_pct);
        assert_near(figures.cpu_s, cases[i].cpu_pct / 100 * 4 * HOUR);
        assert_int_equal(figures.cpu_doubt, cases[i].doubt);
        job_free(job);
    }
}

/* A job that has run for 100 s on 4 CPUs, as accounting lists it. */
#define RUNNING HEAD "\n1|a|RUNNING|4|1||00:01:40|01:00:00|00:00:00|4G|\n"
#define RUNNING_BATCH "1.batch|batch|RUNNING|4|1|1|00:01:40||00:00:00||\n"
#define RUNNING_STEP(name) "1.0|" name "|RUNNING|4|1|4|00:01:40||00:00:00||\n"

static void sample_step(struct job *job, const char *id, int32_t tasks, double cpu_s)
{
    struct steps samples = {0};
    struct step *sample = steps_add(&samples, id);
    sample->tasks = tasks;
    sample->tres_cpu_s = cpu_s;
    steps_take_sample(&job->steps, sample, 1, 1);
    job->sampled_at = 1;
    steps_free(&samples);
}

TEST(a_sample_lacks_the_work_of_tasks_that_have_ended)
{
    static const struct {
        int32_t tasks;
        double cpu_s, pct;
        enum doubt doubt;
    } cases[] = {{4, 400, 100, DOUBT_NONE},
                 {4, 0, 0, DOUBT_NONE},
                 {1, 100, 25, DOUBT_INCOMPLETE},
                 {UNKNOWN, NAN, NAN, DOUBT_NOT_MEASURED}};
    given(RUNNING RUNNING_BATCH RUNNING_STEP("solver"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job *job = job_copy(job_at(0));
        sample_step(job, "batch", 1, 0.002);
        sample_step(job, "0", cases[i].tasks, cases[i].cpu_s);
        struct efficiency figures;
        efficiency_of(job, &(struct context){0}, &figures);
        assert_int_equal(figures.cpu_doubt, cases[i].doubt);
        assert_true(isnan(cases[i].pct) ? isnan(figures.cpu_pct)
                                        : fabs(figures.cpu_pct - cases[i].pct) < 0.01);
        job_free(job);
    }
}

TEST(a_sample_of_nothing_but_the_probe_is_no_figure)
{
    given(RUNNING RUNNING_STEP(PROBE_STEP_NAME));
    struct job *job = job_copy(job_at(0));
    sample_step(job, "0", 4, 0);
    struct efficiency figures;
    efficiency_of(job, &(struct context){0}, &figures);
    assert_true(isnan(figures.cpu_pct));
    job_free(job);
}

/* The sample may be from before the work began, or from after its step had gone. */
TEST(what_the_probe_saw_of_a_short_job_outlasts_a_sample_of_nothing)
{
    given(RUNNING RUNNING_BATCH);
    for (int64_t sampled_s = 1; sampled_s <= 5; sampled_s += 4) {
        struct job *job = job_copy(job_at(0));
        sample_step(job, "batch", 1, 0);
        job->state = STATE_COMPLETED;
        job->accounted = false;
        job->start = 1000;
        job->elapsed_s = 5;
        job->sampled_at = job->start + sampled_s;
        job->observed = observed_new();
        job->observed->all_nodes = true;
        job->observed->first_at = job->start + 2;
        job->observed->last_at = job->start + 4;
        job->observed->cpu_pct = 10;
        struct efficiency figures;
        efficiency_of(job, &(struct context){0}, &figures);
        assert_near(figures.cpu_pct, 10);
        job_free(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_requests_in_every_form),
        cmocka_unit_test(memory_counts_every_task_and_prefers_the_total),
        cmocka_unit_test(steps_are_added_only_where_they_overlap),
        cmocka_unit_test(steps_that_must_have_overlapped_raise_no_false_alarm),
        cmocka_unit_test(zero_means_not_measured),
        cmocka_unit_test(cpu_time_is_found_wherever_it_survived),
        cmocka_unit_test(impossible_counters_are_withheld_and_high_ones_flagged),
        cmocka_unit_test(the_probe_counts_nowhere),
        cmocka_unit_test(gpus_typed_untyped_and_sliced),
        cmocka_unit_test(requeued_runs_clusters_and_components_stay_apart),
        cmocka_unit_test(jobs_that_never_started_or_still_run_have_no_usage),
        cmocka_unit_test(samples_and_recordings_stand_in_for_accounting),
        cmocka_unit_test(a_recording_of_part_of_a_killed_run_raises_its_lower_bound),
        cmocka_unit_test(a_sample_lacks_the_work_of_tasks_that_have_ended),
        cmocka_unit_test(a_sample_of_nothing_but_the_probe_is_no_figure),
        cmocka_unit_test(what_the_probe_saw_of_a_short_job_outlasts_a_sample_of_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, close_sitting);
}
