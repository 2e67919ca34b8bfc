#include "judge/limits/allocation.h"

#include "judge/limits/named_nodes.h"
#include "judge/limits/placement.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

struct resource_request allocation_request(const struct resource_request *request,
                                           const struct granted *granted)
{
    struct resource_request spelt = *request;
    spelt.nodes = granted->nodes;
    spelt.cpus = granted->cpus;
    spelt.mem_bytes = granted->mem_bytes;
    spelt.gpus = granted->gpus;
    spelt.is_granted = true;
    return spelt;
}

void allocation_include(struct allocation *allocation, const struct allocation *other)
{
    if (!allocation->known) {
        *allocation = *other;
        return;
    }
    allocation->has_hidden_nodes |= other->has_hidden_nodes;
    if (!other->known)
        return;
#define X(member) \
    allocation->least.member = MIN_OF(allocation->least.member, other->least.member); \
    allocation->most.member = MAX_OF(allocation->most.member, other->most.member); \
    allocation->dearest.member = MAX_OF(allocation->dearest.member, other->dearest.member);
    GRANTED_FIGURES(X)
#undef X
}

bool allocation_fits(const struct site *site, const struct partition *partition,
                     const struct node_refs *nodes, const struct resource_request *request, bool now)
{
    struct demand demand;
    struct node_kinds kinds = {0};
    demand_of(&demand, site, partition, request);
    demand.now = now;
    node_kinds_of(&kinds, &demand, nodes);
    bool fits = node_kinds_suffice(&kinds, &demand);
    VEC_FREE(&kinds);
    return fits;
}

static char *refuse_by_rule(const struct demand *demand, const char **option)
{
    const struct site *site = demand->site;
    const struct partition *partition = demand->partition;
    const struct resource_request *request = &demand->request;
    const char *name = partition->name;
    *option = "time";
    int64_t max_time_s = site_max_time(site, partition, request->qos);
    if (max_time_s > 0 && request->time_s > max_time_s && request->time_s != UNLIMITED)
        return xasprintf(_("The job asks for %s, and partition %s allows %s."),
                         format_clock(request->time_s).text, name, format_clock(max_time_s).text);
    *option = "nodes";
    if (request->nodes > partition->max_nodes && !site_qos_has(site, request->qos, "PartitionMaxNodes"))
        return xasprintf(_("Nodes: the job asks for %s, and partition %s allows a job at most %s."),
                         format_count(request->nodes).text, name, format_count(partition->max_nodes).text);
    if ((request->tres ? request->nodes : request->max_nodes) < partition->min_nodes &&
        !site_qos_has(site, request->qos, "PartitionMinNodes"))
        return xasprintf(_("Nodes: the job asks for %s, and partition %s requires at least %s."),
                         format_count(request->nodes).text, name, format_count(partition->min_nodes).text);
    *option = "mem mem-per-cpu";
    int64_t most_mem = site_max_mem(site, partition).per_node_bytes;
    int64_t tasks = MAX_OF(demand_node_tasks(demand), divide_up(request->tasks, request->top_nodes));
    int64_t mem = capped_product(request->mem.per_cpu_bytes, capped_product(tasks, request->cpus_per_task));
    mem = MAX_OF(request->mem.per_node_bytes, request->mem_per_gpu > 0 || request->overcommit ? 0 : mem);
    if (most_mem > 0 && mem > most_mem)
        return xasprintf(_("The job asks for %s on each node, and partition %s allows %s."),
                         format_size(mem).text, name, format_size(most_mem).text);
    return NULL;
}

static char *refuse_gpu_options(const struct demand *demand, const char **option)
{
    const struct resource_request *request = &demand->request;
    *option = "gpus gpus-per-task";
    if (request->tres || !request->gpus)
        return NULL;
    if ((request->job_gpus || request->task_gpus || request->cpus_per_gpu > 0 || request->mem_per_gpu > 0) &&
        site_setting(demand->site, "SelectType") &&
        !site_setting_has(demand->site, "SelectType", "cons_tres") &&
        !site_setting_has(demand->site, "SelectType", "cray"))
        return xstrdup(_("Of the options for GPUs, this cluster takes only --gres and --gpus-per-node."));
    if (request->job_gpus && request->counts_nodes && request->job_gpus < request->nodes)
        return xstrdup(_("The job asks for fewer GPUs than nodes, and each node must give one."));
    if (request->task_gpus && !request->job_gpus && !request->counts_tasks && !request->counts_nodes &&
        demand->version >= 2605)
        return xstrdup(_("--gpus-per-task needs --ntasks, --nodes or --gpus beside it."));
    return NULL;
}

