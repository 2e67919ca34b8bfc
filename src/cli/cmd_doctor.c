/* What works on this cluster, what does not, and the remedy. Each check adds one finding, whose code is its
 * name. */
#include "analysis/storage_check.h"
#include "cli/watcher.h"
#include "show/draw/widgets.h"
#include "show/export/json.h"
#include "show/export/mail.h"
#include "show/export/storage_json.h"
#include "show/pages/storage_page.h"
#include "source/recording/store.h"
#include "source/site_watch.h"
#include "source/slurm/probe.h"
#include "source/slurm/runs.h"
#include "source/slurm/usage.h"
#include "source/storage/storage_watch.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

struct doctor {
    struct invocation *call;
    struct findings checks;
    const char *name; /* of the check under way */
    const struct site *site;
    struct runs_answer queue;
    bool reachable, has_slurm, has_accounting;
};

#define SAY(doctor, severity, ...) \
    findings_add(&(doctor)->checks, (doctor)->name, SEVERITY_##severity, __VA_ARGS__)

struct answer {
    struct outcome outcome;
    char *version;
    bool has_banner;
};

/* "slurm 24.11.5", "slurm-wlm 22.05.8", or the number alone. */
static bool is_version(const char *line)
{
    if (str_starts(line, "slurm"))
        line += strcspn(line, " ") + (strchr(line, ' ') != NULL);
    size_t year = strspn(line, "0123456789");
    return year == 2 && line[year] == '.' && strspn(line + year + 1, "0123456789") == 2 && !strchr(line, ' ');
}

/* A site's wrapper may print a banner around it. */
static void keep_version(void *context, const struct query_result *result)
{
    struct answer *answer = context;
    struct strings lines = {0};
    strings_split(&lines, result->output, "\r\n");
    VEC_EACH (line, &lines)
        if (!answer->version && is_version(str_trim(*line)))
            answer->version = xstrdup(str_trim(*line));
    answer->has_banner = lines.len > 1;
    strings_free(&lines);
    outcome_set(context, result);
}

static void answer_clear(struct answer *answer)
{
    free(answer->outcome.message);
    free(answer->version);
}

static bool ask_version(struct slurm *slurm, const char *program, struct answer *answer)
{
    struct query_spec spec = {.on_done = keep_version, .context = answer};
    strings_add_all(&spec.command, program, "--version", NULL);
    query_start(slurm, &spec);
    return outcome_wait(&answer->outcome);
}

static void check_program(struct doctor *doctor)
{
    struct utsname system = {0};
    uname(&system);
    char *self = path_of_self();
    SAY(doctor, NONE, "%s, %s, %s %s %s", PACKAGE_STRING, str_or(self, "-"), system.sysname, system.release,
        system.machine);
    free(self);
}

static void check_terminal(struct doctor *doctor)
{
    const char *type = str_or(getenv("TERM"), "-");
    if (text_is_utf8())
        SAY(doctor, NONE, "TERM=%s, UTF-8", type);
    else
        SAY(doctor, INFO,
            _("TERM=%s, without UTF-8: graphs use ASCII and accents show as ?. Set LANG=C.UTF-8 to have "
              "both."),
            type);
}

static void check_config(struct doctor *doctor)
{
    char *site = path_of_site_config();
    char *user = path_in_config("sjtop.conf");
    const char *const paths[] = {site, user, cli_option(doctor->call, "config")};
    struct buf found = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && access(paths[i], R_OK) == 0)
            buf_join(&found, ", ", paths[i]);
    if (doctor->call->config_error)
        SAY(doctor, CRITICAL, "%s", doctor->call->config_error);
    else if (found.len)
        SAY(doctor, NONE, "%s", buf_str(&found));
    else
        SAY(doctor, NONE, _("The defaults; your own settings would go in %s."),
            str_or(user, "~/.config/sjtop/sjtop.conf"));
    buf_free(&found);
    free(site);
    free(user);
}

