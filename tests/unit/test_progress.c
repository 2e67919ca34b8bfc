#include "judge/progress/progress.h"
#include "testing.h"
#include "util/str.h"
#include "util/units.h"

enum { START = 1700000000 };

struct replay {
    struct buf log;
    const char *config, *input;
    int64_t limit_s;
    struct progress_history history;
    bool fired;
};

static struct job_progress look(struct replay *replay, int64_t at)
{
    struct config config;
    struct log_excerpt excerpt = {0};
    struct job job = {
        .state = STATE_RUNNING, .start = START, .end = UNKNOWN, .elapsed_s = at, .limit_s = replay->limit_s};
    config_init(&config);
    assert_null(config_parse(&config, replay->config ? replay->config : "", "test.conf", false));
    excerpt_file_set(&excerpt.out, "out", buf_str(&replay->log), replay->log.len);
    if (replay->input)
        excerpt_file_set(&excerpt.program_input, "in", replay->input, strlen(replay->input));
    excerpt.out.mtime = START + at;
    struct job_progress progress = progress_of(&job, &excerpt, START + at, NULL, &config, &replay->history);
    replay->fired |= progress.will_time_out;
    log_excerpt_free(&excerpt);
    config_free(&config);
    return progress;
}

static struct job_progress one_look(struct replay replay, const char *log, int64_t at)
{
    buf_puts(&replay.log, log);
    struct job_progress progress = look(&replay, at);
    buf_free(&replay.log);
    return progress;
}

TEST(a_slow_count_fires_and_a_quick_one_does_not)
{
    static const char *const forms[][2] = {{"step ", "/100 loss 0.3\n"},
                                           {"Epoch ", "/100 loss: 0.3\n"},
                                           {"[", "/100] sample\n"},
                                           {"processed ", " of 100 files\n"},
                                           {"progress: ", "%\n"}};
    for (size_t i = 0; i < 2 * COUNT_OF(forms); i++) {
        struct replay replay = {.limit_s = i % 2 ? 6300 : 4000};
        struct job_progress progress = {0};
        for (int n = 1; n <= 20; n++) {
            buf_printf(&replay.log, "%s%d%s", forms[i / 2][0], n, forms[i / 2][1]);
            progress = look(&replay, n * MINUTE);
        }
        assert_int_equal(progress.remaining_s, 80 * MINUTE);
        assert_int_equal(replay.fired, i % 2 == 0);
        buf_free(&replay.log);
    }
}

TEST(one_look_takes_the_programs_own_estimate)
{
    struct job_progress progress =
        one_look((struct replay){.limit_s = HOUR},
                 "\r  0%|  | 0/900 [00:00<?, ?it/s]\r 10%|# | 90/900 [10:00<1:30:00,  6.67s/it]", 700);
    assert_int_equal(progress.remaining_s, 90 * MINUTE);
    assert_true(progress.will_time_out);
    progress = one_look((struct replay){.limit_s = HOUR},
                        "5000 steps,     10.0 ps.\n\rstep 1000, remaining wall clock time:    80 s   ", 25);
    assert_int_equal(progress.pct, 20);
    assert_int_equal(progress.remaining_s, 80);
}

TEST(a_bar_for_each_epoch_gives_no_estimate)
{
    struct replay replay = {.limit_s = HOUR};
    for (int n = 0; n < 30; n++) {
        buf_printf(&replay.log, "\rEpoch %d: %d0%%|# | %d/10 [01:00<01:00]", n / 10, n % 10, n % 10);
        assert_true(isnan(look(&replay, n * MINUTE).pct));
    }
    buf_free(&replay.log);
}

TEST(a_download_and_a_restart_raise_no_alarm)
{
    struct replay download = {.limit_s = HOUR};
    struct replay restart = {.limit_s = 1500};
    for (int n = 1; n <= 40; n++) {
        buf_printf(&download.log, "Downloading shard %d/40\n", n);
        assert_true(isnan(look(&download, n * MINUTE).pct));
    }
    for (int n = 1; n <= 19; n++) {
        buf_printf(&download.log, "step %d/100\n", 5 * n);
        look(&download, 40 * MINUTE + n * (int64_t)30);
        buf_printf(&restart.log, "step %d/100\n", 80 + n);
        assert_int_equal(look(&restart, n * MINUTE).remaining_s, n == 1 ? UNKNOWN : (20 - n) * MINUTE);
    }
    assert_false(download.fired || restart.fired);
    buf_free(&download.log);
    buf_free(&restart.log);
}

