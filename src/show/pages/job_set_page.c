#include "show/pages/job_set_page.h"

#include "analysis/work_verdict.h"
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "show/pages/job_page.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/text.h"

/* Less would read as 0.00 hours. */
enum { MIN_SHOWN_S = 18 };

static const double units[RESOURCE_COUNT] = {1, GIB, 1};

void job_set_page_counts(struct page *page, const struct usage_totals *totals)
{
    unsigned long jobs = (unsigned long)totals->jobs;
    const struct {
        int64_t count;
        const char *words, *of_all;
    } parts[] = {
        {totals->completed, ngettext("%s completed", "%s completed", (unsigned long)totals->completed),
         ngettext("%s job completed", "%s jobs completed", jobs)},
        {totals->failed,
         ngettext("%s failed or was stopped", "%s failed or were stopped", (unsigned long)totals->failed),
         ngettext("%s job failed or was stopped", "%s jobs failed or were stopped", jobs)},
        {totals->unfinished,
         ngettext("%s has not ended", "%s have not ended", (unsigned long)totals->unfinished),
         ngettext("%s job has not ended", "%s jobs have not ended", jobs)},
        {totals->stale,
         ngettext("%s stale record is left out", "%s stale records are left out",
                  (unsigned long)totals->stale),
         NULL},
    };
    struct buf text = {0};
    buf_printf(&text, ngettext("%s job", "%s jobs", jobs), format_count(totals->jobs).text);
    const char *separator = ": ";
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].count)
            continue;
        bool is_all = parts[i].of_all && parts[i].count == totals->jobs;
        if (is_all)
            buf_truncate(&text, 0);
        else
            buf_puts(&text, separator);
        buf_printf(&text, is_all ? parts[i].of_all : parts[i].words, format_count(parts[i].count).text);
        separator = ", ";
    }
    page_wrapf(page, STYLE_PLAIN, "%s.", buf_str(&text));
    buf_free(&text);
}

void job_set_page_totals(struct page *page, const struct usage_totals *totals)
{
    const char *const labels[] = {_("Core-hours"), _("GiB-hours"), _("GPU-hours")};
    int label_width = 0;
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        label_width = MAX_OF(label_width, text_width(labels[i]) + 1);
    job_set_page_counts(page, totals);
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const struct spending *spent = &totals->spent[i];
        if (spent->reserved / units[i] < MIN_SHOWN_S)
            continue;
        static const enum style styles[] = {STYLE_CPU, STYLE_MEMORY, STYLE_GPU};
        double pct = spending_pct(spent);
        struct label used = format_hours(spent->used / units[i]);
        struct label reserved = format_hours(spent->reserved / units[i]);
        page_cell(page, STYLE_BOLD, label_width, ALIGN_LEFT, labels[i]);
        widget_meter(page, MIN_OF(MAX_OF(page->width / 4, 8), 52), &(struct meter_part){pct, styles[i]}, 1,
                     format_pct(pct).text);
        page_put(page, STYLE_PLAIN, " ");
        if (spent->above_peak > 0)
            page_wrapf(page, STYLE_PLAIN, _("%s reserved, at least %s idle; Slurm keeps only peaks"),
                       reserved.text, format_hours(spending_unused(spent)).text);
        else if (spent->measured <= 0)
            page_wrapf(page, STYLE_DIM, _("%s reserved, use unknown"), reserved.text);
        else if (spent->used / units[i] < MIN_SHOWN_S)
            page_wrapf(page, STYLE_PLAIN, _("of %s reserved"), reserved.text);
        else if (spent->measured < 0.99 * spent->reserved)
            page_wrapf(page, STYLE_PLAIN, _("%s used of %s measured, %s reserved"), used.text,
                       format_hours(spent->measured / units[i]).text, reserved.text);
        else
            page_wrapf(page, STYLE_PLAIN, _("%s used of %s reserved"), used.text, reserved.text);
    }
}

