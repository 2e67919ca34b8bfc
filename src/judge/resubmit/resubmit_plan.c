#include "judge/resubmit/resubmit_plan.h"

#include "judge/resubmit/dependencies.h"
#include "model/log_name.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/path_text.h"
#include "util/str.h"

/* A command line with its script, as sbatch reads them. */
struct call {
    struct submit_line line;
    struct directives script;
    struct sbatch_request request;
};

static void call_read(struct call *call, const struct strings *words, const char *script)
{
    submit_line_of_words(&call->line, words);
    directives_read(&call->script, call->line.wrapped ? "" : str_or(script, ""), UNKNOWN);
    sbatch_request_make(&call->request, &call->line, &call->script);
}

static void call_free(struct call *call)
{
    submit_line_free(&call->line);
    directives_free(&call->script);
    VEC_FREE(&call->request.options);
}

static const char *given(const struct call *call, const char *option)
{
    return directives_value(&call->request.options, option);
}

char *resubmit_dependencies(const struct original *original)
{
    struct call call;
    call_read(&call, &original->words, original->script);
    char *list = given(&call, "dependency") ? xstrdup(given(&call, "dependency")) : NULL;
    call_free(&call);
    return list;
}

struct planner {
    const struct resubmit_wish *wish;
    struct call now;          /* the original's words, with the script as it is */
    struct call then;         /* with the script as it was submitted, where that is known */
    struct submit_line added; /* the advice and the extra options */
    struct resubmit_plan *plan;
};

static bool is_replaced(const struct planner *planner, const char *name)
{
    /* With --quiet sbatch does not print the new id, and with --wait it does not return. */
    if (str_listed("wrap wait quiet dependency cluster clusters", name) ||
        (planner->wish->tasks && str_eq(name, "array")))
        return true;
    VEC_EACH (option, &planner->added.options) {
        const char *other = option->fault ? "" : option->option->name;
        /* sbatch takes only one of the ways to ask for memory. */
        if ((str_eq(other, name) && option->start <= planner->wish->advice->len) ||
            (str_listed("mem mem-per-cpu mem-per-gpu", other) &&
             str_listed("mem mem-per-cpu mem-per-gpu", name)))
            return true;
    }
    return false;
}

static void add_own_options(const struct planner *planner)
{
    struct strings *command = &planner->plan->command;
    VEC_EACH (option, &planner->now.line.options) {
        if (option->option && is_replaced(planner, option->option->name))
            continue;
        if (!option->option)
            strings_add(command, option->word);
        else if (option->value)
            strings_addf(command, "--%s=%s", option->option->name, option->value);
        else
            strings_addf(command, "--%s", option->option->name);
    }
}

static bool same_directive(const struct directive *one, const struct directive *other)
{
    return one && other ? one->option == other->option && str_eq(one->value, other->value) : one == other;
}

/* Whether the script's edits since then are to count for FIELD. */
static bool is_edited(const struct planner *planner, const struct record_field *field)
{
    const struct directive *now = record_field_find(field, &planner->now.script);
    if (planner->wish->record->script)
        return !same_directive(now, record_field_find(field, &planner->then.script));
    return planner->wish->original->script_changed && (now || !field->restore);
}

static bool shape_is_edited(const struct planner *planner)
{
    bool edited = planner->now.script.len != planner->then.script.len;
    for (size_t i = 0; i < planner->now.script.len && !edited; i++)
        edited = !same_directive(&planner->now.script.at[i], &planner->then.script.at[i]);
    return edited;
}

/* What the record has, and neither the command nor the script asked for, came from SBATCH_* or from a later
 * change. */
static void hold_against_record(const struct planner *planner, const struct record_field *field,
                                struct buf *restored)
{
    const struct job_record *record = planner->wish->record;
    const struct directive *typed = record_field_find(field, &planner->now.line.options);
    enum agreement agreement = field->compare(record, &planner->then.request, field->options);
    if (agreement == AGREEMENT_UNKNOWN && field->has_default &&
        !record_field_find(field, &planner->then.request.options))
        agreement = AGREEMENT_OTHER;
    if (agreement != AGREEMENT_OTHER || record_field_find(field, &planner->added.options) ||
        str_eq(field->options, "array") || (!field->restore && shape_is_edited(planner)) ||
        ((!typed || !field->restore) && is_edited(planner, field)))
        return;
    char *option = field->restore ? field->restore(record, field->options) : NULL;
    if (option && !typed) {
        strings_add(&planner->plan->command, option);
        buf_join(restored, " ", option);
    } else if (option) {
        doubt_raise(&planner->plan->doubt,
                    xasprintf(_("Slurm's record of the job has %s, which is not what this command asks for."),
                              option));
    } else if (typed || !field->has_default) {
        doubt_raise(&planner->plan->doubt,
                    xasprintf(_("Slurm's record of the job does not agree with this command's --%.*s."),
                              (int)strcspn(typed ? typed->option->name : field->options, " "),
                              typed ? typed->option->name : field->options));
    }
    free(option);
}

