#include "script/same_script.h"

#include "script/directives.h"
#include "util/buf.h"
#include "util/path_text.h"
#include "util/str.h"

/* Like arguments, these decide what work the script does. */
#define INPUT_OPTIONS "array export export-file input"

static bool has_exact_words(const struct job *job)
{
    return job->archived && job->archived->words.len;
}

void same_script_line(const struct job *job, struct submit_line *line)
{
    if (has_exact_words(job))
        submit_line_of_words(line, &job->archived->words);
    else
        submit_line_read(line, job->detail ? job->detail->submit_line : NULL);
}

static const char *directory_of(const struct job *job)
{
    return str_or(job->detail ? job->detail->work_dir : NULL, job->work_dir);
}

static char *path_of(const struct job *job, const struct submit_line *line)
{
    const char *name = line->script;
    /* After --chdir, sbatch may have run elsewhere, and scripts read from $SLURM_SUBMIT_DIR. */
    if (job->archived && job->archived->script_path && !directives_find(&line->options, "chdir"))
        name = job->archived->script_path;
    if (!name || *name == '/')
        return name ? path_resolve("/", name) : NULL;
    /* The name starts from the directory before --chdir, which Slurm does not keep. */
    if (!directory_of(job) || directives_find(&line->options, "chdir"))
        return NULL;
    return path_resolve(directory_of(job), name);
}

char *same_script_path(const struct job *job)
{
    struct submit_line line;
    same_script_line(job, &line);
    char *path = path_of(job, &line);
    submit_line_free(&line);
    return path;
}

/* NULL if the script is unknown, as one from stdin is. */
static char *describe_work(const struct job *job, bool is_exact)
{
    struct submit_line line;
    struct buf work = {0};
    same_script_line(job, &line);
    char *path = path_of(job, &line);
    if (path || line.wrapped) {
        buf_printf(&work, "%s\n%s\n", str_or(path, ""), str_or(line.wrapped, ""));
        VEC_EACH (argument, &line.arguments)
            buf_printf(&work, is_exact ? "\n'%s" : " %s", *argument);
        VEC_EACH (given, &line.options)
            if (given->fault || str_listed(INPUT_OPTIONS, given->option->name))
                buf_printf(&work, "\n%s=%s", given->fault ? given->word : given->option->name,
                           str_or(given->value, ""));
    }
    free(path);
    submit_line_free(&line);
    return work.data;
}

bool same_script(const struct job *a, const struct job *b)
{
    if (!str_eq(a->user, b->user) || !directory_of(a) || !str_eq(directory_of(a), directory_of(b)))
        return false;
    if (job_script_archived(a) && job_script_archived(b) &&
        !str_eq(job_script_archived(a), job_script_archived(b)))
        return false;
    bool is_exact = has_exact_words(a) && has_exact_words(b);
    if (is_exact && !str_eq(a->archived->directory, b->archived->directory))
        return false;
    char *one = describe_work(a, is_exact);
    char *other = describe_work(b, is_exact);
    bool same = one && other && strcmp(one, other) == 0;
    free(one);
    free(other);
    return same;
}

char *same_script_key(const struct job *job)
{
    char *work = directory_of(job) ? describe_work(job, false) : NULL;
    char *key = work ? xasprintf("%s\n%s", directory_of(job), work) : NULL;
    free(work);
    return key;
}
