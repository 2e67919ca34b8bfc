#include "source/slurm/site.h"

#include "source/slurm/site_text.h"
#include "util/alloc.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

enum { SETTINGS_RECHECK_MS = 5 };

static const struct {
    const char *entity;
    bool bridged;
    int command_cost;
    int64_t fresh_s; /* how long an answer serves */
} sources[SITE_PART_COUNT] = {
    [SITE_CONFIG] = {"config", false, 2, HOUR}, /* it pings the controller too */
    [SITE_PARTITIONS] = {"partitions", true, 1, 10 * MINUTE},
    [SITE_NODES] = {"nodes", true, 2, MINUTE}, /* it loads the partitions too */
    [SITE_RESERVATIONS] = {"reservations", true, 1, 5 * MINUTE},
    [SITE_LIMITS] = {"assoc_mgr", false, 1, 2 * MINUTE},
    [SITE_QOS_RULES] = {"qos", false, 0, 10 * MINUTE}, /* from slurmdbd */
};

struct request {
    struct slurm *slurm;
    struct query *whole, *command;
    enum site_part part;
    char *user;
    bool with_limit_factor, asks_settings;
    struct timer timer;
    query_done *on_done;
    void *context;
};

static void ask_qos_rules(struct request *request, bool with_limit_factor);

static void take_part(const struct request *request, const struct query_result *result)
{
    struct slurm *slurm = request->slurm;
    enum site_part part = request->part;
    bool is_news = !site_knows(&slurm->site, part) && (SITE_FOR_FINDINGS & SITE_BIT(part));
    slurm->site.awaited &= ~SITE_BIT(part);
    slurm->site.revision++;
    if (result->status == QUERY_OK) {
        site_read(&slurm->site, part, result->output, request->user);
        slurm->site_state.arrived[part] = clock_now();
    }
    if (result->status == QUERY_OK && part == SITE_LIMITS)
        str_copy(slurm->site_state.limits_user, sizeof slurm->site_state.limits_user, request->user);
    if (result->status == QUERY_OK && part == SITE_CONFIG) {
        free(slurm->site_state.settings);
        slurm->site_state.settings = xstrdup(result->output);
        slurm->site_state.poll_may_kill = site_poll_may_kill(&slurm->site);
    }
    if (is_news && !slurm->site.awaited && slurm->site_state.on_known)
        slurm->site_state.on_known(slurm->site_state.context);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->command = NULL;
    if (request->with_limit_factor && result->status != QUERY_OK &&
        strcasestr(str_or(result->errors, ""), "'LimitFactor'")) { /* unknown before 21.08 */
        ask_qos_rules(request, false);
        return;
    }
    take_part(request, result);
    request->on_done(request->context, result);
    query_cancel(request->whole);
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->command);
    timer_stop(&request->timer);
    if (request->asks_settings)
        request->slurm->site_state.asking_settings = false;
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

int64_t site_interval_s(enum site_part part)
{
    return sources[part].fresh_s;
}

/* Half, so that a feed that comes back after its interval never finds its own answer still fresh. */
bool site_is_fresh(const struct slurm *slurm, enum site_part part)
{
    return clock_now() - slurm->site_state.arrived[part] < sources[part].fresh_s / 2;
}

/* Findings, sampling and the probe each need the settings, and one answer serves them all. */
static void share_settings(void *context)
{
    struct request *request = context;
    struct slurm *slurm = request->slurm;
    if (site_is_fresh(slurm, SITE_CONFIG)) {
        request->on_done(request->context,
                         &(struct query_result){QUERY_OK, NULL, "", slurm->site_state.settings});
        query_cancel(request->whole);
    } else if (slurm->site_state.asking_settings) {
        timer_start(&request->timer, SETTINGS_RECHECK_MS, share_settings, request);
    } else {
        slurm->site_state.asking_settings = request->asks_settings = true;
        ask_controller(request);
    }
}

struct query *site_ask(struct slurm *slurm, enum site_part part, const char *user, query_done *on_done,
                       void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm,
                                .part = part,
                                .user = xstrdup(str_or(user, slurm->user)),
                                .on_done = on_done,
                                .context = context};
    if (part == SITE_QOS_RULES)
        ask_qos_rules(request, true);
    else if (part != SITE_CONFIG)
        ask_controller(request);
    else if (site_is_fresh(slurm, SITE_CONFIG)) /* no callback may run before this returns */
        timer_start(&request->timer, 0, share_settings, request);
    else
        share_settings(request);
    return request->whole = query_of_parts(release, request);
}

int site_cost(const struct slurm *slurm, enum site_part part)
{
    return slurm->bridge && sources[part].bridged ? 1 : sources[part].command_cost;
}
