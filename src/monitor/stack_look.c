#include "monitor/stack_look.h"

#include <stdlib.h>

#include "model/hostlist.h"
#include "monitor/live.h"
#include "source/slurm/silent_nodes.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/stacks.h"

enum { START_TIMEOUT_MS = 45000, SILENT_NODES_TIMEOUT_MS = 400, HOUR_MS = 3600000 };

static const char *const troubles[TROUBLE_COUNT] = {
    [TROUBLE_NO_TOOL] = N_("The node has no py-spy, eu-stack or gdb on your PATH."),
    [TROUBLE_FORBIDDEN] = N_("The node forbids attaching to a process."),
    [TROUBLE_TIME] = N_("The debugger ran out of time."),
    [TROUBLE_MEMORY] = N_("The job has too little memory to spare for a debugger."),
    [TROUBLE_STATE] = N_("No debugger can attach to a process that is stopped, traced or waiting for I/O."),
    [TROUBLE_FAILED] = N_("The debugger gave no stack."),
    [TROUBLE_CALL] = N_("A debugger's pause could make a waiting system call fail, and end the program."),
    [TROUBLE_CONTAINER] = N_("The node's debuggers cannot read the files of a program in a container."),
};

static int64_t attach_ms(const struct config *config)
{
    return (int64_t)(MIN_OF(MAX_OF(config->live_attach_timeout, 0.1), HOUR) * 1000);
}

char *stack_look_question(const struct config *config, const struct job *job)
{
    if (!config->site_attach)
        return NULL;
    return xasprintf(_("Attach a debugger to job %s? It pauses each process, for %s at most."), job->id,
                     format_span((attach_ms(config) + 999) / 1000).text);
}

static void write_notes(struct stack_look *look)
{
    size_t counts[TROUBLE_COUNT] = {0};
    VEC_EACH (stack, &look->all)
        counts[stack->trouble]++;
    if (look->unattached)
        strings_add(&look->notes, look->unattached);
    for (size_t i = TROUBLE_NONE + 1; i < TROUBLE_COUNT; i++)
        if (counts[i])
            strings_addf(&look->notes,
                         ngettext("%s So %zu process is grouped by what /proc shows.",
                                  "%s So %zu processes are grouped by what /proc shows.", counts[i]),
                         _(troubles[i]), counts[i]);
    struct buf list = {0};
    hostlist_fold(&look->silent_nodes, &list);
    if (list.len)
        strings_addf(&look->notes, _("There was no answer from %s, where the odd rank may be."), list.data);
    buf_free(&list);
}

/* WHY stands as the error if no node has answered. */
static void finish(struct stack_look *look, const char *why)
{
    probe_stop(look->probe);
    look->probe = NULL;
    timer_stop(&look->deadline);
    timer_stop(&look->late_nodes);
    look->done = true;
    if (!look->answered) {
        look->error = xstrdup(why);
        return;
    }
    for (size_t i = 0; i < look->names.len; i++) {
        if (!look->nodes[i].whole) {
            strings_add(&look->silent_nodes, look->names.at[i]);
            continue;
        }
        VEC_EACH (stack, &look->nodes[i].stacks)
            VEC_PUSH(&look->all, *stack);
        VEC_FREE(&look->nodes[i].stacks);
    }
    stack_groups_of(&look->groups, &look->all);
    write_notes(look);
}

static void take_line(void *context, const char *text, const struct checked_line *line)
{
    (void)text;
    struct stack_look *look = context;
    struct node_stacks *node = map_get(&look->by_name, line->name);
    if (!node || node->whole || !stacks_read(&node->stacks, line))
        return;
    node->whole = true;
    if (++look->answered == (look->awaits_only_heard ? look->heard : look->names.len))
        finish(look, "");
}

static void start_step(struct stack_look *look, const char *nodes);

/* srun passes on no input, and so no order, until all its nodes have started. */
static void give_up_on_late_nodes(void *context)
{
    struct stack_look *look = context;
    struct strings heard = {0};
    struct buf list = {0};
    for (size_t i = 0; i < look->names.len; i++) {
        if (look->nodes[i].heard)
            strings_add(&heard, look->names.at[i]);
        else
            silent_nodes_add(look->slurm, look->names.at[i]);
    }
    hostlist_fold(&heard, &list);
    char *why = silent_nodes_sentence(look->slurm);
    look->awaits_only_heard = true;
    if (look->answered == look->heard)
        finish(look, str_or(why, ""));
    else if (!look->answered && look->heard < look->names.len)
        start_step(look, list.data);
    free(why);
    buf_free(&list);
    strings_free(&heard);
}

