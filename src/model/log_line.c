#include "model/log_line.h"

#include "util/buf.h"
#include "util/text.h"

enum { ESCAPE = 033, TAB_STOP = 8, MAX_PARAMETERS = 32 };

static bool within(char byte, int low, int high)
{
    return (unsigned char)byte >= low && (unsigned char)byte <= high;
}

/* Returns what follows the escape sequence at AT. */
static const char *skip_escape(const char *at, const char *end)
{
    if (++at == end)
        return end;
    if (*at && strchr("]PX^_k", *at)) { /* a string, such as a window title, up to BEL or ESC \ */
        while (at < end && *at != '\a' && *at != ESCAPE)
            at++;
        return at + (at < end && *at == '\a');
    }
    bool is_csi = *at == '[';
    for (at += is_csi; at < end && within(*at, ' ', is_csi ? '?' : '/');)
        at++;
    return at + (at < end && within(*at, '0', '~'));
}

static bool shows_something(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at = *at == ESCAPE ? skip_escape(at, end) : at + 1;
    return at < end;
}

void log_line_last_state(const char **raw, size_t *len)
{
    for (const char *start; (start = memrchr(*raw, '\r', *len)); *len = (size_t)(start - *raw)) {
        if (shows_something(start + 1, *raw + *len)) {
            *len -= (size_t)(start + 1 - *raw);
            *raw = start + 1;
            return;
        }
    }
}

static uint8_t nearest_colour(unsigned red, unsigned green, unsigned blue)
{
    unsigned half = (red > green ? (red > blue ? red : blue) : (green > blue ? green : blue)) / 2;
    return (uint8_t)((red > half) | (green > half) << 1 | (blue > half) << 2);
}

/* After 38 or 48: "5;INDEX" or "2;RED;GREEN;BLUE". */
static uint8_t extended_colour(const unsigned *codes)
{
    if (codes[0] == 2)
        return nearest_colour(codes[1], codes[2], codes[3]);
    unsigned index = codes[1];
    if (index < 16)
        return (uint8_t)(index % 8);
    return index < 232 ? nearest_colour((index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6)
                       : LOG_NO_COLOUR;
}

static void set_pen(struct log_pen *pen, const char *at, const char *end)
{
    unsigned codes[MAX_PARAMETERS + 4] = {0};
    size_t count = 1;
    for (; at < end && count <= MAX_PARAMETERS; at++) {
        if (within(*at, '0', '9'))
            codes[count - 1] = (codes[count - 1] * 10 + (unsigned)(*at - '0')) % 1000;
        else
            count++;
    }
    for (size_t i = 0; i < count && i < MAX_PARAMETERS; i++) {
        unsigned code = codes[i];
        if (code == 0 || code == 1 || code == 22)
            pen->bold = code == 1;
        if (code == 0 || code == 39)
            pen->colour = LOG_NO_COLOUR;
        if ((code / 10 == 3 || code / 10 == 9) && code % 10 < 8)
            pen->colour = (uint8_t)(code % 10);
        if (code == 38)
            pen->colour = extended_colour(codes + i + 1);
        if (code == 38 || code == 48)
            i += codes[i + 1] == 2 ? 4 : 2;
    }
}

static void start_run(struct log_line *line, size_t start, struct log_pen pen)
{
    while (line->runs.len && line->runs.at[line->runs.len - 1].start >= start)
        line->runs.len--;
    VEC_PUSH(&line->runs, ((struct log_run){start, pen}));
}

static void erase_last(struct buf *text)
{
    size_t len = text->len;
    while (len && (text->data[--len] & 0xC0) == 0x80)
        continue;
    buf_truncate(text, len);
}

void log_line_parse(struct log_line *line, const char *raw, size_t len, struct log_pen *pen)
{
    struct buf text = {0};
    size_t last_stop = 0;
    start_run(line, 0, *pen);
    for (const char *at = raw, *end = raw + len; at < end;) {
        const char *next = *at == ESCAPE ? skip_escape(at, end) : at + 1;
        if (*at == ESCAPE && next - at > 2 && at[1] == '[' && next[-1] == 'm') {
            set_pen(pen, at + 2, next - 1);
            start_run(line, text.len, *pen);
        } else if (*at == '\t') {
            int since_stop = last_stop < text.len ? text_width(text.data + last_stop) : 0;
            buf_printf(&text, "%*s", TAB_STOP - since_stop % TAB_STOP, "");
            last_stop = text.len;
        } else if (*at == '\b') {
            erase_last(&text);
            start_run(line, text.len, *pen);
        } else if ((unsigned char)*at >= ' ') {
            buf_putc(&text, *at);
        }
        at = next;
    }
    line->text = buf_take(&text);
}

void log_line_clear(struct log_line *line)
{
    free(line->text);
    VEC_FREE(&line->runs);
}