static void add_recorded(const struct planner *planner)
{
    struct buf restored = {0};
    for (size_t i = 0; i < record_field_count; i++)
        hold_against_record(planner, &record_fields[i], &restored);
    if (restored.len)
        strings_addf(&planner->plan->notes, _("Taken from Slurm's record of the job: %s"), restored.data);
    buf_free(&restored);
}

static void add_cluster(const struct planner *planner)
{
    const struct resubmit_wish *wish = planner->wish;
    const char *cluster = wish->cluster;
    if (given(&planner->now, "clusters") || given(&planner->now, "cluster"))
        cluster = str_or(wish->record->job->cluster, cluster);
    if (cluster)
        strings_addf(&planner->plan->command, "--clusters=%s", cluster);
}

static void add_tasks(const struct planner *planner)
{
    const char *tasks = planner->wish->tasks;
    const char *before = given(&planner->now, "array");
    if (tasks)
        strings_addf(&planner->plan->command, "--array=%s%s", tasks, strchrnul(str_or(before, ""), '%'));
}

static void check_array_bounds(const struct planner *planner)
{
    const char *text = str_or(planner->now.line.wrapped, str_or(planner->wish->original->script, ""));
    int64_t last;
    if (planner->wish->tasks &&
        sbatch_array_size(planner->plan->tasks, &last) !=
            sbatch_array_size(given(&planner->now, "array"), &last) &&
        (strstr(text, "SLURM_ARRAY_TASK_COUNT") || strstr(text, "SLURM_ARRAY_TASK_M") ||
         strstr(text, "SLURM_ARRAY_TASK_STEP")))
        doubt_raise(&planner->plan->doubt,
                    xstrdup(_("The script uses the size or the bounds of its array, which "
                              "change when only some tasks run.")));
}

static void add_dependencies(const struct planner *planner)
{
    struct resubmit_plan *plan = planner->plan;
    const char *list = given(&planner->now, "dependency");
    if (!list || directives_find(&planner->added.options, "dependency"))
        return;
    struct strings dropped = {0};
    char *kept = dependencies_keep_known(list, planner->wish->awaited, &dropped);
    /* An empty list overrides the script's. */
    if (*kept || directives_value(&planner->now.script, "dependency"))
        strings_addf(&plan->command, "--dependency=%s", kept);
    VEC_EACH (id, &dropped)
        strings_addf(&plan->notes, _("It no longer waits for job %s, which Slurm has forgotten."), *id);
    if (dropped.len && !planner->wish->record->job->nodes)
        doubt_raise(
            &plan->doubt,
            xasprintf(_("It never started, so job %s may not have done what it waited for."), dropped.at[0]));
    strings_free(&dropped);
    free(kept);
}

/* Slurm keeps the directory after --chdir, and the job must come to the same one. */
static void add_directory(const struct planner *planner)
{
    const char *work_dir = planner->wish->record->job->detail->work_dir;
    if (!path_same(planner->plan->directory, str_or(given(&planner->then, "chdir"), "."), work_dir) &&
        (planner->wish->record->script || !planner->wish->original->script_changed))
        strings_addf(&planner->plan->command, "--chdir=%s", work_dir);
}

static void add_script(const struct planner *planner)
{
    const struct original *original = planner->wish->original;
    const struct submit_line *line = &planner->now.line;
    struct resubmit_plan *plan = planner->plan;
    if (line->wrapped) {
        strings_addf(&plan->command, "--wrap=%s", line->wrapped);
        return;
    }
    /* With --chdir on its command line, sbatch would look for a relative name in both directories. */
    struct submit_line so_far;
    submit_line_of_words(&so_far, &plan->command);
    bool as_named = !directives_find(&so_far.options, "chdir") && *line->script != '-' &&
                    path_same(plan->directory, line->script, original->script_path);
    if (so_far.script || so_far.wrapped ||
        (so_far.options.len && so_far.options.at[so_far.options.len - 1].fault == FAULT_NO_VALUE))
        plan->refusal = xstrdup(_("What follows -- must be options for sbatch, each with its value."));
    submit_line_free(&so_far);
    strings_add(&plan->command, as_named ? line->script : original->script_path);
    VEC_EACH (argument, &line->arguments)
        strings_add(&plan->command, *argument);
    if (original->script_changed)
        strings_addf(&plan->notes,
                     _("%s has changed since the job was submitted; the new job runs it as it is now."),
                     line->script);
}

