#include "model/work.h"

#include "util/alloc.h"

const char *work_kind_name(enum work_kind kind)
{
    static const char *const names[] = {NULL, "retry", "chain", "pipeline", "workflow"};
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

bool work_place_equals(const struct work_place *a, const struct work_place *b)
{
#define SAME(member) (a->member == b->member)
    return SAME(id) && SAME(position) && SAME(count) && SAME(superseded_by) && SAME(kind) && SAME(leads) &&
           SAME(is_driver) && SAME(may_be_retried) && SAME(continues) && SAME(resumes) && SAME(is_partial) &&
           SAME(is_stuck) && SAME(done_pct) && SAME(links_needed) && SAME(ends_at) && SAME(rule_log);
#undef SAME
}

void work_place_set(struct work_place *place, const struct work_place *from)
{
    struct log_verdict *old = place->rule_log;
    *place = *from;
    log_verdict_share(place->rule_log);
    log_verdict_free(old);
}

char *work_folder_in(const char *path)
{
    const char *folder = path ? strstr(path, ".snakemake/tmp.") : NULL;
    folder = path && !folder ? strstr(path, ".snakemake/slurm_logs/") : folder;
    const char *end = folder ? memrchr(folder, '/', strcspn(folder, " ")) : NULL;
    return end ? xstrndup(folder, (size_t)(end - folder)) : NULL;
}
