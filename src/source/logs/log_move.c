#include "source/logs/log_move.h"

#include "model/log_name.h"
#include "source/logs/log_find.h"
#include "util/i18n.h"
#include "util/str.h"
#include "wire/pack.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIMEOUT_MS = 10000, MAX_TRIES = 1000 };

/* Returns 0 or an errno value: EEXIST if TO is taken. Not every cluster filesystem has an atomic way. */
static int rename_to_free(const char *from, const char *to)
{
    struct stat about;
    if (lstat(to, &about) == 0)
        return EEXIST;
    return errno == ENOENT && rename(from, to) == 0 ? 0 : errno;
}

static char *name_to_try(const struct log_mover *mover, const struct job *job, const char *path, bool shared,
                         int attempt)
{
    if (!attempt && !mover->requeues)
        return log_moved_path(job, path, shared ? MOVED_ARRAY : MOVED_JOB);
    char *name = log_moved_path(job, path, MOVED_RUN);
    char *numbered = attempt > 1 ? xasprintf("%s.%d", name, attempt) : xstrdup(name);
    free(name);
    return numbered;
}

/* In the child. */
static bool move_log(const struct log_mover *mover, size_t index, bool errors)
{
    const struct job *job = mover->jobs.at[index];
    char *pattern = log_pattern_of(job, errors);
    char *path = pattern ? log_find_in_use(job, errors) : NULL;
    struct stat about;
    int error = 0;
    /* /dev/stdout and its like lead to this process's own files. */
    bool holds_text = path && !str_starts(path, "/dev/std") && !str_starts(path, "/dev/fd/") &&
                      !str_starts(path, "/proc/") && stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
                      (about.st_size || job_phase(job) == PHASE_RUNNING);
    for (int attempt = 0; holds_text && (!attempt || error == EEXIST) && attempt < MAX_TRIES; attempt++) {
        char *to = name_to_try(mover, job, path, !log_name_uses(pattern, "ajJ"), attempt);
        error = rename_to_free(path, to);
        if (!error) {
            PACK(&index);
            pack_text(path);
            pack_text(to);
            fflush(stdout);
        }
        free(to);
    }
    if (error)
        fprintf(stderr, "%s: %s", path, strerror(error));
    free(path);
    free(pattern);
    return !error;
}

static int move_logs(void *context)
{
    const struct log_mover *mover = context;
    for (size_t i = 0; i < mover->jobs.len; i++)
        if (!(mover->is_spared && mover->is_spared(mover->jobs.at[i], mover->site)) &&
            !(move_log(mover, i, false) && move_log(mover, i, true)))
            return 1;
    return 0;
}

static void moved(void *context, const struct child_result *result)
{
    struct log_mover *mover = context;
    mover->child = NULL;
    for (const char *from = result->output; from < result->output + result->output_len;) {
        size_t index;
        UNPACK(&from, &index);
        struct log_move *move = VEC_ADD(&mover->moves);
        move->job = mover->jobs.at[index];
        move->from = unpack_text(&from);
        move->to = unpack_text(&from);
    }
    if (result->status != 0)
        mover->error =
            xasprintf(_("Nothing was done, since a new run would empty a log that cannot be renamed (%s)."),
                      str_or(result->errors, strerror(ETIMEDOUT)));
    mover->on_done(mover->context);
}

static void start(struct log_mover *mover, struct child_spec spec, loop_callback *on_done, void *context)
{
    mover->on_done = on_done;
    mover->context = context;
    spec.deadline_ms = TIMEOUT_MS;
    spec.keeps_output = true;
    spec.context = mover;
    mover->child = child_start(&spec);
}

static int latest_first(const void *a, const void *b)
{
    const struct job *one = *(struct job *const *)a;
    const struct job *other = *(struct job *const *)b;
    return one->start != other->start ? COMPARE(other->start, one->start)
                                      : job_id_compare(&other->key, &one->key);
}

void log_mover_start(struct log_mover *mover, loop_callback *on_done, void *context)
{
    VEC_SORT(&mover->jobs, latest_first);
    start(mover, (struct child_spec){.run = move_logs, .on_exit = moved}, on_done, context);
}

static int move_back(void *context)
{
    const struct log_mover *mover = context;
    VEC_EACH (move, &mover->moves)
        putchar(!move->stays && rename_to_free(move->to, move->from) == 0);
    return 0;
}

static void moved_back(void *context, const struct child_result *result)
{
    struct log_mover *mover = context;
    mover->child = NULL;
    for (size_t i = MIN_OF(result->output_len, mover->moves.len); i-- > 0;) {
        if (!result->output[i])
            continue;
        free(mover->moves.at[i].from);
        free(mover->moves.at[i].to);
        VEC_REMOVE(&mover->moves, i);
    }
    mover->on_done(mover->context);
}

void log_mover_undo(struct log_mover *mover, loop_callback *on_done, void *context)
{
    start(mover, (struct child_spec){.run = move_back, .on_exit = moved_back}, on_done, context);
}

char *log_mover_describe(const struct log_mover *mover)
{
    if (!mover->moves.len)
        return NULL;
    const char *name = str_base_name(mover->moves.at[0].to);
    return mover->moves.len == 1 ? xasprintf(_("The old log is now %s."), name)
                                 : xasprintf(_("The old logs are now %s and the like."), name);
}

void log_mover_clear(struct log_mover *mover)
{
    child_abandon(mover->child);
    VEC_EACH (move, &mover->moves) {
        free(move->from);
        free(move->to);
    }
    VEC_FREE(&mover->moves);
    jobs_free(&mover->jobs);
    free(mover->error);
    *mover = (struct log_mover){0};
}
