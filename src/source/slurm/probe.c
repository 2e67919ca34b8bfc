#include "source/slurm/probe.h"

#include "model/hostlist.h"
#include "source/slurm/failure.h"
#include "source/slurm/probe_route.h"
#include "source/slurm/query.h"
#include "source/slurm/silent_nodes.h"
#include "source/slurm/step_share.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>
#include <unistd.h>

enum { HEARTBEAT_MS = 15000, FIRST_GOOD_VERSION = 2205, MAX_ANSWER = 65536 };

struct probe {
    struct probe_spec spec;
    struct slurm *slurm;
    char *path, *nodes, *first_node, *refusal;
    uint32_t raw_id;
    enum route route;
    struct strings step; /* srun and its options */
    struct child *child;
    struct query *query;
    struct step_account account;
    struct step_claim *claim;
    char job_name[32]; /* as sbcast takes it */
    char *copy_name, *trial_file;
    struct sample_reader *reader;
    struct buf answer; /* of the command that is asked first */
    struct timer timer;
    bool claimed, on_all_nodes, sampled, reading, stopped, is_silent;
};

char *probe_forbidden(const struct slurm *slurm, const struct config *config, const struct job *job,
                      int64_t node_count)
{
    if (!str_eq(job->user, slurm->user))
        return xstrdup(_("This is someone else's job, and sjtop never starts a step in one."));
    if (!config->site_probe)
        return xstrdup(_("This site has switched the probe off."));
    if (config->site_max_probe_nodes && node_count > config->site_max_probe_nodes)
        return xasprintf(ngettext("This site allows the probe on at most %lld node.",
                                  "This site allows the probe on at most %lld nodes.",
                                  (unsigned long)config->site_max_probe_nodes),
                         (long long)config->site_max_probe_nodes);
    if (job->state == STATE_SUSPENDED || job->state == STATE_STOPPED)
        return xstrdup(_("The job is suspended, and takes no step until it resumes."));
    if (job->state != STATE_RUNNING || !job->raw_id)
        return xstrdup(_("The job is not running."));
    return NULL;
}

static void remove_trial_file(struct probe *probe)
{
    if (probe->trial_file)
        unlink(probe->trial_file);
    free(probe->trial_file);
    probe->trial_file = NULL;
}

void probe_stop(struct probe *probe)
{
    if (!probe)
        return;
    /* srun ends only once it has given up on the silent node. */
    if (probe->nodes && silent_nodes_include(probe->slurm, probe->nodes))
        child_disown(probe->child);
    else
        child_abandon(probe->child);
    probe->child = NULL;
    query_cancel(probe->query);
    probe->query = NULL;
    step_claim_cancel(probe->claim);
    probe->claim = NULL;
    remove_trial_file(probe);
    timer_stop(&probe->timer);
    probe->stopped = true;
    if (probe->reading)
        return;
    sample_reader_free(probe->reader);
    strings_free(&probe->step);
    buf_free(&probe->answer);
    free(probe->nodes);
    free(probe->first_node);
    free(probe->path);
    free(probe->refusal);
    free(probe->copy_name);
    free(probe);
}

/* Takes over WHY. */
static void finish(struct probe *probe, enum probe_end end, char *why)
{
    struct probe_spec spec = probe->spec;
    probe_stop(probe);
    spec.on_end(spec.context, end, why);
    free(why);
}

static void charge(void *context, int cost)
{
    const struct probe *probe = context;
    if (probe->spec.on_step)
        probe->spec.on_step(probe->spec.context, cost);
}

static void send_order(void *context)
{
    struct probe *probe = context;
    struct buf line = {0};
    order_write(&line, &probe->spec.order);
    child_write(probe->child, line.data, line.len);
    buf_free(&line);
    timer_start(&probe->timer, HEARTBEAT_MS, send_order, probe);
}

void probe_set_order(struct probe *probe, const struct probe_order *order)
{
    const struct probe_order *old = &probe->spec.order;
    bool same = old->interval_ms == order->interval_ms && old->threads == order->threads &&
                str_eq(old->processes_of, order->processes_of);
    probe->spec.order = *order;
    if (probe->reader && !same)
        send_order(probe);
}

static void take_sample(void *context, const struct sample *sample)
{
    struct probe *probe = context;
    probe->sampled = true;
    if (!probe->spec.here)
        silent_nodes_remove(probe->slurm, sample->node);
    if (!probe->stopped)
        probe->spec.on_sample(probe->spec.context, sample);
}

static void take_line(void *context, const char *text, const struct checked_line *line)
{
    struct probe *probe = context;
    if (line && !probe->stopped && probe->spec.on_line)
        probe->spec.on_line(probe->spec.context, text, line);
}

