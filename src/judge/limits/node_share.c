#include "judge/limits/node_share.h"

#include "judge/limits/capacity.h"
#include "model/tres.h"
#include "util/str.h"
#include "util/units.h"

bool features_are_intricate(const char *features)
{
    return features && (strpbrk(features, "[(*!") || (strchr(features, '|') && strpbrk(features, "&,")));
}

bool node_has_features(const struct node *node, const char *features)
{
    if (str_empty(features) || features_are_intricate(features))
        return true;
    struct strings each = {0};
    strings_split(&each, features, "&,|");
    size_t found = 0;
    VEC_EACH (feature, &each)
        found += str_listed(node->features, *feature);
    bool has = strchr(features, '|') ? found > 0 : found == each.len;
    strings_free(&each);
    return has;
}

static int64_t gpu_default(const struct demand *demand, const char *name)
{
    int64_t own = tres_count(demand->partition->job_defaults, name);
    return own >= 0 ? own : tres_count(site_setting(demand->site, "JobDefaults"), name);
}

/* Slurm's _valid_pn_min_mem. */
static void add_cpus_for_memory(struct demand *demand)
{
    struct resource_request *request = &demand->request;
    int64_t most = site_max_mem(demand->site, demand->partition).per_cpu_bytes;
    if (most <= 0)
        return;
    if (request->mem.per_cpu_bytes > most) {
        int64_t factor = divide_up(request->mem.per_cpu_bytes, most);
        request->cpus_per_task = capped_product(request->cpus_per_task, factor);
        request->mem.per_cpu_bytes = divide_up(request->mem.per_cpu_bytes / MIB, factor) * MIB;
        request->cpus_per_gpu = 0;
        return;
    }
    int64_t bytes = request->mem.per_node_bytes;
    if (!bytes && demand->partition->members.len)
        bytes = demand->partition->members.at[0]->mem_bytes;
    int64_t cpus = bytes > 0 ? divide_up(bytes, most) : 0;
    if (cpus <= request->least_cpus)
        return;
    request->least_cpus = cpus;
    if (request->tasks_per_node) {
        demand->filled_cpus = cpus;
        if (demand->version >= 2411)
            request->cpus_per_task = MAX_OF(request->cpus_per_task, divide_up(cpus, request->tasks_per_node));
    } else if (demand->version >= 2605 && !request->counts_tasks) {
        demand->filled_cpus = cpus;
    } else if (demand->version >= 2605 && request->cpus <= demand->partition->total_cpus) {
        request->cpus_per_task = divide_up(capped_product(cpus, request->nodes), request->tasks);
    }
}

/* Slurm fills a node's least CPUs with further tasks, as far as whole ones fit and it may add any. */
static int64_t filled_cpus_of(const struct demand *demand)
{
    const struct resource_request *request = &demand->request;
    bool keeps_tasks = request->task_gpus || (request->tasks_per_node && request->cpus_per_task > 1) ||
                       (request->counts_tasks && (request->gpus || demand->version >= 2605));
    return keeps_tasks ? 0 : request->least_cpus / request->cpus_per_task * request->cpus_per_task;
}

static enum cpu_unit unit_of(const struct demand *demand)
{
    const char *parameters = str_or(demand->partition->select_parameters,
                                    str_or(site_setting(demand->site, "SelectTypeParameters"), ""));
    if (demand->request.exclusive || site_whole_nodes(demand->site, demand->partition))
        return UNIT_NODE;
    return strcasestr(parameters, "CR_SOCKET") ? UNIT_SOCKET
           : strcasestr(parameters, "CR_CPU")  ? UNIT_THREAD
                                               : UNIT_CORE;
}

