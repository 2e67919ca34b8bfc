/* A batch script as data: its submit line, its commands and their launchers. */
#include "script/directives.h"
#include "testing.h"
#include "util/buf.h"
#include "util/str.h"

TEST(a_submit_line_splits_into_options_script_and_arguments)
{
    static const char *const cases[][2] = {
        {"sbatch -Hc4 --mem 2G run.sh -o x", "hold= cpus-per-task=4 mem=2G <run.sh> -o x"},
        {"sbatch --out=a.log -p big run.sh in", "output=a.log partition=big <run.sh> in"},
        {"sbatch -J fit run.sh", "job-name=fit <run.sh>"},
        {"sbatch -J my fit run.sh", "job-name=my <fit> run.sh ?"},
        {"sbatch --site-flag run.sh", "<run.sh> ?"},
        {"sbatch -n2 --wrap srun ./a", "ntasks=2 wrap=srun {srun ./a}"},
        {"sbatch --wrap=./a -n 2", "wrap=./a {./a -n 2} ?"},
        {"sbatch --wrap", "?"},
        {"sbatch", ""},
        {NULL, "?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct submit_line line;
        struct buf text = {0};
        submit_line_read(&line, cases[i][0]);
        VEC_EACH (given, &line.options)
            if (!given->fault)
                buf_printf(&text, " %s=%s", given->option->name, str_or(given->value, ""));
        if (line.script)
            buf_printf(&text, " <%s>", line.script);
        VEC_EACH (argument, &line.arguments)
            buf_printf(&text, " %s", *argument);
        if (line.wrapped)
            buf_printf(&text, " {%s}", line.wrapped);
        buf_puts(&text, line.certain ? "" : " ?");
        assert_string_equal(buf_str(&text) + (text.len > 0), cases[i][1]);
        buf_free(&text);
        submit_line_free(&line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submit_line_splits_into_options_script_and_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
