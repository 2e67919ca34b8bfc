#include "analysis/resubmit_facts.h"

#include "judge/resubmit/copies.h"
#include "judge/resubmit/dependencies.h"
#include "judge/resubmit/resubmit_plan.h"
#include "script/sbatch_variables.h"
#include "source/archive/archive_load.h"
#include "source/script_file.h"
#include "source/site_watch.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "source/slurm/stored.h"
#include "source/slurm/submit_lines.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "wire/pack.h"

#include <unistd.h>

enum { READ_TIMEOUT_MS = 20000 };

struct job_record resubmit_facts_record(const struct resubmit_facts *facts)
{
    struct job_record record = {.job = facts->job,
                                .script = facts->submitted_script,
                                .site = facts->source->site,
                                .default_account = facts->defaults.account,
                                .default_qos = facts->defaults.qos};
    if (facts->job->archived) {
        record.script = str_or(facts->job->archived->script, record.script);
        record.command = facts->job->archived->script_path;
    }
    VEC_EACH (job, &facts->remembered)
        if (!record.remembered || job_id_selects(facts->job->id, (*job)->id))
            record.remembered = *job;
    return record;
}

static void go_on(struct resubmit_facts *facts);

static void optional_done(void *context, const struct query_result *result)
{
    (void)result;
    struct resubmit_facts *facts = context;
    facts->query = NULL;
    facts->stage++;
    go_on(facts);
}

static void needed_done(void *context, const struct query_result *result)
{
    struct resubmit_facts *facts = context;
    if (result->message && result->status != QUERY_NO_ACCOUNTING)
        facts->error = xstrdup(result->message);
    optional_done(facts, result);
}

static void take_job(void *context, struct job *job)
{
    struct resubmit_facts *facts = context;
    struct jobs *const lists[FETCH_DONE] = {[FETCH_REMEMBERED] = &facts->remembered,
                                            [FETCH_AWAITED] = &facts->awaited,
                                            [FETCH_TASKS] = &facts->tasks,
                                            [FETCH_QUEUE] = &facts->queue,
                                            [FETCH_LATER_JOBS] = &facts->others};
    /* Slurm uses its numbers again. */
    bool is_other_user = facts->stage != FETCH_AWAITED && !str_eq(job->user, facts->job->user);
    if (is_other_user || job_is_stub(job) ||
        (facts->stage == FETCH_LATER_JOBS &&
         (job_phase(job) != PHASE_ENDED || !job->nodes || !copy_may_be(facts->job, job))))
        job_free(job);
    else
        jobs_add(lists[facts->stage], job);
}

static void ask_controller(struct resubmit_facts *facts, struct jobs *list, const struct job_filter *filter)
{
    jobs_free(list);
    feeds_charge(facts->source->feeds, queue_cost(facts->source->slurm));
    facts->query = runs_load(facts->source->slurm, RUNS_QUEUED, filter, take_job, needed_done, facts);
}

static void fetch_submit_line(struct resubmit_facts *facts)
{
    facts->query = submit_lines_fetch(facts->source->slurm, &(struct jobs){.at = &facts->job, .len = 1},
                                      needed_done, facts);
}

static void archived_done(void *context, const struct query_result *result)
{
    struct resubmit_facts *facts = context;
    const struct archived *archived = facts->job->archived;
    if (archived && archived->words.len && facts->job->detail && facts->job->detail->work_dir) {
        sbatch_words_with_variables(&archived->words, &archived->variables, &facts->known_words);
        facts->known_directory = xstrdup(archived->directory);
    }
    optional_done(facts, result);
}

static void fetch_archived(struct resubmit_facts *facts)
{
    facts->query =
        archive_load(facts->source->slurm, &(struct jobs){.at = &facts->job, .len = 1}, archived_done, facts);
}

static void fetch_remembered(struct resubmit_facts *facts)
{
    ask_controller(facts, &facts->remembered,
                   &(struct job_filter){.ids = format_count(facts->job->key.base).text});
}

static void script_done(void *context, const struct query_result *result)
{
    struct resubmit_facts *facts = context;
    const char *text = result->message ? NULL : stored_script_text(result->output);
    facts->submitted_script = text ? xstrdup(text) : NULL;
    optional_done(facts, result);
}

static void fetch_stored_script(struct resubmit_facts *facts)
{
    if (resubmit_facts_record(facts).script)
        return;
    const struct job *remembered = resubmit_facts_record(facts).remembered;
    feeds_charge(facts->source->feeds, remembered != NULL);
    facts->query = stored_script(facts->source->slurm, remembered ? remembered : facts->job,
                                 remembered != NULL, script_done, facts);
}

static void fetch_defaults(struct resubmit_facts *facts)
{
    facts->query =
        user_defaults_fetch(facts->source->slurm, facts->job, &facts->defaults, optional_done, facts);
}

static bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

#define ORIGINAL_TEXTS(X) X(refusal), X(doubt), X(directory), X(script_path), X(script)

static size_t trimmed_len(const char *text)
{
    size_t len = strlen(text);
    while (len && text[len - 1] == '\n')
        len--;
    return len;
}

