#include "wire/fields.h"

#include "util/intern.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Far above any real figure, and low enough to be summed over every node without overflow. */
#define LARGEST ((int64_t)1 << 46)
#define MAX_SMALL (1 << 26)

static uint32_t hash(const char *bytes, size_t len)
{
    uint32_t sum = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < len; i++)
        sum = (sum ^ (unsigned char)bytes[i]) * 16777619U;
    return sum;
}

void line_encode(struct buf *out, const char *text, size_t len)
{
    for (const unsigned char *byte = (const unsigned char *)text; len--; byte++) {
        if (*byte > ' ' && *byte < 0x7F && *byte != '%' && *byte != '@')
            buf_putc(out, (char)*byte);
        else
            buf_printf(out, "%%%02x", *byte);
    }
}

/* In place. Returns the length. */
static size_t decode_bytes(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return (size_t)(to - text);
}

char *line_decode(char *text)
{
    decode_bytes(text);
    return text;
}

size_t line_begin(struct buf *out, const char *name, char kind)
{
    size_t start = out->len;
    buf_puts(out, LINE_MARK);
    line_encode(out, name, strlen(name));
    buf_putc(out, ' ');
    buf_putc(out, kind);
    return start;
}

void line_end(struct buf *out, size_t start)
{
    buf_printf(out, " %08" PRIx32 "\n", hash(out->data + start, out->len - start));
}

static void write_field(struct buf *out, const struct field *field, const void *value)
{
    int64_t count = UNKNOWN;
    const char *text = NULL;
    switch (field->type) {
    case FIELD_COUNT:
        count = *(const int64_t *)value;
        break;
    case FIELD_NUMBER:
        count = *(const double *)value >= 0 ? (int64_t)(*(const double *)value * 1000 + 0.5) : UNKNOWN;
        break;
    case FIELD_EXACT:
        if (*(const double *)value >= 0)
            buf_printf(out, " %s=%a", field->key, fabs(*(const double *)value));
        break;
    case FIELD_CHARS:
        text = value;
        break;
    case FIELD_STRING:
    case FIELD_SHARED:
        text = *(char *const *)value;
        break;
    case FIELD_BYTES:
        buf_printf(out, " %s=", field->key);
        line_encode(out, ((const struct buf *)value)->data, ((const struct buf *)value)->len);
        break;
    case FIELD_SMALL:
        count = field->size == sizeof(int16_t) ? *(const int16_t *)value : *(const int32_t *)value;
        break;
    case FIELD_ID:
        count = *(const uint32_t *)value;
        break;
    case FIELD_FLAG:
        count = *(const bool *)value ? 1 : UNKNOWN;
        break;
    }
    if (count >= 0) {
        buf_printf(out, " %s=%" PRId64, field->key, count);
    } else if (!str_empty(text)) {
        buf_printf(out, " %s=", field->key);
        line_encode(out, text, strlen(text));
    }
}

void line_write(struct buf *out, const char *name, char kind, const struct field *fields, const void *record)
{
    size_t start = line_begin(out, name, kind);
    for (const struct field *field = fields; field->key; field++)
        write_field(out, field, (const char *)record + field->offset);
    line_end(out, start);
}

bool line_parse(char *text, struct checked_line *line)
{
    text = str_trim(text);
    char *start = strrchr(text, LINE_MARK[0]);
    char *sum = start && str_starts(start, LINE_MARK) ? strrchr(start, ' ') : NULL;
    if (!sum || sum < start + strlen(LINE_MARK) ||
        strtoul(sum, NULL, 16) != hash(start, (size_t)(sum - start)))
        return false;
    *sum = '\0';
    char *rest = start + strlen(LINE_MARK);
    line->name = line_decode(strsep(&rest, " "));
    if (!rest || !*rest)
        return false;
    line->kind = *rest;
    line->words = rest + 1 + (rest[1] == ' ');
    return true;
}

static void read_field(const struct field *field, char *text, void *value)
{
    int64_t count = parse_count(text);
    if (count > LARGEST)
        count = UNKNOWN;
    switch (field->type) {
    case FIELD_COUNT:
        *(int64_t *)value = count;
        break;
    case FIELD_NUMBER:
    case FIELD_EXACT:
        *(double *)value = count < 0 ? NAN : (double)count / 1000;
        if (field->type == FIELD_EXACT && str_starts(text, "0x") &&
            strtod(text, NULL) <= (double)LARGEST / 1000)
            *(double *)value = strtod(text, NULL);
        break;
    case FIELD_CHARS:
        str_copy(value, field->size, line_decode(text));
        break;
    case FIELD_STRING:
        free(*(char **)value);
        *(char **)value = xstrdup(line_decode(text));
        break;
    case FIELD_SHARED:
        intern_set(value, line_decode(text));
        break;
    case FIELD_BYTES:
        buf_add(value, text, decode_bytes(text));
        break;
    case FIELD_SMALL:
        if (field->size == sizeof(int16_t))
            *(int16_t *)value = (int16_t)(count > INT16_MAX ? UNKNOWN : count);
        else
            *(int32_t *)value = (int32_t)(count > MAX_SMALL ? UNKNOWN : count);
        break;
    case FIELD_ID:
        *(uint32_t *)value = count > 0 && count <= UINT32_MAX ? (uint32_t)count : 0;
        break;
    case FIELD_FLAG:
        *(bool *)value = count > 0;
        break;
    }
}

void line_read(const struct checked_line *line, const struct field *fields, void *record)
{
    for (char *rest = line->words; rest;) {
        char *text = strsep(&rest, " ");
        const char *key = strsep(&text, "=");
        const struct field *field = fields;
        while (field->key && strcmp(field->key, key) != 0)
            field++;
        if (field->key && text)
            read_field(field, text, (char *)record + field->offset);
    }
}
