#include "script/same_script.h"

#include "script/directives.h"
#include "util/buf.h"
#include "util/str.h"

/* Like arguments, these decide what work the script does. */
#define INPUT_OPTIONS "array export export-file input"

static void read_line(const struct job *job, struct submit_line *line)
{
    submit_line_read(line, job->detail ? job->detail->submit_line : NULL);
}

static const char *directory_of(const struct job *job)
{
    return str_or(job->detail ? job->detail->work_dir : NULL, job->work_dir);
}

static char *path_of(const struct job *job, const struct submit_line *line)
{
    const char *name = line->script;
    if (!name || *name == '/')
        return name ? xstrdup(name) : NULL;
    /* The name starts from the directory before --chdir, which Slurm does not keep. */
    if (!directory_of(job) || directives_find(&line->options, "chdir"))
        return NULL;
    while (str_starts(name, "./"))
        name += strlen("./");
    return xasprintf("%s/%s", directory_of(job), name);
}

char *same_script_path(const struct job *job)
{
    struct submit_line line;
    read_line(job, &line);
    char *path = path_of(job, &line);
    submit_line_free(&line);
    return path;
}

/* NULL if the script is unknown, as one from stdin is. */
static char *describe_work(const struct job *job)
{
    struct submit_line line;
    struct buf work = {0};
    read_line(job, &line);
    char *path = path_of(job, &line);
    if (path || line.wrapped) {
        buf_printf(&work, "%s\n%s\n", str_or(path, ""), str_or(line.wrapped, ""));
        VEC_EACH (argument, &line.arguments)
            buf_printf(&work, " %s", *argument);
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
    char *one = describe_work(a);
    char *other = describe_work(b);
    bool same = one && other && strcmp(one, other) == 0;
    free(one);
    free(other);
    return same;
}
