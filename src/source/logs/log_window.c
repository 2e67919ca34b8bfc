#include "source/logs/log_window.h"

#include "model/saved_files.h"
#include "source/logs/log_find.h"
#include "source/logs/log_scan.h"
#include "source/logs/log_span.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The child is this same program, so it answers in raw structs: the path and each line as a piece, then the
 * facts. */
struct piece {
    int64_t offset;
    size_t len;
};

struct read_task {
    const struct log_window *window;
    const struct job *job;
    const struct log_request *request;
};

static void send_piece(void *facts, int64_t offset, const char *raw, size_t len, bool cut)
{
    int64_t start = facts ? ((const struct log_facts *)facts)->start : 0;
    if (offset + (int64_t)len < start || (offset < start && offset + (int64_t)len == start))
        return;
    /* An earlier run's last line may lack its newline. */
    size_t others = (size_t)MAX_OF(start - offset, 0);
    offset += (int64_t)others;
    raw += others;
    len -= others;
    const char *mark = cut ? " [...]" : "";
    fwrite(&(struct piece){offset, len + strlen(mark)}, sizeof(struct piece), 1, stdout);
    fwrite(raw, 1, len, stdout);
    fputs(mark, stdout);
}

static enum log_status why_unopened(const char *path, int error)
{
    if (error != ENOENT && error != ENOTDIR)
        return LOG_UNREADABLE;
    char *copy = xstrdup(path);
    bool has_directory = error == ENOENT && access(dirname(copy), F_OK) == 0;
    free(copy);
    return has_directory ? LOG_NO_FILE : LOG_NO_DIRECTORY;
}

static void read_lines(int fd, const struct log_request *request, struct log_facts *facts)
{
    if (request->needle)
        facts->match = log_scan_search(fd, facts->size, request->anchor, request->backward, request->needle);
    if (facts->match >= 0 && facts->match < facts->start) /* it wraps round within the run */
        facts->match = log_scan_search(fd, facts->size, request->backward ? facts->size : facts->start,
                                       request->backward, request->needle);
    if (facts->match < facts->start || facts->match >= facts->size)
        facts->match = -1;
    int64_t anchor = facts->match >= 0 ? facts->match : MAX_OF(request->anchor, facts->start);
    if (!facts->unchanged)
        facts->end = log_scan_window(fd, facts->size, anchor, request->around, send_piece, facts);
}

static void read_saved(const struct saved_files *files, const struct log_request *request,
                       struct log_facts *facts)
{
    const struct excerpt_file *log =
        request->errors && files->logs.err.status != EXCERPT_UNNAMED ? &files->logs.err : &files->logs.out;
    send_piece(NULL, 0, str_or(log->path, ""), strlen(str_or(log->path, "")), false);
    FILE *copy = log->status == EXCERPT_READ ? tmpfile() : NULL;
    facts->status = copy ? LOG_READ : LOG_NOT_SAVED;
    if (!copy)
        return;
    fwrite(buf_str(&log->head), 1, log->head.len, copy);
    fputs(log->tail.len ? EXCERPT_GAP : "", copy);
    fwrite(buf_str(&log->tail), 1, log->tail.len, copy);
    fflush(copy);
    facts->size = log->size;
    read_lines(fileno(copy), request, facts);
    fclose(copy);
}

static void read_file(const struct read_task *read_task, const char *path, struct log_facts *facts)
{
    const struct log_request *request = read_task->request;
    struct stat about;
    /* Merely opening a FIFO would wake its writer, and closing it would then kill the job with SIGPIPE. */
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode)) {
        facts->status = LOG_NOT_A_FILE;
        return;
    }
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &about) != 0) {
        facts->error = errno;
        facts->status = why_unopened(path, facts->error);
        return;
    }
    /* Its submit line says whether it appends. */
    if (read_task->job->files == FACT_LOADING && read_task->job->nodes &&
        log_is_shared(read_task->job, path)) {
        facts->status = LOG_UNREAD;
        close(fd);
        return;
    }
    facts->status = LOG_READ;
    struct log_span span = log_span_of(read_task->job, path, fd);
    facts->owner = span.owner;
    facts->start = span.from;
    /* Nobody takes a waiting job's log for its results, and it can show how the job before it does. */
    facts->size = job_phase(read_task->job) == PHASE_WAITING ? about.st_size : span.to;
    facts->inode = about.st_ino;
    facts->modified_ns = (uint64_t)about.st_mtim.tv_sec * 1000000000U + (uint64_t)about.st_mtim.tv_nsec;

    const struct log_facts *before = &read_task->window->facts;
    const struct log_request *last = &read_task->window->request;
    facts->unchanged = !request->needle && request->anchor == last->anchor &&
                       request->around == last->around && before->status == LOG_READ && before->match < 0 &&
                       before->size == facts->size && before->start == facts->start &&
                       before->owner == facts->owner && before->inode == facts->inode &&
                       before->modified_ns == facts->modified_ns;
    read_lines(fd, request, facts);
    close(fd);
}

