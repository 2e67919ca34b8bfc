#include "show/pages/array_page.h"

#include "show/draw/widgets.h"
#include "show/pages/cause_page.h"
#include "show/pages/job_page.h"
#include "show/pages/job_set_page.h"
#include "show/pages/results_page.h"
#include "util/str.h"
#include "util/text.h"

enum { MAX_NODES = 4, MAX_TASKS_WIDTH = 40, MAX_CAUSES = 12, MAX_RESULTS = 20, MAX_CAUSES_IN_FULL = 4 };

static const char *const measure_labels[] = {N_("CPU"), N_("Memory"), N_("Time")};

bool array_report_advises(const struct array_report *report)
{
    const struct resources *resources = &report->resources;
    return sizing_changes(&report->sizing) || resources->cpus > 0 || resources->mem_bytes > 0 ||
           resources->limit_s > 0;
}

static struct label format_measure(enum task_figure measure, double value)
{
    if (measure == TASK_CPU)
        return format_pct(value);
    return measure == TASK_MEM ? format_size_short((int64_t)value) : format_span((int64_t)value);
}

static void draw_spread(struct page *page, enum task_figure measure, const struct histogram *spread)
{
    static const enum style styles[] = {STYLE_CPU, STYLE_MEMORY, STYLE_INFO};
    page_cell(page, STYLE_BOLD, MAX_OF(text_width(_("Memory")), text_width(_("Time"))) + 1, ALIGN_LEFT,
              _(measure_labels[measure]));
    if (!spread->count) {
        page_wrap(page, STYLE_DIM, _("unknown"));
        return;
    }
    size_t fullest = 1;
    for (size_t bin = 0; bin < SPREAD_BINS; bin++)
        fullest = MAX_OF(fullest, spread->bins[bin]);
    page_put(page, STYLE_DIM, "0[");
    for (size_t bin = 0; bin < SPREAD_BINS; bin++)
        for (int i = 0; i < MIN_OF(MAX_OF(page->width / 40, 1), 5); i++)
            widget_level(page, styles[measure],
                         spread->bins[bin] ? 100.0 * (double)spread->bins[bin] / (double)fullest : NAN);
    page_put(page, STYLE_DIM, "]");
    page_cell(page, STYLE_DIM, 7, ALIGN_LEFT, format_measure(measure, spread->top).text);
    page_wrapf(page, STYLE_PLAIN, _("least %s, median %s, most %s"),
               format_measure(measure, spread->least).text, format_measure(measure, spread->median).text,
               format_measure(measure, spread->most).text);
}

void array_page_top(struct page *page, const struct array_report *report)
{
    const struct group *group = report->group;
    const struct job *example = job_store_get(report->set->store, group->example);
    char *title = group_title(group);
    page_put(page, STYLE_HEADING, title);
    if (group->kind == GROUP_ARRAY && group->name)
        page_printf(page, STYLE_HEADING, " %s", group->name);
    free(title);
    page_put(page, STYLE_PLAIN, "  ");
    page_wrapf(page, STYLE_DIM, _("CPUs %s, memory %s, time limit %s"), format_count(example->cpus).text,
               format_size(example->mem_alloc_bytes).text, format_span(example->limit_s).text);
    job_set_page_counts(page, &group->totals);
    if (report->results.len)
        results_page_summary(page, &report->results, report->ends_at);
    for (enum task_figure measure = 0; measure < TASK_COUNT; measure++)
        if (report->summary.spreads[measure].count || !report->results.len)
            draw_spread(page, measure, &report->summary.spreads[measure]);
}

static void put_cause(struct grid *grid, const struct failure_group *cause)
{
    struct buf nodes = {0};
    for (size_t i = 0; i < MIN_OF(cause->nodes.len, (size_t)MAX_NODES); i++)
        buf_printf(&nodes, "%s%s (%zu)", i ? ", " : "", cause->nodes.at[i].node, cause->nodes.at[i].count);
    if (cause->nodes.len > MAX_NODES)
        buf_puts(&nodes, ", ...");
    char *tasks = text_cut(str_or(cause->tasks, ""), MAX_TASKS_WIDTH);
    grid_printf(grid, STYLE_PLAIN, "%zu", cause->jobs.len);
    grid_put(grid, cause->state == STATE_CANCELLED ? STYLE_DIM : STYLE_CRITICAL, cause->words);
    grid_put(grid, STYLE_PLAIN, tasks);
    grid_put(grid, STYLE_PLAIN, buf_str(&nodes));
    free(tasks);
    buf_free(&nodes);
}

static void put_outlier(struct grid *grid, const struct array_report *report, const struct outlier *outlier)
{
    const struct job *job = job_store_get(report->set->store, outlier->job);
    grid_put(grid, STYLE_PLAIN, "1");
    grid_printf(grid, STYLE_PLAIN, _("%s %s, where the median is %s"), _(measure_labels[outlier->measure]),
                format_measure(outlier->measure, outlier->value).text,
                format_measure(outlier->measure, report->summary.spreads[outlier->measure].median).text);
    grid_put(grid, STYLE_PLAIN, job->key.kind == ID_TASK ? format_count(job->key.index).text : job->id);
    grid_put(grid, STYLE_PLAIN, job->nodes);
}

