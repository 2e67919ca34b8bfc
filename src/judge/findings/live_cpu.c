/* The live rules on how the work is spread over cores, ranks and nodes. */
#include "judge/findings/live_rules.h"

#include "judge/wording.h"
#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/units.h"

#define WORKING_CPUS 0.2 /* one busy thread on 256 cores is under any percentage, and is work */
#define WORKING_GPU_PCT 5

static double idle_below(const struct live_facts *facts, double pct)
{
    return facts->raised ? 2 * pct : pct;
}

static struct cpu_demand demand_of(const struct node_series *node)
{
    const struct recent_use *use = &node->recent;
    return (struct cpu_demand){node->name, (double)node->last.cpus, use->cpus_busy, use->cpus_waiting,
                               use->cpus_waiting_bound};
}

bool live_facts_node_is_idle(const struct live_facts *facts, const struct node_series *node)
{
    double gpu_pct = 0;
    VEC_EACH (gpu, &node->gpus)
        gpu_pct = fmax(gpu_pct, isnan(*gpu) ? 100 : *gpu);
    struct cpu_demand demand = demand_of(node);
    return gpu_pct < WORKING_GPU_PCT && demand.busy < WORKING_CPUS && starved_pct(&demand) == 0 &&
           percent_of(demand.busy, demand.cpus) < idle_below(facts, facts->config->findings_nodes_idle);
}

static size_t count_idle_nodes(const struct live_facts *facts)
{
    size_t count = 0;
    VEC_EACH (node, &facts->nodes)
        count += live_facts_node_is_idle(facts, *node);
    return count;
}

/* Whether the working processes have been as they are now for a whole window, by their own CPU time. Then
 * someone who has just opened the job need not wait for one. */
static bool has_long_been_so(const struct live_facts *facts)
{
    VEC_EACH (each, &facts->nodes) {
        const struct node_series *node = *each;
        bool idle = live_facts_node_is_idle(facts, node);
        double most = idle ? WORKING_CPUS : 1.25 * node->recent.cpus_busy + 0.5;
        if (!(node->last.lifelong_cpus < most) ||
            (!idle && (double)node->last.busiest_age_s < facts->window_s))
            return false;
    }
    return true;
}

static double window_with_idling(const struct live_facts *facts)
{
    if (live_facts_is_moving_data(facts))
        return facts->long_window_s;
    return has_long_been_so(facts) ? 0 : facts->window_s;
}

bool live_facts_is_starved(const struct live_facts *facts, struct cpu_demand *worst)
{
    *worst = (struct cpu_demand){0};
    VEC_EACH (node, &facts->nodes) {
        struct cpu_demand demand = demand_of(*node);
        if (starved_pct(&demand) > starved_pct(worst))
            *worst = demand;
    }
    return starved_pct(worst) > facts->config->findings_cpu_starved * (facts->raised ? 0.6 : 1);
}

double live_rule_cpu_starved(const struct live_facts *facts, struct finding *finding)
{
    struct cpu_demand worst;
    if (!live_facts_is_starved(facts, &worst))
        return DOES_NOT_HOLD;
    starved_explain(&worst, finding);
    return facts->window_s;
}

/* Then idle cores are a symptom, and their advice would be wrong. */
static bool is_badly_bound(const struct live_facts *facts)
{
    struct cpu_demand worst;
    return live_facts_is_starved(facts, &worst) && starved_by_binding(&worst);
}

