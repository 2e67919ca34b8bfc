#include "judge/sizing/sizing.h"

#include "judge/sizing/size_limits.h"
#include "util/str.h"

/* Advice in the making. CPUs are settled first, since memory and time depend on them. */
struct plan {
    const struct trial *trial;
    const struct job *job;
    const struct config *config;
    const struct need *need;
    const struct request *request;
    struct ceiling ceiling;
    struct sizing *out;
    bool may_shrink;
    int32_t nodes;                /* as it ran, and 1 if that is unknown */
    int32_t tasks, cpus_per_task; /* after; 0 while the CPUs stay as they are */
};

static bool ignores(const struct plan *plan, const char *code)
{
    return *plan->config->findings_ignore && str_listed(plan->config->findings_ignore, code);
}

static int64_t divide_up(int64_t amount, int64_t parts)
{
    return amount / parts + (amount % parts != 0);
}

static bool knows_memory(const struct plan *plan)
{
    return plan->need->node_bytes > 0 && !plan->need->mem_doubted;
}

/* What the fullest of NODES nodes needs, with its margin. */
static int64_t node_memory_for(const struct plan *plan, int32_t nodes)
{
    const struct need *need = plan->need;
    int64_t bytes = nodes < plan->nodes ? need->mem_bytes : MAX_OF(need->node_bytes, need->mem_bytes / nodes);
    return sizing_memory_for(plan->config, (double)MAX_OF(bytes, need->oom_node_bytes));
}

static int32_t asked_tasks(const struct plan *plan)
{
    const struct request *request = plan->request;
    return request->tasks
               ? request->tasks
               : (int32_t)MIN_OF((int64_t)MAX_OF(request->tasks_per_node, 1) * plan->nodes, INT32_MAX);
}

/* Threads that each had a core to themselves would run slower two to a core. */
static int32_t cpus_for(const struct plan *plan, double cores)
{
    const struct context *context = &plan->trial->context;
    int32_t cpus = sizing_cpus_for(cores);
    bool counts_threads = context->asked_cpus == plan->job->cpus && cpus > 1 && cpus < INT16_MAX;
    return counts_threads ? cpus * context->threads_per_core : cpus;
}

/* Sets the plan's tasks and CPUs and the nodes that they go on, or gives false where that cannot be told. */
static bool choose_cpus(struct plan *plan)
{
    const struct need *need = plan->need;
    const struct request *request = plan->request;
    int32_t asked = plan->trial->context.asked_cpus;
    bool serial = need->cores <= 1.1 && plan->trial->verdicts[RULE_cpu_serial];
    if (need->cpu_doubted || need->side_by_side || !(need->cores > 0) || request->places_cpus ||
        (request->starts_remote && plan->nodes > 1))
        return false;
    if (need->tasks > 1 && !serial) {
        plan->tasks = need->tasks;
        plan->cpus_per_task =
            MIN_OF(cpus_for(plan, fmax(need->task_cores, need->cores / need->tasks)), asked / need->tasks);
        return plan->cpus_per_task > 0 && (int64_t)plan->tasks * plan->cpus_per_task < asked;
    }
    /* A full first node may have been one of many, the others reached through ssh. */
    if (plan->nodes > 1 && !serial && !request->known && need->cores > 0.65 * asked / plan->nodes)
        return false;
    int32_t cpus = serial ? 1 : cpus_for(plan, need->cores);
    bool starts_ranks =
        need->tasks < 1 && request->known && request->cpus_per_task <= 1 && asked_tasks(plan) > 1;
    if (cpus > 1 && need->tasks < 1 && request->cpus_per_task > 1 && asked_tasks(plan) > plan->nodes)
        return false; /* ranks with threads that Slurm did not start */
    plan->tasks = starts_ranks ? cpus : 1;
    plan->cpus_per_task = starts_ranks ? 1 : cpus;
    if (plan->nodes > 1 && cpus > asked / plan->nodes) {
        plan->tasks = starts_ranks ? asked / plan->nodes : 1;
        plan->cpus_per_task = starts_ranks ? 1 : asked / plan->nodes;
    }
    plan->out->after.nodes = 1;
    return plan->ceiling.min_nodes <= 1 && plan->tasks > 0 && plan->cpus_per_task > 0;
}

