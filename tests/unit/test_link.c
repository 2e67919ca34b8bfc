#include "testing.h"

#include "show/export/link.h"
#include "util/intern.h"
#include "util/units.h"

#include <time.h>

static struct job *job;

static char *link_of(const char *template, bool follow)
{
    char *why = NULL;
    char *url = link_fill(template, job, 1750050000, follow, &why);
    assert_true(!url != !why);
    return url ? url : why;
}

static void assert_refused(const char *template, const char *words)
{
    char *why = link_of(template, false);
    assert_non_null(strstr(why, words));
    free(why);
}

TEST(times_come_in_every_form_that_grafana_takes)
{
    assert_own_string(link_of("https://g/d/ID/NAME?from={start}&to={end}&var-host={node}.{cluster}", false),
                      "https://g/d/ID/NAME?from=20250616T033428&to=20250617T135536&var-host=rome01.rome");
    assert_own_string(link_of("https://g/?from={start_ms}&to={end_ms}&u={start_utc}&s={end_s}", true),
                      "https://g/?from=1750037668000&to=1750161336000&u=20250616T013428&s=1750161336");
}

TEST(a_running_job_ends_now)
{
    job->state = STATE_RUNNING;
    job->end = UNKNOWN;
    assert_own_string(link_of("http://g/?to={end_ms}", false), "http://g/?to=1750050000000");
    assert_own_string(link_of("http://g/?to={end_ms}#x", true), "http://g/?to=now&refresh=30s#x");
    assert_own_string(link_of("http://g/?refresh=1m&to={end}", true), "http://g/?refresh=1m&to=now");
}

TEST(a_parameter_is_repeated_for_each_node_and_values_are_escaped)
{
    intern_set(&job->nodes, "a[09-10],b");
    intern_set(&job->name, "x&y=z #é/{id}\n");
    assert_own_string(
        link_of("http://g/{node}?var-host={node}&all={nodes}&n={name}&id={id}&q={\"a\": 1}%20", false),
        "http://g/a09?var-host=a09&var-host=a10&var-host=b&all=a09%2Ca10%2Cb"
        "&n=x%26y%3Dz%20%23%C3%A9%2F%7Bid%7D%0A&id=7%2B1&q=%7B%22a%22:%201%7D%20");
}

TEST(what_cannot_be_filled_is_explained)
{
    assert_refused("", "[grafana]");
    assert_refused("javascript:alert(1)", "must start with https://");
    assert_refused("http://g/?from={strat}", "unknown placeholder {strat}");
    job->state = STATE_PENDING;
    assert_refused("http://g/", "has not run");
}

static int set_up(void **state)
{
    (void)state;
    job = job_new("7+1");
    job->state = STATE_COMPLETED;
    job->start = 1750037668;
    job->end = 1750161336;
    intern_set(&job->nodes, "rome01");
    intern_set(&job->cluster, "rome");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    job_free(job);
    return 0;
}

#define WITH_JOB(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    setenv("TZ", "CEST-2", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        WITH_JOB(times_come_in_every_form_that_grafana_takes),
        WITH_JOB(a_running_job_ends_now),
        WITH_JOB(a_parameter_is_repeated_for_each_node_and_values_are_escaped),
        WITH_JOB(what_cannot_be_filled_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