static void take_output(void *context, const char *bytes, size_t len)
{
    struct probe *probe = context;
    probe->reading = true;
    sample_reader_feed(probe->reader, bytes, len);
    probe->reading = false;
    if (probe->stopped)
        probe_stop(probe);
    else if (sample_reader_met_other_version(probe->reader))
        finish(probe, PROBE_UNUSABLE, xstrdup(_("The nodes run another version of sjtop-probe.")));
}

static void proceed(void *context);

static void step_exited(void *context, const struct child_result *result)
{
    struct probe *probe = context;
    probe->child = NULL;
    char *words = failure_last_words(result->errors);
    bool not_executed = !probe->spec.here && !route_node_is_silent(result->errors) &&
                        (route_failed(result->errors) || route_copy_failed(result->errors));
    if (not_executed)
        route_note_failure(probe->raw_id, probe->route);
    if (probe->sampled)
        finish(probe, PROBE_ENDED, xstrdup(_("The probe's step has ended.")));
    else if (not_executed)
        proceed(probe);
    else if (probe->spec.here)
        finish(probe, PROBE_UNUSABLE, xasprintf(_("sjtop-probe did not start (%s)."), words));
    else
        finish(probe, PROBE_REFUSED, xasprintf(_("Slurm did not start the probe's step (%s)."), words));
    free(words);
}

static void launch(struct probe *probe, enum route route)
{
    struct strings argv = {0};
    struct strings environment = {0};
    VEC_EACH (word, &probe->step)
        strings_add(&argv, *word);
    if (!probe->spec.here)
        slurm_plain_environment(&environment);
    if (route == ROUTE_BY_COPY) {
        strings_addf(&argv, "--bcast=%s", probe->copy_name);
        strings_add(&environment, "SLURM_SEND_LIBS=no");
    }
    strings_add(&argv, probe->path);
    sample_reader_free(probe->reader);
    probe->reader = sample_reader_new(take_sample, take_line, probe);
    probe->route = route;
    probe->claimed = false;
    probe->child = child_start(&(struct child_spec){.argv = argv.at,
                                                    .envp = environment.at,
                                                    .with_input = true,
                                                    .never_kill = true,
                                                    .on_output = take_output,
                                                    .on_exit = step_exited,
                                                    .context = probe});
    send_order(probe);
    strings_free(&argv);
    strings_free(&environment);
    if (!probe->spec.here)
        charge(probe, PROBE_COST);
}

static void take_answer(void *context, const char *bytes, size_t len)
{
    struct probe *probe = context;
    if (probe->answer.len < MAX_ANSWER)
        buf_add(&probe->answer, bytes, len);
}

static void version_known(void *context, const struct child_result *result)
{
    struct probe *probe = context;
    probe->child = NULL;
    const char *text = buf_str(&probe->answer);
    char *end = NULL;
    long year = strtol(text + strcspn(text, "0123456789"), &end, 10);
    if (result->status == 0 && year > 0 && year < 100 && *end == '.') {
        probe->slurm->probing.srun_version = year * 100 + strtol(end + 1, NULL, 10) % 100;
        proceed(probe);
        return;
    }
    char *words = failure_last_words(result->errors);
    finish(probe, result->status == CHILD_NOT_FOUND ? PROBE_UNUSABLE : PROBE_REFUSED,
           xasprintf(_("srun does not work here (%s)."), words));
    free(words);
}

static void aliases_known(void *context, const struct child_result *result)
{
    struct probe *probe = context;
    probe->child = NULL;
    free(probe->slurm->probing.aliases);
    probe->slurm->probing.aliases = xstrdup(result->status == 0 ? buf_str(&probe->answer) : "");
    proceed(probe);
}

static void node_known(void *context, const struct query_result *result)
{
    struct probe *probe = context;
    probe->query = NULL;
    if (result->status == QUERY_OK && route_is_foreign(result->output))
        probe->refusal =
            xstrdup(_("The job's nodes have another CPU architecture than this build of sjtop."));
    else
        probe->slurm->probing.job_of_like_nodes = probe->raw_id;
    proceed(probe);
}

/* Neither such question reaches the controller. */
static void ask(struct probe *probe, const char *command,
                void (*on_exit)(void *, const struct child_result *))
{
    struct strings argv = {0};
    strings_split(&argv, command, " ");
    buf_truncate(&probe->answer, 0);
    probe->child = child_start(&(struct child_spec){.argv = argv.at,
                                                    .envp = probe->slurm->environment.at,
                                                    .deadline_ms = probe->slurm->timeout_ms,
                                                    .on_output = take_answer,
                                                    .on_exit = on_exit,
                                                    .context = probe});
    strings_free(&argv);
}

