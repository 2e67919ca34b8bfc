#include "source/archive/archive.h"

#include "model/log_name.h"
#include "source/archive/log_marks.h"
#include "source/logs/log_span.h"
#include "source/script_file.h"
#include "source/slurm/stored.h"
#include "util/child.h"
#include "util/intern.h"
#include "util/path_text.h"
#include "util/str.h"
#include "wire/pack.h"

#include <stdio.h>

enum {
    AFTER_PAINT_MS = 100,
    WRITE_TIMEOUT_MS = 10000,
    FLUSH_TIMEOUT_MS = 1000,
    BUDGET_INTERVAL_MS = 5000,
    HANG_PAUSE_MS = 5 * MINUTE * 1000,
    MAX_URGENT_SCRIPTS = 3, /* the rest wait for what the views leave of the budget */
    MAX_WANTED_SCRIPTS = 200,
};

struct addition {
    struct archive_key key; /* its cluster is interned */
    struct archived facts;  /* of a job that was seen, with the controller's Command for the script's path */
    bool was_seen, is_batch;
    const char *logs[2]; /* those that other jobs can share, to be marked; interned */
    uint32_t ended;      /* its raw id, if it has */
};

struct additions {
    VEC_OF(struct addition);
};

struct archive {
    struct slurm *slurm;
    struct feeds *feeds;
    VEC(uint64_t) seen; /* ids with their times of submission */
    size_t sorted;      /* so many of those */
    struct additions waiting, writing;
    struct additions scriptless; /* whose scripts only the controller has */
    struct addition asked;
    int scripts_asked;
    struct child *writer;
    struct query *query;
    struct timer timer;
    int64_t hung_until_ms;
};

static void addition_clear(struct addition *addition)
{
    intern_set(&addition->key.cluster, NULL);
    archived_clear(&addition->facts);
    for (size_t i = 0; i < COUNT_OF(addition->logs); i++)
        intern_set(&addition->logs[i], NULL);
}

static void additions_free(struct additions *additions)
{
    VEC_EACH (addition, additions)
        addition_clear(addition);
    VEC_FREE(additions);
}

/* In the child. Returns whether the controller must be asked for the script. */
static bool write_seen(struct archive_files *files, struct addition *seen)
{
    struct archived known = {0};
    bool is_known = archive_files_read(files, &seen->key, &known);
    bool lacks_script = seen->is_batch && !archive_files_script(files, known.script_name);
    bool is_news = !is_known || !known.tres;
    archived_clear(&known);
    if (!is_news && !lacks_script)
        return false;
    struct job_detail detail = {.command = (char *)seen->facts.script_path};
    char *path = NULL;
    char *text = seen->is_batch ? script_file_read(&(struct job){.detail = &detail}, &path) : NULL;
    if (path || !str_starts(detail.command, "/") || strchr(detail.command, ' '))
        intern_set(&seen->facts.script_path, path);
    if (lacks_script && text && script_file_is_older(path, seen->key.submit))
        intern_set(&seen->facts.script, text);
    free(text);
    free(path);
    bool is_kept = (!is_news && !seen->facts.script) || archive_files_add(files, &seen->key, &seen->facts);
    return is_kept && lacks_script && !seen->facts.script;
}

/* In the child. */
static int write_additions(void *context)
{
    const struct archive *archive = context;
    struct archive_files files = {0};
    VEC_EACH (addition, &archive->writing) {
        if (!addition->was_seen)
            archive_files_add(&files, &addition->key, &addition->facts);
        PACK(&(bool){addition->was_seen && write_seen(&files, addition)});
        if ((addition - archive->writing.at) % 16 == 0)
            fflush(stdout);
    }
    archive_files_close(&files);
    fflush(stdout);
    const char *last[2] = {0};
    VEC_EACH (addition, &archive->writing) {
        for (size_t i = 0; i < COUNT_OF(last); last[i] = addition->logs[i], i++)
            if (addition->logs[i] && (addition->logs[i] != last[i] || addition->ended))
                log_marks_add(addition->logs[i], addition->ended);
    }
    return 0;
}

static void advance(void *context);

static void additions_written(void *context, const struct child_result *result)
{
    struct archive *archive = context;
    archive->writer = NULL;
    for (size_t i = 0; i < MIN_OF(result->output_len, archive->writing.len); i++) {
        if (!result->output[i])
            continue;
        if (archive->scriptless.len == MAX_WANTED_SCRIPTS) {
            addition_clear(archive->scriptless.at);
            VEC_REMOVE(&archive->scriptless, 0);
        }
        VEC_ADD(&archive->scriptless)->key = archive->writing.at[i].key;
        archive->writing.at[i].key.cluster = NULL;
    }
    additions_free(&archive->writing);
    if (result->timed_out)
        archive_note_hang(archive);
    advance(archive);
}

