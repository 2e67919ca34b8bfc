#include "script/sbatch_variables.h"
#include "show/draw/diff.h"
#include "source/archive/archive_files.h"
#include "source/archive/log_marks.h"
#include "source/logs/log_span.h"
#include "testing.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/quote.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUBMIT = 1798761601 };

static char home[] = "/tmp/sjtop-archive-XXXXXX";

/* A copy of the sample, since only the user's own files are believed. */
static int copy_sample(void **state)
{
    (void)state;
    char *command = xasprintf("cp -r '%s/tests/data/archive-1/sjtop' %s && chmod -R u+w %s",
                              getenv("SJTOP_SRCDIR"), mkdtemp(home), home);
    int status = system(command); /* NOLINT(cert-env33-c) */
    free(command);
    return status || setenv("XDG_STATE_HOME", home, 1);
}

static int remove_sample(void **state)
{
    (void)state;
    char *command = xasprintf("rm -r %s", home);
    int status = system(command); /* NOLINT(cert-env33-c) */
    free(command);
    return status;
}

static bool has(struct archive_key key)
{
    struct archive_files files = {0};
    struct archived found = {0};
    bool is_there = archive_files_read(&files, &key, &found);
    archived_clear(&found);
    archive_files_close(&files);
    return is_there;
}

TEST(version_1_opens_whole)
{
    struct archive_files files = {0};
    struct archived found = {0};
    assert_true(archive_files_read(&files, &(struct archive_key){"lab", 1500, SUBMIT, 0, false}, &found));
    assert_own_string(quote_command(&found.words), "sbatch a.sh 'x y' ''");
    assert_string_equal(found.variables.at[0], "SBATCH_QOS=long");
    assert_string_equal(archive_files_script(&files, found.script_name), "#!/bin/sh\necho \"$1\"\n");
    assert_own_string(xasprintf("%s|%s|%s|%s|%s|%s|%s|%s", found.script_path, found.directory, found.std_out,
                                found.dependency, found.retry_of, found.partition, found.tres, found.limit_s),
                      "/home/ana/a.sh|/home/ana|/home/ana/run %j.log|afterok:1499|1400|main|"
                      "cpu=2,mem=1G,node=1|300");
    archived_clear(&found);
    archive_files_close(&files);
}

TEST(a_number_used_again_or_elsewhere_is_another_job)
{
    assert_false(has((struct archive_key){"other", 1500, SUBMIT, 0, false}));
    assert_false(has((struct archive_key){"lab", 1500, SUBMIT + 60, 0, false}));
    assert_false(has((struct archive_key){"lab", 1500, SUBMIT - 60, 0, true}));
    assert_true(has((struct archive_key){"lab", 1500, SUBMIT + 60, 0, true}));
}

TEST(the_latest_note_on_that_run_counts)
{
    struct archive_files files = {0};
    struct job *run = job_new("1500");
    intern_set(&run->cluster, "lab");
    run->submit = SUBMIT;
    assert_own_string(archive_note_read(&files, run, "log-start"), "10");
    assert_null(archive_note_read(&files, run, "progress"));
    assert_true(archive_note_write(&files, run, "progress", "1 of 9"));
    assert_true(archive_note_write(&files, run, "progress", "2 of 9\n"));
    assert_own_string(archive_note_read(&files, run, "progress"), "2 of 9\n");
    run->submit++;
    assert_null(archive_note_read(&files, run, "progress"));
    job_free(run);
    archive_files_close(&files);
}

TEST(variables_become_the_options_that_were_not_typed)
{
    struct strings words = {0};
    struct strings variables = {0};
    struct strings all = {0};
    strings_add_all(&words, "sbatch", "-pa", "--mem-per-cpu=1G", "x.sh", NULL);
    strings_add_all(&variables, "SBATCH_PARTITION=b", "SBATCH_TIMELIMIT=7", "SBATCH_MEM_PER_NODE=2G",
                    "SBATCH_NO_REQUEUE=1", "SBATCH_OVERCOMMIT=0", "SBATCH_NODES=9", NULL);
    sbatch_words_with_variables(&words, &variables, &all);
    assert_own_string(quote_command(&all), "sbatch --time=7 --no-requeue -pa --mem-per-cpu=1G x.sh");
    strings_free(&words);
    strings_free(&variables);
    strings_free(&all);
}

/* Where job BASE's part of a log starts, if it was submitted and ran in the second when job 20 was seen to
 * have ended there. */
static int64_t start_in_log(uint32_t base)
{
    static char submit_line[] = "sbatch --open-mode=append a.sh";
    char *path = xasprintf("%s/shared.log", home);
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    struct stat about;
    assert_int_equal(write(fd, "done\n", 5), 5);
    assert_int_equal(fstat(fd, &about), 0);
    log_marks_add(path, 20);
    struct job job = {.key.base = base,
                      .raw_id = 21,
                      .state = STATE_COMPLETED,
                      .submit = clock_now(),
                      .start = about.st_mtime,
                      .end = about.st_mtime,
                      .detail = &(struct job_detail){.submit_line = submit_line, .work_dir = home}};
    int64_t from = log_span_of(&job, path, fd).from;
    close(fd);
    free(path);
    return from;
}

TEST(the_end_of_a_task_of_the_same_array_is_not_before_it_was_submitted)
{
    assert_int_equal(start_in_log(19), 0);
    assert_int_equal(start_in_log(21), 5);
}

TEST(a_diff_has_only_the_lines_that_changed)
{
    struct buf diff = {0};
    diff_write(&diff, "f", "a\nb\nc\nd\n", "b\nc\nx\nd\n");
    assert_own_string(buf_take(&diff), "--- f\n+++ f\n@@ -1,4 +1,4 @@\n-a\n b\n c\n+x\n d\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_whole),
        cmocka_unit_test(a_number_used_again_or_elsewhere_is_another_job),
        cmocka_unit_test(the_latest_note_on_that_run_counts),
        cmocka_unit_test(variables_become_the_options_that_were_not_typed),
        cmocka_unit_test(the_end_of_a_task_of_the_same_array_is_not_before_it_was_submitted),
        cmocka_unit_test(a_diff_has_only_the_lines_that_changed),
    };
    return cmocka_run_group_tests(tests, copy_sample, remove_sample);
}
