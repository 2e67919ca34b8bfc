#include "show/pages/work_page.h"

#include "script/directives.h"
#include "script/secrets/secrets.h"
#include "show/draw/diff.h"
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "show/pages/answer_page.h"
#include "show/pages/job_page.h"
#include "util/i18n.h"
#include "util/str.h"

#include <inttypes.h>

enum { MAX_PRINTED_PARTS = 100, MAX_DIFF_LINES = 40 };

void work_page_title(struct page *page, const struct work_report *report)
{
    static const char *const kinds[] = {"", N_("Tries of %s"), N_("Chain %s"), N_("Pipeline %s"),
                                        N_("Workflow %s")};
    const struct work_row *row = &report->row;
    const struct work_place *work = &row->lead->work;
    page_printf(page, STYLE_HEADING, _(kinds[work->kind]), row->name);
    page_put(page, STYLE_PLAIN, "  ");
    if (row->verdict.note && !page->height) /* a screen has it above */
        page_put(page, row->verdict.severity ? severity_style(row->verdict.severity) : STYLE_PLAIN,
                 row->verdict.note);
    page_newline(page);
}

static void put_count(struct grid *grid, enum style style, int64_t count)
{
    grid_put(grid, style, count ? format_count(count).text : "");
}

static void put_rule(struct grid *grid, const struct work_part *part)
{
    grid_put(grid, part->lead->work.is_driver ? STYLE_DIM : STYLE_PLAIN,
             part->lead->work.is_driver ? _("(driver)") : part->name);
    put_count(grid, STYLE_PLAIN, part->done);
    put_count(grid, STYLE_GOOD, part->running);
    put_count(grid, STYLE_PLAIN, part->waiting);
    put_count(grid, STYLE_CRITICAL, part->failed);
    grid_printf(grid, STYLE_PLAIN, "%s/%s", format_span(part->used_s).text,
                format_span(part->given.limit_s == UNLIMITED ? UNKNOWN : part->given.limit_s).text);
    if (isnan(part->used_cpus))
        grid_printf(grid, STYLE_PLAIN, "-/%s", format_count(part->given.cpus).text);
    else
        grid_printf(grid, STYLE_PLAIN, "%.1f/%s", part->used_cpus, format_count(part->given.cpus).text);
    grid_printf(grid, STYLE_PLAIN, "%s/%s", format_size_short(part->used_bytes).text,
                format_size_short(part->given.mem_bytes).text);
    put_count(grid, STYLE_DIM, part->retried);
}

static void put_note(struct grid *grid, const struct work_part *part)
{
    const struct job *job = part->lead;
    const struct log_progress *progress = job->log ? job->log->progress : NULL;
    if (part->verdict.severity >= SEVERITY_WARNING)
        grid_put(grid, severity_style(part->verdict.severity),
                 str_or(part->verdict.note, _("will never start")));
    else if (progress && !isnan(progress->latest.pct))
        grid_printf(grid, STYLE_PLAIN, _("%s done"), format_pct(floor(progress->latest.pct)).text);
    else
        grid_put(grid, STYLE_DIM, job->work.superseded_by ? str_or(part->verdict.note, "") : "");
}

/* A stage is drawn as an edge of the graph: "prep, index > align". */
static void put_job(struct grid *grid, const struct work_part *part, bool ascii)
{
    const struct job *job = part->lead;
    struct buf name = {0};
    VEC_EACH (awaited, &part->awaited)
        buf_join(&name, ", ", *awaited);
    buf_join(&name, ascii ? " -> " : " → ", part->name);
    grid_printf(grid, STYLE_DIM, "%d", job->work.position);
    grid_printf(grid, STYLE_PLAIN, job->key.kind == ID_PLAIN ? "%" PRIu32 : "%" PRIu32 "_*", job->key.base);
    grid_put(grid, job->work.superseded_by ? STYLE_DIM : STYLE_PLAIN, buf_str(&name));
    grid_put(grid, job->work.superseded_by ? STYLE_DIM : state_style(job->state), state_name(job->state));
    grid_put(grid, STYLE_PLAIN, job->nodes ? format_span(job->elapsed_s).text : NULL);
    put_note(grid, part);
    buf_free(&name);
}

