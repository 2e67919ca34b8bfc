#include "cli/live_print.h"

#include "cli/watcher.h"
#include "monitor/live.h"
#include "script/secrets/secrets.h"
#include "util/file_write.h"
#include "util/i18n.h"
#include "util/units.h"
#include "wire/snapshot.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static bool is_snapshot(const char *start)
{
    return snapshot_after_heading(start) != NULL;
}

static int status_of_saving(const char *path, const char *refusal)
{
    return refusal ? cli_fail(_("Cannot save the snapshot as %s: %s."), path, refusal) : EXIT_DONE;
}

static int save(const char *path, const struct live_snapshot *live, const struct job *job)
{
    struct buf text = {0};
    snapshot_write(&text, live);
    secrets_learn_job(secrets_shared(), job);
    secrets_mask_lines(secrets_shared(), &text);
    const char *refusal = file_save(path, &text, is_snapshot);
    buf_free(&text);
    return status_of_saving(path, refusal);
}

static int show(const struct watcher *watcher)
{
    while (entry_is_loading(watcher->entry) && watcher_goes_on(watcher))
        loop_step();
    struct live_snapshot live = live_snapshot_of(watcher->live);
    const char *path = cli_option(watcher->call, "save");
    live_print(watcher->call, &live);
    if (fflush(stdout) != 0)
        return EXIT_FAILED;
    return path ? save(path, &live, watcher->entry->job) : EXIT_DONE;
}

static int follow(struct watcher *watcher)
{
    int status = EXIT_DONE;
    while (status == EXIT_DONE && !watcher->interrupted && job_phase(watcher->entry->job) != PHASE_ENDED) {
        if (!watcher_goes_on(watcher)) { /* ending, or requeued */
            loop_step();
            watcher_await_figures(watcher);
            continue;
        }
        /* Between two runs the series is empty, and has no interval. */
        double interval_s = fmax(live_snapshot_of(watcher->live).series->interval_s,
                                 fmax(watcher->call->config.refresh_live, 0.1));
        watcher_pause(watcher, (int64_t)(interval_s * 1000));
        if (live_snapshot_of(watcher->live).series->first_at <= 0)
            watcher_await_figures(watcher);
        if (!watcher_goes_on(watcher))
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
    watcher_await_figures(watcher);
    if (span_s > 0)
        watcher_pause(watcher, (int64_t)(span_s * 1000));
    if (watcher->interrupted)
        return EXIT_FAILED;
    if (!watcher_goes_on(watcher))
        return cli_not_running(watcher->entry->job);
    int status = show(watcher);
    if (!live_snapshot_of(watcher->live).reason)
        cli_warn_silent_nodes(call->slurm);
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
    const char *path = cli_option(call, "save");
    if (path && status_of_saving(path, file_save_refusal(path, is_snapshot)) != EXIT_DONE)
        return EXIT_FAILED;
    struct jobs jobs = {0};
    int status = cli_find_running(call, &jobs);
    if (status != EXIT_DONE)
        return status;
    static struct watcher watcher;
    watcher_open(&watcher, call, jobs.at[0]);

    jobs_free(&jobs);
    loop_on_signal(SIGINT, set_flag, &watcher.interrupted);
    loop_on_signal(SIGTERM, set_flag, &watcher.interrupted);

    status = watch(&watcher, span_s);
    watcher_close(&watcher);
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
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
