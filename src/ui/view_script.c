/* A job's batch script, with what `sjtop check` finds in it under the lines concerned. */
#include "analysis/script_check.h"
#include "model/log_line.h"
#include "monitor/script_text.h"
#include "show/draw/widgets.h"
#include "show/pages/script_page.h"
#include "ui/app.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_LINES = 2000, TEXT_AT = 5 };

struct script_tab {
    struct app *app;
    struct entry *entry;
    struct script_text script;
    VEC(struct log_line) lines;
    bool is_cut;
    struct script_check check;
};

static void *open_tab(struct app *app, struct entry *entry)
{
    struct script_tab *tab = xcalloc(1, sizeof *tab);
    tab->app = app;
    tab->entry = entry;
    return tab;
}

static void close_tab(void *self)
{
    struct script_tab *tab = self;
    script_text_close(&tab->script);
    VEC_EACH (line, &tab->lines)
        log_line_clear(line);
    VEC_FREE(&tab->lines);
    script_check_clear(&tab->check);
    free(tab);
}

static void study(struct script_tab *tab, const char *text)
{
    const struct job *job = tab->entry->job;
    tab->check = (struct script_check){
        .source = app_source(tab->app), .text = text, .len = strlen(text), .user = job->user, .job = job};
    while (*text && tab->lines.len < MAX_LINES) {
        size_t len = strcspn(text, "\n");
        log_line_parse(VEC_ADD(&tab->lines), text, len, &(struct log_pen){.colour = LOG_NO_COLOUR});
        text += len + (text[len] == '\n');
    }
    tab->is_cut = *text;
}

static void draw_source(const struct script_tab *tab, struct page *page)
{
    const struct script_text *script = &tab->script;
    char *words = NULL;
    if (script->source != SCRIPT_FROM_DISK && job_saved_files(tab->entry->job))
        words = xstrdup(_("As submitted, from the job file"));
    else if (script->source == SCRIPT_FROM_ARCHIVE)
        words = xstrdup(_("As submitted, from sjtop's archive"));
    else if (script->source == SCRIPT_FROM_DISK)
        words =
            xasprintf(_("From the disk, where it may have changed since: %s"), tab->entry->job->script_path);
    page_put(page, STYLE_HEADER, " ");
    page_cell(page, STYLE_HEADER, page->width - 1, ALIGN_LEFT,
              str_or(words, script->source == SCRIPT_FROM_CONTROLLER ? _("As submitted, from the controller")
                                                                     : _("As submitted, from accounting")));
    page_newline(page);
    page->pinned = 1;
    free(words);
}

static void draw_findings(const struct script_tab *tab, size_t line, struct page *page)
{
    VEC_EACH (finding, &tab->check.findings) {
        if ((size_t)finding->line == line) {
            page_pad(page, TEXT_AT - 1);
            widget_finding(page, finding);
        }
    }
}

static void draw_absence(const struct script_tab *tab, struct page *page)
{
    const struct job *job = tab->entry->job;
    const char *words = str_or(tab->script.feed.error, _("Looking for the script..."));
    if (job->detail && str_eq(job->detail->batch_flag, "0"))
        words = _("This job was started with srun or salloc, so it has no script.");
    else if (job_saved_files(job))
        words = _("The job file does not hold its script.");
    else if (tab->script.source == SCRIPT_NOWHERE && !str_eq(job->user, app_slurm(tab->app)->user))
        words = _("Slurm shows a script only to its owner.");
    else if (tab->script.source == SCRIPT_NOWHERE)
        words = _("Slurm no longer has the script, and it is not on the disk where it was submitted. "
                  "Administrators can keep scripts with AccountingStoreFlags=job_script.");
    page_newline(page);
    page_pad(page, 2);
    page_wrap(page, STYLE_PLAIN, words);
}

static void update(void *self)
{
    struct script_tab *tab = self;
    script_text_update(&tab->script, app_monitor(tab->app), tab->entry);
    if (tab->script.text && !tab->check.text)
        study(tab, tab->script.text);
    if (tab->check.text)
        script_check_update(&tab->check);
}

static void draw(void *self, struct page *page)
{
    struct script_tab *tab = self;
    if (!tab->script.text) {
        draw_absence(tab, page);
        return;
    }

    draw_source(tab, page);
    if (script_page_changes(page, script_text_job(&tab->script), tab->script.text))
        page_newline(page);
    draw_findings(tab, 0, page);
    for (size_t i = 0; i < tab->lines.len; i++) {
        const char *text = tab->lines.at[i].text;
        enum style style = text[strspn(text, " ")] == '#' ? STYLE_DIM : STYLE_PLAIN;
        page_printf(page, STYLE_DIM, "%*zu ", TEXT_AT - 1, i + 1);
        page_wrap(page, str_starts(text, "#SBATCH") ? STYLE_INFO : style, text);
        draw_findings(tab, i + 1, page);
    }
    if (tab->is_cut)
        page_wrapf(page, STYLE_INFO, _("Only the first %d lines are shown."), MAX_LINES);
}

const struct view view_script = {.title = N_("Script"),
                                 .applies = tab_needs_files,
                                 .open = open_tab,
                                 .update = update,
                                 .draw = draw,
                                 .close = close_tab};