TEST(dates_paths_and_scores_are_no_counts)
{
    struct job_progress progress = one_look(
        (struct replay){.limit_s = HOUR},
        "on 11/26/2025\non 12/26/2025\nread a/1/9\nread a/2/9\naccuracy 70/100\naccuracy 80/100\n", 600);
    assert_true(isnan(progress.pct));
    assert_string_equal(progress.line, "accuracy 80/100");
}

TEST(the_count_is_that_of_the_whole_run)
{
#define BAR(count, elapsed) "\r 10%|# | " count " [" elapsed "<10:00, 1.00it/s]"
    static const struct {
        const char *log;
        double pct;
    } cases[] = {
        {BAR("1/100", "00:01") BAR("30/100", "00:30") BAR("0/8", "00:00") BAR("8/8", "00:02")
             BAR("40/100", "00:42") BAR("0/8", "00:00") BAR("4/8", "00:01"),
         40},
        {BAR("9/9", "00:09") BAR("3/12", "00:03"), NAN},
        {BAR("3/12", "00:03") "a warning\n", 25},
        {"max_steps: 400\nwarmup_steps: 50\nstep 90 loss 0.5\nstep 100 loss 0.4\n", 25},
        {"Num Epochs = 8\nepoch 0 loss=0.5\nepoch 1 loss=0.4\n", 25},
        {"Epoch 1/4\nEpoch 2/4\n", 25},
        {"Epoch 1/4\n 6/6 - 1s/step - accuracy: 0.5\nEpoch 2/4\n 3/6 - 1s/step - accuracy: 0.6", 37.5},
        {"Epoch 2/4 loss: 0.5\n", 50},
        {"Epoch 3/4\nslurmstepd: error: *** JOB 7 ON n1 CANCELLED\nsrun: aborted\n", 50},
        {"Epoch 3/4\nslurmstepd: error: *** JOB 7 ON n1 CANCELLED\nloading\n", NAN},
        {"Epoch [2/4] Step [50/100] loss: 0.5\n", 37.5},
        {"epoch 1/4 step 90/400\nepoch 2/4 step 160/400\n", 40},
        {"epoch=1 batch=[10/90]\nepoch=1 batch=[20/90]\n", NAN},
        {"Epoch 1, Step 10/90\nEpoch 1, Step 20/90\n", NAN},
        {"executor >  slurm (3)\n[3f/a1b2c3] QC (a) | 3 of 4\n[-        ] ALIGN -\n", NAN},
        {"executor >  slurm (3)\n[3f/a1b2c3] QC (a) | 4 of 4\n[4f/a1b2c3] ALIGN (a) | 2 of 4\n", 75},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double pct = one_look((struct replay){.limit_s = HOUR}, cases[i].log, 100).pct;
        if (pct != cases[i].pct && !(isnan(pct) && isnan(cases[i].pct)))
            fail_msg("%s gives %g", cases[i].log, pct);
    }
}

TEST(a_late_job_is_flagged_within_30_s_and_stays_so)
{
    static const int intervals[] = {1, 5, 25};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        struct replay replay = {.limit_s = 600};
        for (int at = 1; at < 90; at++) {
            buf_printf(&replay.log, "sample %d of 2000\nsample %d of 2000\n", 2 * at - 1, 2 * at);
            bool fired = replay.fired;
            if ((at - 1) % intervals[i] == 0 || at > 60)
                assert_true(look(&replay, at).will_time_out || !fired);
            assert_true(replay.fired || at < 30);
        }
        buf_free(&replay.log);
    }
}

TEST(the_last_lines_serve_only_while_the_same_count_rises)
{
    static const struct {
        const char *before, *added;
        double pct;
    } cases[] = {
        {"step 1/100\nstep 10/100\n", "step 20/100\n", 20},
        {"step 1/100\nstep 10/100\n", "Traceback\n", NAN},
        {"step 1/100\nstep 10/100\n", "step 2/100\n", NAN},
        {"epoch 0/100 loss=0.5\nepoch 9/100 loss=0.4\n", "epoch 20/100 loss=0.3\n", NAN},
    };
    struct job job = {.state = STATE_RUNNING, .start = START, .end = UNKNOWN, .limit_s = DAY};
    struct config config;
    config_init(&config);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct replay replay = {.limit_s = DAY};
        struct log_excerpt excerpt = {0};
        buf_puts(&replay.log, cases[i].before);
        struct log_progress progress = {.latest = look(&replay, 100)};
        progress.history = replay.history;
        buf_puts(&replay.log, cases[i].added);
        excerpt_file_set(&excerpt.out, "out", replay.log.data, replay.log.len);
        excerpt.out.mtime = START + 200;
        assert_int_equal(progress_goes_on(&job, &excerpt, START + 200, &config, &progress),
                         !isnan(cases[i].pct));
        assert_true(progress.latest.pct == (isnan(cases[i].pct) ? 10 : cases[i].pct));
        log_excerpt_free(&excerpt);
        buf_free(&replay.log);
    }
    config_free(&config);
}

