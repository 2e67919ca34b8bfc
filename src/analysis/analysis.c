#include "analysis/analysis.h"

#include "analysis/other_runs.h"
#include "judge/groups/array_pace.h"
#include "judge/sizing/size_limits.h"
#include "source/recording/load.h"
#include "source/saved/job_file.h"
#include "source/slurm/few_runs.h"
#include "source/storage/storage_watch.h"
#include "util/intern.h"
#include "util/str.h"

static void copy_filter(struct job_filter *into, const struct job_filter *from)
{
    struct job_filter old = *into;
    *into = *from;
#define X(member) into->member = intern(from->member), intern_release(old.member)
    X(user), X(partition), X(ids), X(account), X(name), X(states), X(match);
#undef X
}

struct analysis *analysis_new(struct source *source, const struct job_filter *shown,
                              enum analysis_depth depth)
{
    struct analysis *analysis = xmalloc(sizeof *analysis);
    *analysis = (struct analysis){.source = source, .depth = depth, .site = {.once = true}, .changed = true};
    analysis->store = source->saved ? source->saved : &analysis->own;
    copy_filter(&analysis->shown, shown);
    return analysis;
}

void analysis_add(void *context, struct job *job)
{
    struct analysis *analysis = context;
    job->files = job->files == FACT_LOADING ? FACT_ABSENT : job->files; /* by whoever it was copied from */
    if (analysis->script)
        intern_set(&job->script, analysis->script);
    job_store_add(&analysis->own, job);
}

struct analysis *analysis_of_jobs(struct source *source, const struct jobs *jobs, bool whole_array)
{
    if (source->of_saved)
        return source->of_saved;
    struct label base = format_count(whole_array ? jobs->at[0]->key.base : 0);
    struct analysis *analysis =
        analysis_new(source, &(struct job_filter){.ids = whole_array ? base.text : NULL}, DEPTH_ADVICE);
    analysis->whole_arrays = whole_array;
    analysis->knows_work = true;
    VEC_EACH (job, jobs)
        analysis_add(analysis, job_copy(*job));
    return analysis;
}

static void records_done(void *context, const struct query_result *result)
{
    struct analysis *analysis = context;
    analysis->records = NULL;
    analysis->error = result->message ? xstrdup(result->message) : NULL;
    analysis->incomplete = result->status != QUERY_OK;
    if (analysis->incomplete && analysis->window.ids)
        analysis->depth = MIN_OF(analysis->depth, DEPTH_FINDINGS);
}

void analysis_fetch(struct analysis *analysis, const struct job_filter *window)
{
    copy_filter(&analysis->window, window);
    enum runs_wanted by_id = analysis->depth > DEPTH_RECORDS ? RUNS_SAMPLED : RUNS_ALL;
    if (analysis->source->slurm)
        analysis->records = runs_load(analysis->source->slurm, window->ids ? by_id : RUNS_ACCOUNTED, window,
                                      analysis_add, records_done, analysis);
}

static void build(struct analysis *analysis)
{
    const struct source *source = analysis->source;
    int64_t began_ms = clock_ms();
    struct job_choice choice = {.filter = &analysis->shown,
                                .first_other = analysis->whole_arrays ? 0 : analysis->asked_len};
    choice.knows_work = analysis->knows_work || source->job_file;
    choice.relatives = analysis->stage > STAGE_RELATIVES ? &analysis->relatives.jobs : NULL;
    if (source->slurm || source->job_file)
        choice.runs_since = MAX_OF((source->job_file ? source->job_file->saved_at : clock_now()) -
                                       (int64_t)source->config->advice_recent,
                                   1);
    job_set_free(&analysis->set);
    job_set_build(&analysis->set, analysis->store, source->site, source->config, &choice);
    analysis->set.runs_missing = analysis->runs_error || (source->job_file && source->job_file->runs_missing);
    analysis->site_revision = analysis->source->site->revision;
    analysis->changed = false;
    analysis->revision++;
    analysis->built_ms = clock_ms();
    analysis->build_cost_ms = analysis->built_ms - began_ms;
}

void analysis_show(struct analysis *analysis, const struct job_filter *shown)
{
    copy_filter(&analysis->shown, shown);
    if (analysis->stage != STAGE_RECORDS)
        build(analysis);
}