static void row_of_group(const struct job_set *set, const struct group *group, struct job_set_row *out)
{
    const struct usage_totals *totals = &group->totals;
    char *title = group_title(group);
    bool is_array = group->kind == GROUP_ARRAY;
    out->id = is_array ? title : xstrdup(_("workflow"));
    out->name = is_array ? xstrdup(str_or(group->name, "-")) : title;
    out->state = xasprintf(ngettext("%s job", "%s jobs", (unsigned long)totals->jobs),
                           format_count(totals->jobs).text);
    out->elapsed_s = group->peak.elapsed_s;
    out->core_s = spending_reserved(&totals->spent[RESOURCE_CPU]);
    out->verdict = row_verdict_of_group(group, set->config);
}

static char *state_of(const struct job *job)
{
    bool is_long = job->state == STATE_OUT_OF_MEMORY || job->state == STATE_UNKNOWN;
    return xstrdup(is_long ? state_short_name(job->state) : state_name(job->state));
}

static void row_of_work(const struct job_set *set, uint32_t index, struct job_set_row *out)
{
    struct work_row work;
    work_row_in_set(set, index, clock_now(), &work);
    const struct job *job = work.lead;
    unsigned long count = (unsigned long)job->work.count;
    out->id = xstrdup(format_count(work.id).text);
    out->name = work.name;
    if (job->work.kind >= WORK_PIPELINE) {
        out->state = xasprintf(ngettext("%s job", "%s jobs", count), format_count(job->work.count).text);
    } else {
        out->state = state_of(job);
        out->state_style = job->work.superseded_by ? STYLE_DIM : state_style(job->state);
    }
    out->elapsed_s = job->work.kind >= WORK_PIPELINE ? work.longest_s : job->elapsed_s;
    out->core_s = work.core_s;
    out->verdict = work.verdict;
    work.name = work.verdict.note = NULL;
    work_row_free(&work);
}

void job_set_row_of(const struct job_set *set, uint32_t index, bool folded, struct job_set_row *out)
{
    struct job_facts facts;
    job_set_facts(set, index, &facts);
    const struct job *job = facts.job;
    const struct group *group = folded ? job_set_fold(set, index) : NULL;
    *out = (struct job_set_row){.end = job->end};
    if (folded && job->work.kind) {
        row_of_work(set, index, out);
        return;
    }
    if (group) {
        row_of_group(set, group, out);
        return;
    }
    out->id = xstrdup(job->id);
    out->name = xstrdup(str_or(job->name, "-"));
    out->state = state_of(job);
    out->state_style = state_style(job->state);
    out->elapsed_s = job->elapsed_s;

    out->core_s = job->cpus > 0 && job->elapsed_s >= 0
                      ? (double)job->cpus * (double)job->elapsed_s + job->extra_cpu_s
                      : NAN;
    out->verdict = row_verdict_in_set(set, index, &facts);
}

void job_set_row_free(struct job_set_row *row)
{
    free(row->id);
    free(row->name);
    free(row->state);
    free(row->verdict.note);
    *row = (struct job_set_row){0};
}

struct cell {
    int width; /* 0 leaves it out */
    enum align align;
    enum style style;
    const char *text;
};

static void draw_cells(struct page *page, const struct cell *cells, size_t count, bool titles)
{
    for (size_t i = 0; i < count; i++) {
        enum style style = titles ? STYLE_HEADER : cells[i].style;
        bool last = i + 1 == count;
        if (titles && cells[i].width > 0)
            page_note_title(page, cells[i].text, MAX_OF(cells[i].width, text_width(cells[i].text)));
        if (last && !page->height && !cells[i].align)
            page_put(page, style, cells[i].text);
        else if (cells[i].width > 0)
            page_cell(page, style,
                      last && !cells[i].align ? MAX_OF(page->width - page->column, 0) : cells[i].width,
                      cells[i].align, cells[i].text);
        if (!last && cells[i].width > 0)
            page_put(page, style, " ");
    }
    page_newline(page);
}

enum { AT_MARK, AT_ID, AT_NAME, AT_STATE, AT_END, AT_TIME, AT_CORE, AT_CPU, AT_MEM, AT_NOTE, JOB_CELLS };