static void ask_about_node(struct probe *probe)
{
    struct query_spec spec = {.on_done = node_known, .context = probe};
    strings_add_all(&spec.bridge, "nodes", probe->first_node, NULL);
    strings_add_all(&spec.command, "scontrol", "--all", "--oneliner", NULL);
    slurm_add_cluster_or_local(probe->slurm, &spec.command);
    strings_add_all(&spec.command, "show", "node", probe->first_node, NULL);
    probe->query = query_start(probe->slurm, &spec);
    charge(probe, probe->slurm->bridge ? 1 : 2);
}

static void step_claimed(void *context, const char *refusal)
{
    struct probe *probe = context;
    probe->claim = NULL;
    probe->claimed = !refusal;
    if (refusal)
        probe->refusal = xstrdup(refusal);
    const char *slurmd_user = site_setting(&probe->slurm->site, "SlurmdUser");
    if (slurmd_user && !str_ends(slurmd_user, "(0)")) /* only root can write the files of --bcast */
        route_note_failure(probe->raw_id, ROUTE_BY_COPY);
    proceed(probe);
}

static void copy_tried(void *context, const struct child_result *result)
{
    struct probe *probe = context;
    probe->child = NULL;
    remove_trial_file(probe);
    if (result->timed_out || route_node_is_silent(result->errors)) {
        finish(probe, PROBE_REFUSED,
               xstrdup(_("The probe could not be sent, since a node does not answer.")));
        return;
    }
    if (route_copy_failed(result->errors))
        route_note_failure(probe->raw_id, ROUTE_BY_COPY);
    else
        probe->slurm->probing.job_that_takes_copies = probe->raw_id;
    proceed(probe);
}

/* When srun's own broadcast fails, its step stays in the queue until the job ends, and not even scancel
 * removes it. sbcast takes no step, so it goes first, with a small file that the copy then replaces. */
static void try_copy(struct probe *probe)
{
    probe->trial_file = xstrdup("/tmp/sjtop-trial.XXXXXX");
    int fd = mkstemp(probe->trial_file);
    if (fd < 0 || write(fd, "\n", 1) != 1)
        probe->slurm->probing.job_that_takes_copies = probe->raw_id; /* for all that can be learnt */
    if (fd >= 0)
        close(fd);
    struct strings argv = {0};
    struct strings environment = {0};
    strings_add_all(&argv, "sbcast", "--force", "--jobid", probe->job_name, probe->trial_file,
                    probe->copy_name, NULL);
    VEC_EACH (variable, &probe->slurm->environment)
        if (!str_starts(*variable, "SBCAST_"))
            strings_add(&environment, *variable);
    strings_add(&environment, "SBCAST_SEND_LIBS=no");
    probe->child = child_start(&(struct child_spec){.argv = argv.at,
                                                    .envp = environment.at,
                                                    .deadline_ms = probe->slurm->timeout_ms,
                                                    .on_exit = copy_tried,
                                                    .context = probe});
    strings_free(&argv);
    strings_free(&environment);
    charge(probe, 1);
}

static void choose_route(struct probe *probe)
{
    bool may_copy = !route_has_failed(probe->raw_id, ROUTE_BY_COPY);
    bool may_use_path = !route_has_failed(probe->raw_id, ROUTE_BY_PATH);
    bool remote = probe->slurm->cluster != NULL;
    if (!may_copy && !may_use_path)
        finish(probe, PROBE_UNUSABLE,
               xstrdup(_("The probe cannot run on the job's nodes. Build sjtop on one of them.")));
    else if (!probe->slurm->probing.aliases)
        ask(probe, "scontrol show aliases", aliases_known);
    else if (probe->first_node && probe->slurm->probing.job_of_like_nodes != probe->raw_id &&
             (remote || !route_stays_here(probe->first_node, probe->slurm->probing.aliases)))
        ask_about_node(probe);
    else if (!probe->claimed)
        probe->claim =
            step_claim_start(&(struct step_claim_spec){.slurm = probe->slurm,
                                                       .account = probe->account,
                                                       .may_use_reserve = probe->spec.may_use_reserve,
                                                       .on_done = step_claimed,
                                                       .on_cost = charge,
                                                       .context = probe});
    else if (!may_copy || (may_use_path && !remote &&
                           (route_is_on_network(probe->path) ||
                            route_stays_here(probe->nodes, probe->slurm->probing.aliases))))
        launch(probe, ROUTE_BY_PATH);
    else if (probe->on_all_nodes && !remote && probe->slurm->probing.job_that_takes_copies != probe->raw_id)
        try_copy(probe);
    else
        launch(probe, ROUTE_BY_COPY);
}