/* Marks the jobs from FIRST on for loading. */
static void plan_files(struct analysis *analysis, size_t first)
{
    struct job_store *store = analysis->store;
    size_t wanted = analysis->source->slurm && analysis->depth > DEPTH_RECORDS ? store->len - first : 0;
    if (wanted > FILES_MAX_JOBS && !first)
        analysis->unread = wanted - FILES_MAX_JOBS;
    for (size_t i = analysis->loading.len; wanted && i < store->len; i++) {
        const struct job *job = store->len - i <= FILES_MAX_JOBS ? job_store_view(store, i) : NULL;
        /* The submit line of a job that was cancelled as it waited tells what for. */
        bool has_files = job && job_phase(job) != PHASE_WAITING && (job->nodes || job->key.kind == ID_PLAIN);
        VEC_PUSH(&analysis->loading, has_files && job->files != FACT_PRESENT);
        if (analysis->loading.at[i])
            VEC_PUSH(&analysis->unloaded, (uint32_t)i);
    }
    store->loading = analysis->loading.at;
    store->loading_len = analysis->loading.len;
}

static void files_done(void *context)
{
    struct analysis *analysis = context;
    for (size_t i = 0; i < analysis->loader.jobs.len; i++) {
        uint32_t index = analysis->unloaded.at[--analysis->unloaded.len];
        analysis->loading.at[index] = false;
        if (!analysis->loader.depths.at[i] && !analysis->loader.jobs.at[i]->observed)
            continue;
        struct job *job = job_copy(job_store_get(analysis->store, index));
        file_loader_give(&analysis->loader, i, job);
        analysis->unreadable += job->files == FACT_FAILED;
        job_store_replace(analysis->store, index, job);
    }
    file_loader_clear(&analysis->loader);
    analysis->changed = true;
}

/* Returns whether all are in. */
static bool load_files(struct analysis *analysis)
{
    if (analysis->loader.jobs.len || !analysis->unloaded.len)
        return !analysis->unloaded.len;
    for (size_t i = 0; i < MIN_OF(analysis->unloaded.len, (size_t)FILES_BATCH); i++) {
        uint32_t index = analysis->unloaded.at[analysis->unloaded.len - 1 - i];
        const struct group *array = job_set_group(&analysis->set, index, GROUP_ARRAY);
        const struct job *job = job_store_get(analysis->store, index);
        bool asked = index < analysis->asked_len || (array && array->first != NO_JOB);
        bool matters = asked && (analysis->depth >= DEPTH_ADVICE || files_matter(analysis->source, job));
        file_loader_add(&analysis->loader, job,
                        !matters     ? FILES_RECORDING
                        : job->nodes ? log_quota_take(&analysis->logs, job)
                                     : FILES_SCRIPT);
    }
    file_loader_start(&analysis->loader, analysis->source, files_done, analysis);
    return false;
}

/* Asks for the site and other runs if they could change anything. */
static void ask_context(struct analysis *analysis)
{
    const struct job_set *set = &analysis->set;
    struct numbers advised = {0};
    bool needs_site = false;
    for (uint32_t i = 0;
         analysis->source->slurm && analysis->depth > DEPTH_RECORDS && i < analysis->asked_len; i++) {
        struct job_facts facts;
        struct sizing sizing = {0};
        if (!set->members[i].chosen && analysis->depth > DEPTH_FINDINGS)
            continue;
        job_set_facts(set, i, &facts);
        storage_watch_add_job(analysis->source->storage, facts.job);
        if (analysis->depth == DEPTH_ADVICE && !analysis->asked_runs)
            job_set_size(set, i, &facts, &sizing);
        bool warns =
            facts.verdicts[RULE_cpu_low] || facts.verdicts[RULE_mem_low] || (facts.waits_for & NEEDS_SITE);
        needs_site |= (facts.waits_for & NEEDS_SITE) || job_set_fold(set, i);
        bool ended = job_phase(facts.job) == PHASE_ENDED;
        if (analysis->depth == DEPTH_ALWAYS || sizing_changes(&sizing) ||
            (analysis->depth == DEPTH_ADVICE && warns && ended))
            VEC_PUSH(&advised, i);
    }
    unsigned parts = advised.len ? SITE_FOR_SIZING : SITE_FOR_FINDINGS;
    if (advised.len || needs_site)
        site_watch_start(&analysis->site, analysis->source, parts,
                         job_store_get(analysis->store, advised.len ? advised.at[0] : 0)->user);
    if (analysis->source->slurm && (advised.len || analysis->whole_arrays) && !analysis->asked_runs)
        other_runs_ask(analysis, &advised);
    VEC_FREE(&advised);
}

