/* The quotas of filesystems that cannot be had here, from what their programs are published to print. */
#include "testing.h"

#include "source/storage/quota_ask.h"
#include "source/storage/quota_text.h"
#include "util/str.h"
#include "util/units.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define LFS_TITLES "     Filesystem  kbytes   quota   limit   grace   files   quota   limit   grace\n"
#define GPFS_TITLES \
    "mmlsquota:user:HEADER:version:reserved:reserved:filesystemName:quotaType:id:name:blockUsage:" \
    "blockQuota:" \
    "blockLimit:blockInDoubt:blockGrace:filesUsage:filesQuota:filesLimit:filesInDoubt:filesGrace:remarks:" \
    "fid:" \
    "filesetname:\n"

static void assert_amount(struct quota_amount amount, int64_t used, int64_t limit)
{
    assert_int_equal(amount.used, used);
    assert_int_equal(quota_limit(&amount), limit);
}

TEST(columns_survive_wrapping_and_marks)
{
    static const struct {
        const char *row;
        int level; /* -1: there is no quota */
    } cases[] = {
        {"/work 3000 3072 4096 - 48 0 100 -\n", QUOTA_HAS_ROOM},
        {"/a/long/mount/point\n                [3000] 3072 4096 - [48] 0 100 -\nSome errors happened\n",
         QUOTA_HAS_ROOM},
        {"/work 3500* 3072 4096 6d23h59m 48 0 100 -\n", QUOTA_IN_GRACE},
        {"/work 3500* 3072 4096 none 48 0 100 -\n", QUOTA_FULL},
        {"/work 3500* 3072 4096 expired 48 0 100 -\n", QUOTA_FULL},
        {"/work 3165308* 3072 4096 - 48 0 100 -\n", QUOTA_FULL},
        {"/work 3000 3072 4096 - 100* 0 100 -\n", QUOTA_FULL},
        {"nas:/home 3500* 3072 4096 2000 48 0 100 0\n", QUOTA_IN_GRACE},
        {"nas:/home 3500* 3072 4096 900 48 0 100 0\n", QUOTA_FULL},
        {"/work 3000 0 0 - 48 0 0 -\nuid 7 is using default block quota setting\n", -1},
        {"/work 99999999999999999 1 1 - 1 1 1 -\n", -1},
        {"/work 3000 3072\n", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct quotas quotas = {0};
        char *text = xasprintf("Disk quotas for usr 7 (uid 7):\n" LFS_TITLES "%s", cases[i].row);
        quota_read_columns(text, (struct quota){0}, 1000, &quotas);
        assert_int_equal(quotas.len ? (int)quota_level(quotas.at) : -1, cases[i].level);
        assert_int_equal(quotas.len ? quota_limit(&quotas.at->bytes) : 3 * MIB, 3 * MIB);
        VEC_FREE(&quotas);
        free(text);
    }
}

/* Stands in for CephFS, with a quota on the directory above the one that is asked about. */
ssize_t getxattr(const char *path, const char *name, void *value, size_t size)
{
    const char *text = str_eq(name, "ceph.quota.max_bytes") ? "1000"
                       : str_eq(name, "ceph.dir.rbytes")    ? "1200"
                       : str_eq(name, "ceph.dir.rentries")  ? "7"
                                                            : "0";
    return str_ends(path, "/lab") ? snprintf(value, size, "%s", text) : -1;
}

/* Frees TEXT. */
static void write_file(const char *name, char *text)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(text, file);
    free(text);
    fclose(file);
    chmod(name, 0700);
}

/* The quotas of lab/ada on a filesystem of that TYPE, whose two programs are those lines of sh. */
static struct quotas quotas_on(const char *type, const char *const programs[2][2])
{
    char root[] = "/tmp/sjtop-storage-XXXXXX";
    assert_true(mkdtemp(root) && chdir(root) == 0 && mkdir("lab", 0700) == 0 && mkdir("lab/ada", 0700) == 0);
    write_file("mounts", xasprintf("/dev/sda / ext4 rw 0 0\n/dev/fs0 %s %s rw 0 0\n", root, type));
    for (size_t i = 0; i < 2; i++)
        write_file(programs[i][0], xasprintf("#!/bin/sh\n%s\n", programs[i][1]));
    setenv("PATH", root, 1);
    struct quota_asker asker = {.mount_table = "mounts"};
    struct storage_directory directory = {.path = (char[]){"lab/ada"}};
    quota_ask(&asker, &directory);
    quota_asker_clear(&asker);
    const char *const made[] = {programs[0][0], programs[1][0], "mounts", "lab/ada", "lab", root};
    for (size_t i = 0; i < COUNT_OF(made); i++)
        assert_int_equal(remove(made[i]), 0);
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(directory.quotas.at[--directory.quotas.len].scope, QUOTA_FILESYSTEM);
    return directory.quotas;
}

