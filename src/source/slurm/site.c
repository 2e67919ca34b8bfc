#include "source/slurm/site.h"

#include "source/slurm/site_text.h"
#include "util/alloc.h"
#include "util/loop.h"
#include "util/str.h"

enum { SETTINGS_FRESH_MS = 25 * 60 * 1000, SETTINGS_RECHECK_MS = 5 };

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
    struct slurm *slurm;
    struct query *whole, *command;
    struct site *site;
    enum site_part part;
    char *user;
    bool with_limit_factor, asks_settings;
    struct timer timer;
    query_done *on_done;
    void *context;
};

static void ask_qos_rules(struct request *request, bool with_limit_factor);

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->command = NULL;
    if (request->with_limit_factor && result->status != QUERY_OK &&
        strcasestr(str_or(result->errors, ""), "'LimitFactor'")) { /* unknown before 21.08 */
        ask_qos_rules(request, false);
        return;
    }
    if (result->status == QUERY_OK)
        site_read(request->site, request->part, result->output, request->user);
    if (result->status == QUERY_OK && request->asks_settings) {
        struct slurm *slurm = request->slurm;
        free(slurm->settings.text);
        slurm->settings.text = xstrdup(result->output);
        slurm->settings.at_ms = clock_ms();
        slurm->settings.poll_may_kill = site_poll_may_kill(request->site);
    }
    request->on_done(request->context, result);
    query_cancel(request->whole);
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->command);
    timer_stop(&request->timer);
    if (request->asks_settings)
        request->slurm->settings.asking = false;
    free(request->user);
    free(request);
}

static void ask_qos_rules(struct request *request, bool with_limit_factor)
{
    request->with_limit_factor = with_limit_factor;
    struct query_spec spec = {.on_done = take_end, .context = request};
    strings_add_all(&spec.command, "sacctmgr", "--noheader", "--parsable2", "show",
                    sources[request->part].entity, NULL);
    strings_addf(&spec.command, "format=Name,Flags,UsageFactor%s", with_limit_factor ? ",LimitFactor" : "");
    request->command = query_start(request->slurm, &spec);
}

static void ask_controller(struct request *request)
{
    enum site_part part = request->part;
    struct query_spec spec = {.on_done = take_end, .context = request};
    if (sources[part].bridged)
        strings_add(&spec.bridge, sources[part].entity);
    strings_add_all(&spec.command, "scontrol", "--all", "--details", NULL);
    if (sources[part].bridged)
        strings_add(&spec.command, "--oneliner");
    slurm_add_cluster_or_local(request->slurm, &spec.command);
    strings_add_all(&spec.command, "show", sources[part].entity, NULL);
    if (part == SITE_LIMITS) {
        strings_add(&spec.command, "flags=assoc,qos");
        strings_addf(&spec.command, "users=%s", request->user);
    }
    request->command = query_start(request->slurm, &spec);
}

bool site_settings_are_fresh(const struct slurm *slurm)
{
    return slurm->settings.text && clock_ms() - slurm->settings.at_ms < SETTINGS_FRESH_MS;
}

/* Findings, sampling and the probe each need the settings, and one answer serves them all. */
static void share_settings(void *context)
{
    struct request *request = context;
    struct slurm *slurm = request->slurm;
    if (site_settings_are_fresh(slurm)) {
        take_end(request, &(struct query_result){QUERY_OK, NULL, "", slurm->settings.text});
    } else if (slurm->settings.asking) {
        timer_start(&request->timer, SETTINGS_RECHECK_MS, share_settings, request);
    } else {
        slurm->settings.asking = request->asks_settings = true;
        ask_controller(request);
    }
}

struct query *site_ask(struct slurm *slurm, struct site *site, enum site_part part, const char *user,
                       query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm,
                                .site = site,
                                .part = part,
                                .user = xstrdup(str_or(user, slurm->user)),
                                .on_done = on_done,
                                .context = context};
    if (part == SITE_QOS_RULES)
        ask_qos_rules(request, true);
    else if (part != SITE_CONFIG)
        ask_controller(request);
    else if (site_settings_are_fresh(slurm)) /* no callback may run before this returns */
        timer_start(&request->timer, 0, share_settings, request);
    else
        share_settings(request);
    return request->whole = query_of_parts(release, request);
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
