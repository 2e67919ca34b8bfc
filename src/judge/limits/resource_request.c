#include "judge/limits/resource_request.h"

#include "judge/limits/named_nodes.h"
#include "model/tres.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

static int64_t count_of(const struct directives *directives, const char *name)
{
    return sbatch_count(directives_value(directives, name));
}

static int64_t gpus_of(struct resource_request *request, const struct directives *directives,
                       const char *name)
{
    char type[sizeof request->gpu_type];
    int64_t count = sbatch_gpus(directives_value(directives, name), str_listed("gres tres-per-task", name),
                                type, sizeof type);
    if (count > 0 && *type)
        str_copy(request->gpu_type, sizeof request->gpu_type, type);
    return MAX_OF(count, 0);
}

/* The least that each of its nodes has. */
static int64_t gpus_on_a_node(const struct resource_request *request)
{
    return MAX_OF(request->node_gpus, request->gpus > 0);
}

/* From "gpu:2,scratch:50G", or a job's "gres/scratch:50G". */
static void read_other_gres(struct resource_request *request, const char *list)
{
    struct strings items = {0};
    strings_split(&items, str_or(list, ""), ",");
    VEC_EACH (item, &items) {
        char *rest = *item + (str_starts(*item, "gres/") || str_starts(*item, "gres:") ? 5 : 0);
        const char *name = strsep(&rest, ":=");
        const char *type = rest && parse_size(rest, 1) < 0 ? strsep(&rest, ":=") : "";
        int64_t count = rest ? parse_size(rest, 1) : 1;
        if (count <= 0 || str_listed_caseless("gpu none help", name) || strchr(name, '$') ||
            request->gres_count == MAX_OTHER_GRES)
            continue;
        struct gres_request *gres = &request->gres[request->gres_count++];
        str_copy(gres->name, sizeof gres->name, name);
        str_copy(gres->type, sizeof gres->type, type);
        gres->count = count;
    }
    strings_free(&items);
}

static void read_threads(struct resource_request *request, const struct directives *directives)
{
    const char *hint = directives_value(directives, "hint");
    request->tasks_per_core = MAX_OF(count_of(directives, "ntasks-per-core"), 0);
    request->threads_per_core = MAX_OF(count_of(directives, "threads-per-core"), 0);
    if (!request->tasks_per_core && !request->threads_per_core &&
        (str_listed(hint, "nomultithread") || str_listed(hint, "compute_bound") ||
         str_listed(hint, "memory_bound")))
        request->threads_per_core = 1;
}

