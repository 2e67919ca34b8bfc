/* The job list's rows and their layout. */
#include "show/draw/widgets.h"
#include "show/export/json.h"
#include "show/pages/job_table.h"
#include "testing.h"
#include "util/intern.h"
#include "util/text.h"
#include "util/units.h"

#include <locale.h>

static struct config config;
static struct monitor *monitor;

static struct entry *add(const char *id, const char *name, enum job_state state, float cpu_pct)
{
    struct job *job = job_new(id);
    job->state = state;
    job->gpus = job->cpus = 1;
    job->accounted = state == STATE_COMPLETED;
    job->elapsed_s = 100;
    job->total_cpu_s = cpu_pct;
    intern_set(&job->name, name);
    struct entry *entry = monitor_hold(monitor, job);
    job_free(job);
    entry->in_scope = true;
    entry->cpu_pct = cpu_pct;
    entry->severity = SEVERITY_NONE;
    return entry;
}

static int set_up(__attribute__((unused)) void **state)
{
    config_init(&config);
    monitor = monitor_new(source_new(&config, NULL, NULL), NULL);
    add("9", "done", STATE_COMPLETED, 80);
    add("10", "計算の名前がとても長いジョブです\033[2J", STATE_PENDING, NAN);
    add("11_1", "sweep", STATE_RUNNING, 40);
    add("11_2", "sweep", STATE_COMPLETED, 60);
    add("11_[3-99%1]", "sweep", STATE_PENDING, NAN);
    add("12", "relax", STATE_RUNNING, 2)->severity = SEVERITY_CRITICAL;
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    struct source *source = monitor_source(monitor);
    monitor_free(monitor);
    source_free(source);
    config_free(&config);
    return 0;
}

static char *order(struct row_options options)
{
    struct job_rows rows = {0};
    struct buf ids = {0};
    job_rows_build(&rows, &(struct monitors){&monitor, 1, 1}, &options);
    VEC_EACH (row, &rows)
        buf_join(&ids, " ", row->fold ? "array" : row->entry->job->id);
    job_rows_free(&rows);
    return buf_take(&ids);
}

TEST(what_needs_a_look_comes_first)
{
    assert_own_string(order((struct row_options){0}), "12 array 10 9");
    assert_own_string(order((struct row_options){.open = &(struct array_ids){(uint32_t[]){11}, 1, 1}}),
                      "12 array 11_1 11_[3-99%1] 11_2 10 9");
}

TEST(unknown_figures_sort_last_either_way)
{
    assert_own_string(order((struct row_options){.sort = job_column_named("cpu")}), "9 array 12 10");
    assert_own_string(order((struct row_options){.sort = job_column_named("cpu"), .reverse = true}),
                      "12 array 9 10");
}

TEST(names_sort_with_their_numbers_in_order)
{
    const char *const ids[] = {"21", "22", "23", "24"};
    const char *const names[] = {"xRun10", "xrun9", "xrun-with-a-long-stem-10", "xrun-with-a-long-stem-9"};
    struct entry *added[COUNT_OF(ids)];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        added[i] = add(ids[i], names[i], STATE_RUNNING, 0);
    assert_own_string(order((struct row_options){.filter = "xrun", .sort = job_column_named("name")}),
                      "24 23 22 21");
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        added[i]->in_scope = false;
}

