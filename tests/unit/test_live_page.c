#include "testing.h"

#include "live_stage.h"
#include "show/pages/live_page.h"
#include "show/pages/process_rows.h"
#include "util/text.h"

#include <locale.h>

static void mixed(struct stage *stage, int t, size_t node, struct sample *sample)
{
    sample_work(sample, node == 700 ? 0 : stage->cores - stage->cores / 3, 100);
    if (node == 900 && t > 2)
        sample->span_ms = 0;
    if (node == 800)
        sample->mem_used_bytes = 63 * GIB;
}

static void hyperthreads(struct stage *stage, int t, size_t node, struct sample *sample)
{
    mixed(stage, t, node, sample);
    for (int i = 0; i < stage->cores; i++) {
        sample->cores.at[i].physical = (uint16_t)(i / 2);
        sample->cores.at[i].id = (uint16_t)(i / 2 + i % 2 * stage->cores / 2);
    }
}

static void play(struct stage *stage, int nodes, int cores, int gpus, stage_script *script)
{
    stage_init(stage, nodes, cores, gpus);
    stage->config.findings_min_runtime = 2;
    for (int i = 0; i < 6; i++)
        stage_step(stage, script);
}

/* Its lines, each ended by a newline; the caller frees it. */
static char *draw(const struct stage *stage, struct live_layout *layout, int width, int height, size_t *lines)
{
    struct page page;
    struct buf text = {0};
    struct live_snapshot live = stage_live(stage);
    page_init(&page, width, height, false);
    live_page(&page, &live, layout);
    for (size_t i = 0; i < page.lines.len; i++) {
        char *line = page_line_text(&page, i);
        assert_in_range(text_width(line), 0, width);
        buf_printf(&text, "%s\n", line);
        free(line);
    }
    *lines = page.lines.len;
    page_free(&page);
    if (getenv("SJTOP_TEST_SHOW") && (width == 80 || width == 200) && (height == 21 || height == 47))
        puts(text.data);
    return buf_take(&text);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

TEST(every_core_is_drawn_at_every_size)
{
    static const int core_counts[] = {1, 2, 3, 7, 48, 64, 100, 256, 512};
    for (size_t i = 0; i < COUNT_OF(core_counts); i++) {
        struct stage stage;
        play(&stage, 1, core_counts[i], 0, mixed);
        for (int width = 20; width <= 220; width += 13) {
            for (int height = 2; height <= 60; height += 7) {
                struct live_layout layout = {0};
                size_t lines = 0;
                char *text = draw(&stage, &layout, width, height, &lines);
                const char *cores = strchr(strstr(text, "\n cn0001  CPU") + 1, '\n');
                int drawn = layout.level == LEVEL_BARS ? count_of(cores, "%]")
                                                       : count_of(cores, "█") + count_of(cores, "▁");
                assert_int_equal(drawn, core_counts[i]);
                if (layout.level == LEVEL_BARS)
                    assert_in_range(lines, 1, height);
                free(text);
                live_layout_free(&layout);
            }
        }
        stage_free(&stage);
    }
}

static void expect_fit(int nodes, int cores, int gpus, stage_script *script, enum live_level small,
                       enum live_level large)
{
    struct stage stage;
    struct live_layout layout = {0};
    size_t lines = 0;
    play(&stage, nodes, cores, gpus, script);
    free(draw(&stage, &layout, 80, 21, &lines));
    assert_int_equal(layout.level, small);
    assert_in_range(lines, 1, 21);
    free(draw(&stage, &layout, 200, 47, &lines));
    assert_int_equal(layout.level, large);
    assert_in_range(lines, 1, 47);
    live_layout_free(&layout);
    stage_free(&stage);
}

TEST(bars_give_way_to_cells_and_then_to_nodes)
{
    expect_fit(1, 32, 2, mixed, LEVEL_BARS, LEVEL_BARS);
    expect_fit(1, 256, 4, hyperthreads, LEVEL_CELLS, LEVEL_BARS);
    expect_fit(4, 128, 0, mixed, LEVEL_CELLS, LEVEL_CELLS);
    expect_fit(40, 64, 0, mixed, LEVEL_NODES, LEVEL_NODES);
    expect_fit(4000, 4, 0, mixed, LEVEL_NODES, LEVEL_NODES);
}

TEST(the_worst_of_a_thousand_nodes_come_first_and_zoom)
{
    struct stage stage;
    struct live_layout layout = {0};
    size_t lines = 0;
    play(&stage, 1000, 128, 0, mixed);
    char *text = draw(&stage, &layout, 80, 21, &lines);
    assert_in_range(lines, 1, 21);
    assert_memory_equal(layout.order.at, ((size_t[]){900, 800, 700, 0}), 4 * sizeof(size_t));
    assert_non_null(strstr(text, "1000 nodes, worst first"));
    assert_non_null(strstr(text, ">cn0901 stale: no sample for 10s"));
    free(text);
    layout.selected = 700;
    layout.chosen = layout.zoomed = true;
    text = draw(&stage, &layout, 80, 21, &lines);
    assert_non_null(strstr(text, ">cn0701"));
    assert_int_equal(count_of(text, "▁"), 128);
    free(text);
    live_layout_free(&layout);
    stage_free(&stage);
}

static void alternating(struct stage *stage, int t, size_t node, struct sample *sample)
{
    (void)node;
    sample_work(sample, stage->cores, t % 4 ? 20 : 80);
}

TEST(means_and_graphs_cover_all_that_was_watched)
{
    struct stage stage;
    stage_init(&stage, 1, 1, 0);
    for (int i = 0; i < 20000; i++)
        stage_step(&stage, alternating);
    const struct core_stats *core = stage.series.nodes.at[0].cores.at;
    assert_int_equal(lroundf(core->mean), 50);
    assert_int_equal(lroundf(sqrtf(core->variance)), 30);
    const struct series_point *first = stage.series.points.at;
    assert_in_range(stage.series.points.len, SERIES_MAX_POINTS / 4, SERIES_MAX_POINTS);
    assert_int_equal(llround(first->at - first->span_s), STAGE_START);
    assert_in_range(llround(first->span_s), 2, 400);
    assert_in_range(llround(first->cpu_pct), 49, 51);
    stage_free(&stage);
}

static void family(struct stage *stage, int t, size_t node, struct sample *sample)
{
    /* pid, parent, CPU. The last two are each other's parents, which only a lying probe could say. */
    static const int rows[][3] = {{10, 1, 0},  {11, 10, 5}, {12, 10, 90},
                                  {13, 12, 1}, {20, 21, 0}, {21, 20, 0}};
    mixed(stage, t, node, sample);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct process *process = sample_add_process(sample);
        process->pid = rows[i][0];
        process->parent = rows[i][1];
        process->cpu_pct = rows[i][2];
        process->command = xasprintf("program%zu", i);
    }
}

