/* Cuts the lines of saved sacct output into cells. */
#include "source/saved/sacct_layout.h"

#include "util/str.h"
#include "util/units.h"

#include <endian.h>

static char *copy_of(struct sacct_layout *layout, const char *line, size_t len)
{
    buf_truncate(&layout->copy, 0);
    buf_add(&layout->copy, line, len);
    layout->pieces.len = 0;
    return layout->copy.data;
}

static void add_piece(struct sacct_layout *layout, char *start, char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    *end = '\0';
    if (layout->pieces.len == layout->pieces.cap)
        VEC_RESERVE(&layout->pieces, layout->pieces.len + 1);
    layout->pieces.at[layout->pieces.len++] = start;
}

/* Where the quote at OPEN closes, which is just before a delimiter or the end. NULL if it never does, and
 * OPEN if it is no CSV quote. */
static char *closing_quote(const struct sacct_layout *layout, char *open)
{
    char *at = strchr(open + 1, '"');
    while (at && at[1] == '"')
        at = strchr(at + 2, '"');
    if (!at)
        return NULL;
    const char *next = at + 1 + strspn(at + 1, " ");
    return !*next || str_starts(next, layout->delimiter) ? at : open;
}

static void add_quoted(struct sacct_layout *layout, char *open, const char *close)
{
    char *to = open;
    for (const char *from = open + 1; from < close; from += *from == '"' ? 2 : 1)
        *to++ = *from;
    add_piece(layout, open, to);
}

/* Nearly every line has nothing to trim or unquote. This looks at eight bytes at a time, since cells are too
 * short for a call of memchr each to pay. */
static void cut_plain(struct sacct_layout *layout, char *at, const char *end)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    const char delimiter = *layout->delimiter;
    const uint64_t delimiters = 0x0101010101010101U * (unsigned char)delimiter;
    VEC_RESERVE(&layout->pieces, (size_t)(end - at) + 1);
    char **piece = layout->pieces.at;
    *piece++ = at;
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ delimiters;
        for (uint64_t found = ~(((word & low_bits) + low_bits) | word | low_bits); found;
             found &= found - 1) {
            char *stop = at + __builtin_ctzll(found) / 8;
            *stop = '\0';
            *piece++ = stop + 1;
        }
    }
    for (; at < end; at++) {
        if (*at == delimiter) {
            *at = '\0';
            *piece++ = at + 1;
        }
    }
    layout->pieces.len = (size_t)(piece - layout->pieces.at);
}

bool sacct_layout_cut(struct sacct_layout *layout, const char *line, size_t len)
{
    char *at = copy_of(layout, line, len);
    char *end = at + len;
    const char *delimiter = layout->delimiter;
    size_t gap = strlen(delimiter);
    bool closed = true;
    if (gap == 1 && !memchr(at, ' ', len) && !(layout->quoted && memchr(at, '"', len))) {
        cut_plain(layout, at, end);
        return true;
    }
    for (;;) {
        char *open = at + (*at == ' ');
        char *close = *open == '"' && layout->quoted ? closing_quote(layout, open) : open;
        closed &= close != NULL;
        char *from = close && close != open ? close : at;
        char *stop = gap == 1 ? memchr(from, *delimiter, (size_t)(end - from)) : strstr(from, delimiter);
        if (from != at)
            add_quoted(layout, open, close);
        else
            add_piece(layout, at, stop ? stop : end);
        if (!stop)
            return closed;
        at = stop + gap;
    }
}

/* The fields that hold a delimiter, in order, once for each that they hold; or one field that holds them all.
 */
enum { MAX_SPREAD = 4, MAX_TRIALS = 4000 };
struct holders {
    size_t fields[MAX_SPREAD];
    size_t count, each;
};

/* A field that HOLDERS names gets only the first of its pieces. */
static void assign_with(const struct sacct_layout *layout, const struct holders *holders, const char **cells)
{
    memset((void *)cells, 0, SACCT_COLUMN_COUNT * sizeof *cells);
    size_t passed = 0;
    for (size_t i = 0; i < layout->fields.len; i++) {
        while (passed < holders->count && holders->fields[passed] < i)
            passed++;
        size_t piece = i + passed * holders->each;
        enum sacct_column column = layout->fields.at[i].column;
        if (column != SACCT_NO_COLUMN && !(cells[column] && *cells[column]))
            cells[column] = piece < layout->pieces.len ? layout->pieces.at[piece] : "";
    }
}

static void assign(const struct sacct_layout *layout, const char **cells)
{
    assign_with(layout, &(struct holders){0}, cells);
}

