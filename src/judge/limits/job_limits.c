#include "judge/limits/job_limits.h"

#include "judge/limits/allocation.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"
#include <string.h>

enum { DEEPEST_ACCOUNT = 64 };

static const struct kind {
    const char *key;
    enum limit_scope scope;
    enum limit_measure measure;
} kinds[] = {
    {"GrpTRES", SCOPE_ALL, MEASURE_AMOUNT},
    {"GrpTRESMins", SCOPE_ALL, MEASURE_BUDGET},
    {"GrpTRESRunMins", SCOPE_ALL, MEASURE_BOOKED},
    {"GrpJobs", SCOPE_ALL, MEASURE_RUNNING_JOBS},
    {"GrpSubmitJobs", SCOPE_ALL, MEASURE_QUEUED_JOBS},
    {"GrpWall", SCOPE_ALL, MEASURE_BUDGET},
    {"MaxTRESPJ", SCOPE_JOB, MEASURE_AMOUNT},
    {"MaxTRESPN", SCOPE_NODE, MEASURE_AMOUNT},
    {"MaxTRESMinsPJ", SCOPE_JOB, MEASURE_TIME},
    {"MaxWallPJ", SCOPE_JOB, MEASURE_TIME},
    {"MinTRESPJ", SCOPE_JOB, MEASURE_LEAST},
    {"MaxTRESPU", SCOPE_USER, MEASURE_AMOUNT},
    {"MaxTRESRunMinsPU", SCOPE_USER, MEASURE_BOOKED},
    {"MaxJobs", SCOPE_USER, MEASURE_RUNNING_JOBS},
    {"MaxJobsPU", SCOPE_USER, MEASURE_RUNNING_JOBS},
    {"MaxSubmitJobs", SCOPE_USER, MEASURE_QUEUED_JOBS},
    {"MaxSubmitJobsPU", SCOPE_USER, MEASURE_QUEUED_JOBS},
    {"MaxTRESPA", SCOPE_ACCOUNT, MEASURE_AMOUNT},
    {"MaxTRESRunMinsPA", SCOPE_ACCOUNT, MEASURE_BOOKED},
    {"MaxJobsPA", SCOPE_ACCOUNT, MEASURE_RUNNING_JOBS},
    {"MaxSubmitJobsPA", SCOPE_ACCOUNT, MEASURE_QUEUED_JOBS},
};

struct collector {
    struct job_limits *job_limits;
    const struct site *site;
    const struct partition *partition;
    const struct resource_request *request, *most; /* the least and the most that it may be given */
    const struct qos_rules *rules;                 /* of the job's QOS; NULL if unknown */
    double time_factor, limit_factor;
};

static const struct kind *kind_of(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_eq(kinds[i].key, key))
            return &kinds[i];
    return NULL;
}

static int64_t needed_of(const struct collector *from, const struct kind *kind, const char *tres)
{
    const struct resource_request *request = kind->measure == MEASURE_LEAST ? from->most : from->request;
    if (kind->measure == MEASURE_RUNNING_JOBS)
        return 1;
    if (kind->measure == MEASURE_QUEUED_JOBS) /* a job that waits is counted already */
        return request->tres ? 0 : MAX_OF(request->array_tasks, 1);
    int64_t amount = tres ? requested_amount(request, tres, from->site, from->partition) : 1;
    if (kind->scope == SCOPE_NODE) /* a script that leaves the count open may get more nodes */
        return request->tres || request->max_nodes != UNLIMITED || request->tasks == 1
                   ? amount / request->nodes
                   : UNKNOWN;
    if (kind->measure == MEASURE_AMOUNT || kind->measure == MEASURE_LEAST)
        return amount;
    if (request->time_s <= 0 || request->time_s > INT32_MAX)
        return UNKNOWN;
    int64_t minutes = request->time_s / MINUTE;
    minutes = (int64_t)fmin((double)minutes * from->time_factor, INT32_MAX / 32.0);
    return MIN_OF(amount, (int64_t)INT32_MAX * 16) * minutes;
}

/* A QOS's LimitFactor scales an association's GrpTRES and MaxTRESPJ, and nothing else. */
static int64_t value_of(const struct collector *from, const struct holder *holder, const struct limit *limit)
{
    if (holder->qos || !(from->limit_factor > 0) || !str_listed("GrpTRES MaxTRESPJ", limit->key))
        return limit->value;
    return (int64_t)fmin((double)limit->value * from->limit_factor, (double)(INT64_MAX >> 21));
}

/* A QOS's MaxJobsPU stands in for an association's MaxJobs. */
static bool is_same(const struct job_limit *job_limit, const struct kind *kind, const struct limit *limit)
{
    return job_limit->scope == kind->scope && job_limit->measure == kind->measure &&
           str_eq(job_limit->limit->tres, limit->tres);
}

