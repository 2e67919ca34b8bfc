#include "source/slurm/sstat.h"

#include "util/intern.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"

enum {
    AT_ID,
    AT_TASKS,
    AT_NODES,
    AT_AVE_CPU,
    AT_MAX_RSS,
    AT_AVE_RSS,
    AT_MAX_VM,
    AT_IN,
    AT_OUT,
    AT_MAX_RSS_NODE
};
static const char *const columns[] = {"JobID",           "NTasks",    "Nodelist",  "AveCPU",
                                      "MaxRSS",          "AveRSS",    "MaxVMSize", "TRESUsageInTot",
                                      "TRESUsageOutTot", "MaxRSSNode"};

struct request {
    struct job *job;
    struct steps steps;
    query_done *on_done;
    void *context;
};

static void take_row(void *context, char *const *cells)
{
    struct request *request = context;
    const struct job *job = request->job;
    struct job_id id;
    const char *dot = job_id_parse(cells[AT_ID], &id);
    if (!dot || *dot != '.')
        return;
    /* Asked about the task whose raw id is the array's, sstat answers for its siblings too. */
    if (id.kind == ID_PLAIN ? id.base != job->raw_id : job_id_compare(&id, &job->key) != 0)
        return;
    struct step *step = steps_add(&request->steps, dot + 1);
    int64_t tasks = parse_count(cells[AT_TASKS]);
    step->tasks = tasks > 0 && tasks < INT32_MAX ? (int32_t)tasks : UNKNOWN;
    step->nodes = intern(cells[AT_NODES]);
    step_set_usage(step, cells[AT_IN], cells[AT_OUT]);
    if (isnan(step->tres_cpu_s)) /* nothing gathered yet; AveCPU then holds an overflowed "not a value" */
        return;
    step->ave_cpu_s = parse_clock(cells[AT_AVE_CPU]);
    step->max_rss_node = intern(str_or(cells[AT_MAX_RSS_NODE], NULL));
    step->max_rss_bytes = parse_size(cells[AT_MAX_RSS], 1);
    step->ave_rss_bytes = parse_size(cells[AT_AVE_RSS], 1);
    step->max_vm_bytes = parse_size(cells[AT_MAX_VM], 1);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    struct job *job = request->job;
    if (result->status == QUERY_OK && job_phase(job) == PHASE_RUNNING && request->steps.len) {
        VEC_EACH (sample, &request->steps)
            steps_take_sample(&job->steps, sample, clock_ms(), clock_now());
        job->sampled_at = clock_now();
    }
    request->on_done(request->context, result);
}

static void release(void *context)
{
    struct request *request = context;
    steps_free(&request->steps);
    free(request);
}

struct query *sstat_sample(struct slurm *slurm, struct job *job, query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.job = job, .on_done = on_done, .context = context};
    /* sstat has no --delimiter, but none of these columns can hold a '|'. */
    struct query_spec spec = {.columns = columns,
                              .column_count = COUNT_OF(columns),
                              .separator = "|",
                              .on_row = take_row,
                              .on_done = take_end,
                              .context = request,
                              .release = release};
    strings_add_all(&spec.command, "sstat", "--allsteps", "--parsable", "--noheader", "--noconvert",
                    "--format=JobID,NTasks,Nodelist,AveCPU,MaxRSS,AveRSS,MaxVMSize,TRESUsageInTot,"
                    "TRESUsageOutTot,MaxRSSNode",
                    NULL);
    strings_addf(&spec.command, "--jobs=%u", job->raw_id);
    return query_start(slurm, &spec);
}
