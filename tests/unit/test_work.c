/* Which runs belong together, and what a chain's links show. */
#include "testing.h"

#include "judge/work/rerun.h"
#include "judge/work/work.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/str.h"

static struct jobs jobs;

/* It runs for 100 seconds from SUBMIT, unless it waits. */
static struct job *add(int id, const char *name, enum job_state state, int64_t submit, const char *line)
{
    struct job *job = job_new(format_count(id).text);
    job->name = intern(name);
    job->user = intern("ana");
    job->work_dir = intern("/w");
    job->state = state;
    job->submit = 1000000 + submit;
    job->limit_s = 100;
    job->detail = xcalloc(1, sizeof *job->detail);
    job->detail->submit_line = xasprintf("sbatch %s", line);
    if (state != STATE_PENDING) {
        job->nodes = intern("n1");
        job->start = job->submit;
        job->elapsed_s = 100;
        job->end = state == STATE_RUNNING ? UNKNOWN : job->start + 100;
    }
    jobs_add(&jobs, job);
    return job;
}

static void log_says(struct job *job, double pct, int64_t after_s)
{
    job->log = xcalloc(1, sizeof *job->log);
    job->log->read_at = job->start + after_s;
    job->log->progress = xcalloc(1, sizeof *job->log->progress);
    job->log->progress->latest = (struct job_progress){.pct = pct, .remaining_s = UNKNOWN, .line = "step"};
}

static void find(void)
{
    struct work_place *places = work_find_among(&jobs);
    for (size_t i = 0; i < jobs.len; i++)
        work_place_set(&jobs.at[i]->work, &places[i]);
    work_places_free(places, jobs.len);
}

/* For each job: the kind's initial and position/count, then > and what superseded it, and * if it leads. */
static void assert_places(const char *expected)
{
    struct buf text = {0};
    find();
    VEC_EACH (job, &jobs) {
        const struct work_place *work = &(*job)->work;
        buf_join(&text, " ", work->kind ? "" : "-");
        if (work->kind)
            buf_printf(&text, "%c%d/%d", *work_kind_name(work->kind), work->position, work->count);
        if (work->superseded_by)
            buf_printf(&text, ">%u", work->superseded_by);
        buf_puts(&text, work->leads ? "*" : "");
    }
    assert_own_string(buf_take(&text), expected);
}

static int forget(void **state)
{
    (void)state;
    jobs_free(&jobs);
    return 0;
}

TEST(a_retry_has_the_same_arguments_and_follows_a_failure)
{
    add(1, "fit", STATE_FAILED, 0, "fit.sh kelp.csv");
    add(2, "fit", STATE_FAILED, 200, "fit.sh seal.csv");
    add(3, "fit", STATE_OUT_OF_MEMORY, 400, "fit.sh kelp.csv");
    add(4, "fit", STATE_COMPLETED, 600, "--mem=4G ./fit.sh kelp.csv");
    add(5, "fit", STATE_FAILED, 800, "fit.sh kelp.csv");
    add(6, "fit", STATE_COMPLETED, 30 * DAY, "fit.sh kelp.csv");
    assert_places("r1/3>3 - r2/3>4 r3/3* - -");
}

TEST(runs_that_were_queued_together_stay_apart)
{
    add(1, "fit", STATE_FAILED, 0, "fit.sh");
    add(2, "fit", STATE_FAILED, 1, "fit.sh");
    add(3, "fit", STATE_COMPLETED, 500, "fit.sh");
    assert_places("- - -");
}

TEST(a_link_that_timed_out_is_taken_over_only_by_one_that_can_run)
{
    add(1, "md", STATE_TIMEOUT, 0, "md.sh");
    add(2, "md", STATE_TIMEOUT, 0, "-d afternotok:1 md.sh");
    struct job *last = add(3, "md", STATE_PENDING, 0, "--dependency=singleton md.sh");
    assert_places("c1/3>2 c2/3>3 c3/3*");
    intern_set(&last->reason, "DependencyNeverSatisfied");
    assert_places("c1/3>2 c2/3* c3/3");
}

TEST(a_script_that_submits_itself_is_a_chain)
{
    intern_set(&add(1, "md", STATE_TIMEOUT, 0, "md.sh")->script, "#!/bin/sh\nsbatch $0\n");
    add(2, "md", STATE_TIMEOUT, 90, "md.sh");
    add(3, "slurm_script", STATE_RUNNING, 180, "/var/spool/job00002/slurm_script");
    assert_places("c1/3>2 c2/3>3 c3/3*");
    assert_true(jobs.at[2]->work.continues);
}

TEST(a_chain_is_too_short_or_stuck_by_its_logs)
{
    log_says(add(1, "md", STATE_TIMEOUT, 0, "md.sh"), 20, 100);
    struct job *second = add(2, "md", STATE_RUNNING, 0, "-dafterany:1 md.sh");
    add(3, "md", STATE_PENDING, 0, "-dafterany:2 md.sh");
    log_says(second, 18, 10); /* from a checkpoint just before the end of the first */
    find();
    assert_false(second->work.is_stuck);
    assert_int_equal(second->work.links_needed, 3);
    assert_int_equal(second->work.ends_at, second->start + 400);
    second->log->progress->latest.pct = 2;
    find();
    assert_true(second->work.is_stuck);
    assert_int_equal(second->work.links_needed, 0);
}

