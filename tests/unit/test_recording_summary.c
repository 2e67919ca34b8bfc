/* A recording's figures, its findings, and how they are drawn. */
#include "recording.h"

#include "judge/findings/recorded.h"
#include "show/export/html_report.h"
#include "show/pages/recording_page.h"
#include "source/recording/recording_writer.h"
#include "util/child.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/text.h"

#include <locale.h>

static struct recording_summary *observe(void)
{
    struct recording_summary *summary = recording_load(&config, job);
    assert_non_null(summary);
    recorded_take(job, recorded_observed(job, summary, &config));
    return summary;
}

static void assert_finding(const char *code, const char *words)
{
    struct assessment assessment;
    assess_job(job, NULL, &config, &assessment);
    const struct finding *finding = findings_get(&assessment.findings, code);
    if (!finding || !strstr(finding->message, words))
        fail_msg("%s: %s", code, finding ? finding->message : "not raised");
    assessment_free(&assessment);
}

static char *drawn(const struct recording_summary *summary, int width, bool ascii)
{
    struct page page;
    struct buf text = {0};
    page_init(&page, width, 0, ascii);
    page.verbose = true;
    recording_draw(&page, summary, job, &config);
    for (size_t i = 0; i < page.lines.len; i++) {
        char *line = page_line_text(&page, i);
        if (width >= 60)
            assert_in_range(text_width(line), 0, width);
        buf_printf(&text, "%s\n", line);
        free(line);
    }
    page_free(&page);
    return buf_take(&text);
}

TEST(a_job_of_ten_seconds_has_a_graph)
{
    free(record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 10}));
    struct recording_summary *summary = observe();
    assert_int_equal(summary->columns, 10);
    for (size_t i = 0; i < summary->columns; i++)
        assert_near(summary->series[SERIES_CPU][i], 100, 0);
    char *text = drawn(summary, 80, true);
    assert_non_null(strstr(text, "100%|##########"));
    assert_null(strstr(text, "GPU"));
    free(text);
    recording_summary_free(summary);
}

static void hangs_after_an_hour(struct sample *sample, int64_t at)
{
    if (at < HOUR)
        all_busy(sample, at);
    sample->mem_used_bytes = at == 2400 ? 5 * GIB : GIB;
    sample->mem_cache_bytes = 3 * GIB;
}

TEST(a_stall_a_short_peak_and_the_last_hours_are_told)
{
    free(record((struct plan){hangs_after_an_hour, .nodes = 1, .cores = 2, .until = 6 * HOUR, .every = 5}));
    struct recording_summary *summary = observe();
    const struct recorded_core *core = &summary->nodes.at[0].cores.at[0];
    assert_near(core->whole.mean, 100.0 / 6, 0.1);
    assert_near(core->whole.deviation, 100 * sqrt(5) / 6, 0.1);
    assert_near(core->recent.mean, 0, 0);
    assert_int_equal(job->observed->mem_peak_bytes, 5 * GIB);
    assert_finding("stalled", "idle for the last ");
    assert_near(summary->last_ms - summary->active_until_ms, 5 * HOUR * 1000, 30000);
    char *text = drawn(summary, 80, true);
    assert_non_null(strstr(text, "17% ~37   0% ~ 0 idle lately"));
    assert_non_null(strstr(text, "of the limit of 8"));
    free(text);
    recording_summary_free(summary);
}

static void only_copies(struct sample *sample, int64_t at)
{
    (void)at;
    sample->io_write_bps = 10 * MIB;
}

static void one_thread_of_each_core(struct sample *sample, int64_t at)
{
    (void)at;
    VEC_EACH (core, &sample->cores) {
        core->physical = core->id / 2;
        core->user = core->id % 2 ? 0 : 100;
    }
}

static void gpu_without_figures(struct sample *sample, int64_t at)
{
    (void)at;
    sample->gpus.at[0].busy_pct = NAN;
}

static void one_thread_on_a_crowded_node(struct sample *sample, int64_t at)
{
    (void)at;
    sample->cores.at[0].user = 4;
    sample->cpus_waiting = 0.96;
    sample->cpus_waiting_bound = 0;
}

TEST(a_thread_that_waits_for_its_core_is_not_idle)
{
    free(record((struct plan){one_thread_on_a_crowded_node, .nodes = 1, .cores = 4, .until = HOUR}));
    recording_summary_free(observe());
    assert_finding("cpu-starved", "lost 96%");
    assert_finding("cores-idle", "3 of 4 cores were idle over the whole recording (cn1: 1-3)");
    assert_null(findings_get(&job->observed->findings, "stalled"));
}

