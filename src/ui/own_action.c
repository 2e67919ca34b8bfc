#include "ui/own_action.h"

#include "model/hostlist.h"
#include "model/log_name.h"
#include "ui/foreground.h"
#include "ui/stack.h"
#include "util/action_command.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/quote.h"
#include "util/str.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OUTPUT = 1 << 20 };

/* The caller frees it; NULL where the job has none, or it is not known yet. */
static char *field_of(const char *field, const struct job *job, const char *id, const char *node)
{
    struct strings nodes = {0};
    hostlist_expand(str_or(job->nodes, ""), &nodes);
    char *logs[] = {log_path_of(job, false, NULL), log_path_of(job, true, NULL)};
    const char *const fields[][2] = {
        {"{id}", id},
        {"{name}", job->name},
        {"{user}", job->user},
        {"{account}", job->account},
        {"{partition}", job->partition},
        {"{cluster}", job->cluster},
        {"{state}", state_name(job->state)},
        {"{node}", str_or(node, nodes.len ? nodes.at[0] : NULL)},
        {"{nodes}", job->nodes},
        {"{directory}", job->detail ? job->detail->work_dir : NULL},
        {"{script}", job->script_path},
        {"{stdout}", logs[0]},
        {"{stderr}", logs[1]},
    };
    char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(fields) && !value; i++)
        value = str_eq(fields[i][0], field) && fields[i][1] ? xstrdup(fields[i][1]) : NULL;
    free(logs[0]);
    free(logs[1]);
    strings_free(&nodes);
    return value;
}

/* Returns NULL, or a sentence to be freed. */
static char *fill_fields(struct own_action *action, const struct job *job, const char *id, const char *node)
{
    VEC_EACH (word, &action->argv) {
        const char *field = action_command_field(*word);
        if (!field)
            continue;
        char *value = field_of(field, job, id, node);
        if (!value)
            return xasprintf(_("Job %s has no %s that sjtop knows."), id, field);
        /* Another user chose that text, and must not choose the command's options. */
        bool is_option = field == *word && *value == '-' && !str_eq(job->user, app_slurm(action->app)->user);
        char *filled = xasprintf("%.*s%s", (int)(field - *word), *word, value);
        free(value);
        free(*word);
        *word = filled;
        if (is_option)
            return xasprintf(_("\"%s\" would be read as an option, so nothing was run."), filled);
    }
    return NULL;
}

static void draw_output(void *self, struct page *page)
{
    VEC_EACH (line, (struct strings *)self)
        page_wrap(page, STYLE_PLAIN, *line);
}

static void close_output(void *self)
{
    strings_free(self);
    free(self);
}

static void take_output(void *context, const char *bytes, size_t len)
{
    struct own_action *action = context;
    buf_add(&action->output, bytes, MIN_OF(len, MAX_OUTPUT - action->output.len));
}

static void tell_outcome(void *context, const struct child_result *result)
{
    static const struct view view_result = {
        .title = N_("Output"), .indented = true, .draw = draw_output, .close = close_output};
    struct own_action *action = context;
    struct strings *lines = xcalloc(1, sizeof *lines);
    action->child = NULL;
    for (char *tab = action->output.data; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    strings_split(lines, buf_str(&action->output), "\r\n");
    strings_split(lines, str_or(result->errors, ""), "\r\n");
    buf_free(&action->output);
    const char *only = lines->len == 1 ? lines->at[0] : NULL;
    if (result->status != 0)
        app_notify(action->app, STYLE_WARNING, _("%s failed. %s"), action->argv.at[0], str_or(only, ""));
    else
        app_notify(action->app, STYLE_GOOD, "%s", str_or(only, _("Done.")));
    /* A question that is open is about the screen under it. */
    if (lines->len > 1 && !action->app->dialog.kind)
        app_open_view(action->app, &view_result, lines);
    else
        close_output(lines);
    VEC_EACH (monitor, app_monitors(action->app))
        monitor_refresh(*monitor);
}

static void run(void *context)
{
    struct own_action *action = context;
    if (str_eq(action->rule->terminal, "yes")) {
        foreground_run(action->app, action->argv.at, NULL, true);
        return;
    }
    action->child = child_start(&(struct child_spec){.argv = action->argv.at,
                                                     .never_kill = true,
                                                     .on_output = take_output,
                                                     .on_exit = tell_outcome,
                                                     .context = action});
    app_notify(action->app, STYLE_PLAIN, _("Running %s..."), action->argv.at[0]);
}

void own_action_begin(struct own_action *action, const struct config_rule *rule, const struct job *job,
                      const char *id, const char *node)
{
    if (action->child) {
        app_notify(action->app, STYLE_INFO, _("%s has not ended yet."), action->argv.at[0]);
        return;
    }
    strings_free(&action->argv);
    action->rule = rule;
    char *error = action_command_split(rule->command, &action->argv);
    error = error ? error : fill_fields(action, job, id, node);
    if (error) {
        app_notify(action->app, STYLE_WARNING, "%s", error);
    } else if (action->argv.len && str_eq(rule->confirm, "no")) {
        run(action);
    } else if (action->argv.len) {
        struct strings lines = {0};
        char *command = quote_command(&action->argv);
        strings_add_all(&lines, _("Run this command?"), command, NULL);
        app_confirm_lines(action->app, &lines, run, action);
        strings_free(&lines);
        free(command);
    }
    free(error);
}

void own_action_end(struct own_action *action)
{
    child_disown(action->child);
    strings_free(&action->argv);
    buf_free(&action->output);
}