static char *refuse_gres(const struct demand *demand)
{
    for (size_t i = 0; i < demand->request.gres_count; i++) {
        const struct gres_request *gres = &demand->request.gres[i];
        int64_t most = 0;
        VEC_EACH (node, &demand->partition->members)
            most = MAX_OF(most, node_gres_supply(demand, *node, i));
        if (gres->count > most)
            return xasprintf(_("%s on one node: the job needs %s, and partition %s has at most %s."),
                             gres->name, gres_amount(gres->count).text, demand->partition->name,
                             gres_amount(most).text);
    }
    return NULL;
}

/* Names what every node lacks. */
static char *refuse_node(const struct demand *demand, const char **option)
{
    const struct resource_request *request = &demand->request;
    int64_t tasks = request->top_nodes == 1 ? request->tasks : demand_node_tasks(demand);
    struct node_share has = {0};
    struct node_share needs = {.cpus = UNLIMITED, UNLIMITED, UNLIMITED};
    bool featured = false;
    VEC_EACH (node, &demand->partition->members) {
        struct node_share supply = node_supply(demand, *node);
        struct node_share share = node_share(demand, *node, tasks, 0);
        has = (struct node_share){.cpus = MAX_OF(has.cpus, supply.cpus),
                                  MAX_OF(has.mem_bytes, supply.mem_bytes),
                                  MAX_OF(has.gpus, supply.gpus)};
        needs = (struct node_share){.cpus = MIN_OF(needs.cpus, share.needed_cpus),
                                    MIN_OF(needs.mem_bytes, share.mem_bytes),
                                    MIN_OF(needs.gpus, share.gpus)};
        featured = featured || node_has_features(*node, request->features);
    }
    const char *name = demand->partition->name;
    *option = "constraint";
    if (!featured)
        return xasprintf(_("No node of partition %s has the features %s."), name, request->features);
    *option = "gres gpus gpus-per-node gpus-per-task";
    if (request->gpus && !has.gpus && *request->gpu_type)
        return xasprintf(_("Partition %s has no GPU of the model %s."), name, request->gpu_type);
    if (request->gpus && !has.gpus)
        return xasprintf(_("Partition %s has no GPUs."), name);
    if (needs.gpus > has.gpus)
        return xasprintf(_("GPUs on one node: the job needs %s, and partition %s has at most %s."),
                         format_count(needs.gpus).text, name, format_count(has.gpus).text);
    char *refusal = refuse_gres(demand);
    if (refusal)
        return refusal;
    *option = "cpus-per-task ntasks-per-node cpus-per-gpu mincpus ntasks mem mem-per-cpu exclusive";
    if (needs.cpus > has.cpus)
        return xasprintf(_("CPUs on one node: the job needs %s, and partition %s has at most %s."),
                         format_count(needs.cpus).text, name, format_count(has.cpus).text);
    *option = "mem mem-per-cpu mem-per-gpu";
    if (!demand->tracks_memory)
        needs.mem_bytes = MAX_OF(request->mem.per_node_bytes, request->mem.per_cpu_bytes);
    if (needs.mem_bytes > has.mem_bytes)
        return xasprintf(_("Memory on one node: the job needs %s, and partition %s has at most %s (%sM)."),
                         format_size(needs.mem_bytes).text, name, format_size(has.mem_bytes).text,
                         format_count(has.mem_bytes / MIB).text);
    return NULL;
}

static char *refuse_total(const struct demand *demand, struct node_kind total, const char **option)
{
    const struct resource_request *request = &demand->request;
    const char *name = demand->partition->name;
    *option = "nodes ntasks";
    if (total.count < request->nodes)
        return xasprintf(_("Nodes that are large enough: the job needs %s, and partition %s has %s."),
                         format_count(request->nodes).text, name, format_count(total.count).text);
    *option = total.tasks < request->tasks ? "ntasks nodes" : "gpus gpus-per-task";
    if (total.tasks < request->tasks)
        return xasprintf(
            _("The job needs %s CPUs, and the nodes that it could get in partition %s can give it %s."),
            format_count(capped_product(request->tasks, request->cpus_per_task)).text, name,
            format_count(capped_product(total.tasks, request->cpus_per_task)).text);
    return xasprintf(
        _("The job needs %s GPUs, and the nodes that it could get in partition %s can give it %s."),
        format_count(request->gpus).text, name, format_count(total.gpus).text);
}

