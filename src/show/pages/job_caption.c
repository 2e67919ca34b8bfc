#include "show/pages/job_caption.h"

#include "judge/waiting/reason.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static void draw_rule(const struct job_row *row, int64_t now, struct page *page)
{
    const struct job *job = row->entry->job;
    const char *rule = page->ascii ? "-" : "─";
    unsigned long gpus = (unsigned long)job->gpus;
    page_repeat(page, STYLE_DIM, rule, 2);
    page_printf(page, STYLE_BOLD, " %s ", job->id);
    if (job_phase(job) == PHASE_WAITING)
        page_printf(page, STYLE_DIM, _("waits in %s (%s); Enter tells why "), str_or(job->partition, "-"),
                    str_or(job->reason, "-"));
    else if (job->nodes)
        page_printf(page, STYLE_DIM, _("on %s "), job->nodes);
    if (job->gpus > 0)
        page_printf(page, STYLE_DIM, ngettext("with %lu GPU ", "with %lu GPUs ", gpus), gpus);
    int64_t measured = row->entry->measured_at;
    if (measured > 0)
        page_printf(page, STYLE_DIM, _("(figures from %s ago) "),
                    format_span(MAX_OF(now - measured, 0)).text);
    else if (job->end > 0)
        page_printf(page, STYLE_DIM, _("(ended %s) "), format_time_near(job->end, now).text);
    page_repeat(page, STYLE_DIM, rule, page->width - page->column);
    page_newline(page);
}

/* A paragraph that ends in "..." where the page does. */
static void draw_what_fits(struct page *page, enum style style, const char *text)
{
    struct page lines;
    page_init(&lines, page->width - (int)sizeof "...", JOB_CAPTION_LINES, page->ascii);
    page_wrap(&lines, STYLE_PLAIN, text);
    for (size_t i = 0; i < lines.lines.len && page_lines_left(page); i++) {
        char *line = page_line_text(&lines, i);
        bool cut = page_lines_left(page) == 1 && i + 1 < lines.lines.len;
        page_printf(page, style, " %s%s", line, cut ? "..." : "");
        page_newline(page);
        free(line);
    }
    page_free(&lines);
}

void job_caption_draw(const struct job_row *row, const struct list_context *context, struct page *page)
{
    const struct job *job = row->entry->job;
    enum style style =
        row->entry->severity >= SEVERITY_WARNING ? severity_style(row->entry->severity) : STYLE_PLAIN;
    struct verdict verdict;
    verdict_of_job(monitor_source(context->monitor), job, &verdict);
    draw_rule(row, context->now, page);
    if (verdict.assessment.findings.len)
        draw_what_fits(page, style, verdict.assessment.findings.at[0].message);
    else if (job_phase(job) == PHASE_WAITING)
        draw_what_fits(page, style, reason_parse(job->reason).meaning);
    verdict_free(&verdict);
}