void work_page_grid(struct grid *grid, const struct work_report *report, size_t first, size_t count,
                    bool ascii)
{
    static const struct grid_column of_jobs[] = {{.title = "#", .flags = GRID_RIGHT},
                                                 {.title = N_("JOB")},
                                                 {.title = N_("NAME"), .flags = GRID_SHRINK},
                                                 {.title = N_("STATE")},
                                                 {.title = N_("TIME"), .flags = GRID_RIGHT},
                                                 {.title = N_("NOTE"), .flags = GRID_SHRINK},
                                                 {0}};
    static const struct grid_column of_rules[] = {
        {.title = N_("RULE"), .flags = GRID_SHRINK},
        {.title = N_("DONE"), .flags = GRID_RIGHT},
        {.title = N_("RUN"), .flags = GRID_RIGHT},
        {.title = N_("WAIT"), .flags = GRID_RIGHT},
        {.title = N_("FAILED"), .flags = GRID_RIGHT},
        {.title = N_("TIME/LIMIT"), .flags = GRID_RIGHT},
        {.title = N_("CPUS"), .flags = GRID_RIGHT},
        {.title = N_("MEMORY"), .flags = GRID_RIGHT},
        {.title = N_("RETRIED"), .flags = GRID_RIGHT | GRID_OPTIONAL},
        {0}};
    bool by_rule = report->row.lead->work.kind == WORK_WORKFLOW;
    for (const struct grid_column *column = by_rule ? of_rules : of_jobs; column->title; column++)
        grid_column(grid, _(column->title), column->flags);
    for (size_t i = first; i < MIN_OF(first + count, report->parts.len); i++) {
        if (by_rule)
            put_rule(grid, &report->parts.at[i]);
        else
            put_job(grid, &report->parts.at[i], ascii);
    }
}

static void draw_trouble(struct page *page, const struct work_report *report, bool names_job)
{
    const struct verdict *verdict = &report->verdict;
    if (report->row.verdict.severity < SEVERITY_WARNING || !verdict->assessment.findings.len)
        return;
    page_newline(page);
    if (names_job)
        page_wrapf(page, STYLE_BOLD, "%s %s", report->row.lead->id, str_or(report->row.lead->name, "-"));
    answer_page(page, verdict, &(struct answer_options){.max_words = INT16_MAX});
}

void work_page_trouble(struct page *page, const struct work_report *report)
{
    draw_trouble(page, report, false);
}

/* Its options and its script, a line for each, with no secret. The caller frees them. */
static char *describe_submission(const struct job *job, bool with_script)
{
    struct submit_line line;
    struct buf text = {0};
    submit_line_read(&line, job->detail ? job->detail->submit_line : NULL);
    VEC_EACH (given, &line.options)
        if (given->option && !str_listed("parsable dependency chdir", given->option->name))
            buf_printf(&text, "--%s%s%s\n", given->option->name, given->value ? "=" : "",
                       str_or(given->value, ""));
    buf_puts(&text, with_script ? job->archived->script : "");
    submit_line_free(&line);
    struct secrets *secrets = secrets_new();
    secrets_learn_job(secrets, job);
    secrets_learn(secrets, job_script_as_run(job));
    char *masked = secrets_masked(secrets, buf_str(&text));
    secrets_free(secrets);
    buf_free(&text);
    return masked;
}

static bool has_line(const struct strings *lines, char sign, const char *text)
{
    VEC_EACH (line, lines)
        if (**line == sign && str_eq(*line + 1, text))
            return true;
    return false;
}

static void draw_changes(struct page *page, const struct job *before, const struct job *job)
{
    bool has_scripts = job_script_archived(before) && job_script_archived(job);
    char *texts[] = {describe_submission(before, has_scripts), describe_submission(job, has_scripts)};
    struct buf diff = {0};
    struct strings lines = {0};
    diff_write(&diff, "", texts[0], texts[1]);
    strings_split(&lines, str_or(strstr(buf_str(&diff), "\n@@"), ""), "\n");
    char *title = xasprintf(_("Changed from %s to %s"), before->id, job->id);
    widget_heading(page, title);
    size_t shown = 0;
    VEC_EACH (line, &lines) {
        /* The diff is one hunk, so it repeats the lines between two changes. */
        if (!strchr("+-", **line) || has_line(&lines, **line == '+' ? '-' : '+', *line + 1))
            continue;
        page_wrap(page, **line == '+' ? STYLE_GOOD : STYLE_DIM, ++shown > MAX_DIFF_LINES ? "..." : *line);
        if (shown > MAX_DIFF_LINES)
            break;
    }
    if (!has_scripts || !shown)
        page_wrap(page, STYLE_DIM,
                  has_scripts ? _("Nothing in the script or the options.")
                  : shown     ? _("The script as it was then was not kept.")
                              : _("No option. The script as it was then was not kept."));
    free(title);
    free(texts[0]);
    free(texts[1]);
    strings_free(&lines);
    buf_free(&diff);
}

