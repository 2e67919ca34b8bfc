#include "cli/live_print.h"

#include "monitor/live.h"
#include "util/i18n.h"
#include "util/units.h"
#include "wire/snapshot.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GLANCE_MS = 50,
    LATE_NODES_MS = 5000, /* how long the other nodes get, once one has answered */
    OUTSIDE_PATIENCE_MS = 10000,
};

struct watcher {
    const struct invocation *call;
    struct monitor *monitor;
    struct entry *entry;
    struct live *live;
    bool interrupted;
};

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static bool goes_on(const struct watcher *watcher)
{
    return !watcher->interrupted && job_phase(watcher->entry->job) == PHASE_RUNNING;
}

static void pause_for(const struct watcher *watcher, int64_t ms)
{
    bool over = false;
    struct timer timer = {0};
    timer_start(&timer, ms, set_flag, &over);
    while (!over && goes_on(watcher))
        loop_step();
    timer_stop(&timer);
}

static bool outside_has_answered(const struct watcher *watcher, const struct live_snapshot *live)
{
    if (live->source == FROM_NODES)
        return live->series->nodes.len && live->series->nodes.at[0].all_cpus >= 0;
    return live->job->sampled_at > 0 || live->job->state != STATE_RUNNING ||
           monitor_usage_feed(watcher->monitor)->error;
}

static void wait_for_figures(const struct watcher *watcher)
{
    for (int64_t waited_ms = 0; goes_on(watcher); pause_for(watcher, GLANCE_MS)) {
        struct live_snapshot live = live_snapshot_of(watcher->live);
        bool probe = live.source == FROM_PROBE;
        if (probe ? !live_is_starting(watcher->live) : outside_has_answered(watcher, &live))
            break;
        waited_ms += !probe || live.series->first_at > 0 ? GLANCE_MS : 0;
        if (waited_ms > (probe ? LATE_NODES_MS : OUTSIDE_PATIENCE_MS))
            break;
    }
    pause_for(watcher, 2 * GLANCE_MS); /* for the verdict on the last sample */
}

/* Through a new file beside it, so that a failure leaves an earlier snapshot whole. */
static int save(const char *path, const struct live_snapshot *live)
{
    struct stat status;
    bool in_place = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    char *draft = in_place ? xstrdup(path) : xasprintf("%s.%ld.part", path, (long)getpid());
    struct buf text = {0};
    snapshot_write(&text, live);
    FILE *file = fopen(draft, in_place ? "we" : "wxe");
    bool saved = file && fwrite(text.data, 1, text.len, file) == text.len;
    saved = file && fclose(file) == 0 && saved && (in_place || rename(draft, path) == 0);
    int error = errno;
    if (!saved && file && !in_place)
        unlink(draft);
    buf_free(&text);
    free(draft);
    return saved ? EXIT_DONE : cli_fail(_("Cannot save the snapshot as %s: %s."), path, strerror(error));
}

static int show(const struct watcher *watcher)
{
    while (entry_is_loading(watcher->entry) && goes_on(watcher))
        loop_step();
    struct live_snapshot live = live_snapshot_of(watcher->live);
    const char *path = cli_option(watcher->call, "save");
    live_print(watcher->call, &live);
    if (fflush(stdout) != 0)
        return EXIT_FAILED;
    return path ? save(path, &live) : EXIT_DONE;
}

static int not_running(const struct job *job)
{
    if (job_phase(job) == PHASE_WAITING)
        return cli_fail(_("Job %s is not running yet. See why with: sjtop why %s"), job->id, job->id);
    return cli_fail(_("Job %s has ended. See how it did with: sjtop report %s"), job->id, job->id);
}

static int follow(struct watcher *watcher)
{
    int status = EXIT_DONE;
    while (status == EXIT_DONE && !watcher->interrupted && job_phase(watcher->entry->job) != PHASE_ENDED) {
        if (job_phase(watcher->entry->job) != PHASE_RUNNING) { /* requeued */
            loop_step();
            wait_for_figures(watcher);
            continue;
        }
        pause_for(watcher, (int64_t)(live_snapshot_of(watcher->live).series->interval_s * 1000));
        if (!goes_on(watcher))
            continue;
        if (!watcher->call->json)
            putchar('\n');
        status = show(watcher);
    }
    return status;
}

static int watch(struct watcher *watcher, double span_s)
{
    const struct invocation *call = watcher->call;
    if (cli_option(call, "probe"))
        live_agree(watcher->live);
    live_look_at(watcher->live, 0, DETAIL_PROCESSES);
    wait_for_figures(watcher);
    if (span_s > 0)
        pause_for(watcher, (int64_t)(span_s * 1000));
    if (watcher->interrupted)
        return EXIT_FAILED;
    if (!goes_on(watcher))
        return not_running(watcher->entry->job);
    int status = show(watcher);
    if (live_question(watcher->live) && !call->json)
        cli_warn("%s", _("Add --probe to start the probe all the same."));
    return status == EXIT_DONE && cli_option(call, "follow") ? follow(watcher) : status;
}

static int run(struct invocation *call)
{
    const char *span = cli_option(call, "for");
    double span_s = span ? parse_span(span) : 0;
    if (!(span_s >= 0 && span_s <= (double)(365 * DAY)))
        return cli_misuse(_("--for takes a time such as 30s or 5m, not \"%s\"."), span);
    struct jobs jobs = {0};
    int status = cli_find_jobs(call, call->arguments.at[0], &jobs);
    if (status != EXIT_DONE)
        return status;
    const struct job *job = jobs.at[0];
    if (job_phase(job) != PHASE_RUNNING) {
        status = not_running(job);
        jobs_free(&jobs);
        return status;
    }
    if (jobs.len > 1 && job_phase(jobs.at[1]) == PHASE_RUNNING)
        cli_warn(_("Showing %s. Name another, such as %s, to see that one."), job->id, jobs.at[1]->id);
    static struct watcher watcher;
    watcher.call = call;
    watcher.monitor = monitor_new(&(struct monitor_setup){
        .config = &call->config, .slurm = call->slurm, .scope = call->scope, .without_list = true});
    watcher.entry = monitor_hold(watcher.monitor, job);

    jobs_free(&jobs);
    loop_on_signal(SIGINT, set_flag, &watcher.interrupted);
    loop_on_signal(SIGTERM, set_flag, &watcher.interrupted);
    monitor_focus(watcher.monitor, watcher.entry);
    watcher.live = live_open(watcher.monitor, watcher.entry);
    status = watch(&watcher, span_s);
    live_stop_all();
    monitor_release(watcher.monitor, watcher.entry);
    monitor_free(watcher.monitor);
    return status;
}

static const struct option_spec options[] = {
    {"follow", 'f', NULL, N_("print again at every sample, until the job ends")},
    {"for", 0, N_("TIME"), N_("watch for that long first, for means and findings")},
    {"save", 0, N_("FILE"), N_("keep a snapshot that sjtop --from FILE opens")},
    {"probe", 0, NULL, N_("start the probe even where sjtop would ask first")},
    {0},
};

const struct command command_live = {
    .name = "live",
    .usage = N_("JOB"),
    .summary = N_("a running job's use of each node and core, now"),
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
