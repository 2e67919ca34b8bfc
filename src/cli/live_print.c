#include "cli/live_print.h"

#include "show/draw/widgets.h"
#include "show/pages/job_page.h"
#include "show/pages/live_page.h"
#include "show/pages/process_rows.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_PROCESSES = 20 };

static void draw_processes(struct page *page, const struct live_snapshot *live)
{
    struct process_choice choice = {.sort = BY_CPU};
    struct process_rows rows = {0};
    process_rows_list(&rows, live, &choice);
    if (rows.len) {
        page_newline(page);
        process_rows_titles(page, &rows, &choice);
    }
    for (size_t i = 0; i < MIN_OF(rows.len, MAX_PROCESSES); i++)
        process_rows_draw(page, live, &rows, i);
    if (rows.len > MAX_PROCESSES)
        page_wrapf(page, STYLE_DIM, _("These are the busiest %d of %zu processes; --json lists them all."),
                   MAX_PROCESSES, rows.len);
    VEC_FREE(&rows);
}

void live_print(const struct invocation *call, const struct live_snapshot *live)
{
    const struct job *job = live->job;
    if (call->json) {
        struct json json = json_begin(stdout);
        live_json_keys(&json, live);
        json_end_object(&json);
        return;
    }
    struct page page;
    struct live_layout layout = {0};
    cli_page(call, &page);
    page_printf(&page, STYLE_BOLD, " %s %s  ", job->id, str_or(job->name, ""));
    page_put(&page, state_style(job->state), state_name(job->state));
    page_printf(&page, STYLE_DIM, "  %s", format_time((int64_t)live->now).text);
    page_newline(&page);
    live_page_warnings(&page, live);
    job_page_progress(&page, job, (int64_t)live->now);
    live_page(&page, live, &layout);
    draw_processes(&page, live);
    cli_print(call, &page);
    live_layout_free(&layout);
}
