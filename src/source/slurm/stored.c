#include "source/slurm/stored.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

enum {
    AT_RAW_ID,
    AT_USER,
    AT_GROUP,
    AT_WORK_DIR,
    AT_RESERVATION,
    AT_FEATURES,
    AT_COMMENT,
    AT_SUBMIT_LINE, /* from here on, only some releases have them */
    AT_OUT,
    AT_ERR,
    AT_IN,
    AT_SLUID
};
/* None is of QOS or TRES, for each of which sacct makes one more request of slurmdbd. */
static const char *const columns[] = {"JobIDRaw",    "User",        "Group",   "WorkDir",
                                      "Reservation", "Constraints", "Comment", "SubmitLine",
                                      "StdOut",      "StdErr",      "StdIn",   "OriginalSLUID"};

struct request {
    struct slurm *slurm;
    struct jobs jobs;        /* borrowed */
    struct job_detail *last; /* a share of the one before, which the jobs of a sweep often repeat */
    struct query *whole, *part;
    query_done *on_done;
    void *context;
};

static char *copy_unless_empty(const char *text)
{
    return str_empty(text) ? NULL : xstrdup(text);
}

static void fill(struct request *request, struct job *job, char *const *cells)
{
    struct job_detail *detail =
        job->detail && !job->detail->from_accounting ? job_detail_copy(job->detail) : NULL;
    if (!detail) {
        detail = xmalloc(sizeof *detail);
        *detail = (struct job_detail){
            .group = copy_unless_empty(cells[AT_GROUP]),
            .work_dir = copy_unless_empty(cells[AT_WORK_DIR]),
            .reservation = copy_unless_empty(cells[AT_RESERVATION]),
            .features = copy_unless_empty(cells[AT_FEATURES]),
            .comment = copy_unless_empty(cells[AT_COMMENT]),
            .std_out = copy_unless_empty(cells[AT_OUT]),
            .std_err = copy_unless_empty(cells[AT_ERR]),
            .std_in = copy_unless_empty(cells[AT_IN]),
            .sluid = copy_unless_empty(cells[AT_SLUID]),
            .batch_flag = job->steps.len && !steps_find(&job->steps, "batch") ? xstrdup("0") : NULL,
            .from_accounting = true,
        };
    }
    free(detail->submit_line);
    detail->submit_line = copy_unless_empty(cells[AT_SUBMIT_LINE]);
    detail->accounting_read = true;
    if (job_detail_equals(detail, request->last)) {
        job_detail_free(detail);
    } else {
        job_detail_free(request->last);
        request->last = detail;
    }
    job_detail_free(job->detail);
    job->detail = job_detail_share(request->last);
}

static void take_row(void *context, char *const *cells)
{
    struct request *request = context;
    int64_t raw_id = parse_count(cells[AT_RAW_ID]);
    VEC_EACH (each, &request->jobs) {
        struct job *job = *each;
        /* Slurm uses its numbers again, and a record without a directory is a short job's end alone. */
        if ((job->raw_id ? raw_id == job->raw_id : request->jobs.len == 1) &&
            (!job->user || str_eq(job->user, cells[AT_USER])) && !str_empty(cells[AT_WORK_DIR]))
            fill(request, job, cells);
    }
}

static void release(void *context)
{
    struct request *request = context;
    query_cancel(request->part);
    job_detail_free(request->last);
    VEC_FREE(&request->jobs);
    free(request);
}

static void take_end(void *context, const struct query_result *result)
{
    struct request *request = context;
    request->part = NULL;
    request->on_done(request->context, result);
    query_cancel(request->whole);
}

static void add_jobs(struct slurm *slurm, const struct job *const *jobs, size_t count, struct strings *argv)
{
    struct buf ids = {0};
    for (size_t i = 0; i < count; i++)
        buf_join(&ids, ",",
                 jobs[i]->key.kind == ID_RANGE ? format_count(jobs[i]->key.base).text : jobs[i]->id);
    strings_addf(argv, "--jobs=%s", buf_str(&ids));
    slurm_add_cluster(slurm, argv);
    buf_free(&ids);
}

static void ask_rows(struct request *request)
{
    struct query_spec spec = query_table(columns, COUNT_OF(columns));
    strings_add_all(&spec.command, "sacct", "--allusers", "--allocations", "--parsable", NULL);
    strings_addf(&spec.command, "--format=%s", request->slurm->detail_columns);
    strings_addf(&spec.command, "--delimiter=%s", spec.separator);
    add_jobs(request->slurm, (const struct job *const *)request->jobs.at, request->jobs.len, &spec.command);
    spec.has_header = spec.may_be_slow = true;
    spec.on_row = take_row;
    spec.on_done = take_end;
    spec.context = request;
    request->part = query_start(request->slurm, &spec);
}

static void take_columns(void *context, const struct query_result *result)
{
    struct request *request = context;
    if (result->status != QUERY_OK) {
        take_end(request, result);
        return;
    }
    struct strings offered = {0};
    struct buf format = {0};
    strings_split(&offered, result->output, " \n");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        bool has = i < AT_SUBMIT_LINE;
        VEC_EACH (name, &offered)
            has |= str_eq(*name, columns[i]);
        if (has)
            buf_join(&format, ",", columns[i]);
    }
    strings_free(&offered);
    free(request->slurm->detail_columns);
    request->slurm->detail_columns = buf_take(&format);
    ask_rows(request);
}

/* Naming a column that this release lacks is an error. sacct lists its own without asking any daemon. */
static void ask_columns(struct request *request)
{
    struct query_spec spec = {.on_done = take_columns, .context = request};
    strings_add_all(&spec.command, "sacct", "--helpformat", NULL);
    request->part = query_start(request->slurm, &spec);
}

struct query *stored_detail(struct slurm *slurm, struct job *const *jobs, size_t count, query_done *on_done,
                            void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){.slurm = slurm, .on_done = on_done, .context = context};
    for (size_t i = 0; i < count; i++)
        jobs_add(&request->jobs, jobs[i]);
    if (request->slurm->detail_columns)
        ask_rows(request);
    else
        ask_columns(request);
    return request->whole = query_of_parts(release, request);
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
        add_jobs(slurm, &job, 1, &spec.command);
        spec.may_be_slow = true;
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
