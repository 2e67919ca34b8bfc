#include "ui/stack.h"

#include "util/config_keys.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

enum { MAX_TEXT = 500 };

void dialog_close(struct dialog *dialog)
{
    free(dialog->label);
    buf_free(&dialog->text);
    strings_free(&dialog->items);
    VEC_FREE(&dialog->shown);
    *dialog = (struct dialog){0};
}

static struct dialog *begin(struct app *app, enum dialog_kind kind, const char *label, void *context)
{
    dialog_close(&app->dialog);
    app->dialog = (struct dialog){.kind = kind, .label = xstrdup(label), .context = context};
    return &app->dialog;
}

void app_prompt(struct app *app, const char *label, const char *text, bool as_typed, dialog_text *on_text,
                void *context)
{
    struct dialog *dialog = begin(app, DIALOG_PROMPT, label, context);
    buf_puts(&dialog->text, str_or(text, ""));
    dialog->max_len = dialog->text.len + MAX_TEXT;
    dialog->as_typed = as_typed;
    dialog->on_text = on_text;
}

void app_confirm(struct app *app, const char *question, loop_callback *on_yes, void *context)
{
    begin(app, DIALOG_CONFIRM, question, context)->on_yes = on_yes;
}

void app_confirm_lines(struct app *app, const struct strings *lines, loop_callback *on_yes, void *context)
{
    struct buf text = {0};
    VEC_EACH (line, lines) {
        char *clean = text_clean(*line);
        buf_join(&text, "\n", clean);
        free(clean);
    }
    app_confirm(app, buf_str(&text), on_yes, context);
    app->dialog.several_lines = true;
    buf_free(&text);
}

void app_allow_edit(struct app *app, loop_callback *on_edit)
{
    app->dialog.on_edit = on_edit;
}

/* The item of that name comes first, then those whose name begins so, and then any that has the text. */
static void narrow_menu(struct dialog *dialog)
{
    const char *text = buf_str(&dialog->text);
    dialog->shown.len = 0;
    for (int rank = 0; rank < 3; rank++) {
        for (size_t i = 0; i < dialog->items.len; i++) {
            const char *item = dialog->items.at[i];
            const char *found = strcasestr(item, text);
            if (found && rank == (found != item ? 2 : *text && item[dialog->text.len] != ' '))
                VEC_PUSH(&dialog->shown, i);
        }
    }
    dialog->cursor = (struct cursor){.count = dialog->shown.len, .rows = 1};
}

void app_choose(struct app *app, const char *title, const struct strings *items, size_t first,
                dialog_choice *on_choice, void *context)
{
    struct dialog *dialog = begin(app, DIALOG_CHOOSE, title, context);
    VEC_EACH (item, items)
        strings_add(&dialog->items, *item);
    narrow_menu(dialog);
    dialog->cursor.at = first;
    dialog->max_len = MAX_TEXT;
    dialog->on_choice = on_choice;
}

static void draw_hint(struct page *page, const char *key, const char *meaning)
{
    page_put(page, STYLE_PLAIN, " ");
    page_put(page, STYLE_MATCH, key);
    page_printf(page, STYLE_PLAIN, " %s ", meaning);
}

static void draw_prompt(const struct dialog *dialog, struct page *page)
{
    page_printf(page, STYLE_HEADING, " %s ", dialog->label);
    const char *caret = buf_str(&dialog->text) + dialog->text.len - dialog->after_caret;
    const char *rest = caret;
    if (*rest)
        text_decode(&rest);
    char *before = xstrndup(buf_str(&dialog->text), dialog->text.len - dialog->after_caret);
    char *under = *caret ? xstrndup(caret, (size_t)(rest - caret)) : xstrdup(" ");
    int room = page->width - page->column;
    room -= MIN_OF(text_width(rest), room / 3);
    const char *tail = before;
    for (int width = text_width(tail); *tail && width >= room;) {
        struct buf cut = {0};
        width -= text_take(&cut, &tail, 2);
        buf_free(&cut);
    }
    page_put(page, STYLE_PLAIN, tail);
    page_put(page, STYLE_MATCH, under);
    page_put(page, STYLE_PLAIN, rest);
    free(before);
    free(under);
    if (page->width - page->column > 36) {
        page_pad(page, page->width - 32);
        draw_hint(page, "Enter", _("done"));
        draw_hint(page, "Esc", dialog->as_typed ? _("clear") : _("go back"));
    }
    page_newline(page);
}

static void draw_menu(struct dialog *dialog, struct page *page)
{
    page_printf(page, STYLE_HEADER, "%s%s", dialog->label, buf_str(&dialog->text));
    page_repeat(page, STYLE_HEADER, " ", page->width - page->column);
    page_newline(page);
    size_t end = cursor_place(&dialog->cursor, dialog->shown.len, page_lines_left(page) - 1);
    for (size_t i = dialog->cursor.top; i < end; i++) {
        page_printf(page, STYLE_PLAIN, "%s %s", i == dialog->cursor.at ? ">" : " ",
                    dialog->items.at[dialog->shown.at[i]]);
        page_newline(page);
        if (i == dialog->cursor.at)
            page_select_line(page);
    }
    draw_hint(page, "Enter", _("choose"));
    draw_hint(page, "Esc", _("go back"));
    page_newline(page);
}

