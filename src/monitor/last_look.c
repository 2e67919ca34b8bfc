#include "monitor/last_look.h"

#include "monitor/state.h"
#include "util/buf.h"
#include "util/child.h"
#include "util/file_write.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

enum { WRITE_TIMEOUT_MS = 10000 };

/* NULL for a list that leaves some of the user's jobs out, as looking at that is no look at them. */
static char *path_of(const struct monitor *monitor)
{
    const struct slurm *slurm = monitor->source->slurm;
    const struct job_filter *scope = &monitor->scope;
    if (!monitor->keep_ended_s || !str_eq(scope->user, slurm->user) || scope->partition || scope->account ||
        scope->states)
        return NULL;
    char *name =
        xasprintf("looked%s%s", slurm->cluster ? "-" : "", str_base_name(str_or(slurm->cluster, "")));
    char *path = path_in_state(name);
    free(name);
    return path;
}

void last_look_load(struct monitor *monitor)
{
    struct buf text = {0};
    char *path = path_of(monitor);
    int64_t at =
        path && buf_read_file(&text, path, KIB) == 0 && text.len ? parse_count(str_trim(text.data)) : UNKNOWN;
    if (at > 0 && at <= clock_now()) {
        monitor->looked_at = MAX_OF(at, clock_now() - MAX_AWAY_S);
        monitor->catch_up_since = MIN_OF(monitor->catch_up_since, monitor->looked_at);
    }
    buf_free(&text);
    free(path);
}

static int write_file(void *context)
{
    const struct monitor *monitor = context;
    struct buf text = {0};
    char *path = path_of(monitor);
    buf_printf(&text, "%s\n", format_count(clock_now() - monitor_idle_ms(monitor) / 1000).text);
    int error = path ? file_replace(path, &text) : 0;
    buf_free(&text);
    free(path);
    return error != 0;
}

void last_look_save(const struct monitor *monitor)
{
    /* Until accounting has answered, what ended meanwhile has not been seen. */
    if (monitor->queue.answered_at &&
        (!monitor->catch_up_since || monitor->accounting.status == QUERY_NO_ACCOUNTING))
        child_start(&(struct child_spec){
            .run = write_file, .run_context = (void *)monitor, .deadline_ms = WRITE_TIMEOUT_MS});
}

struct news last_look_news(const struct monitors *monitors)
{
    struct news news = {0};
    VEC_EACH (monitor, monitors) {
        int64_t since = (*monitor)->looked_at;
        if (!since)
            continue;
        news.since = news.since ? MIN_OF(news.since, since) : since;
        news.done += monitor_totals(*monitor)->done_unseen;
        news.failed += monitor_totals(*monitor)->failed_unseen;
    }
    return news;
}
