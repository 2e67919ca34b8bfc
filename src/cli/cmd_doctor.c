/* What works on this cluster, what does not, and the remedy. Each check adds one finding, whose code is its
 * name. */
#include "cli/command.h"
#include "show/draw/widgets.h"
#include "show/export/json.h"
#include "show/export/mail.h"
#include "source/recording/store.h"
#include "source/slurm/probe.h"
#include "source/slurm/queue.h"
#include "source/slurm/sacct.h"
#include "source/slurm/site.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <sys/utsname.h>
#include <unistd.h>

struct visit {
    struct invocation *call;
    struct findings checks;
    const char *name; /* of the check under way */
    struct site site;
    struct jobs jobs;
    bool reachable, has_slurm;
};

#define SAY(visit, severity, ...) \
    findings_add(&(visit)->checks, (visit)->name, SEVERITY_##severity, __VA_ARGS__)

struct answer {
    struct outcome outcome;
    char *first_line;
    struct jobs *jobs;
};

static void keep_first_line(void *context, const struct query_result *result)
{
    ((struct answer *)context)->first_line = xstrndup(result->output, strcspn(result->output, "\n"));
    outcome_set(context, result);
}

static void keep_job(void *context, struct job *job)
{
    struct jobs *jobs = ((struct answer *)context)->jobs;
    if (jobs)
        jobs_add(jobs, job);
    else
        job_free(job);
}

static void answer_clear(struct answer *answer)
{
    free(answer->outcome.message);
    free(answer->first_line);
}

static bool ask_version(struct slurm *slurm, const char *program, struct answer *answer)
{
    struct query_spec spec = {.on_done = keep_first_line, .context = answer};
    strings_add_all(&spec.command, program, "--version", NULL);
    query_start(slurm, &spec);
    return outcome_wait(&answer->outcome);
}

static void check_program(struct visit *visit)
{
    struct utsname system = {0};
    uname(&system);
    char *self = path_of_self();
    SAY(visit, NONE, "%s, %s, %s %s %s", PACKAGE_STRING, str_or(self, "-"), system.sysname, system.release,
        system.machine);
    free(self);
}

static void check_terminal(struct visit *visit)
{
    const char *type = str_or(getenv("TERM"), "-");
    if (text_is_utf8())
        SAY(visit, NONE, "TERM=%s, UTF-8", type);
    else
        SAY(visit, INFO,
            _("TERM=%s, without UTF-8: graphs use ASCII and accents show as ?. Set LANG=C.UTF-8 to have "
              "both."),
            type);
}

static void check_config(struct visit *visit)
{
    char *site = path_of_site_config();
    char *user = path_in_config("sjtop.conf");
    const char *const paths[] = {site, user, cli_option(visit->call, "config")};
    struct buf found = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && access(paths[i], R_OK) == 0)
            buf_join(&found, ", ", paths[i]);
    if (visit->call->config_error)
        SAY(visit, CRITICAL, "%s", visit->call->config_error);
    else if (found.len)
        SAY(visit, NONE, "%s", buf_str(&found));
    else
        SAY(visit, NONE, _("The defaults; your own settings would go in %s."),
            str_or(user, "~/.config/sjtop/sjtop.conf"));
    buf_free(&found);
    free(site);
    free(user);
}

static void check_commands(struct visit *visit)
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
    visit->has_slurm = ask_version(visit->call->slurm, "squeue", &version);
    if (!visit->has_slurm)
        SAY(visit, CRITICAL, "%s", version.outcome.message);
    else if (missing.len)
        SAY(visit, WARNING, _("%s, but PATH lacks %s; add Slurm's bin directory to it."), version.first_line,
            buf_str(&missing));
    else
        SAY(visit, NONE, "%s", version.first_line);
    answer_clear(&version);
    buf_free(&missing);
}

static void check_controller(struct visit *visit)
{
    struct slurm *slurm = visit->call->slurm;
    struct answer answer = {.jobs = &visit->jobs};
    int64_t start_ms = clock_ms();
    queue_jobs(slurm, &(struct job_filter){.user = slurm->user}, keep_job, outcome_set, &answer);
    visit->reachable = outcome_wait(&answer.outcome);
    long long taken_ms = clock_ms() - start_ms;
    char *error = visit->reachable ? site_load(slurm, &visit->site, SITE_BIT(SITE_CONFIG), NULL) : NULL;
    if (!visit->reachable)
        SAY(visit, CRITICAL, "%s", answer.outcome.message);
    else if (error)
        SAY(visit, WARNING, "%s", error);
    else
        SAY(visit, NONE, _("Cluster %s, Slurm %s, answers in %lld ms."),
            str_or(site_setting(&visit->site, "ClusterName"), "-"),
            str_or(site_setting(&visit->site, "SLURM_VERSION"), "-"), taken_ms);
    answer_clear(&answer);
    free(error);
}

static void check_source(struct visit *visit)
{
    struct slurm *slurm = visit->call->slurm;
    struct answer version = {0};
    if (slurm->bridge && ask_version(slurm, slurm->bridge, &version))
        SAY(visit, NONE, _("libslurm %s, through %s."), version.first_line, slurm->bridge);
    else if (slurm->bridge)
        SAY(visit, WARNING, "%s", version.outcome.message);
    else if (slurm->bridge_failed)
        SAY(visit, WARNING, _("Using Slurm's commands: %s."), slurm->fallback);
    else if (slurm->fallback)
        SAY(visit, INFO, "%s",
            _("Slurm's commands, as sjtop was built without libslurm. All works, but the list refreshes half "
              "as often; configure with --with-slurm=PREFIX for the library."));
    else
        SAY(visit, NONE, "%s", _("Slurm's commands, as you asked."));
    answer_clear(&version);
}

