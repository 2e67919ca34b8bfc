#include "show/pages/job_page.h"

#include "analysis/verdict.h"
#include "judge/groups/job_name.h"
#include "judge/wording.h"
#include "show/draw/grid.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "show/pages/answer_page.h"
#include "util/loop.h"
#include "util/sentences.h"
#include "util/str.h"
#include "util/text.h"
#include <string.h>

#include <inttypes.h>

enum { MAX_STEPS = 12 };

void job_page_title(struct page *page, const struct job *job, bool with_place)
{
    page_printf(page, STYLE_HEADING, "%s%s%s", job->id, job->name ? " " : "", str_or(job->name, ""));
    if (job->state != STATE_UNKNOWN)
        page_printf(page, job->work.superseded_by ? STYLE_DIM : state_style(job->state), "  %s",
                    state_name(job->state));
    struct buf facts = {0};
    const char *const known[] = {job->user, job->cluster, job->partition, job->nodes};
    for (size_t i = page->verbose ? 0 : COUNT_OF(known) - with_place; i < COUNT_OF(known); i++)
        if (known[i])
            buf_join(&facts, ", ", known[i]);
    if (job->end > 0 && job_phase(job) == PHASE_ENDED && (with_place || page->verbose)) {
        buf_join(&facts, ", ", "");
        buf_printf(&facts, _("ended %s"),
                   (page->verbose ? format_time(job->end) : format_time_soon(job->end, clock_now())).text);
    }
    page_put(page, STYLE_PLAIN, "  ");
    page_wrap(page, STYLE_DIM, buf_str(&facts));
    buf_free(&facts);
}

static enum style style_by(const struct assessment *assessment, enum finding_topic topic)
{
    VEC_EACH (finding, &assessment->findings)
        if (finding_kinds[rule_of_code(finding->code)].topic == topic)
            return severity_style(finding_alarm(finding));
    return STYLE_GOOD;
}

static void start_gauge(struct page *page, const char *label, double pct, enum style style)
{
    int label_width = MAX_OF(text_width(_("Memory")), text_width(_("Work"))) + 1;
    page_cell(page, STYLE_BOLD, label_width, ALIGN_LEFT, label);
    struct label figure = {"-"};
    if (!isnan(pct))
        snprintf(figure.text, sizeof figure.text, "%.1f%%", fmin(pct, 1e9));
    widget_meter(page, MIN_OF(MAX_OF(page->width / 3, 10), 52), &(struct meter_part){pct, style}, 1,
                 figure.text);
    page_put(page, STYLE_PLAIN, " ");
}

static void draw_cpu(struct page *page, const struct job *job, const struct assessment *assessment)
{
    const struct efficiency *figures = &assessment->figures;
    enum style style = style_by(assessment, ABOUT_CPU);
    start_gauge(page, _("CPU"), figures->cpu_pct,
                style == STYLE_GOOD && figures->cpu_doubt ? STYLE_INFO : style);
    unsigned long cpus = (unsigned long)MAX_OF(job->cpus, 0);
    if (figures->cpu_doubt == DOUBT_KILLED && !isnan(figures->cpu_pct))
        page_printf(page, STYLE_PLAIN, "%s ", _("or more,"));
    if (job->cpus <= 0)
        page_wrap(page, STYLE_DIM, _("unknown"));
    else if (isnan(figures->cpu_pct))
        page_wrapf(page, STYLE_DIM, ngettext("%d CPU, use unknown", "%d CPUs, use unknown", cpus), job->cpus);
    else if (figures->basis == BASIS_SO_FAR && !isnan(figures->cpu_now_pct))
        page_wrapf(page, STYLE_PLAIN, ngettext("of %d CPU so far; %s now", "of %d CPUs so far; %s now", cpus),
                   job->cpus, format_pct(figures->cpu_now_pct).text);
    else if (job->cpus == 1 || efficiency_cores(job, figures) < 0.05)
        page_wrapf(page, STYLE_PLAIN, ngettext("of %d CPU", "of %d CPUs", cpus), job->cpus);
    else if (isnan(figures->cpu_s))
        page_wrapf(page, STYLE_PLAIN, _("%.1f of %d CPUs busy while watched"), efficiency_cores(job, figures),
                   job->cpus);
    else if (!page_wants_more(page))
        page_wrapf(page, STYLE_PLAIN, _("%.1f of %d CPUs"), efficiency_cores(job, figures), job->cpus);
    else
        page_wrapf(page, STYLE_PLAIN, _("%.1f of %d CPUs busy, %s of CPU time"),
                   efficiency_cores(job, figures), job->cpus, format_span(llround(figures->cpu_s)).text);
}