static void add_limit(const struct collector *from, const struct holder *holder, enum limit_owner owner,
                      const struct limit *limit)
{
    const struct kind *kind = kind_of(limit->key);
    /* Of the accounts above a user's association only the group limits count: it inherits the rest. */
    if (!kind || (owner > OWNER_USER && kind->scope != SCOPE_ALL))
        return;
    const char *whom = kind->scope == SCOPE_USER ? from->request->user : from->request->account;
    bool is_own = !limit->whom || str_eq_caseless(limit->whom, whom);
    /* For a job whose use is free, Slurm forgets the minutes that others have used or booked. */
    bool is_free =
        from->rules && from->rules->usage_factor == 0 && limit->tres && kind->measure > MEASURE_TIME;
    struct job_limit job_limit = {.holder = holder,
                                  .limit = limit,
                                  .partition = from->partition ? from->partition->name : NULL,
                                  .owner = owner,
                                  .scope = kind->scope,
                                  .measure = kind->measure,
                                  .value = value_of(from, holder, limit),
                                  .time_factor = kind->measure >= MEASURE_TIME ? from->time_factor : 1,
                                  .used = is_own && !is_free ? limit->used : 0,
                                  .booked = is_free ? 0 : MAX_OF(limit->booked, 0),
                                  .needed = needed_of(from, kind, limit->tres)};
    VEC_EACH (earlier, from->job_limits) {
        if (!is_same(earlier, kind, limit))
            continue;
        if (earlier->holder == holder) {
            earlier->used = is_own ? job_limit.used : earlier->used;
            return;
        }
        job_limit.overridden = job_limit.overridden || earlier->holder->qos;
        earlier->contested = earlier->contested || (owner == OWNER_QOS && !from->rules);
    }
    VEC_PUSH(from->job_limits, job_limit);
}

static void add_holder(const struct collector *from, const struct holder *holder, enum limit_owner owner)
{
    if (holder)
        VEC_EACH (limit, &holder->limits)
            add_limit(from, holder, owner, limit);
}

void job_limits_collect(struct job_limits *job_limits, const struct site *site,
                        const struct partition *partition, const struct resource_request *request)
{
    struct allocation allocation = allocation_for(site, partition, request);
    struct resource_request least =
        allocation.known ? allocation_request(request, &allocation.least) : *request;
    struct resource_request most =
        allocation.known ? allocation_request(request, &allocation.most) : *request;
    struct collector from = {job_limits, site, partition, &least, &most, site_qos_rules(site, request->qos),
                             1,          NAN};
    if (from.rules && str_listed(from.rules->flags, "UsageFactorSafe") && from.rules->usage_factor >= 0)
        from.time_factor = from.rules->usage_factor;
    struct {
        const char *name;
        enum limit_owner owner;
    } both[] = {{partition && !str_eq_caseless(partition->qos, request->qos) ? partition->qos : NULL,
                 OWNER_PARTITION_QOS},
                {request->qos, OWNER_QOS}};
    size_t first = site_qos_has(site, request->qos, "OverPartQOS");
    const struct limits *limits = &site->limits;
    for (size_t turn = 0; turn < COUNT_OF(both); turn++) {
        size_t i = (first + turn) % COUNT_OF(both);
        const struct qos_rules *rules = site_qos_rules(site, both[i].name);
        if (rules && isnan(from.limit_factor))
            from.limit_factor = rules->limit_factor;
        add_holder(&from, limits_qos(limits, both[i].name), both[i].owner);
    }
    const struct holder *holder =
        limits_association(limits, request->user, request->account, partition ? partition->name : NULL);
    for (int depth = 0; holder && depth < DEEPEST_ACCOUNT; depth++, holder = limits_parent(limits, holder))
        add_holder(&from, holder, (enum limit_owner)MIN_OF(OWNER_USER + depth, OWNER_PARENT));
}

/* Without "safe", a job starts while any of a budget is left. */
static bool counts_need(const struct job_limit *job_limit, const struct site *site)
{
    return job_limit->needed >= 0 && (job_limit->measure != MEASURE_BUDGET ||
                                      site_setting_has(site, "AccountingStorageEnforce", "safe"));
}

bool job_limit_forbids(const struct job_limit *job_limit, const struct site *site)
{
    if (!counts_need(job_limit, site))
        return false;
    return job_limit->measure == MEASURE_LEAST ? job_limit->needed < job_limit->value
                                               : job_limit->needed > job_limit->value;
}

bool job_limit_blocks(const struct job_limit *job_limit, const struct site *site)
{
    if (job_limit_forbids(job_limit, site))
        return true;
    if (job_limit->used < 0 || job_limit->needed == 0)
        return false;
    return job_limit->used + (counts_need(job_limit, site) ? job_limit->booked + job_limit->needed : 1) >
           job_limit->value;
}

