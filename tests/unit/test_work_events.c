#include "testing.h"

#include "judge/work/work.h"
#include "monitor/work_events.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/units.h"

static struct {
    struct events *events;
    struct work_events work;
    struct jobs jobs;
    int64_t now;
} watch;

/* The job with that number, which is new if need be. Those of a KIND are the work of job 1. */
static struct job *job_in(enum work_kind kind, uint32_t number, enum job_state state)
{
    while (watch.jobs.len < number)
        jobs_add(&watch.jobs, job_new(format_count((int64_t)watch.jobs.len + 1).text));
    struct job *job = watch.jobs.at[number - 1];
    job->state = state;
    job->submit = 1;
    job->limit_s = 100;
    job->work.kind = (uint16_t)kind;
    job->work.id = kind ? 1 : 0;
    intern_set(&job->name, "relax");
    intern_set(&job->reason, state == STATE_PENDING ? "Dependency" : NULL);
    if (!job->nodes && state != STATE_PENDING && state != STATE_CANCELLED) {
        intern_set(&job->nodes, "cn1");
        job->start = watch.now;
    }
    job->end = job_phase(job) == PHASE_ENDED ? watch.now : UNKNOWN;
    return job;
}

/* Each event as KIND:JOB, after so many more seconds. */
static char *told_after(int64_t seconds)
{
    struct buf told = {0};
    struct event event;
    watch.now += seconds;
    VEC_EACH (job, &watch.jobs)
        events_see(watch.events, &(struct observation){.job = *job,
                                                       .now = watch.now,
                                                       .elapsed_s = watch.now - (*job)->start,
                                                       .final = true,
                                                       .ending = work_ending_of(*job)});
    work_events_see(&watch.work, &watch.jobs, watch.events);
    while (events_take(watch.events, watch.now, &event)) {
        if (!work_events_fold(&watch.work, &event, watch.now))
            buf_printf(&told, "%s:%s ", event_kind_name(event.kind), event.id);
        event_free(&event);
    }
    work_events_see(&watch.work, &watch.jobs, watch.events);
    for (; work_events_take(&watch.work, watch.now, &event); event_free(&event))
        buf_printf(&told, "%s:%s ", event_kind_name(event.kind), event.id);
    return buf_take(&told);
}

TEST(a_chain_says_nothing_of_its_links_limits)
{
    job_in(WORK_CHAIN, 1, STATE_RUNNING);
    job_in(WORK_CHAIN, 2, STATE_PENDING);
    assert_own_string(told_after(95), "begin:1 ");
    job_in(WORK_CHAIN, 1, STATE_TIMEOUT);
    assert_own_string(told_after(30), "");
    job_in(WORK_CHAIN, 2, STATE_RUNNING);
    watch.jobs.at[0]->work.superseded_by = 2;
    assert_own_string(told_after(60), "");
    job_in(WORK_NONE, 2, STATE_COMPLETED); /* as once the first link is out of sight */
    assert_own_string(told_after(1), "");
    assert_own_string(told_after(10), "end:2 ");
    assert_own_string(told_after(500), "");
}

TEST(a_pipeline_fails_once_and_ends_when_it_is_mended)
{
    job_in(WORK_PIPELINE, 1, STATE_FAILED);
    intern_set(&job_in(WORK_PIPELINE, 2, STATE_PENDING)->reason, "DependencyNeverSatisfied");
    job_in(WORK_PIPELINE, 3, STATE_PENDING);
    assert_own_string(told_after(1), "begin:1 fail:1 ");
    job_in(WORK_PIPELINE, 3, STATE_CANCELLED);
    assert_own_string(told_after(1), "");
    job_in(WORK_PIPELINE, 4, STATE_COMPLETED);
    job_in(WORK_PIPELINE, 2, STATE_PENDING);
    watch.jobs.at[0]->work.superseded_by = 4;
    assert_own_string(told_after(1), "begin:4 ");
    job_in(WORK_PIPELINE, 2, STATE_COMPLETED);
    assert_own_string(told_after(1), "end:2 ");
}

TEST(a_held_stage_delays_an_end_but_no_failure)
{
    job_in(WORK_PIPELINE, 1, STATE_COMPLETED);
    intern_set(&job_in(WORK_PIPELINE, 2, STATE_PENDING)->reason, "JobHeldUser");
    assert_own_string(told_after(1), "begin:1 ");
    job_in(WORK_PIPELINE, 3, STATE_FAILED);
    assert_own_string(told_after(1), "fail:3 ");
}

TEST(a_workflow_ends_with_its_driver_and_a_retried_failure_is_none)
{
    job_in(WORK_WORKFLOW, 1, STATE_RUNNING)->work.is_driver = true;
    assert_own_string(told_after(1), "begin:1 ");
    job_in(WORK_WORKFLOW, 2, STATE_FAILED);
    assert_own_string(told_after(1), "");
    job_in(WORK_WORKFLOW, 3, STATE_COMPLETED);
    watch.jobs.at[1]->work.superseded_by = 3;
    assert_own_string(told_after(1), "");
    job_in(WORK_WORKFLOW, 1, STATE_COMPLETED);
    assert_own_string(told_after(1), "end:1 ");
}

TEST(a_workflow_without_a_driver_ends_after_a_silence)
{
    intern_set(&job_in(WORK_NONE, 1, STATE_COMPLETED)->name, "nf-ALIGN_(1)");
    assert_own_string(told_after(1), "begin:1 ");
    assert_own_string(told_after(60), "");
    job_in(WORK_WORKFLOW, 2, STATE_FAILED);
    assert_own_string(told_after(1), "");
    assert_own_string(told_after(120), "fail:2 ");
}

TEST(each_try_is_told_since_none_knows_of_the_next)
{
    job_in(WORK_NONE, 1, STATE_FAILED);
    assert_own_string(told_after(1), "begin:1 fail:1 ");
    watch.jobs.at[0]->work = (struct work_place){.kind = WORK_RETRY, .id = 1, .superseded_by = 2};
    job_in(WORK_RETRY, 2, STATE_COMPLETED);
    assert_own_string(told_after(1), "begin:2 end:2 ");
}

static int set_up(void **state)
{
    (void)state;
    watch.now = 1000;
    watch.events = events_new(watch.now, false);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    events_free(watch.events);
    work_events_free(&watch.work);
    jobs_free(&watch.jobs);
    return 0;
}

#define AFRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AFRESH(a_chain_says_nothing_of_its_links_limits),
        AFRESH(a_pipeline_fails_once_and_ends_when_it_is_mended),
        AFRESH(a_held_stage_delays_an_end_but_no_failure),
        AFRESH(a_workflow_ends_with_its_driver_and_a_retried_failure_is_none),
        AFRESH(a_workflow_without_a_driver_ends_after_a_silence),
        AFRESH(each_try_is_told_since_none_knows_of_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
