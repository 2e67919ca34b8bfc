#include "model/observed.h"

#include "util/units.h"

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
