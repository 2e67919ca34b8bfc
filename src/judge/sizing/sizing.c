#include "judge/sizing/sizing.h"

#include "judge/sizing/size_granted.h"
#include "judge/sizing/size_limits.h"
#include "util/str.h"

/* Advice in the making. CPUs are decided first, since memory and time depend on them. */
struct plan {
    const struct job_facts *facts;
    const struct job *job;
    const struct config *config;
    const struct peak_use *peak;
    const struct submission *submission;
    struct size_limits allowed;
    struct sizing *out;
    bool may_shrink;
    int32_t nodes;                /* as it ran, and 1 if that is unknown */
    int32_t tasks, cpus_per_task; /* after; 0 while the CPUs stay as they are */
};

static bool ignores(const struct plan *plan, const char *code)
{
    return *plan->config->findings_ignore && str_listed(plan->config->findings_ignore, code);
}

static bool knows_memory(const struct plan *plan)
{
    return plan->peak->node_bytes > 0 && !plan->peak->mem_doubted;
}

/* What the fullest of NODES nodes needs, with its margin. */
static int64_t node_memory_for(const struct plan *plan, int32_t nodes)
{
    const struct peak_use *peak = plan->peak;
    int64_t bytes = nodes < plan->nodes ? peak->mem_bytes : MAX_OF(peak->node_bytes, peak->mem_bytes / nodes);
    return sizing_memory_for(plan->config, (double)MAX_OF(bytes, peak->oom_node_bytes));
}

static int32_t asked_tasks(const struct plan *plan)
{
    const struct submission *submission = plan->submission;
    return submission->tasks
               ? submission->tasks
               : (int32_t)MIN_OF((int64_t)MAX_OF(submission->tasks_per_node, 1) * plan->nodes, INT32_MAX);
}

/* Threads that each had a core to themselves would run slower two to a core. */
static int32_t cpus_for(const struct plan *plan, double cores)
{
    const struct context *context = &plan->facts->context;
    int32_t cpus = sizing_cpus_for(cores);
    bool counts_threads = context->asked_cpus == plan->job->cpus && cpus > 1 && cpus < INT16_MAX;
    return counts_threads ? cpus * context->threads_per_core : cpus;
}

/* How many ranks a program needs is its own business: one that splits its work four ways fails on two.
 * Several tasks that kept more than a CPU busy may be ranks that a script of the user's own started. */
static bool may_have_ranks(const struct plan *plan)
{
    const struct submission *submission = plan->submission;
    return submission->known && asked_tasks(plan) > 1 && submission->fixed_tasks != 1 &&
           (submission->starts_ranks || (plan->peak->tasks < 1 && plan->peak->cores > 1.1));
}

/* Sets the plan's tasks and CPUs and the nodes that they go on, or gives false where that cannot be told. */
static bool choose_cpus(struct plan *plan)
{
    const struct peak_use *peak = plan->peak;
    const struct submission *submission = plan->submission;
    int32_t asked = plan->facts->context.asked_cpus;
    bool serial = peak->cores <= 1.1 && plan->facts->verdicts[RULE_cpu_serial];
    if (peak->cpu_doubted || peak->side_by_side || !(peak->cores > 0) || submission->places_cpus ||
        (submission->starts_remote && plan->nodes > 1))
        return false;
    if (may_have_ranks(plan) && peak->tasks != asked_tasks(plan))
        return false;
    if (peak->tasks > 1) {
        plan->tasks = peak->tasks;
        plan->cpus_per_task =
            MIN_OF(cpus_for(plan, fmax(peak->task_cores, peak->cores / peak->tasks)), asked / peak->tasks);
        return plan->cpus_per_task > 0 && (int64_t)plan->tasks * plan->cpus_per_task < asked;
    }
    /* A full first node may have been one of many, the others reached through ssh. */
    if (plan->nodes > 1 && !serial && !submission->known && peak->cores > 0.65 * asked / plan->nodes)
        return false;
    int32_t cpus = serial ? 1 : cpus_for(plan, peak->cores);
    plan->tasks = 1;
    plan->cpus_per_task = MIN_OF(cpus, asked / plan->nodes);
    plan->out->after.nodes = 1;
    return plan->allowed.min_nodes <= 1 && plan->cpus_per_task > 0;
}

