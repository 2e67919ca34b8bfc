#include "source/logs/log_find.h"

#include "model/log_name.h"
#include "script/directives.h"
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
static char *named_log(const struct job *job, bool errors)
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

/* The value of an option in the command line that accounting kept, where all quoting is lost. */
static char *submitted_with(const struct job *job, const char *brief, const char *full)
{
    struct strings words = {0};
    strings_split(&words, str_or(job->detail->submit_line, ""), " ");
    const char *value = NULL;
    VEC_EACH (word, &words) {
        if (str_eq(*word, brief) || str_eq(*word, full))
            value = word[1];
        else if (str_starts(*word, brief))
            value = *word + strlen(brief);
        else if (str_starts(*word, full) && (*word)[strlen(full)] == '=')
            value = *word + strlen(full) + 1;
    }
    char *copy = value ? xstrdup(value) : NULL;
    strings_free(&words);
    return copy;
}

char *script_find(const struct job *job)
{
    const struct job_detail *detail = job->detail;
    struct strings words = {0};
    if (detail->command)
        strings_add(&words, detail->command);
    /* Older releases put the script's arguments in its command. Of a command line, the first word that is a
     * script. */
    strings_split(&words, str_or(detail->command, str_or(detail->submit_line, "")), " ");
    char *path = NULL;
    for (size_t i = detail->command ? 0 : 1; !path && i < words.len; i++) {
        const char *word = words.at[i];
        path = *word == '/' ? xstrdup(word) : xasprintf("%s/%s", str_or(detail->work_dir, ""), word);
        struct stat about;
        struct buf text = {0};
        bool is_script = stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
                         buf_read_file(&text, path, LARGEST_SCRIPT) == 0 && str_starts(text.data, "#!");
        buf_free(&text);
        if (!is_script || str_starts(word, "--wrap")) {
            free(path);
            path = NULL;
        }
        if (str_starts(word, "--wrap") || (detail->command && i == 1))
            break;
    }
    strings_free(&words);
    return path;
}

static void fill_from_script(const struct job *job, struct job_detail *detail)
{
    struct buf text = {0};
    struct directives directives = {0};
    char *path = script_find(job);
    if (path && buf_read_file(&text, path, LARGEST_SCRIPT) == 0)
        directives_read(&directives, buf_str(&text), UNKNOWN);
    const char *out = directives_value(&directives, "output");
    const char *err = directives_value(&directives, "error");
    if (out && !detail->std_out)
        detail->std_out = xstrdup(out);
    if (err && !detail->std_err)
        detail->std_err = xstrdup(err);
    directives_free(&directives);
    buf_free(&text);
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
    detail.std_out = submitted_with(job, "-o", "--output");
    detail.std_err = submitted_with(job, "-e", "--error");
    fill_from_script(job, &detail);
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
