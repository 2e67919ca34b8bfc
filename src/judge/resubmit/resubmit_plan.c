#include "judge/resubmit/resubmit_plan.h"

#include "judge/resubmit/dependencies.h"
#include "script/directives.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <stdio.h>

/* How the job was submitted. */
struct original {
    const struct job *job;
    const char *text;
    struct submit_line line;
    struct directives directives;
};

static void original_read(struct original *original, const struct job *job)
{
    *original = (struct original){.job = job, .text = job->detail ? job->detail->submit_line : NULL};
    submit_line_read(&original->line, original->text);
    directives_read(&original->directives, str_or(job->script, ""), UNKNOWN);
}

static void original_free(struct original *original)
{
    submit_line_free(&original->line);
    directives_free(&original->directives);
}

static const char *given(const struct original *original, const char *option)
{
    return str_or(directives_value(&original->line.options, option),
                  directives_value(&original->directives, option));
}

char *resubmit_dependencies(const struct job *job)
{
    struct original original;
    original_read(&original, job);
    char *list = given(&original, "dependency") ? xstrdup(given(&original, "dependency")) : NULL;
    original_free(&original);
    return list;
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static char *find_refusal(const struct original *original)
{
    const struct job *job = original->job;
    const struct submit_line *line = &original->line;
    if (!original->text || !job->detail->work_dir)
        return xstrdup(_("Slurm has not kept the command that submitted this job; that takes accounting, and "
                         "release 21.08 or later."));
    char *program = xstrndup(original->text, strcspn(original->text, " "));
    bool batch = str_eq(last_part(program), "sbatch");
    free(program);
    if (!batch)
        return xasprintf(_("Only a job that sbatch submitted can be submitted again. This one came from: %s"),
                         original->text);
    if (line->wrapped)
        return NULL;
    if (!line->script)
        return xstrdup(_("Its script came on standard input, so there is no file to submit again."));
    /* Where the first word after the options is the script, no option's value can have held a space. */
    if (job->script ? !str_eq(last_part(job->script_path), last_part(line->script)) : !line->certain)
        return xasprintf(_("Slurm keeps a command without its quotes, and this one cannot be rebuilt for "
                           "certain. Submit it yourself, from %s: %s"),
                         job->detail->work_dir, original->text);
    return job->script ? NULL
                       : xasprintf(_("Its script %s is gone from %s."), line->script, job->detail->work_dir);
}

static bool names_argument(const char *script, size_t number)
{
    char forms[2][32];
    snprintf(forms[0], sizeof *forms, "$%zu", number);
    snprintf(forms[1], sizeof *forms, "${%zu", number);
    return strstr(script, forms[0]) || strstr(script, forms[1]);
}

/* Two words may have been one argument. They were not if the script uses as many as there are words. */
static char *find_doubt(const struct original *original)
{
    const struct submit_line *line = &original->line;
    bool unclear = line->wrapped ? !line->certain
                                 : strstr(original->text, "  ") ||
                                       (line->arguments.len > 1 &&
                                        !names_argument(original->job->script, line->arguments.len));
    return unclear ? xstrdup(_("Slurm keeps a command without its quotes, so the words at its end may have "
                               "been grouped otherwise."))
                   : NULL;
}

static bool is_replaced(const struct resubmit_wish *wish, const char *name)
{
    if (str_listed("wrap wait dependency", name) || (wish->tasks && str_eq(name, "array")))
        return true;
    VEC_EACH (option, wish->advice) {
        const char *advised = *option + strlen("--");
        /* sbatch takes only one of the ways to ask for memory. */
        if ((str_starts(advised, name) && advised[strlen(name)] == '=') ||
            (str_starts(advised, "mem") && str_listed("mem mem-per-cpu mem-per-gpu", name)))
            return true;
    }
    return false;
}

static void add_own_options(const struct resubmit_wish *wish, const struct original *original,
                            struct strings *command)
{
    int component = 0;
    VEC_EACH (option, &original->line.options) {
        if (option->component != component)
            strings_add(command, ":");
        component = option->component;
        if (option->option && is_replaced(wish, option->option->name))
            continue;
        if (!option->option)
            strings_add(command, option->word);
        else if (option->value)
            strings_addf(command, "--%s=%s", option->option->name, option->value);
        else
            strings_addf(command, "--%s", option->option->name);
    }
}

static void add_tasks(const struct resubmit_wish *wish, const struct original *original,
                      struct resubmit_plan *plan)
{
    if (!wish->tasks)
        return;
    const char *throttle = strchr(str_or(given(original, "array"), ""), '%');
    const char *script = str_or(wish->job->script, "");
    strings_addf(&plan->command, "--array=%s%s", wish->tasks, str_or(throttle, ""));
    if (strstr(script, "SLURM_ARRAY_TASK_COUNT") || strstr(script, "SLURM_ARRAY_TASK_M") ||
        strstr(script, "SLURM_ARRAY_TASK_STEP"))
        plan->doubt = plan->doubt ? plan->doubt
                                  : xstrdup(_("The script uses the size or the bounds of its array, which "
                                              "change when only some tasks run."));
}

static void add_dependencies(const struct resubmit_wish *wish, const struct original *original,
                             struct resubmit_plan *plan)
{
    const char *list = given(original, "dependency");
    if (!list)
        return;
    struct strings dropped = {0};
    char *kept = dependencies_keep_known(list, wish->remembered, &dropped);
    /* An empty list overrides the script's. */
    if (*kept || directives_value(&original->directives, "dependency"))
        strings_addf(&plan->command, "--dependency=%s", kept);
    VEC_EACH (id, &dropped)
        strings_addf(&plan->notes, _("It no longer waits for job %s, which Slurm has forgotten."), *id);
    strings_free(&dropped);
    free(kept);
}

/* WHOLE without the slash and the relative path END at its end, or NULL. */
static char *without_end(const char *whole, const char *end)
{
    while (str_starts(end, "./"))
        end += 2;
    size_t len = strlen(str_or(whole, "")) - strlen(end);
    return *end != '/' && str_ends(whole, end) && len > 1 && whole[len - 1] == '/' ? xstrndup(whole, len - 1)
                                                                                   : NULL;
}

/* Slurm keeps the directory after --chdir, and not the one where sbatch ran. */
static void add_script(const struct original *original, struct resubmit_plan *plan)
{
    const struct job *job = original->job;
    const struct submit_line *line = &original->line;
    const char *moved = given(original, "chdir");
    if (moved && job->detail->command && line->script)
        plan->directory = without_end(job->script_path, line->script);
    if (moved && !plan->directory)
        plan->directory = without_end(job->detail->work_dir, moved);
    bool elsewhere = moved && !plan->directory;
    if (!plan->directory)
        plan->directory = xstrdup(job->detail->work_dir);
    if (elsewhere)
        strings_addf(&plan->command, "--chdir=%s", plan->directory);
    if (line->wrapped) {
        strings_addf(&plan->command, "--wrap=%s", line->wrapped);
        return;
    }
    strings_add(&plan->command, elsewhere ? job->script_path : line->script);
    VEC_EACH (argument, &line->arguments)
        strings_add(&plan->command, *argument);
    if (job->script_changed)
        strings_addf(&plan->notes,
                     _("%s has changed since the job was submitted; the new job runs it as it is now."),
                     line->script);
}

void resubmit_plan_make(const struct resubmit_wish *wish, struct resubmit_plan *out)
{
    struct original original;
    original_read(&original, wish->job);
    *out = (struct resubmit_plan){.refusal = find_refusal(&original)};
    if (!out->refusal) {
        out->doubt = find_doubt(&original);
        strings_add(&out->command, "sbatch");
        add_own_options(wish, &original, &out->command);
        add_tasks(wish, &original, out);
        add_dependencies(wish, &original, out);
        VEC_EACH (option, wish->advice)
            strings_add(&out->command, *option);
        VEC_EACH (option, wish->extra)
            strings_add(&out->command, *option);
        add_script(&original, out);
        strings_add(&out->notes, _("It gets today's environment: the modules and variables that are set now, "
                                   "not those of the first submission."));
    }
    original_free(&original);
}

void resubmit_plan_free(struct resubmit_plan *plan)
{
    free(plan->refusal);
    free(plan->doubt);
    free(plan->directory);
    strings_free(&plan->command);
    strings_free(&plan->notes);
    *plan = (struct resubmit_plan){0};
}
