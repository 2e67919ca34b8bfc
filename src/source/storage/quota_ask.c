#include "source/storage/quota_ask.h"

#include "source/storage/quota_text.h"
#include "util/buf.h"
#include "util/loop.h"
#include "util/paths.h"
#include "util/quote.h"
#include "util/str.h"
#include "util/units.h"
#include "util/words.h"

#include <fcntl.h>
#include <mntent.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MAX_OUTPUT MIB

struct place {
    struct quota_asker *asker;
    const char *path; /* without links */
    char *mount, *device, *type;
    struct quota user, group; /* those that a new file there counts against, without figures */
    struct quotas *quotas;
};

/* What ARGV prints, which the asker keeps. Frees ARGV. These programs exit with 1 for a quota that is full.
 */
static const char *output_of(struct quota_asker *asker, struct strings argv)
{
    char *command = quote_command(&argv);
    size_t index = 0;
    while (index < asker->commands.len && !str_eq(asker->commands.at[index], command))
        index++;
    int ends[2];
    if (index == asker->commands.len && argv.at && pipe2(ends, O_CLOEXEC) == 0) {
        struct buf text = {0};
        posix_spawn_file_actions_t actions;
        pid_t pid;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        bool started = posix_spawnp(&pid, argv.at[0], &actions, NULL, argv.at, environ) == 0;
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        char bytes[4096];
        for (ssize_t got; text.len < MAX_OUTPUT && (got = read(ends[0], bytes, sizeof bytes)) > 0;)
            buf_add(&text, bytes, (size_t)got);
        close(ends[0]);
        if (started)
            waitpid(pid, NULL, 0);
        strings_add(&asker->commands, command);
        strings_add(&asker->outputs, buf_str(&text));
        buf_free(&text);
    }
    free(command);
    strings_free(&argv);
    return index < asker->outputs.len ? asker->outputs.at[index] : "";
}

/* The same for a list of words that ends in NULL. */
static const char *run(const struct place *place, const char *const *words)
{
    struct strings argv = {0};
    while (*words)
        strings_add(&argv, *words++);
    return output_of(place->asker, argv);
}
#define RUN(place, ...) run(place, (const char *const[]){__VA_ARGS__, NULL})
#define OWNER(kind) format_count((int64_t)(kind).owner).text

static void ask_lustre(const struct place *place)
{
    /* " 110255 P /projects/ocean", with 0 outside a project */
    uint64_t project = strtoull(RUN(place, "lfs", "project", "-d", place->path), NULL, 10);
    const struct quota kinds[] = {place->user, place->group, {.scope = QUOTA_PROJECT, .owner = project}};
    static const char *const options[] = {"-u", "-g", "-p"};
    for (size_t i = 0; i < COUNT_OF(kinds) - !project; i++)
        quota_read_columns(RUN(place, "lfs", "quota", options[i], OWNER(kinds[i]), place->mount), kinds[i],
                           clock_now(), place->quotas);
}

static void ask_nfs(const struct place *place)
{
    const struct quota kinds[] = {place->user, place->group};
    static const char *const options[] = {"--user", "--group"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        quota_read_columns(RUN(place, "quota", "--verbose", "--raw-grace", "--filesystem", place->mount,
                               options[i], OWNER(kinds[i])),
                           kinds[i], clock_now(), place->quotas);
}

static char *gpfs_program(const char *name)
{
    char *path = path_find_program(name);
    return path ? path : xasprintf("/usr/lpp/mmfs/bin/%s", name);
}

static void ask_gpfs(const struct place *place)
{
    static const char label[] = "fileset name:";
    char *attributes = gpfs_program("mmlsattr");
    char *program = gpfs_program("mmlsquota");
    const char *device = str_base_name(place->device);
    const char *line = strstr(RUN(place, attributes, "-L", place->path), label);
    char *name = line ? xstrndup(line + strlen(label), strcspn(line + strlen(label), "\n")) : NULL;
    const char *fileset = name ? str_trim(name) : NULL;
    quota_read_gpfs(RUN(place, program, "-Y", "-u", OWNER(place->user), device), fileset, place->quotas);
    quota_read_gpfs(RUN(place, program, "-Y", "-g", OWNER(place->group), device), fileset, place->quotas);
    if (fileset)
        quota_read_gpfs(RUN(place, program, "-Y", "-j", fileset, device), fileset, place->quotas);
    free(name);
    free(program);
    free(attributes);
}

static int64_t attribute(const char *path, const char *name)
{
    char text[32] = "";
    return getxattr(path, name, text, sizeof text - 1) > 0 ? parse_count(text) : UNKNOWN;
}

/* The quota of any directory above holds too. */
static void ask_ceph(const struct place *place)
{
    char *path = xstrdup(place->path);
    for (char *end = path + strlen(path); end && (size_t)(end - path) >= strlen(place->mount);
         end = strrchr(path, '/')) {
        struct stat status;
        *end = '\0';
        struct quota quota = {.scope = QUOTA_PROJECT,
                              .owner = stat(path, &status) == 0 ? status.st_ino : 0,
                              .bytes.hard = attribute(path, "ceph.quota.max_bytes"),
                              .files.hard = attribute(path, "ceph.quota.max_files")};
        if (quota.bytes.hard <= 0 && quota.files.hard <= 0)
            continue;
        quota.bytes.used = attribute(path, "ceph.dir.rbytes");
        quota.files.used = attribute(path, "ceph.dir.rentries");
        quotas_add(place->quotas, quota);
    }
    free(path);
}

static struct quota_amount kernel_amount(uint64_t used, uint64_t soft, uint64_t hard, uint64_t grace_end)
{
    return (struct quota_amount){(int64_t)used, (int64_t)soft, (int64_t)hard,
                                 grace_end && (int64_t)grace_end <= clock_now()};
}

static void ask_kernel(const struct place *place)
{
    struct quota kinds[] = {place->user, place->group};
    static const unsigned types[] = {USRQUOTA, GRPQUOTA};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct dqblk is = {0};
        if (quotactl((int)QCMD((unsigned)Q_GETQUOTA, types[i]), place->device, (int)kinds[i].owner,
                     (char *)&is))
            continue;
        kinds[i].bytes =
            kernel_amount(is.dqb_curspace, is.dqb_bsoftlimit * KIB, is.dqb_bhardlimit * KIB, is.dqb_btime);
        kinds[i].files = kernel_amount(is.dqb_curinodes, is.dqb_isoftlimit, is.dqb_ihardlimit, is.dqb_itime);
        quotas_add(place->quotas, kinds[i]);
    }
}