/* In the child. */
static int read_original(void *context)
{
    static const struct disk disk = {file_exists, script_file_text};
    const struct resubmit_facts *facts = context;
    struct job_record record = resubmit_facts_record(facts);
    struct original original;
    if (facts->known_directory)
        original_of_words(&facts->known_words, facts->known_directory, &disk, &original);
    else
        original_recover(&record, &disk, &original);
    if (record.script && original.script) /* sacct adds a newline */
        original.script_changed = trimmed_len(record.script) != trimmed_len(original.script) ||
                                  strncmp(record.script, original.script, trimmed_len(record.script)) != 0;
    else
        original.script_changed = script_file_changed(facts->job, original.script_path);
    PACK(&original.script_changed);
#define X(member) pack_text(original.member)
    ORIGINAL_TEXTS(X);
#undef X
    VEC_EACH (word, &original.words)
        pack_text(*word);
    original_free(&original);
    return 0;
}

static void original_done(void *context, const struct child_result *result)
{
    struct resubmit_facts *facts = context;
    struct original *original = &facts->original;
    const char *from = result->output;
    facts->child = NULL;
    if (result->status == 0) {
        UNPACK(&from, &original->script_changed);
#define X(member) (original->member = unpack_text(&from))
        ORIGINAL_TEXTS(X);
#undef X
    } else {
        facts->error = xstrdup(_("The job's directory could not be read in time."));
    }
    while (!facts->error && from < result->output + result->output_len) {
        char *word = unpack_text(&from);
        strings_add(&original->words, str_or(word, ""));
        free(word);
    }
    optional_done(facts, NULL);
}

static void fetch_original(struct resubmit_facts *facts)
{
    original_free(&facts->original);
    facts->child = child_start(&(struct child_spec){.run = read_original,
                                                    .deadline_ms = READ_TIMEOUT_MS,
                                                    .keeps_output = true,
                                                    .on_exit = original_done,
                                                    .context = facts});
}

static void fetch_awaited(struct resubmit_facts *facts)
{
    struct strings ids = {0};
    struct buf joined = {0};
    char *list = resubmit_dependencies(&facts->original);
    dependencies_ids(list, &ids);
    VEC_EACH (id, &ids)
        buf_join(&joined, ",", *id);
    if (joined.len)
        ask_controller(facts, &facts->awaited, &(struct job_filter){.ids = joined.data});
    buf_free(&joined);
    strings_free(&ids);
    free(list);
}

static void ask_accounting(struct resubmit_facts *facts, struct job_filter filter)
{
    filter.user = facts->job->user;
    filter.without_steps = filter.without_qos = true;
    facts->query = runs_load(facts->source->slurm, RUNS_ACCOUNTED, &filter, take_job, needed_done, facts);
}

static void fetch_tasks(struct resubmit_facts *facts)
{
    jobs_free(&facts->tasks);
    ask_accounting(facts, (struct job_filter){.ids = format_count(facts->job->key.base).text});
}

static void fetch_queue(struct resubmit_facts *facts)
{
    ask_controller(facts, &facts->queue, &(struct job_filter){.user = facts->job->user});
}

static void fetch_later_jobs(struct resubmit_facts *facts)
{
    jobs_free(&facts->others);
    ask_accounting(facts, (struct job_filter){.since = facts->job->submit});
}

static void fetch_their_lines(struct resubmit_facts *facts)
{
    VEC_EACH (job, &facts->queue)
        if ((!state_is_over((*job)->state) || (*job)->nodes) && copy_may_be(facts->job, *job))
            jobs_add(&facts->others, job_copy(*job));
    facts->query = submit_lines_fetch(facts->source->slurm, &facts->others, needed_done, facts);
}

/* A stage that starts nothing is passed over. */
static void go_on(struct resubmit_facts *facts)
{
    static void (*const fetchers[FETCH_DONE])(struct resubmit_facts *) = {
        fetch_submit_line, fetch_archived,   fetch_remembered, fetch_stored_script,
        fetch_defaults,    fetch_original,   fetch_awaited,    fetch_tasks,
        fetch_queue,       fetch_later_jobs, fetch_their_lines};
    for (; facts->stage < FETCH_DONE; facts->stage++) {
        if (!facts->error && !(facts->original.refusal && facts->stage > FETCH_ORIGINAL))
            fetchers[facts->stage](facts);
        if (facts->query || facts->child)
            return;
    }
    facts->on_done(facts->context);
}

void resubmit_facts_fetch(struct resubmit_facts *facts, enum facts_stage first, loop_callback *on_done,
                          void *context)
{
    free(facts->error);
    facts->error = NULL;
    facts->stage = first;
    facts->on_done = on_done;
    facts->context = context;
    go_on(facts);
}

void resubmit_facts_clear(struct resubmit_facts *facts)
{
    query_cancel(facts->query);
    child_abandon(facts->child);
    job_free(facts->job);
    strings_free(&facts->known_words);
    free(facts->known_directory);
    free(facts->error);
    free(facts->submitted_script);
    free(facts->defaults.account);
    free(facts->defaults.qos);
    original_free(&facts->original);
    struct jobs *const lists[] = {&facts->remembered, &facts->tasks, &facts->awaited, &facts->queue,
                                  &facts->others};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        jobs_free(lists[i]);
    *facts = (struct resubmit_facts){0};
}
