#include "source/recording/store.h"

#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CLOCK_SLACK_S = 5, /* between the controller's clock and a node's */
    MAX_UNWRITTEN = 1 << 20,
    IN_USE_S = 600, /* a file that was written this recently may belong to a running job */
};

#define USER_MARK "{user}"
/* No other part of a name has a dot, so no recording that was asked for ends like this. */
#define WATCHED_SUFFIX ".watched" RECORDING_SUFFIX

struct found {
    char *path;
    int64_t bytes, written_at;
};

struct founds {
    VEC_OF(struct found);
};

char *store_directory(const struct config *config)
{
    if (str_empty(config->history_dir))
        return path_in_state("recordings");
    /* The job and the report seldom share a working directory. */
    struct buf path = {0};
    const char *rest = config->history_dir;
    buf_puts(&path, *rest == '/' || *rest == '~' ? "" : "~/");
    for (const char *mark = NULL; (mark = strstr(rest, USER_MARK)); rest = mark + strlen(USER_MARK)) {
        const struct passwd *user = getpwuid(getuid());
        buf_add(&path, rest, (size_t)(mark - rest));
        buf_puts(&path, user ? user->pw_name : str_or(getenv("USER"), "unknown"));
    }
    buf_puts(&path, rest);
    char *directory = path_expand_home(buf_str(&path));
    buf_free(&path);
    return directory;
}

static void put_name(struct buf *path, const char *name)
{
    for (const char *at = str_or(name, "unknown"); *at; at++) {
        bool plain = isascii(*at) && (isalnum((unsigned char)*at) || strchr("_+-", *at));
        buf_putc(path, plain ? *at : '_');
    }
}

/* False without a home. */
static bool put_job_directory(struct buf *path, const struct config *config, const char *cluster,
                              const char *id)
{
    char *directory = store_directory(config);
    if (!directory)
        return false;
    buf_printf(path, "%s/", directory);
    put_name(path, cluster);
    buf_putc(path, '/');
    put_name(path, id);
    free(directory);
    return true;
}

/* Adds the recordings that lie DEPTH directories below DIRECTORY. */
static void list(const char *directory, int depth, struct founds *founds) /* NOLINT(misc-no-recursion) */
{
    DIR *entries = opendir(directory);
    if (!entries)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(entries));) {
        struct stat about;
        if (entry->d_name[0] == '.' ||
            fstatat(dirfd(entries), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        char *path = xasprintf("%s/%s", directory, entry->d_name);
        if (depth && S_ISDIR(about.st_mode))
            list(path, depth - 1, founds);
        else if (!depth && S_ISREG(about.st_mode) && str_ends(path, RECORDING_SUFFIX))
            VEC_PUSH(founds, ((struct found){xstrdup(path), about.st_size, about.st_mtime}));
        free(path);
    }
    closedir(entries);
}

static void list_all(const struct config *config, struct founds *founds)
{
    char *directory = store_directory(config);
    if (directory)
        list(directory, 2, founds);
    free(directory);
}

static void founds_free(struct founds *founds)
{
    VEC_EACH (found, founds)
        free(found->path);
    VEC_FREE(founds);
}

static int largest_first(const void *a, const void *b)
{
    const struct found *one = a;
    const struct found *other = b;
    return one->bytes != other->bytes ? COMPARE(other->bytes, one->bytes) : strcmp(one->path, other->path);
}

void store_find(const struct config *config, const struct job *job, struct strings *paths)
{
    struct buf directory = {0};
    struct founds founds = {0};
    if (job->start > 0 && job_phase(job) != PHASE_WAITING &&
        put_job_directory(&directory, config, job->cluster, job->id))
        list(buf_str(&directory), 0, &founds);
    VEC_SORT(&founds, largest_first);
    VEC_EACH (found, &founds) {
        /* Before Slurm 23.02 a script is not told its start, so its recorder names the time when it began. */
        int64_t start = strtoll(found->path + directory.len + 1, NULL, 10);
        if (start >= job->start - CLOCK_SLACK_S && (job->end <= 0 || start <= job->end + CLOCK_SLACK_S))
            strings_add(paths, found->path);
    }
    founds_free(&founds);
    buf_free(&directory);
}

FILE *store_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat about;
    FILE *file = fstat(fd, &about) == 0 && S_ISREG(about.st_mode) ? fdopen(fd, "r") : NULL;
    if (!file) {
        close(fd);
        errno = EINVAL;
    }
    return file;
}

void store_file_init(struct store_file *file, const struct config *config, const struct run_key *run,
                     enum store_origin origin)
{
    static unsigned made;
    *file = (struct store_file){.fd = -1};
    char host[SAMPLE_NAME_SIZE] = "";
    gethostname(host, sizeof host - 1);
    struct buf path = {0};
    if (!put_job_directory(&path, config, run->cluster, run->id))
        return;
    buf_printf(&path, "/%" PRId64 "-", run->start);
    put_name(&path, host);
    buf_printf(&path, "-%d-%u%s", (int)getpid(), made++,
               origin == STORE_WATCHED ? WATCHED_SUFFIX : RECORDING_SUFFIX);
    file->path = buf_take(&path);
    recording_put_head(&file->unwritten, run);
}

static int create(struct store_file *file)
{
    char *directory = xstrndup(file->path, (size_t)(strrchr(file->path, '/') - file->path));
    int error = path_make_dirs(directory);
    free(directory);
    if (!error)
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return error || file->fd >= 0 ? error : errno;
}

