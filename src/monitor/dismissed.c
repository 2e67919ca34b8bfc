#include "monitor/dismissed.h"

#include "util/buf.h"
#include "util/child.h"
#include "util/file_write.h"
#include "util/loop.h"
#include "util/map.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

enum { KEPT_S = 90 * DAY, MAX_OUTDATED = 1000, WRITE_TIMEOUT_MS = 10000 };

static const char file_name[] = "dismissed";

struct mark {
    char *key; /* the cluster and the job */
    int64_t time;
};

static struct {
    struct map by_key;
    VEC(struct mark *) marks;
    size_t outdated; /* lines of the file that are no longer needed */
} all;

/* Takes over KEY. */
static struct mark *note(char *key, int64_t time)
{
    struct mark *mark = map_get(&all.by_key, key);
    if (mark) {
        free(key);
        all.outdated++;
    } else {
        mark = xmalloc(sizeof *mark);
        *mark = (struct mark){key, time};
        VEC_PUSH(&all.marks, mark);
        map_put(&all.by_key, key, mark);
    }
    mark->time = MAX_OF(mark->time, time);
    return mark;
}

void dismissed_load(void)
{
    struct buf text = {0};
    struct strings lines = {0};
    char *path = path_in_state(file_name);
    if (path && buf_read_file(&text, path, 16 * MIB) == 0)
        strings_split(&lines, buf_str(&text), "\r\n");
    VEC_EACH (line, &lines) {
        const char *space = strrchr(*line, ' ');
        int64_t time = space ? parse_count(space + 1) : UNKNOWN;
        if (space && time > clock_now() - KEPT_S)
            note(xstrndup(*line, (size_t)(space - *line)), time);
        else
            all.outdated++;
    }
    strings_free(&lines);
    buf_free(&text);
    free(path);
}

bool dismissed_has(const struct job *job)
{
    struct label base = format_count(job->key.base);
    const char *const keys[] = {job->id, base.text, "*"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(keys) && all.marks.len && job_phase(job) == PHASE_ENDED; i++) {
        char *key = xasprintf("%s %s", str_or(job->cluster, "-"), keys[i]);
        const struct mark *mark = map_get(&all.by_key, key);
        found |= mark && job->end <= mark->time;
        free(key);
    }
    return found;
}

/* In a child. Appending loses nothing that another dashboard wrote, so the file is written anew only when it
 * has grown. */
static int save(void *added)
{
    bool anew = all.outdated > MAX_OUTDATED;
    if (anew) /* for what other dashboards have added since this one started */
        dismissed_load();
    struct buf text = {0};
    VEC_EACH (mark, &all.marks)
        if (anew || *mark == added)
            buf_printf(&text, "%s %" PRId64 "\n", (*mark)->key, (*mark)->time);
    char *path = path_in_state(file_name);
    bool written = path && (anew ? file_replace : file_append)(path, &text) == 0;
    free(path);
    buf_free(&text);
    return !written;
}

void dismissed_add(const char *cluster, const char *key, int64_t time)
{
    struct mark *mark = note(xasprintf("%s %s", str_or(cluster, "-"), key), time);
    child_start(&(struct child_spec){.run = save, .context = mark, .deadline_ms = WRITE_TIMEOUT_MS});
    all.outdated = all.outdated > MAX_OUTDATED ? 0 : all.outdated;
}

void dismissed_free(void)
{
    VEC_EACH (mark, &all.marks) {
        free((*mark)->key);
        free(*mark);
    }
    VEC_FREE(&all.marks);
    map_free(&all.by_key);
}