static void draw_memory(struct page *page, const struct job *job, const struct assessment *assessment)
{
    const struct efficiency *figures = &assessment->figures;
    start_gauge(page, _("Memory"), efficiency_shown_mem_pct(figures), style_by(assessment, ABOUT_MEMORY));
    struct label used = format_size(figures->mem_used_bytes);
    struct label given = format_size(job->mem_alloc_bytes);
    if (figures->mem_used_bytes < 0 && job->mem_alloc_bytes < 0)
        page_wrap(page, STYLE_DIM, _("unknown"));
    else if (figures->mem_used_bytes < 0)
        page_wrapf(page, STYLE_DIM, _("%s, use unknown"), given.text);
    else if (job->mem_alloc_bytes < 0)
        page_wrapf(page, STYLE_PLAIN, _("%s used, request unknown"), used.text);
    else if (fullest_node_stands_out(&figures->fullest, figures->mem_pct))
        page_wrapf(page, STYLE_PLAIN, _("%s of %s on %s; %s of %s in all"),
                   format_size(figures->fullest.used_bytes).text,
                   format_size(figures->fullest.limit_bytes).text,
                   str_or(figures->fullest.name, _("one node")), used.text, given.text);
    else if (job->tasks > 1 && figures->basis != BASIS_SO_FAR && !figures->mem_without_cache &&
             page_wants_more(page))
        page_wrapf(page, STYLE_PLAIN, _("%s of %s, adding the tasks' peaks"), used.text, given.text);
    else
        page_wrapf(page, STYLE_PLAIN, _("%s of %s"), used.text, given.text);
}

static void draw_time(struct page *page, const struct job *job, const struct assessment *assessment)
{
    start_gauge(page, _("Time"), assessment->figures.time_pct, style_by(assessment, ABOUT_TIME));
    struct label elapsed = format_span(job->elapsed_s);
    if (job->elapsed_s < 0)
        page_wrap(page, STYLE_DIM, _("unknown"));
    else if (job->limit_s == UNLIMITED)
        page_wrapf(page, STYLE_PLAIN, _("%s, no limit"), elapsed.text);
    else if (job->limit_s < 0)
        page_wrapf(page, STYLE_PLAIN, _("%s, limit unknown"), elapsed.text);
    else
        page_wrapf(page, STYLE_PLAIN, _("%s of %s"), elapsed.text, format_span(job->limit_s).text);
}

static void draw_gpus(struct page *page, const struct job *job, const struct assessment *assessment)
{
    const struct efficiency *figures = &assessment->figures;
    unsigned long gpus = (unsigned long)job->gpus;
    start_gauge(page, _("GPU"), figures->gpu_pct, style_by(assessment, ABOUT_GPU));
    if (isnan(figures->gpu_pct))
        page_wrapf(page, STYLE_DIM, ngettext("%d GPU, use unknown", "%d GPUs, use unknown", gpus), job->gpus);
    else if (figures->gpu_is_mean)
        page_wrapf(page, STYLE_PLAIN, ngettext("mean use of %d GPU", "mean use of %d GPUs", gpus), job->gpus);
    else
        page_wrapf(page, STYLE_PLAIN, ngettext("peak use of %d GPU", "peak use of %d GPUs", gpus), job->gpus);
}

static const char *basis_note(const struct job *job, const struct efficiency *figures)
{
    bool any = !isnan(figures->cpu_pct) || figures->mem_used_bytes >= 0;
    if (figures->basis == BASIS_SO_FAR)
        return any ? _("These are the figures so far: it is still running.")
                   : _("It is still running, and Slurm has given no figures so far.");
    if (figures->basis == BASIS_PARTIAL)
        return any ? _("Partial: these are the last live figures, not accounting's.") : NULL;
    if (job->ran_again)
        return _("This run was requeued, and the job ran again later.");
    return figures->basis == BASIS_CUT_SHORT && any
               ? _("The run was cut short, so a whole one may need more.")
               : NULL;
}