static char *listed(const struct stage *stage, struct process_choice choice)
{
    struct live_snapshot live = stage_live(stage);
    struct process_rows rows = {0};
    struct buf text = {0};
    process_rows_list(&rows, &live, &choice);
    VEC_EACH (row, &rows)
        buf_printf(&text, "%.*s%lld ", row->depth, ">>>>", (long long)row->process->pid);
    VEC_FREE(&rows);
    return buf_take(&text);
}

TEST(processes_as_a_list_and_as_a_tree)
{
    struct stage stage;
    play(&stage, 1, 4, 0, family);
    assert_own_string(listed(&stage, (struct process_choice){.sort = BY_CPU}), "12 11 13 10 20 21 ");
    assert_own_string(listed(&stage, (struct process_choice){.sort = BY_PID, .inverted = true}),
                      "21 20 13 12 11 10 ");
    assert_own_string(listed(&stage, (struct process_choice){.tree = true}), "10 >12 >>13 >11 21 >20 ");
    assert_own_string(listed(&stage, (struct process_choice){.tree = true, .filter = "GRAM3"}), "13 ");
    stage_free(&stage);
}

int main(void)
{
    setlocale(LC_ALL, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_core_is_drawn_at_every_size),
        cmocka_unit_test(bars_give_way_to_cells_and_then_to_nodes),
        cmocka_unit_test(the_worst_of_a_thousand_nodes_come_first_and_zoom),
        cmocka_unit_test(means_and_graphs_cover_all_that_was_watched),
        cmocka_unit_test(processes_as_a_list_and_as_a_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
