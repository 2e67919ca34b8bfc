#include "source/logs/log_span.h"

#include "script/directives.h"
#include "source/archive/log_marks.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define MAX_SEARCHED (256 * KIB) /* for Slurm's lines, from the end */

enum {
    MAX_CLOCK_ERROR_S = 120, /* between the nodes, the controller and the file server */
    MAX_LATE_MS = 1250,      /* Slurm rounds a job's end down to the second */
};

static bool is_id_of(const struct job *job, const char *digits)
{
    unsigned long id = strtoul(digits, NULL, 10);
    return id && (id == job->key.base || id == job->raw_id);
}

bool log_is_shared(const struct job *job, const char *path)
{
    const char *directory = job->detail ? job->detail->work_dir : NULL;
    path += directory && str_starts(path, directory) ? strlen(directory) : 0;
    for (; (path = strpbrk(path, DIGITS)); path += strspn(path, DIGITS))
        if (is_id_of(job, path))
            return false;
    return true;
}

static bool asks_to_append(const struct job *job)
{
    static const char variable[] = "SBATCH_OPEN_MODE=";
    struct submit_line line;
    struct directives directives;
    submit_line_read(&line, job->detail ? job->detail->submit_line : NULL);
    directives_read(&directives, str_or(job_script_as_run(job), ""), UNKNOWN);
    const char *mode = directives_value(&directives, "open-mode");
    for (size_t i = 0; job->archived && i < job->archived->variables.len; i++)
        if (str_starts(job->archived->variables.at[i], variable))
            mode = job->archived->variables.at[i] + strlen(variable);
    mode = str_or(directives_value(&line.options, "open-mode"), str_or(mode, ""));
    bool appends = tolower((unsigned char)*mode) == 'a';
    directives_free(&directives);
    submit_line_free(&line);
    return appends;
}

/* What is known of a run's place in the file. An offset that is not known is UNKNOWN. */
struct bounds {
    int64_t from, to, mtime;
    bool is_exact;  /* no other run wrote between FROM and this one's start */
    bool names_job; /* the file's last lines do, as Slurm's and a site's summary do */
};

static bool names_job(const struct job *job, const char *text)
{
    for (const char *at = text; (at = strcasestr(at, "job")); at++) {
        size_t gap = strcspn(at, DIGITS "\n");
        if (gap < 24 && is_id_of(job, at + gap) && at[gap] != '\n')
            return true;
    }
    return false;
}

/* "*** JOB 12 ON n1 CANCELLED AT 2025-06-01T09:12:44 ..." ends a run. TEXT starts at OFFSET in the file. */
static void take_stop_lines(const struct job *job, const char *text, int64_t offset, struct bounds *bounds)
{
    static const char start[] = "*** JOB ";
    for (const char *at = text, *end; (at = strstr(at, start)) && (end = strchr(at, '\n')); at = end) {
        const char *time = memmem(at, (size_t)(end - at), " AT ", 4);
        char *stamp = time ? xstrndup(time + 4, MIN_OF(strcspn(time + 4, " ."), 19)) : NULL;
        int64_t stopped = stamp ? parse_time(stamp) : UNKNOWN;
        free(stamp);
        int64_t after = offset + (end + 1 - text);
        bool is_own = is_id_of(job, at + strlen(start));
        if (stopped > 0 && stopped <= job->start && (!is_own || (job->ran_before && stopped < job->start))) {
            bounds->from = after;
            /* A run that ends by itself leaves no line, so one of another job may have come between. */
            bounds->is_exact = is_own || job->start - stopped <= MAX_CLOCK_ERROR_S;
        } else if (is_own && job->end > 0 && llabs(stopped - job->end) <= MAX_CLOCK_ERROR_S &&
                   bounds->to == UNKNOWN) {
            bounds->to = after;
            bounds->mtime = job->end;
        }
    }
}

static void read_slurm_lines(const struct job *job, int fd, int64_t size, struct bounds *bounds)
{
    enum { SUMMARY_BYTES = 4096 };
    int64_t offset = MAX_OF(size - MAX_SEARCHED, 0);
    char *text = xmalloc((size_t)(size - offset) + 1);
    ssize_t len = pread(fd, text, (size_t)(size - offset), offset);
    len = MAX_OF(len, 0);
    for (char *nul = text; (nul = memchr(nul, '\0', (size_t)(text + len - nul)));)
        *nul = ' ';
    text[len] = '\0';
    take_stop_lines(job, text, offset, bounds);
    bounds->names_job = names_job(job, text + MAX_OF(len - SUMMARY_BYTES, 0));
    free(text);
}