/* A core is idle only if all its hyperthreads are: most codes gain nothing from the second. */
static size_t find_idle_cores(const struct live_facts *facts, const struct node_series *node, int *ids)
{
    const struct core_use *cores = node->last.cores.at;
    struct cpu_demand demand = demand_of(node);
    double idle_pct = starved_idle_pct(&demand, idle_below(facts, facts->config->findings_cores_idle));
    size_t count = 0;
    for (size_t first = 0, end = 0; first < node->cores.len; first = end) {
        bool idle = true;
        for (end = first; end < node->cores.len && cores[end].physical == cores[first].physical; end++)
            idle &= node->cores.at[end].recent < idle_pct;
        for (size_t i = first; idle && i < end; i++)
            ids[count++] = cores[i].id;
    }
    return count;
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

static double cpus_wanted(const struct live_facts *facts)
{
    double cpus = facts->sum.cpus_busy;
    VEC_EACH (node, &facts->nodes)
        cpus += fmax((*node)->recent.cpus_waiting, 0);
    return cpus;
}

static void advise_on_cores(const struct live_facts *facts, long long used, struct finding *finding)
{
    if (!facts->whole)
        return;
    if (facts->recorded) /* a mean does not say how many its busiest stretch needs */
        finding_say(finding, "%s", _("Start as many threads or tasks as there are CPUs, or ask for fewer."));
    else if (cpus_wanted(facts) < 1.3)
        finding_say(
            finding, "%s",
            _("One thread does the work: start more with srun or OMP_NUM_THREADS, or ask for 1 CPU."));
    else
        finding_say(finding,
                    ngettext("Give the program more threads or tasks, or ask for %lld CPU.",
                             "Give the program more threads or tasks, or ask for %lld CPUs.",
                             (unsigned long)used),
                    used);
}

double live_rule_cores_idle(const struct live_facts *facts, struct finding *finding)
{
    struct buf names = {0};
    VEC(int) ids = {0};
    long long all = 0;
    long long idle = 0;
    bool beside_work = false;
    VEC_EACH (each, &facts->nodes) {
        const struct node_series *node = *each;
        VEC_RESERVE(&ids, node->cores.len + 1);
        ids.len = find_idle_cores(facts, node, ids.at);
        all += (long long)node->cores.len;
        idle += (long long)ids.len;
        beside_work |= ids.len && ids.len < node->cores.len && !live_facts_node_is_idle(facts, node);
        if (names.len < (size_t)KIB / 16)
            VEC_SORT(&ids, by_number);
        name_parts(&names, node->name, ids.at, ids.len);
    }
    double share = facts->config->findings_cores_idle_share * (facts->raised ? 0.8 : 1);
    bool many = percent_of((double)idle, (double)all) >= share;
    bool holds = beside_work && !is_badly_bound(facts) && (many || facts->recorded);
    if (holds) {
        finding->severity = many ? finding->severity : SEVERITY_INFO;
        finding_say(finding,
                    facts->recorded ? ngettext("%lld of %lld cores was idle over the whole recording (%s).",
                                               "%lld of %lld cores were idle over the whole recording (%s).",
                                               (unsigned long)idle)
                                    : ngettext("%lld of %lld cores is idle (%s).",
                                               "%lld of %lld cores are idle (%s).", (unsigned long)idle),
                    idle, all, buf_str(&names));
        advise_on_cores(facts, (long long)fmin((double)(all - idle), ceil(1.25 * cpus_wanted(facts))),
                        finding);
        finding_set_brief(finding, ngettext("%lld core idle", "%lld cores idle", (unsigned long)idle), idle);
    }
    buf_free(&names);
    VEC_FREE(&ids);
    return holds ? window_with_idling(facts) : DOES_NOT_HOLD;
}

double live_rule_nodes_idle(const struct live_facts *facts, struct finding *finding)
{
    enum { MAX_NAMES = 60 };
    size_t idle = count_idle_nodes(facts);
    if (!idle || idle == facts->nodes.len)
        return DOES_NOT_HOLD;
    struct strings names = {0};
    struct buf folded = {0};
    bool started = false;
    VEC_EACH (node, &facts->nodes) {
        if (live_facts_node_is_idle(facts, *node)) {
            strings_add(&names, (*node)->name);
            started |= (*node)->last.process_count > 0;
        }
    }
    hostlist_fold(&names, &folded);
    if (folded.len > MAX_NAMES) {
        buf_truncate(&folded, MAX_NAMES);
        buf_puts(&folded, "...");
    }
    finding_say(finding,
                facts->recorded
                    ? ngettext("%zu of %zu nodes did nothing in the whole recording: %s.",
                               "%zu of %zu nodes did nothing in the whole recording: %s.", idle)
                    : ngettext("%zu of %zu nodes is idle (%s).", "%zu of %zu nodes are idle (%s).", idle),
                idle, facts->series->nodes.len, buf_str(&folded));
    finding_say(finding, "%s",
                facts->recorded ? _("Start the program with srun or mpirun, or ask for fewer nodes.")
                : started       ? _("The processes there get no work: spread it, or ask for fewer nodes.")
                          : _("Nothing runs there: launch with srun or mpirun, or ask for fewer nodes."));
    finding_set_brief(finding, ngettext("%zu node idle", "%zu nodes idle", idle), idle);
    strings_free(&names);
    buf_free(&folded);
    return window_with_idling(facts);
}

double live_rule_cpu_oversubscribed(const struct live_facts *facts, struct finding *finding)
{
    const struct node_series *worst = facts->nodes.at[0];
    VEC_EACH (node, &facts->nodes)
        if ((*node)->recent.running * (double)worst->last.cpus >
            worst->recent.running * (double)(*node)->last.cpus)
            worst = *node;
    double cpus = (double)worst->last.cpus;
    double most = fmax(facts->config->findings_threads_per_cpu * cpus, cpus + 2) - 0.5;
    if (!(worst->recent.running > most * (facts->raised ? 0.75 : 1)))
        return DOES_NOT_HOLD;
    finding_say(finding,
                ngettext("%.0f threads compete for %lld CPU on %s.",
                         "%.0f threads compete for %lld CPUs on %s.", (unsigned long)worst->last.cpus),
                worst->recent.running, (long long)worst->last.cpus, worst->name);
    finding_say(finding, "%s",
                _("Set OMP_NUM_THREADS, or the program's own thread count, to the CPUs per task."));
    finding_set_brief(finding, "%s", _("too many threads"));
    return facts->window_s;
}

struct spread {
    double sum, most;
    int64_t count;
    const struct node_series *where;
};

static void spread_add(struct spread *spread, const struct node_series *node, double most, double mean,
                       int64_t count)
{
    if (count <= 0 || !(mean >= 0))
        return;
    spread->sum += mean * (double)count;
    spread->count += count;
    if (!spread->where || most > spread->most) {
        spread->most = most;
        spread->where = node;
    }
}

static double spread_mean(const struct spread *spread)
{
    return spread->sum / (double)spread->count;
}

static bool is_uneven(const struct live_facts *facts, const struct spread *spread, double least_gap)
{
    double ratio = 1 + (facts->config->findings_busiest_over_mean - 1) * (facts->raised ? 0.6 : 1);
    return spread->count > 1 && spread->most > ratio * spread_mean(spread) &&
           spread->most - spread_mean(spread) > least_gap;
}

double live_rule_imbalance(const struct live_facts *facts, struct finding *finding)
{
    enum { MIN_GAP_PCT = 10 };
    struct cpu_demand worst;
    if (live_facts_is_starved(facts, &worst))
        return DOES_NOT_HOLD;
    struct spread ranks = {0};
    struct spread nodes = {0};
    struct spread memory = {0};
    VEC_EACH (each, &facts->nodes) {
        const struct node_series *node = *each;
        const struct rank_summary *summary = &node->last.ranks;
        double pct = percent_of(node->recent.cpus_busy, (double)node->last.cpus);
        spread_add(&ranks, node, node->recent.rank_most_pct, node->recent.rank_mean_pct, summary->count);
        spread_add(&memory, node, (double)summary->largest_bytes, (double)summary->mean_bytes,
                   summary->count);
        spread_add(&nodes, node, pct, pct, !live_facts_node_is_idle(facts, node));
    }
    if (ranks.where && is_uneven(facts, &ranks, MIN_GAP_PCT)) {
        finding_say(finding, _("Rank %lld on %s uses %.0f%% of a CPU, and the mean rank %.0f%%."),
                    (long long)ranks.where->last.ranks.busiest, ranks.where->name, ranks.most,
                    spread_mean(&ranks));
        finding_say(finding, "%s",
                    _("The others wait for it: divide the work more evenly, or use fewer tasks."));
    } else if (nodes.where && is_uneven(facts, &nodes, MIN_GAP_PCT)) {
        finding_say(finding, _("Node %s is %.0f%% busy, and the mean node %.0f%%."), nodes.where->name,
                    nodes.most, spread_mean(&nodes));
        finding_say(finding, "%s", _("Spread the tasks evenly, as with --ntasks-per-node."));
    } else if (memory.where && is_uneven(facts, &memory, (double)GIB)) {
        finding->severity = SEVERITY_INFO;
        finding_say(finding, _("Rank %lld on %s holds %s, and the mean rank %s."),
                    (long long)memory.where->last.ranks.largest, memory.where->name,
                    format_size((int64_t)memory.most).text, format_size((int64_t)spread_mean(&memory)).text);
        finding_say(finding, "%s",
                    _("Its node sets the memory that every node must ask for: spread the data."));
    } else {
        return DOES_NOT_HOLD;
    }
    finding_set_brief(finding, "%s", _("uneven work"));
    return live_facts_is_moving_data(facts) ? facts->long_window_s : facts->window_s;
}
