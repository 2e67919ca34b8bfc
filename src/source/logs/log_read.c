#include "source/logs/log_read.h"

#include "script/shell_lines.h"
#include "source/logs/log_find.h"
#include "source/logs/log_span.h"
#include "util/path_text.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PIPE GIB

static const struct reach {
    size_t head, tail;
    int64_t counted; /* up to this size a file is read through, to number its last lines */
} reaches[] = {
    [LOG_DEPTH_ENDS] = {16 * KIB, 64 * KIB, 80 * KIB},
    [LOG_DEPTH_FULL] = {64 * KIB, 256 * KIB, 4 * MIB},
};

static int64_t count_lines(const char *bytes, size_t len)
{
    int64_t count = 0;
    for (size_t i = 0; i < len; i++)
        count += bytes[i] == '\n';
    return count;
}

static void trim_tail(struct excerpt_file *file, size_t kept)
{
    size_t extra = file->tail.len - MIN_OF(kept, file->tail.len);
    if (file->tail_line != UNKNOWN)
        file->tail_line += count_lines(file->tail.data, extra);
    if (extra)
        buf_drop(&file->tail, extra);
}

/* Reads on until the file's size is END, or it ends. Returns 0 or an errno value. */
static int read_to(struct excerpt_file *file, int fd, int64_t end, const struct reach *reach)
{
    char chunk[32 * KIB];
    while (file->size < end) {
        bool in_head = file->size < (int64_t)reach->head;
        int64_t wanted = (in_head ? MIN_OF(end, (int64_t)reach->head) : end) - file->size;
        ssize_t got = read(fd, chunk, MIN_OF(sizeof chunk, (size_t)wanted));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? errno : 0;
        buf_add(in_head ? &file->head : &file->tail, chunk, (size_t)got);
        file->tail_line += in_head ? count_lines(chunk, (size_t)got) : 0;
        file->size += got;
        if (file->tail.len > 2 * reach->tail)
            trim_tail(file, reach->tail);
    }
    return 0;
}

/* Leaves FD at the start of the run's own bytes, and returns their number. */
static int64_t seek_to_run(struct excerpt_file *file, int fd, const struct job *job,
                           const struct reach *reach)
{
    struct log_span span = log_span_of(job, file->path, fd);
    struct excerpt_file before = {0};
    bool counts = span.from <= reach->counted && read_to(&before, fd, span.from, &(struct reach){0}) == 0;
    trim_tail(&before, 0);
    file->lines_before = counts ? before.tail_line : UNKNOWN;
    buf_free(&before.tail);
    file->owner = span.owner;
    file->start = span.from;
    file->mtime = span.mtime;
    lseek(fd, span.from, SEEK_SET);
    return span.to - span.from;
}

static int read_open(struct excerpt_file *file, int fd, const struct stat *about, const struct job *job,
                     const struct reach *reach)
{
    file->mtime = S_ISREG(about->st_mode) ? about->st_mtime : UNKNOWN;
    int64_t end = !S_ISREG(about->st_mode) ? MAX_PIPE
                  : job                    ? seek_to_run(file, fd, job, reach)
                                           : about->st_size;
    file->tail_line = 1 + MAX_OF(file->lines_before, 0);
    int error = read_to(file, fd, MIN_OF(end, (int64_t)reach->head), reach);
    if (S_ISREG(about->st_mode) && end > reach->counted &&
        lseek(fd, file->start + end - (off_t)reach->tail, SEEK_SET) > 0) {
        file->size = end - (int64_t)reach->tail;
        file->tail_line = UNKNOWN;
    }
    error = error ? error : read_to(file, fd, end, reach);
    trim_tail(file, reach->tail);
    file->tail_line = file->lines_before == UNKNOWN ? UNKNOWN : file->tail_line;
    if (file->tail.len && file->size == (int64_t)(file->head.len + file->tail.len)) {
        buf_add(&file->head, file->tail.data, file->tail.len);
        buf_free(&file->tail);
    }
    return !S_ISREG(about->st_mode) && file->size == end ? EFBIG : error;
}