char *job_limit_amount(const struct job_limit *job_limit, int64_t amount)
{
    const char *tres = job_limit->limit->tres;
    unsigned long many = (unsigned long)amount;
    struct label count = format_count(amount);
    if (job_limit->measure == MEASURE_RUNNING_JOBS)
        return xasprintf(ngettext("%s running job", "%s running jobs", many), count.text);
    if (job_limit->measure == MEASURE_QUEUED_JOBS)
        return xasprintf(ngettext("%s job in the queue", "%s jobs in the queue", many), count.text);
    if (job_limit->measure == MEASURE_AMOUNT || job_limit->measure == MEASURE_LEAST)
        return amount_describe(tres, amount);
    if (!tres)
        return xasprintf(_("%s of run time"), format_clock(amount * MINUTE).text);
    static const char *const units[][2] = {{"cpu", "CPU"}, {"gres/gpu", "GPU"}, {"mem", "MiB"}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        tres = str_eq(tres, units[i][0]) ? units[i][1] : tres;
    return xasprintf(ngettext("%s %s-minute", "%s %s-minutes", many), count.text, tres);
}

static char *owner_of(const struct job_limit *job_limit)
{
    const struct holder *holder = job_limit->holder;
    switch (job_limit->owner) {
    case OWNER_PARTITION_QOS:
        return xasprintf(_("QOS %s of partition %s"), holder->qos, job_limit->partition);
    case OWNER_QOS:
        return xasprintf(_("QOS %s"), holder->qos);
    case OWNER_PARENT:
        return xasprintf(_("Parent account %s"), holder->account);
    default:
        return xasprintf(_("Account %s"), holder->account);
    }
}

/* The figure alone, where the sentence has named the unit. */
static struct label bare(const struct job_limit *job_limit, int64_t amount)
{
    bool is_amount = job_limit->measure == MEASURE_AMOUNT || job_limit->measure == MEASURE_LEAST;
    if (amount >= 0 && is_amount && str_eq(job_limit->limit->tres, "mem"))
        return format_size(amount * MIB);
    return amount >= 0 && !job_limit->limit->tres && job_limit->measure >= MEASURE_TIME
               ? format_clock(amount * MINUTE)
               : format_count(amount);
}

static char *describe_use(const struct job_limit *job_limit, const char *owner, const char *value)
{
    struct label used = bare(job_limit, job_limit->used);
    bool personal = job_limit->scope == SCOPE_USER || job_limit->owner == OWNER_USER;
    if (job_limit->measure == MEASURE_LEAST)
        return xasprintf(_("%s requires at least %s of a job."), owner, value);
    if (job_limit->scope == SCOPE_JOB)
        return xasprintf(_("%s allows one job %s."), owner, value);
    if (job_limit->scope == SCOPE_NODE)
        return xasprintf(_("%s allows a job %s on each node."), owner, value);
    if (job_limit->measure == MEASURE_BUDGET)
        return personal ? xasprintf(_("%s gives you a budget of %s and you have used %s."), owner, value,
                                    used.text)
                        : xasprintf(_("%s has a budget of %s and has used %s."), owner, value, used.text);
    if (personal)
        return xasprintf(_("%s allows you %s and you use %s."), owner, value, used.text);
    if (job_limit->scope == SCOPE_ACCOUNT)
        return xasprintf(_("%s allows each account %s and yours uses %s."), owner, value, used.text);
    return xasprintf(_("%s allows its users %s together and they use %s."), owner, value, used.text);
}

char *job_limit_describe(const struct job_limit *job_limit)
{
    char *owner = owner_of(job_limit);
    char *value = job_limit_amount(job_limit, job_limit->value);
    char *use = describe_use(job_limit, owner, value);
    struct buf text = {0};
    if (job_limit->needed < 0 || job_limit->measure == MEASURE_RUNNING_JOBS ||
        (job_limit->measure == MEASURE_QUEUED_JOBS && !job_limit->needed))
        buf_puts(&text, use);
    else
        buf_printf(&text, _("%s This job needs %s."), use, bare(job_limit, job_limit->needed).text);
    if (job_limit->booked)
        buf_say(&text, _("Running jobs could spend %s more."), bare(job_limit, job_limit->booked).text);
    if (job_limit->value != job_limit->limit->value) {
        buf_say(&text, _("The limit is %s before the LimitFactor of the QOS."),
                bare(job_limit, job_limit->limit->value).text);
    }
    if (job_limit->time_factor != 1) {
        buf_say(&text, _("Its QOS counts each minute as %g."), job_limit->time_factor);
    }
    free(owner);
    free(value);
    free(use);
    return buf_take(&text);
}

const char *limit_owner_name(enum limit_owner owner)
{
    static const char *const names[] = {"partition-qos", "qos", "user", "account", "parent-account"};
    return names[owner];
}

const struct grant *job_limits_apply_defaults(struct resource_request *request, const struct site *site,
                                              const struct partition *partition,
                                              const struct queue_info *queue_info)
{
    const struct holder *association =
        limits_association(&site->limits, request->user, request->account, partition->name);
    if (!request->account && association)
        request->account = association->account;
    const struct grant *grant = queue_info_grant(queue_info, request->account, partition->name);
    if (grant && !request->qos)
        request->qos = str_or(grant->default_qos,
                              strchr(grant->qos_list, ',') ? "normal" : str_or(grant->qos_list, NULL));
    return grant;
}
