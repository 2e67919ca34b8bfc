/* The reader of Slurm's tables, with and without a header, fed in two pieces. */
#include "wire/table.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_cells(void *total, char *const *cells)
{
    for (size_t i = 0; i < 3; i++)
        *(size_t *)total += cells[i] ? strlen(cells[i]) : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const columns[] = {"a", "b", "c"};
    for (int has_header = 0; has_header < 2; has_header++) {
        size_t total = 0;
        struct table_reader *reader =
            table_reader_new(&(struct table_spec){"~Q", columns, 3, has_header, read_cells, &total});
        table_reader_feed(reader, (const char *)data, size / 2);
        table_reader_feed(reader, (const char *)data + size / 2, size - size / 2);
        table_reader_is_whole(reader);
        table_reader_free(reader);
        if (total > size)
            __builtin_trap();
    }
    return 0;
}