static bool commands_need_more(const struct plan *plan)
{
    const struct submission *submission = plan->submission;
    int64_t cpus = (int64_t)plan->tasks * plan->cpus_per_task;
    /* A step that gives no count of tasks takes the job's. */
    int64_t step_cpus =
        (int64_t)submission->fixed_cpus * (submission->fixed_tasks ? submission->fixed_tasks : plan->tasks);
    return submission->fixed_tasks > plan->tasks || step_cpus > cpus ||
           submission->fixed_nodes > plan->out->after.nodes || (submission->fixed_threads > cpus && cpus > 1);
}

/* Raises the plan to the site's minimum, and gives false where that leaves nothing to cut. */
static bool keep_least_cpus(struct plan *plan)
{
    int64_t each = divide_up(plan->allowed.min_cpus, plan->tasks);
    if (each <= plan->cpus_per_task)
        return true;
    plan->out->notes |= NOTE_BIT(SITE_MINIMUM);
    int32_t asked = plan->facts->context.asked_cpus;
    /* What was spread over several nodes may not fit on fewer. */
    int64_t room = (int64_t)asked * plan->out->after.nodes / plan->nodes;
    plan->cpus_per_task = (int32_t)MIN_OF(each, asked);
    return (int64_t)plan->tasks * plan->cpus_per_task <= MIN_OF(room, asked - 1);
}

static void plan_cpus(struct plan *plan)
{
    const struct job_facts *facts = plan->facts;
    const struct job *job = plan->job;
    struct sizing *out = plan->out;
    int32_t asked = facts->context.asked_cpus;
    if (facts->verdicts[RULE_gpu_low] && facts->figures.basis == BASIS_FINAL && plan->peak->tasks <= 1 &&
        plan->nodes == 1 && efficiency_cores(job, &facts->figures) >= 0.9 * asked &&
        !plan->submission->places_cpus && !facts->context.whole_nodes && asked < INT16_MAX &&
        asked < plan->allowed.node_cpus) {
        /* Ranks, and with --gpus-per-task the GPUs, go by the count of tasks. */
        plan->tasks = plan->submission->known ? MIN_OF(asked_tasks(plan), MAX_OF(asked, 1)) : 1;
        plan->cpus_per_task = (int32_t)MIN_OF(2 * (int64_t)asked, plan->allowed.node_cpus) / plan->tasks;
        return;
    }
    bool low = percent_of(plan->peak->cores, asked) < plan->config->findings_cpu_low &&
               !facts->verdicts[RULE_hyperthreads];
    bool pays = job->gpus <= 0 && !facts->context.whole_nodes && asked > 1;
    /* Runs of several sizes know better than the CPU time of one. */
    if (!plan->may_shrink || !low || !pays || job->usual.best_size || ignores(plan, "cpu-low"))
        return;
    if (plan->peak->starved) {
        out->notes |= NOTE_BIT(CPUS_STARVED);
        return;
    }
    /* Memory may come with the CPUs, so they stay unless it is known what to keep. */
    bool keeps_memory =
        plan->submission->mem_form == MEM_PER_NODE || job->mem_alloc_bytes > 0 || knows_memory(plan);
    bool chosen = keeps_memory && choose_cpus(plan) && (int64_t)plan->tasks * plan->cpus_per_task < asked;
    if (chosen && !commands_need_more(plan)) {
        if (keep_least_cpus(plan))
            return;
    } else {
        bool has_ranks = plan->peak->tasks > 1 || may_have_ranks(plan);
        out->notes |= chosen ? NOTE_BIT(FIXED_CPUS)
                      : has_ranks && !plan->peak->cpu_doubted && !plan->peak->side_by_side
                          ? NOTE_BIT(FEWER_RANKS)
                          : NOTE_BIT(CPUS_UNCLEAR);
    }
    plan->tasks = plan->cpus_per_task = 0;
    out->after.nodes = plan->nodes;
}