static void take_marks(const struct job *job, const char *path, int fd, struct bounds *bounds)
{
    struct log_marks marks = {0};
    log_marks_read(path, fd, &marks);
    VEC_EACH (mark, &marks) {
        /* Times are whole seconds. The end of this job, of another of its array or of a later one was seen
         * after it was submitted. */
        bool is_after_submit = mark->at > job->submit || (mark->ended && mark->ended >= job->key.base);
        bool is_before = mark->mtime < job->start || (mark->mtime == job->start && !is_after_submit);
        if (is_before && mark->size >= bounds->from) {
            /* A job that waits for another lets that one write on. */
            bool waited = (job->dependency || (job->archived && job->archived->dependency)) &&
                          mark->at <= job->start && !mark->ended;
            bounds->is_exact = (bounds->is_exact && mark->size == bounds->from) || !waited;
            bounds->from = mark->size;
        } else if (!is_before && job->end > 0 && mark->mtime <= job->end && mark->at >= job->end &&
                   mark->size > bounds->to) {
            bounds->to = mark->size;
            bounds->mtime = mark->mtime;
        }
    }
    VEC_FREE(&marks);
}

static bool was_made_by(const struct job *job, int fd)
{
#ifdef STATX_BTIME
    struct statx about;
    return statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &about) == 0 && (about.stx_mask & STATX_BTIME) &&
           about.stx_btime.tv_sec >= job->start && (job->end <= 0 || about.stx_btime.tv_sec <= job->end);
#else
    (void)job;
    (void)fd;
    return false;
#endif
}

struct log_span log_span_of(const struct job *job, const char *path, int fd)
{
    struct stat about = {0};
    fstat(fd, &about);
    struct log_span span = {OWNER_THIS_RUN, 0, about.st_size, about.st_mtime};
    struct log_span none = {OWNER_EARLIER_RUN, 0, 0, about.st_mtime};
    bool is_shared = log_is_shared(job, path);
    if (!about.st_size)
        return span;
    if (job->start <= 0 || job_phase(job) == PHASE_WAITING)
        return is_shared ? none : span;
    if (about.st_mtime < job->start - MAX_CLOCK_ERROR_S)
        return none;
    if (!is_shared && !job->ran_before && !job->ran_again)
        return span;

    int64_t late_ms = (about.st_mtime - job->end) * 1000 + about.st_mtim.tv_nsec / 1000000;
    bool is_late = job->end > 0 && late_ms > MAX_LATE_MS && (is_shared || job->ran_again);
    bool appends = asks_to_append(job);
    struct bounds bounds = {.from = UNKNOWN, .to = UNKNOWN};
    read_slurm_lines(job, fd, about.st_size, &bounds);
    /* An earlier run's line shows that the site has every job append. */
    appends |= bounds.from != UNKNOWN;
    if (appends)
        take_marks(job, path, fd, &bounds);
    if (job->archived && job->end > 0 && !is_late && is_shared)
        log_marks_add(path, job->raw_id);

    bool is_summary = bounds.names_job && !job->ran_again && late_ms <= MAX_CLOCK_ERROR_S * INT64_C(1000) &&
                      !(appends && bounds.to != UNKNOWN);
    if (is_late && !is_summary) {
        none.owner =
            appends || late_ms <= MAX_CLOCK_ERROR_S * INT64_C(1000) ? OWNER_UNKNOWN : OWNER_LATER_RUN;
        if (bounds.to == UNKNOWN || bounds.to < bounds.from)
            return none;
        span.to = bounds.to;
        span.mtime = bounds.mtime;
    }
    if (!appends)
        return span;
    if (about.st_mtime < job->start)
        return none;
    span.from = MAX_OF(bounds.from, 0);
    bool is_first = bounds.from == UNKNOWN && (is_shared ? was_made_by(job, fd) : !job->ran_before);
    span.owner = bounds.is_exact || is_first ? OWNER_THIS_RUN : OWNER_ENDS_WITH_RUN;
    return span;
}