void demand_of(struct demand *demand, const struct site *site, const struct partition *partition,
               const struct resource_request *asked)
{
    *demand = (struct demand){*asked, site, partition, site_version(site),
                              .tracks_memory = site_tracks_memory(site, partition)};
    struct resource_request *request = &demand->request;
    demand->unit = unit_of(demand);
    request->tasks = MAX_OF(request->tasks, 1);
    request->top_nodes = request->top_nodes > 0 ? request->top_nodes : UNLIMITED;
    if (!request->tasks_per_core && site_setting_has(site, "SelectTypeParameters", "ONE_TASK_PER_CORE"))
        request->tasks_per_core = 1;
    bool names_memory = request->mem.per_cpu_bytes >= 0 || request->mem.per_node_bytes >= 0;
    if (request->gpus && request->mem_per_gpu <= 0 && !names_memory)
        request->mem_per_gpu = capped_product(gpu_default(demand, "DefMemPerGPU"), MIB);
    if (!names_memory)
        request->mem = site_default_mem(site, partition);
    if (request->gpus && request->cpus_per_gpu <= 0 && request->cpus_per_task <= 0)
        request->cpus_per_gpu = gpu_default(demand, "DefCpuPerGPU");
    /* select/linear then counts a node's cores as tasks, whatever their size. */
    if (asked->tasks_per_core && site_setting_has(site, "SelectType", "linear"))
        request->cpus_per_task = request->least_cpus = 1;
    request->cpus_per_task = MAX_OF(request->cpus_per_task, 1);
    if (demand->unit == UNIT_NODE && request->counts_tasks && request->tasks_per_node) {
        /* A whole node takes as many tasks as it can hold. */
        if (!request->counts_nodes && !request->required_nodes && demand->version < 2605)
            request->nodes = 1;
        request->least_cpus =
            MAX_OF(request->least_cpus, capped_product(request->tasks_per_node, request->cpus_per_task));
        request->tasks_per_node = 0;
    }
    if (request->tasks > 1 &&
        request->tasks_per_node > request->tasks) /* a node is given room for them all the same */
        request->tasks = request->tasks_per_node;
    if (!request->tres) /* a job's record has them already */
        add_cpus_for_memory(demand);
    demand->filled_cpus = MAX_OF(demand->filled_cpus, filled_cpus_of(demand));
    if (request->job_gpus && request->top_nodes != UNLIMITED)
        request->top_nodes = MAX_OF(MIN_OF(request->top_nodes, request->job_gpus), request->nodes);
}

bool demand_split_tasks(struct demand *demand)
{
    struct resource_request *request = &demand->request;
    bool by_cpu = demand->tracks_memory && request->mem.per_cpu_bytes > 0;
    if (request->cpus_per_task == 1 || request->tasks_per_node || request->task_gpus || request->overcommit ||
        !(site_setting_has(demand->site, "SelectType", "linear") || (demand->version < 2302 && !by_cpu)))
        return false;
    request->top_nodes = MIN_OF(request->top_nodes, request->tasks);
    request->tasks = capped_product(request->tasks, request->cpus_per_task);
    demand->filled_cpus = MAX_OF(demand->filled_cpus, request->cpus_per_task);
    request->counts_tasks = true;
    request->cpus_per_task = 1;
    return true;
}

static int64_t used_threads_of(const struct demand *demand, const struct node *node)
{
    int64_t asked = demand->request.threads_per_core;
    return MIN_OF(node_threads(node), asked ? asked : UNLIMITED);
}

struct node_share node_share(const struct demand *demand, const struct node *node, int64_t tasks,
                             int64_t gpus)
{
    const struct resource_request *request = &demand->request;
    int64_t threads = node_threads(node);
    int64_t used_threads = used_threads_of(demand, node);
    struct node_share share = {.gpus = MAX_OF(gpus, capped_product(request->task_gpus, tasks))};
    share.gpus = MAX_OF(share.gpus, MAX_OF(request->node_gpus, request->gpus > 0));
    if (demand->unit == UNIT_NODE && request->gpus)
        share.gpus = MAX_OF(share.gpus, node_gpus(node, str_or(request->gpu_type, NULL)));

    int64_t cpus = capped_product(request->overcommit ? 1 : tasks, request->cpus_per_task);
    cpus = MAX_OF(cpus,
                  MAX_OF(demand->filled_cpus, capped_product(share.gpus, MAX_OF(request->cpus_per_gpu, 0))));
    int64_t cores = divide_up(cpus, used_threads);
    if (request->tasks_per_core && !request->overcommit)
        cores = MAX_OF(cores, capped_product(divide_up(tasks, request->tasks_per_core),
                                             divide_up(request->cpus_per_task, used_threads)));
    share.needed_cpus = capped_product(MAX_OF(cores, divide_up(request->least_cpus, used_threads)), threads);
    if (demand->unit == UNIT_SOCKET && node->cores_per_socket > 0 && share.needed_cpus <= node->cpus)
        cores = MIN_OF(divide_up(cores, demand->spans_sockets ? 1 : node->cores_per_socket) *
                           node->cores_per_socket,
                       node->cpus / threads);
    if (demand->unit == UNIT_NODE)
        cores = MAX_OF(cores, node->cpus / threads);
    share.cpus = demand->unit == UNIT_THREAD ? cpus : capped_product(cores, threads);
    share.needed_cpus = MAX_OF(share.needed_cpus, share.cpus);
    if (demand->unit == UNIT_THREAD && used_threads == threads)
        share.needed_cpus = MAX_OF(cpus, request->least_cpus);

    if (request->gpus && request->mem_per_gpu > 0)
        share.mem_bytes = capped_product(request->mem_per_gpu, share.gpus);
    else if (request->mem.per_cpu_bytes > 0) /* threads that it may not use bring none */
        share.mem_bytes =
            capped_product(request->mem.per_cpu_bytes,
                           demand->unit == UNIT_THREAD ? cpus : capped_product(cores, used_threads));
    else
        share.mem_bytes = request->mem.per_node_bytes > 0 ? request->mem.per_node_bytes : node->mem_bytes;
    return share;
}