static void check_commands(struct doctor *doctor)
{
    static const char *const names[] = {"squeue",   "sacct",   "sstat", "srun",
                                        "scontrol", "scancel", "sprio", "sshare"};
    struct buf missing = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = path_find_program(names[i]);
        if (!path)
            buf_join(&missing, ", ", names[i]);
        free(path);
    }
    struct answer version = {0};
    doctor->has_slurm = ask_version(doctor->call->slurm, "squeue", &version);
    if (!doctor->has_slurm)
        SAY(doctor, CRITICAL, "%s", version.outcome.message);
    else if (!version.version)
        SAY(doctor, WARNING, "%s",
            _("squeue --version names no release of Slurm; check that no wrapper on PATH replaces it."));
    else if (missing.len)
        SAY(doctor, WARNING, _("%s, but PATH lacks %s; add Slurm's bin directory to it."), version.version,
            buf_str(&missing));
    else if (version.has_banner)
        SAY(doctor, INFO,
            _("%s, behind a wrapper that prints more. If sjtop cannot read a command's output, put Slurm's "
              "own bin directory first on PATH."),
            version.version);
    else
        SAY(doctor, NONE, "%s", version.version);
    answer_clear(&version);
    buf_free(&missing);
}

static void check_controller(struct doctor *doctor)
{
    struct slurm *slurm = doctor->call->slurm;
    int64_t start_ms = clock_ms();
    doctor->reachable =
        runs_wait(slurm, RUNS_QUEUED, &(struct job_filter){.user = slurm->user}, &doctor->queue);
    long long taken_ms = clock_ms() - start_ms;
    struct site_watch facts = {.for_command = true};
    site_watch_start(&facts, doctor->call->source, doctor->reachable ? SITE_BIT(SITE_CONFIG) : 0, NULL);
    const char *error = site_watch_wait(&facts);
    if (!doctor->reachable)
        SAY(doctor, CRITICAL, "%s", doctor->queue.outcome.message);
    else if (error)
        SAY(doctor, WARNING, "%s", error);
    else
        SAY(doctor, NONE, _("Cluster %s, Slurm %s, answers in %lld ms."),
            str_or(site_setting(doctor->site, "ClusterName"), "-"),
            str_or(site_setting(doctor->site, "SLURM_VERSION"), "-"), taken_ms);
    site_watch_stop(&facts);
}

static void say_what_libslurm_gains(struct doctor *doctor)
{
    char *adder = path_of_helper("sjtop-add-libslurm");
    char *how = adder ? xasprintf(_("Where there are Slurm's headers and a compiler, %s adds it."), adder)
                      : xstrdup(_("Configure with --with-slurm=PREFIX to build it."));
    SAY(doctor, INFO,
        _("Slurm's commands, as sjtop was built without libslurm. All works. With sjtop-slurm the list would "
          "refresh twice as often, and the figures of running jobs would come from their nodes, all at once "
          "and at no cost to the controller. %s"),
        how);
    free(how);
    free(adder);
}

static void check_source(struct doctor *doctor)
{
    struct slurm *slurm = doctor->call->slurm;
    struct answer version = {0};
    if (slurm->bridge && ask_version(slurm, slurm->bridge, &version))
        SAY(doctor, NONE, _("libslurm %s, through %s."), str_or(version.version, "-"), slurm->bridge);
    else if (slurm->bridge)
        SAY(doctor, WARNING, "%s", version.outcome.message);
    else if (slurm->bridge_failed)
        SAY(doctor, WARNING, _("Using Slurm's commands: %s."), slurm->fallback);
    else if (slurm->fallback)
        say_what_libslurm_gains(doctor);
    else
        SAY(doctor, NONE, "%s", _("Slurm's commands, as you asked."));
    answer_clear(&version);
}

/* It asks as advice does: far back, for the runs of one name. */
static void check_accounting(struct doctor *doctor)
{
    struct slurm *slurm = doctor->call->slurm;
    struct runs_answer answer = {0};
    int64_t back_s = MAX_OF((int64_t)doctor->call->config.advice_recent, MINUTE);
    struct job_filter filter = {.user = slurm->user, .name = "sjtop-doctor", .since = clock_now() - back_s};
    int64_t start_ms = clock_ms();
    doctor->has_accounting = runs_wait(slurm, RUNS_ACCOUNTED, &filter, &answer);
    if (!doctor->has_accounting)
        SAY(doctor, WARNING, "%s", answer.outcome.message);
    else if (slurm->widest_window_s)
        SAY(doctor, INFO,
            _("This site limits how much of its accounting can be read at once (MaxQueryTimeRange), so sjtop "
              "reads %s at a time, and reports take longer."),
            format_span(slurm->widest_window_s).text);
    else if (clock_ms() - start_ms > slurm->timeout_ms / 2)
        SAY(doctor, INFO, _("sacct answers, but took %s, so reports will be slow."),
            format_span((clock_ms() - start_ms) / 1000).text);
    else
        SAY(doctor, NONE, "%s", _("sacct answers, so finished jobs have reports."));
    runs_answer_clear(&answer);
}