static void read_layout(struct resource_request *request, const struct directives *directives)
{
    const char *range = directives_value(directives, "nodes");
    int64_t nodes = sbatch_least_nodes(range);
    int64_t tasks = count_of(directives, "ntasks");
    int64_t per_node = count_of(directives, "ntasks-per-node");
    request->max_nodes = nodes > 0 && !strpbrk(range, "-,") ? nodes : UNLIMITED;
    request->top_nodes = request->max_nodes;
    if (nodes > 0 && sbatch_count(strchr(range, '-') ? strchr(range, '-') + 1 : NULL) > 0)
        request->top_nodes = sbatch_count(strchr(range, '-') + 1);
    request->counts_nodes = nodes > 0;
    request->counts_tasks = tasks > 0;
    request->tasks_per_node = MAX_OF(per_node, 0);
    struct strings named = {0};
    if (nodes <= 0 && named_nodes_read(request->required_nodes, &named))
        nodes = (int64_t)named.len;
    strings_free(&named);
    if (nodes <= 0)
        nodes = tasks > 0 && per_node > 0 ? (tasks + per_node - 1) / per_node : 1;
    request->tasks = tasks > 0 ? tasks : capped_product(nodes, MAX_OF(per_node, 1));
    request->nodes = MIN_OF(nodes, request->tasks); /* sbatch drops the nodes that would have no task */

    int64_t in_gres = gpus_of(request, directives, "gres");
    int64_t on_node = gpus_of(request, directives, "gpus-per-node");
    int64_t for_task = gpus_of(request, directives, "gpus-per-task");
    int64_t in_tres = gpus_of(request, directives, "tres-per-task");
    for_task = MAX_OF(for_task, in_tres);
    int64_t in_all = gpus_of(request, directives, "gpus");
    on_node = MAX_OF(in_gres, on_node);
    if (tasks <= 0 && per_node <= 0 && for_task && in_all)
        request->tasks = MAX_OF(in_all / for_task, 1);
    request->node_gpus = MAX_OF(on_node, for_task);
    request->task_gpus = for_task;
    request->job_gpus = in_all;
    request->gpus = MAX_OF(
        in_all, MAX_OF(capped_product(on_node, request->nodes), capped_product(for_task, request->tasks)));
    if (tasks <= 0 && request->gpus && count_of(directives, "ntasks-per-gpu") > 0)
        request->tasks = capped_product(request->gpus, count_of(directives, "ntasks-per-gpu"));

    request->counts_tasks |= request->tasks > request->nodes && !request->tasks_per_node;
    request->cpus_per_task = count_of(directives, "cpus-per-task");
    if (request->cpus_per_task <= 0)
        request->cpus_per_task = sbatch_tres_cpus(directives_value(directives, "tres-per-task"));
    int64_t each = MAX_OF(request->cpus_per_task, 1);
    bool overcommit = directives_find(directives, "overcommit") != NULL;
    request->node_cpus = capped_product(each, tasks <= 0 && !overcommit ? MAX_OF(per_node, 1) : 1);
    request->cpus = capped_product(each, overcommit ? request->nodes : request->tasks);
    int64_t for_gpu = count_of(directives, "cpus-per-gpu");
    int64_t least = count_of(directives, "mincpus");
    request->overcommit = overcommit;
    request->cpus_per_gpu = MAX_OF(for_gpu, 0);
    request->least_cpus = MAX_OF(least, each);
    request->cpus = MAX_OF(
        request->cpus, MAX_OF(capped_product(request->gpus, for_gpu), capped_product(request->nodes, least)));
    request->node_cpus =
        MAX_OF(request->node_cpus, MAX_OF(capped_product(gpus_on_a_node(request), for_gpu), least));
}

static void read_memory(struct resource_request *request, const struct directives *directives)
{
    struct mem_rule rule = {sbatch_bytes(directives_value(directives, "mem-per-cpu")),
                            sbatch_bytes(directives_value(directives, "mem"))};
    request->mem = rule;
    request->mem_per_gpu = MAX_OF(sbatch_bytes(directives_value(directives, "mem-per-gpu")), 0);
    if (request->mem_per_gpu)
        request->mem_bytes = capped_product(request->mem_per_gpu, request->gpus);
    else if (rule.per_node_bytes > 0)
        request->mem_bytes = capped_product(rule.per_node_bytes, request->nodes);
    else
        request->mem_bytes =
            rule.per_cpu_bytes > 0 ? capped_product(rule.per_cpu_bytes, request->cpus) : UNKNOWN;
}

void resource_request_of_script(struct resource_request *request, const struct directives *directives,
                                const struct site *site)
{
    const struct directive *exclusive = directives_find(directives, "exclusive");
    const struct partition *usual = site_partition(site, NULL);
    int64_t last = 0;
    int64_t array_tasks = sbatch_array_size(directives_value(directives, "array"), &last);
    *request = (struct resource_request){
        .account = directives_value(directives, "account"),
        .qos = directives_value(directives, "qos"),
        .features = directives_value(directives, "constraint"),
        .reservation = directives_value(directives, "reservation"),
        .required_nodes = directives_value(directives, "nodelist"),
        .excluded_nodes = directives_value(directives, "exclude"),
        .time_s = sbatch_seconds(directives_value(directives, "time")),
        .array_tasks = MAX_OF(array_tasks, 0),
        .components = directives->components,
        .exclusive = exclusive && !exclusive->value,
    };
    str_copy(request->partitions, sizeof request->partitions,
             str_or(directives_value(directives, "partition"), usual ? usual->name : ""));
    read_layout(request, directives);
    read_threads(request, directives);
    read_memory(request, directives);
    read_other_gres(request, directives_value(directives, "gres"));
}

