#include "probe/netfs.h"

#include "probe/files.h"
#include "util/alloc.h"
#include "util/str.h"
#include "util/units.h"
#include "util/vec.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#define LUSTRE "proc/fs/lustre/llite"

/* The COLUMNth word after TEXT's first, as a number. */
static int64_t column_of(const char *text, int column)
{
    for (int i = 0; text && i < column; i++) {
        text += strcspn(text, " \t\n");
        text += strspn(text, " \t");
    }
    return text ? strtoll(text, NULL, 10) : 0;
}

static void add(struct netfs *total, int64_t read, int64_t written)
{
    total->read = MAX_OF(total->read, 0) + read;
    total->written = MAX_OF(total->written, 0) + written;
}

/* Mounts of one export, or of directories in it, share their counters and their device number. LINE is
 * "SOURCE mounted on PLACE ...". MOUNTS is the text of mountinfo. The caller frees the name. */
static char *name_counters(const char *line, const char *mounts)
{
    char source[PATH_MAX] = "";
    char place[PATH_MAX] = "";
    sscanf(line, "%4095s mounted on %4095s", source, place);
    char *name = xstrdup(source);
    for (const char *mount = mounts; mount; mount = strchr(mount + 1, '\n')) {
        char number[32];
        int at = 0;
        if (sscanf(mount, "%*s %*s %31s %*s %n", number, &at) != 1 || !at)
            break;
        if (str_starts(mount + at, place) && mount[(size_t)at + strlen(place)] == ' ') {
            free(name);
            name = xstrdup(number); /* the last mount on a place is the one on top */
        }
    }
    return name;
}

static void read_nfs(struct netfs *total)
{
    enum { FROM_SERVER = 5, TO_SERVER };
    struct strings counted = {0};
    bool repeated = false;
    char *mounts = xstrdup(str_or(file_text("proc/self/mountinfo"), ""));
    for (char *text = file_text("proc/self/mountstats"); text;) {
        char *line = str_trim(strsep(&text, "\n"));
        if (str_starts(line, "device ") && strstr(line, " fstype nfs")) {
            char *name = name_counters(line + strlen("device "), mounts);
            repeated = false;
            VEC_EACH (known, &counted)
                repeated |= str_eq(*known, name);
            strings_add(&counted, name);
            free(name);
        } else if (str_starts(line, "bytes:") && !repeated) {
            add(total, column_of(line, FROM_SERVER), column_of(line, TO_SERVER));
        }
    }
    free(mounts);
    strings_free(&counted);
}

static void read_lustre(struct netfs *total)
{
    enum { SUM = 6 }; /* read_bytes COUNT samples [bytes] MIN MAX SUM */
    int fd = openat(files_root(), LUSTRE, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *mounts = fd < 0 ? NULL : fdopendir(fd);
    if (!mounts)
        return;
    for (const struct dirent *mount; (mount = readdir(mounts));) {
        const char *stats = mount->d_name[0] == '.' ? NULL : file_text(LUSTRE "/%s/stats", mount->d_name);
        if (stats)
            add(total, column_of(strstr(stats, "read_bytes "), SUM),
                column_of(strstr(stats, "write_bytes "), SUM));
    }
    closedir(mounts);
}

struct netfs netfs_read(void)
{
    struct netfs total = {UNKNOWN, UNKNOWN};
    read_nfs(&total);
    read_lustre(&total);
    return total;
}
