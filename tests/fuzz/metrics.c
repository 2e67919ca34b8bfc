/* A log, read for its metrics in two looks with a gap at a form feed, and plotted; and as an array's script.
 */
#include "judge/metrics/metric_reader.h"
#include "script/task_values.h"
#include "show/draw/plot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct metrics *look(struct metrics *before, const char *text, int64_t from, int64_t to, bool is_last)
{
    struct metrics *metrics = metrics_copy(before);
    metrics_free(before);
    metrics_read(metrics,
                 &(struct log_part){0, text + from, (size_t)(to - from), from, from, to, 1000 + to, is_last});
    metrics_finish(metrics);
    return metrics;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xcalloc(size + 1, 1);
    memcpy(text, data, size);
    struct metrics *metrics = metrics_new(1000);
    metrics->is_detailed = size % 2;
    metrics->wants_parameters = true;
    metrics = look(metrics, text, 0, (int64_t)size / 2, false);
    const char *gap = memchr(text + size / 2, '\f', size - size / 2);
    metrics = look(metrics, text, gap ? gap - text : metrics->streams[0].offset, (int64_t)size, true);
    struct page page;
    page_init(&page, 1 + (int)(size % 100), 0, size % 3);
    plot_main_metrics(&page, metrics);
    for (size_t i = 0; i < metrics->shown; i++) {
        const struct plot_series series[] = {{"one", metrics->at + i}, {"other", metrics->at}};
        if (metrics->at[i].min > metrics->at[i].max || metrics->at[i].count < 1)
            __builtin_trap();
        plot_draw(&page, &(struct plot){series, 1 + i % 2, size % 5 == 0, size % 7 == 0}, 8);
    }
    page_free(&page);
    metrics_free(metrics);
    free(script_task_values(text, 5));
    free(text);
    return 0;
}