TEST(a_pipeline_runs_again_from_its_failed_stage)
{
    struct rerun rerun;
    add(1, "prep", STATE_COMPLETED, 0, "prep.sh");
    add(2, "align", STATE_FAILED, 0, "-dafterok:1 align.sh");
    add(3, "index", STATE_RUNNING, 0, "-dafterok:1 index.sh");
    add(4, "merge", STATE_PENDING, 0, "-dafterok:1:2:3 merge.sh");
    add(5, "plot", STATE_PENDING, 0, "-dafterok:4 plot.sh");
    add(6, MAIL_JOB_NAME, STATE_PENDING, 0, "-dafterany:5");
    assert_places("p1/5 p2/5* p3/5 p4/5 p5/5 -");
    rerun_plan(&(struct jobs){.at = jobs.at, .len = 5}, &rerun);
    assert_null(rerun.refusal);
    assert_int_equal(rerun.steps.len, 2);
    assert_true(rerun.steps.at[0].submits && !rerun.steps.at[1].submits);
    assert_string_equal(rerun.steps.at[0].dependency, "");
    assert_string_equal(rerun.steps.at[1].dependency, "afterok:2:3");
    rerun_free(&rerun);
}

TEST(two_runs_of_a_workflow_stay_apart_and_a_retried_failure_is_none)
{
    add(1, "snakejob.map.1.sh", STATE_FAILED, 0, "/w/.snakemake/tmp.a/snakejob.map.1.sh");
    add(2, "snakejob.map.1.sh", STATE_FAILED, 1, "/w/.snakemake/tmp.b/snakejob.map.1.sh");
    add(3, "snakejob.map.1.sh", STATE_COMPLETED, 200, "/w/.snakemake/tmp.a/snakejob.map.1.sh");
    add(4, "snakejob.sort.2.sh", STATE_COMPLETED, 201, "/w/.snakemake/tmp.b/snakejob.sort.2.sh");
    add(5, "nextflow", STATE_RUNNING, 300, "main.sh");
    add(6, "nf-QC_(a)", STATE_COMPLETED, 310, ".command.run");
    add(7, "cromwell_0123abcd_call", STATE_COMPLETED, 310, "script");
    assert_places("w1/1>3 w1/2* w1/1* w2/2 w1/2* w2/2 -");
    assert_own_string(work_rule_of(jobs.at[3]), "sort");
    assert_own_string(work_rule_of(jobs.at[5]), "QC");
}

TEST(a_task_of_cromwell_that_runs_again_had_failed_whatever_slurm_says)
{
    const char *const folders[] = {"shard-0", "shard-1", "shard-1/attempt-2"};
    add(1, "reads", STATE_RUNNING, 0, "--wrap java -jar $CROMWELL run w.wdl")->idles_on_purpose = true;
    for (int i = 0; i < 3; i++) {
        char *folder = xasprintf("/w/cromwell-executions/reads/2ae42f89-7a0f/call-count/%s", folders[i]);
        intern_set(&add(2 + i, "cromwell_2ae42f89_count", STATE_COMPLETED, 200 * i, "script")->work_dir,
                   folder);
        free(folder);
    }
    add(5, "cromwell_reads_of_may", STATE_COMPLETED, 10, "a.sh");
    add(6, "cromwell_reads_of_june", STATE_COMPLETED, 10, "b.sh");
    intern_set(&jobs.at[4]->user, "bo");
    intern_set(&jobs.at[5]->user, "bo");
    assert_places("w1/3* w2/3 w3/3>4 w3/3 - -");
}

TEST(a_ring_a_long_chain_and_a_reused_number_do_no_harm)
{
    add(1, "a", STATE_PENDING, 0, "-dafterany:2 a.sh");
    add(2, "a", STATE_PENDING, 0, "-dafterany:1 a.sh");
    add(3, "old", STATE_FAILED, 0, "old.sh");
    add(4, "new", STATE_PENDING, 100 * DAY, "-dafterok:3 new.sh");
    assert_places("p1/2* p2/2 - -");
    for (int id = 10; id < 1010; id++) {
        char *line = xasprintf("-dafterany:%d md.sh", id - 1);
        add(id, "md", id == 10 ? STATE_RUNNING : STATE_PENDING, 0, line);
        free(line);
    }
    find();
    assert_int_equal(jobs.at[jobs.len - 1]->work.position, 1000);
    assert_int_equal(jobs.at[jobs.len - 1]->work.kind, WORK_CHAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_retry_has_the_same_arguments_and_follows_a_failure, forget),
        cmocka_unit_test_teardown(runs_that_were_queued_together_stay_apart, forget),
        cmocka_unit_test_teardown(a_link_that_timed_out_is_taken_over_only_by_one_that_can_run, forget),
        cmocka_unit_test_teardown(a_script_that_submits_itself_is_a_chain, forget),
        cmocka_unit_test_teardown(a_chain_is_too_short_or_stuck_by_its_logs, forget),
        cmocka_unit_test_teardown(a_pipeline_runs_again_from_its_failed_stage, forget),
        cmocka_unit_test_teardown(two_runs_of_a_workflow_stay_apart_and_a_retried_failure_is_none, forget),
        cmocka_unit_test_teardown(a_task_of_cromwell_that_runs_again_had_failed_whatever_slurm_says, forget),
        cmocka_unit_test_teardown(a_ring_a_long_chain_and_a_reused_number_do_no_harm, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
