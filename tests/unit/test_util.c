#include "testing.h"
#include "util/config.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/map.h"
#include "util/ranges.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include "util/vec.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

TEST(sizes_are_read_in_every_spelling)
{
    assert_int_equal(parse_size("1084.50M", 1), 1137180672);
    assert_int_equal(parse_size("2GiB", 1), 2 * GIB);
    assert_int_equal(parse_size("2 gb", 1), 2 * GIB);
    assert_int_equal(parse_size("500", MIB), 500 * MIB);
    assert_int_equal(parse_size("0", 1), 0);
    const char *const wrong[] = {NULL, "", "G", "-1", "1e9", "1.5X", "nan", "99999999P", "1GG"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(parse_size(wrong[i], 1), UNKNOWN);
}

TEST(clocks_spans_and_dates_are_read)
{
    assert_true(parse_clock("01:02.500") == 62.5);
    assert_true(parse_clock("2-03:04:05") == 183845);
    assert_true(isnan(parse_clock("95-04:15:+")) && isnan(parse_clock("12")) &&
                isnan(parse_clock("1-02:03")));
    assert_int_equal(parse_limit("UNLIMITED"), UNLIMITED);
    assert_int_equal(parse_limit("Partition_Limit"), UNKNOWN);
    assert_true(parse_span("1h30m") == 5400 && parse_span("1.5 Hours") == 5400 && parse_span("500ms") == 0.5);
    assert_true(isnan(parse_span("10")) && isnan(parse_span("m")) && isnan(parse_span("5x")));
    assert_int_equal(parse_time("2025-06-16T03:34:28"), 1750044868);
    assert_int_equal(parse_time("2025-02-30"), UNKNOWN);
    assert_int_equal(parse_when("2d", 1000000), 1000000 - 2 * DAY);
    const int64_t midnight = 1750032000;
    const int64_t now = midnight + 3 * HOUR;
    const struct {
        const char *text;
        int64_t when;
    } whens[] = {{"7", UNKNOWN},
                 {"now", now},
                 {"now-1day", now - DAY},
                 {"NOW-2weeks", now - 14 * DAY},
                 {"now+1hours", now + HOUR},
                 {"now-90", now - 90},
                 {"today", midnight},
                 {"Yesterday", midnight - DAY},
                 {"noon", midnight + 12 * HOUR},
                 {"02:30", midnight + 150 * MINUTE},
                 {"06/15", midnight - DAY},
                 {"06/16/24", midnight - 365 * DAY},
                 {"02/30", UNKNOWN},
                 {"now-", UNKNOWN},
                 {"nowhere", UNKNOWN},
                 {"now-1fortnight", UNKNOWN},
                 {"%H:%M", UNKNOWN},
                 {"25:00", UNKNOWN},
                 {"", UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(whens); i++)
        assert_int_equal(parse_when(whens[i].text, now), whens[i].when);
}

TEST(unknown_is_written_as_a_dash_and_never_as_zero)
{
    assert_string_equal(format_size(UNKNOWN).text, "-");
    assert_string_equal(format_pct(percent_of(UNKNOWN, 10)).text, "-");
    assert_string_equal(format_pct(percent_of(1, (double)UNLIMITED)).text, "-");
    assert_string_equal(format_span(UNKNOWN).text, "-");
    assert_string_equal(format_pct(percent_of(0, 10)).text, "0%");
    assert_string_equal(format_size(GIB - 1).text, "1 GiB");
    assert_string_equal(format_size_short(1536 * MIB).text, "1.5G");
    assert_string_equal(format_span(3 * HOUR + 5 * MINUTE + 9).text, "3h05m");
    assert_string_equal(format_clock(DAY + 61).text, "1-00:01:01");
    assert_string_equal(format_time_near(1750044868, 1750044868 + HOUR).text, "03:34");
    assert_string_equal(format_time_near(1750044868, 1750044868 + DAY).text, "2025-06-16 03:34");
}

TEST(outside_text_cannot_steer_the_terminal)
{
    assert_own_string(text_clean("a\033[2Jb\n\xC2\x9B"
                                 "c\xFF"),
                      "a?[2Jb??c?");
    assert_own_string(text_clean((const char[]){'\xE2', '\x80', '\xAE', 'x', '\xC0', '\x9B', 0}), "?x??");
    assert_own_string(text_clean("año 計算"), "año 計算");
    assert_int_equal(text_width("año 計算"), 8);
    struct buf out = {0};
    const char *text = "計算";
    assert_int_equal(text_take(&out, &text, 3), 2);
    assert_string_equal(text, "算");
    buf_free(&out);
}

TEST(a_map_finds_what_is_left_after_removals)
{
    static char keys[500][8];
    struct map map = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        snprintf(keys[i], sizeof keys[i], "%zu", i);
        map_put(&map, keys[i], keys[i]);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i += 3)
        map_remove(&map, keys[i]);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_ptr_equal(map_get(&map, keys[i]), i % 3 ? keys[i] : NULL);
    map_free(&map);
}

TEST(interned_strings_are_shared_until_the_last_release)
{
    const char *one = intern("alice");
    const char *other = intern("alice");
    assert_ptr_equal(one, other);
    intern_release(one);
    assert_string_equal(other, "alice");
    intern_set(&other, "");
    assert_null(other);
}

TEST(a_config_as_people_save_it_reads_as_the_clean_one)
{
    const char *const files[] = {
        "[findings]\ncpu_low = 50\nmin_runtime = 90s\n",
        "\xEF\xBB\xBF[findings]\r\ncpu_low = 50\r\nmin_runtime = 90s\r\n\r\n",
        "[findings]\ncpu_low\u00A0=\u00A050\nmin_runtime = 90s\u00A0 \n",
        "[findings]\rcpu_low=50\rmin_runtime=1m30s",
        "; mine\n [ Findings ] # here\n\tCPU-Low : 50 % ; half\nmin_runtime = \"1.5 min\"  \n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct config config;
        config_init(&config);
        assert_null(config_parse(&config, files[i], "f", false));
        assert_true(config.findings_cpu_low == 50 && config.findings_min_runtime == 90);
        config_free(&config);
    }
}

TEST(a_wrong_config_line_is_named_with_its_remedy)
{
    static const char *const cases[][2] = {
        {"[refresh]\njobs = 10", "f, line 2: jobs cannot be \"10\"; write a duration with its unit"},
        {"[refresh]\n\njob = 10s",
         "line 3: there is no setting \"job\"; did you mean \"jobs\" under [refresh]?"},
        {"min_runtime = 1m", "belongs under [findings]"},
        {"[findings]\ncpu_low = 62,5", "write a percentage"},
        {"[findings]\nmem_low_spare = 2", "a size with its unit"},
        {"[ui]\ntheme = pink", "write one of: default light"},
        {"[site]\nprobe = yes", "only the site's own file"},
        {"[ui\n", "line 1: cannot read \"[ui\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config config;
        config_init(&config);
        char *error = config_parse(&config, cases[i][0], "f", false);
        if (!strstr(str_or(error, ""), cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], str_or(error, "no error"));
        free(error);
        config_free(&config);
    }
}

TEST(an_address_keeps_its_hash_and_semicolon)
{
    struct config config;
    config_init(&config);
    assert_null(config_parse(&config, "[grafana]\nurl = https://g/d?a=1;b=2#top # ours", "f", false));
    assert_string_equal(config.grafana_url, "https://g/d?a=1;b=2#top");
    config_free(&config);
}

TEST(numbers_fold_into_ranges)
{
    static const char *const cases[][2] = {
        {"0 1 2 2 4 6 7", "0-2,4,6-7"}, {"1 3", "1,3"}, {"8 9 10 011", "8-10,011"},
        {"098 099 100", "098-100"},     {"5 4", "5,4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strings numbers = {0};
        struct buf list = {0};
        strings_split(&numbers, cases[i][0], " ");
        VEC_EACH (number, &numbers)
            ranges_add(&list, *number);
        assert_own_string(buf_take(&list), cases[i][1]);
        strings_free(&numbers);
    }
}

static struct buf served;

static void note_served(void *name)
{
    buf_join(&served, " ", name);
}

static void get_killed_meanwhile(void *name)
{
    note_served(name);
    raise(SIGTERM);
    raise(SIGCONT);
}

TEST(signals_that_come_while_another_is_served_keep_their_order)
{
    static char names[][5] = {"TERM", "CHLD", "CONT"};
    loop_on_signal(SIGTERM, note_served, names[0]);
    loop_on_signal(SIGCHLD, get_killed_meanwhile, names[1]);
    loop_on_signal(SIGCONT, note_served, names[2]);
    raise(SIGCHLD);
    while (served.len < strlen("CHLD TERM CONT"))
        loop_step();
    assert_own_string(buf_take(&served), "CHLD TERM CONT");
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_in_every_spelling),
        cmocka_unit_test(clocks_spans_and_dates_are_read),
        cmocka_unit_test(unknown_is_written_as_a_dash_and_never_as_zero),
        cmocka_unit_test(outside_text_cannot_steer_the_terminal),
        cmocka_unit_test(a_map_finds_what_is_left_after_removals),
        cmocka_unit_test(interned_strings_are_shared_until_the_last_release),
        cmocka_unit_test(a_config_as_people_save_it_reads_as_the_clean_one),
        cmocka_unit_test(a_wrong_config_line_is_named_with_its_remedy),
        cmocka_unit_test(an_address_keeps_its_hash_and_semicolon),
        cmocka_unit_test(numbers_fold_into_ranges),
        cmocka_unit_test(signals_that_come_while_another_is_served_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