/* What only root may use is left out. A read-only filesystem is always full, and some count nothing. */
static struct quota size_of(const char *path)
{
    struct quota quota = {.scope = QUOTA_FILESYSTEM, .bytes.used = UNKNOWN, .files.used = UNKNOWN};
    struct statvfs is;
    if (statvfs(path, &is) != 0 || (is.f_flag & ST_RDONLY))
        return quota;
    if (is.f_blocks && is.f_bfree <= is.f_blocks)
        quota.bytes = kernel_amount((is.f_blocks - is.f_bfree) * is.f_frsize, 0,
                                    (is.f_blocks - is.f_bfree + is.f_bavail) * is.f_frsize, 0);
    if (is.f_files && is.f_ffree <= is.f_files)
        quota.files = kernel_amount(is.f_files - is.f_ffree, 0, is.f_files, 0);
    return quota;
}

/* Users may not ask the kernel for a project's quota, but in its directory that stands for the filesystem's
 * size. The true size can itself change a little between two calls. */
static void ask_sizes(const struct place *place)
{
    struct quota whole = size_of(place->mount);
    struct quota here = size_of(place->path);
    bool has_project = false;
    VEC_EACH (quota, place->quotas)
        has_project |= quota->scope == QUOTA_PROJECT;
    if (here.bytes.hard >= whole.bytes.hard - whole.bytes.hard / 100)
        here.bytes = (struct quota_amount){.used = UNKNOWN};
    if (here.files.hard >= whole.files.hard - whole.files.hard / 100)
        here.files = (struct quota_amount){.used = UNKNOWN};
    here.scope = QUOTA_PROJECT;
    here.owner = (uint64_t)here.bytes.used ^ (uint64_t)here.bytes.hard << 1 ^ (uint64_t)here.files.used << 32;
    if (!has_project)
        quotas_add(place->quotas, here);
    quotas_add(place->quotas, whole);
}

/* The longest mount above the path, and the last of equals, which hides the others. */
static void find_mount(struct place *place, struct strings *found)
{
    FILE *table = setmntent(place->asker->mount_table, "r");
    strings_add_all(found, "/", "", "", NULL);
    for (const struct mntent *entry; table && (entry = getmntent(table));) {
        size_t len = strlen(entry->mnt_dir);
        if (len >= strlen(found->at[0]) && str_starts(place->path, entry->mnt_dir) &&
            (len == 1 || strchr("/", place->path[len]))) {
            strings_free(found);
            strings_add_all(found, entry->mnt_dir, entry->mnt_fsname, entry->mnt_type, NULL);
        }
    }
    if (table)
        endmntent(table);
    place->mount = found->at[0];
    place->device = found->at[1];
    place->type = found->at[2];
}

static void ask_site(struct quota_asker *asker, struct storage_directory *directory)
{
    struct strings argv = {0};
    char *error = words_split(asker->site_command, "[storage] command", &argv);
    strings_add(&argv, directory->path);
    if (error)
        strings_free(&argv);
    else
        quota_read_site(output_of(asker, argv), &directory->quotas);
    free(error);
}

static void ask_filesystem(struct place *place)
{
    static const struct {
        const char *types;
        void (*ask)(const struct place *place);
    } filesystems[] = {
        {"lustre", ask_lustre},
        {"gpfs", ask_gpfs},
        {"ceph fuse.ceph-fuse", ask_ceph},
        {"nfs nfs4", ask_nfs},
        {"ext3 ext4 xfs", ask_kernel},
    };
    struct strings mount = {0};
    find_mount(place, &mount);
    for (size_t i = 0; i < COUNT_OF(filesystems); i++)
        if (str_listed(filesystems[i].types, place->type))
            filesystems[i].ask(place);
    ask_sizes(place);
    strings_free(&mount);
}

void quota_ask(struct quota_asker *asker, struct storage_directory *directory)
{
    struct stat status;
    char *path = realpath(directory->path, NULL);
    directory->state = FACT_ABSENT;
    if (path && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        directory->state = FACT_PRESENT;
        directory->device = status.st_dev;
        if (!str_empty(asker->site_command))
            ask_site(asker, directory);
        if (!directory->quotas.len)
            ask_filesystem(&(struct place){
                .asker = asker,
                .path = path,
                .user = {.scope = QUOTA_USER, .owner = getuid()},
                .group = {.scope = QUOTA_GROUP, .owner = status.st_mode & S_ISGID ? status.st_gid : getgid()},
                .quotas = &directory->quotas});
    }
    free(path);
}

void quota_asker_clear(struct quota_asker *asker)
{
    strings_free(&asker->commands);
    strings_free(&asker->outputs);
}