/* Makes one piece of those from FIRST to LAST, which takes no more room than they had. */
static void join(struct sacct_layout *layout, const char *line, size_t first, size_t last)
{
    char **pieces = layout->pieces.at;
    char *end = pieces[first] + strlen(pieces[first]);
    for (size_t i = first + 1; i <= last; i++) {
        size_t len = strlen(pieces[i]);
        size_t offset = (size_t)(end - layout->copy.data);
        size_t gap = (size_t)(pieces[i] - end);
        memcpy(end, line + offset, gap); /* the delimiter, with its spaces */
        end += gap + len;
    }
    memmove((void *)&pieces[first + 1], (const void *)&pieces[last + 1],
            (layout->pieces.len - last - 1) * sizeof *pieces);
    layout->pieces.len -= last - first;
}

/* Slurm sorts a list of resources by name, so a name that goes back starts the next list. */
static bool continues_list(const char *before, const char *item)
{
    size_t len = strcspn(item, "=");
    size_t before_len = strcspn(before, "=");
    if (!item[len] || !before[before_len])
        return false;
    bool typed = len != before_len && strncmp(before, item, MIN_OF(len, before_len)) == 0;
    return typed || strncmp(before, item, MAX_OF(len, before_len)) < 0;
}

/* sacct --delimiter=, leaves the commas of its own lists as they are. */
static void join_lists(struct sacct_layout *layout, const char *line)
{
    for (size_t i = 0; i < layout->fields.len && layout->pieces.len > layout->fields.len; i++) {
        char **pieces = layout->pieces.at;
        size_t last = i;
        size_t most = i + layout->pieces.len - layout->fields.len;
        if (layout->fields.at[i].is_list) {
            while (last < most && continues_list(pieces[last], pieces[last + 1]))
                last++;
        } else if (!layout->fields.at[i].is_free && strchr(pieces[i], '[')) {
            while (last < most && !strchr(pieces[last], ']'))
                last++;
        }
        if (last > i)
            join(layout, line, i, last);
    }
}

static bool same_figures(const char *const *one, const char *const *other)
{
    for (int column = 0; column < SACCT_COLUMN_COUNT; column++) {
        bool is_text = column == SACCT_NAME || column == SACCT_WORK_DIR || column == SACCT_SUBMIT_LINE;
        bool is_spare = (column == SACCT_USER_CPU || column == SACCT_SYSTEM_CPU) && one[SACCT_TOTAL_CPU];
        if (!is_text && !is_spare && !str_eq(one[column], other[column]))
            return false;
    }
    return true;
}

struct search {
    struct holders facts, found;
    const char **cells;
    int trials, times;
    bool ambiguous;
};

