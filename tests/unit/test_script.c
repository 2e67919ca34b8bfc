/* A batch script as data: its submit line, its commands and their launchers. */
#include "script/directives.h"
#include "script/launcher.h"
#include "script/script_edit.h"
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

/* Each command as LINE:WORD|WORD>TARGET, with & if it runs in the background. */
TEST(commands_keep_their_lines_redirections_and_background)
{
    static const char *const cases[][2] = {
        {"echo \"run #1\"; a # b\n", "1:echo|run #1 1:a"},
        {"a 2> log 2 <in &>>all 2>&1 x\n", "1:a|2|x>log>in>all>1"},
        {"a \\\r\n b\\\r\nc\r\nd 'x\ny'\ne", "1:a|bc 4:d|x\ny 6:e"},
        {"a $(b \")\" | c) `d e` <(f)", "1:a|$(b \")\" | c)|`d e`|<(f)"},
        {"cat <<-E >f\n a &\n E\nb", "1:cat>f 4:b"},
        {"a; b | c &&\n d & e", "1:a 1:b& 1:c& 2:d& 2:e"},
        {"a\n(b; c) &\n{ d; } &\ne", "1:a 2:b& 2:c& 3:{|d& 3:}& 4:e"},
        {"for i in 1; do a; b & done\nwait", "1:for|i|in|1 1:do|a 1:b& 1:done 2:wait"},
        {"a; while b; do c; done &", "1:a 1:while|b& 1:do|c& 1:done&"},
        {"(case $x in a) b;; esac) &", "1:case|$x|in|a& 1:b& 1:esac&"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_commands commands = {0};
        struct buf text = {0};
        shell_read(&commands, cases[i][0], 1);
        VEC_EACH (command, &commands) {
            buf_printf(&text, " %d", command->line);
            VEC_EACH (word, &command->words)
                buf_printf(&text, "%c%s", word == command->words.at ? ':' : '|', *word);
            VEC_EACH (target, &command->redirected)
                buf_printf(&text, ">%s", *target);
            buf_puts(&text, command->in_background ? "&" : "");
        }
        assert_string_equal(buf_str(&text) + 1, cases[i][1]);
        buf_free(&text);
        shell_free(&commands);
    }
}

TEST(a_launchers_options_end_at_its_program)
{
    static const char *const cases[][2] = {
        {"time srun -ln4 --mem=1G -J x ./a -n 9", "-n=4 --mem=1G -J=x <./a>"},
        {"srun 2> log -c 8 --exact $HOME/a -c 9", "-c=8 --exact= <$HOME/a>"},
        {"mpirun -np4 --mca a b ./a -n 9 : -n 2 ./b", "-np=4 --mca=a -n=2 <./b>"},
        {"mpirun --novel ./a -n 9", "--novel=./a -n=9?"},
        {"srun $OPTIONS -n 9 ./a", "-n=9?"},
        {"head -n 9 in", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_commands commands = {0};
        struct buf text = {0};
        shell_read(&commands, cases[i][0], 1);
        struct launch launch = launch_of(commands.at);
        VEC_EACH (option, &launch)
            buf_printf(&text, " %s=%s%s", option->name, str_or(option->value, ""),
                       option->certain ? "" : "?");
        if (launch.program)
            buf_printf(&text, " <%s>", launch.program);
        assert_string_equal(buf_str(&text) + (text.len > 0), cases[i][1]);
        buf_free(&text);
        VEC_FREE(&launch);
        shell_free(&commands);
    }
}

TEST(an_edit_survives_quotes_escapes_and_line_ends)
{
    static const char *const cases[][2] = {
        {"#SBATCH \"--mem=3000M\"\n", "#SBATCH --mem=64M\n"},
        {"#SBATCH '--mem'=3\"000\"M -J 'a b' # c\n", "#SBATCH --mem=64M -J 'a b' # c\n"},
        {"#SBATCH \\-\\-mem\\=3000M\n", "#SBATCH --mem=64M\n"},
        {"#SBATCH \"--mem\" '3000M'\r\n", "#SBATCH \"--mem\" 64M\r\n"},
        {"#SBATCH \"--mem-per-cpu=1G\"\r\n", "#SBATCH --mem=64M\r\n"},
        {"#SBATCH --mem=3000M\\\r\n", "#SBATCH --mem=64M\r\n"},
        {"#!/bin/sh\r\n#SBATCH -H", "#!/bin/sh\r\n#SBATCH -H\r\n#SBATCH --mem=64M\r\n"},
    };
    const int64_t memory[SIZED_COUNT] = {[SIZED_MEM] = 64 * MIB};
    const int64_t cpus[SIZED_COUNT] = {[SIZED_CPUS_PER_TASK] = 2};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_own_string(script_apply(cases[i][0], 0, memory), cases[i][1]);
    assert_own_string(script_apply("#SBATCH \"-Hc8\"\n", 0, cpus), "#SBATCH -Hc2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submit_line_splits_into_options_script_and_arguments),
        cmocka_unit_test(commands_keep_their_lines_redirections_and_background),
        cmocka_unit_test(a_launchers_options_end_at_its_program),
        cmocka_unit_test(an_edit_survives_quotes_escapes_and_line_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
