#include "source/storage/storage_watch.h"

#include "source/storage/quota_ask.h"
#include "util/child.h"
#include "util/str.h"
#include "util/units.h"
#include "util/words.h"
#include "wire/pack.h"

#include <stdio.h>

enum { MAX_DIRECTORIES = 100, MAX_NEIGHBOURS = 8, MAX_HANGS = 2, INTERVAL_S = 60, RETRY_S = 600 };

struct storage_watch {
    struct storage storage;
    struct slurm *slurm;
    const struct config *config;
    struct child *child;
    struct timer start; /* so that all that is asked for in one turn of the loop shares a child */
    int hangs;
    loop_callback *changed;
    void *context;
};

struct storage_watch *storage_watch_new(struct slurm *slurm, const struct config *config)
{
    if (config->storage_timeout <= 0)
        return NULL;
    struct storage_watch *watch = xmalloc(sizeof *watch);
    const char *home = getenv("HOME");
    *watch = (struct storage_watch){.storage = {.user = slurm->user, .home = home ? xstrdup(home) : NULL},
                                    .slurm = slurm,
                                    .config = config};
    slurm->site.storage = &watch->storage;
    return watch;
}

static void directory_clear(struct storage_directory *directory)
{
    free(directory->path);
    VEC_FREE(&directory->quotas);
}

void storage_watch_free(struct storage_watch *watch)
{
    if (!watch)
        return;
    child_disown(watch->child);
    timer_stop(&watch->start);
    watch->slurm->site.storage = NULL;
    VEC_EACH (directory, &watch->storage.directories)
        directory_clear(directory);
    VEC_FREE(&watch->storage.directories);
    free(watch->storage.home);
    free(watch);
}

/* In the child. An answer is one short write, so a hang leaves only whole ones. */
static int read_due(void *context)
{
    const struct storage_watch *watch = context;
    struct quota_asker asker = {.site_command = watch->config->storage_command,
                                .mount_table = "/proc/self/mounts"};
    setenv("LC_ALL", "C", 1);
    for (size_t i = 0; i < watch->storage.directories.len; i++) {
        struct storage_directory answer = {.path = watch->storage.directories.at[i].path};
        if (!watch->storage.directories.at[i].is_due)
            continue;
        quota_ask(&asker, &answer);
        PACK(&i);
        PACK(&answer);
        PACK_VEC(&answer.quotas);
        fflush(stdout);
        VEC_FREE(&answer.quotas);
    }
    quota_asker_clear(&asker);
    return 0;
}

static void take_answer(struct storage_directory *directory, struct storage_directory answer)
{
    VEC_FREE(&directory->quotas);
    answer.path = directory->path;
    answer.read_at = clock_now();
    *directory = answer;
}

static void start_child(void *context);

static void take_answers(void *context, const struct child_result *result)
{
    struct storage_watch *watch = context;
    struct storage *storage = &watch->storage;
    bool was_short = storage_is_short(storage);
    watch->child = NULL;
    for (const char *from = result->output; from < result->output + result->output_len;) {
        size_t index;
        struct storage_directory answer;
        UNPACK(&from, &index);
        UNPACK(&from, &answer);
        UNPACK_VEC(&from, &answer.quotas);
        take_answer(&storage->directories.at[index], answer);
    }
    bool skips = result->status != 0;
    bool gives_up = skips && ++watch->hangs >= MAX_HANGS;
    VEC_EACH (directory, &storage->directories) {
        if (directory->is_due && (skips || gives_up)) {
            take_answer(directory, (struct storage_directory){.state = FACT_FAILED});
            skips = false;
        } else if (directory->is_due && !watch->child) {
            start_child(watch);
        }
    }
    if (!watch->child)
        watch->hangs = 0;
    if (!was_short && !storage_is_short(storage))
        return;
    watch->slurm->site.revision++;
    if (watch->changed)
        watch->changed(watch->context);
}

static void start_child(void *context)
{
    struct storage_watch *watch = context;
    watch->child = child_start(
        &(struct child_spec){.run = read_due,
                             .deadline_ms = MAX_OF((int64_t)(watch->config->storage_timeout * 1000), 1),
                             .keeps_output = true,
                             .on_exit = take_answers,
                             .context = watch});
}

/* A new place in the list, or that of a directory which nobody has asked for lately; or NULL. */
static struct storage_directory *make_room(struct storage *storage)
{
    if (storage->directories.len < MAX_DIRECTORIES)
        return VEC_ADD(&storage->directories);
    VEC_EACH (directory, &storage->directories) {
        if (!directory->is_due && clock_now() - directory->read_at > RETRY_S) {
            directory_clear(directory);
            return directory;
        }
    }
    return NULL;
}

void storage_watch_add(struct storage_watch *watch, const char *path)
{
    if (!watch || !str_starts(path, "/"))
        return;
    struct storage_directory *directory = storage_find(&watch->storage, path);
    if (!directory && (directory = make_room(&watch->storage)))
        *directory = (struct storage_directory){.path = xstrdup(path), .state = FACT_LOADING};
    if (!directory ||
        clock_now() - directory->read_at < (directory->state == FACT_FAILED ? RETRY_S : INTERVAL_S))
        return;
    directory->is_due = true;
    if (storage_watch_is_done(watch))
        timer_start(&watch->start, 0, start_child, watch);
}

void storage_watch_add_job(struct storage_watch *watch, const struct job *job)
{
    struct strings paths = {0};
    if (watch)
        storage_paths_of_job(&watch->storage, job, clock_now(), &paths);
    VEC_EACH (path, &paths)
        storage_watch_add(watch, *path);
    strings_free(&paths);
}

/* A workflow gives each of its thousands of jobs a directory, and all share their first two names. */
void storage_watch_add_past(struct storage_watch *watch, const struct job *job)
{
    const char *path = job->work_dir;
    if (!watch || !str_starts(path, "/") || !str_eq(job->user, watch->storage.user))
        return;
    size_t len = 0;
    size_t neighbours = 0;
    for (int names = 0; names < 2 && path[len]; names++)
        len += 1 + strcspn(path + len + 1, "/");
    VEC_EACH (directory, &watch->storage.directories)
        neighbours += strncmp(directory->path, path, len + 1) == 0;
    if (neighbours < MAX_NEIGHBOURS)
        storage_watch_add(watch, path);
}

void storage_watch_add_usual(struct storage_watch *watch)
{
    if (!watch)
        return;
    struct strings paths = {0};
    storage_watch_add(watch, watch->storage.home);
    if (*watch->config->storage_directories)
        free(words_split(watch->config->storage_directories, "[storage] directories", &paths));
    VEC_EACH (path, &paths)
        storage_watch_add(watch, *path);
    strings_free(&paths);
}

bool storage_watch_is_done(const struct storage_watch *watch)
{
    return !watch || (!watch->child && !watch->start.due_ms);
}

void storage_watch_listen(struct storage_watch *watch, loop_callback *changed, void *context)
{
    if (!watch)
        return;
    watch->changed = changed;
    watch->context = context;
}