int store_file_append(struct store_file *file, const void *bytes, size_t len)
{
    if (!file->path)
        return ENOENT;
    /* Nothing is skipped, since later slices need earlier layouts: the file just ends here. */
    file->abandoned |= file->unwritten.len > MAX_UNWRITTEN;
    if (!file->abandoned)
        buf_add(&file->unwritten, bytes, len);
    int error = file->fd < 0 ? create(file) : 0;
    while (!error && file->unwritten.len) {
        ssize_t written = write(file->fd, file->unwritten.data, file->unwritten.len);
        if (written > 0)
            buf_drop(&file->unwritten, (size_t)written);
        else if (written == 0 || errno != EINTR)
            error = written ? errno : ENOSPC;
    }
    return !error && file->abandoned ? ENOSPC : error;
}

void store_file_close(struct store_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    free(file->path);
    buf_free(&file->unwritten);
    *file = (struct store_file){.fd = -1};
}

/* A role is a lock on one byte of the cluster's file, so a recorder that is killed leaves nothing behind. */
static int lock_role(const struct config *config, const struct job *job, enum store_role role, int command,
                     struct flock *lock)
{
    static int fd = -1; /* never closed, which would drop every lock */
    char *directory = fd < 0 ? store_directory(config) : NULL;
    if (directory && path_make_dirs(directory) == 0) {
        struct buf path = {0};
        buf_printf(&path, "%s/.lock-", directory);
        put_name(&path, job->cluster);
        fd = open(buf_str(&path), O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
        buf_free(&path);
    }
    free(directory);
    *lock = (struct flock){.l_type = F_WRLCK, .l_start = (off_t)job->raw_id * ROLE_COUNT + role, .l_len = 1};
    return fcntl(fd, command, lock) == 0 ? 0 : errno;
}

bool store_take_role(const struct config *config, const struct job *job, enum store_role role)
{
    struct flock lock;
    int error = lock_role(config, job, role, F_SETLK, &lock);
    return error != EAGAIN && error != EACCES;
}

bool store_role_is_taken(const struct config *config, const struct job *job, enum store_role role)
{
    struct flock lock;
    return lock_role(config, job, role, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

struct store_usage store_measure(const struct config *config)
{
    struct founds founds = {0};
    list_all(config, &founds);
    struct store_usage usage = {.files = (int64_t)founds.len};
    VEC_EACH (found, &founds)
        usage.bytes += found->bytes;
    founds_free(&founds);
    return usage;
}

static int oldest_first(const void *a, const void *b)
{
    return COMPARE(((const struct found *)a)->written_at, ((const struct found *)b)->written_at);
}

/* Never a newer version's file, nor a stranger that has the suffix. A full disk leaves empty ones. */
static bool is_ours(const struct found *found)
{
    FILE *file = store_open(found->path);
    bool ours = file && (!found->bytes || recording_version(file) == RECORDING_VERSION);
    if (file)
        fclose(file);
    return ours;
}

/* Its job's directory goes too, once that is empty. */
static bool delete_if_ours(struct found *found)
{
    if (!is_ours(found) || unlink(found->path) != 0)
        return access(found->path, F_OK) != 0 && errno == ENOENT; /* another sjtop was quicker */
    *strrchr(found->path, '/') = '\0';
    rmdir(found->path);
    return true;
}

void store_make_room_for_watched(const struct config *config)
{
    struct founds founds = {0};
    list_all(config, &founds);
    VEC_SORT(&founds, oldest_first);
    struct store_usage usage = {.files = 1, .bytes = STORE_WATCHED_ROOM_BYTES};
    VEC_EACH (found, &founds) {
        usage.files += str_ends(found->path, WATCHED_SUFFIX);
        usage.bytes += str_ends(found->path, WATCHED_SUFFIX) ? found->bytes : 0;
    }
    VEC_EACH (found, &founds) {
        bool too_much = usage.files >= STORE_WATCHED_MAX_FILES || usage.bytes >= STORE_WATCHED_MAX_BYTES;
        if (too_much && str_ends(found->path, WATCHED_SUFFIX) && delete_if_ours(found)) {
            usage.files--;
            usage.bytes -= found->bytes;
        }
    }
    founds_free(&founds);
}

struct store_usage store_prune(const struct config *config, int64_t now)
{
    struct founds founds = {0};
    list_all(config, &founds);
    VEC_SORT(&founds, oldest_first);
    int64_t bytes = 0;
    VEC_EACH (found, &founds)
        bytes += found->bytes;
    struct store_usage freed = {0};
    VEC_EACH (found, &founds) {
        int64_t age = now - found->written_at;
        bool too_old = config->history_max_age > 0 && (double)age > config->history_max_age;
        bool too_much = config->history_max_size > 0 && bytes - freed.bytes > config->history_max_size;
        if (age < IN_USE_S || !(too_old || too_much) || !delete_if_ours(found))
            continue;
        freed.files++;
        freed.bytes += found->bytes;
    }
    founds_free(&founds);
    return freed;
}

void store_prune_if_due(const struct config *config, int64_t now)
{
    char *directory = store_directory(config);
    if (directory && (config->history_max_age > 0 || config->history_max_size > 0)) {
        char *stamp = xasprintf("%s/.pruned", directory);
        struct stat about;
        if (stat(stamp, &about) != 0 || llabs(now - about.st_mtime) >= HOUR) {
            /* A full quota refuses the stamp, and needs the pruning most. */
            int fd = open(stamp, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
            if (fd >= 0) {
                futimens(fd, NULL);
                close(fd);
            }
            store_prune(config, now);
        }
        free(stamp);
    }
    free(directory);
}
