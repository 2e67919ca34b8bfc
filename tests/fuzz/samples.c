/* The probe's output and saved snapshots, through the readers, the rules and every page. Each line gets a
 * right check sum first, or nothing that the fuzzer changed would be read. */
#include "judge/findings/live_rules.h"
#include "judge/stack_groups.h"
#include "show/pages/live_page.h"
#include "show/pages/process_rows.h"
#include "util/str.h"
#include "wire/sample.h"
#include "wire/snapshot.h"
#include "wire/stacks.h"

#include <locale.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void with_right_sums(struct buf *out, const uint8_t *data, size_t size)
{
    char *copy = xstrndup((const char *)data, size);
    for (char *rest = copy; rest;) {
        char *line = strsep(&rest, "\n");
        char *sum = strrchr(line, ' ');
        size_t start = out->len;
        if (sum && str_starts(line, "@sjtop ")) {
            buf_add(out, line, (size_t)(sum - line));
            line_end(out, start);
        } else {
            buf_printf(out, "%s\n", line);
        }
    }
    free(copy);
}

static void show(const struct live_snapshot *live, int width, int height)
{
    struct page page;
    struct live_layout layout = {0};
    struct process_rows rows = {0};
    page_init(&page, width, height, false);
    live_page(&page, live, &layout);
    layout.zoomed = true;
    live_page(&page, live, &layout);
    process_rows_list(&rows, live, &(struct process_choice){.tree = height, .threads = true});
    for (size_t i = 0; i < rows.len; i++)
        process_rows_draw(&page, live, &rows, i);
    VEC_FREE(&rows);
    live_layout_free(&layout);
    page_free(&page);
}

static void judge(const struct live_snapshot *live)
{
    struct config config;
    struct live_judge judge = {0};
    struct findings findings = {0};
    config_init(&config);
    live_judge(&judge, live->series, live->job, &config, live->now, &findings);
    findings_free(&findings);
    live_judge_free(&judge);
    config_free(&config);
}

static void ignore(void *context, const struct sample *sample)
{
    (void)context;
    (void)sample;
}

static void take_line(void *stacks, const char *text, const struct checked_line *line)
{
    (void)text;
    if (line)
        stacks_read(stacks, line);
}

static void group_stacks(const struct buf *text)
{
    struct stacks stacks = {0};
    struct stack_groups groups = {0};
    struct sample_reader *reader = sample_reader_new(ignore, take_line, &stacks);
    sample_reader_feed(reader, buf_str(text), text->len);
    sample_reader_free(reader);
    stack_groups_of(&groups, &stacks);
    free(stack_groups_summary(&groups));
    stack_groups_free(&groups);
    stacks_free(&stacks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    struct sample_reader *reader = sample_reader_new(ignore, NULL, NULL);
    sample_reader_feed(reader, (const char *)data, size);
    sample_reader_free(reader);

    struct buf text = {0};
    struct snapshot snapshot;
    if (size)
        with_right_sums(&text, data, size);
    group_stacks(&text);
    if (!snapshot_read(&snapshot, &text) && snapshot.series.nodes.len < 1000) {
        show(&snapshot.live, 80, 8);
        show(&snapshot.live, 20, 0);
        judge(&snapshot.live);
    }
    snapshot_free(&snapshot);
    char *order = buf_take(&text);
    order[strcspn(order, "\n")] = '\0';
    order_read(order, &(struct probe_order){0});
    free(order);
    return 0;
}
