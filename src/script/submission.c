#include "script/submission.h"

#include "script/directives.h"
#include "script/purpose.h"
#include "script/sbatch_variables.h"
#include "script/submission_commands.h"
#include "util/str.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <strings.h>

const char *const sized_option_names[SIZED_COUNT] = {
#define X(name, option) option,
    SIZED_OPTIONS(X)
#undef X
};

static int32_t as_count(int64_t count)
{
    return count > 0 && count < INT32_MAX ? (int32_t)count : 0;
}

/* VALUE is [{R|B}:]SIGNAL[@SECONDS]. The seconds are 60 by default, and Slurm may be a minute early. */
static int64_t warning_of(const char *value)
{
    const char *mark = strchr(str_or(value, ""), '@');
    int64_t seconds = mark ? parse_count(mark + 1) : MINUTE;
    return MIN_OF(MAX_OF(seconds, 0), UINT16_MAX) + MINUTE;
}

static void take_signal(struct submission *submission, const char *value)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"HUP", SIGHUP},   {"INT", SIGINT},   {"QUIT", SIGQUIT}, {"ABRT", SIGABRT},
                   {"KILL", SIGKILL}, {"ALRM", SIGALRM}, {"TERM", SIGTERM}, {"CHLD", SIGCHLD},
                   {"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"PIPE", SIGPIPE}, {"URG", SIGURG},
                   {"CONT", SIGCONT}, {"STOP", SIGSTOP}, {"TSTP", SIGTSTP}, {"TTIN", SIGTTIN},
                   {"TTOU", SIGTTOU}, {"XCPU", SIGXCPU}};
    const char *colon = strchr(value, ':');
    submission->warning_s = warning_of(value);
    submission->signals_batch = colon && strcspn(value, "Bb") < (size_t)(colon - value);
    value = colon ? colon + 1 : value;
    value += strncasecmp(value, "SIG", 3) == 0 ? 3 : 0;
    char name[8];
    str_copy(name, MIN_OF(sizeof name, strcspn(value, "@") + 1), value);
    submission->signal = as_count(parse_count(name));
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (str_eq_caseless(name, signals[i].name))
            submission->signal = signals[i].number;
}

static void set_nodes(struct submission *submission, const char *value)
{
    submission->nodes = as_count(sbatch_least_nodes(value));
    submission->nodes_vary =
        strpbrk(value, "-,") && parse_count(value + strcspn(value, "-,") + 1) != submission->nodes;
}

static void take_gpus(struct submission *submission, const char *name, const char *value)
{
    char type[8];
    int32_t *count = str_listed("gres gpus-per-node", name)            ? &submission->node_gpus
                     : str_listed("gpus-per-task tres-per-task", name) ? &submission->task_gpus
                     : str_eq(name, "gpus")                            ? &submission->job_gpus
                                                                       : NULL;
    if (count)
        *count = MAX_OF(as_count(sbatch_gpus(value, !str_starts(name, "gpus"), type, sizeof type)),
                        str_eq(name, "gres") ? 0 : *count);
}

/* Returns the option if it is one that advice may set, else SIZED_COUNT. */
static enum sized_option take_option(struct submission *submission, const char *name, const char *value)
{
    static const enum mem_form forms[SIZED_COUNT] = {
        [SIZED_MEM] = MEM_PER_NODE, [SIZED_MEM_PER_CPU] = MEM_PER_CPU, [SIZED_MEM_PER_GPU] = MEM_PER_GPU};
    int32_t *const counts[SIZED_COUNT] = {[SIZED_TASKS] = &submission->tasks,
                                          [SIZED_TASKS_PER_NODE] = &submission->tasks_per_node,
                                          [SIZED_CPUS_PER_TASK] = &submission->cpus_per_task};
    enum sized_option option = sized_option_named(name);
    submission->exclusive |= str_eq(name, "exclusive") && str_empty(value);
    submission->places_cpus |=
        str_listed("cpus-per-gpu ntasks-per-socket ntasks-per-gpu mincpus "
                   "cores-per-socket sockets-per-node extra-node-info nodelist nodefile",
                   name);
    if (str_eq(name, "tres-per-task") && sbatch_tres_cpus(value) > 0) {
        submission->cpus_per_task = as_count(sbatch_tres_cpus(value));
        submission->places_cpus = true; /* sbatch refuses another count in --cpus-per-task */
    }
    take_gpus(submission, name, value);
    if (option != SIZED_COUNT && forms[option])
        submission->mem_bytes = MAX_OF(sbatch_bytes(value), 0);
    if (str_eq(name, "threads-per-core"))
        submission->threads_per_core = as_count(sbatch_count(value));
    else if (str_eq(name, "hint"))
        submission->threads_per_core = !str_eq(value, "multithread");
    else if (str_eq(name, "signal"))
        take_signal(submission, str_or(value, ""));
    else if (str_eq(name, "time-min"))
        submission->least_time_s = sbatch_seconds(value);
    else if (option == SIZED_NODES)
        set_nodes(submission, value);
    else if (option != SIZED_COUNT && counts[option])
        *counts[option] = as_count(sbatch_count(value));
    else if (option != SIZED_COUNT && forms[option])
        submission->mem_form = forms[option];
    return option;
}

