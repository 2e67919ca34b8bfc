/* Checked lines (wire/fields.h) in a form that people can search and edit. The figures stay on the checked
 * line. Each piece of text follows it as "  KEY: TEXT", and a block of text as its own lines, with no sum.
 *
 * Text stands as it is, but for bytes that an editor would change: those are written %{0d}. A block whose
 * last line has no end closes with %{}. */
#ifndef SJTOP_WIRE_PLAIN_LINES_H
#define SJTOP_WIRE_PLAIN_LINES_H

#include "wire/fields.h"

/* Calls EDIT with each piece of text in the checked LINES, to change in place. Other lines are kept. */
void lines_edit_text(struct buf *lines, void (*edit)(void *context, char *text), void *context);

/* Appends the checked LINES in the plain form. Other lines are left out. */
void plain_put_lines(struct buf *out, const char *lines);
void plain_put_block(struct buf *out, const char *name, const struct buf *text);

struct plain_reader {
    void (*on_line)(void *context, const struct checked_line *line); /* with its text among its words again */
    void (*on_block)(void *context, const char *name, const struct buf *text);
    void *context;
};

/* Cuts TEXT up. It stops and returns false at a checked line that was changed. */
bool plain_read(char *text, const struct plain_reader *reader);

#endif