void dialog_draw(struct dialog *dialog, struct page *page)
{
    if (dialog->kind == DIALOG_PROMPT) {
        draw_prompt(dialog, page);
    } else if (dialog->kind == DIALOG_CHOOSE) {
        draw_menu(dialog, page);
    } else {
        page_repeat(page, STYLE_WARNING, page->ascii ? "-" : "─", page->width);
        page_newline(page);
        struct strings lines = {0};
        strings_split(&lines, dialog->label, dialog->several_lines ? "\n" : "");
        VEC_EACH (line, &lines) {
            page_put(page, STYLE_PLAIN, " ");
            page_wrap(page, line - lines.at < 2 ? STYLE_BOLD : STYLE_PLAIN, *line);
        }
        strings_free(&lines);
        /* TRANSLATORS: the key that answers yes. "y" always does too. */
        draw_hint(page, _("y"), _("yes"));
        draw_hint(page, "n", _("no"));
        if (dialog->on_edit)
            draw_hint(page, "e", _("edit the command"));
        page_newline(page);
    }
}

/* The offset of the character before or after the one at AT. */
static size_t step(const struct buf *text, size_t at, bool forward)
{
    while (at != (forward ? text->len : 0)) {
        at = forward ? at + 1 : at - 1;
        if ((text->data[at] & 0xC0) != 0x80)
            break;
    }
    return at;
}

static void edit(struct dialog *dialog, const char *name, const char *typed)
{
    struct buf *text = &dialog->text;
    size_t caret = text->len - dialog->after_caret;
    if (str_listed("Left Right", name)) {
        dialog->after_caret = text->len - step(text, caret, str_eq(name, "Right"));
    } else if (str_listed("Home Ctrl-A End Ctrl-E", name)) {
        dialog->after_caret = str_listed("Home Ctrl-A", name) ? text->len : 0;
    } else if (str_listed("Ctrl-U Esc", name)) {
        buf_truncate(text, dialog->after_caret = 0);
    } else if (str_eq(name, "Backspace") || text->len < dialog->max_len) {
        char *rest = xstrdup(buf_str(text) + caret);
        buf_truncate(text, str_eq(name, "Backspace") ? step(text, caret, false) : caret);
        buf_printf(text, "%s%s", typed, rest);
        free(rest);
    }
}

/* An answer may open the next dialog, so each of these closes this one first. */

static void prompt_key(struct app *app, const struct key *key)
{
    struct dialog *dialog = &app->dialog;
    bool entered = str_eq(key->name, "Enter");
    if (key->pasted && (*key->text == ' ' || dialog->text.len >= dialog->max_len)) {
        dialog->owes_space = dialog->text.len > 0;
        return;
    }
    if (key->pasted && dialog->owes_space)
        edit(dialog, "", " ");
    dialog->owes_space = false;
    edit(dialog, key->name, key->text);
    struct dialog was = *dialog;
    char *text = xstrdup(buf_str(&dialog->text));
    if (entered || str_eq(key->name, "Esc"))
        dialog_close(dialog);
    if (was.as_typed != entered)
        was.on_text(was.context, text);
    free(text);
}

static void confirm_key(struct app *app, const struct key *key)
{
    struct dialog *dialog = &app->dialog;
    struct dialog was = *dialog;
    bool yes = strcasecmp(key->name, "y") == 0 || strcasecmp(key->name, _("y")) == 0;
    if (yes && !(dialog->drawn && paste_guard_is_alone(&app->paste_guard))) {
        app_notify(app, STYLE_INFO, "%s", _("That answer came with other keys. Press it by itself."));
        return;
    }
    bool edits = dialog->on_edit && str_eq(key->name, "e");
    if (yes || edits || str_listed("n N Esc q Enter", key->name))
        dialog_close(dialog);
    else
        paste_guard_note_stray(&app->paste_guard);
    if (yes)
        was.on_yes(was.context);
    else if (edits)
        was.on_edit(was.context);
}

static void menu_key(struct app *app, const struct key *key)
{
    struct dialog *dialog = &app->dialog;
    struct cursor *cursor = &dialog->cursor;
    if (dialog->finds && (*key->text || str_eq(key->name, "Backspace"))) {
        edit(dialog, key->name, key->text);
        narrow_menu(dialog);
        return;
    }
    int action = str_starts(key->name, "Wheel") ? (str_eq(key->name, "WheelUp") ? ACTION_UP : ACTION_DOWN)
                                                : config_action_of(app_config(app), key->name);
    /* The rows end on the line above the hints. */
    size_t end = MIN_OF(cursor->top + cursor->rows, cursor->count);
    size_t above = (size_t)(terminal_height() - 1 - key->y);
    bool clicked = str_eq(key->name, "Click") && above && above <= end - cursor->top;
    cursor->at = clicked ? end - above : cursor->at;
    cursor_move(cursor, action);
    bool chosen = clicked || str_listed("Enter Space", key->name);
    size_t item = cursor->at < dialog->shown.len ? dialog->shown.at[cursor->at] : SIZE_MAX;
    struct dialog was = *dialog;
    if (chosen || str_eq(key->name, "Esc") || action == ACTION_BACK || action == ACTION_QUIT)
        dialog_close(dialog);
    if (chosen && item != SIZE_MAX)
        was.on_choice(was.context, item);
}

void dialog_key(struct app *app, const struct key *key)
{
    static void (*const handlers[])(struct app *, const struct key *) = {
        [DIALOG_PROMPT] = prompt_key, [DIALOG_CONFIRM] = confirm_key, [DIALOG_CHOOSE] = menu_key};
    handlers[app->dialog.kind](app, key);
}
