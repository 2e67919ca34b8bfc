#include "source/clusters.h"

#include "source/slurm/runs.h"
#include "source/slurm/site.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

#include <ctype.h>

struct listing {
    struct outcome outcome;
    struct strings *names;
};

static void add_name(struct strings *names, char *name)
{
    for (char *at = name; *at; at++) /* as accounting spells it */
        *at = (char)tolower((unsigned char)*at);
    VEC_EACH (known, names)
        if (str_eq(*known, name))
            return;
    strings_add(names, name);
}

/* Like Slurm's own commands, this leaves out a cluster that has been shut down, and so has no address. */
static void take_listing(void *context, const struct query_result *result)
{
    struct strings lines = {0};
    strings_split(&lines, result->output, "\n");
    VEC_EACH (line, &lines) {
        char *address = *line;
        char *name = strsep(&address, "|");
        if (!str_empty(address))
            add_name(((struct listing *)context)->names, name);
    }
    strings_free(&lines);
    outcome_set(context, result);
}

static char *list_names(struct slurm *local, const char *given, struct strings *names)
{
    struct strings words = {0};
    struct listing listing = {.names = names};
    strings_split(&words, given, ", ");
    VEC_EACH (word, &words) {
        if (!str_eq_caseless(*word, "all")) {
            add_name(names, *word);
        } else if (!listing.outcome.done) {
            struct query_spec spec = {.on_done = take_listing, .context = &listing};
            strings_add_all(&spec.command, "sacctmgr", "--noheader", "--parsable2", "list", "clusters",
                            "format=Cluster,ControlHost", NULL);
            query_start(local, &spec);
            outcome_wait(&listing.outcome);
        }
    }
    strings_free(&words);
    if (listing.outcome.message || names->len)
        return listing.outcome.message;
    return xasprintf(_("\"%s\" names no cluster; sacctmgr list clusters shows them."), given);
}

/* Only the local cluster's nodes can be asked, so it is worth knowing which that is. A local controller that
 * is slow leaves it to be reached like the others. */
static const char *ask_local_name(struct slurm *local)
{
    enum { TIMEOUT_MS = 1000 };
    struct outcome outcome = {0};
    int64_t timeout_ms = local->timeout_ms;
    local->timeout_ms = MIN_OF(timeout_ms, TIMEOUT_MS);
    site_ask(local, SITE_CONFIG, NULL, outcome_set, &outcome);
    local->timeout_ms = timeout_ms;
    outcome_wait(&outcome);
    free(outcome.message);
    return site_setting(&local->site, "ClusterName");
}

char *clusters_open(struct clusters *clusters, const struct config *config, const char *kind,
                    const char *names)
{
    struct slurm *local = slurm_new(config, kind, NULL);
    struct strings each = {0};
    char *error = names ? list_names(local, names, &each) : NULL;
    const char *local_name = each.len && !error ? ask_local_name(local) : NULL;
    VEC_EACH (name, &each)
        if (local_name && str_eq_caseless(*name, local_name))
            local->name = xstrdup(*name);
    if (!each.len || local->name)
        VEC_PUSH(clusters, source_new(config, local, NULL));
    VEC_EACH (name, &each)
        if (!str_eq(*name, local->name))
            VEC_PUSH(clusters, source_new(config, slurm_new(config, kind, *name), NULL));
    if (clusters->at[0]->slurm != local)
        slurm_free(local);
    strings_free(&each);
    return error;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

/* 0 if the cluster has no such job, 1 if it is another user's, and 2 if it is the caller's. */
static int claim_of(const struct runs_answer *answer, const struct slurm *slurm)
{
    return answer->jobs.len ? 1 + str_eq(answer->jobs.at[0]->user, slurm->user) : 0;
}

static void await_answers(const struct runs_answer *answers, size_t count, bool must_be_sure)
{
    struct timer timer = {0};
    bool is_late = false;
    for (size_t waiting = count; waiting && !is_late;) {
        loop_step();
        waiting = 0;
        for (size_t i = 0; i < count; i++) {
            waiting += !answers[i].outcome.done;
            if (answers[i].jobs.len && !must_be_sure && !timer.due_ms && !is_late)
                timer_start(&timer, CLUSTERS_LATE_MS, set_flag, &is_late);
        }
    }
    timer_stop(&timer);
}

struct source *clusters_find_job(const struct clusters *clusters, const char *id, bool must_be_sure,
                                 char **error)
{
    struct runs_answer *answers = xcalloc(clusters->len, sizeof *answers);
    for (size_t i = 0; i < clusters->len; i++)
        runs_ask(clusters->at[i]->slurm, RUNS_LATEST, &(struct job_filter){.ids = id}, &answers[i]);
    await_answers(answers, clusters->len, must_be_sure);
    int best = 0;
    for (size_t i = 0; i < clusters->len; i++)
        best = MAX_OF(best, claim_of(&answers[i], clusters->at[i]->slurm));
    struct source *found = NULL;
    struct buf names = {0};
    size_t count = 0;
    *error = NULL;
    for (size_t i = 0; i < clusters->len; i++) {
        const struct slurm *slurm = clusters->at[i]->slurm;
        const struct outcome *outcome = &answers[i].outcome;
        if (claim_of(&answers[i], slurm) == best) {
            found = clusters->at[i];
            buf_join(&names, ", ", slurm->name);
            count++;
        }
        if (!*error && outcome->message && outcome->status != QUERY_NO_JOB && (must_be_sure || !best))
            *error = xasprintf("%s: %s", slurm->name, outcome->message);
        runs_answer_clear(&answers[i]);
    }
    if (!*error && count > 1)
        *error =
            best ? xasprintf(_("Several clusters have a job %s (%s); choose one with -M."), id, names.data)
                 : xasprintf(_("None of the clusters %s has a job %s."), names.data, id);
    buf_free(&names);
    free(answers);
    return *error ? NULL : found;
}

void clusters_close(struct clusters *clusters)
{
    VEC_EACH (source, clusters) {
        struct slurm *slurm = (*source)->slurm;
        source_free(*source);
        slurm_free(slurm);
    }
    VEC_FREE(clusters);
}
