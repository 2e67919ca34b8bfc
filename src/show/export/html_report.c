#include "show/export/html_report.h"

#include "analysis/job_metrics.h"
#include "script/secrets/secrets.h"
#include "show/export/html.h"
#include "show/export/link.h"
#include "show/export/mail.h"
#include "show/pages/recording_page.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"

/* These keep a mail about a large array within what mail servers take. */
enum { MAX_SECTIONS = 20, MAX_ROWS = 5000, MAX_LOG_BYTES = 4 << 20, MAX_SECTION_BYTES = 4 << 20 };

static void put_facts(struct buf *out, const struct job *job)
{
    bool started = job_phase(job) != PHASE_WAITING;
    struct label start = format_time(started ? job->start : UNKNOWN);
    struct label end = format_time(job->end);
    const char *const facts[][2] = {
        {_("State"), state_name(job->state)},
        {_("User"), job->user},
        {_("Cluster"), job->cluster},
        {_("Partition"), job->partition},
        {_("Nodes"), job->nodes},
        {_("Started"), start.text},
        {_("Ended at"), end.text},
    };
    buf_puts(out, "<dl>");
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        buf_puts(out, "<div>");
        html_element(out, "dt", facts[i][0]);
        html_element(out, "dd", facts[i][1]);
        buf_puts(out, "</div>");
    }
    buf_puts(out, "</dl>\n");
}

/* Takes over DETAIL. */
static void put_card(struct buf *out, const char *title, double pct, char *detail)
{
    buf_puts(out, "<div>");
    html_text(out, title);
    html_element(out, "b", format_pct(pct).text);
    html_element(out, "small", detail);
    buf_puts(out, "</div>");
    free(detail);
}

static void put_figures(struct buf *out, const struct job *job, const struct efficiency *figures)
{
    buf_puts(out, "<div class=cards>");
    put_card(out, _("CPU"), figures->cpu_pct,
             xasprintf(ngettext("of %s CPU", "of %s CPUs", (unsigned long)job->cpus),
                       format_count(job->cpus).text));
    put_card(out, _("Memory"), figures->mem_pct,
             xasprintf(_("%s of %s"), format_size(figures->mem_used_bytes).text,
                       format_size(job->mem_alloc_bytes).text));
    put_card(out, _("Time"), figures->time_pct,
             xasprintf(_("%s of %s"), format_span(job->elapsed_s).text, format_span(job->limit_s).text));
    if (job->gpus > 0)
        put_card(out, _("GPU"), figures->gpu_pct, xstrdup(figures->gpu_is_mean ? _("mean") : _("peak")));
    buf_puts(out, "</div>\n");
    if (figures->basis == BASIS_SO_FAR)
        html_element(out, "p class=dim", _("The job still runs: these are its figures so far."));
    if (figures->basis == BASIS_PARTIAL)
        html_element(out, "p class=dim",
                     _("Accounting has no record of its end: these figures are partial."));
}

static void put_cause(struct buf *out, const struct cause *cause)
{
    if (!cause || (!cause->evidence.len && !cause->script_text))
        return;
    html_element(out, "h2", cause->brief);
    html_elementf(out, "p", "%s %s %s", cause->message, cause->remedy, str_or(cause->link, ""));
    VEC_EACH (line, &cause->evidence)
        html_elementf(out, "pre", "%s:%s  %s", line->file, format_count(line->line).text, line->text);
    if (cause->script_text)
        html_elementf(out, "pre", "%s:%d  %s", _("Script"), cause->script_line, cause->script_text);
}

static void put_findings(struct buf *out, const struct findings *findings, const struct strings *advice)
{
    VEC_EACH (finding, findings) {
        buf_printf(out, "<p class=\"finding %s\"><b>%s: %s</b> ", severity_name(finding->severity),
                   severity_name(finding->severity), finding->code);
        html_element(out, "span", finding->message);
        buf_puts(out, "</p>\n");
    }
    if (!advice || !advice->len)
        return;
    html_element(out, "h2", _("Next time"));
    buf_puts(out, "<pre>");
    VEC_EACH (option, advice) {
        buf_puts(out, option == advice->at ? "#SBATCH " : "\n#SBATCH ");
        html_text(out, *option);
    }
    buf_puts(out, "</pre>\n");
}

static void put_link(struct buf *out, const struct job *job, const struct config *config)
{
    char *url = link_fill(config->grafana_url, job, clock_now(), false, NULL);
    if (!url)
        return;
    buf_puts(out, "<p><a rel=noreferrer href=\"");
    html_text(out, url);
    buf_puts(out, "\">");
    html_text(out, _("This job in Grafana"));
    buf_puts(out, "</a></p>\n");
    free(url);
}

static void put_row(struct buf *out, const struct job *job, const struct assessment *assessment)
{
    const struct efficiency *figures = &assessment->figures;
    buf_puts(out, "<tr>");
    html_element(out, "td class=text", job->id);
    html_element(out, "td class=text", job->name);
    html_element(out, "td class=text", state_name(job->state));
    html_element(out, "td", format_pct(figures->cpu_pct).text);
    html_element(out, "td", format_pct(figures->mem_pct).text);
    html_element(out, "td", format_pct(figures->time_pct).text);
    html_element(out, "td class=text", assessment->findings.len ? assessment->findings.at[0].brief : "");
    buf_puts(out, "</tr>\n");
}

