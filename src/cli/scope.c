#include "cli/scope.h"

#include "source/site_watch.h"
#include "source/slurm/sluid.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"

#include <unistd.h>

static void choose_cluster(struct invocation *call, struct source *source)
{
    call->source = source;
    call->slurm = source->slurm;
}

int scope_open_clusters(struct invocation *call, const char *kind)
{
    /* A job that records itself is on the local cluster, whatever it inherited. */
    bool is_local = cli_option(call, "from") || cli_option(call, "log") || cli_option(call, "offline") ||
                    (call->command == &command_record && !call->arguments.len);
    const char *names = str_or(cli_option(call, "cluster"), getenv("SLURM_CLUSTERS"));
    char *error =
        clusters_open(&call->clusters, &call->config, kind, is_local || str_empty(names) ? NULL : names);
    choose_cluster(call, call->clusters.at[0]);
    int status = error ? cli_fail("%s", error) : EXIT_DONE;
    free(error);
    return status;
}

/* Only the list shows several clusters. Other commands go to the one that has their job. */
static int narrow_clusters(struct invocation *call)
{
    bool lists = call->command == &command_list || call->command == &command_dashboard;
    bool has_job = call->arguments.len && command_job_count(call->command);
    if (call->clusters.len < 2 ||
        (lists && !cli_option(call, "ids") && (call->command == &command_list || !has_job)))
        return EXIT_DONE;
    char *ids = NULL;
    char *error = NULL;
    int status =
        has_job ? scope_read_ids(call, MIN_OF(call->arguments.len, command_job_count(call->command)), &ids)
                : EXIT_DONE;
    struct source *source =
        ids ? clusters_find_job(&call->clusters, ids, call->command == &command_resubmit, &error) : NULL;
    if (source)
        choose_cluster(call, source);
    else if (error)
        status = cli_fail("%s", error);
    else if (status == EXIT_DONE && cli_option(call, "cluster"))
        status = cli_misuse(_("This takes one cluster; name it with -M."));
    else if (status == EXIT_DONE && isatty(STDERR_FILENO))
        cli_warn(_("This is for cluster %s; name another with -M."), call->slurm->name);
    free(ids);
    free(error);
    return status;
}

static int resolve_sluids(struct invocation *call)
{
    size_t count =
        cli_option(call, "from") ? 0 : MIN_OF(call->arguments.len, command_job_count(call->command));
    for (size_t i = 0; i < count; i++) {
        char **argument = &call->arguments.at[i];
        const char *found = sluid_in_argument(*argument);
        if (!found)
            continue;
        char sluid[SLUID_LEN + 1];
        char *error = NULL;
        str_copy(sluid, sizeof sluid, found);
        char *id = sluid_find_job(call->slurm, sluid, &error);
        int status = id ? EXIT_DONE : cli_fail("%s", error);
        free(error);
        if (!id)
            return status;
        free(*argument);
        *argument = id;
    }
    return EXIT_DONE;
}

static char *no_such_partition(const struct site *site, const char *name)
{
    VEC_EACH (partition, &site->partitions)
        if (str_distance(name, partition->name) <= 2)
            return xasprintf(_("This cluster has no partition %s; did you mean %s?"), name, partition->name);
    return xasprintf(_("This cluster has no partition %s; sjtop nodes lists them."), name);
}

/* Slurm takes a partition that does not exist for one without jobs. Accounting may know one that is gone. */
static int check_partitions(const struct invocation *call)
{
    enum { TIMEOUT_MS = 2000 };
    const struct command *command = call->command;
    if (!call->scope.partition || call->clusters.len > 1 || command == &command_nodes ||
        command == &command_check || cli_option(call, "from"))
        return EXIT_DONE;
    const struct site *site = call->source->site;
    int64_t timeout_ms = call->slurm->timeout_ms;
    call->slurm->timeout_ms = MIN_OF(timeout_ms, TIMEOUT_MS);
    struct site_watch facts = {.for_command = true};
    site_watch_start(&facts, call->source, SITE_BIT(SITE_PARTITIONS), NULL);
    site_watch_wait(&facts);
    site_watch_stop(&facts);
    call->slurm->timeout_ms = timeout_ms;
    struct strings names = {0};
    strings_split(&names, call->scope.partition, ",");
    int status = EXIT_DONE;
    VEC_EACH (name, &names) {
        if (!site_knows(site, SITE_PARTITIONS) || site_partition(site, *name))
            continue;
        char *message = no_such_partition(site, *name);
        cli_warn("%s", message);
        free(message);
        status = cli_option(call, "since") || call->arguments.len ? EXIT_DONE : EXIT_FAILED;
    }
    strings_free(&names);
    return status;
}

