#include "source/slurm/site.h"

#include "source/slurm/site_text.h"
#include "util/alloc.h"
#include "util/str.h"

static const struct {
    const char *entity;
    bool bridged;
    int command_cost;
} sources[SITE_PART_COUNT] = {
    [SITE_CONFIG] = {"config", false, 2}, /* it pings the controller too */
    [SITE_PARTITIONS] = {"partitions", true, 1},
    [SITE_NODES] = {"nodes", true, 2}, /* it loads the partitions too */
    [SITE_RESERVATIONS] = {"reservations", true, 1},
    [SITE_LIMITS] = {"assoc_mgr", false, 1},
    [SITE_QOS_RULES] = {"qos", false, 0}, /* from slurmdbd */
};

struct request {
    struct site *site;
    enum site_part part;
    char *user;
    query_done *on_done;
    void *context;
};

static void take_end(void *context, const struct query_result *result)
{
    const struct request *request = context;
    if (result->status == QUERY_OK)
        site_read(request->site, request->part, result->output, request->user);
    request->on_done(request->context, result);
}

static void release(void *context)
{
    struct request *request = context;
    free(request->user);
    free(request);
}

struct query *site_ask(struct slurm *slurm, struct site *site, enum site_part part, const char *user,
                       query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){site, part, xstrdup(str_or(user, slurm->user)), on_done, context};
    struct query_spec spec = {.on_done = take_end, .context = request, .release = release};
    if (part == SITE_QOS_RULES) {
        strings_add_all(&spec.command, "sacctmgr", "--noheader", "--parsable2", "show", sources[part].entity,
                        NULL);
        strings_addf(&spec.command, "format=Name,Flags,UsageFactor%s",
                     site_version(site) >= 2108 ? ",LimitFactor" : "");
        return query_start(slurm, &spec);
    }
    if (sources[part].bridged)
        strings_add(&spec.bridge, sources[part].entity);
    strings_add_all(&spec.command, "scontrol", "--all", "--details", NULL);
    if (sources[part].bridged)
        strings_add(&spec.command, "--oneliner");
    slurm_add_cluster_or_local(slurm, &spec.command);
    strings_add_all(&spec.command, "show", sources[part].entity, NULL);
    if (part == SITE_LIMITS) {
        strings_add(&spec.command, "flags=assoc,qos");
        strings_addf(&spec.command, "users=%s", request->user);
    }
    return query_start(slurm, &spec);
}

int site_cost(const struct slurm *slurm, enum site_part part)
{
    return slurm->bridge && sources[part].bridged ? 1 : sources[part].command_cost;
}

char *site_load(struct slurm *slurm, struct site *site, unsigned parts, const char *user)
{
    struct outcome outcomes[SITE_PART_COUNT] = {0};
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        if (parts & SITE_BIT(part))
            site_ask(slurm, site, part, user, outcome_set, &outcomes[part]);
    char *error = NULL;
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++) {
        if ((parts & SITE_BIT(part)) && !outcome_wait(&outcomes[part]) && !error)
            error = outcomes[part].message;
        else
            free(outcomes[part].message);
    }
    return error;
}