static bool has_room(const struct html_report *html_report)
{
    return html_report->jobs < MAX_SECTIONS && html_report->sections.len < MAX_SECTION_BYTES;
}

void html_report_add(struct html_report *html_report, const struct job *job,
                     const struct assessment *assessment, const struct strings *advice,
                     const struct recording_summary *summary, const struct config *config)
{
    secrets_learn_job(secrets_shared(), job);
    char *title = xasprintf(_("Job %s (%s)"), job->id, str_or(job->name, "-"));
    if (!html_report->jobs) {
        buf_add(&html_report->first_id, job->id, strspn(job->id, "0123456789_+"));
        buf_printf(&html_report->first_title, "%s: %s", title, state_name(job->state));
        if (findings_worst(&assessment->findings) >= SEVERITY_WARNING)
            buf_join(&html_report->first_title, ", ", assessment->findings.at[0].brief);
    }
    if (has_room(html_report)) {
        struct buf *out = &html_report->sections;
        buf_puts(out, "<section>");
        html_element(out, "h1", title);
        put_facts(out, job);
        put_cause(out, assessment->cause);
        put_figures(out, job, &assessment->figures);
        put_findings(out, &assessment->findings, advice);
        put_link(out, job, config);
        struct metrics *metrics = job->log && job->log->metrics ? job_metrics_detailed(job, NULL) : NULL;
        html_metrics(out, metrics);
        metrics_free(metrics);
        if (summary)
            html_recording(out, summary, job, config);
        else
            html_element(
                out, "p class=dim",
                _("For graphs over time, put the line \"sjtop record\" at the top of the batch script."));
        buf_puts(out, "</section>\n");
        html_report->detailed++;
    }
    if (html_report->jobs < MAX_ROWS)
        put_row(&html_report->rows, job, assessment);
    if (html_report->log.len < MAX_LOG_BYTES) {
        recording_log(&html_report->log, summary, job, config);
        buf_puts(&html_report->log,
                 html_report->log.len < MAX_LOG_BYTES ? "" : "# Any further jobs are left out.\n");
    }
    html_report->jobs++;
    html_report->troubled += findings_worst(&assessment->findings) >= SEVERITY_WARNING;
    free(title);
}

static char *title_of(const struct html_report *html_report)
{
    if (html_report->jobs == 1)
        return xstrdup(buf_str(&html_report->first_title));
    return xasprintf(ngettext("Report on %zu job, %zu with warnings", "Report on %zu jobs, %zu with warnings",
                              html_report->jobs),
                     html_report->jobs, html_report->troubled);
}

static void put_page(struct buf *out, const struct html_report *html_report, const char *title)
{
    struct buf body = {0};
    if (html_report->jobs != 1) {
        const char *const titles[] = {_("Job"), _("Name"), _("State"), _("CPU"), _("Memory"), _("Time"), ""};
        buf_puts(&body, "<section>");
        html_element(&body, "h1", title);
        buf_puts(&body, "<table><tr>");
        for (size_t i = 0; i < COUNT_OF(titles); i++)
            html_element(&body, i < 3 ? "th class=text" : "th", titles[i]);
        buf_printf(&body, "</tr>\n%s</table>\n", buf_str(&html_report->rows));
        if (html_report->detailed < html_report->jobs)
            html_elementf(&body, "p class=dim",
                          _("Jobs in the table: %zu. Shown in full below: the first %zu."),
                          MIN_OF(html_report->jobs, MAX_ROWS), html_report->detailed);
        buf_puts(&body, "</section>\n");
    }
    buf_puts(&body, buf_str(&html_report->sections));
    html_page(out, title, buf_str(&body));
    buf_free(&body);
}

void html_report_print(const struct html_report *html_report, FILE *out)
{
    char *title = title_of(html_report);
    struct buf page = {0};
    put_page(&page, html_report, title);
    fputs(buf_str(&page), out);
    buf_free(&page);
    free(title);
}

char *html_report_mail(const struct html_report *html_report, const struct page *text, const char *to,
                       const struct config *config)
{
    char *title = title_of(html_report);
    struct buf page = {0};
    char *body = page_text(text);
    put_page(&page, html_report, title);
    const char *stem = html_report->jobs == 1 ? buf_str(&html_report->first_id) : "report";
    char *page_name = xasprintf("sjtop-%s.html", stem);
    char *log_name = xasprintf("sjtop-%s-cores.txt", stem);
    const struct attachment attachments[] = {
        {page_name, "text/html", buf_str(&page)},
        {log_name, "text/plain", buf_str(&html_report->log)},
    };
    char *error = mail_send(config, &(struct mail){.to = to,
                                                   .subject = title,
                                                   .body = body,
                                                   .attachments = attachments,
                                                   .attachment_count = html_report->log.len ? 2 : 1});
    free(log_name);
    free(page_name);
    free(body);
    buf_free(&page);
    free(title);
    return error;
}

void html_report_free(struct html_report *html_report)
{
    buf_free(&html_report->first_id);
    buf_free(&html_report->first_title);
    buf_free(&html_report->rows);
    buf_free(&html_report->sections);
    buf_free(&html_report->log);
}