static void proceed(void *context)
{
    struct probe *probe = context;
    if (probe->refusal)
        finish(probe, PROBE_UNUSABLE, xstrdup(probe->refusal));
    else if (probe->is_silent)
        finish(probe, PROBE_REFUSED, xasprintf(_("Node %s gave no answer in time."), probe->nodes));
    else if (!probe->path)
        finish(probe, PROBE_UNUSABLE, xstrdup(_("sjtop-probe is not installed. Run make install again.")));
    else if (probe->spec.here)
        launch(probe, ROUTE_BY_PATH);
    else if (probe->spec.despite_old_slurm || probe->slurm->probing.srun_version >= FIRST_GOOD_VERSION)
        choose_route(probe);
    else if (!probe->slurm->probing.srun_version)
        ask(probe, "srun --version", version_known);
    else
        finish(probe, PROBE_OLD_SLURM,
               xstrdup(_("Before Slurm 22.05 the job's next srun would have to wait for the probe's step.")));
}

/* A step inherits the job's --gres or --gpus. With --gpus-per-task it would get only one task's GPUs, and
 * with --ntasks-per-gpu none. */
static void ask_for_gpus(struct strings *argv, const struct job *job, bool on_all_nodes)
{
    if (!job_has_gpus_by_task(job) || job->gpus <= 0 || job->node_count <= 0)
        return;
    if (job->gpus % job->node_count == 0)
        strings_addf(argv, "--gres=gpu:%" PRId32, job->gpus / job->node_count);
    else if (on_all_nodes && job->gpus > job->node_count) /* which may still leave some unseen */
        strings_addf(argv, "--gpus=%" PRId32, job->gpus);
}

/* No --cpus-per-task, which would shrink the step's CPU set, and no --unbuffered, which mixes nodes' lines.
 */
static void describe_step(struct probe *probe, const struct job *job, const char *nodes, int64_t node_count)
{
    struct strings *argv = &probe->step;
    strings_add_all(argv, "srun", "--job-name=" PROBE_STEP_NAME, "--overlap", "--mem=0",
                    "--ntasks-per-node=1", "--cpu-bind=none", "--mpi=none", "--immediate=10", "--chdir=/",
                    "--kill-on-bad-exit=0", "--wait=0", "--no-kill", NULL);
    slurm_add_cluster(probe->slurm, argv);
    strings_addf(argv, "--jobid=%" PRIu32, job->key.kind == ID_HET ? job->key.base : job->raw_id);
    if (job->key.kind == ID_HET)
        strings_addf(argv, "--het-group=%" PRIu32, job->key.index);
    strings_addf(argv, "--nodes=%" PRId64, node_count);
    strings_addf(argv, "--ntasks=%" PRId64, node_count);
    if (nodes)
        strings_addf(argv, "--nodelist=%s", nodes);
    ask_for_gpus(argv, job, !nodes);
}

struct probe *probe_start(struct slurm *slurm, const struct config *config, const struct probe_spec *spec)
{
    struct probe *probe = xmalloc(sizeof *probe);
    *probe = (struct probe){.spec = *spec, .slurm = slurm, .path = path_of_helper("sjtop-probe")};
    if (!spec->here) {
        const char *nodes = str_or(spec->nodes, spec->job->nodes);
        struct strings names = {0};
        if (nodes)
            hostlist_expand(nodes, &names);
        probe->first_node = names.len ? xstrdup(names.at[0]) : NULL;
        int64_t node_count = spec->nodes ? (int64_t)names.len : spec->job->node_count;
        strings_free(&names);
        probe->refusal = probe_forbidden(slurm, config, spec->job, node_count);
        probe->nodes = nodes ? xstrdup(nodes) : NULL;
        probe->is_silent =
            !spec->despite_silence && spec->job->node_count == 1 && silent_nodes_include(slurm, nodes);
        probe->raw_id = spec->job->raw_id;
        probe->account = step_account_of(spec->job);
        probe->on_all_nodes = node_count == spec->job->node_count;
        probe->copy_name = route_name_copy();
        str_copy(probe->job_name, sizeof probe->job_name,
                 spec->job->key.kind == ID_HET ? spec->job->id : format_count(probe->raw_id).text);
        describe_step(probe, spec->job, spec->nodes, node_count);
    } else if (!config->site_probe) {
        probe->refusal = xstrdup(_("This site has switched the probe off."));
    }
    timer_start(&probe->timer, 0, proceed, probe);
    return probe;
}
