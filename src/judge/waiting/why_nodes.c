/* A job that lacks nodes: they are busy, down or reserved, or its partition has none that would do. */
#include "judge/limits/capacity.h"
#include "judge/limits/named_nodes.h"
#include "judge/limits/node_share.h"
#include "judge/limits/partition_fit.h"
#include "judge/waiting/why_parts.h"
#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"

/* Time for the user to type the command, and for the scheduler to come round. */
#define GAP_MARGIN (5 * MINUTE)

static void explain_obstacle(struct why *why, const struct partition *partition)
{
    const struct reservation *reservation = why->reservation;
    struct label start = format_time_near(reservation->start, why->now);
    struct label end = format_time_near(reservation->end, why->now);
    why->outlook = OUTLOOK_WILL_START;
    if (reservation_is_maintenance(reservation))
        why_say(why, _("Maintenance (reservation %s) takes its nodes from %s to %s."), reservation->name,
                start.text, end.text);
    else
        why_say(why, _("Reservation %s takes its nodes from %s to %s."), reservation->name, start.text,
                end.text);
    if (reservation->start <= why->now)
        return;
    why_say(why,
            _("With a time limit of %s the job would not end before then, so it waits until afterwards."),
            format_clock(why->job->limit_s).text);
    struct resource_request shorter = why->request;
    shorter.time_s = (reservation->start - why->now - GAP_MARGIN) / MINUTE * MINUTE;
    if (shorter.time_s <= 0)
        return;
    why->longest_time_s = shorter.time_s;
    struct label longest = format_clock(shorter.time_s);
    struct partition left = named_nodes_left(why->site, partition, &shorter);
    char *because =
        partition_has_room(why->site, &left, &shorter, why->now)
            ? xasprintf(
                  _("With --time=%s or less it ends before the reservation, and its nodes are free now."),
                  longest.text)
            : xasprintf(_("With --time=%s or less it could end before the reservation if it started now, but "
                          "its nodes are busy, so leave room for the wait."),
                        longest.text);
    why_suggest_time(why, "before-reservation", shorter.time_s, because);
    free(because);
    VEC_FREE(&left.members);
}

/* Returns whether a reservation stands in its way in every partition that can run it. */
static bool find_obstacle(struct why *why)
{
    const struct partition *where = NULL;
    const struct reservation *latest = NULL;
    for (size_t i = 0; i < why->open_partitions; i++) {
        const struct partition *partition = site_partition(why->site, why->partitions.at[i]);
        if (!partition)
            return false;
        struct partition left = named_nodes_left(why->site, partition, &why->request);
        const struct reservation *obstacle =
            reservation_in_the_way(why->site, &left, &why->request, why->now);
        VEC_FREE(&left.members);
        if (!obstacle)
            return false;
        if (!latest || obstacle->start > latest->start) {
            latest = obstacle;
            where = partition;
        }
    }
    why->reservation = latest;
    if (latest)
        explain_obstacle(why, where);
    return latest != NULL;
}

/* Whether the partition's limit on time is all that keeps the job out. */
static bool would_take_shorter(const struct why *why, const struct partition *partition)
{
    struct resource_request shorter = why->request;
    shorter.time_s = partition->max_time_s;
    const char *option = NULL;
    char *refusal = why_refusal(why, partition, &shorter, &option);
    bool would = !refusal && !str_listed("DOWN INACTIVE", partition->state);
    free(refusal);
    return would;
}

/* Returns whether every one of its partitions refuses it. */
static bool find_refusal(struct why *why)
{
    struct strings refusals = {0};
    int64_t longest_s = 0;
    VEC_EACH (name, &why->partitions) {
        const struct partition *partition = site_partition(why->site, *name);
        const char *option = NULL;
        char *refusal = partition ? why_refusal(why, partition, &why->request, &option) : NULL;
        if (refusal && str_eq(option, "time") && would_take_shorter(why, partition))
            longest_s = MAX_OF(longest_s, partition->max_time_s);
        if (partition && !refusal)
            refusal = partition_bars_user(why->site, partition, &why->request, why->queue_info);
        if (partition && !refusal && why->partitions.len > 1 && str_listed("DOWN INACTIVE", partition->state))
            why_say(why, _("Partition %s is closed, and starts no job."), partition->name);
        if (refusal)
            strings_add(&refusals, refusal);
        free(refusal);
    }
    bool everywhere = refusals.len && refusals.len == why->partitions.len;
    VEC_EACH (refusal, &refusals)
        why_say(why, "%s", *refusal);
    if (longest_s > 0)
        why_suggest_time(why, "fit-limit", longest_s, _("Lower its time limit to the partition's."));
    strings_free(&refusals);
    return everywhere;
}

void why_misfit(struct why *why)
{
    /* Slurm also gives these reasons while nodes are down, or for one of a job's several partitions. */
    bool refused = find_refusal(why);
    if (!refused &&
        (why->partitions.len > 1 || str_listed("PartitionNodeLimit PartitionConfig", why->reason.name)))
        why->outlook = OUTLOOK_UNKNOWN;
    if (!refused && str_listed("PartitionNodeLimit PartitionConfig", why->reason.name))
        why_nodes(why);
    if (why->outlook == OUTLOOK_NEVER && !why->suggestions.len)
        why_suggest(why, "resubmit", NO_COMMAND, "%s",
                    _("Submit it again with another request; `sjtop check` tests a script first."));
}

