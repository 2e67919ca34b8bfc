#include "analysis/array_results.h"
#include "analysis/job_metrics.h"
#include "judge/metrics/metric_reader.h"
#include "script/task_values.h"
#include "show/draw/plot.h"
#include "source/logs/log_read.h"
#include "testing.h"
#include "util/str.h"

#include <unistd.h>

static struct metrics *metrics_in(const struct job *job, const char *text, size_t len)
{
    struct log_excerpt excerpt = {0};
    excerpt_file_set(&excerpt.out, "out", text, len);
    struct metrics *metrics = job_metrics(job, &excerpt);
    log_excerpt_free(&excerpt);
    return metrics;
}

/* "name=last" for each, the main one first. */
static char *describe(const struct metrics *metrics)
{
    struct buf out = {0};
    for (size_t i = 0; metrics && i < metrics->shown; i++)
        buf_printf(&out, "%s%s=%s", i ? " " : "", metrics->at[i].name,
                   format_metric(metrics->at[i].last.value).text);
    return buf_take(&out);
}

static const char *const forms[][2] = {
    {"epoch 1: loss=0.9 val_acc=0.5\nepoch 2: loss=0.8 val_acc=0.6\n", "loss=0.8 val_acc=0.6"},
    {"Epoch [1/5], Train Loss: 0.91, Val Loss: 1.5e-1\r\n", "Val Loss=0.15 Train Loss=0.91"},
    {"{'loss': 2.5, 'grad_norm': 3.0, 'epoch': 0.1}\n{'loss': '2.25', 'grad_norm': inf, 'epoch': '0.2'}\n",
     "loss=2.25 grad_norm=inf"},
    {"{\"step\": 1, \"train/loss\": 3, \"tag\": \"a\"}\n{\"step\": 2, \"train/loss\": 2}", "train/loss=2"},
    {"\r 10%|# | 1/10 [00:01<00:09, 1.00it/s, loss=0.5, v_num=3]\r 20%|# | 2/10 [00:02<00:08, 1.00it/s, "
     "loss=0.4, v_num=3]",
     "loss=0.4"},
    {"Epoch 1/2\n\b\b\r\033[1m 3/6\033[0m 61ms/step - accuracy: 0.91 - loss: 0.23\n",
     "loss=0.23 accuracy=0.91"},
    {"step 100 | loss 3.9 | lr 3.0e-04\nstep 200 | loss 3.8 | lr 2.0e-04\n", "loss=3.8 lr=0.0002"},
    {"Step Temp TotEng\n 0 1.7 -2.28\nWARNING: lost\n 50 1.6 -2.29\nLoop time of 2.5 on 1 procs\n",
     "TotEng=-2.29 Temp=1.6"},
    {"| epoch | mae |\n|---|---|\n| 1 | 0.5 |\n| 2 | 0.25 |\n", "mae=0.25"},
    {"loss=tensor(0.75, grad_fn=<Nll>)\n", "loss=0.75"},
    {"Total Energy = -76.5\ntokens: 1,000\ntokens: 2,000\ntokens: 12,000\n",
     "Total Energy=-76.5 tokens=12000"},
    {"Namespace(lr=0.1, loss_weight=0.5, batch_size=32)\nNamespace(lr=0.1, loss_weight=0.5, batch_size=32)\n",
     ""},
    {"rank: 1 pid=5 at 10:00:01\nrank: 2 pid=6 at 10:00:02\nrank: 3 pid=7 torch: 2.1.0\nerror: 2\n0 NaN "
     "values\n",
     ""},
};

TEST(each_form_is_read_and_settings_are_not)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct metrics *metrics = metrics_in(NULL, forms[i][0], strlen(forms[i][0]));
        assert_own_string(describe(metrics), forms[i][1]);
        metrics_free(metrics);
    }
}

TEST(a_look_after_every_byte_gives_what_one_look_gives)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct log_verdict log = {0};
        struct job job = {.state = STATE_RUNNING, .start = 1, .log = &log};
        size_t whole = strlen(forms[i][0]);
        for (size_t len = 1; len <= whole + 1; len++) {
            job.state = len > whole ? STATE_COMPLETED : STATE_RUNNING;
            struct metrics *metrics = metrics_in(&job, forms[i][0], MIN_OF(len, whole));
            metrics_free(log.metrics);
            log.metrics = metrics;
        }
        assert_own_string(describe(log.metrics), forms[i][1]);
        metrics_free(log.metrics);
    }
}

TEST(only_a_loss_or_energy_that_stays_bad_has_diverged)
{
    static const char *const logs[][2] = {
        {"epoch 1 loss=0.9\nepoch 2 loss=nan\nepoch 3 loss=nan\n", "loss"},
        {"step 1 loss=0.9\nstep 2 loss=inf\nstep 3 loss=NaN\nstep 4 loss=NaN\n", "loss"},
        {"Step Temp PotEng\n0 1.0 -2.0\n1 -nan -nan\n2 -nan -nan\n3 -nan -nan\n", "PotEng"},
        {"step 1 loss=0.9\nstep 2 loss=nan\nstep 3 loss=nan\n", ""},
        {"step 1 loss=0.9\nstep 2 loss=nan\nstep 2 loss=nan\nstep 2 loss=nan\n", ""},
        {"step 1 loss=0.9\nstep 2 loss=nan\nstep 3 loss=nan\nstep 4 loss=nan\nstep 5 loss=0.8\n", ""},
        {"step 1 val_loss=nan\nstep 2 val_loss=nan\nstep 3 val_loss=nan\n", ""},
        {"step 1 auc=0.5 loss_scale=2.0\nstep 2 auc=nan loss_scale=inf\nstep 3 auc=nan loss_scale=inf\nstep "
         "4 auc=nan loss_scale=inf\n",
         ""},
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        struct metrics *metrics = metrics_in(NULL, logs[i][0], strlen(logs[i][0]));
        assert_string_equal(metrics_diverged(metrics) ? metrics_diverged(metrics)->name : "", logs[i][1]);
        metrics_free(metrics);
    }
}

