#include "model/log_line.h"
#include "source/logs/log_scan.h"
#include "testing.h"
#include "util/units.h"

#include <stdio.h>
#include <unistd.h>

/* The text, with each colour's number in braces where it starts. */
static char *rendered(const char *raw)
{
    size_t len = strlen(raw);
    struct log_line line = {0};
    struct buf out = {0};
    log_line_last_state(&raw, &len);
    log_line_parse(&line, raw, len, &(struct log_pen){.colour = LOG_NO_COLOUR});
    for (size_t i = 0; i < line.runs.len; i++) {
        const struct log_run *run = &line.runs.at[i];
        if (i || run->pen.colour != LOG_NO_COLOUR)
            buf_printf(&out, "{%d%s}", run->pen.colour, run->pen.bold ? "b" : "");
        buf_add(&out, line.text + run->start,
                (i + 1 < line.runs.len ? run[1].start : strlen(line.text)) - run->start);
    }
    log_line_clear(&line);
    return buf_take(&out);
}

TEST(colours_stay_and_every_other_code_goes)
{
    assert_own_string(rendered("a \033[1;31mred\033[0m b"), "a {1b}red{8} b");
    assert_own_string(rendered("\033[38;5;46mg\033[48;2;1;31;1mh"), "{2}g{2}h");
    assert_own_string(rendered("\033]0;title\aa\033[2J\033[?1049hb\033(Bc\033P+q\033\\d\033"), "abcd");
    assert_own_string(rendered("ab\tc\td"), "ab      c       d");
}

TEST(a_progress_bar_is_its_last_state)
{
    assert_own_string(rendered("10%\r50%\r100%"), "100%");
    assert_own_string(rendered("10%\r50%\r    \r\033[K"), "50%");
    assert_own_string(rendered("saved on Windows\r"), "saved on Windows");
    assert_own_string(rendered("1/3\b\b\b2/3"), "2/3");
}

static void note_line(void *out, int64_t offset, const char *raw, size_t len, bool cut)
{
    buf_printf(out, "%lld:%.*s%s ", (long long)offset, (int)MIN_OF(len, 12), raw, cut ? "+" : "");
}

static char *window(FILE *file, int64_t anchor, int around)
{
    struct buf out = {0};
    fflush(file);
    log_scan_window(fileno(file), lseek(fileno(file), 0, SEEK_END), anchor, around, note_line, &out);
    return buf_take(&out);
}

TEST(a_window_holds_the_lines_around_its_anchor)
{
    FILE *file = tmpfile();
    assert_own_string(window(file, INT64_MAX, 1), "");
    fputs("a\nbb\n\ndd\nee", file);
    assert_own_string(window(file, 0, 1), "0:a 2:bb ");
    assert_own_string(window(file, 4, 1), "0:a 2:bb 5: ");
    assert_own_string(window(file, INT64_MAX, 1), "6:dd 9:ee ");
    fputs("\n", file);
    assert_own_string(window(file, INT64_MAX, 1), "6:dd 9:ee ");
    fclose(file);
}

TEST(megabytes_of_progress_bar_or_of_one_line_hide_nothing_around_them)
{
    FILE *file = tmpfile();
    fputs("start\n", file);
    for (int i = 0; i < 300000; i++)
        fprintf(file, "\r%06d", i);
    fprintf(file, "\nlong%0100000d\nend\n", 0);
    assert_own_string(window(file, INT64_MAX, 5), "0:start 6:299999 2100007:long00000000+ 2200012:end ");
    fclose(file);
}

TEST(a_search_wraps_and_sees_across_blocks)
{
    FILE *file = tmpfile();
    fprintf(file, "Error%0*dERROR\n", (int)MIB - 7, 0);
    fflush(file);
    int fd = fileno(file);
    assert_int_equal(log_scan_search(fd, MIB + 4, 0, false, "error"), 0);
    assert_int_equal(log_scan_search(fd, MIB + 4, 1, false, "error"), MIB - 2);
    assert_int_equal(log_scan_search(fd, MIB + 4, MIB, false, "error"), 0);
    assert_int_equal(log_scan_search(fd, MIB + 4, 0, true, "error"), MIB - 2);
    assert_int_equal(log_scan_search(fd, MIB + 4, 0, false, "absent"), -1);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_stay_and_every_other_code_goes),
        cmocka_unit_test(a_progress_bar_is_its_last_state),
        cmocka_unit_test(a_window_holds_the_lines_around_its_anchor),
        cmocka_unit_test(megabytes_of_progress_bar_or_of_one_line_hide_nothing_around_them),
        cmocka_unit_test(a_search_wraps_and_sees_across_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
