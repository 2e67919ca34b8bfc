#include "model/log_excerpt.h"

#include "model/log_line.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

enum { MAX_LINE = 2000, MAX_HEAD_LINES = 1500, MAX_TAIL_LINES = 6000 };

void excerpt_file_set(struct excerpt_file *file, const char *path, const char *bytes, size_t len)
{
    *file = (struct excerpt_file){
        .path = xstrdup(path), .size = (int64_t)len, .mtime = UNKNOWN, .tail_line = UNKNOWN};
    buf_add(&file->head, bytes, len);
    excerpt_file_finish(file);
}

/* Runs of NULs do not count: a network filesystem leaves them in a log that several nodes write. */
static bool is_binary(const struct buf *part)
{
    size_t odd = 0;
    size_t all = 0;
    for (size_t i = 0; i < part->len; i++) {
        unsigned char byte = (unsigned char)part->data[i];
        if (!byte && i && !part->data[i - 1])
            continue;
        all++;
        odd += byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033');
    }
    return odd * 20 > all && (odd > 4 || odd == all);
}

void excerpt_file_finish(struct excerpt_file *file)
{
    bool binary = is_binary(&file->head) && (!file->tail.len || is_binary(&file->tail));
    file->status = binary ? EXCERPT_BINARY : EXCERPT_READ;
}

char *excerpt_file_trouble(const struct excerpt_file *file)
{
    const char *path = str_or(file->path, "-");
    switch (file->status) {
    case EXCERPT_UNNAMED:
        return xstrdup(_("It has no log that sjtop can find."));
    case EXCERPT_MISSING:
        return xasprintf(_("The log %s does not exist."), path);
    case EXCERPT_UNREADABLE:
        return xasprintf(_("Cannot read %s: %s."), path, strerror(file->error));
    case EXCERPT_NOT_A_FILE:
        return xasprintf(_("The log %s is not an ordinary file."), path);
    case EXCERPT_BINARY:
        return xasprintf(_("The log %s is not plain text."), path);
    case EXCERPT_READER_KILLED:
        return xstrdup(_("The log could not be read: the process that read it was killed, twice."));
    case EXCERPT_HUNG:
        return xstrdup(_("The filesystem that holds its log did not answer."));
    default:
        return NULL;
    }
}

const char *log_owner_note(enum log_owner owner)
{
    static const char *const notes[] = {
        [OWNER_ENDS_WITH_RUN] = N_("Earlier runs share this log, and where this one starts is not known."),
        [OWNER_EARLIER_RUN] = N_("This run has written nothing: the log is an earlier run's."),
        [OWNER_LATER_RUN] = N_("A later run has written over this log."),
        [OWNER_UNKNOWN] = N_("The log changed after this run ended, so it may be another run's."),
    };
    return notes[owner] ? _(notes[owner]) : NULL;
}

int64_t log_excerpt_mtime(const struct log_excerpt *excerpt)
{
    int64_t out = excerpt->out.status == EXCERPT_READ && excerpt->out.owner < OWNER_EARLIER_RUN
                      ? excerpt->out.mtime
                      : UNKNOWN;
    int64_t err = excerpt->err.status == EXCERPT_READ && excerpt->err.owner < OWNER_EARLIER_RUN
                      ? excerpt->err.mtime
                      : UNKNOWN;
    return MAX_OF(out, err);
}

static void free_file(struct excerpt_file *file)
{
    free(file->path);
    buf_free(&file->head);
    buf_free(&file->tail);
}

void log_excerpt_free(struct log_excerpt *excerpt)
{
    free_file(&excerpt->out);
    free_file(&excerpt->err);
    free_file(&excerpt->program_log);
    free_file(&excerpt->program_input);
    *excerpt = (struct log_excerpt){0};
}

static char *text_of(const char *raw, size_t len)
{
    while (len && !*raw) {
        raw++;
        len--;
    }
    len = MIN_OF(len, MAX_LINE);
    while (len && (unsigned char)raw[len - 1] <= ' ')
        len--;
    size_t plain = 0;
    while (plain < len && (unsigned char)raw[plain] >= ' ')
        plain++;
    if (plain == len)
        return len ? xstrndup(raw, len) : NULL;
    struct log_line line = {0};
    log_line_parse(&line, raw, len, &(struct log_pen){.colour = LOG_NO_COLOUR});
    char *text = line.text[strspn(line.text, " ")] ? xstrdup(line.text) : NULL;
    log_line_clear(&line);
    return text;
}

static bool ends_state(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Where the last MOST states of PART start. */
static size_t start_of_last(const struct buf *part, size_t most)
{
    size_t at = part->len;
    for (; at > 1; at--)
        if (ends_state(part->data[at - 1]) && !ends_state(part->data[at - 2]) && !most--)
            return at;
    return 0;
}

/* Adds the first FIRST and the last LAST states of PART. LINE describes its first byte. */
static void split(struct excerpt_lines *lines, const struct buf *part, struct excerpt_line line, size_t first,
                  size_t last)
{
    size_t resume = last ? start_of_last(part, last) : part->len;
    int64_t base = line.offset;
    bool cut = line.after_gap; /* it starts in the middle of a line */
    bool blank = true;
    for (size_t at = 0, end = 0, added = 0; at < part->len; at = ++end, cut = false) {
        while (end < part->len && !ends_state(part->data[end]))
            end++;
        bool wanted = !cut && (added < first || at >= resume) && (last || end < part->len);
        line.after_gap |= !wanted;
        line.offset = base + (int64_t)at;
        line.text = wanted ? text_of(part->data + at, end - at) : NULL;
        if (line.text) {
            VEC_PUSH(lines, line);
            added++;
            line.after_gap = line.after_blank = blank = false;
        }
        if (part->data[end] == '\n') {
            line.number += line.number != UNKNOWN;
            line.after_blank |= blank;
            blank = true;
        }
    }
}

void excerpt_lines_of(const struct excerpt_file *file, struct excerpt_lines *lines)
{
    *lines = (struct excerpt_lines){0};
    if (file->status != EXCERPT_READ)
        return;
    int64_t number = file->lines_before == UNKNOWN ? UNKNOWN : file->lines_before + 1;
    split(lines, &file->head, (struct excerpt_line){.offset = file->start, .number = number}, MAX_HEAD_LINES,
          file->tail.len ? 0 : MAX_TAIL_LINES);
    struct excerpt_line start = {.offset = file->start + file->size - (int64_t)file->tail.len,
                                 .number = file->tail_line,
                                 .after_gap = true};
    split(lines, &file->tail, start, 0, MAX_TAIL_LINES);
    if (lines->len && str_after_bom(lines->at[0].text) != lines->at[0].text)
        memmove(lines->at[0].text, lines->at[0].text + 3, strlen(lines->at[0].text) - 2);
}

void excerpt_lines_free(struct excerpt_lines *lines)
{
    VEC_EACH (line, lines)
        free(line->text);
    VEC_FREE(lines);
}
