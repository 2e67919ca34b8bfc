#include "util/file_write.h"

#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRIVATE (S_IRUSR | S_IWUSR)

/* Takes a failed open's -1, and closes FD. */
static int write_and_close(int fd, const struct buf *text, bool sync)
{
    if (fd < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; !error && done < text->len;) {
        ssize_t written = write(fd, text->data + done, text->len - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            error = written ? errno : ENOSPC;
    }
    if (!error && sync && fsync(fd) != 0 && errno != EINVAL)
        error = errno;
    return close(fd) != 0 && !error ? errno : error;
}

static int directory_len(const char *path)
{
    return (int)(str_base_name(path) - path);
}

static int make_directory_of(const char *path)
{
    char *directory = xstrndup(path, (size_t)directory_len(path));
    int error = *directory ? path_make_dirs(directory) : 0;
    free(directory);
    return error;
}

/* Without MAY_REPLACE the name is taken first, which fails if a file has appeared there meanwhile. */
static int write_through_draft(const char *path, const struct buf *text, bool may_replace)
{
    char *draft = xasprintf("%.*s.sjtop-XXXXXX", directory_len(path), path);
    int fd = mkostemp(draft, O_CLOEXEC);
    int error = write_and_close(fd, text, true);
    if (!error && !may_replace)
        error = write_and_close(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE),
                                &(struct buf){0}, false);
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(draft);
    free(draft);
    return error;
}

int file_replace(const char *path, const struct buf *text)
{
    int error = make_directory_of(path);
    return error ? error : write_through_draft(path, text, true);
}

int file_append(const char *path, const struct buf *text)
{
    int error = make_directory_of(path);
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    return error ? error : write_and_close(open(path, flags, PRIVATE), text, false);
}

static bool starts_as(const char *path, file_kind_test *is_same_kind)
{
    char start[256] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool same = fd >= 0 && read(fd, start, sizeof start - 1) > 0 && is_same_kind(start);
    if (fd >= 0)
        close(fd);
    return same;
}

enum target { TARGET_NEW, TARGET_FILE, TARGET_STREAM, TARGET_STDOUT };

static const char *examine(const char *path, file_kind_test *is_same_kind, enum target *target)
{
    struct stat name;
    struct stat file;
    struct stat output;
    *target = TARGET_NEW;
    if (lstat(path, &name) != 0)
        return errno == ENOENT ? NULL : strerror(errno);
    bool exists = stat(path, &file) == 0;
    if (exists && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode))) {
        *target = TARGET_STREAM;
        return NULL;
    }
    if (exists && S_ISLNK(name.st_mode) && fstat(STDOUT_FILENO, &output) == 0 &&
        output.st_dev == file.st_dev && output.st_ino == file.st_ino) {
        *target = TARGET_STDOUT;
        return NULL;
    }
    *target = TARGET_FILE;
    if (exists && S_ISDIR(file.st_mode))
        return strerror(EISDIR);
    if (S_ISLNK(name.st_mode))
        return _("it is a link; choose another name");
    if (!S_ISREG(name.st_mode) || (name.st_size && !starts_as(path, is_same_kind)))
        return _("another kind of file has that name; choose another");
    if (!(name.st_mode & S_IWUSR) || name.st_uid != geteuid())
        return _("that file is read-only or not yours; choose another name");
    return NULL;
}

const char *file_save_refusal(const char *path, file_kind_test *is_same_kind)
{
    enum target target;
    return examine(path, is_same_kind, &target);
}

const char *file_save(const char *path, const struct buf *text, file_kind_test *is_same_kind)
{
    enum target target;
    const char *refusal = examine(path, is_same_kind, &target);
    if (refusal)
        return refusal;
    int error = 0;
    if (target == TARGET_STREAM)
        error = write_and_close(open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), text, false);
    else if (target == TARGET_STDOUT)
        error = write_and_close(dup(STDOUT_FILENO), text, false);
    else
        error = write_through_draft(path, text, target == TARGET_FILE);
    return error ? strerror(error) : NULL;
}