static bool commands_need_more(const struct plan *plan)
{
    const struct request *request = plan->request;
    int64_t cpus = (int64_t)plan->tasks * plan->cpus_per_task;
    /* A step that gives no count of tasks takes the job's. */
    int64_t step_cpus =
        (int64_t)request->fixed_cpus * (request->fixed_tasks ? request->fixed_tasks : plan->tasks);
    return request->fixed_tasks > plan->tasks || step_cpus > cpus ||
           request->fixed_nodes > plan->out->after.nodes || (request->fixed_threads > cpus && cpus > 1);
}

/* Raises the plan to the site's minimum, and gives false where that leaves nothing to cut. */
static bool keep_least_cpus(struct plan *plan)
{
    int64_t each = divide_up(plan->ceiling.min_cpus, plan->tasks);
    if (each <= plan->cpus_per_task)
        return true;
    plan->out->notes |= NOTE_BIT(SITE_MINIMUM);
    int32_t asked = plan->trial->context.asked_cpus;
    /* What was spread over several nodes may not fit on fewer. */
    int64_t room = (int64_t)asked * plan->out->after.nodes / plan->nodes;
    plan->cpus_per_task = (int32_t)MIN_OF(each, asked);
    return (int64_t)plan->tasks * plan->cpus_per_task <= MIN_OF(room, asked - 1);
}

static void plan_cpus(struct plan *plan)
{
    const struct trial *trial = plan->trial;
    const struct job *job = plan->job;
    struct sizing *out = plan->out;
    int32_t asked = trial->context.asked_cpus;
    if (trial->verdicts[RULE_gpu_low] && trial->figures.basis == BASIS_FINAL && plan->need->tasks <= 1 &&
        plan->nodes == 1 && efficiency_cores(job, &trial->figures) >= 0.9 * asked &&
        !plan->request->places_cpus && !trial->context.whole_nodes && asked < INT16_MAX &&
        asked < plan->ceiling.node_cpus) {
        /* Ranks, and with --gpus-per-task the GPUs, go by the count of tasks. */
        plan->tasks = plan->request->known ? MIN_OF(asked_tasks(plan), MAX_OF(asked, 1)) : 1;
        plan->cpus_per_task = (int32_t)MIN_OF(2 * (int64_t)asked, plan->ceiling.node_cpus) / plan->tasks;
        return;
    }
    bool low = percent_of(plan->need->cores, asked) < plan->config->findings_cpu_low &&
               !trial->verdicts[RULE_hyperthreads];
    bool pays = job->gpus <= 0 && !trial->context.whole_nodes && asked > 1;
    if (!plan->may_shrink || !low || !pays || ignores(plan, "cpu-low"))
        return;
    /* Memory may come with the CPUs, so they stay unless it is known what to keep. */
    bool keeps_memory =
        plan->request->mem_form == MEM_PER_NODE || job->mem_alloc_bytes > 0 || knows_memory(plan);
    bool chosen = keeps_memory && choose_cpus(plan) && (int64_t)plan->tasks * plan->cpus_per_task < asked;
    if (chosen && !commands_need_more(plan)) {
        if (keep_least_cpus(plan))
            return;
    } else {
        out->notes |= chosen ? NOTE_BIT(FIXED_CPUS) : NOTE_BIT(CPUS_UNCLEAR);
    }
    plan->tasks = plan->cpus_per_task = 0;
    out->after.nodes = plan->nodes;
}

