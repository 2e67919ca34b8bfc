#include "judge/resubmit/copies.h"

#include "judge/resubmit/dependencies.h"
#include "util/buf.h"
#include "util/path_text.h"
#include "util/str.h"

static bool waits_for(const struct job *job, uint32_t id)
{
    struct strings ids = {0};
    bool found = false;
    dependencies_ids(job->dependency, &ids);
    VEC_EACH (each, &ids)
        found |= parse_count(*each) == id;
    strings_free(&ids);
    return found;
}

/* Older controllers show a job's arguments at once, which saves the wait for accounting. */
static bool has_other_arguments(const struct job *old, const struct job *other)
{
    const char *last = other->detail ? strrchr(str_or(other->detail->command, ""), ' ') : NULL;
    return last && old->detail->submit_line && !strchr(last, '/') && !strstr(old->detail->submit_line, last);
}

bool copy_may_be(const struct job *old, const struct job *other)
{
    const char *directory = str_or(other->detail ? other->detail->work_dir : NULL, other->work_dir);
    /* The next link of a chain often runs the same script. */
    return other->key.base != old->key.base && !waits_for(other, old->key.base) &&
           !has_other_arguments(old, other) &&
           (directory ? path_same("/", directory, old->detail->work_dir)
                      : str_eq(other->name, old->name) || other->key.base > old->key.base);
}

/* Whether TEXT has VALUE as the whole value of an option, followed by END or by nothing. */
static bool has_value(const char *text, const char *value, const char *end)
{
    size_t len = strlen(value);
    for (const char *at = text + 1; len && (at = strstr(at, value)); at++)
        if ((strchr(" =", at[-1]) || (at - text > 3 && str_starts(at - 3, " -"))) &&
            (!at[len] || str_starts(at + len, end)))
            return true;
    return !len;
}

static bool runs_script(const struct job *old, const struct submit_line *line, const char *script_path,
                        const char *text)
{
    struct buf end = {0};
    buf_puts(&end, str_base_name(line->script));
    VEC_EACH (argument, &line->arguments)
        buf_printf(&end, " %s", *argument);
    bool same = str_ends(text, end.data);
    /* The script's directory, as the other job named it. */
    char *before = xstrndup(text, same ? strlen(text) - end.len : 0);
    char *named =
        xasprintf("%s%s", strrchr(before, ' ') ? strrchr(before, ' ') + 1 : "", str_base_name(line->script));
    char *typed = xasprintf(" %s%s", script_path, end.data + strlen(str_base_name(line->script)));
    same = same && (str_ends(text, typed) || path_same("/", named, line->script) ||
                    strchr(line->script, ' ') || path_same(old->detail->work_dir, named, script_path));
    free(typed);
    free(named);
    free(before);
    buf_free(&end);
    return same;
}

static bool exports_values(const char *text)
{
    const char *option = strstr(text, " --export");
    const char *value = option ? option + strlen(" --export") : "";
    return *value && strchr("= ", *value) && memchr(value + 1, '=', strcspn(value + 1, " "));
}

bool copy_is(const struct job *old, const struct submit_line *line, const char *script_path,
             const struct job *other)
{
    /* A sweep over one script tells its jobs apart by these. */
    static const char *const marks[] = {"export", "export-file", "job-name", "input", "output"};
    const char *text = other->detail ? other->detail->submit_line : NULL;
    if (!copy_may_be(old, other))
        return false;
    if (!text || !line)
        return str_eq(other->name, old->name);
    bool same = line->wrapped ? strstr(text, " --wr") && has_value(text, line->wrapped, " -")
                              : runs_script(old, line, script_path, text);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        same = same && has_value(text, str_or(directives_value(&line->options, marks[i]), ""), " ");
    return same &&
           (!exports_values(text) || strchr(str_or(directives_value(&line->options, "export"), ""), '='));
}