static bool memory_is_low(const struct plan *plan)
{
    int64_t given = plan->job->mem_alloc_bytes;
    return plan->may_shrink && knows_memory(plan) && !plan->facts->context.mem_came_with_cpus &&
           !ignores(plan, "mem-low") &&
           percent_of((double)plan->peak->mem_bytes, (double)given) < plan->config->findings_mem_low &&
           given - plan->peak->mem_bytes > plan->config->findings_mem_low_spare;
}

/* With memory by the CPU, a node with few of them can be full while the mean node has room. */
static bool cpu_memory_is_short(const struct plan *plan)
{
    return plan->submission->mem_form == MEM_PER_CPU && plan->facts->figures.fullest.limit_bytes;
}

/* The memory for each node, or 0 where no change is called for. */
static int64_t choose_memory(struct plan *plan)
{
    const struct peak_use *peak = plan->peak;
    int32_t nodes = plan->out->after.nodes;
    int64_t had = plan->job->mem_alloc_bytes / plan->nodes;
    int64_t enough = node_memory_for(plan, nodes);
    if (peak->out_of_memory) {
        int64_t guess = sizing_memory_after_kill(plan->config, had, peak->node_bytes);
        plan->out->notes |= guess ? NOTE_BIT(GUESS) : NOTE_BIT(MEM_UNCLEAR);
        return guess ? MAX_OF(guess, enough) : 0;
    }
    if (peak->near_mem_limit && (enough > had || cpu_memory_is_short(plan)))
        return enough;
    if (memory_is_low(plan) && enough < had && !plan->submission->fixes_memory)
        return enough;
    if (memory_is_low(plan) && plan->submission->fixes_memory)
        plan->out->notes |= NOTE_BIT(FIXED_MEM);
    if (!plan->tasks ||
        (plan->submission->mem_form == MEM_PER_NODE && (nodes == plan->nodes || peak->tasks <= 1)) ||
        plan->submission->mem_form == MEM_PER_GPU)
        return 0;
    /* The CPUs change, and may take their memory with them. */
    int64_t all = nodes < plan->nodes && peak->tasks > 1 ? plan->job->mem_alloc_bytes : had;
    if (!knows_memory(plan) || plan->submission->fixes_memory)
        return MAX_OF(all, 0);
    bool follows_cpus =
        plan->submission->mem_form != MEM_UNKNOWN && plan->submission->mem_form != MEM_PER_NODE;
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
    if (plan->allowed.cpu_bytes == UNLIMITED || cpus_after(plan) <= 0 || node_bytes <= 0)
        return;
    int64_t least =
        MIN_OF(divide_up(node_bytes, plan->allowed.cpu_bytes), MIN_OF(plan->allowed.node_cpus, INT16_MAX)) *
        nodes;
    if (least <= cpus_after(plan) || least > INT32_MAX / 2)
        return;
    if (!plan->tasks)
        plan->tasks = plan->submission->known ? asked_tasks(plan) : MAX_OF(plan->peak->tasks, nodes);
    plan->cpus_per_task = (int32_t)divide_up(least, plan->tasks);
    plan->out->notes |= NOTE_BIT(CPUS_FOR_MEM);
}

static int32_t tasks_after(const struct plan *plan)
{
    return plan->tasks ? plan->tasks
                       : MAX_OF(plan->submission->known ? asked_tasks(plan) : 0, plan->peak->tasks);
}

/* Whether each node is sure to get as many tasks as the others. */
static bool is_spread_evenly(const struct plan *plan)
{
    const struct submission *submission = plan->submission;
    int32_t tasks = tasks_after(plan);
    return tasks <= 1 || (submission->tasks_per_node && tasks % submission->tasks_per_node == 0) ||
           (!submission->nodes_vary && (submission->nodes == 1 || submission->nodes == tasks));
}

/* Next time the largest task may have a node to itself. Where Slurm did not see the tasks, one may have held
 * all that its node did; if that was the only node, set_counts keeps them together instead. */