void resource_request_of_job(struct resource_request *request, const struct job *job)
{
    static const struct job_detail nothing;
    const struct job_detail *detail = job->detail ? job->detail : &nothing;
    *request = (struct resource_request){
        .user = job->user,
        .account = job->account,
        .qos = job->qos,
        .features = detail->features,
        .reservation = detail->reservation,
        .required_nodes = detail->required_nodes,
        .tres = job->tres,
        .nodes = MAX_OF(job->node_count, 1),
        .max_nodes = UNLIMITED,
        .tasks = job->tasks,
        .cpus_per_task = parse_count(detail->cpus_per_task),
        .cpus = MAX_OF(job->cpus, 1),
        .gpus = MAX_OF(job->gpus, 0),
        .node_cpus = MAX_OF(parse_count(detail->min_cpus_per_node), 1),
        .mem = {UNKNOWN, UNKNOWN},
        .mem_bytes = job->mem_alloc_bytes,
        .time_s = job->limit_s,
        .components = 1,
        .exclusive =
            detail->exclusive ? str_eq(detail->exclusive, "NODE") : str_eq(detail->oversubscribe, "NO"),
    };
    str_copy(request->partitions, sizeof request->partitions, job->partition);
    int64_t on_node = sbatch_gpus(detail->tres_per_node, true, request->gpu_type, sizeof request->gpu_type);
    request->node_gpus = MAX_OF(on_node, 0);
    if (on_node <= 0)
        on_node = sbatch_gpus(detail->tres_per_job, true, request->gpu_type, sizeof request->gpu_type);
    if (!request->gpus) /* the site does not track GPUs */
        request->gpus = MAX_OF(capped_product(request->node_gpus, request->nodes), on_node);
    read_other_gres(request, detail->tres_per_node);
    request->top_nodes = UNLIMITED;
    request->least_cpus = request->node_cpus;
    request->job_gpus = request->gpus;
    /* The CPUs are sure, and the count of tasks is not: it may be missing, or overcommitted. */
    request->tasks = MAX_OF(request->cpus / MAX_OF(request->cpus_per_task, 1), request->nodes);
    request->counts_tasks = job->tasks > 0 && !request->gpus;
    /* Slurm does not say whether the least memory is a node's or a CPU's; the total does. */
    int64_t least = parse_size(detail->min_memory, MIB);
    if (least > 0 && capped_product(least, request->nodes) == job->mem_alloc_bytes)
        request->mem.per_node_bytes = least;
    else if (job->mem_alloc_bytes > 0)
        request->mem.per_cpu_bytes = job->mem_alloc_bytes / request->cpus;
}

static bool is_size(const char *tres)
{
    return str_eq(tres, "mem") || str_starts(tres, "bb/");
}

int64_t requested_amount_in(const char *list, const char *tres)
{
    int64_t unit = is_size(tres) ? MIB : 1;
    int64_t amount = tres_size(list, tres, unit);
    return MAX_OF(amount, 0) / unit;
}

static int64_t plain_amount(const struct resource_request *request, const char *tres)
{
    if (str_eq(tres, "cpu"))
        return request->cpus;
    if (str_eq(tres, "mem"))
        return MAX_OF(request->mem_bytes, 0) / MIB;
    if (str_eq(tres, "node"))
        return request->nodes;
    bool of_type = str_starts(tres, "gres/gpu:") && str_eq_caseless(tres + 9, request->gpu_type);
    bool is_gpus = of_type || str_eq(tres, "gres/gpu");
    if (request->tres && !(is_gpus && request->is_granted))
        return requested_amount_in(request->tres, tres);
    for (size_t i = 0; i < request->gres_count; i++)
        if (str_starts(tres, "gres/") && str_eq_caseless(tres + 5, request->gres[i].name))
            return capped_product(request->gres[i].count, request->nodes);
    return is_gpus ? request->gpus : 0;
}