static bool memory_is_low(const struct plan *plan)
{
    int64_t given = plan->job->mem_alloc_bytes;
    return plan->may_shrink && knows_memory(plan) && !plan->trial->context.mem_came_with_cpus &&
           !ignores(plan, "mem-low") &&
           percent_of((double)plan->need->mem_bytes, (double)given) < plan->config->findings_mem_low &&
           given - plan->need->mem_bytes > plan->config->findings_mem_low_spare;
}

/* The memory for each node, or 0 where no change is called for. */
static int64_t choose_memory(struct plan *plan)
{
    const struct need *need = plan->need;
    int32_t nodes = plan->out->after.nodes;
    int64_t had = plan->job->mem_alloc_bytes / plan->nodes;
    int64_t enough = node_memory_for(plan, nodes);
    if (need->out_of_memory) {
        bool unclear = had <= 0 && need->node_bytes <= 0;
        plan->out->notes |= unclear ? NOTE_BIT(MEM_UNCLEAR) : NOTE_BIT(GUESS);
        int64_t doubled = sizing_round_memory(2 * (double)(had > 0 ? had : need->node_bytes));
        return unclear ? 0 : MAX_OF(doubled, enough);
    }
    if (need->near_mem_limit && enough > had)
        return enough;
    if (memory_is_low(plan) && enough < had && !plan->request->fixes_memory)
        return enough;
    if (memory_is_low(plan) && plan->request->fixes_memory)
        plan->out->notes |= NOTE_BIT(FIXED_MEM);
    if (!plan->tasks ||
        (plan->request->mem_form == MEM_PER_NODE && (nodes == plan->nodes || need->tasks <= 1)) ||
        plan->request->mem_form == MEM_PER_GPU)
        return 0;
    /* The CPUs change, and may take their memory with them. */
    int64_t all = nodes < plan->nodes && need->tasks > 1 ? plan->job->mem_alloc_bytes : had;
    if (!knows_memory(plan) || plan->request->fixes_memory)
        return MAX_OF(all, 0);
    bool follows_cpus = plan->request->mem_form != MEM_UNKNOWN && plan->request->mem_form != MEM_PER_NODE;
    if (follows_cpus &&
        plan->job->mem_alloc_bytes / plan->job->cpus * plan->tasks * plan->cpus_per_task / nodes >= enough)
        return 0;
    return all > 0 ? MIN_OF(enough, all) : enough;
}

static int32_t cpus_after(const struct plan *plan)
{
    return plan->tasks ? plan->tasks * plan->cpus_per_task : plan->job->cpus;
}

/* Under MaxMemPerCPU, Slurm adds CPUs until the memory fits, or refuses the job. */
static void keep_cpus_for(struct plan *plan, int64_t node_bytes)
{
    int32_t nodes = plan->out->after.nodes;
    if (plan->ceiling.cpu_bytes == UNLIMITED || cpus_after(plan) <= 0 || node_bytes <= 0)
        return;
    int64_t least =
        MIN_OF(divide_up(node_bytes, plan->ceiling.cpu_bytes), MIN_OF(plan->ceiling.node_cpus, INT16_MAX)) *
        nodes;
    if (least <= cpus_after(plan) || least > INT32_MAX / 2)
        return;
    if (!plan->tasks)
        plan->tasks = plan->request->known ? asked_tasks(plan) : MAX_OF(plan->need->tasks, nodes);
    plan->cpus_per_task = (int32_t)divide_up(least, plan->tasks);
    plan->out->notes |= NOTE_BIT(CPUS_FOR_MEM);
}

