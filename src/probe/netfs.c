#include "probe/netfs.h"

#include "probe/files.h"
#include "util/str.h"
#include "util/units.h"
#include "util/vec.h"

#include <dirent.h>
#include <fcntl.h>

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

static void read_nfs(struct netfs *total)
{
    enum { FROM_SERVER = 5, TO_SERVER };
    struct strings exports = {0};
    bool repeated = false;
    for (char *text = file_text("proc/self/mountstats"); text;) {
        char *line = str_trim(strsep(&text, "\n"));
        if (str_starts(line, "device ") && strstr(line, " fstype nfs")) {
            /* Bind mounts of one export share their counters. */
            line += strlen("device ");
            const char *device = strsep(&line, " ");
            repeated = false;
            VEC_EACH (known, &exports)
                repeated |= str_eq(*known, device);
            strings_add(&exports, device);
        } else if (str_starts(line, "bytes:") && !repeated) {
            add(total, column_of(line, FROM_SERVER), column_of(line, TO_SERVER));
        }
    }
    strings_free(&exports);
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