/* For one job or array that was asked for by its number. */
static void ask_relatives(struct analysis *analysis)
{
    const char *ids = analysis->window.ids;
    if (ids && !strchr(ids, ',') && analysis->asked_len && analysis->depth > DEPTH_RECORDS &&
        analysis->source->slurm && !analysis->source->lacks_accounting)
        relatives_begin(&analysis->relatives, analysis->source,
                        job_store_get(analysis->store, analysis->asked_len - 1));
}

static void let_search_go(struct analysis *analysis)
{
    few_runs_release(analysis->search);
    analysis->search = NULL;
}

/* Their records take the place of those that were fetched as other runs, which have no files. */
static void enter_relatives(struct analysis *analysis)
{
    struct run_table table = {0};
    VEC_EACH (job, &analysis->relatives.jobs)
        run_table_add(&table, *job);
    VEC_FREE(&analysis->relatives.jobs);
    for (size_t i = analysis->asked_len; table.jobs.len && i < analysis->store->len; i++) {
        const struct job *relative = run_table_find(&table, job_store_view(analysis->store, i));
        if (!relative)
            continue;
        job_store_replace(analysis->store, i, job_copy(relative));
        run_table_remove(&table, job_store_view(analysis->store, i));
    }
    analysis->relatives.jobs = run_table_take(&table);
}

/* Returns whether the stage is over. */
static bool advance(struct analysis *analysis)
{
    switch (analysis->stage) {
    case STAGE_RECORDS:
        if (analysis->records)
            return false;
        analysis->asked_len =
            analysis->source->job_file ? (size_t)analysis->source->job_file->asked_len : analysis->store->len;
        plan_files(analysis, 0);
        build(analysis);
        ask_context(analysis);
        load_files(analysis);
        analysis->search = analysis->source->slurm ? few_runs_hold(analysis->source->slurm) : NULL;
        ask_relatives(analysis); /* last, since the searches for other runs cover its own */
        return true;
    case STAGE_FILES:
        if (!load_files(analysis))
            return false;
        if (analysis->changed) {
            build(analysis);
            ask_context(analysis);
        }
        let_search_go(analysis);
        if (analysis->relatives.busy)
            relatives_go_on(&analysis->relatives, job_store_get(analysis->store, analysis->asked_len - 1));
        return true;
    case STAGE_RUNS:
        if (analysis->tasks || analysis->runs)
            return false;
        if (analysis->asked_runs) {
            other_runs_enter(analysis);
            plan_files(analysis, analysis->asked_len);
            build(analysis);
        }
        return true;
    case STAGE_FILES_OF_RUNS:
        return load_files(analysis);
    case STAGE_RELATIVES:
        if (analysis->relatives.busy)
            return false;
        analysis->changed |= analysis->relatives.jobs.len > 0;
        enter_relatives(analysis);
        return true;
    default:
        return site_watch_is_done(&analysis->site) && storage_watch_is_done(analysis->source->storage);
    }
}

void analysis_update(struct analysis *analysis)
{
    enum { PAUSE_PER_BUILD = 10 };
    bool was_done = analysis->stage == STAGE_DONE;
    while (analysis->stage != STAGE_DONE && advance(analysis))
        analysis->stage++;
    bool done = analysis->stage == STAGE_DONE;
    analysis->changed |= analysis->site_revision != analysis->source->site->revision;
    if (analysis->stage != STAGE_RECORDS && analysis->changed &&
        (done || clock_ms() - analysis->built_ms >= PAUSE_PER_BUILD * analysis->build_cost_ms))
        build(analysis);
    analysis->revision += done && !was_done;
}