TEST(a_total_can_come_from_the_config_or_from_the_input_of_lammps)
{
    struct replay own = {.config = "[progress ocean]\npattern = model day (\\d+)\ntotal = 360\n"};
    assert_int_equal(one_look(own, "model day 1\nmodel day 90\n", 100).remaining_s, 300);
    static const char log[] = "LAMMPS (29 Sep 2021)\nStep Temp\n   0  3.0\n 500  1.6\n";
    assert_int_equal(one_look((struct replay){.input = "run 500\nrun 1500\n"}, log, 100).remaining_s, 300);
    assert_true(isnan(one_look((struct replay){.input = "run ${n}\nrun 1500\n"}, log, 100).pct));
}

TEST(what_a_job_says_on_being_stopped_is_no_progress)
{
#define STOP "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2023-11-14T23:13:20 DUE TO TIME LIMIT ***\n"
    static const char *const logs[] = {"hello\nconnecting\n" STOP, "hello\nconnecting\n" STOP "Terminated\n",
                                       "hello\nconnecting\nTerminated\n" STOP,
                                       "hello\nconnecting\n" STOP
                                       "forrtl: error (78): process killed\nImage PC\n"};
    struct job job = {.state = STATE_TIMEOUT, .start = START, .end = START + HOUR, .elapsed_s = HOUR};
    struct config config;
    config_init(&config);
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        struct log_excerpt excerpt = {0};
        excerpt_file_set(&excerpt.out, "out", logs[i], strlen(logs[i]));
        excerpt.out.mtime = job.end;
        struct job_progress progress = progress_of(&job, &excerpt, job.end, NULL, &config, NULL);
        assert_false(progress.advanced);
        assert_string_equal(progress.line, "connecting");
        log_excerpt_free(&excerpt);
    }
    config_free(&config);
}

static void read_data(struct buf *text, const char *name, const char *ending)
{
    char *path = xasprintf("%s/tests/data/progress/%s%s", str_or(getenv("SJTOP_SRCDIR"), "."), name, ending);
    assert_int_equal(buf_read_file(text, path, MIB), 0);
    free(path);
}

/* Real runs on one core. Each line of NAME.times has a second, the log's size then, and when it was written.
 * LAMMPS's seconds are of its CPU time, as on a core of its own.
 */
TEST(real_simulations_are_within_15_pct_at_a_third_of_the_run)
{
    static const char *const names[] = {"gromacs", "lammps"};
    struct buf input = {0};
    read_data(&input, "lammps", ".in");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct replay replay = {.input = i ? input.data : NULL};
        struct buf times = {0};
        struct strings cells = {0};
        read_data(&replay.log, names[i], ".out");
        read_data(&times, names[i], ".times");
        strings_split(&cells, times.data, " \n");
        int64_t whole = parse_count(cells.at[cells.len - 1]);
        char *const *third = cells.at + cells.len / 9 * 3;
        buf_truncate(&replay.log, (size_t)parse_count(third[1]));
        int64_t end = parse_count(third[2]) + look(&replay, parse_count(third[2])).remaining_s;
        print_message("%s: %d s foretold, %d s taken\n", names[i], (int)end, (int)whole);
        assert_in_range(100 * end, 85 * whole, 115 * whole);
        strings_free(&cells);
        buf_free(&times);
        buf_free(&replay.log);
    }
    buf_free(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_count_fires_and_a_quick_one_does_not),
        cmocka_unit_test(one_look_takes_the_programs_own_estimate),
        cmocka_unit_test(a_bar_for_each_epoch_gives_no_estimate),
        cmocka_unit_test(a_download_and_a_restart_raise_no_alarm),
        cmocka_unit_test(dates_paths_and_scores_are_no_counts),
        cmocka_unit_test(the_count_is_that_of_the_whole_run),
        cmocka_unit_test(a_late_job_is_flagged_within_30_s_and_stays_so),
        cmocka_unit_test(the_last_lines_serve_only_while_the_same_count_rises),
        cmocka_unit_test(a_total_can_come_from_the_config_or_from_the_input_of_lammps),
        cmocka_unit_test(what_a_job_says_on_being_stopped_is_no_progress),
        cmocka_unit_test(real_simulations_are_within_15_pct_at_a_third_of_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
