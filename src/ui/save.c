#include "ui/save.h"

#include <stdlib.h>
#include <string.h>

#include "ui/stack.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

static void saved(void *context, const struct child_result *result)
{
    struct save *save = context;
    char *words =
        xstrdup(result->status == 0 ? result->output : str_or(result->errors, _("The job was not saved.")));
    for (char *at = words; (at = strchr(at, '\n'));)
        *at = ' ';
    app_notify(save->app, result->status == 0 ? STYLE_GOOD : STYLE_WARNING, "%s", words);
    save->child = NULL;
    free(words);
}

static void start(void *context, const char *path)
{
    enum { TIMEOUT_MS = 120000 };
    struct save *save = context;
    if (!*path)
        return;
    struct strings argv = {0};
    char *whole = path_expand_home(path);
    VEC_EACH (word, save->app->setup.own_command)
        strings_add(&argv, *word);
    if (save->slurm->name)
        strings_addf(&argv, "--cluster=%s", save->slurm->name);
    strings_add_all(&argv, "report", save->id, "--save", whole, NULL);
    save->child = child_start(&(struct child_spec){
        .argv = argv.at, .deadline_ms = TIMEOUT_MS, .keeps_output = true, .on_exit = saved, .context = save});
    app_notify(save->app, STYLE_INFO, _("Saving job %s..."), save->id);
    strings_free(&argv);
    free(whole);
}

void save_begin(struct save *save, const struct slurm *slurm, const char *id)
{
    if (save->child) {
        app_notify(save->app, STYLE_INFO, _("Saving job %s..."), save->id);
        return;
    }
    free(save->id);
    save->slurm = slurm;
    save->id = xstrdup(id);
    char *name = xasprintf("job-%s.sjtop", id);
    app_prompt(save->app, _("Save all that is known of it as:"), name, false, start, save);
    free(name);
}

void save_end(struct save *save)
{
    while (save->child)
        loop_step();
    free(save->id);
}