/* A weight is for each MiB of a size, or for each one of a count, unless it names a unit: Mem=0.25g. */
static double weight_of(const struct tres_item *item)
{
    static const char units[] = "KMGTP";
    char *unit = NULL;
    double weight = strtod(item->value, &unit);
    const char *found = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    int steps = found ? (int)(found - units) + 1 - (is_size(item->name) ? 2 : 0) : 0;
    return ldexp(weight, -10 * MAX_OF(steps, 0)); /* Slurm ignores a unit below the resource's own */
}

double resource_request_billing(const struct resource_request *request, const struct site *site,
                                const struct partition *partition)
{
    const char *weights = partition ? partition->billing_weights : NULL;
    if (!weights)
        return (double)request->cpus;
    /* MAX_TRES bills only the dearest of a node's resources. MAX_TRES_GRES adds GRES on top of that. */
    bool by_largest = site_setting_has(site, "PriorityFlags", "MAX_TRES");
    bool adds_gres = site_setting_has(site, "PriorityFlags", "MAX_TRES_GRES");
    double sum = 0;
    double largest = 0;
    for (struct tres_item item; tres_next(&weights, &item);) {
        for (char *at = item.name; *at; at++)
            *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | ' ' : *at); /* whatever the locale */
        double cost = weight_of(&item) * (double)plain_amount(request, item.name);
        if (by_largest &&
            (str_listed("cpu mem node", item.name) || (str_starts(item.name, "gres/") && !adds_gres)))
            largest = fmax(largest, cost);
        else
            sum += cost;
    }
    return sum + largest;
}

int64_t requested_amount(const struct resource_request *request, const char *tres, const struct site *site,
                         const struct partition *partition)
{
    if (request->tres && !request->is_granted)
        return requested_amount_in(request->tres, tres);
    if (!str_eq(tres, "billing"))
        return plain_amount(request, tres);
    double billing = resource_request_billing(request, site, partition);
    return billing >= 0 && billing < INT32_MAX ? (int64_t)billing : INT32_MAX;
}

struct label gres_amount(int64_t count)
{
    return count >= MIB ? format_size_short(count) : format_count(count);
}

char *amount_describe(const char *tres, int64_t amount)
{
    unsigned long many = (unsigned long)amount;
    struct label count = format_count(amount);
    if (str_eq(tres, "cpu"))
        return xasprintf(ngettext("%s CPU", "%s CPUs", many), count.text);
    if (str_eq(tres, "node"))
        return xasprintf(ngettext("%s node", "%s nodes", many), count.text);
    if (str_eq(tres, "mem"))
        return xasprintf(_("%s of memory"), format_size(capped_product(amount, MIB)).text);
    if (str_eq(tres, "gres/gpu"))
        return xasprintf(ngettext("%s GPU", "%s GPUs", many), count.text);
    if (str_starts(tres, "gres/gpu:"))
        return xasprintf(ngettext("%s %s GPU", "%s %s GPUs", many), count.text, tres + 9);
    if (str_eq(tres, "billing"))
        return xasprintf(ngettext("%s billing unit", "%s billing units", many), count.text);
    return xasprintf("%s %s", count.text, tres);
}

static void add_amount(struct buf *text, const char *tres, int64_t amount)
{
    if (amount <= 0)
        return;
    char *words = amount_describe(tres, amount);
    buf_join(text, ", ", words);
    free(words);
}

char *resource_request_describe(const struct resource_request *request)
{
    struct buf text = {0};
    char *gpu = xasprintf("gres/gpu%s%s", *request->gpu_type ? ":" : "", request->gpu_type);
    add_amount(&text, "node", request->nodes);
    add_amount(&text, "cpu", request->cpus);
    add_amount(&text, "mem", request->mem_bytes / MIB);
    add_amount(&text, gpu, request->gpus);
    free(gpu);
    for (size_t i = 0; i < request->gres_count; i++)
        buf_printf(&text, ", %s:%s", request->gres[i].name, gres_amount(request->gres[i].count).text);
    return buf_take(&text);
}
