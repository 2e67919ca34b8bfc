#include "testing.h"

#include "judge/findings/assess.h"
#include "monitor/events.h"
#include "util/buf.h"
#include "util/intern.h"
#include "util/units.h"

enum { SINCE = 1000 };

static struct events *events;

struct look {
    int64_t now;
    const char *id;
    enum job_state state;
    int64_t start, submit, end, limit_s;
    uint32_t raw_id;
    const char *warning;
    bool lacks_accounting, alone, recalled;
};

static void see(struct look look)
{
    struct job *job = job_new(look.id);
    struct findings findings = {0};
    job->state = look.state;
    job->submit = look.submit ? look.submit : 1;
    job->start = look.start;
    job->raw_id = look.raw_id;
    job->limit_s = look.limit_s ? look.limit_s : UNLIMITED;
    job->end = job_phase(job) != PHASE_ENDED ? UNKNOWN : look.end ? look.end : look.now;
    job->elapsed_s = look.now - look.start;
    intern_set(&job->name, "relax");
    intern_set(&job->nodes, look.start ? "cn1" : NULL);
    findings_add(&findings, "hyperthreads", SEVERITY_INFO, "Only a remark.");
    if (look.warning)
        findings_add(&findings, look.warning, SEVERITY_WARNING, "Look.");
    struct config config = {.findings_ignore = (char[]){""}};
    struct job_facts facts;
    job_facts_of(job, NULL, &config, &facts);
    struct observation observation = {job,        job->elapsed_s,         look.now,    &findings,
                                      look.alone, !look.lacks_accounting, facts.ending};
    (look.recalled ? events_recall : events_see)(events, &observation);
    findings_free(&findings);
    job_free(job);
}

#define SEE(...) see((struct look){.now = __VA_ARGS__})

static char *told(int64_t now)
{
    struct buf kinds = {0};
    for (struct event event; events_take(events, now, &event); event_free(&event))
        buf_join(&kinds, " ", event_kind_name(event.kind));
    return buf_take(&kinds);
}

TEST(each_event_of_a_life_is_told_once)
{
    SEE(1000, "7", STATE_PENDING, .limit_s = 100);
    assert_own_string(told(1000), "");
    for (int64_t now = 1010; now < 1110; now += 5)
        SEE(now, "7", STATE_RUNNING, 1010, .limit_s = 100, .warning = now % 20 ? NULL : "cpu-low");
    assert_own_string(told(1110), "begin warning time-50 time-80 time-90");
    assert_false(events_are_over(events));
    SEE(1110, "7", STATE_TIMEOUT, 1010, .warning = "timeout");
    assert_own_string(told(1110), "fail");
    SEE(1120, "7", STATE_TIMEOUT, 1010, .end = 1110);
    assert_own_string(told(1120), "");
    assert_true(events_are_over(events));
    assert_own_string(told(9000), "");
    SEE(9010, "7", STATE_TIMEOUT, 1010, .end = 1110);
    assert_own_string(told(9010), "");
}

TEST(the_past_is_no_news_but_a_job_between_two_looks_is)
{
    SEE(1000, "5", STATE_COMPLETED, 800, .end = 900);
    SEE(1000, "6", STATE_RUNNING, 940, .limit_s = 100);
    SEE(1000, "4_1", STATE_FAILED, 800, .end = 900);
    assert_own_string(told(1005), "");
    SEE(1035, "6", STATE_RUNNING, 940, .limit_s = 100);
    assert_own_string(told(1035), "time-90");
    SEE(1040, "8", STATE_COMPLETED, 1036);
    SEE(1040, "9", STATE_CANCELLED);
    assert_own_string(told(1040), "begin end end");
}

TEST(time_in_which_sjtop_was_stopped_is_no_wait_for_accounting)
{
    SEE(1010, "7", STATE_COMPLETED, 900, .lacks_accounting = true);
    events_restart_waits(events, 1100);
    assert_own_string(told(1100), "");
    assert_own_string(told(1200), "end");
}