void job_page_gauges(struct page *page, const struct job *job, const struct assessment *assessment)
{
    if (assessment->figures.basis == BASIS_NOT_STARTED) {
        if (job_phase(job) == PHASE_WAITING)
            page_wrapf(page, STYLE_INFO,
                       _("It has not started, so it has no figures; sjtop why %s tells why it waits."),
                       format_count(job->key.base).text);
        else
            page_wrap(page, STYLE_INFO, _("It never started, so it has no figures."));
        return;
    }
    /* Beside a cause, what was never measured only distracts. */
    bool is_explained = assessment->cause && assessment->ending == ENDING_FAILED;
    if (!is_explained || !isnan(assessment->figures.cpu_pct) || page_wants_more(page))
        draw_cpu(page, job, assessment);
    if (!is_explained || assessment->figures.mem_used_bytes >= 0 || page_wants_more(page))
        draw_memory(page, job, assessment);
    draw_time(page, job, assessment);
    if (job->gpus > 0)
        draw_gpus(page, job, assessment);
    const char *note = basis_note(job, &assessment->figures);
    bool state_says_it = assessment->figures.basis == BASIS_CUT_SHORT ||
                         (assessment->figures.basis == BASIS_SO_FAR && !isnan(assessment->figures.cpu_pct));
    if (note && (!state_says_it || job->ran_again || page_wants_more(page)))
        page_wrap(page, STYLE_INFO, note);
}

static void say_saving(struct page *page, const struct job *job, const struct sizing *sizing)
{
    struct buf text = {0};
    if (sizing->saved_cpu_s > 0)
        buf_printf(&text, _("It frees %d of %d CPUs, %s core-hours a run."), job->cpus - sizing->after.cpus,
                   job->cpus, format_hours(sizing->saved_cpu_s).text);
    if (sizing->saved_byte_s > 0) {
        buf_join(&text, " ", "");
        buf_printf(&text, _("It frees %s of memory, %s GiB-hours a run."),
                   format_size(job->mem_alloc_bytes - sizing->after.mem_bytes).text,
                   format_hours(sizing->saved_byte_s / GIB).text);
    }
    if (fabs(sizing->saved_bill_pct) >= 0.5) {
        buf_join(&text, " ", "");
        if (sizing->saved_bill_pct > 0)
            buf_printf(&text, _("By this partition's weights it is billed %s less."),
                       format_pct(sizing->saved_bill_pct).text);
        else
            buf_printf(&text, _("By this partition's weights it is billed %s more an hour."),
                       format_pct(-sizing->saved_bill_pct).text);
    }
    if (sizing->runs > 1) {
        buf_join(&text, " ", "");
        buf_printf(&text, _("It is sized for the largest of %s runs."), format_count(sizing->runs).text);
    }
    if (text.len)
        page_wrap(page, STYLE_PLAIN, buf_str(&text));
    buf_free(&text);
}

void job_page_reasons(struct page *page, const struct job *job, const struct sizing *sizing)
{
    if (sizing_changes(sizing) && page_wants_more(page))
        say_saving(page, job, sizing);
    else if (sizing->saved_bill_pct >= 0.5)
        page_wrapf(page, STYLE_PLAIN, _("That is billed %s less."), format_pct(sizing->saved_bill_pct).text);
    job_page_notes(page, sizing->notes, sizing_changes(sizing));
}

void job_page_notes(struct page *page, unsigned notes, bool has_advice)
{
    /* Without these the advice would be followed wrongly, or in vain. */
    const unsigned needed = NOTE_BIT(FIXED_MEM) | NOTE_BIT(ASSUMES_THREADS) | NOTE_BIT(MEM_CAPPED) |
                            NOTE_BIT(TIME_CAPPED) | NOTE_BIT(COMMAND_LINE);
    const unsigned useful = NOTE_BIT(GUESS) | NOTE_BIT(FEWER_RANKS) | NOTE_BIT(FIXED_CPUS);
    for (enum sizing_note note = 0; note < NOTE_COUNT; note++) {
        if (!(notes & 1U << note))
            continue;
        const char *text = sizing_note_text(note);
        bool is_needed = needed & 1U << note;
        size_t len = is_needed || page_wants_more(page) ? strlen(text) : sentences_len(text, 1);
        bool fits = page_words(page) + words_in(text, len) <= i18n_limit(REPORT_WORDS);
        if (page->verbose || is_needed || !has_advice || (fits && useful & 1U << note))
            page_wrapf(page, STYLE_DIM, "%.*s", (int)len, text);
        has_advice = true; /* one reason for giving none will do */
    }
}

