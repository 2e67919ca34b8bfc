#include "model/observed.h"

#include "util/str.h"
#include "util/units.h"

double fullest_node_pct(const struct fullest_node *fullest)
{
    return fullest->limit_bytes > 0 ? percent_of((double)fullest->used_bytes, (double)fullest->limit_bytes)
                                    : NAN;
}

void fullest_node_add(struct fullest_node *fullest, const char *name, int64_t used_bytes, int64_t limit_bytes)
{
    if (used_bytes <= 0 || limit_bytes <= 0 ||
        percent_of((double)used_bytes, (double)limit_bytes) <= fullest_node_pct(fullest))
        return;
    str_copy(fullest->name, sizeof fullest->name, str_or(name, ""));
    fullest->used_bytes = used_bytes;
    fullest->limit_bytes = limit_bytes;
}

bool fullest_node_stands_out(const struct fullest_node *fullest, double job_pct)
{
    enum { MIN_GAP_PCT = 5 };
    return fullest_node_pct(fullest) > job_pct + MIN_GAP_PCT;
}

struct observed *observed_new(void)
{
    struct observed *observed = xcalloc(1, sizeof *observed);
    observed->first_at = observed->last_at = UNKNOWN;
    observed->cpu_pct = observed->cpu_now_pct = observed->gpu_pct = NAN;
    observed->mem_bytes = observed->mem_peak_bytes = observed->mem_node_peak_bytes = UNKNOWN;
    observed->mem_node_resident_bytes = UNKNOWN;
    return observed;
}

struct observed *observed_copy(const struct observed *observed)
{
    if (!observed)
        return NULL;
    struct observed *copy = xmalloc(sizeof *copy);
    *copy = *observed;
    copy->findings = (struct findings){0};
    VEC_EACH (finding, &observed->findings)
        findings_add_copy(&copy->findings, finding);
    return copy;
}

bool observed_is_live(const struct observed *observed)
{
    return observed && !isnan(observed->cpu_now_pct);
}

void observed_free(struct observed *observed)
{
    if (observed)
        findings_free(&observed->findings);
    free(observed);
}