TEST(lustre_is_asked_for_user_group_and_project)
{
    static const char *const programs[2][2] = {
        {"lfs", "case \"$1 $2 $3\" in project*) echo \"110255 P $3\";; *-u*) echo \"$4 8 0 16 - 1 0 0 -\";;\n"
                "*-g*) echo \"$4 8 0 0 - 1 0 0 -\";; *-p\\ 110255) echo \"$4 9 0 0 - 5 0 5 -\";; esac"},
        {"unused", ""}};
    struct quotas quotas = quotas_on("lustre", programs);
    assert_int_equal(quotas.len, 2);
    assert_amount(quotas.at[0].bytes, 8 * KIB, 16 * KIB);
    assert_int_equal(quotas.at[1].scope, QUOTA_PROJECT);
    assert_amount(quotas.at[1].files, 5, 5);
    VEC_FREE(&quotas);
}

TEST(gpfs_gives_only_the_quotas_of_the_directorys_fileset)
{
    static const char *const programs[2][2] = {
        {"mmlsattr", "echo 'storage pool name:    system'; echo 'fileset name:         scratch'"},
        {"mmlsquota",
         "echo '" GPFS_TITLES "'; case \"$*\" in *-u*' fs0')\n"
         "echo mmlsquota:user:0:1:::fs0:USR:7:ada:99:10:20:0:expired:1:0:0:0:none::1:home:\n"
         "echo mmlsquota:user:0:1:::fs0:USR:7:ada:5:10:20:0:none:12:10:15:0:6 days::2:scratch:;;\n"
         "'-Y -j scratch fs0')\n"
         "echo mmlsquota:fileset:0:1:::fs0:FILESET:2:scratch:35:30:40:0:expired:1:0:0:0:none::::;;esac"}};
    struct quotas quotas = quotas_on("gpfs", programs);
    assert_int_equal(quotas.len, 2);
    assert_amount(quotas.at[0].bytes, 5 * KIB, 10 * KIB);
    assert_int_equal(quota_level(&quotas.at[0]), QUOTA_IN_GRACE);
    assert_int_equal(quotas.at[1].scope, QUOTA_PROJECT);
    assert_int_equal(quota_level(&quotas.at[1]), QUOTA_FULL);
    VEC_FREE(&quotas);
}

TEST(cephfs_takes_the_quota_of_a_directory_above)
{
    static const char *const programs[2][2] = {{"one", ""}, {"two", ""}};
    struct quotas quotas = quotas_on("ceph", programs);
    assert_int_equal(quotas.len, 1);
    assert_amount(quotas.at[0].bytes, 1200, 1000);
    assert_amount(quotas.at[0].files, 7, UNKNOWN);
    VEC_FREE(&quotas);
}

TEST(a_sites_command_may_print_more)
{
    struct quotas quotas = {0};
    quota_read_site("Welcome to the lab's 2 clusters\r\n\r\nproject 1.5G 2G - -\r\nuser 1 0 1 0\nuser 1\n",
                    &quotas);
    assert_int_equal(quotas.len, 1);
    assert_amount(quotas.at[0].bytes, 1536 * MIB, 2 * GIB);
    assert_amount(quotas.at[0].files, UNKNOWN, UNKNOWN);
    VEC_FREE(&quotas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_survive_wrapping_and_marks),
        cmocka_unit_test(lustre_is_asked_for_user_group_and_project),
        cmocka_unit_test(gpfs_gives_only_the_quotas_of_the_directorys_fileset),
        cmocka_unit_test(cephfs_takes_the_quota_of_a_directory_above),
        cmocka_unit_test(a_sites_command_may_print_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