TEST(a_long_log_is_sampled_evenly_and_its_end_is_exact)
{
    char path[] = "/tmp/sjtop-metrics-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    for (int step = 1; step <= 200000; step++)
        fprintf(file, "step %06d loss=%06d.5\n", step, 200000 - step);
    fclose(file);
    struct log_excerpt excerpt;
    log_read_named(path, &excerpt);
    struct metrics *metrics = job_metrics(NULL, &excerpt);
    unlink(path);
    assert_true(metrics->is_sampled && metrics->at->last.value == 0.5 && metrics->at->max == 199999.5);
    assert_in_range(metrics->at->points.len, 16, 32);
    for (size_t i = 1; i < metrics->at->points.len; i++)
        assert_in_range(metrics->at->points.at[i].step - metrics->at->points.at[i - 1].step, 1, 25000);
    metrics_free(metrics);
    log_excerpt_free(&excerpt);
}

TEST(curves_are_drawn_with_their_bad_values)
{
    static const char log[] = "step 0 loss=100.0\nstep 1 loss=10.0\nstep 2 loss=1.0\nstep 3 loss=nan\n";
    struct metrics *metrics = metrics_in(NULL, log, strlen(log));
    struct page page;
    page_init(&page, 40, 0, true);
    plot_main_metrics(&page, metrics);
    assert_own_string(page_line_text(&page, 0), "loss 100 #__x nan");
    const struct plot_series series[] = {{"a", metrics->at}, {"b", metrics->at}};
    struct plot_frame frame = plot_frame_of(&(struct plot){series, 2, .log_scale = true});
    assert_true(plot_y(&frame, 10) == 0.5 && frame.axis == AXIS_STEP && frame.right == 3);
    for (page.width = 1; page.width < 40; page.width++) {
        size_t before = page.lines.len;
        plot_draw(&page, &(struct plot){series, 2, page.width % 2, page.width % 3}, 5 + page.width);
        assert_int_equal(page.lines.len - before, 5 + page.width);
    }
    page_free(&page);
    metrics_free(metrics);
}

TEST(a_script_gives_each_task_its_values)
{
    static const char script[] =
        "LR=(0.1 0.01 '1e-3')\nBS=(16\n 32)\nOTHER=($(ls))\n# ${LR[0]}\nN=${#LR[@]}\n"
        "i=$((SLURM_ARRAY_TASK_ID - 1))\n"
        "train ${LR[$((i % N))]} \"${BS[$i / 3]}\" ${OTHER[$i]} ${LR[$unknown]}\n";
    assert_own_string(script_task_values(script, 6), " LR=1e-3 BS=32");
    assert_own_string(script_task_values(script, 7), " LR=0.1");
}

TEST(the_best_task_is_named_only_where_the_name_shows_the_direction)
{
    static const char *const logs[] = {
        "lr=0.1 depth=4 pid=7\nepoch 1 val_loss=0.5 acc=0.9 Temp=1.0\n",
        "Namespace(batch=8, lr=0.01, depth=4, pid=8)\nepoch 1 val_loss=0.4 acc=0.8 Temp=2.0\n",
        "lr=1 depth=4\nepoch 1 val_loss=0.1 acc=0.99 Temp=3.0\nepoch 2 val_loss=nan\nepoch 3 val_loss=nan\n"};
    struct jobs jobs = {0};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        char id[] = {'7', '_', (char)('0' + i), '\0'};
        struct job *job = job_new(id);
        job->state = STATE_COMPLETED;
        job->log = xcalloc(1, sizeof *job->log);
        job->log->metrics = metrics_in(job, logs[i], strlen(logs[i]));
        jobs_add(&jobs, job);
    }
    struct array_results results;
    array_results_of(&jobs, NULL, &results);
    assert_true(results.best->index == 1 && results.at[2].diverged);
    assert_own_string(array_results_parameters(&results, results.best), "lr=0.01");
    array_results_free(&results);
    array_results_of(&jobs, "acc", &results);
    assert_int_equal(results.best->index, 0);
    array_results_free(&results);
    array_results_of(&jobs, "Temp", &results);
    assert_true(results.len == 3 && !results.best);
    array_results_free(&results);
    jobs_free(&jobs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_read_and_settings_are_not),
        cmocka_unit_test(a_look_after_every_byte_gives_what_one_look_gives),
        cmocka_unit_test(only_a_loss_or_energy_that_stays_bad_has_diverged),
        cmocka_unit_test(a_long_log_is_sampled_evenly_and_its_end_is_exact),
        cmocka_unit_test(curves_are_drawn_with_their_bad_values),
        cmocka_unit_test(a_script_gives_each_task_its_values),
        cmocka_unit_test(the_best_task_is_named_only_where_the_name_shows_the_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