int scope_read_common(struct invocation *call)
{
    const char *user = cli_option(call, "user");
    bool everyone = cli_option(call, "all") != NULL;
    if (user && everyone)
        return cli_misuse(_("--user and --all contradict each other; give one."));
    if (cli_option(call, "me") && (user || everyone))
        return cli_misuse(_("--me and --%s contradict each other; give one."), user ? "user" : "all");
    if (everyone && !call->config.site_all_users)
        return cli_fail(_("This site has switched off --all; name one user with -u."));
    if (cli_option(call, "me"))
        VEC_PUSH(&call->options, ((struct given_option){"user", call->slurm->user}));
    call->scope.user = everyone ? NULL : str_or(user, call->slurm->user);
    call->scope.partition = cli_option(call, "partition");
    int status = resolve_sluids(call);
    status = status == EXIT_DONE ? narrow_clusters(call) : status;
    return status == EXIT_DONE ? check_partitions(call) : status;
}

static int read_states(const char *given, const char **states, bool *any_ended)
{
    *any_ended = str_eq_caseless(given, "all");
    *states = *any_ended ? NULL : given;
    struct strings list = {0};
    strings_split(&list, str_or(*states, ""), ",");
    int status = EXIT_DONE;
    VEC_EACH (state, &list) {
        *any_ended |= state_phase(state_parse(*state)) == PHASE_ENDED;
        if (state_parse(*state) == STATE_UNKNOWN && status == EXIT_DONE)
            status = cli_misuse(_("\"%s\" is not a state; write COMPLETED, FAILED, TIMEOUT, OOM, CANCELLED "
                                  "or another of Slurm's."),
                                *state);
    }
    strings_free(&list);
    return status;
}

int scope_read_states(const struct invocation *call, const char **states)
{
    bool any_ended;
    return read_states(cli_option(call, "state"), states, &any_ended);
}

int scope_read_list(struct invocation *call)
{
    bool any_ended;
    call->scope.account = cli_option(call, "account");
    int status = read_states(cli_option(call, "state"), &call->scope.states, &any_ended);
    if (any_ended)
        call->scope.since =
            clock_now() - (call->config.jobs_finished > 0 ? (int64_t)call->config.jobs_finished : DAY);
    return status == EXIT_DONE && !cli_when(call, "since", &call->scope.since) ? EXIT_USAGE : status;
}

static bool add_ids(const char *word, struct strings *ids)
{
    char *id = cli_job_id(word);
    bool good = id && job_id_without_commas(id, ids);
    if (id && !good)
        cli_warn(_("\"%s\" is no range of tasks; write one such as 123_[1-3,7]."), word);
    free(id);
    return good;
}

int scope_read_ids(const struct invocation *call, size_t count, char **ids)
{
    struct strings words = {0};
    for (size_t i = 0; i < count; i++) {
        /* Commas separate several, as for sacct and seff, except in a file's name. */
        size_t before = words.len;
        if (!strchr(call->arguments.at[i], '.'))
            job_id_list_split(call->arguments.at[i], &words);
        if (words.len == before)
            strings_add(&words, call->arguments.at[i]);
    }
    struct strings each = {0};
    bool good = true;
    VEC_EACH (word, &words)
        good = good && add_ids(*word, &each);
    struct buf list = {0};
    for (size_t i = 0; good && i < each.len; i++)
        buf_join(&list, ",", each.at[i]);
    *ids = list.data;
    strings_free(&words);
    strings_free(&each);
    return good ? EXIT_DONE : EXIT_USAGE;
}
