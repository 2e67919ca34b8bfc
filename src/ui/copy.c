#include "ui/copy.h"

#include "ui/stack.h"
#include "ui/terminal.h"
#include "util/i18n.h"
#include "util/text.h"

/* What is pasted must not be able to do more than what was shown. */
static char *harmless(const char *text, const char *line_end)
{
    struct strings lines = {0};
    struct buf clean = {0};
    strings_split(&lines, text, "\n");
    VEC_EACH (line, &lines) {
        char *part = text_clean(*line);
        buf_join(&clean, line_end, part);
        free(part);
    }
    strings_free(&lines);
    return buf_take(&clean);
}

static void copy_chosen(void *context, size_t index)
{
    struct app *app = context;
    char *text = harmless(app->copies.at[index], "\n");
    char *shown = harmless(text, "  ");
    terminal_copy(text);
    app_notify(app, STYLE_GOOD, _("Copied, if your terminal allows it: %s"), shown);
    free(shown);
    free(text);
}

void copy_offer(struct app *app, struct strings *texts)
{
    struct strings items = {0};
    strings_free(&app->copies);
    app->copies = *texts;
    VEC_EACH (text, texts) {
        char *item = harmless(*text, "  ");
        strings_add(&items, item);
        free(item);
    }
    if (items.len > 1)
        app_choose(app, _("Copy"), &items, 0, copy_chosen, app);
    else if (items.len)
        copy_chosen(app, 0);
    strings_free(&items);
}