TEST(a_workflow_is_as_far_as_its_driver_says_and_fails_once)
{
    struct entry *added[] = {add("30", "snakemake", STATE_RUNNING, 1),
                             add("31", "snakejob.a.1.sh", STATE_COMPLETED, 1),
                             add("32", "snakejob.a.2.sh", STATE_FAILED, 1)};
    struct job *driver = added[0]->job;
    struct job_rows rows = {0};
    struct monitors monitors = {&monitor, 1, 1};
    struct row_options options = {.filter = "snake", .by_work = true};
    for (int i = 0; i < 3; i++)
        added[i]->job->work = (struct work_place){
            .kind = WORK_WORKFLOW, .id = 30, .position = i + 1, .count = 3, .is_driver = !i, .leads = i == 2};
    job_rows_build(&rows, &monitors, &options);
    assert_true(isnan(job_row_progress(&rows.at[0])));
    driver->log = xcalloc(1, sizeof *driver->log);
    driver->log->progress = xcalloc(1, sizeof *driver->log->progress);
    driver->log->progress->latest = (struct job_progress){.pct = 10, .line = "1 of 10 steps (10%) done"};
    assert_int_equal((int)job_row_progress(&rows.at[0]), 10);
    driver->state = STATE_FAILED;
    added[0]->ending = added[2]->ending = ENDING_FAILED;
    job_rows_build(&rows, &monitors, &options);
    assert_int_equal(rows.at[0].fold->failed, 1);
    job_rows_free(&rows);
    for (size_t i = 0; i < COUNT_OF(added); i++)
        added[i]->in_scope = false;
}

TEST(every_word_of_a_filter_must_match)
{
    assert_own_string(order((struct row_options){.filter = "SWEEP running"}), "11_1");
    assert_own_string(order((struct row_options){.filter = "pd"}), "10 array");
}

TEST(the_list_fits_every_width)
{
    struct job_rows rows = {0};
    struct row_options options = {0};
    job_rows_build(&rows, &(struct monitors){&monitor, 1, 1}, &options);
    for (int width = 20; width <= 250; width++) {
        struct job_table table;
        struct page page;
        page_init(&page, width, 24, false);
        assert_null(job_table_init(&table, "", true, false));
        job_table_measure(&table, rows.at, rows.len, 0);
        job_table_fit(&table, &page);
        int needed = 3 - table.gap;
        for (size_t i = 0; i < table.count; i++)
            needed += table.placed[i].width ? table.placed[i].width + table.placed[i].bar + table.gap : 0;
        assert_in_range(needed, 1, width);
        VEC_EACH (row, &rows)
            job_table_draw_row(&table, row, false, 0, &page);
        assert_null(strchr(page.text.data, '\033'));
        assert_true(width < 80 || strstr(page.text.data, "1 running, 97 waiting, 1 done"));
        page_free(&page);
    }
    job_rows_free(&rows);
}

TEST(a_paragraph_wraps_under_itself_and_loses_nothing)
{
    struct page page;
    page_init(&page, 12, 9, false);
    page_put(&page, STYLE_PLAIN, "> ");
    page_wrap(&page, STYLE_PLAIN, "one two three /a/very/long/path");
    const char *const lines[] = {"> one two", "  three /a/v", "  ery/long/p", "  ath"};
    assert_int_equal(page.lines.len, COUNT_OF(lines));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_own_string(page_line_text(&page, i), lines[i]);
    page_free(&page);
}

TEST(json_is_valid_whatever_goes_in)
{
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    struct json json = json_begin(out);
    json_string(&json, "name", "\"\\\n\033é\xFF");
    json_array(&json, "n");
    const double numbers[] = {NAN, 0.05, 99.999, -1.5, 100.1};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_number(&json, NULL, numbers[i]);
    json_count(&json, NULL, UNKNOWN);
    json_end_array(&json);
    json_end_object(&json);
    fclose(out);
    assert_own_string(
        text,
        "{\"schema\":1,\"name\":\"\\\"\\\\\\u000a\\u001bé\\ufffd\",\"n\":[null,0.05,100,-1.5,100.1,null]}\n");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_needs_a_look_comes_first),
        cmocka_unit_test(unknown_figures_sort_last_either_way),
        cmocka_unit_test(names_sort_with_their_numbers_in_order),
        cmocka_unit_test(a_workflow_is_as_far_as_its_driver_says_and_fails_once),
        cmocka_unit_test(every_word_of_a_filter_must_match),
        cmocka_unit_test(the_list_fits_every_width),
        cmocka_unit_test(a_paragraph_wraps_under_itself_and_loses_nothing),
        cmocka_unit_test(json_is_valid_whatever_goes_in),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