void array_page_troubles(struct grid *grid, const struct array_report *report, size_t max_causes)
{
    const struct array_summary *summary = &report->summary;
    if (!summary->causes.len && !summary->outliers.len)
        return;
    grid_column(grid, _("JOBS"), GRID_RIGHT);
    grid_column(grid, _("WHAT STANDS OUT"), 0);
    grid_column(grid, _("TASKS"), GRID_SHRINK);
    grid_column(grid, _("NODES"), GRID_SHRINK);
    for (size_t i = 0; i < MIN_OF(summary->causes.len, max_causes); i++)
        put_cause(grid, &summary->causes.at[i]);
    VEC_EACH (outlier, &summary->outliers)
        put_outlier(grid, report, outlier);
}

void array_page_example(struct page *page, const struct array_report *report,
                        const struct failure_group *group)
{
    if (!group->known || !group->known->evidence.len || group->known->code == CAUSE_CANCELLED)
        return;
    const struct job *job = job_store_get(report->set->store, group->jobs.at[0]);
    char *title = xasprintf(_("As in %s"), job->id);
    widget_heading(page, title);
    cause_page(page, group->known,
               &(struct cause_options){.directory = job->detail ? job->detail->work_dir : NULL});
    free(title);
}

static void draw_advice(struct page *page, const struct array_report *report)
{
    const struct resources *resources = &report->resources;
    if (report->group->kind == GROUP_ARRAY) {
        struct job_facts example;
        job_set_facts(report->set, report->group->example, &example);
        /* The example's own findings are not on this page. */
        memset(example.verdicts, 0, sizeof example.verdicts);
        example.verdicts[RULE_cpu_low] = report->sizing.notes && report->findings.len &&
                                                 (!report->group->totals.unfinished || page_wants_more(page))
                                             ? SEVERITY_WARNING
                                             : SEVERITY_NONE;
        job_page_advice(page, &example, &report->sizing);
    } else if (array_report_advises(report)) {
        widget_heading(page, _("Resources that suit the largest of them"));
        job_page_resources(page, report->group->name, resources->cpus, resources->mem_bytes,
                           resources->limit_s);
        job_page_notes(page, resources->notes, true);
    }
}

void array_page_cause_notes(struct page *page, const struct array_summary *summary)
{
    if (summary->failing_node)
        page_wrapf(page, STYLE_WARNING,
                   _("%zu of the %zu failures were on %s, while other nodes did well. Try --exclude=%s, and "
                     "tell your administrators."),
                   summary->failed_there, summary->failed, summary->failing_node, summary->failing_node);
    if (summary->logs_unread)
        page_wrapf(page, STYLE_DIM,
                   _("The logs of %zu jobs were not read: of an array, sjtop reads those of %d tasks that "
                     "completed and of as many others."),
                   summary->logs_unread, MAX_ARRAY_LOGS);
}

void array_page_bottom(struct page *page, const struct array_report *report)
{
    if (report->summary.redo) {
        widget_heading(page, _("Still to redo"));
        page_put(page, STYLE_BOLD, "--array=");
        if (page->height) {
            page_wrap(page, STYLE_BOLD, report->summary.redo);
        } else { /* in one piece, to be pasted */
            page_put(page, STYLE_BOLD, report->summary.redo);
            page_newline(page);
        }
    }
    bool is_first = true;
    VEC_EACH (finding, &report->findings) {
        bool is_told =
            (report->summary.causes.len && str_listed("oom timeout failed hidden-failure", finding->code)) ||
            (report->results.len && str_eq(finding->code, "diverged"));
        if (is_told && !page_wants_more(page))
            continue;
        if (is_first)
            page_newline(page);
        widget_finding(page, finding);
        is_first = false;
    }
    draw_advice(page, report);
}

void array_page(struct page *page, const struct array_report *report)
{
    const struct array_summary *summary = &report->summary;
    struct grid grid = {0};
    array_page_top(page, report);
    array_page_troubles(&grid, report, MAX_CAUSES);
    if (grid.cells.len) {
        page_newline(page);
        grid_draw(&grid, page);
    }
    if (summary->causes.len > MAX_CAUSES)
        page_wrap(page, STYLE_DIM, _("The rarer causes are in --json."));
    array_page_cause_notes(page, summary);
    for (size_t i = 0; i < MIN_OF(summary->causes.len, (size_t)MAX_CAUSES_IN_FULL); i++)
        array_page_example(page, report, &summary->causes.at[i]);
    if (report->results.len) {
        page_newline(page);
        results_page_grid(&grid, &report->results, MAX_RESULTS);
        grid_draw(&grid, page);
    }
    if (report->results.len > MAX_RESULTS)
        page_wrapf(page, STYLE_DIM, _("%zu more below"), report->results.len - MAX_RESULTS);
    array_page_bottom(page, report);
}
