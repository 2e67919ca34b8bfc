#include "source/logs/log_scan.h"

#include "model/log_line.h"
#include "util/units.h"

#include <unistd.h>

/* Past this, on either side of the anchor, lines that have no newline are split where the reading stopped. */
#define FARTHEST (16 * MIB)
#define FIRST_REACH (64 * KIB)
#define SEARCH_BLOCK MIB

struct stretch {
    char *bytes;
    int64_t offset;
    size_t len;
};

static void read_stretch(struct stretch *stretch, int fd, int64_t from, int64_t to)
{
    size_t wanted = (size_t)MAX_OF(to - from, 0);
    stretch->bytes = xrealloc(stretch->bytes, wanted + 1, 1);
    stretch->offset = from;
    stretch->len = 0;
    for (ssize_t got = 1; got > 0 && stretch->len < wanted; stretch->len += (size_t)MAX_OF(got, 0))
        got = pread(fd, stretch->bytes + stretch->len, wanted - stretch->len, from + (int64_t)stretch->len);
    stretch->bytes[stretch->len] = '\0';
}

/* The start of the line that lies LINES above the one holding ANCHOR. */
static int64_t find_start(int fd, int64_t anchor, int lines)
{
    struct stretch block = {0};
    int64_t start = anchor;
    int64_t last_boundary = -1;
    while (lines >= 0 && start > 0 && anchor - start < FARTHEST) {
        read_stretch(&block, fd, MAX_OF(start - FIRST_REACH, 0), start);
        start = block.offset;
        for (const char *newline; lines >= 0 && (newline = memrchr(block.bytes, '\n', block.len)); lines--) {
            block.len = (size_t)(newline - block.bytes);
            last_boundary = block.offset + (int64_t)block.len + 1;
        }
    }
    free(block.bytes);
    if (lines < 0 || (start > 0 && last_boundary >= 0 && last_boundary < anchor - FARTHEST / 2))
        return last_boundary;
    return start;
}

static void gather(struct buf *line, const char *bytes, size_t len)
{
    buf_add(line, bytes, len);
    if (line->len <= (size_t)4 * LOG_MAX_LINE)
        return;
    /* A progress bar can run to gigabytes without a newline; only its end matters. A plain line keeps its
     * start. */
    const char *raw = line->data;
    size_t kept = line->len;
    log_line_last_state(&raw, &kept);
    bool redrawn = raw + kept < line->data + line->len;
    buf_drop(line, (size_t)(raw - line->data));
    buf_truncate(line, MIN_OF(kept, (size_t)2 * LOG_MAX_LINE));
    if (redrawn)
        buf_putc(line, '\r');
}

static void emit(struct buf *line, int64_t offset, log_scan_line *on_line, void *context)
{
    const char *raw = buf_str(line);
    size_t len = line->len;
    log_line_last_state(&raw, &len);
    on_line(context, offset, raw, MIN_OF(len, LOG_MAX_LINE), len > LOG_MAX_LINE);
    buf_truncate(line, 0);
}

int64_t log_scan_window(int fd, int64_t size, int64_t anchor, int around, log_scan_line *on_line,
                        void *context)
{
    anchor = MAX_OF(MIN_OF(anchor, size - 1), 0);
    int64_t line_start = find_start(fd, anchor, around);
    int64_t limit = MIN_OF(size, anchor + FARTHEST);
    int64_t at = line_start;
    struct stretch block = {0};
    struct buf line = {0};
    for (int after = 0; at < limit && after <= around;) {
        read_stretch(&block, fd, at, MIN_OF(at + FIRST_REACH, limit));
        if (!block.len) /* it was truncated meanwhile */
            break;
        for (const char *from = block.bytes, *end = from + block.len; from < end && after <= around;) {
            const char *newline = memchr(from, '\n', (size_t)(end - from));
            gather(&line, from, (size_t)((newline ? newline : end) - from));
            from = newline ? newline + 1 : end;
            at = block.offset + (from - block.bytes);
            if (newline) {
                emit(&line, line_start, on_line, context);
                after += at > anchor;
                line_start = at;
            }
        }
    }
    if (line_start < at)
        emit(&line, line_start, on_line, context);
    buf_free(&line);
    free(block.bytes);
    return at;
}

static void fold_case(char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        bytes[i] = (char)(bytes[i] + ((unsigned char)(bytes[i] - 'A') < 26 ? 'a' - 'A' : 0));
}

/* The first match, or the last, that starts in [FROM, TO). */
static int64_t search_between(int fd, int64_t from, int64_t to, bool backward, const char *needle)
{
    size_t len = strlen(needle);
    struct stretch block = {0};
    int64_t found = -1;
    while (found < 0 && from < to) {
        int64_t start = backward ? MAX_OF(to - SEARCH_BLOCK, from) : from;
        int64_t end = MIN_OF(start + SEARCH_BLOCK, to);
        read_stretch(&block, fd, start, end + (int64_t)len - 1);
        fold_case(block.bytes, block.len);
        for (const char *at = block.bytes;
             (backward || found < 0) &&
             (at = memmem(at, block.len - (size_t)(at - block.bytes), needle, len));
             at++)
            found = start + (at - block.bytes);
        from = backward ? from : end;
        to = backward ? start : to;
    }
    free(block.bytes);
    return found;
}

int64_t log_scan_search(int fd, int64_t size, int64_t from, bool backward, const char *needle)
{
    if (!*needle)
        return -1;
    char *folded = xstrdup(needle);
    fold_case(folded, strlen(folded));
    from = MIN_OF(from, size);
    int64_t found = search_between(fd, backward ? 0 : from, backward ? from : size, backward, folded);
    if (found < 0)
        found = search_between(fd, backward ? from : 0, backward ? size : from, backward, folded);
    free(folded);
    return found;
}