static void check_statistics(struct doctor *doctor)
{
    const char *type = site_setting(doctor->site, "JobAcctGatherType");
    if (!type || strstr(type, "none"))
        SAY(doctor, WARNING, "%s",
            _("Slurm gathers no usage here, so only the live view and sjtop record can measure a job. "
              "Administrators can set JobAcctGatherType=jobacct_gather/cgroup."));
    else
        SAY(doctor, NONE, "%s, JobAcctGatherFrequency=%s, %s, %s", type,
            str_or(site_setting(doctor->site, "JobAcctGatherFrequency"), "-"),
            str_or(site_setting(doctor->site, "ProctrackType"), "-"),
            str_or(site_setting(doctor->site, "TaskPlugin"), "task/none"));
}

static void check_privacy(struct doctor *doctor)
{
    const char *hidden = site_setting(doctor->site, "PrivateData");
    if (!hidden || str_eq(hidden, "none"))
        SAY(doctor, NONE, "%s", _("The controller hides nothing."));
    else
        SAY(doctor, INFO,
            _("PrivateData=%s: sjtop shows your own jobs in full, and leaves out what this hides. Only "
              "administrators can change it."),
            hidden);
}

struct job_facts {
    struct probe *probe;
    bool done;
    char *why_not;
};

static void facts_sampled(void *context, const struct sample *sample)
{
    struct job_facts *facts = context;
    (void)sample;
    probe_stop(facts->probe);
    facts->done = true;
}

static void facts_ended(void *context, enum probe_end end, const char *why)
{
    (void)end;
    struct job_facts *facts = context;
    facts->why_not = xstrdup(why);
    facts->done = true;
}

static void try_probe(struct doctor *doctor, const struct job *job)
{
    struct job_facts facts = {0};
    struct probe_spec spec = {.job = job,
                              .order.interval_ms = 200,
                              .on_sample = facts_sampled,
                              .on_end = facts_ended,
                              .context = &facts};
    facts.probe = probe_start(doctor->call->slurm, &doctor->call->config, &spec);
    loop_until(&facts.done);
    if (facts.why_not)
        SAY(doctor, WARNING, _("Tried in job %s; the live view will use sstat instead. %s"), job->id,
            facts.why_not);
    else
        SAY(doctor, NONE, _("It ran on %s, inside job %s."), job->nodes, job->id);
    free(facts.why_not);
}

static struct job *smallest_running(const struct doctor *doctor)
{
    struct job *smallest = NULL;
    VEC_EACH (job, &doctor->queue.jobs)
        if ((*job)->state == STATE_RUNNING && (!smallest || (*job)->node_count < smallest->node_count))
            smallest = *job;
    return smallest;
}

static void check_sampling(struct doctor *doctor)
{
    struct slurm *slurm = doctor->call->slurm;
    const struct job *smallest = smallest_running(doctor);
    if (smallest && doctor->has_accounting &&
        !usage_fallback(slurm)) { /* only a reply shows whether it can be read */
        struct runs_answer sampled = {0};
        runs_wait(slurm, RUNS_SAMPLED, &(struct job_filter){.ids = smallest->id}, &sampled);
        runs_answer_clear(&sampled);
    }
    const char *fallback =
        doctor->has_accounting ? usage_fallback(slurm) : _("accounting does not name the steps");
    if (usage_refusal(slurm))
        SAY(doctor, INFO,
            _("%s So a job has figures only while it is open or recorded. Administrators can enforce memory "
              "with cgroups, or set JobAcctGatherFrequency=task=5."),
            usage_refusal(slurm));
    else if (fallback)
        SAY(doctor, INFO, _("Running jobs are checked a few at a time through sstat, because %s."), fallback);
    else
        SAY(doctor, NONE, "%s", _("Running jobs are checked all at once, by asking their nodes."));
}