static void check_accounting(struct visit *visit)
{
    struct slurm *slurm = visit->call->slurm;
    struct answer answer = {0};
    struct job_filter filter = {.user = slurm->user, .since = clock_now() - MINUTE, .ended_only = true};
    sacct_jobs(slurm, &filter, keep_job, outcome_set, &answer);
    if (outcome_wait(&answer.outcome))
        SAY(visit, NONE, "%s", _("sacct answers, so finished jobs have reports."));
    else
        SAY(visit, WARNING, "%s", answer.outcome.message);
    answer_clear(&answer);
}

static void check_statistics(struct visit *visit)
{
    const char *type = site_setting(&visit->site, "JobAcctGatherType");
    if (!type || strstr(type, "none"))
        SAY(visit, WARNING, "%s",
            _("Slurm gathers no usage here, so only the live view and sjtop record can measure a job. "
              "Administrators can set JobAcctGatherType=jobacct_gather/cgroup."));
    else
        SAY(visit, NONE, "%s, JobAcctGatherFrequency=%s, %s, %s", type,
            str_or(site_setting(&visit->site, "JobAcctGatherFrequency"), "-"),
            str_or(site_setting(&visit->site, "ProctrackType"), "-"),
            str_or(site_setting(&visit->site, "TaskPlugin"), "task/none"));
}

static void check_privacy(struct visit *visit)
{
    const char *hidden = site_setting(&visit->site, "PrivateData");
    if (!hidden || str_eq(hidden, "none"))
        SAY(visit, NONE, "%s", _("The controller hides nothing."));
    else
        SAY(visit, INFO,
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

static void try_probe(struct visit *visit, const struct job *job)
{
    struct job_facts facts = {0};
    struct probe_spec spec = {.job = job,
                              .order.interval_ms = 200,
                              .on_sample = facts_sampled,
                              .on_end = facts_ended,
                              .context = &facts};
    facts.probe = probe_start(visit->call->slurm, &visit->call->config, &spec);
    loop_until(&facts.done);
    if (facts.why_not)
        SAY(visit, WARNING, _("Tried in job %s; the live view will use sstat instead. %s"), job->id,
            facts.why_not);
    else
        SAY(visit, NONE, _("It ran on %s, inside job %s."), job->nodes, job->id);
    free(facts.why_not);
}

static void check_probe(struct visit *visit)
{
    const struct job *smallest = NULL;
    VEC_EACH (job, &visit->jobs)
        if ((*job)->state == STATE_RUNNING && (!smallest || (*job)->node_count < smallest->node_count))
            smallest = *job;
    char *path = path_of_helper("sjtop-probe");
    if (!visit->call->config.site_probe)
        SAY(visit, INFO, "%s", _("This site has switched the probe off, so the live view uses sstat."));
    else if (!path)
        SAY(visit, WARNING, "%s",
            _("sjtop-probe is missing, so the live view uses sstat; run make install again."));
    else if (smallest)
        try_probe(visit, smallest);
    else
        SAY(visit, INFO,
            _("%s is there, but not tried: run sjtop doctor again while a job of yours is running."), path);
    free(path);
}

static void check_recordings(struct visit *visit)
{
    const struct config *config = &visit->call->config;
    struct store_usage usage = store_measure(config);
    char *directory = store_directory(config);
    unsigned long files = (unsigned long)usage.files;
    if (!config->site_record)
        SAY(visit, INFO, "%s", _("This site has switched recording off."));
    else
        SAY(visit, NONE,
            ngettext("%s in %lu file, under %s. [history] max_size and max_age set limits.",
                     "%s in %lu files, under %s. [history] max_size and max_age set limits.", files),
            format_size(usage.bytes).text, files, str_or(directory, "-"));
    free(directory);
}

static void check_mail(struct visit *visit)
{
    char *fault = mail_check(&visit->call->config, "user");
    if (fault)
        SAY(visit, INFO, "%s", fault);
    else
        SAY(visit, NONE, "%s", visit->call->config.mail_command);
    free(fault);
}

enum peak_use { NEEDS_NOTHING, NEEDS_SLURM, NEEDS_SETTINGS };

static const struct check {
    const char *name, *title;
    enum peak_use peak;
    void (*run)(struct visit *visit);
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
    {"probe", N_("Probe"), NEEDS_SETTINGS, check_probe},
    {"recordings", N_("Recordings"), NEEDS_NOTHING, check_recordings},
    {"mail", N_("Mail"), NEEDS_NOTHING, check_mail},
};

static void write_json(const struct findings *results)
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
    cli_print(call, &page);
    fflush(stdout); /* the next check may wait on a daemon that is down */
}

static int run(struct invocation *call)
{
    struct visit visit = {.call = call};
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        visit.name = check->name;
        const bool met[] = {[NEEDS_NOTHING] = true,
                            [NEEDS_SLURM] = visit.has_slurm,
                            [NEEDS_SETTINGS] = site_knows(&visit.site, SITE_CONFIG)};
        if (met[check->peak])
            check->run(&visit);
        else
            SAY(&visit, INFO, "%s", _("Not checked, because of the fault above."));
        if (!call->json)
            print_result(call, check, &visit.checks.at[visit.checks.len - 1]);
    }
    if (call->json)
        write_json(&visit.checks);
    int status = findings_worst(&visit.checks) == SEVERITY_CRITICAL ? EXIT_FAILED : EXIT_DONE;
    findings_free(&visit.checks);
    jobs_free(&visit.jobs);
    site_free(&visit.site);
    return status;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = N_("what works on this cluster, what does not, and the remedy"),
    .survives_bad_config = true,
    .run = run,
};