static bool is_out(const struct node *node)
{
    return node->use == USE_DOWN || node->use == USE_DRAINED || node->use == USE_DRAINING;
}

/* Only where nodes that are in service could then take it, and with AT_ONCE have room. */
static void suggest_any_node(struct why *why, const struct partition *partition, bool at_once)
{
    struct resource_request anywhere = why->request;
    anywhere.required_nodes = NULL;
    struct partition left = named_nodes_left(why->site, partition, &anywhere);
    int64_t usable = 0;
    VEC_EACH (node, &left.members)
        usable += !is_out(*node) && node_suits(why->site, partition, *node, &anywhere);
    if (at_once ? why_would_start(why, partition, &anywhere) : usable >= anywhere.nodes)
        why_suggest(why, "any-node", why_command(why->job, "update", "ReqNodeList="), "%s",
                    _("If it need not run on those very nodes, let Slurm choose."));
    VEC_FREE(&left.members);
}

static void name_nodes_out(struct why *why, const struct partition *partition)
{
    struct strings required = {0};
    struct strings out = {0};
    const struct node *first = NULL;
    int64_t usable = 0;
    hostlist_expand(str_or(why->request.required_nodes, ""), &required);
    VEC_EACH (name, &required) {
        const struct node *node = site_node(why->site, *name);
        first = first || !node || !is_out(node) ? first : node;
    }
    bool lacks_required = first != NULL;
    struct partition left = named_nodes_left(why->site, partition, &why->request);
    VEC_EACH (node, &left.members) {
        if (!node_suits(why->site, partition, *node, &why->request))
            continue;
        usable += !is_out(*node);
        if (is_out(*node)) {
            strings_add(&out, (*node)->name);
            first = first ? first : *node;
        }
    }
    struct buf folded = {0};
    hostlist_fold(&out, &folded);
    if (out.len && folded.len < 200)
        why_say(why, _("Out of service: %s."), folded.data);
    if (first && first->reason)
        why_say(why, _("The reason given for %s is \"%s\"."), first->name, first->reason);
    if (first && (lacks_required || (usable < why->request.nodes && why->open_partitions == 1))) {
        why->outlook = OUTLOOK_NEEDS_ACTION;
        why_say(why, "%s", _("The job cannot start until an administrator brings nodes back."));
    }
    if (lacks_required)
        suggest_any_node(why, partition, false);
    VEC_FREE(&left.members);
    buf_free(&folded);
    strings_free(&out);
    strings_free(&required);
}

void why_nodes(struct why *why)
{
    if (!find_obstacle(why) && why_partition(why))
        name_nodes_out(why, why_partition(why));
}

static void name_scarce_gres(struct why *why, const struct partition *partition)
{
    struct demand demand;
    demand_of(&demand, why->site, partition, &why->request);
    demand.now = true;
    for (size_t i = 0; i < why->request.gres_count; i++) {
        const struct gres_request *gres = &why->request.gres[i];
        int64_t most = 0;
        VEC_EACH (node, &partition->members)
            most = MAX_OF(most, node_gres_supply(&demand, *node, i));
        if (most < gres->count)
            why_say(why, _("It needs %s of %s on a node, and the most that one has free is %s."),
                    gres_amount(gres->count).text, gres->name, gres_amount(most).text);
    }
}

void why_turn(struct why *why)
{
    const struct partition *partition = why_partition(why);
    if (!partition || !partition->members.len || find_obstacle(why))
        return;
    int64_t suitable = 0;
    int64_t cpus = 0;
    int64_t gpus = 0;
    int64_t mem = 0;
    if (why->request.required_nodes)
        why_say(why, _("It asks for %s by name."), why->request.required_nodes);
    if (why->request.excluded_nodes)
        why_say(why, _("It excludes %s."), why->request.excluded_nodes);
    struct partition left = named_nodes_left(why->site, partition, &why->request);
    VEC_EACH (node, &left.members) {
        if (!node_suits(why->site, partition, *node, &why->request))
            continue;
        suitable++;
        cpus += capacity_free_cpus(why->site, partition, *node, why->request.user);
        mem += node_free_mem(*node);
        gpus += node_free_gpus(*node, str_or(why->request.gpu_type, NULL));
    }
    struct label count = format_count(suitable);
    char *free_cpus = amount_describe("cpu", cpus);
    char *free_rest =
        why->request.gpus ? amount_describe("gres/gpu", gpus) : amount_describe("mem", mem / MIB);
    if (suitable && !cpus)
        why_say(why, _("No node of partition %s that could take it has room now."), partition->name);
    else if (suitable)
        why_say(why,
                ngettext("The %s node of partition %s that could take it has %s and %s free.",
                         "The %s nodes of partition %s that could take it have %s and %s free between them.",
                         (unsigned long)suitable),
                count.text, partition->name, free_cpus, free_rest);
    free(free_cpus);
    free(free_rest);
    name_scarce_gres(why, &left);
    VEC_FREE(&left.members);
    if (why->request.required_nodes)
        suggest_any_node(why, partition, true);
}

void why_reservation(struct why *why)
{
    VEC_EACH (reservation, &why->site->reservations)
        if (str_eq(reservation->name, why->request.reservation)) {
            why->reservation = reservation;
            why_say(why, _("Reservation %s runs from %s to %s."), reservation->name,
                    format_time_near(reservation->start, why->now).text,
                    format_time_near(reservation->end, why->now).text);
        }
}
