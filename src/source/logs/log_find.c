#include "source/logs/log_find.h"

#include "model/log_name.h"
#include "script/directives.h"
#include "source/script_file.h"
#include "util/buf.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANY "\001" /* stands for '*' until the rest of a path has been escaped */

static void list_matches(const char *path, struct strings *matches)
{
    struct buf pattern = {0};
    for (; *path; path++) {
        if (strchr("*?[]\\", *path))
            buf_putc(&pattern, '\\');
        buf_add(&pattern, *path == *ANY ? "*" : path, 1);
    }
    glob_t found = {0};
    if (glob(buf_str(&pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add(matches, found.gl_pathv[i]);
    globfree(&found);
    buf_free(&pattern);
}

/* The newest regular file among PATHS that was written at SINCE or later, or NULL. Frees PATHS. */
static char *newest_of(struct strings *paths, int64_t since)
{
    const char *best = NULL;
    VEC_EACH (path, paths) {
        struct stat about;
        if (stat(*path, &about) == 0 && S_ISREG(about.st_mode) && about.st_mtime >= since) {
            since = about.st_mtime;
            best = *path;
        }
    }
    char *copy = best ? xstrdup(best) : NULL;
    strings_free(paths);
    return copy;
}

static char *newest_match(const char *path, int64_t since)
{
    struct strings matches = {0};
    list_matches(path, &matches);
    return newest_of(&matches, since);
}

/* %N is the host's name, which need not be the node's. */
char *log_find_in_use(const struct job *job, bool errors)
{
    char *path = log_path_of(job, errors, NULL);
    char *open_path = path && access(path, F_OK) != 0 ? log_path_of(job, errors, ANY) : NULL;
    char *match = open_path && strstr(open_path, ANY) ? newest_match(open_path, 0) : NULL;
    free(open_path);
    if (!match)
        return path;
    free(path);
    return match;
}

static char *named_log(const struct job *job, bool errors)
{
    /* A file from before the start is an earlier run's, or that of an earlier job with the same number. */
    enum { CLOCK_SKEW_S = MINUTE };
    char *path = job->start > 0 && job_phase(job) != PHASE_WAITING ? log_path_of(job, errors, ANY) : NULL;
    enum moved_name last = job->key.kind == ID_TASK ? MOVED_ARRAY : MOVED_JOB;
    char *found = NULL;
    for (enum moved_name name = MOVED_RUN; path && !found && name <= last; name++) {
        char *moved = log_moved_path(job, path, name);
        found = newest_match(moved, job->start - CLOCK_SKEW_S);
        free(moved);
    }
    free(path);
    return found ? found : log_find_in_use(job, errors);
}

/* The files that PATTERN matches, as a list of paths for each job id in their names. It is kept until the
 * child ends, because a batch of jobs mostly shares one directory, which can be huge. */
static const struct map *files_by_id(const char *pattern)
{
    static struct map by_pattern;
    struct map *by_id = map_get(&by_pattern, pattern);
    if (by_id)
        return by_id;
    by_id = xcalloc(1, sizeof *by_id);
    map_put(&by_pattern, xstrdup(pattern), by_id);
    struct strings matches = {0};
    list_matches(pattern, &matches);
    VEC_EACH (path, &matches) {
        char *id = job_id_from_argument(strrchr(*path, '/'));
        if (id && !map_get(by_id, id))
            map_put(by_id, xstrdup(id), xcalloc(1, sizeof(struct strings)));
        if (id)
            strings_add(map_get(by_id, id), *path);
        free(id);
    }
    strings_free(&matches);
    return by_id;
}

static void add_with_ending(const struct strings *paths, const char *ending, struct strings *out)
{
    for (size_t i = 0; paths && i < paths->len; i++)
        if (str_ends(paths->at[i], ending))
            strings_add(out, paths->at[i]);
}

static char *log_with_id(const struct job *job, bool errors)
{
    static const char *const places[] = {ANY, ANY "/" ANY};
    const char *const endings[] = {errors ? ".err" : ".out", ".out", ".log", ".txt"};
    char *path = NULL;
    for (size_t place = 0; !path && place < COUNT_OF(places); place++) {
        char *pattern = xasprintf("%s/%s", job->detail->work_dir, places[place]);
        const struct map *by_id = files_by_id(pattern);
        free(pattern);
        for (size_t i = 0; !path && i < COUNT_OF(endings); i++) {
            struct strings paths = {0};
            add_with_ending(map_get(by_id, job->id), endings[i], &paths);
            if (job->key.kind != ID_PLAIN && job->raw_id != job->key.base)
                add_with_ending(map_get(by_id, format_count(job->raw_id).text), endings[i], &paths);
            path = newest_of(&paths, 0);
        }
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
