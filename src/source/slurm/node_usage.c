#include "source/slurm/node_usage.h"

#include "source/slurm/silent_nodes.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/node_usage.h"

#define AS_INDEX(column) AT_##column,
#define AS_NAME(column) #column,
enum { NODE_USAGE_COLUMNS(AS_INDEX) };
static const char *const columns[] = {NODE_USAGE_COLUMNS(AS_NAME)};

enum { BRIEF_SHARE = 20, SSTAT_NODES_KEPT_MS = 600000 };

/* One job's asks follow each other from FIRST, in the order of its samples. */
struct member {
    struct job *job;
    struct steps samples;
    size_t first, awaited;
    bool silent, for_sstat;
};

struct request {
    struct slurm *slurm;
    VEC(struct member) members;
    VEC(size_t) member_of;    /* for each ask */
    VEC(const char *) silent; /* for each ask: its nodes, interned, until they have answered */
    node_usage_job_done *on_job;
    query_done *on_done;
    void *context;
};

bool node_usage_wants(const struct step *step)
{
    return state_phase(step->state) == PHASE_RUNNING && !step_is_probe(step);
}

/* An older slurmd logs an error for each question, so it gets few. */
static bool needs_sstat(const struct slurm *slurm, const char *nodes)
{
    VEC_EACH (listed, &slurm->sstat_nodes)
        if (str_eq(*listed, nodes))
            return true;
    return false;
}

static void note_refusal(struct slurm *slurm, const char *nodes)
{
    if (!slurm->sstat_nodes.len)
        slurm->sstat_nodes_ms = clock_ms();
    if (nodes && !needs_sstat(slurm, nodes))
        strings_add(&slurm->sstat_nodes, nodes);
}

static bool can_ask(const struct slurm *slurm, const struct job *job)
{
    bool any = false;
    VEC_EACH (step, &job->steps) {
        if (step->state == STATE_UNKNOWN) /* after a resize, only the controller knows whether it runs */
            return false;
        if (!node_usage_wants(step))
            continue;
        if (!step->nodes || needs_sstat(slurm, step->nodes) ||
            (parse_count(step->id) < 0 && !str_listed("batch extern interactive", step->id)))
            return false;
        any = true;
    }
    return any;
}

static void add_to(int64_t *sum, const char *cell)
{
    int64_t figure = parse_count(cell);
    if (figure >= 0)
        *sum = MAX_OF(*sum, 0) + figure;
}

static double seconds_in(const char *cell)
{
    int64_t ms = parse_count(cell);
    return ms < 0 ? NAN : (double)ms / 1000;
}

static void add_node(struct step *sample, char *const *cells)
{
    int64_t tasks = parse_count(cells[AT_tasks]);
    struct step_node node = {.name = intern(cells[AT_node]),
                             .tasks = tasks > 0 && tasks <= UINT16_MAX ? (int32_t)tasks : 0,
                             .cpu_s = seconds_in(cells[AT_cpu_ms]),
                             .cores_now = NAN,
                             .mem_bytes = parse_count(cells[AT_mem_bytes])};
    VEC_PUSH(&sample->by_node, node);
    if (isnan(node.cpu_s))
        return;
    sample->tasks = MAX_OF(sample->tasks, 0) + node.tasks;
    sample->tres_cpu_s = fmax(sample->tres_cpu_s, 0) + node.cpu_s;
    sample->ave_cpu_s = sample->tres_cpu_s / MAX_OF(sample->tasks, 1);
    double least_s = seconds_in(cells[AT_least_task_cpu_ms]);
    if (isnan(sample->min_cpu_s) || least_s < sample->min_cpu_s) {
        sample->min_cpu_s = least_s;
        intern_set(&sample->min_cpu_node, node.name);
    }
    sample->max_cpu_s = fmax(sample->max_cpu_s, seconds_in(cells[AT_most_task_cpu_ms]));
    if (parse_count(cells[AT_task_peak_bytes]) > sample->max_rss_bytes)
        intern_set(&sample->max_rss_node, node.name);
    sample->max_rss_bytes = MAX_OF(sample->max_rss_bytes, parse_count(cells[AT_task_peak_bytes]));
    sample->max_vm_bytes = MAX_OF(sample->max_vm_bytes, parse_count(cells[AT_task_peak_vm_bytes]));
    add_to(&sample->mem_total_bytes, cells[AT_mem_bytes]);
    add_to(&sample->read_bytes, cells[AT_read_bytes]);
    add_to(&sample->write_bytes, cells[AT_write_bytes]);
    add_to(&sample->gpu_mem_bytes, cells[AT_gpu_mem_bytes]);
    if (sample->mem_total_bytes >= 0)
        sample->ave_rss_bytes = sample->mem_total_bytes / MAX_OF(sample->tasks, 1);
    if (parse_count(cells[AT_gpu_util]) >= 0)
        sample->gpu_util = fmax(sample->gpu_util, 0) + (double)parse_count(cells[AT_gpu_util]);
}