/* With a JOB, only its bytes. */
static void read_file(struct excerpt_file *file, const char *path, const struct job *job,
                      enum log_depth depth, bool takes_pipes)
{
    *file = (struct excerpt_file){.path = xstrdup(path), .mtime = UNKNOWN, .tail_line = UNKNOWN};
    bool is_stdin = takes_pipes && str_eq(path, "-");
    struct stat about;
    /* Opening a job's pipe would take output away from its reader. */
    int error = (is_stdin ? fstat(STDIN_FILENO, &about) : stat(path, &about)) == 0 ? 0 : errno;
    if (!error && !is_stdin && !S_ISREG(about.st_mode) && !(takes_pipes && S_ISFIFO(about.st_mode))) {
        file->status = EXCERPT_NOT_A_FILE;
        return;
    }
    if (!error) {
        int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
        /* Opening makes NFS fetch the true size. */
        error = fd < 0 || fstat(fd, &about) != 0 ? errno : read_open(file, fd, &about, job, &reaches[depth]);
        if (fd >= 0)
            close(fd);
    }
    file->error = error;
    if (error)
        file->status = error == ENOENT || error == ENOTDIR ? EXCERPT_MISSING : EXCERPT_UNREADABLE;
    else
        excerpt_file_finish(file);
}

static const char *value_of(const struct shell_command *command, const char *options)
{
    for (size_t i = 1; i < command->words.len; i++)
        if (str_listed(options, command->words.at[i - 1]))
            return command->words.at[i];
    return NULL;
}

/* Only where the script runs one simulation, in its own directory, and spells out the file's name. */
static void read_program_files(const struct job *job, struct log_excerpt *excerpt)
{
    struct shell_commands commands = {0};
    struct excerpt_file *file = NULL;
    char *name = NULL;
    int doubts = 0;
    shell_read(&commands, job->script, 1);
    VEC_EACH (command, &commands) {
        const char *to = value_of(command, "cd pushd");
        doubts += (to && !str_listed("$SLURM_SUBMIT_DIR ${SLURM_SUBMIT_DIR}", to)) ||
                  str_listed("for while do", command->words.at[0]);
        VEC_EACH (word, &command->words) {
            const char *input = str_starts(str_base_name(*word), "lmp") ? value_of(command, "-in -i") : NULL;
            if (!input && !str_eq(*word, "mdrun"))
                continue;
            const char *log = str_or(value_of(command, "-g"), str_or(value_of(command, "-deffnm"), "md"));
            doubts += name != NULL;
            free(name);
            name = input ? xstrdup(input) : xasprintf("%s%s", log, str_ends(log, ".log") ? "" : ".log");
            file = input ? &excerpt->program_input : &excerpt->program_log;
        }
    }
    if (name && !doubts && !strpbrk(name, "$`*")) {
        char *path = *name == '/' ? xstrdup(name) : xasprintf("%s/%s", job->detail->work_dir, name);
        read_file(file, path, NULL, LOG_DEPTH_ENDS, false);
        free(path);
    }
    free(name);
    shell_free(&commands);
}

/* A Snakemake rule with a log of its own sends its errors there, and the job's log only names that file. */
static void read_rule_log(const struct job *job, enum log_depth depth, struct log_excerpt *excerpt)
{
    bool has_own_err = excerpt->err.status != EXCERPT_UNNAMED;
    const struct excerpt_file *own = has_own_err ? &excerpt->err : &excerpt->out;
    const char *text = buf_str(own->tail.len ? &own->tail : &own->head);
    const char *failure = strstr(text, "Submitted job") ? NULL : strstr(text, "Error in rule ");
    const char *name = failure ? strstr(failure, "\n    log: ") : NULL;
    if (!name)
        return;
    name += strlen("\n    log: ");
    char *relative = xstrndup(name, strcspn(name, ",(\n"));
    char *path = path_join(job->detail->work_dir, str_trim(relative));
    struct log_excerpt rule = {0};
    read_file(&rule.out, path, NULL, depth, false);
    /* The next try writes over it. */
    if (rule.out.head.len && rule.out.mtime >= job->start && rule.out.mtime <= job->end + 1) {
        struct excerpt_file replaced = excerpt->err;
        excerpt->err = rule.out;
        rule.out = replaced;
    }
    log_excerpt_free(&rule);
    free(path);
    free(relative);
}

void log_read_job(const struct job *job, enum log_depth depth, struct log_excerpt *excerpt)
{
    *excerpt = (struct log_excerpt){0};
    char *out = job->detail ? log_find(job, false) : NULL;
    char *err = job->detail ? log_find(job, true) : NULL;
    if (out)
        read_file(&excerpt->out, out, job, depth, false);
    if (err && !str_eq(err, out))
        read_file(&excerpt->err, err, job, depth, false);
    if (job->script && job->detail && job->detail->work_dir)
        read_program_files(job, excerpt);
    if (job->state == STATE_FAILED && job->detail && job->detail->work_dir)
        read_rule_log(job, depth, excerpt);
    free(out);
    free(err);
}

void log_read_named(const char *path, struct log_excerpt *excerpt)
{
    *excerpt = (struct log_excerpt){0};
    read_file(&excerpt->out, path, NULL, LOG_DEPTH_FULL, true);
}