static void script_done(void *context, const struct query_result *result)
{
    struct archive *archive = context;
    archive->query = NULL;
    intern_set(&archive->asked.facts.script, result->message ? NULL : stored_script_text(result->output));
    if (archive->asked.facts.script)
        archive_add(archive, &archive->asked.key, &archive->asked.facts);
    addition_clear(&archive->asked);
    advance(archive);
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void advance(void *context)
{
    struct archive *archive = context;
    VEC_SORT(&archive->seen, by_number);
    archive->sorted = archive->seen.len;
    if (archive->waiting.len && !archive->writer && archive_is_usable(archive)) {
        archive->writing = archive->waiting;
        archive->waiting = (struct additions){0};
        archive->writer = child_start(&(struct child_spec){.run = write_additions,
                                                           .deadline_ms = WRITE_TIMEOUT_MS,
                                                           .keeps_output = true,
                                                           .on_exit = additions_written,
                                                           .context = archive});
    }
    if (archive->scriptless.len && !archive->query &&
        feeds_try_charge(archive->feeds, 1, archive->scripts_asked < MAX_URGENT_SCRIPTS)) {
        archive->scripts_asked++;
        archive->asked = archive->scriptless.at[--archive->scriptless.len];
        archive->query = stored_script(archive->slurm, &(struct job){.key.base = archive->asked.key.id}, true,
                                       script_done, archive);
    }
    timer_stop(&archive->timer);
    if (archive->scriptless.len || archive->waiting.len)
        timer_start(&archive->timer, BUDGET_INTERVAL_MS, advance, archive);
}

static struct addition *add(struct archive *archive, const struct archive_key *key)
{
    if (!archive->waiting.len)
        timer_start(&archive->timer, AFTER_PAINT_MS, advance, archive);
    struct addition *addition = VEC_ADD(&archive->waiting);
    addition->key = *key;
    addition->key.cluster = intern(key->cluster);
    return addition;
}

void archive_add(struct archive *archive, const struct archive_key *key, struct archived *facts)
{
    if (archive) {
        struct addition *addition = add(archive, key);
        const char *const names[] = {facts->std_out, facts->std_err};
        for (size_t i = 0; i < COUNT_OF(names) && facts->directory; i++) {
            char *path = !names[i] || strchr(names[i], '%') ? NULL
                         : *names[i] == '/'                 ? xstrdup(names[i])
                                                            : path_join(facts->directory, names[i]);
            addition->logs[i] = intern(path);
            free(path);
        }
        addition->facts = *facts;
        *facts = (struct archived){0};
    }
    archived_clear(facts);
}

/* A name that Slurm has filled in for one task is wrong for the others. */
static const char *log_name(const struct job *job, const char *name)
{
    bool is_array = job->key.kind == ID_TASK || job->key.kind == ID_RANGE;
    return name && (!is_array || strchr(name, '%')) ? name : NULL;
}

static uint64_t mark_of(const struct job *job)
{
    return (uint64_t)job->key.base << 32 | (uint32_t)job->submit;
}

bool archive_wants(const struct archive *archive, const struct job *job)
{
    uint64_t mark = mark_of(job);
    return archive && job->submit > 0 && !(job->key.kind == ID_HET && job->key.index) &&
           !(archive->seen.len && archive->seen.at[archive->seen.len - 1] == mark) &&
           !(archive->sorted && bsearch(&mark, archive->seen.at, archive->sorted, sizeof mark, by_number));
}

void archive_see(struct archive *archive, const struct job *job)
{
    VEC_PUSH(&archive->seen, mark_of(job));
    struct archive_key key = archive_key_of(job);
    struct addition *addition = add(archive, &key);
    addition->was_seen = true;
    addition->is_batch = !str_eq(job->detail->batch_flag, "0");
    addition->facts =
        (struct archived){.script_path = intern(addition->is_batch ? job->detail->command : NULL),
                          .std_out = intern(log_name(job, job->detail->std_out)),
                          .std_err = intern(log_name(job, job->detail->std_err)),
                          .dependency = intern_share(job->dependency),
                          .partition = intern_share(job->partition),
                          .tres = intern_share(job->tres)};
    if (job->limit_s > 0)
        addition->facts.limit_s = intern(format_count(job->limit_s).text);
    addition->ended = job_phase(job) == PHASE_ENDED ? job->raw_id : 0;
    for (size_t i = 0; i < COUNT_OF(addition->logs); i++) {
        char *path = log_path_of(job, i, NULL);
        addition->logs[i] = intern(path && log_is_shared(job, path) ? path : NULL);
        free(path);
    }
}

bool archive_write_now(struct archive *archive)
{
    if (!archive_is_usable(archive))
        return false;
    if (archive->waiting.len && !archive->writer)
        advance(archive);
    return archive->writer || archive->query;
}

static void give_up(void *archive)
{
    archive_note_hang(archive);
}

void archive_flush(struct archive *archive)
{
    if (!archive_is_usable(archive))
        return;
    struct timer timeout = {0};
    timer_start(&timeout, FLUSH_TIMEOUT_MS, give_up, archive);
    advance(archive);
    while (archive_write_now(archive))
        loop_step();
    timer_stop(&timeout);
}

bool archive_is_usable(const struct archive *archive)
{
    return archive && clock_ms() >= archive->hung_until_ms;
}

void archive_note_hang(struct archive *archive)
{
    archive->hung_until_ms = clock_ms() + HANG_PAUSE_MS;
}

struct archive *archive_new(struct slurm *slurm, struct feeds *feeds)
{
    struct archive *archive = xmalloc(sizeof *archive);
    *archive = (struct archive){.slurm = slurm, .feeds = feeds};
    return archive;
}

void archive_free(struct archive *archive)
{
    if (!archive)
        return;
    archive_flush(archive);
    child_abandon(archive->writer);
    query_cancel(archive->query);
    timer_stop(&archive->timer);
    addition_clear(&archive->asked);
    additions_free(&archive->waiting);
    additions_free(&archive->writing);
    additions_free(&archive->scriptless);
    VEC_FREE(&archive->seen);
    free(archive);
}