static void check_probe(struct doctor *doctor)
{
    struct job *smallest = smallest_running(doctor);
    char *path = path_of_helper("sjtop-probe");
    if (smallest && path && doctor->call->config.site_probe)
        cli_sample_memory(doctor->call, smallest);
    if (!doctor->call->config.site_probe)
        SAY(doctor, INFO, "%s", _("This site has switched the probe off, so the live view uses sstat."));
    else if (!path)
        SAY(doctor, WARNING, "%s",
            _("sjtop-probe is missing, so the live view uses sstat; run make install again."));
    else if (smallest && live_is_short_of_memory(smallest, &doctor->call->config))
        SAY(doctor, INFO, _("%s is there, but not tried: job %s is almost out of memory."), path,
            smallest->id);
    else if (smallest)
        try_probe(doctor, smallest);
    else
        SAY(doctor, INFO,
            _("%s is there, but not tried: run sjtop doctor again while a job of yours is running."), path);
    free(path);
}

/* Writes a byte in DIRECTORY, or where it would be made, since a full disk or quota shows in no other way.
 * Returns 0 or an errno value. */
static int try_writing(const char *directory)
{
    char *nearest = xstrdup(directory);
    for (char *slash; access(nearest, F_OK) != 0 && errno == ENOENT && (slash = strrchr(nearest, '/'));)
        *slash = '\0';
    char *path = xasprintf("%s/.sjtop-doctor-XXXXXX",
                           *nearest == '/' || !*nearest || access(nearest, F_OK) == 0 ? nearest : ".");
    int fd = mkstemp(path);
    int error = fd < 0 || write(fd, "", 1) != 1 ? errno : 0;
    if (fd >= 0 && close(fd) != 0)
        error = errno;
    if (fd >= 0)
        unlink(path);
    free(path);
    free(nearest);
    return error;
}

static void check_recordings(struct doctor *doctor)
{
    const struct config *config = &doctor->call->config;
    struct store_usage usage = store_measure(config);
    char *directory = store_directory(config);
    unsigned long files = (unsigned long)usage.files;
    char *own = directory && config->site_record
                    ? xasprintf("%s/%s", directory, str_or(site_setting(doctor->site, "ClusterName"), ""))
                    : NULL;
    int error = own ? try_writing(own) : 0;
    if (!config->site_record)
        SAY(doctor, INFO, "%s", _("This site has switched recording off."));
    else if (!directory)
        SAY(doctor, WARNING, "%s", _("There is no home directory to keep recordings in; set [history] dir."));
    else if (error)
        SAY(doctor, WARNING,
            _("Cannot write in %s: %s. Nothing is recorded until that is mended, or [history] dir "
              "names another place."),
            own, strerror(error));
    else
        SAY(doctor, NONE,
            ngettext("%s in %lu file, under %s. [history] max_size and max_age set limits.",
                     "%s in %lu files, under %s. [history] max_size and max_age set limits.", files),
            format_size(usage.bytes).text, files, str_or(directory, "-"));
    free(own);
    free(directory);
}

static void load_storage(struct doctor *doctor)
{
    struct source *source = doctor->call->source;
    struct runs_answer recent = {0};
    if (doctor->has_accounting)
        runs_wait(source->slurm, RUNS_ACCOUNTED,
                  &(struct job_filter){.user = source->slurm->user, .since = clock_now() - DAY}, &recent);
    storage_watch_add_usual(source->storage);
    VEC_EACH (job, &doctor->queue.jobs)
        storage_watch_add_job(source->storage, *job);
    VEC_EACH (job, &recent.jobs)
        storage_watch_add_past(source->storage, *job);
    runs_answer_clear(&recent);
    while (!storage_watch_is_done(source->storage))
        loop_step();
}

static void check_storage(struct doctor *doctor)
{
    const struct config *config = &doctor->call->config;
    struct findings full = {0};
    struct strings words = {0};
    load_storage(doctor);
    storage_check_all(doctor->call->source, &full);
    char *error = words_split(config->storage_directories, "[storage] directories", &words);
    size_t first = words.len;
    error = error ? error : words_split(config->storage_command, "[storage] command", &words);
    char *program = words.len > first ? path_find_program(words.at[first]) : NULL;
    if (!error && words.len > first && !program && access(words.at[first], X_OK) != 0)
        error = xasprintf(_("[storage] command names %s, which cannot be run."), words.at[first]);
    error = error ? error : storage_unanswered(doctor->site->storage);
    if (full.len || error)
        SAY(doctor, WARNING, "%s", full.len ? full.at[0].message : error);
    else if (!doctor->site->storage)
        SAY(doctor, INFO, "%s", _("Quotas are not read, since [storage] timeout is 0."));
    else
        SAY(doctor, NONE, "%s", _("No quota is used up."));
    free(program);
    free(error);
    strings_free(&words);
    findings_free(&full);
}

