#include "source/slurm/stored.h"

#include "util/str.h"
#include "util/units.h"

enum {
    AT_RAW_ID,
    AT_GROUP,
    AT_WORK_DIR,
    AT_RESERVATION,
    AT_FEATURES,
    AT_COMMENT,
    AT_SUBMIT_LINE,
    AT_OUT,
    AT_ERR,
    AT_IN
};
static const char *const columns[] = {"JobIDRaw", "Group",      "WorkDir", "Reservation", "Constraints",
                                      "Comment",  "SubmitLine", "StdOut",  "StdErr",      "StdIn"};

struct request {
    struct job *job;
    query_done *on_done;
    void *context;
};

static char *copy_unless_empty(const char *text)
{
    return str_empty(text) ? NULL : xstrdup(text);
}

static void take_row(void *context, char *const *cells)
{
    struct job *job = ((struct request *)context)->job;
    if (job->raw_id && parse_count(cells[AT_RAW_ID]) != job->raw_id)
        return;
    job_detail_free(job->detail);
    job->detail = xmalloc(sizeof *job->detail);
    *job->detail = (struct job_detail){
        .group = copy_unless_empty(cells[AT_GROUP]),
        .work_dir = copy_unless_empty(cells[AT_WORK_DIR]),
        .reservation = copy_unless_empty(cells[AT_RESERVATION]),
        .features = copy_unless_empty(cells[AT_FEATURES]),
        .comment = copy_unless_empty(cells[AT_COMMENT]),
        .submit_line = copy_unless_empty(cells[AT_SUBMIT_LINE]),
        .std_out = copy_unless_empty(cells[AT_OUT]),
        .std_err = copy_unless_empty(cells[AT_ERR]),
        .std_in = copy_unless_empty(cells[AT_IN]),
        .from_accounting = true,
    };
    if (job->steps.len && !steps_find(&job->steps, "batch"))
        job->detail->batch_flag = xstrdup("0");
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->on_done(request->context, result);
}

static void add_job(struct slurm *slurm, const struct job *job, struct strings *argv)
{
    strings_addf(argv, "--jobs=%s", job->key.kind == ID_RANGE ? format_count(job->key.base).text : job->id);
    slurm_add_cluster(slurm, argv);
}

struct query *stored_detail(struct slurm *slurm, struct job *job, query_done *on_done, void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){job, on_done, context};
    struct query_spec spec = query_table(columns, COUNT_OF(columns));
    /* Naming a column that this release lacks is an error, whereas ALL gives those that it has. */
    strings_add_all(&spec.command, "sacct", "--allusers", "--allocations", "--parsable", "--format=ALL",
                    NULL);
    strings_addf(&spec.command, "--delimiter=%s", spec.separator);
    add_job(slurm, job, &spec.command);
    spec.has_header = true;
    spec.on_row = take_row;
    spec.on_done = take_end;
    spec.context = request;
    spec.release = free;
    return query_start(slurm, &spec);
}

struct query *stored_script(struct slurm *slurm, const struct job *job, bool from_controller,
                            query_done *on_done, void *context)
{
    struct query_spec spec = {.on_done = on_done, .context = context};
    if (from_controller) {
        strings_add(&spec.command, "scontrol");
        slurm_add_cluster(slurm, &spec.command);
        uint32_t id = job->key.kind == ID_HET || !job->raw_id ? job->key.base : job->raw_id;
        strings_add_all(&spec.command, "write", "batch_script", format_count(id).text, "-", NULL);
    } else {
        strings_add_all(&spec.command, "sacct", "--allusers", "--batch-script", NULL);
        add_job(slurm, job, &spec.command);
    }
    return query_start(slurm, &spec);
}

const char *stored_script_text(const char *output)
{
    /* sacct puts a title and a rule above it. Every script that sbatch takes starts with "#!". */
    if (str_starts(output, "#!"))
        return output;
    const char *start = strstr(output, "-\n#!");
    return start ? start + 2 : NULL;
}