static void build_command(const struct planner *planner, const struct strings *added)
{
    add_own_options(planner);
    add_cluster(planner);
    add_recorded(planner);
    add_directory(planner);
    add_tasks(planner);
    add_dependencies(planner);
    for (size_t i = 1; i < added->len; i++)
        strings_add(&planner->plan->command, added->at[i]);
    add_script(planner);
}

static void copy_command(const struct planner *planner)
{
    const struct strings *words = &planner->wish->original->words;
    if (!directives_find(&planner->now.line.options, "clusters"))
        add_cluster(planner);
    for (size_t i = 1; i < words->len; i++)
        strings_add(&planner->plan->command, words->at[i]);
}

/* Today's would override the script. */
static void choose_environment(char *const *environment, struct resubmit_plan *plan)
{
    struct buf left_out = {0};
    for (; *environment; environment++) {
        char *name = xstrndup(*environment, strcspn(*environment, "="));
        if (str_starts(name, "SBATCH_") || str_listed("SLURM_CLUSTERS SLURM_HINT SLURM_HOSTFILE", name))
            buf_join(&left_out, ", ", name);
        else if (!str_eq(name, "PWD"))
            strings_add(&plan->environment, *environment);
        free(name);
    }
    strings_addf(&plan->environment, "PWD=%s", plan->directory);
    strings_add(&plan->notes, _("It gets today's environment: the modules and variables that are set now, "
                                "not those of the first submission."));
    if (left_out.len)
        strings_addf(&plan->notes, _("These would change its request, and are left out: %s"), left_out.data);
    buf_free(&left_out);
}

bool appends_to_logs(const struct directives *options, const struct site *site)
{
    const char *mode = directives_value(options, "open-mode");
    if (!str_empty(mode))
        return *mode == 'a' || *mode == 'A';
    return str_listed_caseless("1 yes", site_setting(site, "JobFileAppend"));
}

static void read_outcome(const struct resubmit_wish *wish, struct resubmit_plan *plan)
{
    static const char *const logs[] = {"output", "error"};
    struct call call;
    call_read(&call, &plan->command, wish->original->script);
    const char *cluster = str_or(given(&call, "clusters"), given(&call, "cluster"));
    plan->other_cluster = cluster && !str_eq(cluster, str_or(wish->record->job->cluster, wish->cluster));
    plan->tasks = given(&call, "array") ? xstrdup(given(&call, "array")) : NULL;
    plan->name = xstrdup(str_or(given(&call, "job-name"), call.request.default_name));
    plan->work_dir = path_join(plan->directory, str_or(given(&call, "chdir"), ""));
    for (size_t i = 0; i < COUNT_OF(logs) && !wish->keeps_logs &&
                       !appends_to_logs(&call.request.options, wish->record->site);
         i++) {
        const char *pattern = given(&call, logs[i]);
        if (!str_empty(pattern) && !log_name_uses(pattern, "jJAS") && !str_eq(pattern, "/dev/null"))
            plan->logs[i] = xstrdup(pattern);
    }
    if (plan->logs[0] || plan->logs[1])
        strings_add(&plan->notes, _("The old log is renamed first, so that the new job does not empty it."));
    call_free(&call);
}

void resubmit_plan_make(const struct resubmit_wish *wish, struct resubmit_plan *out)
{
    const struct original *original = wish->original;
    *out = (struct resubmit_plan){.doubt = original->doubt ? xstrdup(original->doubt) : NULL,
                                  .directory = xstrdup(original->directory)};
    struct planner planner = {.wish = wish, .plan = out};
    struct strings added = {0};
    strings_add(&added, "sbatch");
    VEC_EACH (option, wish->advice)
        strings_add(&added, *option);
    VEC_EACH (option, wish->extra)
        strings_add(&added, *option);
    submit_line_of_words(&planner.added, &added);
    call_read(&planner.now, &original->words, original->script);
    call_read(&planner.then, &original->words, str_or(wish->record->script, original->script));
    strings_add(&out->command, "sbatch");
    if (wish->as_typed)
        copy_command(&planner);
    else
        build_command(&planner, &added);
    choose_environment(wish->environment, out);
    read_outcome(wish, out);
    if (!wish->as_typed)
        check_array_bounds(&planner);
    call_free(&planner.now);
    call_free(&planner.then);
    submit_line_free(&planner.added);
    strings_free(&added);
}

void resubmit_plan_free(struct resubmit_plan *plan)
{
    char *const texts[] = {plan->refusal, plan->doubt,    plan->directory, plan->tasks,
                           plan->name,    plan->work_dir, plan->logs[0],   plan->logs[1]};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strings_free(&plan->command);
    strings_free(&plan->environment);
    strings_free(&plan->notes);
    *plan = (struct resubmit_plan){0};
}
