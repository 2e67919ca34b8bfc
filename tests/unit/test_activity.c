/* What a running job is said to be doing. */
#include "testing.h"

#include "judge/findings/live_activity.h"
#include "live_stage.h"

enum { CORES = 8 };

SCRIPT(bound)
{
    sample_work(sample, 1, 100);
    sample->cpus_waiting = sample->cpus_waiting_bound = CORES - 1;
}

SCRIPT(reads)
{
    sample_work(sample, CORES, 5);
    sample->blocked = 6;
}

SCRIPT(one_rank_sleeps)
{
    sample->ranks.idlest = 11;
    sample->ranks.idlest_pct = node ? 0 : 100;
}

SCRIPT(sleeps)
{
    sample_work(sample, CORES, 0);
}

SCRIPT(sleeps_beside_a_silent_node)
{
    sample_work(sample, CORES, 0);
    sample->span_ms *= !node;
}

static void draw_power(struct sample *sample, double watts)
{
    VEC_EACH (gpu, &sample->gpus) {
        gpu->busy_pct = 100;
        gpu->power_w = watts;
        gpu->power_limit_w = 700;
    }
}

SCRIPT(gpus_spin)
{
    draw_power(sample, 120);
}

SCRIPT(gpus_work)
{
    draw_power(sample, 650);
}

TEST(each_activity_is_told_from_the_others)
{
    static const struct {
        stage_script *script;
        int gpus;
        const char *name, *words;
    } cases[] = {
        {NULL, 0, "computing", "16.0 of 16 CPUs"},
        {bound, 0, "waiting-for-cpu", "bound to the same few cores"},
        {reads, 0, "waiting-for-storage", "94%"},
        {one_rank_sleeps, 0, "waiting-for-rank", "rank 11 on cn0002"},
        {sleeps, 0, "asleep", "no CPU"},
        {sleeps_beside_a_silent_node, 0, "unknown", "cannot be seen"},
        {gpus_work, 2, "computing", "GPU at 100%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stage stage;
        stage_init(&stage, 2, CORES, cases[i].gpus);
        stage_step(&stage, cases[i].script);
        stage_step(&stage, cases[i].script);
        struct activity activity = activity_of(&stage.series, stage.job, &stage.config, stage.now);
        assert_string_equal(activity.name, cases[i].name);
        assert_non_null(strstr(activity.sentence, cases[i].words));
        free(activity.sentence);
        stage_free(&stage);
    }
}

TEST(near_idle_power_is_waiting_only_once_the_log_is_silent)
{
    struct stage stage;
    stage_init(&stage, 2, CORES, 2);
    double wrote_at = stage.now;
    live_series_note_output(&stage.series, wrote_at);
    while (stage.now < wrote_at + 90) {
        stage_step(&stage, gpus_spin);
        struct activity activity = activity_of(&stage.series, stage.job, &stage.config, stage.now);
        assert_string_equal(activity.name, stage.now < wrote_at + 60 ? "computing" : "waiting-for-rank");
        assert_true(stage.now < wrote_at + 60 || strstr(activity.sentence, "near-idle power"));
        free(activity.sentence);
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_activity_is_told_from_the_others),
        cmocka_unit_test(near_idle_power_is_waiting_only_once_the_log_is_silent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