void job_page_resources(struct page *page, const char *name, int64_t cpus, int64_t mem_bytes, int64_t limit_s)
{
    static const char *const spellings[][4] = {
        [ENGINE_NEXTFLOW] = {"  cpus = ", "  memory = '", " MB'", "  time = '"},
        [ENGINE_SNAKEMAKE] = {"  threads: ", "  mem_mb: ", "", "  runtime: "},
    };
    char stem[STEM_SIZE];
    enum engine engine = job_name_stem(name, stem);
    bool own = engine == ENGINE_NEXTFLOW || engine == ENGINE_SNAKEMAKE;
    const int64_t values[] = {cpus, mem_bytes, limit_s};
    static const enum sized_option options[] = {SIZED_CPUS_PER_TASK, SIZED_MEM, SIZED_TIME};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] <= 0)
            continue;
        if (!own)
            page_printf(page, STYLE_BOLD, "  --%s=%s", sized_option_names[options[i]],
                        sizing_value(options[i], values[i]).text);
        else if (i == 0)
            page_printf(page, STYLE_BOLD, "%s%" PRId64, spellings[engine][0], cpus);
        else if (i == 1)
            page_printf(page, STYLE_BOLD, "%s%" PRId64 "%s", spellings[engine][1], mem_bytes / MIB,
                        spellings[engine][2]);
        else
            page_printf(page, STYLE_BOLD, "%s%" PRId64 "%s", spellings[engine][3],
                        (limit_s + MINUTE - 1) / MINUTE, engine == ENGINE_NEXTFLOW ? "m'" : "");
        page_newline(page);
    }
}

void job_page_advice(struct page *page, const struct job_facts *facts, const struct sizing *sizing)
{
    const struct job *job = facts->job;
    const int64_t *values = sizing->values;
    /* Why there is no advice is worth saying only where a finding makes one expect some. */
    bool expected = facts->verdicts[RULE_cpu_low] >= SEVERITY_WARNING ||
                    facts->verdicts[RULE_mem_low] >= SEVERITY_WARNING || facts->verdicts[RULE_oom] ||
                    facts->verdicts[RULE_timeout] >= SEVERITY_WARNING ||
                    facts->verdicts[RULE_cpu_serial] >= SEVERITY_WARNING;
    expected = expected && (job_phase(job) == PHASE_ENDED || page_wants_more(page));
    bool explains = sizing_changes(sizing) || (expected && (sizing->notes || sizing->runs > 1));
    if (explains || job->series_ids)
        widget_heading(page, _("Next time"));
    if (job->series_ids)
        page_wrapf(page, STYLE_PLAIN,
                   job->usual.by_gpus ? _("Of the GPU counts that you ran, %d pays best: sjtop compare %s")
                                      : _("Of the CPU counts that you ran, %d pays best: sjtop compare %s"),
                   job->usual.best_size, job->series_ids);
    if (!explains)
        return;
    char stem[STEM_SIZE];
    if (!sizing_changes(sizing) && !sizing->notes) {
        page_wrapf(page, STYLE_DIM, _("No change would suit all %s runs of this array or script."),
                   format_count(sizing->runs).text);
    } else if (job_name_stem(job->name, stem)) {
        bool new_memory = values[SIZED_MEM] || values[SIZED_MEM_PER_CPU];
        job_page_resources(page, job->name, sizing->after.cpus == job->cpus ? UNKNOWN : sizing->after.cpus,
                           new_memory ? sizing->after.mem_bytes : UNKNOWN, values[SIZED_TIME]);
        struct sizing told = *sizing;
        told.notes &= ~(NOTE_BIT(REPLACES_MEM) | NOTE_BIT(ASSUMES_THREADS) | NOTE_BIT(COMMAND_LINE));
        job_page_reasons(page, job, &told);
        return;
    }
    struct strings options = {0};
    sizing_options(sizing, &options);
    VEC_EACH (option, &options) { /* from the first column, where sbatch wants them when pasted */
        page_printf(page, STYLE_BOLD, "#SBATCH %s", *option);
        page_newline(page);
    }
    strings_free(&options);
    job_page_reasons(page, job, sizing);
}

