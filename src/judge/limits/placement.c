#include "judge/limits/placement.h"

#include "judge/limits/named_nodes.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_LEADING_KINDS = 16 };

static bool is_alike(const struct node *a, const struct node *b)
{
    return a->cpus == b->cpus && a->mem_bytes == b->mem_bytes && a->gres == b->gres &&
           a->features == b->features && a->threads_per_core == b->threads_per_core &&
           a->sockets == b->sockets && a->weight == b->weight;
}

static int by_preference(const void *a, const void *b)
{
    const struct node_kind *first = a;
    const struct node_kind *second = b;
    if (first->required != second->required)
        return COMPARE(second->required, first->required);
    return first->node->weight != second->node->weight ? COMPARE(first->node->weight, second->node->weight)
                                                       : COMPARE(first->node, second->node);
}

static struct node_kind *find_kind(struct node_kinds *kinds, const struct node *node, bool required)
{
    for (size_t i = kinds->len; i-- > 0;)
        if (kinds->at[i].required == required && is_alike(kinds->at[i].node, node))
            return &kinds->at[i];
    return NULL;
}

void node_kinds_of(struct node_kinds *kinds, const struct demand *demand, const struct node_refs *nodes)
{
    struct strings names = {0};
    struct map required = {0};
    if (named_nodes_read(demand->request.required_nodes, &names))
        VEC_EACH (name, &names)
            map_put(&required, *name, *name);
    VEC_EACH (node, nodes) {
        bool is_required = map_get(&required, (*node)->name) != NULL;
        struct node_kind *kind = demand->now ? NULL : find_kind(kinds, *node, is_required);
        if (kind)
            kind->count++;
        else
            VEC_PUSH(kinds, ((struct node_kind){*node, 1, node_max_tasks(demand, *node),
                                                node_max_gpus(demand, *node), is_required}));
    }
    size_t kept = 0;
    VEC_EACH (kind, kinds)
        if (kind->tasks)
            kinds->at[kept++] = *kind;
    kinds->len = kept;
    VEC_SORT(kinds, by_preference);
    map_free(&required);
    strings_free(&names);
}

static int64_t max_nodes_of(const struct demand *demand)
{
    const struct resource_request *request = &demand->request;
    bool is_lifted = site_qos_has(demand->site, request->qos, "PartitionMaxNodes");
    int64_t most = MIN_OF(request->top_nodes, is_lifted ? UNLIMITED : demand->partition->max_nodes);
    return MIN_OF(most, request->counts_tasks ? request->tasks : UNLIMITED);
}

static int by_tasks(const void *a, const void *b)
{
    const struct node_kind *first = a;
    const struct node_kind *second = b;
    if (first->required != second->required || first->tasks == second->tasks)
        return by_preference(a, b);
    return COMPARE(second->tasks, first->tasks);
}

static int by_gpus(const void *a, const void *b)
{
    const struct node_kind *first = a;
    const struct node_kind *second = b;
    if (first->required != second->required || first->gpus == second->gpus)
        return by_tasks(a, b);
    return COMPARE(second->gpus, first->gpus);
}

static struct node_kinds sorted(const struct node_kinds *kinds, int (*order)(const void *, const void *))
{
    struct node_kinds copy = {0};
    VEC_EACH (kind, kinds)
        VEC_PUSH(&copy, *kind);
    VEC_SORT(&copy, order);
    return copy;
}

static struct node_kind sum_of_best(const struct node_kinds *kinds, int (*order)(const void *, const void *),
                                    int64_t max_nodes)
{
    struct node_kinds best = sorted(kinds, order);
    struct node_kind sum = {0};
    VEC_EACH (kind, &best) {
        int64_t count = MIN_OF(kind->count, MAX_OF(max_nodes - sum.count, 0));
        sum.count += kind->count;
        sum.tasks += count * MIN_OF(kind->tasks, INT32_MAX);
        sum.gpus += count * kind->gpus;
    }
    VEC_FREE(&best);
    return sum;
}

struct node_kind node_kinds_total(const struct node_kinds *kinds, const struct demand *demand)
{
    struct node_kind total = sum_of_best(kinds, by_tasks, max_nodes_of(demand));
    total.gpus = sum_of_best(kinds, by_gpus, max_nodes_of(demand)).gpus;
    return total;
}

bool node_kinds_suffice(const struct node_kinds *kinds, const struct demand *demand)
{
    struct node_kind total = node_kinds_total(kinds, demand);
    const struct resource_request *request = &demand->request;
    return total.count >= request->nodes && total.tasks >= request->tasks && total.gpus >= request->gpus;
}

/* A node of a placement, and what it is given to run. */
struct seat {
    const struct node_kind *kind;
    int64_t tasks, gpus;
};

struct seats {
    VEC_OF(struct seat);
};

