#include "model/storage.h"

#include "model/log_name.h"
#include "util/str.h"
#include "util/units.h"

/* A write is refused whole, so a quota that stops writes is seldom used to its last byte. */
#define MAX_SLACK_BYTES (16 * MIB)
/* What is full now says little about an older failure. */
#define MAX_FAILURE_AGE_S DAY

const char *quota_scope_name(enum quota_scope scope)
{
    static const char *const names[] = {"user", "group", "project", "filesystem"};
    return names[scope];
}

int64_t quota_limit(const struct quota_amount *amount)
{
    if (amount->soft > 0 && amount->hard > 0)
        return MIN_OF(amount->soft, amount->hard);
    return amount->soft > 0 ? amount->soft : amount->hard > 0 ? amount->hard : UNKNOWN;
}

static enum quota_level level_of(const struct quota_amount *amount, int64_t slack)
{
    if (amount->hard > 0 && amount->used >= amount->hard - slack)
        return QUOTA_FULL;
    if (amount->soft > 0 && amount->used > amount->soft)
        return amount->grace_ended ? QUOTA_FULL : QUOTA_IN_GRACE;
    return QUOTA_HAS_ROOM;
}

enum quota_level quota_bytes_level(const struct quota *quota)
{
    return level_of(&quota->bytes, MIN_OF(quota->bytes.hard / 100, MAX_SLACK_BYTES));
}

enum quota_level quota_files_level(const struct quota *quota)
{
    return level_of(&quota->files, 0);
}

enum quota_level quota_level(const struct quota *quota)
{
    return MAX_OF(quota_bytes_level(quota), quota_files_level(quota));
}

struct storage_directory *storage_find(const struct storage *storage, const char *path)
{
    VEC_EACH (directory, &storage->directories)
        if (str_eq(directory->path, path))
            return directory;
    return NULL;
}

bool storage_is_short(const struct storage *storage)
{
    for (size_t i = 0; storage && i < storage->directories.len; i++)
        VEC_EACH (quota, &storage->directories.at[i].quotas)
            if (quota_level(quota))
                return true;
    return false;
}

struct storage_row storage_worst(const struct storage *storage, const struct strings *paths)
{
    struct storage_row worst = {0};
    VEC_EACH (path, paths) {
        const struct storage_directory *directory = storage_find(storage, *path);
        if (!directory)
            continue;
        VEC_EACH (quota, &directory->quotas)
            if (quota_level(quota) > (worst.quota ? quota_level(worst.quota) : QUOTA_HAS_ROOM))
                worst = (struct storage_row){directory, quota};
    }
    return worst;
}

void storage_list(const struct storage *storage, struct storage_rows *rows)
{
    for (size_t i = 0; storage && i < storage->directories.len; i++) {
        const struct storage_directory *directory = &storage->directories.at[i];
        VEC_EACH (quota, &directory->quotas) {
            bool skips = quota->scope == QUOTA_FILESYSTEM && directory->quotas.len > 1 && !quota_level(quota);
            VEC_EACH (row, rows)
                skips |= row->directory->device == directory->device && row->quota->scope == quota->scope &&
                         row->quota->owner == quota->owner;
            if (!skips)
                VEC_PUSH(rows, ((struct storage_row){directory, quota}));
        }
    }
}

void storage_add_directory_of(struct strings *paths, const char *file)
{
    const char *slash = str_starts(file, "/") ? memrchr(file, '/', strcspn(file, "%")) : NULL;
    if (slash && slash > file && !str_starts(file, "/dev/"))
        strings_addf(paths, "%.*s", (int)(slash - file), file);
}

/* Errors end in the file that could not be written: "Disk quota exceeded: '/scratch/ada/out.h5'". */
static void add_named_directory(struct strings *paths, const struct evidence *line)
{
    struct strings words = {0};
    strings_split(&words, line ? line->text : "", " \t'\"`:,()[]");
    for (size_t i = words.len; i-- > 1 && !paths->len;)
        storage_add_directory_of(paths, words.at[i]);
    strings_free(&words);
}

void storage_paths_of_job(const struct storage *storage, const struct job *job, int64_t now,
                          struct strings *paths)
{
    const struct cause *cause = job->log ? job->log->cause : NULL;
    bool lacked_space = cause && cause->code == CAUSE_DISK_FULL;
    /* A log that could not be written shows no cause. */
    bool is_unexplained = job->state == STATE_FAILED && job->log && job->log->is_empty;
    if (!str_eq(job->user, storage->user) ||
        (job_phase(job) == PHASE_ENDED &&
         (!(lacked_space || is_unexplained) || now - job->end > MAX_FAILURE_AGE_S)))
        return;
    if (lacked_space)
        add_named_directory(paths, cause_main_evidence(cause));
    const char *work_dir = str_or(job->work_dir, job->detail ? job->detail->work_dir : NULL);
    if (str_starts(work_dir, "/"))
        strings_add(paths, work_dir);
    for (int errors = 0; errors < 2; errors++) {
        char *log = log_path_of(job, errors, NULL);
        storage_add_directory_of(paths, log);
        free(log);
    }
    if (lacked_space && storage->home)
        strings_add(paths, storage->home);
}