static void draw_job(struct page *page, const char *const *texts, const struct job_set_row *row)
{
    bool wide = page->width >= 110;
    enum style note =
        row && row->verdict.severity >= SEVERITY_WARNING ? severity_style(row->verdict.severity) : STYLE_DIM;
    const struct cell cells[JOB_CELLS] = {
        {2, ALIGN_LEFT, note, texts[AT_MARK]},
        /* A printed id must stay whole. */
        {MAX_OF(wide ? 16 : 10, page->height ? 0 : text_width(texts[AT_ID])), ALIGN_LEFT, STYLE_PLAIN,
         texts[AT_ID]},
        {wide ? MIN_OF(page->width - 100, 44) : MIN_OF(MAX_OF(page->width - 74, 10), 30), ALIGN_LEFT,
         STYLE_PLAIN, texts[AT_NAME]},
        {10, ALIGN_LEFT,
         row && (note != STYLE_DIM || row->state_style != STYLE_CRITICAL) ? row->state_style : STYLE_DIM,
         texts[AT_STATE]},
        {wide ? 16 : 0, ALIGN_LEFT, STYLE_DIM, texts[AT_END]},
        {6, ALIGN_RIGHT, STYLE_PLAIN, texts[AT_TIME]},
        {wide ? 8 : 0, ALIGN_RIGHT, STYLE_PLAIN, texts[AT_CORE]},
        {5, ALIGN_RIGHT, STYLE_PLAIN, texts[AT_CPU]},
        {4, ALIGN_RIGHT, STYLE_PLAIN, texts[AT_MEM]},
        {1, ALIGN_LEFT, note, texts[AT_NOTE]},
    };
    draw_cells(page, cells, JOB_CELLS, !row);
}

void job_set_page_job_titles(struct page *page)
{
    const char *const texts[] = {"",        _("JOB"),    _("NAME"), _("STATE"), _("ENDED"),
                                 _("TIME"), _("CORE-H"), _("CPU"),  _("MEM"),   _("NOTE")};
    draw_job(page, texts, NULL);
}

void job_set_page_job(struct page *page, const struct job_set_row *row)
{
    const struct label labels[] = {format_time_near(row->end, UNKNOWN), format_span(row->elapsed_s),
                                   format_hours(row->core_s), format_pct(row->verdict.cpu_pct),
                                   format_pct(row->verdict.mem_pct)};
    const char *const texts[] = {
        severity_mark(row->verdict.severity >= SEVERITY_WARNING ? row->verdict.severity : SEVERITY_NONE),
        row->id,
        row->name,
        row->state,
        labels[0].text,
        labels[1].text,
        labels[2].text,
        labels[3].text,
        labels[4].text,
        str_or(row->verdict.note, "")};
    draw_job(page, texts, row);
}

void job_set_page_names(struct grid *grid, const struct job_set *set, const struct groups *names,
                        size_t count)
{
    enum { MAX_NAME_WIDTH = 40 };
    bool has_gpus = set->totals.spent[RESOURCE_GPU].reserved > 0;
    const char *const titles[] = {_("JOBS"), _("CORE-H"),     _("CPU"),       _("IDLE CORE-H"),
                                  _("MEM"),  _("IDLE GiB-H"), _("IDLE GPU-H")};
    grid_column(grid, _("NAME"), GRID_SHRINK);
    for (size_t i = 0; i < COUNT_OF(titles) - !has_gpus; i++)
        grid_column(grid, titles[i], GRID_RIGHT);
    for (size_t row = 0; row < MIN_OF(count, names->len); row++) {
        const struct group *group = names->at[row];
        const struct spending *spent = group->totals.spent;
        char *title = group_title(group);
        char *name = text_cut(title, MAX_NAME_WIDTH);
        bool has_user = set->many_users && group->user;
        grid_printf(grid, STYLE_PLAIN, "%s%s%s", has_user ? group->user : "", has_user ? ": " : "", name);
        free(name);
        free(title);
        const struct label figures[] = {format_count(group->totals.jobs),
                                        format_hours(spending_reserved(&spent[RESOURCE_CPU])),
                                        format_pct(spending_pct(&spent[RESOURCE_CPU])),
                                        format_hours(spending_unused(&spent[RESOURCE_CPU])),
                                        format_pct(spending_pct(&spent[RESOURCE_MEM])),
                                        format_hours(spending_unused(&spent[RESOURCE_MEM]) / GIB),
                                        format_hours(spending_unused(&spent[RESOURCE_GPU]))};
        for (size_t i = 0; i < COUNT_OF(figures) - !has_gpus; i++)
            grid_put(grid, STYLE_PLAIN, figures[i].text);
    }
}