/* Takes nodes in order until there are MIN_NODES and they hold the job. */
static bool choose_nodes(struct seats *seats, const struct node_kinds *kinds, const struct demand *demand,
                         int64_t min_nodes)
{
    int64_t tasks = demand->request.tasks;
    int64_t gpus = demand->request.gpus;
    int64_t max_nodes = max_nodes_of(demand);
    VEC_EACH (kind, kinds)
        for (int64_t i = 0; i < kind->count && (int64_t)seats->len < max_nodes &&
                            (kind->required || (int64_t)seats->len < min_nodes || tasks > 0 || gpus > 0);
             i++) {
            VEC_PUSH(seats, ((struct seat){kind, 1, 0}));
            tasks -= kind->tasks;
            gpus -= kind->gpus;
        }
    return tasks <= 0 && gpus <= 0 && (int64_t)seats->len >= demand->request.nodes;
}

/* Slurm fills the first nodes, and leaves a core's or a socket's worth for each of the rest. Busy nodes can
 * make the shares EVEN instead. */
static void deal_out(struct seats *seats, const struct demand *demand, bool even)
{
    const struct resource_request *request = &demand->request;
    int64_t nodes = (int64_t)seats->len;
    bool fills_nodes = !request->counts_tasks || (request->tasks_per_node && request->tasks > 1);
    int64_t tasks = fills_nodes ? nodes * demand_node_tasks(demand) : request->tasks;
    int64_t gpus = request->job_gpus;
    for (int pass = 0; pass < 3; pass++)
        VEC_EACH (seat, seats) {
            const struct node *node = seat->kind->node;
            int64_t in_core = request->threads_per_core ? request->threads_per_core : node_threads(node);
            in_core *= demand->unit == UNIT_SOCKET ? node->cores_per_socket : 1;
            int64_t fair = even ? tasks / (nodes - (seat - seats->at)) : in_core / request->cpus_per_task - 1;
            int64_t room = pass ? seat->kind->tasks - seat->tasks : 1;
            int64_t more = MIN_OF(MIN_OF(room, tasks), pass == 1 ? MAX_OF(fair, 0) : UNLIMITED);
            seat->tasks += pass ? more : 0;
            tasks -= more;
            more = pass == 1 && even ? gpus / (nodes - (seat - seats->at)) : pass == 2 ? gpus : pass == 0;
            more = MIN_OF(MIN_OF(more, gpus), seat->kind->gpus - seat->gpus);
            seat->gpus += more;
            gpus -= more;
        }
}

/* A job that shares GPUs is not given them whole, even with their node. */
static bool shares_gpus(const struct demand *demand)
{
    return demand->version >= 2302 && demand->request.gres_count &&
           str_listed("shard mps", demand->request.gres->name);
}

static struct granted add_up(const struct seats *seats, const struct demand *demand)
{
    const struct resource_request *request = &demand->request;
    struct granted sum = {.nodes = (int64_t)seats->len};
    VEC_EACH (seat, seats) {
        const struct node *node = seat->kind->node;
        struct node_share share = node_share(demand, node, seat->tasks, seat->gpus);
        sum.cpus += share.cpus;
        sum.mem_bytes += demand->tracks_memory ? share.mem_bytes : 0;
        sum.gpus += demand->unit == UNIT_NODE && !shares_gpus(demand) ? node_gpus(node, NULL) : share.gpus;
    }
    if (!demand->tracks_memory)
        sum.mem_bytes = UNKNOWN;
    struct resource_request spelt = allocation_request(request, &sum);
    sum.billing = requested_amount(&spelt, "billing", demand->site, demand->partition);
    return sum;
}

static void try_order(struct allocation *allocation, const struct node_kinds *kinds,
                      const struct demand *demand)
{
    const struct resource_request *request = &demand->request;
    /* Slurm gives a range of nodes its upper end if it can. */
    int64_t usual =
        request->top_nodes == UNLIMITED || !request->counts_nodes ? request->nodes : request->top_nodes;
    /* Nodes that are partly taken spread a job out. */
    bool spreads = request->counts_tasks && !request->tasks_per_node && demand->unit != UNIT_NODE;
    const int64_t counts[] = {usual, request->nodes, spreads ? max_nodes_of(demand) : request->nodes};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        struct seats seats = {0};
        if (choose_nodes(&seats, kinds, demand, counts[i / 2])) {
            deal_out(&seats, demand, i % 2);
            struct demand dealt = *demand;
            dealt.spans_sockets = i % 2;
            struct granted granted = add_up(&seats, &dealt);
            allocation_include(allocation, &(struct allocation){true, false, granted, granted, granted,
                                                                i ? allocation->dearest : granted});
        }
        VEC_FREE(&seats);
    }
}

void placement_explore(struct allocation *allocation, const struct node_kinds *kinds,
                       const struct demand *demand)
{
    struct node_kinds order = sorted(kinds, by_preference);
    size_t first = 0;
    while (first < order.len && order.at[first].required)
        first++;
    /* Each kind in turn leads, as when those before it are busy. */
    for (size_t turn = first; turn < MAX_OF(MIN_OF(order.len, first + MAX_LEADING_KINDS), first + 1);
         turn++) {
        try_order(allocation, &order, demand);
        if (first < order.len) {
            struct node_kind leader = order.at[first];
            VEC_REMOVE(&order, first);
            VEC_PUSH(&order, leader);
        }
    }
    VEC_FREE(&order);
    int (*const orders[])(const void *, const void *) = {by_tasks, by_gpus};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        order = sorted(kinds, orders[i]);
        try_order(allocation, &order, demand);
        VEC_FREE(&order);
    }
}
