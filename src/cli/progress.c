#include "cli/progress.h"

#include "util/i18n.h"
#include "util/units.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_MS = 500, EVERY_MS = 200, WIDTH = 70 };

void progress_start(struct progress *progress, const char *doing, const size_t *jobs)
{
    *progress = (struct progress){
        .doing = isatty(STDERR_FILENO) ? doing : NULL, .jobs = jobs, .started_ms = clock_ms()};
    progress_tick(progress);
}

void progress_tick(void *context)
{
    struct progress *progress = context;
    if (!progress->doing)
        return;
    timer_start(&progress->timer, EVERY_MS, progress_tick, progress);
    int64_t now = clock_ms();
    if (now - progress->started_ms < FIRST_MS || now - progress->shown_ms < EVERY_MS)
        return;
    progress->shown_ms = now;
    fprintf(stderr, "\r%s %s", progress->doing, format_span((now - progress->started_ms) / 1000).text);
    if (*progress->jobs)
        fprintf(stderr, ngettext(", %zu job", ", %zu jobs", *progress->jobs), *progress->jobs);
    fputs("   ", stderr);
}

void progress_end(struct progress *progress)
{
    timer_stop(&progress->timer);
    if (progress->shown_ms)
        fprintf(stderr, "\r%*s\r", WIDTH, "");
}