TEST(an_end_waits_for_accounting_but_not_for_ever)
{
    SEE(1010, "7", STATE_COMPLETED, 900, .lacks_accounting = true);
    SEE(1010, "8", STATE_COMPLETED, 900, .lacks_accounting = true);
    assert_own_string(told(1012), "");
    SEE(1013, "7", STATE_OUT_OF_MEMORY, 900);
    assert_own_string(told(1013), "fail");
    assert_own_string(told(1100), "end");
}

TEST(a_requeue_is_told_whether_or_not_its_wait_was_seen)
{
    SEE(1000, "7", STATE_RUNNING, 900, .warning = "cpu-low");
    SEE(1010, "7", STATE_COMPLETING, 900, .submit = 1009);
    SEE(1020, "7", STATE_PENDING, .submit = 1009);
    SEE(1030, "7", STATE_RUNNING, 1025, .submit = 1009, .warning = "cpu-low");
    assert_own_string(told(1030), "warning requeue begin warning");
    SEE(1200, "7", STATE_RUNNING, 1190, .submit = 1100);
    SEE(1210, "7", STATE_UNKNOWN, 1190, .submit = 1100);
    assert_own_string(told(1210), "requeue begin end");
}

TEST(an_array_gets_one_digest)
{
    SEE(1000, "7_[3-9]", STATE_PENDING);
    SEE(1000, "7_2", STATE_RUNNING, 1000, .warning = "cpu-low");
    SEE(1010, "7_2", STATE_FAILED, 1000, .warning = "failed");
    assert_own_string(told(1100), "");
    SEE(1110, "7_9", STATE_COMPLETED, 1105, .raw_id = 7);
    assert_own_string(told(1110), "");
    const char *const others[] = {"7_3", "7_4", "7_5", "7_6", "7_7", "7_8"};
    for (size_t i = 0; i < 6; i++)
        SEE(1110, others[i], i == 0 || i == 4 ? STATE_TIMEOUT : STATE_COMPLETED, 1101, .warning = "mem-low");
    assert_int_equal(events_ending_array(events, 1115), 7);
    assert_int_equal(events_ending_array(events, 1115), 0);
    SEE(1115, "7_1", STATE_COMPLETED, 500, .end = 600, .recalled = true);
    SEE(1115, "7_4", STATE_NODE_FAIL, 500, .end = 600, .recalled = true);
    struct event event;
    assert_true(events_take(events, 1115, &event));
    assert_string_equal(event.headline, "Array 7 (relax) has ended: 6 COMPLETED, 1 FAILED, 2 TIMEOUT.");
    assert_non_null(strstr(event.details, "--array=2-3,7\n"));
    assert_non_null(strstr(event.details, "6 tasks have the warning mem-low."));
    assert_true(event.tasks == 9 && event.failed_tasks == 3 && event.state == STATE_FAILED);
    event_free(&event);
    SEE(1120, "7_9", STATE_COMPLETED, 1105, .end = 1110, .raw_id = 7);
    assert_own_string(told(1200), "");
    assert_true(events_are_over(events));
}

TEST(a_cancelled_range_counts_its_tasks_and_a_named_task_stands_alone)
{
    SEE(1000, "7_[1-100]", STATE_PENDING);
    SEE(1010, "7_[1-100]", STATE_CANCELLED);
    struct event event;
    assert_true(events_take(events, 1015, &event));
    assert_string_equal(event.headline, "Array 7 (relax) has ended: 100 CANCELLED.");
    event_free(&event);
    SEE(1020, "8_1", STATE_COMPLETED, 1016, .alone = true);
    assert_own_string(told(1020), "begin end");
}

static int set_up(void **state)
{
    (void)state;
    events = events_new(SINCE, false);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    events_free(events);
    return 0;
}

#define AFRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AFRESH(each_event_of_a_life_is_told_once),
        AFRESH(the_past_is_no_news_but_a_job_between_two_looks_is),
        AFRESH(an_end_waits_for_accounting_but_not_for_ever),
        AFRESH(time_in_which_sjtop_was_stopped_is_no_wait_for_accounting),
        AFRESH(a_requeue_is_told_whether_or_not_its_wait_was_seen),
        AFRESH(an_array_gets_one_digest),
        AFRESH(a_cancelled_range_counts_its_tasks_and_a_named_task_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
