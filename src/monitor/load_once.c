/* Fills the table once, for a command that prints it and exits. */
#include "monitor/state.h"
#include "source/budget.h"
#include "source/slurm/site.h"

static bool has_answered(const struct feed *feed)
{
    return !feed->query && (feed->answered_at || feed->error);
}

void monitor_load_once(struct monitor *monitor, bool with_usage)
{
    monitor->loads_once = true;
    feed_stop(&monitor->usage);
    while (!has_answered(&monitor->queue))
        loop_step();
    if (monitor->queue.error)
        return;
    feed_stop(&monitor->queue);
    while (monitor->catch_up_since && !monitor->accounting.error)
        loop_step();
    int left = BUDGET_BURST - monitor->queue.cost;
    for (enum site_part part = 0; part < SITE_PART_COUNT; part++)
        left -= SITE_FOR_FINDINGS & SITE_BIT(part) ? site_cost(monitor->source->slurm, part) : 0;
    if (with_usage)
        sampler_run_once(monitor, left);
    for (size_t i = 0; with_usage && i < monitor->entries.len; i++)
        while (entry_is_loading(monitor->entries.at[i]) &&
               (monitor->files_timer.due_ms || monitor->loading.len || !site_watch_is_done(&monitor->site)))
            loop_step();
}