static void set_memory(struct plan *plan, int64_t node_bytes)
{
    const struct job *job = plan->job;
    struct sizing *out = plan->out;
    int32_t nodes = out->after.nodes;
    int32_t cpus = cpus_after(plan);
    enum mem_form form = plan->request->mem_form;
    if (form == MEM_PER_CPU && cpus > 0) {
        int64_t node_cpus = MAX_OF(cpus / nodes, 1);
        double each = (double)node_bytes / (double)node_cpus;
        /* Next time the largest task may have a node to itself. */
        if (plan->need->tasks > 1 && !plan->request->nodes &&
            (plan->tasks ? plan->tasks : plan->need->tasks) > 1) {
            double alone = (double)sizing_memory_for(plan->config, (double)plan->need->task_bytes) *
                           plan->need->tasks / cpus;
            each = fmax(each, fmin(alone, (double)job->mem_alloc_bytes / job->cpus));
        }
        int64_t most = MIN_OF(plan->ceiling.cpu_bytes, plan->ceiling.node_bytes / node_cpus / MIB * MIB);
        int64_t value = MIN_OF(sizing_round_memory(each), most);
        out->values[SIZED_MEM_PER_CPU] = value == job->mem_alloc_bytes / MAX_OF(job->cpus, 1) ? 0 : value;
        out->after.mem_bytes = value < INT64_MAX / cpus ? value * cpus : UNKNOWN;
    } else if (form == MEM_PER_GPU && job->gpus > 0) {
        int64_t most = plan->ceiling.node_bytes / divide_up(job->gpus, nodes) / MIB * MIB;
        int64_t value = MIN_OF(sizing_round_memory((double)node_bytes * nodes / job->gpus), most);
        out->values[SIZED_MEM_PER_GPU] = value == job->mem_alloc_bytes / job->gpus ? 0 : value;
        out->after.mem_bytes = node_bytes < INT64_MAX / nodes ? node_bytes * nodes : UNKNOWN;
    } else {
        bool same = !plan->tasks && node_bytes == job->mem_alloc_bytes / plan->nodes;
        out->values[SIZED_MEM] = same ? 0 : node_bytes;
        out->after.mem_bytes = node_bytes < INT64_MAX / nodes ? node_bytes * nodes : UNKNOWN;
        out->notes |= form == MEM_UNKNOWN && !same ? NOTE_BIT(REPLACES_MEM) : 0;
    }
}

/* What the whole job gets if its options for memory stay as they are. */
static int64_t memory_untouched(const struct plan *plan)
{
    const struct job *job = plan->job;
    if (!plan->tasks || job->mem_alloc_bytes <= 0 || plan->request->mem_form == MEM_PER_GPU)
        return job->mem_alloc_bytes;
    return plan->request->mem_form == MEM_PER_NODE
               ? job->mem_alloc_bytes / plan->nodes * plan->out->after.nodes
               : job->mem_alloc_bytes / job->cpus * cpus_after(plan);
}

static void plan_memory(struct plan *plan)
{
    const struct job *job = plan->job;
    int64_t bytes = choose_memory(plan);
    int64_t had = job->mem_alloc_bytes / plan->nodes;
    int32_t nodes = plan->out->after.nodes;
    int64_t least = divide_up(MIN_OF(plan->ceiling.min_bytes, job->mem_alloc_bytes) / MIB, nodes) * MIB;
    if (least > 0 && (bytes ? bytes : memory_untouched(plan) / nodes) < least) {
        bytes = least;
        plan->out->notes |= NOTE_BIT(SITE_MINIMUM);
    }
    /* What it was given once is allowed, whatever the limits seem to be. */
    int64_t most = MAX_OF(plan->ceiling.node_bytes, had);
    if (plan->ceiling.cpu_bytes != UNLIMITED && plan->ceiling.node_cpus != UNLIMITED)
        most = MIN_OF(most, MAX_OF(plan->ceiling.cpu_bytes * plan->ceiling.node_cpus, had));
    if (bytes > most) {
        bytes = most;
        plan->out->notes = (plan->out->notes & ~NOTE_BIT(GUESS)) | NOTE_BIT(MEM_CAPPED);
    }
    if (plan->need->out_of_memory && plan->request->fixes_memory)
        plan->out->notes |= NOTE_BIT(FIXED_MEM);
    keep_cpus_for(plan, bytes || plan->request->mem_form != MEM_PER_NODE ? bytes : had);
    if (bytes)
        set_memory(plan, bytes);
    else
        plan->out->after.mem_bytes = memory_untouched(plan);
}