/* What follows the rule's name, then what goes before and after its CPUs, megabytes and minutes. */
static const struct syntax {
    const char *place, *opening, *before[3], *between, *after[3], *closing;
} syntaxes[] = {
    [ENGINE_NEXTFLOW] = {N_("For nextflow.config"),
                         "process {\n    withName: '%s' {\n",
                         {"        cpus = ", "        memory = '", "        time = '"},
                         "",
                         {"\n", " MB'\n", "m'\n"},
                         "    }\n}\n"},
    [ENGINE_SNAKEMAKE] = {N_("For the Snakefile"),
                          "rule %s:\n",
                          {"    threads: ", "        mem_mb=", "        runtime="},
                          "    resources:\n",
                          {"\n", ",\n", ",\n"},
                          ""},
    [ENGINE_CROMWELL] = {N_("For the WDL file"),
                         "# task %s\nruntime {\n",
                         {"    cpu: ", "    memory: \"", "    runtime_minutes: "},
                         "",
                         {"\n", " MiB\"\n", "\n"},
                         "}\n"},
};

static enum engine engine_of(const struct work_part *part)
{
    char stem[STEM_SIZE];
    return job_name_stem(part->lead->name, stem);
}

char *work_page_advice(const struct work_part *part)
{
    enum engine engine = engine_of(part);
    const struct resources *advice = &part->advice;
    const int64_t values[] = {advice->cpus, advice->mem_bytes / MIB, (advice->limit_s + MINUTE - 1) / MINUTE};
    if (!engine || (values[0] <= 0 && values[1] <= 0 && values[2] <= 0))
        return NULL;
    const struct syntax *syntax = &syntaxes[engine];
    struct buf name = {0};
    struct buf text = {0};
    /* Nextflow writes the colons of a process's full name as underscores, and takes a pattern. */
    for (const char *at = part->name; *at; at++)
        buf_puts(&name, *at == '_' && engine == ENGINE_NEXTFLOW ? "[_:]" : (char[]){*at, '\0'});
    buf_printf(&text, syntax->opening, buf_str(&name));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        buf_puts(&text, i == 1 && (values[1] > 0 || values[2] > 0) ? syntax->between : "");
        if (values[i] > 0)
            buf_printf(&text, "%s%" PRId64 "%s", syntax->before[i], values[i], syntax->after[i]);
    }
    buf_puts(&text, syntax->closing);
    buf_free(&name);
    return buf_take(&text);
}

static void draw_advice(struct page *page, const struct work_part *part)
{
    struct strings lines = {0};
    char *text = work_page_advice(part);
    if (!text)
        return;
    widget_heading(page, _(syntaxes[engine_of(part)].place));
    strings_split(&lines, text, "\n");
    VEC_EACH (line, &lines) {
        page_put(page, STYLE_BOLD, *line);
        page_newline(page);
    }
    job_page_notes(page, part->advice.notes, true);
    strings_free(&lines);
    free(text);
}

void work_page_part(struct page *page, const struct work_report *report, size_t index)
{
    const struct work_part *part = &report->parts.at[index];
    const struct work_place *work = &part->lead->work;
    if (work->kind == WORK_WORKFLOW)
        draw_advice(page, part);
    else if (index && (work->kind == WORK_RETRY || part[-1].lead->work.position == work->position))
        draw_changes(page, part[-1].lead, part->lead);
}

void work_page(struct page *page, const struct work_report *report, bool with_trouble)
{
    size_t first = report->parts.len - MIN_OF(report->parts.len, (size_t)MAX_PRINTED_PARTS);
    VEC_EACH (part, &report->parts)
        if (part->lead->work.leads)
            first = MIN_OF(first, (size_t)(part - report->parts.at));
    work_page_title(page, report);
    struct grid grid = {0};
    work_page_grid(&grid, report, first, MAX_PRINTED_PARTS, page->ascii);
    grid_draw(&grid, page);
    if (report->parts.len > MAX_PRINTED_PARTS)
        page_wrapf(page, STYLE_DIM, _("%zu more are left out."), report->parts.len - MAX_PRINTED_PARTS);
    if (with_trouble) /* it follows the report on another job */
        draw_trouble(page, report, true);
    for (size_t i = first; i < MIN_OF(report->parts.len, first + MAX_PRINTED_PARTS); i++)
        work_page_part(page, report, i);
}
