/* The checks that need the cluster. */
#include "judge/check/checker.h"
#include "judge/limits/allocation.h"
#include "judge/limits/job_limits.h"
#include "judge/limits/partition_fit.h"
#include "judge/wording.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#define GPU_OPTIONS "gres gpus gpus-per-node gpus-per-task"

enum { MAX_COMPONENTS = 128 };

struct refusal {
    char *text;
    const char *options;
    bool unsure;
};

static void check_gpu_type(struct checker *checker, const struct partition *partition)
{
    const struct resource_request *request = &checker->request;
    if (!request->gpus || *request->gpu_type || request->features || checker_line(checker, "nodelist"))
        return;
    struct gpu_stocks models = {0};
    VEC_EACH (node, &partition->members)
        VEC_EACH (stock, &(*node)->gpus)
            if (stock->type)
                gpu_stocks_entry(&models, stock->type);
    struct buf names = {0};
    VEC_EACH (model, &models)
        buf_join(&names, ", ", model->type);
    if (models.len > 1 && !findings_get(checker->findings, "gpu-untyped"))
        checker_report(checker, checker_line(checker, GPU_OPTIONS), "gpu-untyped", SEVERITY_WARNING,
                       _("Partition %s mixes the GPU models %s, and the job may get any. Name one, as in "
                         "--gres=gpu:%s:%s."),
                       partition->name, buf_str(&names), models.at->type,
                       format_count(MAX_OF(request->node_gpus, 1)).text);
    buf_free(&names);
    gpu_stocks_free(&models);
}

static const char *options_of(const struct job_limit *job_limit)
{
    const char *tres = job_limit->limit->tres;
    if (job_limit->measure == MEASURE_QUEUED_JOBS)
        return "array";
    if (job_limit->measure >= MEASURE_TIME)
        return "time";
    if (str_starts(tres, "gres/"))
        return GPU_OPTIONS;
    if (str_eq(tres, "mem"))
        return "mem mem-per-cpu mem-per-gpu";
    return str_eq(tres, "node") ? "nodes" : "ntasks cpus-per-task ntasks-per-node nodes";
}

/* Fills in the account and QOS that Slurm would choose, and returns why it would refuse them. */
static struct refusal choose_account(const struct checker *checker, const struct partition *partition,
                                     struct resource_request *request)
{
    const struct site *site = checker->setup->site;
    const struct queue_info *queue_info = checker->setup->queue_info;
    const struct holder *association =
        limits_association(&site->limits, request->user, request->account, partition->name);
    bool names_qos = request->qos != NULL;
    const struct grant *grant = job_limits_apply_defaults(request, site, partition, queue_info);
    if (!grant && request->account && !association && queue_info_knows(queue_info, QUEUE_INFO_GRANTS) &&
        queue_info->grants.len && site_setting_has(site, "AccountingStorageEnforce", "associations"))
        return (struct refusal){
            xasprintf(_("You may not use account %s in partition %s."), request->account, partition->name),
            "account", false};
    if (grant && names_qos && !str_listed_caseless(grant->qos_list, request->qos) &&
        !strchr(request->qos, ',') && site_setting_has(site, "AccountingStorageEnforce", "qos"))
        return (struct refusal){xasprintf(_("You may not use QOS %s; account %s gives you %s."), request->qos,
                                          request->account, grant->qos_list),
                                "qos", false};
    return (struct refusal){0};
}

static struct refusal refusal_of(const struct checker *checker, const struct partition *partition)
{
    const struct site *site = checker->setup->site;
    struct resource_request request = checker->request;
    int64_t least_time = sbatch_seconds(directives_value(&checker->directives, "time-min"));
    if (least_time > 0)
        request.time_s = MIN_OF(least_time, request.time_s);
    struct refusal refusal = choose_account(checker, partition, &request);
    if (refusal.text)
        return refusal;
    refusal = (struct refusal){partition_bars_user(site, partition, &request, checker->setup->queue_info),
                               "partition", partition_may_allow_parent(site, partition, &request)};
    if (refusal.text)
        return refusal;
    struct allocation allocation;
    refusal.text = allocation_of(&allocation, site, partition, &request, &refusal.options);
    if (refusal.text) {
        /* A QOS that is asked for by name may have a flag that lifts the partition's limits. */
        refusal.unsure = checker->request.qos && !site_qos_rules(site, request.qos) &&
                         str_listed("time nodes", refusal.options);
        return refusal;
    }

    struct job_limits job_limits = {0};
    if (site_setting_has(site, "AccountingStorageEnforce", "limits"))
        job_limits_collect(&job_limits, site, partition, &request);
    VEC_EACH (job_limit, &job_limits) {
        bool may_grow = job_limit->measure == MEASURE_LEAST && !allocation.known;
        if (!refusal.text && !job_limit->overridden && !may_grow && job_limit_forbids(job_limit, site))
            refusal =
                (struct refusal){job_limit_describe(job_limit), options_of(job_limit), job_limit->contested};
    }
    VEC_FREE(&job_limits);
    return refusal;
}

