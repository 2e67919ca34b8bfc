#include "analysis/storage_check.h"

#include "judge/findings/rules_storage.h"
#include "model/log_name.h"
#include "script/directives.h"
#include "source/storage/storage_watch.h"
#include "util/path_text.h"
#include "util/str.h"

#include <unistd.h>

static void list_directories(const struct source *source, const char *script, struct strings *paths)
{
    static const char *const logs[] = {"output", "error"};
    char *here = getcwd(NULL, 0);
    if (!here)
        return;
    struct directives directives;
    directives_read(&directives, script, site_version(source->site));
    char *work_dir = path_resolve(here, str_or(directives_value(&directives, "chdir"), "."));
    struct log_values values = {.task = UNKNOWN,
                                .restarts = UNKNOWN,
                                .name = directives_value(&directives, "job-name"),
                                .user = source->slurm->user};
    strings_add(paths, work_dir);
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        char *name = log_name_expand(str_or(directives_value(&directives, logs[i]), "log"), &values, NULL);
        char *log = path_resolve(work_dir, name);
        storage_add_directory_of(paths, log);
        free(log);
        free(name);
    }
    directives_free(&directives);
    free(work_dir);
    free(here);
}

void storage_check_script(const struct source *source, const char *script, struct findings *findings)
{
    struct strings paths = {0};
    if (!source->site->storage)
        return;
    list_directories(source, script, &paths);
    VEC_EACH (path, &paths)
        storage_watch_add(source->storage, *path);
    if (findings && storage_raise(findings, storage_worst(source->site->storage, &paths))) {
        struct finding raised = findings->at[findings->len - 1];
        raised.line = 1;
        memmove(findings->at + 1, findings->at, (findings->len - 1) * sizeof raised);
        findings->at[0] = raised;
    }
    strings_free(&paths);
}

void storage_check_all(const struct source *source, struct findings *findings)
{
    struct storage_rows rows = {0};
    storage_list(source->site->storage, &rows);
    VEC_EACH (row, &rows)
        storage_raise(findings, *row);
    VEC_FREE(&rows);
    findings_sort(findings);
}
