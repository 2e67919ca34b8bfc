#include "judge/compare/comparison.h"

#include "judge/compare/same_input.h"
#include "model/tres.h"
#include "util/i18n.h"
#include "util/str.h"

void comparison_add(struct comparison *comparison, const struct job_facts *facts, const struct site *site)
{
    struct job *job = job_copy(facts->job);
    const char *kind = node_kind(site, job->nodes);
    int64_t billing = tres_count(job->tres, "billing");
    int64_t since = job->eligible > 0 ? job->eligible : job->submit;
    bool started = facts->figures.basis != BASIS_NOT_STARTED;
    struct compared_run *run = VEC_ADD(&comparison->runs);
    *run = (struct compared_run){
        .job = job, .figures = facts->figures, .node_kind = kind ? xstrdup(kind) : NULL};
    run->figures.main_step = NULL;
    run->wait_s = started && since > 0 && job->start >= since ? job->start - since : UNKNOWN;
    /* Without weights, Slurm bills the CPUs. */
    billing = billing > 0 ? billing : job->cpus;
    run->billing_s =
        started && billing > 0 && job->elapsed_s >= 0 ? (double)billing * (double)job->elapsed_s : NAN;
    if (job_phase(job) == PHASE_WAITING || job_phase(job) == PHASE_RUNNING || job->ran_before)
        run->exclusion = EXCLUDED_UNFINISHED;
    else if (ending_needs_redoing(facts->ending) || facts->figures.basis == BASIS_CUT_SHORT)
        run->exclusion = EXCLUDED_FAILED;
}

/* The input that most of them had is the one that the series is about. */
static void exclude_other_inputs(struct comparison *comparison)
{
    const struct job *usual = NULL;
    size_t most = 0;
    VEC_EACH (run, &comparison->runs) {
        size_t alike = 0;
        VEC_EACH (other, &comparison->runs)
            alike += !run->exclusion && !other->exclusion && same_input(run->job, other->job);
        usual = alike > most ? run->job : usual;
        most = MAX_OF(most, alike);
    }
    VEC_EACH (run, &comparison->runs)
        if (!run->exclusion && usual && !same_input(run->job, usual))
            run->exclusion = EXCLUDED_OTHER_INPUT;
}

static void judge_scaling(struct comparison *comparison)
{
    struct jobs evidence = {0};
    exclude_other_inputs(comparison);
    VEC_EACH (run, &comparison->runs) {
        if (run->exclusion)
            continue;
        char *arguments = run_arguments(run->job);
        comparison->input_unknown |= !arguments;
        free(arguments);
        jobs_add(&evidence, run->job);
    }
    scaling_of(&evidence, &comparison->scaling);
    VEC_FREE(&evidence);
    VEC_EACH (run, &comparison->runs) {
        double seconds = run->exclusion ? NAN : (double)run->job->elapsed_s;
        int32_t size = scaling_size_of(&comparison->scaling, run->job);
        run->speedup = scaling_speedup(&comparison->scaling, seconds);
        run->efficiency_pct = size > 0 ? scaling_efficiency_pct(&comparison->scaling, size, seconds) : NAN;
    }
}

static void letter_scripts(struct comparison *comparison)
{
    char next = 'A';
    VEC_EACH (run, &comparison->runs) {
        const char *script = run_script(run->job);
        for (const struct compared_run *earlier = comparison->runs.at; script && earlier < run; earlier++)
            if (str_eq(script, run_script(earlier->job)))
                run->script = earlier->script;
        if (script && !run->script && next <= 'Z')
            run->script = next++;
    }
}

static int64_t disk_bytes(const struct job *job, bool written)
{
    int64_t sum = UNKNOWN;
    VEC_EACH (step, &job->steps) {
        int64_t bytes = written ? step->write_bytes : step->read_bytes;
        if (bytes >= 0 && !step_is_probe(step) && __builtin_add_overflow(MAX_OF(sum, 0), bytes, &sum))
            return UNKNOWN;
    }
    return sum;
}

/* X(its key in JSON, its title, its text for RUN and JOB) */
#define COMPARED(X) \
    X("name", N_("name"), job->name) \
    X("state", N_("state"), job->state ? state_name(job->state) : NULL) \
    X("cluster", N_("cluster"), job->cluster) \
    X("partition", N_("partition"), job->partition) \
    X("qos", N_("QOS"), job->qos) \
    X("account", N_("account"), job->account) \
    X("nodes", N_("nodes"), job->nodes ? job->nodes : format_count(job->node_count).text) \
    X("node_kind", N_("kind of node"), run->node_kind) \
    X("cpus", N_("CPUs"), format_count(job->cpus).text) \
    X("tasks", N_("tasks"), format_count(job->tasks).text) \
    X("gpus", N_("GPUs"), format_count(job->gpus).text) \
    X("memory", N_("memory"), format_size_short(job->mem_alloc_bytes).text) \
    X("limit", N_("time limit"), format_span(job->limit_s).text) \
    X("directory", N_("directory"), job->work_dir) \
    X("script", N_("script"), letter) \
    X("arguments", N_("arguments"), arguments && !*arguments ? "\"\"" : arguments) \
    X("elapsed", N_("time"), format_span(job->elapsed_s).text) \
    X("wait", N_("wait"), format_span(run->wait_s).text) \
    X("cpu_used", N_("CPU used"), format_pct(run->figures.cpu_pct).text) \
    X("memory_used", N_("memory used"), format_size_short(run->figures.mem_used_bytes).text) \
    X("gpu_used", N_("GPU used"), format_pct(run->figures.gpu_pct).text) \
    X("read", N_("read"), format_size_short(disk_bytes(job, false)).text) \
    X("written", N_("written"), format_size_short(disk_bytes(job, true)).text) \
    X("billing_hours", N_("billing hours"), format_hours(run->billing_s).text)

static void add_value(struct difference **row, const char *text)
{
    strings_add(&(*row)++->values, text && !str_eq(text, "-") ? text : "");
}

static void add_values(const struct compared_run *run, struct difference *row)
{
    const struct job *job = run->job;
    const char letter[] = {run->script, '\0'};
    char *arguments = run_arguments(job);
#define X(key, title, text) add_value(&row, text);
    COMPARED(X)
#undef X
    free(arguments);
}

/* What is unknown differs from nothing. */
static bool differ(const struct strings *values)
{
    const char *first = NULL;
    VEC_EACH (value, values) {
        if (**value && first && !str_eq(*value, first))
            return true;
        first = **value ? *value : first;
    }
    return false;
}

void comparison_judge(struct comparison *comparison)
{
    struct difference rows[] = {
#define X(key, title, text) {key, title, {0}},
        COMPARED(X)
#undef X
    };
    judge_scaling(comparison);
    letter_scripts(comparison);
    VEC_EACH (run, &comparison->runs)
        add_values(run, rows);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (differ(&rows[i].values))
            VEC_PUSH(&comparison->differences, rows[i]);
        else
            strings_free(&rows[i].values);
    }
}

void comparison_free(struct comparison *comparison)
{
    VEC_EACH (run, &comparison->runs) {
        job_free(run->job);
        free(run->node_kind);
        recording_summary_free(run->recording);
    }
    VEC_EACH (difference, &comparison->differences)
        strings_free(&difference->values);
    VEC_FREE(&comparison->runs);
    VEC_FREE(&comparison->differences);
    VEC_FREE(&comparison->scaling.sizes);
    *comparison = (struct comparison){0};
}
