#include "wire/table.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/vec.h"

#include <stdint.h>
#include <strings.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

struct table_reader {
    struct table_spec spec;
    size_t separator_len;
    VEC(size_t) wanted_as; /* for each column of the table, its place among the wanted, or SIZE_MAX */
    char **cells;
    VEC(char *) ends;
    struct buf pending;
    size_t rows;
    bool broken;
};

void table_new_separator(char separator[TABLE_SEPARATOR_SIZE])
{
    /* Capitals only: squeue reads digits after a field's name as its width, and ',', ':' and '%' as syntax.
     */
    static uint64_t state;
    if (!state) /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's random bytes come as a number */
        memcpy(&state, (const char *)getauxval(AT_RANDOM) + sizeof state, sizeof state);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    state = (state + (uint64_t)now.tv_nsec) * 6364136223846793005U + 1442695040888963407U;
    uint64_t bits = state >> 16;
    separator[0] = '~'; /* occurs once, so that the separator cannot overlap itself */
    for (size_t i = 1; i + 1 < TABLE_SEPARATOR_SIZE; i++, bits /= 26)
        separator[i] = (char)('A' + bits % 26);
    separator[TABLE_SEPARATOR_SIZE - 1] = '\0';
}

struct table_reader *table_reader_new(const struct table_spec *spec)
{
    struct table_reader *reader = xcalloc(1, sizeof *reader);
    reader->spec = *spec;
    reader->separator_len = strlen(spec->separator);
    reader->cells = xcalloc(spec->column_count, sizeof *reader->cells);
    for (size_t i = 0; !spec->has_header && i < spec->column_count; i++)
        VEC_PUSH(&reader->wanted_as, i);
    return reader;
}

static char *find_separator(const struct table_reader *reader, char *at, const char *end)
{
    const char *separator = reader->spec.separator;
    for (; (at = memchr(at, *separator, (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= reader->separator_len && memcmp(at, separator, reader->separator_len) == 0)
            return at;
    return NULL;
}

/* Notes where the fields of the record at AT end. Returns what follows it, or NULL while it is not whole. */
static char *split_record(struct table_reader *reader, char *at, const char *end)
{
    reader->ends.len = 0;
    for (bool more = true; more;) {
        at = find_separator(reader, at, end);
        if (!at)
            return NULL;
        VEC_PUSH(&reader->ends, at);
        at += reader->separator_len;
        if (at == end)
            return NULL;
        more = reader->wanted_as.len ? reader->ends.len < reader->wanted_as.len : *at != '\n';
    }
    reader->broken = *at != '\n';
    return reader->broken ? NULL : at + 1;
}

static size_t place_of(const struct table_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (strcasecmp(spec->columns[i], name) == 0)
            return i;
    return SIZE_MAX;
}

static void deliver(struct table_reader *reader, char *field)
{
    bool is_header = !reader->wanted_as.len;
    for (size_t i = 0; i < reader->ends.len; i++) {
        *reader->ends.at[i] = '\0';
        /* Lines before a record, such as "CLUSTER: name" or a wrapper's banner, are not part of its first
         * field. */
        char *last_line = i ? NULL : strrchr(field, '\n');
        field = last_line ? last_line + 1 : field;
        if (is_header)
            VEC_PUSH(&reader->wanted_as, place_of(&reader->spec, str_trim(field)));
        else if (reader->wanted_as.at[i] != SIZE_MAX)
            reader->cells[reader->wanted_as.at[i]] = field;
        field = reader->ends.at[i] + reader->separator_len;
    }
    reader->rows += !is_header;
    if (!is_header)
        reader->spec.on_row(reader->spec.context, reader->cells);
}

bool table_reader_feed(struct table_reader *reader, const char *bytes, size_t len)
{
    if (reader->broken)
        return false;
    buf_add(&reader->pending, bytes, len);
    if (memchr(bytes, '\n', len)) {
        char *at = reader->pending.data;
        const char *end = at + reader->pending.len;
        for (char *next; (next = split_record(reader, at, end)); at = next)
            deliver(reader, at);
        buf_drop(&reader->pending, (size_t)(at - reader->pending.data));
    }
    reader->broken |= reader->pending.len > TABLE_MAX_RECORD;
    return !reader->broken;
}

size_t table_reader_rows(const struct table_reader *reader)
{
    return reader->rows;
}

bool table_reader_is_whole(const struct table_reader *reader)
{
    const char *rest = buf_str(&reader->pending);
    if (str_starts(rest, "CLUSTER: ")) /* all that -M prints for a cluster with nothing to show */
        rest += strcspn(rest, "\n");
    return !reader->broken && rest + strspn(rest, " \n") == buf_str(&reader->pending) + reader->pending.len;
}

void table_reader_free(struct table_reader *reader)
{
    if (!reader)
        return;
    VEC_FREE(&reader->wanted_as);
    VEC_FREE(&reader->ends);
    buf_free(&reader->pending);
    free(reader->cells);
    free(reader);
}
