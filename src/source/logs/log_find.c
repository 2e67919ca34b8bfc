#include "source/logs/log_find.h"

#include "model/log_name.h"
#include "script/directives.h"
#include "source/script_file.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANY "\001" /* stands for '*' until the rest of a path has been escaped */

/* The newest regular file that PATH matches, or NULL. */
static char *newest_match(const char *path, bool (*accept)(const char *path, const struct job *job),
                          const struct job *job)
{
    struct buf pattern = {0};
    for (; *path; path++) {
        if (strchr("*?[]\\", *path))
            buf_putc(&pattern, '\\');
        buf_add(&pattern, *path == *ANY ? "*" : path, 1);
    }
    char *best = NULL;
    glob_t found = {0};
    if (glob(buf_str(&pattern), 0, NULL, &found) == 0) {
        time_t newest = 0;
        for (size_t i = 0; i < found.gl_pathc; i++) {
            struct stat about;
            const char *match = found.gl_pathv[i];
            if ((accept && !accept(match, job)) || stat(match, &about) != 0 || !S_ISREG(about.st_mode) ||
                about.st_mtime < newest)
                continue;
            newest = about.st_mtime;
            free(best);
            best = xstrdup(match);
        }
    }
    globfree(&found);
    buf_free(&pattern);
    return best;
}

/* %N is the host's name, which need not be the node's. */
char *log_find_in_use(const struct job *job, bool errors)
{
    char *path = log_path_of(job, errors, NULL);
    char *open_path = path && access(path, F_OK) != 0 ? log_path_of(job, errors, ANY) : NULL;
    char *match = open_path && strstr(open_path, ANY) ? newest_match(open_path, NULL, job) : NULL;
    free(open_path);
    if (!match)
        return path;
    free(path);
    return match;
}

/* A file from before the start is an earlier run's, or that of an earlier job with the same number. */
static bool is_of_this_run(const char *path, const struct job *job)
{
    enum { CLOCK_SKEW_S = MINUTE };
    struct stat about;
    return stat(path, &about) == 0 && about.st_mtime >= job->start - CLOCK_SKEW_S;
}

static char *named_log(const struct job *job, bool errors)
{
    char *path = job->start > 0 && job_phase(job) != PHASE_WAITING ? log_path_of(job, errors, ANY) : NULL;
    enum moved_name last = job->key.kind == ID_TASK ? MOVED_ARRAY : MOVED_JOB;
    char *found = NULL;
    for (enum moved_name name = MOVED_RUN; path && !found && name <= last; name++) {
        char *moved = log_moved_path(job, path, name);
        found = newest_match(moved, is_of_this_run, job);
        free(moved);
    }
    free(path);
    return found ? found : log_find_in_use(job, errors);
}

static bool carries_id(const char *path, const struct job *job)
{
    char *id = job_id_from_argument(strrchr(path, '/'));
    bool same =
        id && (str_eq(id, job->id) || (job->key.kind != ID_PLAIN && !strpbrk(id, "_+") &&
                                       job->raw_id != job->key.base && parse_count(id) == job->raw_id));
    free(id);
    return same;
}

static char *log_with_id(const struct job *job, bool errors)
{
    static const char *const places[] = {"", ANY "/"};
    const char *const endings[] = {errors ? ".err" : ".out", ".out", ".log", ".txt"};
    char *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(places) * COUNT_OF(endings); i++) {
        char *pattern = xasprintf("%s/%s" ANY "%s", job->detail->work_dir, places[i / COUNT_OF(endings)],
                                  endings[i % COUNT_OF(endings)]);
        path = newest_match(pattern, carries_id, job);
        free(pattern);
    }
    return path;
}

/* The command line overrides the script. */
static void recover_names(const struct job *job, struct job_detail *detail)
{
    struct submit_line line;
    struct directives directives = {0};
    char *path = NULL;
    char *text = job->script ? xstrdup(job->script) : script_file_read(job, &path);
    submit_line_read(&line, detail->submit_line);
    if (text)
        directives_read(&directives, text, UNKNOWN);
    const char *out =
        str_or(directives_value(&line.options, "output"), directives_value(&directives, "output"));
    const char *err =
        str_or(directives_value(&line.options, "error"), directives_value(&directives, "error"));
    detail->std_out = out ? xstrdup(out) : NULL;
    detail->std_err = err ? xstrdup(err) : NULL;
    directives_free(&directives);
    submit_line_free(&line);
    free(text);
    free(path);
}

char *log_find(const struct job *job, bool errors)
{
    const struct job_detail *stored = job->detail;
    if (!stored->from_accounting || stored->std_out)
        return named_log(job, errors);
    if (!stored->work_dir || str_eq(stored->batch_flag, "0"))
        return NULL;

    /* Before Slurm 24.05 accounting forgets the names, so they are worked out again. */
    struct job_detail detail = *stored;
    struct job again = *job;
    again.detail = &detail;
    recover_names(job, &detail);
    char *path = named_log(&again, errors);
    if (!path || access(path, F_OK) != 0) {
        char *other = log_with_id(job, errors);
        if (other || !detail.std_out) {
            free(path);
            path = other;
        }
    }
    free(detail.std_out);
    free(detail.std_err);
    return path;
}