static int run_and_wait(void *context)
{
    const struct read_task *read_task = context;
    const struct log_window *window = read_task->window;
    struct log_facts facts;
    memset(&facts, 0, sizeof facts);
    facts.status = LOG_UNNAMED;
    facts.match = -1;
    bool known = window->facts.status == LOG_READ && window->request.errors == read_task->request->errors;
    if (job_saved_files(read_task->job)) {
        read_saved(job_saved_files(read_task->job), read_task->request, &facts);
    } else {
        char *path = known ? xstrdup(window->path) : log_find(read_task->job, read_task->request->errors);
        send_piece(NULL, 0, str_or(path, ""), strlen(str_or(path, "")), false);
        if (path)
            read_file(read_task, path, &facts);
        free(path);
    }
    fwrite(&facts, sizeof facts, 1, stdout);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void clear_lines(struct log_window *window)
{
    VEC_EACH (line, &window->lines)
        log_line_clear(line);
    window->lines.len = 0;
}

static void take_pieces(struct log_window *window, const char *at, const char *end)
{
    struct log_pen pen = {.colour = LOG_NO_COLOUR};
    clear_lines(window);
    for (bool is_path = true; at < end; is_path = false) {
        struct piece piece;
        memcpy(&piece, at, sizeof piece);
        at += sizeof piece;
        if (is_path) {
            free(window->path);
            window->path = xstrndup(at, piece.len);
        } else {
            struct log_line *line = VEC_ADD(&window->lines);
            line->offset = piece.offset;
            log_line_parse(line, at, piece.len, &pen);
        }
        at += piece.len;
    }
}

static void take_answer(void *context, const struct child_result *result)
{
    struct log_window *window = context;
    window->child = NULL;
    window->asked_ms = 0;
    struct log_facts facts = {.status = LOG_UNREADABLE, .error = EIO, .match = -1};
    const char *end = result->output;
    if (result->status == EXIT_SUCCESS && result->output_len >= sizeof facts) {
        end += result->output_len - sizeof facts;
        memcpy(&facts, end, sizeof facts);
    }
    if (!facts.unchanged) {
        window->facts = facts;
        take_pieces(window, result->output, end);
    }
    window->request = window->asked;

    if (window->on_read)
        window->on_read(window->context);
}

void log_window_read(struct log_window *window, const struct job *job, const struct log_request *request,
                     loop_callback *on_read, void *context)
{
    child_abandon(window->child);

    window->asked = *request;
    window->asked.needle = NULL;
    window->asked_ms = clock_ms();
    window->on_read = on_read;
    window->context = context;
    /* No deadline: a read that hangs is better waited for than joined by more. */
    window->child = child_start(&(struct child_spec){.run = run_and_wait,
                                                     .run_context = &(struct read_task){window, job, request},
                                                     .keeps_output = true,
                                                     .on_exit = take_answer,
                                                     .context = window});
}

void log_window_close(struct log_window *window)
{
    child_abandon(window->child);
    clear_lines(window);
    VEC_FREE(&window->lines);

    free(window->path);
    *window = (struct log_window){0};
}

char *log_window_trouble(const struct log_window *window, const struct job *job)
{
    enum { SLOW_MS = 3000 };
    const char *path = str_or(window->path, "-");
    switch (window->facts.status) {
    case LOG_UNREAD:
        if (window->asked_ms && clock_ms() - window->asked_ms > SLOW_MS)
            return xstrdup(_("The filesystem that holds the log is not answering."));
        return NULL;
    case LOG_UNNAMED:
        if (job->detail && str_eq(job->detail->batch_flag, "0"))
            return xstrdup(
                _("This job was started with srun or salloc, so its output goes to that terminal."));
        return xstrdup(_("Slurm no longer knows the name of this job's log, and no file in its directory "
                         "carries its id."));
    case LOG_NO_DIRECTORY:
        return xasprintf(_("The output directory of %s does not exist. Slurm before 23.02 fails such a job "
                           "at once, without a log: create the directory before you submit."),
                         path);
    case LOG_NO_FILE:
        if (job_phase(job) == PHASE_WAITING || job_phase(job) == PHASE_RUNNING)
            return xasprintf(_("%s does not exist yet. It will show here when it does."), path);
        return xasprintf(
            _("%s does not exist; it may have been moved, or lie on a disk that only the compute node sees."),
            path);
    case LOG_NOT_A_FILE:
        return xasprintf(_("%s is not a regular file, so sjtop leaves it alone."), path);
    case LOG_NOT_SAVED:
        return xstrdup(_("The job file does not hold this log."));
    case LOG_UNREADABLE:
        return xasprintf(_("Cannot read %s: %s."), path, strerror(window->facts.error));
    default:
        return window->facts.owner && !window->lines.len ? xstrdup(log_owner_note(window->facts.owner))
                                                         : NULL;
    }
}