static void plan_time(struct plan *plan)
{
    const struct job *job = plan->job;
    const struct need *need = plan->need;
    struct sizing *out = plan->out;
    int32_t cpus = cpus_after(plan);
    double seconds = (double)MAX_OF(need->elapsed_s, need->timeout_s);
    /* Unless it shows a steady number of threads, all of its work may have come in bursts on every CPU. */
    bool steady = cpus > 0 && need->cores > 0.85 * cpus && cpus <= 4;
    bool slower = plan->tasks && cpus < job->cpus && !steady && need->cores > 0.5;
    if (slower) {
        seconds += need->cpu_s * (1.0 / cpus - 1.0 / job->cpus);
        out->notes |= NOTE_BIT(BURSTS);
    }
    int64_t for_work = sizing_time_for(plan->config, seconds);
    int64_t enough = MAX_OF(for_work + divide_up(plan->request->warning_s, MINUTE) * MINUTE,
                            MIN_OF(plan->request->least_time_s, job->limit_s));
    bool low = percent_of((double)need->elapsed_s, (double)job->limit_s) < plan->config->findings_time_low;
    int64_t limit = 0;
    if (job->checkpoints)
        return;
    if (need->timed_out) {
        int64_t had = job->limit_s > 0 && job->limit_s != UNLIMITED ? job->limit_s : job->elapsed_s;
        limit = had > 0 ? MAX_OF(2 * divide_up(had, MINUTE) * MINUTE, enough) : 0;
        out->notes |= limit ? NOTE_BIT(GUESS) : 0;
    } else if (need->hung) {
        out->notes |= NOTE_BIT(HUNG);
    } else if (job->limit_s > 0 && enough > job->limit_s) {
        limit = need->near_time_limit || (slower && seconds > (double)job->limit_s) ? enough : 0;
    } else if (plan->may_shrink && low && !job->ran_before && !ignores(plan, "time-low")) {
        limit = enough;
    }
    if (limit == enough && limit != for_work)
        out->notes |= NOTE_BIT(SCRIPT_TIME);
    if (limit > MAX_OF(plan->ceiling.limit_s, job->limit_s)) {
        limit = MAX_OF(plan->ceiling.limit_s, job->limit_s);
        out->notes =
            (need->out_of_memory ? out->notes : out->notes & ~NOTE_BIT(GUESS)) | NOTE_BIT(TIME_CAPPED);
    }
    if (limit && limit != job->limit_s)
        out->values[SIZED_TIME] = out->after.limit_s = limit;
}

/* Where the script is not known, every count that could contradict the others is given. */
static void set_counts(struct plan *plan)
{
    const struct request *request = plan->request;
    struct sizing *out = plan->out;
    int32_t nodes = out->after.nodes;
    int32_t tasks = plan->tasks ? plan->tasks : plan->need->tasks;
    if (plan->tasks) {
        bool new_tasks = !request->known || plan->tasks != asked_tasks(plan);
        if (nodes != plan->nodes || request->nodes > plan->tasks)
            out->values[SIZED_NODES] = nodes;
        if (new_tasks)
            out->values[SIZED_TASKS] = plan->tasks;
        if (new_tasks && request->tasks_per_node)
            out->values[SIZED_TASKS_PER_NODE] = divide_up(plan->tasks, nodes);
        if (!request->known || plan->cpus_per_task != MAX_OF(request->cpus_per_task, 1))
            out->values[SIZED_CPUS_PER_TASK] = plan->cpus_per_task;
        if (!request->known && plan->need->tasks < 1 && plan->cpus_per_task > 1 &&
            !(out->notes & NOTE_BIT(CPUS_FOR_MEM)))
            out->notes |= NOTE_BIT(ASSUMES_THREADS);
    }
    /* Memory for each node is enough only while the tasks stay spread as they were. */
    bool tighter = out->values[SIZED_MEM] && out->after.mem_bytes < plan->job->mem_alloc_bytes;
    if ((tighter || (plan->tasks && request->mem_form != MEM_PER_CPU)) && nodes > 1 && tasks > nodes &&
        !request->tasks_per_node) {
        if (!request->nodes)
            out->values[SIZED_NODES] = nodes;
        if (tasks % nodes == 0 && plan->job->cpus % nodes == 0)
            out->values[SIZED_TASKS_PER_NODE] = tasks / nodes;
    }
}