/* Figures that are larger than those asked for need their cause. */
static char *with_cause(char *refusal, const struct demand *demand, const struct resource_request *asked,
                        const char *option)
{
    const struct resource_request *request = &demand->request;
    const char *cause = NULL;
    bool of_cpus = str_starts(option, "cpus") || str_starts(option, "ntasks");
    if (str_starts(option, "mem ") && demand->unit == UNIT_NODE && request->mem.per_cpu_bytes > 0)
        cause = _("It gets whole nodes, so its memory for each CPU counts for all of them.");
    else if (of_cpus && (request->least_cpus > asked->least_cpus ||
                         request->cpus_per_task > MAX_OF(asked->cpus_per_task, 1)))
        cause = _("This site adds CPUs for the memory that is asked for.");
    else if (of_cpus && request->cpus_per_gpu > MAX_OF(asked->cpus_per_gpu, 0))
        cause = _("This site adds CPUs for each GPU.");
    else if (of_cpus && request->threads_per_core == 1 && node_threads(demand->partition->members.at[0]) > 1)
        cause = _("With one thread for each core, the other threads count as taken.");
    char *both = cause ? xasprintf("%s %s", refusal, cause) : xstrdup(refusal);
    free(refusal);
    return both;
}

static char *refuse_size(const struct demand *demand, const struct resource_request *asked,
                         const char **option)
{
    struct node_kinds kinds = {0};
    node_kinds_of(&kinds, demand, &demand->partition->members);
    char *refusal = NULL;
    if (!node_kinds_suffice(&kinds, demand)) {
        refusal = refuse_node(demand, option);
        refusal = refusal ? refusal : refuse_total(demand, node_kinds_total(&kinds, demand), option);
        refusal = with_cause(refusal, demand, asked, *option);
    }
    VEC_FREE(&kinds);
    return refusal;
}

static char *place(struct allocation *allocation, const struct demand *demand,
                   const struct resource_request *asked, const char **option)
{
    const struct partition *partition = demand->partition;
    char *refusal = refuse_size(demand, asked, option);
    if (refusal)
        return refusal;
    struct partition left = named_nodes_left(demand->site, partition, asked);
    struct node_kinds kinds = {0};
    node_kinds_of(&kinds, demand, &left.members);
    int64_t required = 0;
    VEC_EACH (kind, &kinds)
        required += kind->required ? kind->count : 0;
    *option = "nodelist exclude";
    refusal = named_nodes_refusal(demand->site, &left, asked, node_kinds_suffice(&kinds, demand), required);
    if (!refusal)
        placement_explore(allocation, &kinds, demand);
    VEC_FREE(&kinds);
    VEC_FREE(&left.members);
    return refusal;
}

char *allocation_of(struct allocation *allocation, const struct site *site, const struct partition *partition,
                    const struct resource_request *request, const char **option)
{
    const char *unwanted = NULL;
    option = option ? option : &unwanted;
    struct granted asked = {request->nodes, request->cpus, request->mem_bytes, request->gpus,
                            partition ? requested_amount(request, "billing", site, partition) : UNKNOWN};
    *allocation = (struct allocation){.likely = asked, asked, asked, asked};
    if (!partition)
        return NULL;
    struct demand demand;
    demand_of(&demand, site, partition, request);
    char *refusal = refuse_by_rule(&demand, option);
    refusal = refusal ? refusal : refuse_gpu_options(&demand, option);
    if (refusal || !partition->members.len)
        return refusal;
    refusal = place(allocation, &demand, request, option);
    if (refusal && demand_split_tasks(&demand)) {
        const char *other_option = NULL;
        char *other = place(allocation, &demand, request, &other_option);
        free(other ? other : refusal);
        refusal = other ? refusal : NULL;
    }
    /* Before 23.02 Slurm hides cloud nodes while they sleep. Only the partition's totals have them. */
    allocation->has_hidden_nodes = (int64_t)partition->members.len < partition->total_nodes;
    if (refusal && allocation->has_hidden_nodes && request->nodes <= partition->total_nodes &&
        request->cpus <= partition->total_cpus) {
        free(refusal);
        return NULL;
    }
    return refusal;
}

struct allocation allocation_for(const struct site *site, const struct partition *partition,
                                 const struct resource_request *request)
{
    struct allocation allocation;
    free(allocation_of(&allocation, site, partition, request, NULL));
    return allocation;
}
