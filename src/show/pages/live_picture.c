#include "show/pages/live_picture.h"

#include <math.h>

#include "analysis/job_log.h"
#include "show/draw/log_text.h"
#include "show/draw/widgets.h"
#include "show/pages/job_page.h"
#include "show/pages/process_rows.h"
#include "util/str.h"

enum {
    BESIDE_WIDTH = 160,
    MIN_PART = 3, /* a blank line, a title and a row */
    KEPT_PROCESSES = 4,
    KEEPS_FROM_HEIGHT = 20,
    KEEPS_UP_TO_NODES = 8
};

static void draw_verdict(struct page *page, const struct live_snapshot *live, const char *activity,
                         bool with_last_line)
{
    struct page text;
    struct strings tunnel = {0};
    const struct job_progress *progress = job_progress(live->job);
    page_init_part(&text, page, page->width - 2, page->height);
    notebook_commands(live->job, &tunnel);
    if (tunnel.len) {
        page_wrapf(&text, STYLE_INFO, _("On your own computer: %s"), tunnel.at[0]);
        page_wrap(&text, STYLE_INFO, tunnel.at[1]);
    } else if (activity && !findings_get(live->findings, "cpu-starved")) {
        page_wrap(&text, STYLE_BOLD, activity);
    }
    if (progress && (with_last_line || !isnan(progress->pct)))
        job_page_progress(&text, live->job, (int64_t)live->now);
    for (size_t i = 0; i < text.lines.len; i++) {
        page_put(page, STYLE_PLAIN, " ");
        page_put_line(page, &text, i);
        page_newline(page);
    }
    strings_free(&tunnel);
    page_free(&text);
}

static void draw_processes(struct page *page, const struct live_snapshot *live,
                           const struct process_rows *rows, const struct process_choice *choice, int lines)
{
    if (lines < MIN_PART || !rows->len)
        return;
    page_newline(page);
    process_rows_titles(page, rows, choice);
    for (size_t i = 0; i < MIN_OF(rows->len, (size_t)lines - 2); i++)
        process_rows_draw(page, live, rows, i);
}

static void draw_log(struct page *page, const struct log_window *log)
{
    if (page_lines_left(page) < MIN_PART || !log || !log->lines.len)
        return;
    page_newline(page);
    page_printf(page, STYLE_HEADING, " %s", _("The end of its log"));
    page_newline(page);
    for (size_t i = log->lines.len - MIN_OF((size_t)page_lines_left(page), log->lines.len);
         i < log->lines.len; i++) {
        page_put(page, STYLE_PLAIN, " ");
        log_text_draw(page, &log->lines.at[i], &(struct log_look){0}, 0);
    }
}

static void draw_beside(struct page *page, const struct live_snapshot *live, const struct process_rows *rows,
                        const struct process_choice *choice, const struct log_window *log)
{
    struct page left;
    struct page right;
    page_init(&left, page->width / 2, page_lines_left(page), page->ascii);
    page_init(&right, page->width - left.width - 2, left.height, page->ascii);
    draw_processes(&left, live, rows, choice, left.height);
    draw_log(&right, log);
    page_side_by_side(page, &left, &right);
    page_free(&left);
    page_free(&right);
}

/* Of SPARE lines, those for a part with so many ROWS that may take a SHARE of them. */
static int lines_for(size_t rows, int spare, double share)
{
    int lines = rows ? MIN_OF((int)MIN_OF(rows, 1000) + 2, MAX_OF((int)(spare * share), MIN_PART)) : 0;
    return lines <= spare ? lines : 0;
}

bool live_picture(struct page *page, const struct live_snapshot *live, struct live_layout *layout,
                  const char *activity, const struct log_window *log)
{
    if (layout->zoomed) {
        live_page(page, live, layout);
        return true;
    }
    int height = page->height;
    struct process_choice choice = {.sort = BY_CPU};
    struct process_rows rows = {0};
    process_rows_list(&rows, live, &choice);
    /* The cores shrink before the busiest processes go. */
    bool keeps = height >= KEEPS_FROM_HEIGHT && live->series->nodes.len <= KEEPS_UP_TO_NODES;
    int kept = keeps && rows.len ? (int)MIN_OF(rows.len, KEPT_PROCESSES) + 2 : 0;
    int needed = live_page_height(page, live) + kept;
    live_page_warnings(page, live);
    bool warns = findings_worst(live->findings) >= SEVERITY_WARNING;
    if (page_lines_left(page) > needed || height > 12)
        draw_verdict(page, live, !warns || page_lines_left(page) > needed + 1 ? activity : NULL,
                     page_lines_left(page) > needed && page_lines_left(page) - needed < 2 * MIN_PART);
    int spare = MAX_OF(page_lines_left(page) - needed, 0) + kept;
    size_t log_rows = log ? log->lines.len : 0;
    bool beside = page->width >= BESIDE_WIDTH && rows.len && log_rows;
    int for_processes =
        lines_for(beside ? MAX_OF(rows.len, log_rows) : rows.len, spare, beside || !log_rows ? 0.55 : 0.33);
    for_processes = MAX_OF(for_processes, kept);
    int for_log =
        beside || spare - for_processes < MIN_PART ? 0 : lines_for(log_rows, spare - for_processes, 0.55);

    page->height -= for_processes + for_log;
    live_page(page, live, layout);
    page->height = height;
    if (beside && for_processes) {
        draw_beside(page, live, &rows, &choice, log);
    } else {
        draw_processes(page, live, &rows, &choice, for_log ? for_processes : page_lines_left(page));
        draw_log(page, log);
    }
    VEC_FREE(&rows);
    return spare >= MIN_PART || keeps;
}
