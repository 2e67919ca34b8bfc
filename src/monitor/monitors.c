#include "monitor/monitor.h"

#include "util/str.h"

void monitors_free(struct monitors *monitors)
{
    VEC_EACH (monitor, monitors)
        monitor_free(*monitor);
    VEC_FREE(monitors);
}

void monitors_note_key(const struct monitors *monitors)
{
    VEC_EACH (monitor, monitors)
        monitor_note_key(*monitor);
}

uint64_t monitors_revision(const struct monitors *monitors)
{
    uint64_t sum = 0;
    VEC_EACH (monitor, monitors)
        sum += monitor_revision(*monitor);
    return sum;
}

struct totals monitors_totals(const struct monitors *monitors)
{
    struct totals sum = {0};
    VEC_EACH (monitor, monitors) {
        const struct totals *totals = monitor_totals(*monitor);
#define X(count) sum.count += totals->count
        X(running), X(waiting), X(ended), X(troubled), X(failed), X(checkable), X(checked);
#undef X
    }
    return sum;
}

const struct entry *monitors_worst(const struct monitors *monitors)
{
    const struct entry *worst = NULL;
    VEC_EACH (monitor, monitors)
        VEC_EACH (entry, monitor_entries(*monitor))
            if ((*entry)->severity >= (worst ? worst->severity : SEVERITY_WARNING) && !(*entry)->dismissed &&
                (*entry)->note && entry_is_listed(*entry))
                worst = *entry;
    return worst;
}

struct monitor *monitors_of_job(const struct monitors *monitors, const struct job *job)
{
    for (size_t i = 1; i < monitors->len; i++)
        if (str_eq(monitor_slurm(monitors->at[i])->name, job->cluster))
            return monitors->at[i];
    return monitors->at[0];
}