/* A node sends a sample before it looks at its processes. */
static void take_sample(void *context, const struct sample *sample)
{
    struct stack_look *look = context;
    struct node_stacks *node = map_get(&look->by_name, sample->node);
    if (!node || node->heard)
        return;
    node->heard = true;
    bool only_silent_left = ++look->heard + look->slurm->silent_nodes.len >= look->names.len;
    for (size_t i = 0; only_silent_left && i < look->names.len; i++)
        only_silent_left = look->nodes[i].heard || silent_nodes_include(look->slurm, look->names.at[i]);
    timer_start(&look->late_nodes,
                only_silent_left ? SILENT_NODES_TIMEOUT_MS
                                 : node_timeout_ms(look->slurm, (int64_t)look->names.len),
                give_up_on_late_nodes, look);
}

static void probe_ended(void *context, enum probe_end end, const char *why)
{
    (void)end;
    struct stack_look *look = context;
    look->probe = NULL;
    finish(look, why);
}

static void give_up(void *context)
{
    finish(context, _("The probe's step does not answer."));
}

static void charge(void *context, int cost)
{
    const struct stack_look *look = context;
    if (look->on_cost)
        look->on_cost(look->context, cost);
}

static void start_step(struct stack_look *look, const char *nodes)
{
    probe_stop(look->probe);
    /* On an old Slurm the step holds up the job's next one, but only for this one look. */
    look->probe = probe_start(look->slurm, look->config,
                              &(struct probe_spec){.job = look->job,
                                                   .nodes = nodes,
                                                   .despite_old_slurm = true,
                                                   .despite_silence = true,
                                                   .may_use_reserve = true,
                                                   .order = look->order,
                                                   .on_sample = take_sample,
                                                   .on_line = take_line,
                                                   .on_end = probe_ended,
                                                   .on_step = charge,
                                                   .context = look});
    timer_start(&look->deadline, START_TIMEOUT_MS + (ORDER_ATTACH_ROUNDS + 1) * look->order.attach_ms,
                give_up, look);
}

void stack_look_start(struct stack_look *look, struct slurm *slurm, const struct config *config,
                      const struct job *job, bool agreed)
{
    if (live_is_short_of_memory(job, config)) {
        finish(look, _("The job is almost out of memory, and the probe would count against its limit."));
        return;
    }
    hostlist_expand(str_or(job->nodes, ""), &look->names);
    look->nodes = xcalloc(look->names.len + 1, sizeof *look->nodes);
    for (size_t i = 0; i < look->names.len; i++)
        map_put(&look->by_name, look->names.at[i], &look->nodes[i]);
    if (!config->site_attach)
        look->unattached = _("This site has switched debuggers off, so the groups are by what /proc shows.");
    else if (!agreed)
        look->unattached = _("No debugger was attached, so the groups are by what /proc shows.");
    look->order =
        (struct probe_order){.interval_ms = HOUR_MS,
                             .stacks = 1,
                             .attach_ms = look->unattached ? 0 : attach_ms(config),
                             .mem_limit_bytes = MAX_OF(job->mem_alloc_bytes, 0) / MAX_OF(job->node_count, 1)};
    look->slurm = slurm;
    look->config = config;
    look->job = job_copy(job);
    /* A process that is stuck on a filesystem can keep its node from giving figures, and still be looked at.
     */
    if (job->node_count == 1 && silent_nodes_include(slurm, job->nodes))
        timer_start(&look->late_nodes, 2 * SILENT_NODES_TIMEOUT_MS, give_up_on_late_nodes, look);
    start_step(look, NULL);
}

void stack_look_clear(struct stack_look *look)
{
    probe_stop(look->probe);
    timer_stop(&look->deadline);
    timer_stop(&look->late_nodes);
    stack_groups_free(&look->groups);
    stacks_free(&look->all);
    for (size_t i = 0; i < look->names.len; i++)
        stacks_free(&look->nodes[i].stacks);
    free(look->nodes);
    map_free(&look->by_name);
    strings_free(&look->names);
    strings_free(&look->notes);
    strings_free(&look->silent_nodes);
    job_free(look->job);
    free(look->error);
    *look = (struct stack_look){0};
}