static void name_alternatives(struct checker *checker, struct finding *finding)
{
    struct buf names = {0};
    VEC_EACH (partition, &checker->setup->site->partitions) {
        struct refusal refusal = refusal_of(checker, partition);
        if (!refusal.text && !partition->hidden && partition->members.len && str_eq(partition->state, "UP"))
            buf_join(&names, ", ", partition->name);
        free(refusal.text);
    }
    if (names.len)
        finding_say(finding, _("Change the request, or use a partition that can take it: %s."), names.data);
    else
        finding_say(finding, "%s", _("No other partition can take it either, so change the request."));
    buf_free(&names);
}

static void report_refusal(struct checker *checker, const struct refusal *refusal)
{
    struct finding *finding =
        checker_report(checker, checker_line(checker, refusal->options), "over-limit",
                       refusal->unsure ? SEVERITY_WARNING : SEVERITY_CRITICAL, "%s", refusal->text);
    if (refusal->unsure)
        finding_say(finding, "%s",
                    str_eq(refusal->options, "partition")
                        ? _("It can run only if its account lies under one that is let in.")
                        : _("It can run only if its QOS overrides that limit."));
    if (!checker_line(checker, "partition") && site_setting(checker->setup->site, "JobSubmitPlugins")) {
        finding->severity = SEVERITY_INFO;
        finding_say(finding, "%s", _("This site may choose another partition for it when it is submitted."));
    }
    name_alternatives(checker, finding);
}

static void check_array_size(struct checker *checker)
{
    int64_t last = 0;
    int64_t size = parse_count(site_setting(checker->setup->site, "MaxArraySize"));
    if (sbatch_array_size(directives_value(&checker->directives, "array"), &last) > 0 && size > 0 &&
        last >= size)
        checker_report(
            checker, checker_line(checker, "array"), "over-limit", SEVERITY_CRITICAL,
            _("The array's indexes go up to %s, and this cluster allows up to %s. Use smaller ones and "
              "add an offset in the script."),
            format_count(last).text, format_count(size - 1).text);
}

static void check_partitions(struct checker *checker)
{
    const struct site *site = checker->setup->site;
    bool submitted = check_is_submitted(checker->setup);
    bool as_job = submitted || (checker->setup->job && !checker_line(checker, "partition"));
    struct strings names = {0};
    strings_split(&names, as_job ? str_or(checker->setup->job->partition, "") : checker->request.partitions,
                  ",");
    struct refusal first = {0};
    const char *unknown = NULL;
    bool fits = submitted;
    VEC_EACH (name, &names) {
        const struct partition *partition = site_partition(site, *name);
        if (!partition && !strpbrk(*name, "$="))
            unknown = unknown ? unknown : *name;
        if (!partition)
            continue;
        check_gpu_type(checker, partition);
        struct refusal refusal = refusal_of(checker, partition);
        fits = fits || !refusal.text;
        if (first.text)
            free(refusal.text);
        else
            first = refusal;
    }
    if (unknown && !submitted) { /* sbatch refuses it even beside one that would do */
        free(first.text);
        first =
            (struct refusal){xasprintf(_("This cluster has no partition %s."), unknown), "partition", false};
        fits = false;
    }
    /* check_clashes tells of counts that disagree. */
    const struct resource_request *request = &checker->request;
    bool counts_clash = request->tasks_per_node &&
                        capped_product(request->tasks_per_node, request->max_nodes) < request->tasks;
    if (first.text && !fits && !counts_clash)
        report_refusal(checker, &first);
    free(first.text);
    strings_free(&names);
}

/* Each further part of a heterogeneous job is a request of its own. */
static void check_component(const struct checker *checker, int component)
{
    struct checker part = *checker;
    part.directives = (struct directives){.components = 1};
    VEC_EACH (directive, &checker->directives)
        if (directive->component == component) {
            VEC_PUSH(&part.directives, *directive);
            part.directives.at[part.directives.len - 1].component = 0;
        }
    resource_request_of_script(&part.request, &part.directives, checker->setup->site);
    part.request.user = checker->request.user;
    part.request.account = str_or(part.request.account, checker->request.account);
    part.request.qos = str_or(part.request.qos, checker->request.qos);
    check_partitions(&part);
    VEC_FREE(&part.directives);
}

void check_site(struct checker *checker)
{
    if (!site_knows(checker->setup->site, SITE_PARTITIONS) || checker_line(checker, "clusters cluster"))
        return;
    check_partitions(checker);
    if (check_is_submitted(checker->setup))
        return;
    for (int component = 1; component < MIN_OF(checker->directives.components, MAX_COMPONENTS); component++)
        check_component(checker, component);
    check_array_size(checker);
    check_names(checker);
}
