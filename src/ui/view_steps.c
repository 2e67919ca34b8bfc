/* A job's steps, with sstat's figures while they run and accounting's once they have ended. */
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "source/slurm/usage.h"
#include "ui/app.h"
#include "ui/table.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

struct steps_view {
    struct tab tab;
    struct table table;
};

static bool applies(const struct app *app, const struct job *job)
{
    (void)app;
    return job_phase(job) != PHASE_WAITING;
}

static void add_step(struct grid *grid, const struct step *step, int64_t now)
{
    enum style style = step_is_probe(step) ? STYLE_DIM : STYLE_PLAIN;
    bool running = state_phase(step->state) == PHASE_RUNNING;
    bool failed = !running && (step->exit_code > 0 || step->exit_signal > 0);
    grid_put(grid, style, step->id);
    grid_put(grid, style, step->name);
    enum style state = step_is_probe(step) ? style : state_style(step->state);
    if (failed)
        grid_printf(grid, state, "%s %d:%d", state_short_name(step->state), MAX_OF(step->exit_code, 0),
                    MAX_OF(step->exit_signal, 0));
    else
        grid_put(grid, state, state_short_name(step->state));
    grid_put(grid, style, format_count(step->tasks).text);
    grid_put(grid, style, format_span(running && step->start > 0 ? now - step->start : step->elapsed_s).text);
    double ave_cpu_s = isnan(step->ave_cpu_s) && !running && step->tasks > 0 ? step->total_cpu_s / step->tasks
                                                                             : step->ave_cpu_s;
    grid_put(grid, style, format_span(isnan(ave_cpu_s) ? UNKNOWN : llround(ave_cpu_s)).text);
    const int64_t sizes[] = {step->max_rss_bytes, step->max_vm_bytes, step->read_bytes, step->write_bytes};
    for (size_t i = 0; i < COUNT_OF(sizes);
         i++) /* no process lives in no memory, so there 0 is "not measured" */
        grid_put(grid, style, format_size_short(i < 2 && !sizes[i] ? UNKNOWN : sizes[i]).text);
    grid_put(grid, style, step->nodes);
}

static const char *source_note(const struct tab *tab)
{
    const struct monitor *monitor = app_monitor(tab->app);
    const struct job *job = tab->entry->job;
    if (job_phase(job) != PHASE_RUNNING && !job->accounted)
        return str_or(monitor_accounting_feed(monitor)->error,
                      _("Waiting for accounting to record the end of the job."));
    if (job_phase(job) != PHASE_RUNNING)
        return job->steps.len ? NULL : _("The job has no steps.");
    if (usage_refusal(monitor_slurm(monitor)))
        return usage_refusal(monitor_slurm(monitor));
    if (!monitor_can_sample(monitor, job))
        return _("sstat gives figures only for your own jobs on this cluster, while they run.");
    if (job->sampled_at > 0)
        return monitor_usage_feed(monitor)->error;
    if (!tab->entry->tried_ms || monitor_usage_feed(monitor)->query)
        return _("Asking sstat...");
    return str_or(monitor_usage_feed(monitor)->error,
                  _("sstat has no figures: no step is running, or this site gathers none."));
}

static void draw(void *self, struct page *page)
{
    struct steps_view *view = self;
    const struct tab *tab = &view->tab;
    const struct job *job = tab->entry->job;
    int64_t now = clock_now();
    bool has_probe = false;
    if (job->steps.len) {
        struct grid grid = {0};
        grid_column(&grid, _("STEP"), 0);
        grid_column(&grid, _("NAME"), GRID_SHRINK);
        grid_column(&grid, _("ST"), 0);
        grid_column(&grid, _("TASKS"), GRID_RIGHT | GRID_OPTIONAL);
        grid_column(&grid, _("TIME"), GRID_RIGHT | GRID_OPTIONAL);
        const char *const figures[] = {"AveCPU", "MaxRSS", "MaxVMSize", _("READ"), _("WRITE")};
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            grid_column(&grid, figures[i], GRID_RIGHT);
        grid_column(&grid, _("NODES"), GRID_SHRINK | GRID_OPTIONAL);
        VEC_EACH (step, &job->steps) {
            add_step(&grid, step, now);
            has_probe |= step_is_probe(step);
        }
        table_set_grid(&view->table, &grid);
        table_draw(&view->table, page, 3);
    }
    page_newline(page);
    const char *note = source_note(tab);
    if (note)
        page_wrap(page, STYLE_INFO, note);
    if (job_phase(job) == PHASE_RUNNING && job->sampled_at > 0)
        page_wrapf(page, STYLE_DIM, _("Running steps: from sstat, %s ago."),
                   format_span(now - job->sampled_at).text);
    if (job->steps.len && page_wants_more(page))
        page_wrap(page, STYLE_DIM,
                  _("AveCPU is the CPU time of the mean task; MaxRSS and MaxVMSize are the memory peaks of "
                    "the largest one. ST: R running, CD completed, F failed, CA cancelled."));
    if (has_probe && page_wants_more(page))
        page_wrap(page, STYLE_DIM, _("Steps named sjtop-probe are sjtop's own, and count in no figure."));
}

static void *open_view(struct app *app, struct entry *entry)
{
    struct steps_view *view = xcalloc(1, sizeof *view);
    view->tab = (struct tab){app, entry};
    return view;
}

static struct table *table_of(void *self)
{
    return &((struct steps_view *)self)->table;
}

static void close_view(void *self)
{
    table_clear(table_of(self));
    free(self);
}

const struct view view_steps = {.title = N_("Steps"),
                                .indented = true,
                                .applies = applies,
                                .open = open_view,
                                .draw = draw,
                                .table = table_of,
                                .close = close_view};
