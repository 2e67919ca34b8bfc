#include "source/slurm/sacct_row.h"

#include "model/hostlist.h"
#include "model/tres.h"
#include "source/slurm/admin_comment.h"
#include "source/slurm/sacct_cell.h"
#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

const char *const sacct_titles[SACCT_COLUMN_COUNT] = {
#define X(name, title) title,
    SACCT_ASKED_COLUMNS(X) SACCT_OTHER_COLUMNS(X)
#undef X
};

struct row_id {
    const char *text;
    size_t job_len;   /* of the part that names the job, without the mark of a cut */
    const char *step; /* what follows the dot, or NULL */
    bool cut;         /* before any dot, so that the row may be a job's or a step's */
    struct job_id key;
};

static bool is_step_id(const char *text)
{
    const char *at = text;
    while ((*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z') || *at == '+')
        at++;
    return at > text && !*at;
}

static bool read_id(const char *const *cells, struct row_id *id)
{
    *id = (struct row_id){.text = cells[SACCT_ID] ? cells[SACCT_ID] : cells[SACCT_RAW_ID]};
    const char *rest = job_id_parse(id->text, &id->key);
    if (rest && (!*rest || *rest == '.')) {
        id->job_len = (size_t)(rest - id->text);
        id->step = *rest ? rest + 1 : NULL;
        return !id->step || is_step_id(id->step);
    }
    id->job_len = id->text ? strspn(id->text, "0123456789_[],-:%+") : 0;
    if (!id->key.base || id->job_len < 2 || id->text[id->job_len] || id->text[--id->job_len] != '+')
        return false;
    id->cut = true;
    if (!id->text[strspn(id->text, "0123456789") + 1])
        id->key.kind = ID_PLAIN;
    return true;
}

static bool names_job(const struct row_id *id, const struct job *job)
{
    if (!job || strncmp(job->id, id->text, id->job_len) != 0)
        return false;
    return id->cut || !job->id[id->job_len];
}

/* For an id that was cut, or whose ".0" a spreadsheet dropped: sacct leaves other cells empty for a step than
 * for a job. */
static bool looks_like_step(const char *const *cells, const struct job *job)
{
    if (!str_empty(cells[SACCT_USER]) || !str_empty(cells[SACCT_LIMIT]) || !str_empty(cells[SACCT_PARTITION]))
        return false;
    return (cells[SACCT_USER] && job->user) || (cells[SACCT_LIMIT] && job->limit_s != UNKNOWN) ||
           (cells[SACCT_PARTITION] && job->partition) || !str_empty(cells[SACCT_TASKS]) ||
           !str_empty(cells[SACCT_MAX_RSS]) || !str_empty(cells[SACCT_IN_TOTAL]) ||
           str_listed("batch extern", str_or(cells[SACCT_NAME], "?"));
}

static const char *whole_step_id(const char *id, const char *name)
{
    static const char *const frames[] = {"batch", "extern", "interactive"};
    size_t len = strlen(id);
    if (id[len - 1] != '+')
        return id;
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        if (len > 1 ? strncmp(id, frames[i], len - 1) == 0 : name && strncmp(name, frames[i], 9) == 0)
            return frames[i];
    return id;
}

static int64_t read_elapsed(struct sacct_cells *cells, int64_t start, int64_t end, int32_t cpus)
{
    double seconds = cell_clock(cells, SACCT_ELAPSED);
    int32_t raw = cell_count(cells, SACCT_ELAPSED_RAW);
    if (raw != UNKNOWN || !isnan(seconds))
        return raw != UNKNOWN ? raw : (int64_t)seconds;
    int64_t reserved = cell_size(cells, SACCT_CPU_TIME_RAW);
    seconds = reserved != UNKNOWN ? (double)reserved : cell_clock(cells, SACCT_CPU_TIME);
    if (cpus > 0 && !isnan(seconds))
        return (int64_t)(seconds / cpus);
    return start > 0 && end >= start ? end - start : UNKNOWN;
}

static double read_cpu_time(struct sacct_cells *cells)
{
    double total = cell_clock(cells, SACCT_TOTAL_CPU);
    return isnan(total) ? cell_clock(cells, SACCT_USER_CPU) + cell_clock(cells, SACCT_SYSTEM_CPU) : total;
}

static const char *read_nodes(struct sacct_cells *cells, int32_t *count)
{
    const char *nodes = cells->at[SACCT_NODES];
    if (str_empty(nodes) || (*nodes == 'N' && str_starts(nodes, "None assig")))
        return NULL;
    if (*count == UNKNOWN && !str_ends(nodes, "+")) {
        struct strings names = {0};
        if (!strpbrk(nodes, "[,"))
            *count = 1;
        else if (hostlist_expand(nodes, &names))
            *count = (int32_t)names.len;
        strings_free(&names);
    }
    return intern(nodes);
}

static int32_t count_in(const char *tres, const char *name)
{
    int64_t count = tres_count(tres, name);
    return count < INT32_MAX ? (int32_t)count : UNKNOWN;
}

static void read_step(struct sacct_cells *cells, const struct job *job, struct step *step)
{
    char spare[2][SACCT_TRES_SIZE];
    step->name =
        str_eq(cells->at[SACCT_NAME], step->id) ? intern_share(step->id) : intern(cells->at[SACCT_NAME]);
    step->state = cell_state(cells);
    cell_exit(cells, &step->exit_code, &step->exit_signal);
    step->tasks = cell_count(cells, SACCT_TASKS);
    step->cpus = cell_count(cells, SACCT_CPUS);
    step->node_count = cell_count(cells, SACCT_NODE_COUNT);
    if (step->cpus == UNKNOWN)
        step->cpus = count_in(cell_tres(cells, SACCT_TRES, spare[0]), "cpu");
    if (step->node_count == UNKNOWN)
        step->node_count = count_in(cell_tres(cells, SACCT_TRES, spare[0]), "node");
    step->nodes = read_nodes(cells, &step->node_count);
    step->start = cell_time(cells, SACCT_START);
    step->end = cell_time(cells, SACCT_END);
    step->elapsed_s = read_elapsed(cells, step->start, step->end, step->cpus);
    step->total_cpu_s = read_cpu_time(cells);
    step->ave_cpu_s = cell_clock(cells, SACCT_AVE_CPU);
    step->max_rss_bytes = cell_size(cells, SACCT_MAX_RSS);
    step->ave_rss_bytes = cell_size(cells, SACCT_AVE_RSS);
    step->max_vm_bytes = cell_size(cells, SACCT_MAX_VM);
    step_set_usage(step, cell_tres(cells, SACCT_IN_TOTAL, spare[0]),
                   cell_tres(cells, SACCT_OUT_TOTAL, spare[1]));
    if (step->max_rss_bytes == UNKNOWN)
        step->max_rss_bytes = tres_size(cell_tres(cells, SACCT_IN_MAX, spare[0]), "mem", 1);
    if (job->node_count > 1) {
        step->max_rss_node = intern(str_or(cells->at[SACCT_MAX_RSS_NODE], NULL));
        if (str_eq(step->id, "batch"))
            step->mem_alloc_bytes = tres_size(cell_tres(cells, SACCT_TRES, spare[0]), "mem", MIB);
    }
    if (step->tasks > 1) {
        step->max_cpu_s = tres_clock(cell_tres(cells, SACCT_IN_MAX, spare[0]), "cpu");
        step->min_cpu_s = cell_clock(cells, SACCT_MIN_CPU);
        step->min_cpu_node = intern(cells->at[SACCT_MIN_CPU_NODE]);
    }
}

/* Before 20.11: "gpu:2" or "gpu:a100:2". */
static int32_t gpus_in_gres(const char *gres)
{
    const char *gpu = gres ? strstr(gres, "gpu") : NULL;
    const char *colon = gpu ? memrchr(gpu, ':', strcspn(gpu, ",(")) : NULL;
    long count = colon ? strtol(colon + 1, NULL, 10) : 0;
    return count > 0 && count < INT32_MAX ? (int32_t)count : UNKNOWN;
}

static void read_resources(struct sacct_cells *cells, struct job *job)
{
    char spare[2][SACCT_TRES_SIZE];
    const char *given = cell_tres(cells, SACCT_TRES, spare[0]);
    const char *asked = cell_tres(cells, SACCT_REQ_TRES, spare[1]);
    const char *tres = given ? given : asked;
    job_set_tres(job, tres);
    /* GPUs come before memory in the list, so one that was cut earlier says nothing of them. */
    if (job->gpus == 0 && (tres == spare[0] || tres == spare[1]) && !strstr(tres, "mem="))
        job->gpus = UNKNOWN;
    if (job->gpus == UNKNOWN)
        job->gpus = gpus_in_gres(cells->at[SACCT_GRES]);

    int32_t cpus = cell_count(cells, SACCT_CPUS);
    int32_t nodes = cell_count(cells, SACCT_NODE_COUNT);
    job->req_cpus = cell_count(cells, SACCT_REQ_CPUS);
    if (job->req_cpus <= 0)
        job->req_cpus = count_in(asked, "cpu");
    /* The columns round large counts to "1.25K"; so may the list, but never more. */
    if (cpus > 0 && !(given && job->cpus > 0))
        job->cpus = cpus;
    if (job->cpus <= 0)
        job->cpus = job->req_cpus > 0 ? job->req_cpus : UNKNOWN;
    if (nodes > 0)
        job->node_count = nodes;
    job->nodes = read_nodes(cells, &job->node_count);

    job->req_mem = intern(cells->at[SACCT_REQ_MEM]);
    if (!given || job->mem_alloc_bytes == UNKNOWN) {
        int64_t bytes = cell_req_mem(cells, job->cpus, job->node_count);
        job->mem_alloc_bytes = bytes > 0 ? bytes : job->mem_alloc_bytes;
    }
}

static void read_job(struct sacct_cells *cells, struct job *job)
{
    const char *const *at = cells->at;
    job->accounted = true;
    job->cluster = intern(at[SACCT_CLUSTER]);
    job->name = intern(at[SACCT_NAME]);
    job->user = intern(at[SACCT_USER]);
    job->group = intern(at[SACCT_GROUP]);
    job->account = intern(at[SACCT_ACCOUNT]);
    job->partition = intern(at[SACCT_PARTITION]);
    job->qos = intern(at[SACCT_QOS]);
    job->work_dir = intern(at[SACCT_WORK_DIR]);
    int64_t raw_id = parse_count(at[SACCT_RAW_ID]);
    if (!str_empty(at[SACCT_RAW_ID]) && (*at[SACCT_RAW_ID] < '0' || *at[SACCT_RAW_ID] > '9'))
        cells->bad = SACCT_RAW_ID;
    if (raw_id > 0 && raw_id <= UINT32_MAX)
        job->raw_id = (uint32_t)raw_id;
    job->state = cell_state(cells);
    cell_count(cells, SACCT_TASKS); /* only steps have one, but text here shows that the cells have shifted */
    read_resources(cells, job);
    admin_comment_read(at[SACCT_ADMIN_COMMENT], job);
    job->submit = cell_time(cells, SACCT_SUBMIT);
    job->eligible = cell_time(cells, SACCT_ELIGIBLE);
    job->start = cell_time(cells, SACCT_START);
    job->end = cell_time(cells, SACCT_END);
    job->elapsed_s = read_elapsed(cells, job->start, job->end, job->cpus);
    job->limit_s = cell_limit(cells);
    job->total_cpu_s = read_cpu_time(cells);
    job->ran_before = cell_count(cells, SACCT_RESTARTS) > 0;
    if (job_phase(job) != PHASE_WAITING && job_phase(job) != PHASE_RUNNING)
        cell_exit(cells, &job->exit_code, &job->exit_signal);
    if (!str_empty(at[SACCT_SUBMIT_LINE])) {
        job->detail = xcalloc(1, sizeof *job->detail);
        job->detail->submit_line = xstrdup(at[SACCT_SUBMIT_LINE]);
    }
}

static struct job *new_job(const struct row_id *id)
{
    char *text = id->step ? xstrndup(id->text, id->job_len) : NULL;
    struct job *job = job_new_as(text ? text : id->text, &id->key);
    free(text);
    return job;
}

enum sacct_column sacct_rows_add(struct sacct_rows *rows, const char *const *cells)
{
    struct row_id id;
    if (!read_id(cells, &id))
        return SACCT_ID;
    bool follows = names_job(&id, rows->job);
    if (follows && rows->job->cluster && !str_empty(cells[SACCT_CLUSTER]))
        follows = str_eq(rows->job->cluster, cells[SACCT_CLUSTER]);
    if (follows && !id.step && looks_like_step(cells, rows->job))
        id.step = id.cut ? "+" : "0";
    if (!id.step || !follows) {
        sacct_rows_end_record(rows);
        rows->job = new_job(&id);
        if (id.step)
            rows->job->cluster = intern(cells[SACCT_CLUSTER]);
    }
    struct sacct_cells row = {cells, SACCT_NO_COLUMN};
    if (id.step && !rows->job->steps.cap)
        VEC_RESERVE(&rows->job->steps, MAX_OF(MIN_OF(rows->last_steps, (size_t)3), (size_t)1));
    if (id.step)
        read_step(&row, rows->job, steps_add(&rows->job->steps, whole_step_id(id.step, cells[SACCT_NAME])));
    else
        read_job(&row, rows->job);
    rows->job->damaged |= row.bad != SACCT_NO_COLUMN;
    return row.bad;
}

static void take_earlier_size(struct sacct_rows *rows, struct job *job)
{
    struct job *earlier = rows->resized.len && job->accounted ? map_get(&rows->resized, job->id) : NULL;
    if (!earlier)
        return;
    map_remove(&rows->resized, earlier->id);
    bool is_repeat =
        job->state == STATE_RESIZING && job->end == earlier->end && job->elapsed_s == earlier->elapsed_s;
    if (earlier->cluster != job->cluster || earlier->user != job->user) {
        rows->on_job(rows->context, earlier);
        return;
    }
    if (!is_repeat)
        job_merge_resized(earlier, job);
    job_free(earlier);
}

void sacct_rows_end_record(struct sacct_rows *rows)
{
    struct job *job = rows->job;
    rows->job = NULL;
    if (!job || (rows->is_repeat && rows->is_repeat(rows->context, job))) {
        job_free(job);
        return;
    }
    rows->last_steps = job->steps.len;
    take_earlier_size(rows, job);
    VEC_EACH (step, &job->steps)
        if (!step_is_frame(step) && !step_is_probe(step))
            job->tasks = MAX_OF(job->tasks, step->tasks);
    /* The next record counts as submitted at the resize, so other jobs may come between the two. */
    if (job->state == STATE_RESIZING && !rows->each_size && !str_ends(job->id, "+"))
        map_put(&rows->resized, job->id, job);
    else
        rows->on_job(rows->context, job);
}

void sacct_rows_end(struct sacct_rows *rows)
{
    sacct_rows_end_record(rows);
    for (size_t i = 0; i < rows->resized.cap; i++)
        if (rows->resized.slots[i].key)
            rows->on_job(rows->context, rows->resized.slots[i].value);
    map_free(&rows->resized);
}

static void discard(void *context, struct job *job)
{
    (void)context;
    job_free(job);
}

void sacct_rows_discard(struct sacct_rows *rows)
{
    rows->on_job = discard;
    rows->is_repeat = NULL;
    sacct_rows_end(rows);
}

enum sacct_column sacct_row_check(const char *const *cells)
{
    struct sacct_rows rows = {.on_job = discard};
    enum sacct_column bad = sacct_rows_add(&rows, cells);
    sacct_rows_end(&rows);
    return bad;
}
