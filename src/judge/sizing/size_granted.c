#include "judge/sizing/size_granted.h"

#include "judge/limits/allocation.h"

static int64_t advised_or(const struct sizing *sizing, enum sized_option option, int64_t before)
{
    return sizing->values[option] ? sizing->values[option] : before;
}

static struct resource_request advised_request(const struct job_facts *facts,
                                               const struct submission *submission,
                                               const struct sizing *sizing)
{
    const struct job *job = facts->job;
    int64_t nodes = sizing->after.nodes;
    int64_t per_node = advised_or(sizing, SIZED_TASKS_PER_NODE, submission->tasks_per_node);
    int64_t tasks = submission->tasks ? submission->tasks : nodes * MAX_OF(per_node, 1);
    struct resource_request request = {
        .qos = job->qos,
        .required_nodes =
            nodes == job->node_count ? job->nodes : NULL, /* so that like is compared with like */
        .nodes = nodes,
        .max_nodes = nodes,
        .top_nodes = nodes,
        .counts_nodes = true,
        .tasks = advised_or(sizing, SIZED_TASKS, tasks),
        .counts_tasks = submission->tasks || sizing->values[SIZED_TASKS],
        .tasks_per_node = per_node,
        .cpus_per_task = advised_or(sizing, SIZED_CPUS_PER_TASK, submission->cpus_per_task),
        .threads_per_core = submission->threads_per_core,
        .gpus = MAX_OF(job->gpus, 0),
        .node_gpus = MAX_OF(job->gpus, 0) / nodes,
        .mem = {UNKNOWN, UNKNOWN},
        .exclusive = facts->context.whole_nodes};
    if (sizing->values[SIZED_MEM] || submission->mem_form == MEM_PER_NODE)
        request.mem.per_node_bytes = advised_or(sizing, SIZED_MEM, submission->mem_bytes);
    else if (submission->mem_form == MEM_PER_CPU)
        request.mem.per_cpu_bytes = advised_or(sizing, SIZED_MEM_PER_CPU, submission->mem_bytes);
    else if (submission->mem_form == MEM_PER_GPU)
        request.mem_per_gpu = advised_or(sizing, SIZED_MEM_PER_GPU, submission->mem_bytes);
    return request;
}

void sizing_fit_to_site(const struct job_facts *facts, const struct peak_use *peak,
                        const struct submission *submission, const struct site *site, struct sizing *sizing)
{
    const struct job *job = facts->job;
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    bool resizes = false;
    for (enum sized_option option = 0; option < SIZED_TIME; option++)
        resizes |= sizing->values[option] != 0;
    /* Without its script, only a job of one CPU or advice that gives every count says how it asks. */
    bool is_spelt = submission->known || submission->has_directives || job->req_cpus == 1 ||
                    (sizing->values[SIZED_TASKS] && sizing->values[SIZED_CPUS_PER_TASK]);
    if (!partition || !resizes || !is_spelt || submission->places_cpus)
        return;
    struct resource_request request = advised_request(facts, submission, sizing);
    struct allocation allocation = allocation_for(site, partition, &request);
    if (!allocation.known)
        return;
    /* CPUs that came with its memory go with it, so a job that used them must ask for them. */
    if (allocation.least.cpus < sizing->after.cpus && peak->cores > 1.1 * (double)allocation.least.cpus)
        sizing->values[SIZED_CPUS_PER_TASK] = divide_up(sizing->after.cpus, request.tasks);
    request = advised_request(facts, submission, sizing);
    allocation = allocation_for(site, partition, &request);
    /* The rest of a core brings memory of its own. */
    int64_t each = sizing->values[SIZED_MEM_PER_CPU];
    if (each && allocation.known && sizing->after.mem_bytes > 0 && request.tasks == 1 &&
        request.threads_per_core != 1 && allocation.least.mem_bytes > sizing->after.mem_bytes) {
        request.required_nodes = NULL; /* other nodes may have no threads */
        int64_t least = allocation_for(site, partition, &request).least.mem_bytes;
        if (least > sizing->after.mem_bytes)
            sizing->values[SIZED_MEM_PER_CPU] =
                sizing_round_memory((double)each * (double)sizing->after.mem_bytes / (double)least);
        request = advised_request(facts, submission, sizing);
        allocation = allocation_for(site, partition, &request);
    }
    if (!allocation.known)
        return;
    sizing->after.cpus = (int32_t)MIN_OF(allocation.likely.cpus, INT32_MAX);
    if (allocation.likely.mem_bytes > 0 &&
        (submission->mem_bytes || submission->mem_form == MEM_DEFAULT || sizing->values[SIZED_MEM] || each))
        sizing->after.mem_bytes = allocation.likely.mem_bytes;
}
