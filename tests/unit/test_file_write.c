#include "testing.h"
#include "util/file_write.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    struct buf text = {0};
    assert_int_equal(buf_read_file(&text, path, 100), 0);
    assert_own_string(buf_take(&text), expected);
}

TEST(state_files_survive_a_failed_write_and_links_are_not_followed)
{
    char directory[] = "/tmp/sjtop-test-XXXXXX";
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    const struct buf one = {(char[]){"one\n"}, 4, 0};
    const struct buf two = {(char[]){"two\n"}, 4, 0};
    assert_int_equal(file_append("new/kept", &one), 0);
    assert_int_equal(file_append("new/kept", &two), 0);
    assert_int_equal(symlink("kept", "new/link"), 0);
    assert_int_equal(file_append("new/link", &one), ELOOP);
    assert_int_equal(file_replace("new/link", &two), 0);
    assert_holds("new/link", "two\n");

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max});
    int error = file_replace("new/kept", &one);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(error, EFBIG);
    assert_holds("new/kept", "one\ntwo\n");

    struct stat about;
    assert_int_equal(stat("new/kept", &about), 0);
    assert_int_equal(about.st_mode & 0777, 0600);
    assert_int_equal(unlink("new/kept") | unlink("new/link"), 0);
    assert_int_equal(rmdir("new"), 0); /* so no draft was left */
    assert_int_equal(chdir("/") | rmdir(directory), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_files_survive_a_failed_write_and_links_are_not_followed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
