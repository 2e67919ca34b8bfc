#include "ui/foreground.h"

#include "source/slurm/failure.h"
#include "ui/terminal.h"
#include "util/child.h"

static struct child *running; /* there is one terminal */
static struct {
    loop_callback *call;
    void *context;
} then;

static void come_back(void *context, const struct child_result *result)
{
    struct app *app = context;
    running = NULL;
    terminal_reclaim();
    monitors_note_key(app_monitors(app));
    struct strings lines = {0};
    strings_split(&lines, result->errors, "\r\n");
    /* srun reports a shell's exit status as an error, which it is not. */
    while (lines.len && strstr(lines.at[lines.len - 1], "Exited with exit code"))
        free(lines.at[--lines.len]);
    if (result->status != 0 && lines.len) {
        char *words = failure_last_words(lines.at[lines.len - 1]);
        app_notify(app, STYLE_WARNING, "%s", words);
        free(words);
    }
    strings_free(&lines);
    if (then.call && result->status == 0)
        then.call(then.context);
    then.call = NULL;
}

void foreground_then(loop_callback *on_return, void *context)
{
    then.call = on_return;
    then.context = context;
}

void foreground_run(struct app *app, char *const *argv, char *const *envp, bool never_kill)
{
    terminal_lend();
    running = child_start(&(struct child_spec){.argv = argv,
                                               .envp = envp,
                                               .on_terminal = true,
                                               .never_kill = never_kill,
                                               .on_exit = come_back,
                                               .context = app});
}

void foreground_abandon(void)
{
    child_abandon(running);
    running = NULL;
}