enum sized_option sized_option_named(const char *name)
{
    enum sized_option option = 0;
    while (option < SIZED_COUNT && !str_eq(name, sized_option_names[option]))
        option++;
    return str_eq(name, "tasks-per-node") ? SIZED_TASKS_PER_NODE : option;
}

struct label sizing_value(enum sized_option option, int64_t value)
{
    if (option == SIZED_TIME)
        return format_clock(value);
    if (option < SIZED_MEM)
        return format_count(value);
    struct label label;
    bool whole = value % GIB == 0;
    snprintf(label.text, sizeof label.text, "%" PRId64 "%c", whole ? value / GIB : (value + MIB - 1) / MIB,
             whole ? 'G' : 'M');
    return label;
}

static void take_overrides(struct submission *submission, const struct directives *options)
{
    VEC_EACH (given, options) {
        enum sized_option sized =
            given->fault ? SIZED_COUNT : take_option(submission, given->option->name, given->value);
        submission->on_command_line |= sized == SIZED_COUNT ? 0 : 1U << sized;
    }
}

static void take_command_line(struct submission *submission, const char *text)
{
    struct submit_line line;
    submit_line_read(&line, text);
    take_overrides(submission, &line.options);
    if (line.wrapped) {
        submission_scan_commands(submission, line.wrapped);
        submission->known = !strstr(line.wrapped, " -");
    }
    submit_line_free(&line);
}

static void take_script(struct submission *submission, const char *script, int component)
{
    struct directives list = {0};
    directives_read(&list, script, UNKNOWN);
    VEC_EACH (directive, &list)
        if (directive->option && !directive->fault && directive->component == component)
            take_option(submission, directive->option->name, directive->value);
    submission_scan_commands(submission, script + list.body_start);
    submission->known = component < MAX_OF(list.components, 1);
    directives_free(&list);
}

static int64_t nodes_of(const struct submission *submission, const struct job *job)
{
    return submission->nodes ? submission->nodes : MAX_OF(job->node_count, 1);
}

static int64_t tasks_of(const struct submission *submission, const struct job *job)
{
    return submission->tasks ? submission->tasks
                             : nodes_of(submission, job) * MAX_OF(submission->tasks_per_node, 1);
}

/* A script that was edited since, or overridden by variables, does not tell how the job asked. */
static bool matches_record(const struct submission *submission, const struct job *job)
{
    double cpus = (double)tasks_of(submission, job) * MAX_OF(submission->cpus_per_task, 1);
    return job->req_cpus <= 0 || cpus == job->req_cpus || cpus == job->cpus;
}

void submission_of(const struct job *job, const char *script, struct submission *out)
{
    *out = (struct submission){0};
    if (script)
        take_script(out, script, job->key.kind == ID_HET ? (int)MIN_OF(job->key.index, INT16_MAX) : 0);
    bool from_script = out->has_directives = out->known;
    if (job->archived && job->archived->variables.len) {
        struct submit_line line;
        sbatch_line_of_variables(&line, job->archived->variables.at);
        take_overrides(out, &line.options);
        submit_line_free(&line);
    }
    if (job->detail && job->detail->submit_line && job->key.kind != ID_HET)
        take_command_line(out, job->detail->submit_line);
    out->idles_on_purpose |= job->detail && purpose_is_interactive(job->detail->submit_line);
    out->known = (out->known || from_script) && matches_record(out, job);
    submission_set_counts(out, as_count(nodes_of(out, job)), as_count(tasks_of(out, job)));
    /* Until 21.08 accounting marked the form. */
    const char *form = job->req_mem && *job->req_mem != '0' ? job->req_mem + strlen(job->req_mem) - 1 : "";
    if (!out->mem_form && (out->known || from_script))
        out->mem_form = MEM_DEFAULT;
    else if (!out->mem_form && (*form == 'c' || *form == 'n'))
        out->mem_form = *form == 'c' ? MEM_PER_CPU : MEM_PER_NODE;
}

void submission_mark_job(const struct submission *submission, struct job *job)
{
    /* Slurm counts GPUs only where gres/gpu is in AccountingStorageTRES. Elsewhere the request alone has
     * them. */
    struct submission asked = *submission;
    if (job->detail && job->detail->tres_per_node)
        take_gpus(&asked, "gres", job->detail->tres_per_node);
    char type[8];
    if (job->detail && job->detail->tres_per_job)
        asked.job_gpus = as_count(sbatch_gpus(job->detail->tres_per_job, true, type, sizeof type));
    int64_t gpus = MAX_OF((int64_t)asked.node_gpus * MAX_OF(job->node_count, 1),
                          asked.task_gpus * tasks_of(&asked, job));
    if (job->gpus <= 0 && !job->script_changed && MAX_OF(gpus, asked.job_gpus) > 0)
        job->gpus = as_count(MAX_OF(gpus, asked.job_gpus));
    if (submission->mem_bytes == MIB && job->mem_alloc_bytes == UNKNOWN) /* that job_set_tres took for none */
        job->mem_alloc_bytes = MAX_OF(job->node_count, 1) * MIB;
    job->exclusive |= submission->exclusive;
    job->checkpoints |= submission->requeues_itself;
}
