/* The tables that Slurm's commands and the bridge write to a pipe, read as they stream in.
 *
 * Slurm escapes nothing, so every field, the last too, ends with a separator that is random for each call,
 * and a record is one such field for each column, then a newline. Fields may so hold newlines and any other
 * byte but NUL. */
#ifndef SJTOP_WIRE_TABLE_H
#define SJTOP_WIRE_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum { TABLE_SEPARATOR_SIZE = 12, TABLE_MAX_RECORD = 16 << 20 };

/* CELLS has an entry for each wanted column, NULL where the table lacks it. They last only for the call. */
typedef void table_row(void *context, char *const *cells);

struct table_spec {
    const char *separator;
    const char *const *columns; /* the wanted columns */
    size_t column_count;
    bool has_header; /* it names the table's columns, in any order and case; without one they are the wanted
                        ones */
    table_row *on_row;
    void *context;
};

struct table_reader;

void table_new_separator(char separator[TABLE_SEPARATOR_SIZE]);
/* SPEC's separator and columns must outlive the reader. */
struct table_reader *table_reader_new(const struct table_spec *spec);
/* False, from then on, once the input is not such a table. */
bool table_reader_feed(struct table_reader *reader, const char *bytes, size_t len);
size_t table_reader_rows(const struct table_reader *reader);
/* At the end of the input: whether all of it was whole records. */
bool table_reader_is_whole(const struct table_reader *reader);
void table_reader_free(struct table_reader *reader);

#endif
