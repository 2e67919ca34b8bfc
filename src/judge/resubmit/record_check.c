#include "judge/resubmit/record_check.h"

#include "judge/limits/allocation.h"
#include "model/log_name.h"
#include "script/submission.h"
#include "util/buf.h"
#include "util/path_text.h"
#include "util/str.h"

static enum agreement same_if(bool same)
{
    return same ? AGREEMENT_SAME : AGREEMENT_OTHER;
}

static const struct job_detail *detail_of(const struct job_record *record)
{
    return (record->remembered ? record->remembered : record->job)->detail;
}

static const struct partition *partition_of(const struct job_record *record)
{
    return site_partition(record->site, str_or(record->job->partition, "?"));
}

static const struct directive *find_any(const struct directives *list, const char *options)
{
    const struct directive *last = NULL;
    VEC_EACH (given, list)
        if (!given->fault && !given->component && str_listed(options, given->option->name))
            last = given;
    return last;
}

static const char *recorded_text(const struct job_record *record, const char *option)
{
    const struct job *job = record->job;
    const struct job_detail *detail = detail_of(record);
    const char *const texts[][2] = {
        {"job-name", job->name},     {"partition", job->partition},    {"account", job->account},
        {"qos", job->qos},           {"comment", detail->comment},     {"reservation", detail->reservation},
        {"output", detail->std_out}, {"constraint", detail->features}, {"error", detail->std_err},
        {"input", detail->std_in},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (str_eq(option, texts[i][0]))
            return texts[i][1];
    return NULL;
}

static char *restore_text(const struct job_record *record, const char *option)
{
    const char *text = recorded_text(record, option);
    return text ? xasprintf("--%s=%s", option, text) : NULL;
}

/* Accounting leaves out some of these, as the site chooses. */
static enum agreement compare_text(const struct job_record *record, const struct sbatch_request *request,
                                   const char *option)
{
    const char *recorded = recorded_text(record, option);
    const char *given = directives_value(&request->options, option);
    if (!recorded && !record->remembered)
        return AGREEMENT_UNKNOWN;
    if (!given && str_eq(option, "job-name"))
        given = request->default_name;
    return same_if(str_eq(str_or(given, ""), str_or(recorded, "")));
}

/* A job may be given a list of these, and gets one. */
static enum agreement compare_choice(const struct job_record *record, const struct sbatch_request *request,
                                     const char *option)
{
    const struct partition *usual = site_partition(record->site, NULL);
    const char *fallback = str_eq(option, "account") ? record->default_account : record->default_qos;
    if (str_eq(option, "partition"))
        fallback = usual ? usual->name : NULL;
    const char *recorded = recorded_text(record, option);
    const char *given = str_or(directives_value(&request->options, option), fallback);
    if (!recorded || !given)
        return AGREEMENT_UNKNOWN;
    char *first = xstrndup(recorded, strcspn(recorded, ","));
    bool listed = str_listed_caseless(given, first);
    free(first);
    return same_if(listed);
}

char *record_log_path(const struct job_record *record, const char *pattern)
{
    struct job job = *record->job;
    struct job_detail detail = {.work_dir = job.detail->work_dir};
    detail.std_out = pattern ? xstrdup(pattern) : NULL;
    job.detail = &detail;
    char *path = log_path_of(&job, false, NULL);
    free(detail.std_out);
    return path;
}

static bool same_log(const struct job_record *record, const char *one, const char *other)
{
    char *first = record_log_path(record, one);
    char *second = record_log_path(record, other);
    bool same = path_same("/", first, second);
    free(first);
    free(second);
    return same;
}

static enum agreement compare_file(const struct job_record *record, const struct sbatch_request *request,
                                   const char *option)
{
    const char *recorded = recorded_text(record, option);
    const char *given = directives_value(&request->options, option);
    if (!recorded && !record->remembered)
        return AGREEMENT_UNKNOWN;
    if (str_eq(option, "input"))
        return same_if(same_log(record, str_or(given, "/dev/null"), str_or(recorded, "/dev/null")));
    const char *otherwise = str_eq(option, "error") ? recorded_text(record, "output") : NULL;
    return same_if(same_log(record, str_or(given, otherwise), str_or(recorded, otherwise)));
}

static enum agreement compare_time(const struct job_record *record, const struct sbatch_request *request,
                                   const char *option)
{
    const struct partition *partition = partition_of(record);
    const char *given = directives_value(&request->options, option);
    int64_t seconds = sbatch_seconds(given);
    if (!given && partition)
        seconds = partition->default_time_s > 0 ? partition->default_time_s : partition->max_time_s;
    int64_t recorded = record->job->limit_s;
    bool may_shrink = given && find_any(&request->options, "time-min deadline");
    if (recorded <= 0 || seconds <= 0 || (may_shrink && recorded < seconds))
        return AGREEMENT_UNKNOWN;
    return same_if(seconds == recorded);
}

static char *restore_time(const struct job_record *record, const char *option)
{
    int64_t seconds = record->job->limit_s;
    if (seconds <= 0)
        return NULL;
    return xasprintf("--%s=%s", option, seconds == UNLIMITED ? "0" : sizing_value(SIZED_TIME, seconds).text);
}

static bool has_gpu_defaults(const struct job_record *record, const struct resource_request *asked)
{
    const struct partition *partition = partition_of(record);
    return (asked->gpus || record->job->gpus > 0) &&
           (!partition || partition->job_defaults || site_setting(record->site, "JobDefaults") ||
            site_setting(record->site, "DefMemPerGPU") || site_setting(record->site, "DefCpuPerGPU"));
}

static enum agreement compare_shape(const struct job_record *record, const struct sbatch_request *request,
                                    const char *options)
{
    (void)options;
    const struct job *job = record->job;
    const struct job *remembered = record->remembered;
    struct resource_request asked;
    resource_request_of_script(&asked, &request->options, record->site);
    if (job->resized)
        return AGREEMENT_UNKNOWN;
    if (job->node_count > 0 && (job->node_count < asked.nodes || job->node_count > asked.max_nodes))
        return AGREEMENT_OTHER;
    if (remembered && remembered->tasks > 0 && find_any(&request->options, "ntasks") &&
        remembered->tasks != asked.tasks)
        return AGREEMENT_OTHER;
    int64_t cpus = job->req_cpus > 0 ? job->req_cpus : job->cpus;
    if (asked.cpus == cpus)
        return job->node_count <= asked.tasks ? AGREEMENT_SAME : AGREEMENT_UNKNOWN;
    struct allocation allocation = allocation_for(record->site, partition_of(record), &asked);
    bool site_may_add = allocation.known ? allocation.most.cpus != asked.cpus || allocation.has_hidden_nodes
                                         : has_gpu_defaults(record, &asked) || asked.exclusive;
    bool may_differ =
        job->req_cpus <= 0 || site_may_add || job->node_count > asked.nodes || job->cpus > cpus ||
        find_any(&request->options, "overcommit hint threads-per-core cores-per-socket nodelist "
                                    "sockets-per-node extra-node-info ntasks-per-socket "
                                    "ntasks-per-core core-spec thread-spec nodefile");
    return may_differ ? AGREEMENT_UNKNOWN : AGREEMENT_OTHER;
}

static int64_t recorded_bytes(const struct job *job)
{
    int64_t asked = parse_size(job->req_mem, MIB);
    return asked > 0 ? asked : job->mem_alloc_bytes;
}

static enum agreement compare_memory(const struct job_record *record, const struct sbatch_request *request,
                                     const char *options)
{
    const struct job *job = record->job;
    const struct partition *partition = partition_of(record);
    const struct directive *given = find_any(&request->options, options);
    struct resource_request asked;
    resource_request_of_script(&asked, &request->options, record->site);
    struct mem_rule rule = given ? asked.mem : site_default_mem(record->site, partition);
    int64_t each = MAX_OF(rule.per_cpu_bytes, rule.per_node_bytes);
    int64_t total = recorded_bytes(job);
    int64_t most = site_max_mem(record->site, partition).per_cpu_bytes;
    if (total <= 0 || !site_tracks_memory(record->site, partition) ||
        (most > 0 && rule.per_cpu_bytes > most) ||
        (given ? each <= 0 || str_eq(given->option->name, "mem-per-gpu")
               : !partition || has_gpu_defaults(record, &asked)))
        return AGREEMENT_UNKNOWN;
    if (each <= 0) /* with no default, a job gets all of a node's */
        return total / MAX_OF(job->node_count, 1) < partition->max_node_bytes ? AGREEMENT_OTHER
                                                                              : AGREEMENT_UNKNOWN;
    int64_t count = total % each ? 0 : total / each;
    return same_if(parse_size(detail_of(record)->min_memory, MIB) == each ||
                   (rule.per_cpu_bytes > 0 ? count && (count == job->req_cpus || count == job->cpus)
                                           : count >= asked.nodes && count <= job->node_count));
}

static char *restore_memory(const struct job_record *record, const char *options)
{
    (void)options;
    int64_t for_node = recorded_bytes(record->job) / MAX_OF(record->job->node_count, 1);
    int64_t least = parse_size(detail_of(record)->min_memory, MIB);
    bool per_cpu = least > 0 && least < for_node;
    return xasprintf("--%s=%s", per_cpu ? "mem-per-cpu" : "mem",
                     sizing_value(SIZED_MEM, least > 0 ? least : for_node).text);
}

static enum agreement compare_exclusive(const struct job_record *record, const struct sbatch_request *request,
                                        const char *option)
{
    const struct job *job = record->job;
    const struct partition *partition = partition_of(record);
    const struct directive *given = find_any(&request->options, option);
    if (!partition || site_whole_nodes(record->site, partition) || (given && given->value))
        return AGREEMENT_UNKNOWN;
    struct resource_request got;
    resource_request_of_job(&got, record->remembered ? record->remembered : job);
    /* Accounting shows it only by whole nodes, and far more CPUs than two threads of a core explain. */
    got.exclusive |= job->req_cpus > 0 && job->cpus > 2 * (job->req_cpus + got.nodes) &&
                     job->cpus == got.nodes * partition->max_node_cpus;
    return got.exclusive || record->remembered ? same_if(got.exclusive == (given != NULL))
                                               : AGREEMENT_UNKNOWN;
}

static char *restore_exclusive(const struct job_record *record, const char *option)
{
    bool had = compare_exclusive(record, &(struct sbatch_request){0}, option) == AGREEMENT_OTHER;
    return had ? xasprintf("--%s", option) : NULL;
}

/* Slurm writes "gres:gpu:2,gres:tmp:1", or from 23.11 "gres/gpu:2". */
static char *without_gres(const char *list)
{
    struct strings items = {0};
    struct buf text = {0};
    strings_split(&items, list, ",");
    VEC_EACH (item, &items)
        buf_join(&text, ",", *item + (str_starts(*item, "gres:") || str_starts(*item, "gres/") ? 5 : 0));
    strings_free(&items);
    return buf_take(&text);
}

static enum agreement compare_gres(const struct job_record *record, const struct sbatch_request *request,
                                   const char *options)
{
    const struct job *job = record->job;
    const struct job_detail *detail = detail_of(record);
    struct resource_request asked;
    struct resource_request got;
    resource_request_of_script(&asked, &request->options, record->site);
    resource_request_of_job(&got, record->remembered ? record->remembered : job);
    bool given = find_any(&request->options, options) != NULL;
    if (!given && (detail->tres_per_node || detail->tres_per_job))
        return AGREEMENT_OTHER;
    if (asked.gpus == got.gpus || (got.gpus && asked.node_gpus * got.nodes == got.gpus))
        return given && !got.gpus ? AGREEMENT_UNKNOWN : AGREEMENT_SAME;
    /* A whole node comes with all its GPUs, and a site may not count them at all. */
    bool whole = asked.exclusive || job->cpus > 2 * MAX_OF(job->req_cpus, 0) ||
                 site_whole_nodes(record->site, partition_of(record));
    return whole || !got.gpus || find_any(&request->options, "gpus-per-socket gpus-per-task")
               ? AGREEMENT_UNKNOWN
               : AGREEMENT_OTHER;
}

static char *restore_gres(const struct job_record *record, const char *options)
{
    (void)options;
    const struct job *job = record->job;
    const struct job_detail *detail = detail_of(record);
    if (!detail->tres_per_node && !detail->tres_per_job)
        return xasprintf(job->node_count == 1 ? "--gres=gpu:%d" : "--gpus=%d", job->gpus);
    char *list = without_gres(str_or(detail->tres_per_node, detail->tres_per_job));
    char *option = detail->tres_per_node ? xasprintf("--gres=%s", list)
                                         : xasprintf("--gpus=%s", list + (str_starts(list, "gpu:") ? 4 : 0));
    free(list);
    return option;
}

/* The plan names the tasks, so one that came from the environment needs no restoring. */
static enum agreement compare_array(const struct job_record *record, const struct sbatch_request *request,
                                    const char *option)
{
    enum id_kind kind = record->job->key.kind;
    return same_if((kind == ID_TASK || kind == ID_RANGE) == (find_any(&request->options, option) != NULL));
}

const struct record_field record_fields[] = {
    {"job-name", compare_text, restore_text, false},
    {"partition", compare_choice, restore_text, true},
    {"account", compare_choice, restore_text, true},
    {"qos", compare_choice, restore_text, true},
    {"time", compare_time, restore_time, true},
    {"reservation", compare_text, restore_text, false},
    {"constraint", compare_text, restore_text, false},
    {"comment", compare_text, restore_text, false},
    {"output", compare_file, restore_text, false},
    {"error", compare_file, restore_text, false},
    {"input", compare_file, restore_text, false},
    {"mem mem-per-cpu mem-per-gpu", compare_memory, restore_memory, false},
    {"exclusive", compare_exclusive, restore_exclusive, false},
    {"gres gpus gpus-per-node gpus-per-task gpus-per-socket tres-per-task", compare_gres, restore_gres,
     false},
    {"ntasks cpus-per-task nodes ntasks-per-node", compare_shape, NULL, false},
    {"array", compare_array, NULL, false},
};
const size_t record_field_count = COUNT_OF(record_fields);

void sbatch_request_make(struct sbatch_request *out, const struct submit_line *line,
                         const struct directives *script)
{
    *out = (struct sbatch_request){.options.components = script->components,
                                   .default_name = line->script ? str_base_name(line->script) : "wrap"};
    directives_lay_over(&out->options, script);
    directives_lay_over(&out->options, &line->options);
}

const struct record_field *record_field_of(const char *option)
{
    for (size_t i = 0; i < record_field_count; i++)
        if (str_listed(record_fields[i].options, option))
            return &record_fields[i];
    return NULL;
}

const struct directive *record_field_find(const struct record_field *field, const struct directives *list)
{
    return find_any(list, field->options);
}

bool record_has_text(const struct job_record *record, const char *option, const char *value)
{
    const char *recorded = recorded_text(record, option);
    if (str_eq(option, "chdir")) {
        char *directory = path_resolve("/", record->job->detail->work_dir);
        char *end = path_resolve("/", value);
        bool ends = str_ends(directory, end) || str_eq(end, "/");
        free(directory);
        free(end);
        return ends;
    }
    if (str_eq(option, "error") && !recorded)
        recorded = recorded_text(record, "output");
    if (recorded && str_listed("output error input", option))
        return *value && same_log(record, value, recorded);
    return recorded && str_eq(recorded, value);
}