/* Without a step that has run for some time, the job's figures would be too low. */
static bool is_missed(const struct job *job, const struct step *sample)
{
    const struct step *step = steps_find(&job->steps, sample->id);
    int64_t now = clock_now();
    return !step || step_is_frame(step) || now - step->start > (now - job->start) / BRIEF_SHARE;
}

static void finish_member(struct request *request, struct member *member)
{
    struct job *job = member->job;
    if (member->for_sstat && !member->silent)
        return;
    if (!member->silent && job_phase(job) == PHASE_RUNNING) {
        VEC_EACH (sample, &member->samples)
            if (sample->by_node.len)
                steps_take_sample(&job->steps, sample, clock_ms(), clock_now());
        job->sampled_at = clock_now();
    }
    request->on_job(request->context, job);
}

static void take_row(void *context, char *const *cells)
{
    struct request *request = context;
    int64_t ask = parse_count(cells[AT_ask]);
    if (ask < 0 || (size_t)ask >= request->member_of.len)
        return;
    struct member *member = &request->members.at[request->member_of.at[ask]];
    struct step *sample = &member->samples.at[(size_t)ask - member->first];
    int64_t outcome = parse_count(cells[AT_outcome]);
    if (outcome == UNKNOWN) {
        add_node(sample, cells);
        return;
    }
    request->slurm->nodes_unreadable |= outcome == NODES_UNREADABLE;
    member->silent |= outcome == NODES_SILENT;
    if (outcome == NODES_REFUSED)
        note_refusal(request->slurm, request->silent.at[ask]);
    if (outcome != NODES_SILENT)
        intern_set(&request->silent.at[ask], NULL);
    if (outcome == NODES_STEP_ENDED)
        member->for_sstat |= is_missed(member->job, sample);
    else
        member->for_sstat |= outcome != NODES_ANSWERED || !sample->by_node.len;
    if (member->awaited && !--member->awaited)
        finish_member(request, member);
}

static void note_silent_nodes(const struct request *request)
{
    VEC_EACH (nodes, &request->silent)
        if (*nodes)
            silent_nodes_add(request->slurm, *nodes);
    VEC_EACH (member, &request->members)
        VEC_EACH (sample, &member->samples)
            VEC_EACH (node, &sample->by_node)
                silent_nodes_remove(request->slurm, node->name);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    /* A crash, say. */
    request->slurm->nodes_unreadable |= result->status == QUERY_FAILED;
    if (result->status == QUERY_OK && !request->slurm->nodes_unreadable)
        note_silent_nodes(request);
    VEC_EACH (member, &request->members)
        if (member->awaited && !request->slurm->nodes_unreadable)
            request->on_job(request->context, member->job);
    request->on_done(request->context, result);
}

static void release(void *context)
{
    struct request *request = context;
    VEC_EACH (member, &request->members)
        steps_free(&member->samples);
    VEC_FREE(&request->members);
    VEC_FREE(&request->member_of);
    VEC_EACH (nodes, &request->silent)
        intern_release(*nodes);
    VEC_FREE(&request->silent);
    free(request);
}

static void add_job(struct request *request, struct job *job, struct strings *arguments)
{
    struct member member = {.job = job, .first = request->member_of.len};
    VEC_EACH (step, &job->steps) {
        if (!node_usage_wants(step))
            continue;
        steps_add(&member.samples, step->id);
        strings_add_all(arguments, format_count(job->raw_id).text, step->id, step->nodes, NULL);
        VEC_PUSH(&request->member_of, request->members.len);
        VEC_PUSH(&request->silent, intern_share(step->nodes));
    }
    member.awaited = member.samples.len;
    VEC_PUSH(&request->members, member);
}

struct query *node_usage_ask(struct slurm *slurm, const struct jobs *jobs, node_usage_job_done *on_job,
                             query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm, .on_job = on_job, .on_done = on_done, .context = context};
    if (clock_ms() - slurm->sstat_nodes_ms > SSTAT_NODES_KEPT_MS)
        strings_free(&slurm->sstat_nodes);
    int32_t widest = 0;
    VEC_EACH (job, jobs)
        widest = MAX_OF(widest, (*job)->node_count);
    int64_t timeout_ms = node_timeout_ms(slurm, widest);
    struct query_spec spec = query_table(columns, COUNT_OF(columns));
    strings_add_all(&spec.bridge, "usage", format_count(timeout_ms).text, NULL);
    VEC_EACH (job, jobs)
        if (can_ask(slurm, *job))
            add_job(request, *job, &spec.bridge);
    if (!request->members.len) {
        strings_free(&spec.bridge);
        release(request);
        return NULL;
    }
    spec.timeout_ms = slurm->timeout_ms + timeout_ms;
    spec.on_row = take_row;
    spec.on_done = take_end;
    spec.context = request;
    spec.release = release;
    return query_start(slurm, &spec);
}
