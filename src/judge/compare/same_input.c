#include "judge/compare/same_input.h"

#include "script/same_script.h"
#include "util/buf.h"
#include "util/str.h"

#include <ctype.h>

const char *run_script(const struct job *job)
{
    if (job_script_archived(job))
        return job_script_archived(job);
    return job->script_changed ? NULL : job->script;
}

char *run_arguments(const struct job *job)
{
    struct submit_line line;
    struct buf words = {0};
    same_script_line(job, &line);
    bool known = line.script || line.wrapped;
    buf_puts(&words, str_or(line.wrapped, ""));
    VEC_EACH (argument, &line.arguments)
        buf_join(&words, " ", *argument);
    VEC_EACH (given, &line.options)
        if (!given->fault && str_listed("export export-file input", given->option->name))
            buf_printf(&words, "%s--%s=%s", words.len ? " " : "", given->option->name,
                       str_or(given->value, ""));
    submit_line_free(&line);
    if (!known)
        buf_free(&words);
    return known ? buf_take(&words) : NULL;
}

static bool are_sizes(int64_t one, const struct job *a, int64_t other, const struct job *b)
{
    const int64_t sizes[][2] = {{a->cpus, b->cpus},
                                {a->req_cpus, b->req_cpus},
                                {a->tasks, b->tasks},
                                {a->node_count, b->node_count},
                                {a->gpus, b->gpus},
                                {a->cpus / MAX_OF(a->tasks, 1), b->cpus / MAX_OF(b->tasks, 1)},
                                {a->cpus / MAX_OF(a->node_count, 1), b->cpus / MAX_OF(b->node_count, 1)}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (one == sizes[i][0] && other == sizes[i][1])
            return true;
    return false;
}

static bool differ_only_by_size(const char *one, const struct job *a, const char *other, const struct job *b)
{
    while (one && other && (*one || *other)) {
        if (isdigit((unsigned char)*one) && isdigit((unsigned char)*other)) {
            char *ends[2];
            int64_t numbers[] = {strtoll(one, &ends[0], 10), strtoll(other, &ends[1], 10)};
            if (numbers[0] != numbers[1] && !are_sizes(numbers[0], a, numbers[1], b))
                return false;
            one = ends[0];
            other = ends[1];
        } else if (*one++ != *other++) {
            return false;
        }
    }
    return true;
}

/* Without its comments, and so without its request. NULL for NULL. */
static char *commands_of(const char *script)
{
    struct strings lines = {0};
    struct buf commands = {0};
    strings_split(&lines, str_or(script, ""), "\r\n");
    VEC_EACH (line, &lines)
        if (*str_trim(*line) && *str_trim(*line) != '#')
            buf_join(&commands, "\n", str_trim(*line));
    strings_free(&lines);
    return commands.data;
}

static const char *directory_of(const struct job *job)
{
    return str_or(job->work_dir, job->detail ? job->detail->work_dir : NULL);
}

bool same_input(const struct job *a, const struct job *b)
{
    char *texts[][2] = {{run_arguments(a), run_arguments(b)},
                        {commands_of(run_script(a)), commands_of(run_script(b))}};
    bool same = (a->key.kind != ID_TASK || b->key.kind != ID_TASK || a->key.index == b->key.index) &&
                differ_only_by_size(directory_of(a), a, directory_of(b), b);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        same = same && differ_only_by_size(texts[i][0], a, texts[i][1], b);
        free(texts[i][0]);
        free(texts[i][1]);
    }
    return same;
}
