/* A prompt, a question or a menu, drawn at the foot of the screen. It owns its text. app.h opens them. */
#ifndef SJTOP_UI_DIALOG_H
#define SJTOP_UI_DIALOG_H

#include "ui/app.h"
#include "ui/cursor.h"
#include "ui/terminal.h"

enum dialog_kind { DIALOG_NONE, DIALOG_PROMPT, DIALOG_CONFIRM, DIALOG_CHOOSE };

struct dialog {
    enum dialog_kind kind;
    char *label;
    struct buf text;
    size_t after_caret, max_len; /* in bytes of the text */
    bool several_lines, as_typed, drawn;
    bool owes_space; /* a paste had white space, which is kept only if more text follows */
    bool finds;      /* a menu whose items are narrowed by typing */
    struct strings items;
    VEC(size_t) shown; /* of the items */
    struct cursor cursor;
    dialog_text *on_text;
    loop_callback *on_yes, *on_edit;
    dialog_choice *on_choice;
    void *context;
};

void dialog_draw(struct dialog *dialog, struct page *page);
void dialog_key(struct app *app, const struct key *key);
void dialog_close(struct dialog *dialog);

#endif