void analysis_wait(struct analysis *analysis)
{
    for (analysis_update(analysis); analysis->stage != STAGE_DONE; analysis_update(analysis))
        loop_step();
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis || analysis == analysis->source->of_saved)
        return;
    query_cancel(analysis->records);
    query_cancel(analysis->tasks);
    query_cancel(analysis->runs);
    file_loader_clear(&analysis->loader);
    site_watch_stop(&analysis->site);
    job_set_free(&analysis->set);
    relatives_clear(&analysis->relatives);
    let_search_go(analysis);
    job_store_free(&analysis->own);
    run_table_free(&analysis->arrived);
    copy_filter(&analysis->shown, &(struct job_filter){0});
    copy_filter(&analysis->window, &(struct job_filter){0});
    VEC_FREE(&analysis->loading);
    VEC_FREE(&analysis->unloaded);
    free(analysis->error);
    free(analysis->runs_error);
    free(analysis);
}

static bool advises(const struct analysis *analysis)
{
    return analysis->stage == STAGE_DONE && (analysis->depth >= DEPTH_ADVICE || !analysis->source->slurm);
}

void analysis_size(const struct analysis *analysis, size_t index, const struct job_facts *facts,
                   struct sizing *out)
{
    if (advises(analysis))
        job_set_size(&analysis->set, index, facts, out);
    else
        *out = (struct sizing){0};
}

void analysis_verdict(const struct analysis *analysis, size_t index, struct verdict *out)
{
    job_set_facts(&analysis->set, index, &out->facts);
    job_set_assess(&analysis->set, index, &out->facts, &out->assessment);
    analysis_size(analysis, index, &out->facts, &out->sizing);
    out->advice = (struct strings){0};
    sizing_options(&out->sizing, &out->advice);
}

size_t analysis_find(const struct analysis *analysis, const struct job *job)
{
    for (size_t i = 0; analysis->set.members && i < analysis->store->len; i++)
        if (run_compare(job_store_view(analysis->store, i), job) == RUN_SAME)
            return i;
    return SIZE_MAX;
}

struct recording_summary *analysis_recording(const struct analysis *analysis, const struct job *job)
{
    enum { FEW_JOBS = 10 };
    /* A recording that holds only notes leaves nothing observed. */
    bool wanted = job->observed || (analysis->shown.ids && analysis->asked_len <= FEW_JOBS);
    return wanted && (analysis->source->slurm || job_saved_files(job))
               ? recording_load(analysis->source->config, job)
               : NULL;
}

static void find_results(struct array_report *report)
{
    const struct job_set *set = report->set;
    for (uint32_t i = report->group->first; i != NO_JOB; i = set->members[i].next[GROUP_ARRAY]) {
        const struct job *job = job_store_view(set->store, i);
        if (job->log || job_phase(job) != PHASE_ENDED)
            jobs_add(&report->tasks, job_copy(job_store_get(set->store, i)));
    }
    array_results_of(&report->tasks, NULL, &report->results);
    int64_t remaining_s = array_remaining_s(&report->tasks);
    report->ends_at =
        remaining_s > 0 && !job_saved_files(report->tasks.at[0]) ? clock_now() + remaining_s : UNKNOWN;
}

void analysis_group(const struct analysis *analysis, const struct group *group, struct array_report *out)
{
    const struct job_set *set = &analysis->set;
    *out = (struct array_report){.set = set, .group = group, .resources = {UNKNOWN, UNKNOWN, UNKNOWN, 0}};
    array_summary_of(set, group, &out->summary);
    group_judge(group, set->config, &out->findings);
    if (group->kind == GROUP_ARRAY)
        find_results(out);
    struct job_facts example;
    job_set_facts(set, group->example, &example);
    if (group->kind == GROUP_ARRAY)
        analysis_size(analysis, group->example, &example, &out->sizing);
    else if (group_is_workflow(group, set->config) && advises(analysis))
        out->resources = group_resources(group, &example, set->site);
}

void array_report_free(struct array_report *report)
{
    array_summary_free(&report->summary);
    findings_free(&report->findings);
    array_results_free(&report->results);
    jobs_free(&report->tasks);
}
