#include "ui/list_settings.h"

#include "util/child.h"
#include "util/file_write.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

static const char file_name[] = "list.conf";

void list_settings_reset_table(struct list_settings *settings)
{
    bool own = str_eq(monitor_scope(app_monitor(settings->app))->user, app_slurm(settings->app)->user);
    bool several = app_monitors(settings->app)->len > 1;
    char *error = job_table_init(&settings->table, settings->columns, !own, several);
    if (error) {
        app_notify(settings->app, STYLE_WARNING, "%s", error);
        free(job_table_init(&settings->table, "", !own, several));
    }
    free(error);
}

void list_settings_load(struct list_settings *settings, struct app *app)
{
    struct config remembered;
    struct buf text = {0};
    char *path = path_in_state(file_name);
    config_init(&remembered);
    if (path && buf_read_file(&text, path, MIB) == 0)
        free(config_parse(&remembered, buf_str(&text), path, false));
    const struct config *config = app_config(app);
    const char *sort = str_or(config->ui_sort, remembered.ui_sort);
    *settings = (struct list_settings){.app = app,
                                       .columns = xstrdup(str_or(config->ui_columns, remembered.ui_columns)),
                                       .reverse = *sort == '-'};
    sort += settings->reverse;
    settings->sort = job_column_named(sort);
    if (!settings->sort && *sort && !str_eq(sort, "attention")) {
        char *error = job_column_unknown(sort);
        app_notify(app, STYLE_WARNING, "%s", error);
        free(error);
    }
    list_settings_reset_table(settings);
    config_free(&remembered);
    buf_free(&text);
    free(path);
}

static int write_file(void *context)
{
    const struct list_settings *settings = context;
    struct buf text = {0};
    buf_printf(&text, "[ui]\ncolumns = %s\nsort = %s%s\n", settings->columns, settings->reverse ? "-" : "",
               settings->sort ? settings->sort->name : "attention");
    char *path = path_in_state(file_name);
    bool written = path && file_replace(path, &text) == 0;
    free(path);
    buf_free(&text);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* In a child, as the home directory may hang; and after a pause, so that the last of several changes is
 * written last. */
static void write_in_child(void *context)
{
    enum { DEADLINE_MS = 10000 };
    child_start(&(struct child_spec){.run = write_file, .context = context, .deadline_ms = DEADLINE_MS});
}

void list_settings_free(struct list_settings *settings)
{
    if (settings->saver.due_ms)
        write_in_child(settings);
    timer_stop(&settings->saver);
    free(settings->columns);
}

static void remember(struct list_settings *settings)
{
    enum { PAUSE_MS = 300 };
    settings->changed = true;
    timer_start(&settings->saver, PAUSE_MS, write_in_child, settings);
}

void list_settings_sort(struct list_settings *settings, const struct job_column *column, bool reverse)
{
    settings->sort = column;
    settings->reverse = reverse;
    remember(settings);
}

static void add_item(struct strings *items, const char *mark, const struct job_column *column)
{
    enum { HELP_AT = 14 };
    struct page line;
    page_init(&line, 1, 0, true);
    page_printf(&line, STYLE_PLAIN, "%s", mark);
    page_cell(&line, STYLE_PLAIN, HELP_AT, ALIGN_LEFT, _(column->title));
    strings_addf(items, "%s%s", buf_str(&line.text), _(column->help));
    page_free(&line);
}

static bool is_shown(const struct list_settings *settings, const struct job_column *column)
{
    for (size_t i = 0; i < settings->table.count; i++)
        if (settings->table.placed[i].column == column)
            return settings->table.chosen || settings->table.placed[i].width;
    return false;
}

static void offer_columns(struct list_settings *settings, size_t first);

static void toggle_column(void *context, size_t index)
{
    struct list_settings *settings = context;
    struct buf names = {0};
    for (size_t i = 0; index && i < JOB_COLUMN_COUNT; i++)
        if (is_shown(settings, &job_columns[i]) != (i == index - 1))
            buf_join(&names, ",", job_columns[i].name);
    free(settings->columns);
    settings->columns = buf_take(&names);
    list_settings_reset_table(settings);
    remember(settings);
    if (settings->table.chosen)
        offer_columns(settings, index);
}

static void offer_columns(struct list_settings *settings, size_t first)
{
    struct strings items = {0};
    strings_add(&items, _("Let the width of the terminal decide"));
    for (size_t i = 0; i < JOB_COLUMN_COUNT; i++)
        add_item(&items, is_shown(settings, &job_columns[i]) ? "[x] " : "[ ] ", &job_columns[i]);
    app_choose(settings->app, _("Columns"), &items, first, toggle_column, settings);
    strings_free(&items);
}

void list_settings_choose_columns(struct list_settings *settings)
{
    offer_columns(settings, 0);
}