TEST(work_of_any_kind_raises_no_alarm)
{
    behaviour *const works[] = {all_busy, only_copies, one_thread_of_each_core, gpu_without_figures};
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        char *path = record(
            (struct plan){works[i], 2, 4, works[i] == gpu_without_figures, .until = HOUR, .every = 30});
        recording_summary_free(observe());
        assert_int_equal(job->observed->findings.len, 0);
        assert_true(isnan(job->observed->gpu_pct));
        observed_free(job->observed);
        job->observed = NULL;
        unlink(path);
        free(path);
    }
}

static void first_core_and_gpu_of_first_node(struct sample *sample, int64_t at)
{
    if (str_eq(sample->node, "cn1")) {
        sample->cores.at[0].user = 100;
        sample->gpus.at[0].busy_pct = at % 60 ? 100 : 20;
    }
}

TEST(idle_cores_nodes_and_gpus_are_named_and_gpu_use_is_a_mean)
{
    free(record((struct plan){first_core_and_gpu_of_first_node, 3, 32, 2, .until = HOUR, .every = 30}));
    recording_summary_free(observe());
    assert_finding("cores-idle", "95 of 96 cores were idle over the whole recording (cn1: 1-31; cn2: 0-31;");
    assert_finding("nodes-idle", "2 of 3 nodes did nothing in the whole recording: cn[2-3]");
    assert_finding("gpu-idle", "5 of 6 GPUs");
    struct assessment assessment;
    assess_job(job, NULL, &config, &assessment);
    assert_near(assessment.figures.gpu_pct, 10, 0.01);
    assert_true(assessment.figures.gpu_is_mean);
    assessment_free(&assessment);
}

static void first_node_does_most(struct sample *sample, int64_t at)
{
    (void)at;
    VEC_EACH (core, &sample->cores)
        core->user = str_eq(sample->node, "cn1") ? 100 : 20;
}

TEST(the_live_rules_judge_a_recording)
{
    free(record((struct plan){first_node_does_most, 3, 4, .until = HOUR, .every = 30}));
    recording_summary_free(observe());
    assert_int_equal(job->observed->findings.len, 1);
    assert_finding("imbalance", "Node cn1 is 100% busy, and the mean node 47%");
}

static void does_nothing(struct sample *sample, int64_t at)
{
    (void)sample, (void)at;
}

TEST(glimpses_do_not_pass_for_the_whole_run)
{
    free(record((struct plan){does_nothing, .nodes = 1, .cores = 2, .until = 600}));
    free(record(
        (struct plan){does_nothing, .nodes = 1, .cores = 2, .from = 9 * HOUR, .until = 9 * HOUR + 600}));
    struct recording_summary *summary = observe();
    assert_near(job->observed->last_at - job->observed->first_at, 1200, 10);
    assert_int_equal(job->observed->findings.len, 0);
    assert_true(isnan(summary->series[SERIES_CPU][summary->columns / 2]));
    recording_summary_free(summary);
    job->node_count = 2;
    observed_free(job->observed);
    job->observed = NULL;
    recording_summary_free(observe());
    assert_false(job->observed->all_nodes);
}

TEST(a_live_probe_keeps_the_present_and_the_recording_gives_the_past)
{
    free(record((struct plan){hangs_after_an_hour, .nodes = 1, .cores = 2, .until = 2 * HOUR, .every = 30}));
    job->state = STATE_RUNNING;
    job->observed = observed_new();
    job->observed->all_nodes = true;
    job->observed->first_at = job->end - 10;
    job->observed->last_at = job->end + 5;
    job->observed->cpu_pct = job->observed->cpu_now_pct = 1;
    findings_add(&job->observed->findings, "io-wait", SEVERITY_WARNING, "Seen live.");
    recording_summary_free(observe());
    assert_near(job->observed->cpu_pct, 50, 0.1);
    assert_near(job->observed->cpu_now_pct, 1, 0);
    assert_finding("io-wait", "Seen live.");
    assert_finding("stalled", "has been idle for the last 1h");
}

TEST(time_that_two_writers_saw_counts_once)
{
    free(record((struct plan){only_copies, .nodes = 1, .cores = 2, .until = HOUR, .every = 30}));
    free(record((struct plan){only_copies, .nodes = 1, .cores = 2, .from = 3000, .until = 4000, .every = 2}));
    struct recording_summary *summary = observe();
    assert_int_equal(summary->covered_ms, 4000 * 1000);
    assert_near(summary->write_bytes, 10 * MIB * 4000, 1);
    recording_summary_free(summary);
}

