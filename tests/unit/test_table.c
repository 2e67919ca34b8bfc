#include "testing.h"
#include "util/buf.h"
#include "util/units.h"
#include "wire/table.h"

#include <string.h>

static const char *const columns[] = {"Id", "Name"};

static void note_row(void *rows, char *const *cells)
{
    buf_printf(rows, "<%s|%s>", cells[0] ? cells[0] : "none", cells[1] ? cells[1] : "none");
}

static char *read_in_pieces(const char *input, bool has_header, size_t piece)
{
    struct buf rows = {0};
    struct table_reader *reader =
        table_reader_new(&(struct table_spec){"~Q", columns, 2, has_header, note_row, &rows});
    for (size_t at = 0, len = strlen(input); at < len; at += piece)
        table_reader_feed(reader, input + at, MIN_OF(piece, len - at));
    buf_puts(&rows, table_reader_is_whole(reader) ? "" : "broken");
    table_reader_free(reader);
    return buf_take(&rows);
}

static void expect(const char *input, bool has_header, const char *rows)
{
    for (size_t piece = 1; piece <= strlen(input); piece++)
        assert_own_string(read_in_pieces(input, has_header, piece), rows);
}

TEST(fields_hold_anything_however_the_pipe_cuts_them)
{
    expect("1~Qa|b~Q\n2~Q\nx~\n~Q\n3~Q~Q\n", false, "<1|a|b><2|\nx~\n><3|>");
}

TEST(a_header_says_where_the_columns_are)
{
    expect("NAME~QOther~Qid~Q\nfit~Qx~Q7~Q\n", true, "<7|fit>");
    expect("Id~Q\n7~Q\n", true, "<7|none>");
}

TEST(a_banner_is_no_part_of_a_row)
{
    expect("CLUSTER: lab\n1~Qa~Q\n", false, "<1|a>");
    expect("CLUSTER: lab\n", false, "");
}

TEST(junk_and_cut_rows_are_not_whole)
{
    expect("hello\n", false, "broken");
    expect("1~Qa~Q\n2~Qb", false, "<1|a>broken");
    expect("1~Qa~Qextra~Q\n", false, "broken");
}

TEST(an_endless_record_is_refused)
{
    static char block[1 << 20];
    memset(block, 'x', sizeof block);
    struct table_reader *reader =
        table_reader_new(&(struct table_spec){"~Q", columns, 2, false, note_row, NULL});
    size_t fed = 0;
    while (fed <= TABLE_MAX_RECORD && table_reader_feed(reader, block, sizeof block))
        fed += sizeof block;
    assert_int_equal(fed, TABLE_MAX_RECORD);
    table_reader_free(reader);
}

TEST(each_call_has_its_own_separator)
{
    char one[TABLE_SEPARATOR_SIZE];
    char other[TABLE_SEPARATOR_SIZE];
    table_new_separator(one);
    table_new_separator(other);
    assert_string_not_equal(one, other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_hold_anything_however_the_pipe_cuts_them),
        cmocka_unit_test(a_header_says_where_the_columns_are),
        cmocka_unit_test(a_banner_is_no_part_of_a_row),
        cmocka_unit_test(junk_and_cut_rows_are_not_whole),
        cmocka_unit_test(an_endless_record_is_refused),
        cmocka_unit_test(each_call_has_its_own_separator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
