#include "show/pages/job_preview.h"

#include "analysis/job_log.h"
#include "judge/waiting/reason.h"
#include "show/draw/log_text.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "show/pages/results_page.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

/* For a cause with its quotes, and the end of the log too. */
enum { MIN_LINES_FOR_BOTH = 24 };

static void draw_rule(const struct job_row *row, int64_t now, struct page *page)
{
    const struct job *job = row->entry->job;
    const char *rule = page->ascii ? "-" : "─";
    unsigned long gpus = (unsigned long)job->gpus;
    page_repeat(page, STYLE_DIM, rule, 2);
    page_printf(page, STYLE_BOLD, " %s ", job->id);
    if (job_phase(job) == PHASE_WAITING)
        page_printf(page, STYLE_DIM, _("waits in %s (%s) "), str_or(job->partition, "-"),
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
        page_printf(page, STYLE_DIM, _("(ended %s) "), format_time_soon(job->end, now).text);
    page_repeat(page, STYLE_DIM, rule, page->width - page->column);
    page_newline(page);
}

static void draw_fold_rule(const struct job_row *row, struct page *page)
{
    const char *rule = page->ascii ? "-" : "─";
    struct buf words = {0};
    fold_describe(row->fold, &words);
    page_repeat(page, STYLE_DIM, rule, 2);
    if (row->fold->title)
        page_printf(page, STYLE_BOLD, " %s ", row->fold->title);
    else
        page_printf(page, STYLE_BOLD, " %u_* ", row->fold->key);
    page_printf(page, STYLE_DIM, "%s ", buf_str(&words));
    page_repeat(page, STYLE_DIM, rule, page->width - page->column);
    page_newline(page);
    buf_free(&words);
}

static void draw_findings(const struct findings *findings, bool brief, struct page *page)
{
    for (size_t i = 0; i < (brief ? MIN_OF(findings->len, 1) : findings->len); i++)
        widget_finding(page, &findings->at[i]);
}

static void draw_fold(const struct job_row *row, int64_t now, bool brief, struct page *page)
{
    struct jobs jobs = {0};
    struct findings findings = {0};
    VEC_EACH (entry, &row->fold->members)
        jobs_add(&jobs, (*entry)->job);
    verdict_of_jobs(monitor_source(row->entry->monitor), &jobs, &findings);
    struct array_results results;
    array_results_of(&jobs, NULL, &results);
    if (results.len)
        findings_drop(&findings, "diverged");
    bool has_failures = findings_worst(&findings) == SEVERITY_CRITICAL;
    if (has_failures)
        draw_findings(&findings, brief, page);
    if (results.len)
        results_page_summary(page, &results, UNKNOWN);
    if (!has_failures)
        draw_findings(&findings, brief, page);
    array_results_free(&results);
    if (row->fold->ends_in_s > 0)
        page_wrapf(page, STYLE_PLAIN, _("At the pace of its tasks so far, it ends about %s."),
                   format_time_soon(now + row->fold->ends_in_s, now).text);
    if (!brief && page->lines.len)
        page_newline(page);
    if (!brief)
        page_wrapf(page, STYLE_BOLD, "%s %s", row->entry->job->id, str_or(row->entry->job->name, ""));
    findings_free(&findings);
    VEC_FREE(&jobs);
}

static void draw_leads(const struct entry *entry, struct page *page)
{
    const struct entry *child =
        entry->ending == ENDING_FAILED ? monitor_failed_child(entry->monitor, entry) : NULL;
    if (child)
        page_wrapf(page, STYLE_CRITICAL, _("Its job %s (%s) failed: %s."), child->job->id,
                   str_or(child->job->name, "-"), str_or(child->note, "-"));
    struct strings commands = {0};
    notebook_commands(entry->job, &commands);
    if (commands.len) {
        page_wrapf(page, STYLE_INFO, _("On your own computer: %s"), commands.at[0]);
        page_wrap(page, STYLE_INFO, commands.at[1]);
    }
    strings_free(&commands);
}

static void draw_job(const struct entry *entry, int64_t now, bool brief, struct page *page)
{
    const struct job *job = entry->job;
    struct verdict verdict;
    verdict_of_job(monitor_source(entry->monitor), job, &verdict);
    draw_leads(entry, page);
    if (job_phase(job) == PHASE_WAITING)
        page_wrap(page, entry->severity ? severity_style(entry->severity) : STYLE_PLAIN,
                  reason_parse(job->reason).meaning);
    answer_page(page, &verdict,
                &(struct answer_options){.max_words = brief ? ANSWER_WORDS : INT16_MAX, .with_info = true});
    bool has_gauges = job->nodes && job_phase(job) != PHASE_WAITING;
    if (has_gauges && !brief && page->lines.len)
        page_newline(page);
    const struct job_progress *progress = job_progress(job);
    plot_main_metrics(page, job->log ? job->log->metrics : NULL);
    if (progress && (brief || !isnan(progress->pct))) /* else the end of the log says it */
        job_page_work(page, job, now);
    /* The row above has the bars, so these are for where there is room for their figures. */
    if (has_gauges && !brief)
        job_page_gauges(page, job, &verdict.assessment);
    verdict_free(&verdict);
}

void job_preview_draw(const struct job_row *row, int64_t now, const struct log_window *log, struct page *page)
{
    bool brief = page->height <= JOB_PREVIEW_MIN_LINES + 1;
    struct page text;
    page_init_part(&text, page, page->width - 2, page->height - 1);
    text.note_above = job_row_note(row);
    if (row->fold) {
        draw_fold_rule(row, page);
        if (!row->fold->title)
            draw_fold(row, now, brief, &text);
    } else {
        draw_rule(row, now, page);
    }
    const struct log_verdict *known = row->entry->job->log;
    bool quotes_log =
        known && known->cause && known->cause->evidence.len && page_lines_left(&text) < MIN_LINES_FOR_BOTH;
    if (page_lines_left(&text) > 0 && (!row->fold || !brief || !text.lines.len))
        draw_job(row->entry, now, brief, &text);
    if (!quotes_log)
        log_text_draw_end(&text, log);
    for (size_t i = 0; i < text.lines.len && page_lines_left(page); i++) {
        page_put(page, STYLE_PLAIN, " ");
        page_put_line(page, &text, i);
        page_newline(page);
    }
    page_free(&text);
}