TEST(every_size_fits_and_no_core_is_left_out_silently)
{
    const int sizes[][2] = {{1, 1}, {2, 128}, {40, 64}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *path =
            record((struct plan){all_busy, sizes[i][0], sizes[i][1], 1, .until = 4 * HOUR, .every = 600});
        struct recording_summary *summary = observe();
        for (int width = 20; width <= 300; width += 20) {
            char *text = drawn(summary, width, width % 40);
            if (width >= 80)
                assert_non_null(strstr(text, i == 0 ? " 0" : i == 1 ? " 127" : "2560 cores one by one"));
            free(text);
        }
        struct buf log = {0};
        recording_log(&log, summary, job, &config);
        int lines = 0;
        for (const char *at = buf_str(&log); *at; at++)
            lines += *at == '\n';
        assert_int_equal(lines, 2 + sizes[i][0] * sizes[i][1]);
        buf_free(&log);
        recording_summary_free(summary);
        unlink(path);
        free(path);
    }
}

static void hostile(struct sample *sample, int64_t at)
{
    all_busy(sample, at);
    str_copy(sample->node, sizeof sample->node, "<b>node\x1b[2J");
    str_copy(sample->gpus.at[0].name, sizeof sample->node, "</svg><script>");
}

TEST(outside_text_stays_text_in_the_page)
{
    free(record((struct plan){hostile, 1, 2, 1, .until = 10}));
    intern_set(&job->name, "\"><script>alert(1)</script>\xff&amp;");
    struct recording_summary *summary = observe();
    struct assessment assessment;
    struct html_report html_report = {0};
    assess_job(job, NULL, &config, &assessment);
    html_report_add(&html_report, job, &assessment, NULL, summary, &config);
    html_report_add(&html_report, job, &assessment, NULL, NULL, &config);
    char *html = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&html, &len);
    html_report_print(&html_report, out);
    fclose(out);
    assert_non_null(strstr(html, "&#34;&#62;&#60;script&#62;alert(1)&#60;/script&#62;?&#38;amp;"));
    assert_non_null(strstr(html, "&#60;b&#62;node?[2J"));
    assert_true(!strstr(html, "<script") && !strstr(html, "nan") && !strpbrk(html, "\x1b\xff"));
    free(html);
    html_report_free(&html_report);
    assessment_free(&assessment);
    recording_summary_free(summary);
}

struct delivery {
    bool done;
    struct recording_summary *summary;
};

static void take_summary(void *context, struct recording_summary *summary)
{
    *(struct delivery *)context = (struct delivery){true, summary};
}

TEST(what_the_dashboard_keeps_comes_back_through_a_child)
{
    struct recording_writer *writer = recording_writer_new(&config, job);
    for (int at = 1; at <= 5; at++) {
        struct sample sample;
        idle_sample(&sample, &(struct plan){.cores = 3, .gpus = 1}, 0);
        sample.at = START + at;
        sample.span_ms = 1000;
        sample.cores.at[2].user = 70;
        recording_writer_add(writer, &sample);
        sample_free(&sample);
    }
    recording_writer_free(writer);
    child_wait_all(60000);
    struct delivery delivery = {0};
    recording_load_start(&config, job, take_summary, &delivery);
    loop_until(&delivery.done);
    const struct recorded_node *node = &delivery.summary->nodes.at[0];
    assert_int_equal(delivery.summary->covered_ms, 5000);
    assert_int_equal(node->heat.at[node->heat.len - 1], 70);
    assert_string_equal(node->gpus.at[0].name, "A100");
    recording_summary_free(delivery.summary);
    config.site_record = false;
    assert_null(recording_writer_new(&config, job));
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        WITH_STORE(a_job_of_ten_seconds_has_a_graph),
        WITH_STORE(a_stall_a_short_peak_and_the_last_hours_are_told),
        WITH_STORE(a_thread_that_waits_for_its_core_is_not_idle),
        WITH_STORE(work_of_any_kind_raises_no_alarm),
        WITH_STORE(idle_cores_nodes_and_gpus_are_named_and_gpu_use_is_a_mean),
        WITH_STORE(the_live_rules_judge_a_recording),
        WITH_STORE(glimpses_do_not_pass_for_the_whole_run),
        WITH_STORE(a_live_probe_keeps_the_present_and_the_recording_gives_the_past),
        WITH_STORE(time_that_two_writers_saw_counts_once),
        WITH_STORE(every_size_fits_and_no_core_is_left_out_silently),
        WITH_STORE(outside_text_stays_text_in_the_page),
        WITH_STORE(what_the_dashboard_keeps_comes_back_through_a_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