static void check_mail(struct doctor *doctor)
{
    char *fault = mail_check(&doctor->call->config, "user");
    if (fault)
        SAY(doctor, INFO, "%s", fault);
    else
        SAY(doctor, NONE, "%s", doctor->call->config.mail_command);
    free(fault);
}

enum peak_use { NEEDS_NOTHING, NEEDS_SLURM, NEEDS_SETTINGS };

static const struct check {
    const char *name, *title;
    enum peak_use peak;
    void (*run)(struct doctor *doctor);
} checks[] = {
    {"sjtop", N_("Program"), NEEDS_NOTHING, check_program},
    {"terminal", N_("Terminal"), NEEDS_NOTHING, check_terminal},
    {"config", N_("Config"), NEEDS_NOTHING, check_config},
    {"commands", N_("Commands"), NEEDS_NOTHING, check_commands},
    {"controller", N_("Controller"), NEEDS_SLURM, check_controller},
    {"source", N_("Source"), NEEDS_SLURM, check_source},
    {"accounting", N_("Accounting"), NEEDS_SLURM, check_accounting},
    {"statistics", N_("Statistics"), NEEDS_SETTINGS, check_statistics},
    {"privacy", N_("Privacy"), NEEDS_SETTINGS, check_privacy},
    {"sampling", N_("Sampling"), NEEDS_SETTINGS, check_sampling},
    {"probe", N_("Probe"), NEEDS_SETTINGS, check_probe},
    {"recordings", N_("Recordings"), NEEDS_NOTHING, check_recordings},
    {"mail", N_("Mail"), NEEDS_NOTHING, check_mail},
    {"storage", N_("Storage"), NEEDS_NOTHING, check_storage},
};

static void write_json(const struct findings *results, const struct storage *storage)
{
    struct json json = json_begin(stdout);
    json_array(&json, "checks");
    VEC_EACH (result, results) {
        json_object(&json, NULL);
        json_string(&json, "name", result->code);
        json_string(&json, "status", result->severity ? severity_name(result->severity) : "ok");
        json_string(&json, "message", result->message);
        json_end_object(&json);
    }
    json_end_array(&json);
    storage_json(&json, storage);
    json_end_object(&json);
}

static void print_result(const struct invocation *call, const struct check *check,
                         const struct finding *result)
{
    enum { MESSAGE_AT = 17 };
    struct page page;
    cli_page(call, &page);
    page_printf(&page, severity_style(result->severity), "%s ",
                result->severity ? severity_mark(result->severity) : "ok");
    page_put(&page, STYLE_BOLD, _(check->title));
    page_pad(&page, MESSAGE_AT);
    page_wrap(&page, STYLE_PLAIN, result->message);
    struct grid grid = {0};
    storage_grid(&grid, check->run == check_storage ? call->source->site->storage : NULL);
    if (grid.cells.len)
        grid_draw(&grid, &page);
    else
        grid_free(&grid);
    cli_print(call, &page);
    fflush(stdout); /* the next check may wait on a daemon that is down */
}

static int run(struct invocation *call)
{
    struct doctor doctor = {.call = call, .site = call->source->site};
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        doctor.name = check->name;
        const bool met[] = {[NEEDS_NOTHING] = true,
                            [NEEDS_SLURM] = doctor.has_slurm,
                            [NEEDS_SETTINGS] = site_knows(doctor.site, SITE_CONFIG)};
        if (met[check->peak])
            check->run(&doctor);
        else
            SAY(&doctor, INFO, "%s", _("Not checked, because of the fault above."));
        if (!call->json)
            print_result(call, check, &doctor.checks.at[doctor.checks.len - 1]);
    }
    if (call->json)
        write_json(&doctor.checks, doctor.site->storage);
    int status = findings_worst(&doctor.checks) == SEVERITY_CRITICAL ? EXIT_FAILED : EXIT_DONE;
    findings_free(&doctor.checks);
    runs_answer_clear(&doctor.queue);
    return status;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = N_("what works on this cluster, what does not, and the remedy"),
    .survives_bad_config = true,
    .run = run,
};