/* No text is wrong for a time, since users choose its format, but one that reads as a time is likelier. */
static int count_times(const char *const *cells)
{
    static const enum sacct_column columns[] = {SACCT_SUBMIT, SACCT_START, SACCT_END};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        count += cells[columns[i]] && parse_time(cells[columns[i]]) != UNKNOWN;
    return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_SPREAD deep */
static void try_holders(const struct sacct_layout *layout, struct search *search, size_t depth, size_t first)
{
    if (depth < search->facts.count) {
        for (size_t i = first; i < layout->fields.len && search->trials <= MAX_TRIALS; i++) {
            search->facts.fields[depth] = i;
            if (layout->fields.at[i].is_free ||
                (layout->fields.at[i].column == SACCT_NODES && *layout->delimiter == ','))
                try_holders(layout, search, depth + 1, i);
        }
        return;
    }
    const char *cells[SACCT_COLUMN_COUNT];
    assign_with(layout, &search->facts, cells);
    search->trials++;
    if (sacct_row_check(cells) != SACCT_NO_COLUMN)
        return;
    int times = count_times(cells);
    if (search->found.count && times <= search->times) {
        search->ambiguous |= times == search->times && !same_figures(cells, search->cells);
    } else {
        search->ambiguous = false;
        search->times = times;
        search->found = search->facts;
        memcpy((void *)search->cells, (const void *)cells, sizeof cells);
    }
}

/* Slurm escapes nothing, so a name may hold the delimiter, and then the submit line does too. The fields that
 * have it are those that leave sense in all the others. */
static enum split absorb_extra(struct sacct_layout *layout, const char *line, const char **cells)
{
    size_t extra = layout->pieces.len - layout->fields.len;
    struct search search = {.facts = {.count = 1, .each = extra}, .cells = cells};
    try_holders(layout, &search, 0, 0);
    if (!search.found.count && extra > 1 && extra <= MAX_SPREAD) {
        search.facts = (struct holders){.count = extra, .each = 1};
        try_holders(layout, &search, 0, 0);
    }
    search.ambiguous |= search.trials > MAX_TRIALS;
    if (search.ambiguous || !search.found.count)
        return search.ambiguous ? SPLIT_AMBIGUOUS : SPLIT_TOO_MANY;
    for (size_t i = 0; i < search.found.count; i++)
        join(layout, line, search.found.fields[i], search.found.fields[i] + search.found.each);
    assign(layout, cells);
    return SPLIT_DONE;
}

static bool only_untitled_from(const struct sacct_layout *layout, size_t first)
{
    for (; first < layout->fields.len; first++)
        if (!layout->fields.at[first].is_untitled)
            return false;
    return true;
}

static bool only_empty_from(const struct sacct_layout *layout, size_t first)
{
    for (; first < layout->pieces.len; first++)
        if (*layout->pieces.at[first])
            return false;
    return true;
}

static enum split split_delimited(struct sacct_layout *layout, const char *line, size_t len,
                                  const char **cells)
{
    bool closed = sacct_layout_cut(layout, line, len);
    size_t wanted = layout->fields.len;
    if (layout->pieces.len > wanted && str_eq(layout->delimiter, ","))
        join_lists(layout, line);
    assign(layout, cells);
    if (layout->pieces.len == wanted)
        return SPLIT_DONE;
    if (layout->pieces.len < wanted) {
        /* Spreadsheets and editors drop the empty cells at the end of a row; sacct does not. */
        bool trimmed = closed && strchr(",;\t", *layout->delimiter) && layout->pieces.len * 2 > wanted;
        return trimmed || only_untitled_from(layout, layout->pieces.len) ? SPLIT_DONE : SPLIT_TOO_FEW;
    }
    bool padded = only_empty_from(layout, wanted) && sacct_row_check(cells) == SACCT_NO_COLUMN;
    enum split split = absorb_extra(layout, line, cells);
    if (split == SPLIT_TOO_MANY && padded)
        assign(layout, cells);
    return split == SPLIT_TOO_MANY && padded ? SPLIT_DONE : split;
}

/* sacct pads by bytes, but what has been through an editor may be padded by characters. */
static char *advance(char *at, const char *end, size_t columns, bool by_characters)
{
    if (!by_characters)
        return at + MIN_OF(columns, (size_t)(end - at));
    for (; at < end && columns; columns--)
        for (at++; at < end && (*at & 0xC0) == 0x80;)
            at++;
    return at;
}

static bool cut_by_widths(struct sacct_layout *layout, const char *line, size_t len, bool by_characters)
{
    char *at = copy_of(layout, line, len);
    char *end = at + len;
    size_t column = 0;
    for (size_t i = 0; i < layout->fields.len; i++) {
        bool last = i + 1 == layout->fields.len;
        /* Without dashes, as `column -t` writes it, a column runs up to the next title. */
        size_t stop_column =
            layout->ruled || last ? layout->fields.at[i].end : layout->fields.at[i + 1].start - 1;
        char *stop = last && !layout->ruled ? end : advance(at, end, stop_column - column, by_characters);
        if (stop < end && (*stop != ' ' || (last && stop[strspn(stop, " ")])))
            return false;
        add_piece(layout, at, stop);
        at = stop < end ? stop + 1 : end;
        column = stop_column + 1;
    }
    return true;
}

/* A web form may squeeze the spaces; empty cells are then lost for good. */
static bool cut_by_spaces(struct sacct_layout *layout, const char *line, size_t len, bool squeezed)
{
    char *at = copy_of(layout, line, len);
    const char *end = at + len;
    while (squeezed ? *(at += strspn(at, " ")) != '\0' : at <= end) {
        char *stop = at + strcspn(at, " ");
        if (str_starts(stop, " by ") && str_starts(at, "CANCELLED"))
            stop += 4 + strcspn(stop + 4, " ");
        add_piece(layout, at, stop);
        at = stop + (stop < end || !squeezed);
    }
    return layout->pieces.len == layout->fields.len;
}

static bool makes_sense(const struct sacct_layout *layout, const char **cells)
{
    assign(layout, cells);
    return sacct_row_check(cells) == SACCT_NO_COLUMN;
}

enum split sacct_layout_split(struct sacct_layout *layout, const char *line, size_t len, const char **cells)
{
    if (*layout->delimiter)
        return split_delimited(layout, line, len, cells);
    bool aligned = layout->ruled || strstr(layout->header, "  ");
    /* A tab stands for spaces, unless it is in a name, where sacct gave it one column. */
    bool fits = false;
    if (memchr(line, '\t', len)) {
        fits =
            aligned && *line != '\t' && cut_by_widths(layout, line, len, false) && makes_sense(layout, cells);
        sacct_expand_tabs(&layout->expanded, line);
        line = layout->expanded.data;
        len = layout->expanded.len;
    }
    fits = fits ||
           (aligned && (cut_by_widths(layout, line, len, false) || cut_by_widths(layout, line, len, true))) ||
           cut_by_spaces(layout, line, len, true) || (!aligned && cut_by_spaces(layout, line, len, false));
    assign(layout, cells);
    return fits ? SPLIT_DONE : SPLIT_MISALIGNED;
}
