#include "model/task_list.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <inttypes.h>

struct run {
    uint64_t first, last, stride;
};

struct runs {
    VEC_OF(struct run);
};

static bool add_runs(struct runs *runs, const char *id)
{
    const char *at = strchr(id, '_');
    if (!at || str_ends(id, "+") || (at[1] == '[' && (!str_ends(id, "]") || strchr(at, '.'))))
        return false;
    for (at += at[1] == '['; *at == '_' || *at == '[' || *at == ',';) {
        char *end;
        struct run run = {.first = strtoull(at + 1, &end, 10)};
        run.last = *end == '-' ? strtoull(end + 1, &end, 10) : run.first;
        run.stride = *end == ':' ? strtoull(end + 1, &end, 10) : 1;
        VEC_PUSH(runs, run);
        at = end;
    }
    return true;
}

static int by_first(const void *a, const void *b)
{
    const struct run *one = a;
    const struct run *other = b;
    return one->first != other->first ? COMPARE(one->first, other->first) : COMPARE(other->last, one->last);
}

char *task_list_of(const struct strings *ids)
{
    struct runs runs = {0};
    struct buf text = {0};
    bool whole = true;
    VEC_EACH (id, ids)
        whole &= add_runs(&runs, *id);
    VEC_SORT(&runs, by_first);
    for (size_t i = 0; whole && i < runs.len; i++) {
        struct run run = runs.at[i];
        while (run.stride == 1 && i + 1 < runs.len && runs.at[i + 1].stride == 1 &&
               runs.at[i + 1].first <= run.last + 1) {
            i++;
            run.last = MAX_OF(run.last, runs.at[i].last);
        }
        buf_printf(&text, "%s%" PRIu64, text.len ? "," : "", run.first);
        if (run.last > run.first)
            buf_printf(&text, "-%" PRIu64, run.last);
        if (run.stride > 1)
            buf_printf(&text, ":%" PRIu64, run.stride);
    }
    VEC_FREE(&runs);
    return text.data;
}
