#include "cli/from.h"

#include "cli/live_print.h"
#include "util/i18n.h"
#include "util/units.h"
#include "wire/snapshot.h"

#include <errno.h>
#include <sys/stat.h>

#define MAX_SNAPSHOT (256 * MIB)

bool from_is_snapshot(const char *path)
{
    struct stat status;
    char start[64] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool found = fread(start, 1, sizeof start - 1, file) && snapshot_after_heading(start);
    fclose(file);
    return found;
}

static int browse(const struct snapshot *snapshot, struct app_setup *setup)
{
    struct source *source = source_new(setup->config, NULL, NULL);
    source->snapshot = &snapshot->live;
    VEC_PUSH(&setup->monitors, monitor_new(source, NULL));
    struct app *app = app_new(setup);
    app_open_job(app, snapshot->job, &view_live);
    int status = app_run(app);
    monitors_free(&setup->monitors);
    source_free(source);
    return status;
}

int from_snapshot(struct invocation *call, const char *path, struct app_setup *setup)
{
    struct buf file = {0};
    struct snapshot snapshot = {0};
    int error = buf_read_file(&file, path, (size_t)MAX_SNAPSHOT);
    const char *trouble = error == EFBIG ? _("A snapshot may be 256 MiB at most.")
                          : error        ? strerror(error)
                                         : snapshot_read(&snapshot, &file);
    buf_free(&file);
    int status = EXIT_DONE;
    if (trouble)
        status = cli_fail("%s: %s", path, trouble);
    else if (setup)
        status = browse(&snapshot, setup);
    else
        live_print(call, &snapshot.live);
    snapshot_free(&snapshot);
    return status;
}