static void add_step(struct grid *grid, const struct step *step)
{
    double cpu_s = step_cpu_s(step);
    bool unrecorded = state_phase(step->state) == PHASE_RUNNING && !step->sampled;
    grid_put(grid, STYLE_PLAIN, step->id);
    grid_put(grid, STYLE_PLAIN, step->name);
    grid_put(grid, state_style(step->state), step->state == STATE_UNKNOWN ? NULL : state_name(step->state));
    grid_put(grid, STYLE_PLAIN, format_count(step->tasks).text);
    grid_put(grid, STYLE_PLAIN, format_span(step->elapsed_s).text);
    grid_put(grid, STYLE_PLAIN,
             isnan(cpu_s) || unrecorded || (cpu_s == 0 && !step->sampled) ? NULL
                                                                          : format_span(llround(cpu_s)).text);
    grid_put(grid, STYLE_PLAIN, format_size(step_mem_bytes(step)).text);
}

void job_page_steps(struct page *page, const struct job *job)
{
    size_t count = 0;
    size_t shown = 0;
    struct grid grid = {0};
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        if (!count++) {
            widget_heading(page, _("Steps"));
            grid_column(&grid, _("STEP"), 0);
            grid_column(&grid, _("NAME"), GRID_SHRINK);
            grid_column(&grid, _("STATE"), 0);
            grid_column(&grid, _("TASKS"), GRID_RIGHT | GRID_OPTIONAL);
            grid_column(&grid, _("TIME"), GRID_RIGHT);
            grid_column(&grid, _("CPU TIME"), GRID_RIGHT);
            grid_column(&grid, _("MEMORY"), GRID_RIGHT);
        }
        if (shown < MAX_STEPS || (step->state != STATE_COMPLETED && shown < (size_t)2 * MAX_STEPS)) {
            add_step(&grid, step);
            shown++;
        }
    }
    if (count)
        grid_draw(&grid, page);
    if (count > shown)
        page_wrapf(page, STYLE_DIM,
                   ngettext("%zu more step counts in the figures.", "%zu more steps count in the figures.",
                            count - shown),
                   count - shown);
}

void job_page_progress(struct page *page, const struct job *job, int64_t now)
{
    plot_main_metrics(page, job->log ? job->log->metrics : NULL);
    job_page_work(page, job, now);
}

void job_page_work(struct page *page, const struct job *job, int64_t now)
{
    const struct job_progress *progress = job_progress(job);
    if (!progress || !job->log)
        return;
    now = job_saved_files(job) ? job->log->read_at : now;
    if (isnan(progress->pct)) {
        int64_t age_s = MAX_OF(progress->line_age_s, 0) + MAX_OF(now - job->log->read_at, 0);
        page_printf(page, STYLE_DIM, _("Last output, %s ago: "), format_span(age_s).text);
        page_cell(page, STYLE_PLAIN,
                  MIN_OF(text_width(progress->line), MAX_OF(page->width - page->column, 0)), ALIGN_LEFT,
                  progress->line);
        page_newline(page);
        return;
    }
    int64_t end = job_expected_end(job);
    start_gauge(page, _("Work"), progress->pct,
                progress->will_time_out && !job->work.continues ? STYLE_CRITICAL : STYLE_GOOD);
    if (end >= now)
        page_wrapf(page, STYLE_PLAIN,
                   job_expects_overrun(job) && !job->work.continues ? _("would end about %s, in %s")
                                                                    : _("ends about %s, in %s"),
                   format_time_soon(end, now).text, format_span_rough(end - now).text);
    else
        page_wrap(page, STYLE_DIM, _("by its log; no estimate of its end yet"));
}