static double cpu_memory_for_worst_placement(const struct plan *plan)
{
    const struct peak_use *peak = plan->peak;
    bool saw_tasks = peak->tasks >= tasks_after(plan);
    if (is_spread_evenly(plan) || (!saw_tasks && plan->nodes == 1))
        return 0;
    double task =
        (double)sizing_memory_for(plan->config, (double)(saw_tasks ? peak->task_bytes : peak->node_bytes));
    double alone = task * tasks_after(plan) / cpus_after(plan);
    return saw_tasks && peak->near_mem_limit
               ? alone
               : fmin(alone, (double)plan->job->mem_alloc_bytes / plan->job->cpus);
}

static void set_memory(struct plan *plan, int64_t node_bytes)
{
    const struct job *job = plan->job;
    struct sizing *out = plan->out;
    int32_t nodes = out->after.nodes;
    int32_t cpus = cpus_after(plan);
    enum mem_form form = plan->submission->mem_form;
    if (form == MEM_PER_CPU && cpus > 0) {
        int64_t node_cpus = MAX_OF(cpus / nodes, 1);
        double each = fmax((double)node_bytes / (double)node_cpus, cpu_memory_for_worst_placement(plan));
        if (plan->peak->near_mem_limit)
            each = fmax(each, (double)job->mem_alloc_bytes / job->cpus);
        int64_t most = MIN_OF(plan->allowed.cpu_bytes, plan->allowed.node_bytes / node_cpus / MIB * MIB);
        int64_t value = MIN_OF(sizing_round_memory(each), most);
        out->values[SIZED_MEM_PER_CPU] = value == job->mem_alloc_bytes / MAX_OF(job->cpus, 1) ? 0 : value;
        out->after.mem_bytes = value < INT64_MAX / cpus ? value * cpus : UNKNOWN;
    } else if (form == MEM_PER_GPU && job->gpus > 0) {
        int64_t most = plan->allowed.node_bytes / divide_up(job->gpus, nodes) / MIB * MIB;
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
    if (!plan->tasks || job->mem_alloc_bytes <= 0 || plan->submission->mem_form == MEM_PER_GPU)
        return job->mem_alloc_bytes;
    return plan->submission->mem_form == MEM_PER_NODE
               ? job->mem_alloc_bytes / plan->nodes * plan->out->after.nodes
               : job->mem_alloc_bytes / job->cpus * cpus_after(plan);
}

static void plan_memory(struct plan *plan)
{
    const struct job *job = plan->job;
    if (plan->allowed.node_bytes <= MIB) /* the nodes have none to hand out */
        return;
    int64_t bytes = choose_memory(plan);
    int64_t had = job->mem_alloc_bytes / plan->nodes;
    int32_t nodes = plan->out->after.nodes;
    int64_t least = divide_up(MIN_OF(plan->allowed.min_bytes, job->mem_alloc_bytes) / MIB, nodes) * MIB;
    if (least > 0 && (bytes ? bytes : memory_untouched(plan) / nodes) < least) {
        bytes = least;
        plan->out->notes |= NOTE_BIT(SITE_MINIMUM);
    }
    /* What it was given once is allowed, whatever the limits seem to be. */
    int64_t most = MAX_OF(plan->allowed.node_bytes, had);
    if (plan->allowed.cpu_bytes != UNLIMITED && plan->allowed.node_cpus != UNLIMITED)
        most = MIN_OF(most, MAX_OF(plan->allowed.cpu_bytes * plan->allowed.node_cpus, had));
    if (bytes > most) {
        bytes = most;
        plan->out->notes = (plan->out->notes & ~NOTE_BIT(GUESS)) | NOTE_BIT(MEM_CAPPED);
    }
    if (plan->peak->out_of_memory && plan->submission->fixes_memory)
        plan->out->notes |= NOTE_BIT(FIXED_MEM);
    keep_cpus_for(plan, bytes || plan->submission->mem_form != MEM_PER_NODE ? bytes : had);
    if (bytes)
        set_memory(plan, bytes);
    else
        plan->out->after.mem_bytes = memory_untouched(plan);
}

static void plan_time(struct plan *plan)
{
    const struct job *job = plan->job;
    const struct peak_use *peak = plan->peak;
    struct sizing *out = plan->out;
    int32_t cpus = cpus_after(plan);
    double seconds = (double)MAX_OF(peak->elapsed_s, peak->timeout_s);
    /* Unless it shows a steady number of threads, all of its work may have come in bursts on every CPU. */
    bool steady = cpus > 0 && peak->own_cores > 0.85 * cpus && cpus <= 4;
    bool slower = plan->tasks && cpus < job->cpus && !steady && peak->cores > 0.5;
    if (slower) {
        seconds += peak->cpu_s * (1.0 / cpus - 1.0 / job->cpus);
        out->notes |= NOTE_BIT(BURSTS);
    }
    int64_t for_work = sizing_time_for(plan->config, seconds);
    int64_t enough = MAX_OF(for_work + divide_up(plan->submission->warning_s, MINUTE) * MINUTE,
                            MIN_OF(plan->submission->least_time_s, job->limit_s));
    bool low = percent_of((double)peak->elapsed_s, (double)job->limit_s) < plan->config->findings_time_low;
    int64_t limit = 0;
    if (job->checkpoints || job->work.continues || job->work.resumes || job->stops_near_limit ||
        plan->facts->context.ends_by_cancel)
        return;
    if (peak->timed_out) {
        int64_t had = job->limit_s > 0 && job->limit_s != UNLIMITED ? job->limit_s : job->elapsed_s;
        limit = had > 0 ? MAX_OF(2 * divide_up(had, MINUTE) * MINUTE, enough) : 0;
        int64_t by_log = peak->expected_s > 0 ? sizing_time_for(plan->config, (double)peak->expected_s) : 0;
        out->notes |= by_log > limit ? NOTE_BIT(BY_PROGRESS) : limit ? NOTE_BIT(GUESS) : 0;
        limit = MAX_OF(limit, by_log);
    } else if (peak->hung) {
        out->notes |= NOTE_BIT(HUNG);
    } else if (job->limit_s > 0 && enough > job->limit_s) {
        limit = peak->near_time_limit || (slower && seconds > (double)job->limit_s) ? enough : 0;
    } else if (plan->may_shrink && low && !job->ran_before && !ignores(plan, "time-low")) {
        limit = enough;
    }
    if (limit == enough && limit != for_work)
        out->notes |= NOTE_BIT(SCRIPT_TIME);
    if (limit > MAX_OF(plan->allowed.limit_s, job->limit_s)) {
        limit = MAX_OF(plan->allowed.limit_s, job->limit_s);
        out->notes =
            (peak->out_of_memory ? out->notes : out->notes & ~NOTE_BIT(GUESS)) | NOTE_BIT(TIME_CAPPED);
    }
    if (limit && limit != job->limit_s)
        out->values[SIZED_TIME] = out->after.limit_s = limit;
}

/* Where the script is not known, every count that could contradict the others is given. */
static void set_counts(struct plan *plan)
{
    const struct submission *submission = plan->submission;
    struct sizing *out = plan->out;
    int32_t nodes = out->after.nodes;
    int32_t tasks = tasks_after(plan);
    if (plan->tasks) {
        bool new_tasks = !submission->known || plan->tasks != asked_tasks(plan);
        if (nodes != plan->nodes || submission->nodes > plan->tasks)
            out->values[SIZED_NODES] = nodes;
        if (new_tasks)
            out->values[SIZED_TASKS] = plan->tasks;
        if (new_tasks && submission->tasks_per_node)
            out->values[SIZED_TASKS_PER_NODE] = divide_up(plan->tasks, nodes);
        if (!submission->known || plan->cpus_per_task != MAX_OF(submission->cpus_per_task, 1))
            out->values[SIZED_CPUS_PER_TASK] = plan->cpus_per_task;
        if (!submission->known && plan->peak->tasks < 1 && plan->cpus_per_task > 1 &&
            !(out->notes & NOTE_BIT(CPUS_FOR_MEM)))
            out->notes |= NOTE_BIT(ASSUMES_THREADS);
    }
    /* Memory for each node is enough only while the tasks stay spread as they were. */
    bool tighter = out->values[SIZED_MEM] && out->after.mem_bytes < plan->job->mem_alloc_bytes;
    if ((tighter || (plan->tasks && submission->mem_form != MEM_PER_CPU)) && nodes > 1 && tasks >= nodes &&
        !submission->tasks_per_node) {
        if (!submission->nodes || submission->nodes_vary)
            out->values[SIZED_NODES] = nodes;
        if (tasks > nodes && tasks % nodes == 0 && plan->job->cpus % nodes == 0)
            out->values[SIZED_TASKS_PER_NODE] = tasks / nodes;
    }
    if (out->values[SIZED_MEM_PER_CPU] && out->after.mem_bytes < plan->job->mem_alloc_bytes &&
        plan->nodes == 1 && plan->peak->tasks < tasks && !is_spread_evenly(plan))
        out->values[SIZED_NODES] = 1;
}

static unsigned why_not_shrink(const struct job_facts *facts, const struct peak_use *peak)
{
    if (peak->unfinished)
        return NOTE_BIT(UNFINISHED);
    if (facts->figures.shows_no_need && !peak->judged_s)
        return facts->job->leaves_background_work ? NOTE_BIT(NO_WAIT) : NOTE_BIT(NO_WORK);
    /* Among many tasks, the odd failure for its own reasons does not make the others unlike it. */
    if (facts->figures.basis != BASIS_FINAL || peak->cut_short * 20 > peak->runs || peak->out_of_memory ||
        peak->timed_out || peak->hung)
        return NOTE_BIT(CUT_SHORT);
    if ((double)peak->judged_s < facts->config->findings_min_runtime || peak->judged_s <= 0)
        return NOTE_BIT(TOO_SHORT);
    return peak->runs_unseen ? NOTE_BIT(RUNS_UNSEEN) : 0;
}

void sizing_of(const struct job_facts *facts, const struct peak_use *peak,
               const struct submission *submission, const struct site *site, struct sizing *out)
{
    const struct job *job = facts->job;
    struct plan plan = {.facts = facts,
                        .job = job,
                        .config = facts->config,
                        .peak = peak,
                        .submission = submission,
                        .out = out};
    plan.nodes = MAX_OF(job->node_count, 1);
    *out = (struct sizing){.after = {plan.nodes, job->cpus, job->mem_alloc_bytes, job->limit_s},
                           .runs = peak->runs};
    out->saved_cpu_s = out->saved_byte_s = out->saved_bill_pct = NAN;
    if (facts->figures.basis == BASIS_NOT_STARTED || facts->figures.stale || job->damaged || job->resized ||
        (facts->context.idles_on_purpose && !peak->out_of_memory))
        return;
    unsigned obstacle = why_not_shrink(facts, peak);
    plan.may_shrink = !obstacle;
    /* A limit on the whole job leaves each node, or each minute, a share that depends on what is decided. */
    static void (*const stages[])(struct plan * plan) = {plan_cpus, plan_memory, plan_time};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        struct shape so_far = out->after;
        so_far.cpus = cpus_after(&plan);
        size_limits_of(job, site, &so_far, &plan.allowed);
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
        out->after.cpus = (int32_t)divide_up(cpus_after(&plan), facts->context.threads_per_core) *
                          facts->context.threads_per_core;
    sizing_fit_to_site(facts, peak, submission, site, out);
    /* Where Slurm hands out whole sockets, asking for fewer CPUs may free none. */
    if (cpus_after(&plan) < job->cpus && out->after.cpus == job->cpus && plan.nodes == 1 &&
        submission->mem_form == MEM_PER_NODE)
        memset(out->values, 0, SIZED_MEM * sizeof *out->values);
    for (size_t i = 0; i < SIZED_COUNT; i++)
        out->notes |= out->values[i] && submission->on_command_line & 1U << i ? NOTE_BIT(COMMAND_LINE) : 0;
    double seconds = (double)job->elapsed_s;
    out->saved_cpu_s = job->cpus > 0 ? (job->cpus - out->after.cpus) * seconds : NAN;
    out->saved_byte_s =
        job->mem_alloc_bytes > 0 ? (double)(job->mem_alloc_bytes - out->after.mem_bytes) * seconds : NAN;
    out->saved_bill_pct = size_limits_saved_bill(job, site, &out->after);
}