struct node_share node_supply(const struct demand *demand, const struct node *node)
{
    const char *type = str_or(demand->request.gpu_type, NULL);
    /* MaxCPUsPerNode counts only the threads that a job may use. */
    int64_t allowed = demand->partition->max_cpus_per_node;
    int64_t in_core = capped_product(demand->request.tasks_per_core, demand->request.cpus_per_task);
    in_core = MIN_OF(in_core ? in_core : UNLIMITED, used_threads_of(demand, node));
    if (demand->unit != UNIT_NODE)
        allowed = capped_product(divide_up(allowed, in_core), node_threads(node));
    if (!demand->now)
        return (struct node_share){
            .cpus = MIN_OF(node->cpus, allowed), node->mem_bytes, node_gpus(node, type)};
    int64_t cpus = capacity_free_cpus(demand->site, demand->partition, node, demand->request.user);
    return (struct node_share){.cpus = cpus, node_free_mem(node), node_free_gpus(node, type)};
}

int64_t node_gres_supply(const struct demand *demand, const struct node *node, size_t index)
{
    const struct gres_request *gres = &demand->request.gres[index];
    const char *type = str_or(gres->type, NULL);
    int64_t total = node_gres_count(node->gres, gres->name, type);
    int64_t left = total - (demand->now ? node_gres_count(node->gres_used, gres->name, type) : 0);
    /* A job's shares all lie on one GPU. */
    if (str_listed("shard mps", gres->name) &&
        !site_setting_has(demand->site, "SelectTypeParameters", "MULTIPLE_SHARING_GRES_PJ") &&
        node->gpus.len == 1)
        return MIN_OF(left, divide_up(total, MAX_OF(node->gpus.at->total, 1)));
    return left;
}

static bool fits(const struct demand *demand, const struct node *node, int64_t tasks, int64_t gpus)
{
    const struct resource_request *request = &demand->request;
    struct node_share share = node_share(demand, node, tasks, gpus);
    struct node_share supply = node_supply(demand, node);
    /* Where memory is not handed out, sbatch still holds a request against the node's size. */
    bool has_memory = demand->tracks_memory ? share.mem_bytes <= supply.mem_bytes
                                            : MAX_OF(request->mem.per_node_bytes,
                                                     request->mem.per_cpu_bytes) <= node->mem_bytes;
    return has_memory && share.needed_cpus <= supply.cpus && share.gpus <= supply.gpus;
}

int64_t demand_node_tasks(const struct demand *demand)
{
    return MAX_OF(demand->request.tasks_per_node, 1);
}

static bool will_do(const struct demand *demand, const struct node *node)
{
    for (size_t i = 0; i < demand->request.gres_count; i++)
        if (node_gres_supply(demand, node, i) < demand->request.gres[i].count)
            return false;
    return fits(demand, node, demand_node_tasks(demand), 0) &&
           node_has_features(node, demand->request.features);
}

int64_t node_max_tasks(const struct demand *demand, const struct node *node)
{
    if (!will_do(demand, node))
        return 0;
    int64_t low = demand_node_tasks(demand);
    int64_t high = demand->request.tasks_per_node ? low : demand->request.tasks;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (fits(demand, node, middle, 0))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int64_t node_max_gpus(const struct demand *demand, const struct node *node)
{
    int64_t gpus = demand->request.gpus ? MIN_OF(node_supply(demand, node).gpus, INT16_MAX) : 0;
    while (gpus && !fits(demand, node, demand_node_tasks(demand), gpus))
        gpus--;
    return gpus;
}
