/* What `scontrol show job` would say, in words. */
#include "model/log_name.h"
#include "show/draw/widgets.h"
#include "show/export/link.h"
#include "ui/app.h"
#include "util/i18n.h"
#include "util/path_text.h"
#include "util/str.h"
#include "util/units.h"

enum { VALUE_AT = 22 };

static void field(struct page *page, const char *label, const char *value)
{
    if (str_empty(value) || str_eq(value, "-"))
        return;
    page_put(page, STYLE_PLAIN, " ");
    widget_field(page, label, MIN_OF(VALUE_AT, page->width / 2), STYLE_PLAIN, value);
}

/* Frees VALUE. */
static void own_field(struct page *page, const char *label, char *value)
{
    field(page, label, value);
    free(value);
}

static const char *unless_zero(const char *value)
{
    return str_listed("0 0M", value) ? NULL : value;
}

static void draw_identity(const struct job *job, const struct job_detail *detail, struct page *page)
{
    widget_heading(page, _("Job"));
    field(page, _("Id"), job->id);
    field(page, _("Raw id"),
          job->key.kind == ID_PLAIN || !job->raw_id ? NULL : format_count(job->raw_id).text);
    field(page, _("Name"), job->name);
    field(page, _("State"), state_name(job->state));
    field(page, _("Reason"), job->reason);
    if (job_phase(job) == PHASE_ENDED && job->exit_code >= 0)
        own_field(page, _("Exit code"), xasprintf("%d:%d", job->exit_code, MAX_OF(job->exit_signal, 0)));
    field(page, _("User"), job->user);
    field(page, _("Group"), detail->group);
    field(page, _("Account"), job->account);
    field(page, _("Cluster"), job->cluster);
    field(page, _("Partition"), job->partition);
    field(page, _("QOS"), job->qos);
    field(page, _("Priority"), format_count(job->priority).text);
    field(page, _("Nice"), unless_zero(detail->nice));
    field(page, _("Dependency"), job->dependency);
    field(page, _("Reservation"), detail->reservation);
    if (detail->requeue)
        field(page, _("May be requeued"), unless_zero(detail->requeue) ? _("yes") : _("no"));
    field(page, _("Restarts"), unless_zero(detail->restarts));
    field(page, _("Comment"), detail->comment);
}

static void draw_resources(const struct job *job, const struct job_detail *detail, struct page *page)
{
    widget_heading(page, _("Resources"));
    field(page, _("Nodes"), job->nodes ? job->nodes : format_count(job->node_count).text);
    field(page, _("Script runs on"), detail->batch_host);
    field(page, _("Required nodes"), detail->required_nodes);
    field(page, _("Planned nodes"), detail->planned_nodes);
    field(page, _("CPUs"), format_count(job->cpus).text);
    field(page, _("Tasks"), format_count(job->tasks).text);
    field(page, _("CPUs per task"), unless_zero(detail->cpus_per_task));
    field(page, _("Tasks per node"), unless_zero(detail->tasks_per_node));
    field(page, _("Memory in all"), format_size(job->mem_alloc_bytes).text);
    field(page, _("GPUs"), unless_zero(format_count(job->gpus).text));
    field(page, "TRES", job->tres);
    field(page, _("TRES per node"), detail->tres_per_node);
    field(page, _("TRES per job"), detail->tres_per_job);
    field(page, _("TRES per task"), detail->tres_per_task);
    field(page, _("Features"), detail->features);
    field(page, _("Licenses"), detail->licenses);
    field(page, "OverSubscribe", detail->oversubscribe);
    field(page, "Exclusive", detail->exclusive);
    field(page, "SLUID", detail->sluid);
}

static void draw_times(const struct entry *entry, const struct job_detail *detail, struct page *page)
{
    const struct job *job = entry->job;
    bool waiting = job_phase(job) == PHASE_WAITING;
    int64_t elapsed = entry_elapsed(entry, clock_now());
    widget_heading(page, _("Time"));
    field(page, _("Submitted"), format_time(job->submit).text);
    field(page, _("Eligible"), format_time(job->eligible).text);
    field(page, waiting ? _("Estimated start") : _("Started"), format_time(job->start).text);
    field(page, _("Ended at"), format_time(job->end).text);
    if (job->state == STATE_RUNNING && entry->queued && job->limit_s > 0 && job->limit_s != UNLIMITED)
        field(page, _("Ends at the latest"),
              format_time(entry->seen_at - job->elapsed_s + job->limit_s).text);
    field(page, _("Run time"), waiting ? NULL : format_clock(elapsed).text);
    field(page, _("Time limit"), format_clock(job->limit_s).text);
    field(page, _("Deadline"), format_time(parse_time(detail->deadline)).text);
}

static void path_field(struct page *page, const char *label, const char *path, const char *directory)
{
    own_field(page, label, paths_made_relative(str_or(path, ""), page->verbose ? NULL : directory));
}

static void draw_files(const struct job *job, const struct job_detail *detail, struct page *page)
{
    widget_heading(page, _("Files"));
    path_field(page, _("Command"), detail->command, detail->work_dir);
    field(page, _("Submitted with"), detail->submit_line);
    field(page, _("Submitted from"), detail->submit_host);
    field(page, _("Directory"), detail->work_dir);
    field(page, "stdin", detail->std_in);
    for (int errors = 0; errors < 2 && (detail->std_out || !detail->from_accounting); errors++) {
        char *path = log_path_of(job, errors, NULL);
        path_field(page, errors ? "stderr" : "stdout", path, detail->work_dir);
        free(path);
    }
}

static void draw(void *self, struct page *page)
{
    static const struct job_detail nothing;
    const struct tab *tab = self;
    const struct job *job = tab->entry->job;
    const struct job_detail *detail = job->detail ? job->detail : &nothing;
    const struct feed *feed = monitor_detail_feed(app_monitor(tab->app));
    if (!job->detail && app_slurm(tab->app) && !feed->answered_at)
        page_wrap(page, STYLE_INFO, str_or(feed->error, _("Asking Slurm...")));
    char *link = link_fill(app_config(tab->app)->grafana_url, job, clock_now(), false, NULL);
    if (link) { /* from the first column, so that it copies without spaces */
        widget_heading(page, "Grafana");
        page_wrap(page, STYLE_INFO, link);
    }
    free(link);
    draw_identity(job, detail, page);
    draw_resources(job, detail, page);
    draw_times(tab->entry, detail, page);
    if (job->detail)
        draw_files(job, detail, page);
}

const struct view view_details = {
    .title = N_("Details"), .indented = true, .open = tab_open, .draw = draw, .close = free};
