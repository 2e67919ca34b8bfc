#include "source/slurm/user_defaults.h"

#include "util/alloc.h"
#include "util/str.h"

enum { AT_CLUSTER, AT_DEFAULT_ACCOUNT, AT_ACCOUNT, AT_PARTITION, AT_DEFAULT_QOS, AT_QOS, COLUMN_COUNT };

struct request {
    const struct job *job;
    struct user_defaults *out;
    query_done *on_done;
    void *context;
};

static void replace(char **text, const char *with)
{
    free(*text);
    *text = str_empty(with) ? NULL : xstrdup(with);
}

static void take_end(void *context, const struct query_result *result)
{
    const struct request *request = context;
    const struct job *job = request->job;
    struct strings lines = {0};
    strings_split(&lines, result->output, "\n");
    VEC_EACH (line, &lines) {
        const char *cells[COLUMN_COUNT];
        char *rest = *line;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            cells[i] = str_or(strsep(&rest, "|"), "");
        if (!str_eq(cells[AT_CLUSTER], job->cluster))
            continue;
        replace(&request->out->account, cells[AT_DEFAULT_ACCOUNT]);
        /* Without a default, Slurm takes the only QOS that is allowed, or else "normal". */
        if (str_eq_caseless(cells[AT_ACCOUNT], job->account) &&
            (*cells[AT_PARTITION] ? str_eq(cells[AT_PARTITION], job->partition) : !request->out->qos))
            replace(&request->out->qos,
                    str_or(cells[AT_DEFAULT_QOS], strchr(cells[AT_QOS], ',') ? "normal" : cells[AT_QOS]));
    }
    strings_free(&lines);
    request->on_done(request->context, result);
}

struct query *user_defaults_fetch(struct slurm *slurm, const struct job *job, struct user_defaults *out,
                                  query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){job, out, on_done, context};
    struct query_spec spec = {.on_done = take_end, .context = request, .release = free};
    strings_add_all(&spec.command, "sacctmgr", "--noheader", "--parsable2", "list", "user", "withassoc",
                    NULL);
    strings_addf(&spec.command, "names=%s", slurm->user);
    if (job->cluster)
        strings_addf(&spec.command, "clusters=%s", job->cluster);
    strings_add(&spec.command, "format=Cluster,DefaultAccount,Account,Partition,DefaultQOS,QOS");
    return query_start(slurm, &spec);
}
