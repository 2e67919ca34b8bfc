#include "show/pages/array_page.h"

#include "show/draw/widgets.h"
#include "show/pages/cause_page.h"
#include "show/pages/job_page.h"
#include "show/pages/job_set_page.h"
#include "show/pages/results_page.h"
#include "util/str.h"
#include "util/text.h"

enum { MAX_NODES = 4, MAX_CAUSES = 12, MAX_RESULTS = 20, MAX_CAUSES_IN_FULL = 4 };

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

static void end_line(struct page *page, enum style style, struct buf *rest)
{
    int room = MAX_OF(page->width - page->column, 10);
    page_cell(page, style, MIN_OF(text_width(buf_str(rest)), room), ALIGN_LEFT, buf_str(rest));
    page_newline(page);
    buf_free(rest);
}

void array_page_cause(struct page *page, const struct failure_group *cause)
{
    page_printf(page, STYLE_PLAIN, "%5zu ", cause->jobs.len);
    page_cell(page, STYLE_WARNING, MIN_OF(MAX_OF(page->width / 3, 19), 40), ALIGN_LEFT, cause->words);
    page_put(page, STYLE_PLAIN, " ");
    struct buf rest = {0};
    for (size_t i = 0; i < MIN_OF(cause->nodes.len, (size_t)MAX_NODES); i++)
        buf_printf(&rest, "%s%s (%zu)", i ? ", " : "", cause->nodes.at[i].node, cause->nodes.at[i].count);
    if (cause->nodes.len > MAX_NODES)
        buf_puts(&rest, ", ...");
    if (cause->tasks) {
        buf_join(&rest, "; ", "");
        buf_printf(&rest, _("tasks %s"), cause->tasks);
    }
    end_line(page, STYLE_PLAIN, &rest);
}

void array_page_example(struct page *page, const struct array_report *report,
                        const struct failure_group *group)
{
    if (!group->known || !group->known->evidence.len || group->known->code == CAUSE_CANCELLED)
        return;
    char *title =
        xasprintf(_("%s, as in %s"), group->words, job_store_get(report->set->store, group->jobs.at[0])->id);
    widget_heading(page, title);
    cause_page(page, group->known, NULL);
    free(title);
}

void array_page_outlier(struct page *page, const struct array_report *report, const struct outlier *outlier)
{
    const struct job *job = job_store_get(report->set->store, outlier->job);
    struct buf rest = {0};
    buf_printf(&rest, _("%s: %s %s, where the median is %s"), job->id, _(measure_labels[outlier->measure]),
               format_measure(outlier->measure, outlier->value).text,
               format_measure(outlier->measure, report->summary.spreads[outlier->measure].median).text);
    page_put(page, STYLE_PLAIN, "  ");
    end_line(page, STYLE_PLAIN, &rest);
}

static void draw_advice(struct page *page, const struct array_report *report)
{
    const struct resources *resources = &report->resources;
    if (report->group->kind == GROUP_ARRAY) {
        struct job_facts example;
        job_set_facts(report->set, report->group->example, &example);
        /* The example's own findings are not on this page. */
        memset(example.verdicts, 0, sizeof example.verdicts);
        example.verdicts[RULE_cpu_low] =
            report->sizing.notes && report->findings.len ? SEVERITY_WARNING : SEVERITY_NONE;
        job_page_advice(page, &example, &report->sizing);
    } else if (array_report_advises(report)) {
        widget_heading(page, _("Resources that suit the largest of them"));
        job_page_resources(page, report->group->name, resources->cpus, resources->mem_bytes,
                           resources->limit_s);
        job_page_notes(page, resources->notes);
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
    if (report->findings.len)
        widget_heading(page, _("Findings"));
    VEC_EACH (finding, &report->findings)
        widget_finding(page, finding);
    draw_advice(page, report);
}

void array_page(struct page *page, const struct array_report *report)
{
    const struct array_summary *summary = &report->summary;
    array_page_top(page, report);
    if (summary->causes.len)
        widget_heading(page, _("Failures, by cause and node"));
    for (size_t i = 0; i < MIN_OF(summary->causes.len, (size_t)MAX_CAUSES); i++)
        array_page_cause(page, &summary->causes.at[i]);
    if (summary->causes.len > MAX_CAUSES)
        page_wrap(page, STYLE_DIM, _("The rarer causes are in --json."));
    array_page_cause_notes(page, summary);
    for (size_t i = 0; i < MIN_OF(summary->causes.len, (size_t)MAX_CAUSES_IN_FULL); i++)
        array_page_example(page, report, &summary->causes.at[i]);
    if (report->results.len) {
        page_newline(page);
        results_page_table(page, &report->results, 0, MAX_RESULTS);
    }
    if (summary->outliers.len)
        widget_heading(page, _("Outliers"));
    VEC_EACH (outlier, &summary->outliers)
        array_page_outlier(page, report, outlier);
    array_page_bottom(page, report);
}
