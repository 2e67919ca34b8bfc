#include "judge/resubmit/dependencies.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <stdlib.h>

/* Appends what a condition's job should become, or nothing to drop it. REST follows its number: _4, +60. */
typedef void rewriter(void *context, const char *type, uint32_t id, const char *rest, struct buf *out);

static void rewrite_condition(char *condition, rewriter *each, void *context, struct buf *out)
{
    condition[strcspn(condition, "(")] = '\0'; /* squeue adds (failed) or (unfulfilled) */
    bool bare = *condition >= '0' && *condition <= '9';
    const char *type = bare ? "afterany" : strsep(&condition, ":");
    struct buf jobs = {0};
    if (!condition)
        buf_puts(out, type);
    while (condition) {
        char *rest;
        uint32_t id = (uint32_t)strtoul(strsep(&condition, ":"), &rest, 10);
        each(context, type, id, str_starts(rest, "_*") ? rest + 2 : rest, &jobs);
    }
    if (jobs.len)
        buf_printf(out, "%s%s", type, jobs.data);
    buf_free(&jobs);
}

static char *rewrite(const char *list, rewriter *each, void *context)
{
    struct strings conditions = {0};
    struct buf out = {0};
    strings_split(&conditions, str_or(list, ""), ",?");
    VEC_EACH (condition, &conditions) {
        struct buf one = {0};
        rewrite_condition(*condition, each, context, &one);
        if (one.len)
            buf_join(&out, strchr(list, '?') ? "?" : ",", one.data);
        buf_free(&one);
    }
    strings_free(&conditions);
    return buf_take(&out);
}

struct keeping {
    const struct jobs *known;
    struct strings *dropped;
};

static void keep_if_known(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    (void)type;
    const struct keeping *keeping = context;
    VEC_EACH (job, keeping->known) {
        if ((*job)->key.base == id || (*job)->raw_id == id) {
            buf_printf(out, ":%u%s", id, rest);
            return;
        }
    }
    strings_add(keeping->dropped, format_count(id).text);
}

char *dependencies_keep_known(const char *list, const struct jobs *known, struct strings *dropped)
{
    return rewrite(list, keep_if_known, &(struct keeping){known, dropped});
}

void dependencies_ids(const char *list, struct strings *ids)
{
    free(dependencies_keep_known(list, &(struct jobs){0}, ids));
}

struct pointing {
    uint32_t old;
    const char *fresh;
    bool found;
};

static void point(void *context, const char *type, uint32_t id, const char *rest, struct buf *out)
{
    struct pointing *pointing = context;
    bool moves = id == pointing->old && str_eq(type, "afterok");
    pointing->found |= moves;
    buf_printf(out, ":%s%s", moves ? pointing->fresh : format_count(id).text, rest);
}

char *dependencies_repoint(const char *list, uint32_t old, const char *fresh)
{
    struct pointing pointing = {old, fresh, false};
    char *text = rewrite(list, point, &pointing);
    if (pointing.found)
        return text;
    free(text);
    return NULL;
}
