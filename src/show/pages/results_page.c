#include "show/pages/results_page.h"

#include "show/draw/grid.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/loop.h"

/* Finding a task's parameters takes a pass over the others. */
enum { MAX_NAMED = 10, MAX_DESCRIBED = 500 };

static void draw_diverged(struct page *page, const struct array_results *results)
{
    struct buf tasks = {0};
    size_t count = 0;
    VEC_EACH (task, results)
        if (task->diverged && count++ <= MAX_NAMED)
            buf_join(&tasks, ", ", count > MAX_NAMED ? "..." : format_count(task->job->key.index).text);
    if (count)
        page_wrapf(page, STYLE_CRITICAL, ngettext("Task %s diverged.", "Tasks %s diverged.", count),
                   tasks.data);
    buf_free(&tasks);
}

void results_page_summary(struct page *page, const struct array_results *results, int64_t ends_at)
{
    if (results->best) {
        char *parameters = array_results_parameters(results, results->best);
        page_printf(page, STYLE_GOOD,
                    results->is_open ? _("Best so far: task %u, %s %s") : _("Best: task %u, %s %s"),
                    results->best->job->key.index, results->name,
                    format_metric(results->best->metric->last.value).text);
        page_wrapf(page, STYLE_PLAIN, *parameters ? " (%s)" : "%s", parameters);
        free(parameters);
    }
    draw_diverged(page, results);
    if (ends_at > 0)
        page_wrapf(page, STYLE_PLAIN, _("The rest end about %s."),
                   format_time_soon(ends_at, clock_now()).text);
}

static void put_row(struct grid *grid, const struct array_results *results, const struct task_result *task)
{
    const struct job *job = task->job;
    const struct job_progress *progress = job_progress(job);
    int64_t end = task->diverged ? UNKNOWN : job_expected_end(job);
    enum style style = task->diverged ? STYLE_CRITICAL : task == results->best ? STYLE_GOOD : STYLE_PLAIN;
    char *parameters = task - results->at < MAX_DESCRIBED ? array_results_parameters(results, task) : NULL;
    grid_put(grid, style, format_count(job->key.index).text);
    grid_put(grid, style, task->metric ? format_metric(task->metric->last.value).text : NULL);
    grid_put(grid, state_style(job->state), state_name(job->state));
    grid_put(grid, STYLE_PLAIN,
             progress && !isnan(progress->pct) ? format_pct(floor(progress->pct)).text : "");
    grid_put(grid, STYLE_PLAIN, end > 0 ? format_time_soon(end, clock_now()).text : "");
    grid_put(grid, STYLE_DIM, parameters);
    free(parameters);
}

void results_page_grid(struct grid *grid, const struct array_results *results, size_t rows)
{
    grid_column(grid, _("TASK"), GRID_RIGHT);
    grid_column(grid, results->name, GRID_RIGHT);
    grid_column(grid, _("STATE"), 0);
    grid_column(grid, results->is_open ? _("WORK") : "", GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, results->is_open ? _("ENDS") : "", GRID_OPTIONAL);
    grid_column(grid, _("PARAMETERS"), GRID_SHRINK | GRID_OPTIONAL);
    for (size_t i = 0; i < MIN_OF(rows, results->len); i++)
        put_row(grid, results, &results->at[i]);
}

static bool has_curve(const struct task_result *task)
{
    return task->metric && task->metric->points.len > 1;
}

void results_page_curves(struct page *page, const struct array_results *results, size_t selected)
{
    enum { MAX_CURVES = 4, HEADING_LINES = 2, MIN_HEIGHT = 10, MAX_HEIGHT = 24 };
    struct plot_series series[MAX_CURVES];
    struct plot plot = {.series = series};
    int height = MIN_OF(page_lines_left(page) - HEADING_LINES, MAX_HEIGHT);
    for (size_t i = 0; i < results->len && height >= MIN_HEIGHT; i++) {
        const struct task_result *task = &results->at[i];
        /* The last finite values of a task that diverged would flatten the other curves. */
        if (!has_curve(task) || (i != selected && (task->diverged || plot.count == MAX_CURVES)))
            continue;
        plot.count = MIN_OF(plot.count + 1, MAX_CURVES);
        series[plot.count - 1] = (struct plot_series){task->job->id, task->metric};
    }
    if (plot.count < 2)
        return;
    widget_heading(page, results->name);
    plot_draw(page, &plot, height);
}
