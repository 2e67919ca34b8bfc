/* Checked lines of KEY=VALUE words, moved to and from structs by a table.
 *
 * A line is "@sjtop NAME KIND WORD... SUM". SUM is a hash of what precedes it, so a line that was cut, or
 * mixed with other output, is never believed. Text is percent-encoded, fractions are in thousandths, and what
 * is unknown is left out. Keys that the reader does not know are skipped. */
#ifndef SJTOP_WIRE_FIELDS_H
#define SJTOP_WIRE_FIELDS_H

#include "util/buf.h"

#include <stdbool.h>

#define LINE_MARK "@sjtop "

enum field_type {
    FIELD_COUNT,  /* int64_t */
    FIELD_NUMBER, /* double */
    FIELD_EXACT,  /* double, in C's hexadecimal form; thousandths are read too */
    FIELD_CHARS,  /* char[size] */
    FIELD_STRING, /* char *, which the struct owns */
    FIELD_SHARED, /* const char *, interned */
    FIELD_BYTES,  /* struct buf, to which reading appends */
    FIELD_SMALL,  /* int16_t or int32_t */
    FIELD_ID,     /* uint32_t: a job's number, which in a federation takes all its bits */
    FIELD_FLAG,   /* bool */
};

/* A table ends with a zeroed one. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset, size;
};

#define FIELD(key, type, holder, member) \
    { \
        key, FIELD_##type, offsetof(struct holder, member), sizeof((struct holder *)0)->member \
    }

/* The parts of a line, which point into it. */
struct checked_line {
    const char *name;
    char kind;
    char *words;
};

/* Returns where the line starts, for line_end. */
size_t line_begin(struct buf *out, const char *name, char kind);
void line_end(struct buf *out, size_t start);
/* A whole line of RECORD's FIELDS. */
void line_write(struct buf *out, const char *name, char kind, const struct field *fields, const void *record);

/* Text as a value has it, and back, in place. */
void line_encode(struct buf *out, const char *text, size_t len);
char *line_decode(char *text);

/* Finds the checked line that ends TEXT, and cuts TEXT up. */
bool line_parse(char *text, struct checked_line *line);
void line_read(const struct checked_line *line, const struct field *fields, void *record);

#endif