static unsigned why_not_shrink(const struct trial *trial, const struct need *need)
{
    if (need->unfinished)
        return NOTE_BIT(UNFINISHED);
    /* Among many tasks, the odd failure for its own reasons does not make the others unlike it. */
    if (trial->figures.basis != BASIS_FINAL || need->cut_short * 20 > need->runs || need->out_of_memory ||
        need->timed_out || need->hung)
        return NOTE_BIT(CUT_SHORT);
    return (double)need->judged_s < trial->config->findings_min_runtime || need->judged_s <= 0
               ? NOTE_BIT(TOO_SHORT)
               : 0;
}

void sizing_of(const struct trial *trial, const struct need *need, const struct request *request,
               const struct site *site, struct sizing *out)
{
    const struct job *job = trial->job;
    struct plan plan = {
        .trial = trial, .job = job, .config = trial->config, .need = need, .request = request, .out = out};
    plan.nodes = MAX_OF(job->node_count, 1);
    *out = (struct sizing){.after = {plan.nodes, job->cpus, job->mem_alloc_bytes, job->limit_s},
                           .runs = need->runs};
    out->saved_cpu_s = out->saved_byte_s = out->saved_bill_pct = NAN;
    if (trial->figures.basis == BASIS_NOT_STARTED || trial->figures.stale || job->damaged ||
        (trial->context.idles_on_purpose && !need->out_of_memory))
        return;
    unsigned obstacle = why_not_shrink(trial, need);
    plan.may_shrink = !obstacle;
    /* A limit on the whole job leaves each node, or each minute, a share that depends on what is settled. */
    static void (*const stages[])(struct plan * plan) = {plan_cpus, plan_memory, plan_time};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        struct shape so_far = out->after;
        so_far.cpus = cpus_after(&plan);
        ceiling_of(job, site, &so_far, &plan.ceiling);
        stages[i](&plan);
    }
    set_counts(&plan);
    if (plan.tasks && cpus_after(&plan) == job->cpus && out->after.nodes == plan.nodes)
        memset(out->values, 0, SIZED_MEM * sizeof *out->values);
    if (!sizing_changes(out)) {
        out->notes = (out->notes & ~NOTE_BIT(BURSTS)) | (out->notes ? 0 : obstacle);
        out->notes |= plan.may_shrink && !knows_memory(&plan) ? NOTE_BIT(MEM_UNCLEAR) : 0;
        return;
    }
    if (plan.tasks) /* Slurm hands out whole cores */
        out->after.cpus = (int32_t)divide_up(cpus_after(&plan), trial->context.threads_per_core) *
                          trial->context.threads_per_core;
    for (size_t i = 0; i < SIZED_COUNT; i++)
        out->notes |= out->values[i] && request->on_command_line & 1U << i ? NOTE_BIT(COMMAND_LINE) : 0;
    double seconds = (double)job->elapsed_s;
    out->saved_cpu_s = job->cpus > 0 ? (job->cpus - out->after.cpus) * seconds : NAN;
    out->saved_byte_s =
        job->mem_alloc_bytes > 0 ? (double)(job->mem_alloc_bytes - out->after.mem_bytes) * seconds : NAN;
    out->saved_bill_pct = ceiling_saved_bill(job, site, &out->after);
}
