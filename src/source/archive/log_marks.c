#include "source/archive/log_marks.h"

#include "util/file_write.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/fields.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE (64 * KIB) /* past which its older half is dropped */

enum { FILES = 32, SUMMED_BYTES = 256, KIND_MARK = 'L' };

static const struct field fields[] = {
    FIELD("at", COUNT, log_mark, at),       FIELD("size", COUNT, log_mark, size),
    FIELD("mtime", COUNT, log_mark, mtime), FIELD("sum", COUNT, log_mark, sum),
    FIELD("ended", COUNT, log_mark, ended), {0},
};

/* Cut to what a count holds. */
static int64_t sum_of(const char *bytes, size_t len)
{
    return (int64_t)(str_hash(bytes, len) >> 24);
}

/* A directory has several spellings, as sbatch's and Slurm's can differ. */
static int64_t name_of(const char *path)
{
    char *real = realpath(path, NULL);
    int64_t name = sum_of(str_or(real, path), strlen(str_or(real, path)));
    free(real);
    return name;
}

static int64_t sum_before(int fd, int64_t size)
{
    char bytes[SUMMED_BYTES];
    ssize_t len = MIN_OF(size, SUMMED_BYTES);
    return len >= 0 && pread(fd, bytes, (size_t)len, size - len) == len ? sum_of(bytes, (size_t)len)
                                                                        : UNKNOWN;
}

static char *file_of(int64_t name)
{
    char *relative = xasprintf("archive/1/logs-%d", (int)(name % FILES));
    char *file = path_in_state(relative);
    free(relative);
    return file;
}

void log_marks_read(const char *path, int fd, struct log_marks *marks)
{
    int64_t name = name_of(path);
    char *file = file_of(name);
    struct buf text = {0};
    if (file)
        buf_read_file(&text, file, 2 * MAX_FILE);
    for (size_t at = 0, len; at < text.len; at += len + 1) {
        struct checked_line line;
        struct log_mark mark = {0};
        len = strcspn(text.data + at, "\n");
        text.data[at + len] = '\0';
        if (!line_parse(text.data + at, &line) || line.kind != KIND_MARK || parse_count(line.name) != name)
            continue;
        line_read(&line, fields, &mark);
        if (mark.sum != UNKNOWN && mark.sum == sum_before(fd, mark.size))
            VEC_PUSH(marks, mark);
    }
    buf_free(&text);
    free(file);
}

static void append(int64_t name, const struct log_mark *mark)
{
    char *file = file_of(name);
    struct buf text = {0};
    struct stat about;
    line_write(&text, format_count(name).text, KIND_MARK, fields, mark);
    if (file && file_append(file, &text) == 0 && stat(file, &about) == 0 && about.st_size > MAX_FILE) {
        buf_truncate(&text, 0);
        buf_read_file(&text, file, 2 * MAX_FILE);
        buf_drop(&text, text.len / 2);
        file_replace(file, &text);
    }
    buf_free(&text);
    free(file);
}

void log_marks_add(const char *path, uint32_t ended)
{
    struct stat about;
    /* Opening a FIFO would wake its writer. */
    int fd = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct log_marks marks = {0};
    log_marks_read(path, fd, &marks);
    bool is_news = fstat(fd, &about) == 0;
    VEC_EACH (mark, &marks)
        is_news &= mark->size != about.st_size || mark->mtime != about.st_mtime ||
                   (mark->at <= about.st_mtime && clock_now() > mark->at) || (ended && !mark->ended);
    if (is_news)
        append(name_of(path), &(struct log_mark){clock_now(), about.st_size, about.st_mtime,
                                                 sum_before(fd, about.st_size), ended});
    VEC_FREE(&marks);
    close(fd);
}
