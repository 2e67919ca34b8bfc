#include "ui/header.h"

#include "monitor/last_look.h"
#include "show/draw/widgets.h"
#include "source/slurm/usage.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <time.h>

/* The line is made of parts; those that matter least are left out until it fits. */
struct part {
    char *text;
    enum style style;
    int keep;
};

struct parts {
    VEC_OF(struct part);
};

enum { GAP = 2 };

PRINTF_LIKE(4, 5) static void add(struct parts *parts, int keep, enum style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    VEC_PUSH(parts, ((struct part){xvasprintf(format, args), style, keep}));
    va_end(args);
}

static void draw_parts(struct parts *parts, struct page *page, int width)
{
    for (;;) {
        int needed = 1 - GAP;
        size_t least = 0;
        for (size_t i = 0; i < parts->len; i++) {
            needed += text_width(parts->at[i].text) + GAP;
            least = parts->at[i].keep <= parts->at[least].keep ? i : least;
        }
        if (needed <= width || parts->len <= 1)
            break;
        free(parts->at[least].text);
        VEC_REMOVE(parts, least);
    }
    VEC_EACH (part, parts) {
        page_pad(page, page->column + (part == parts->at ? 1 : GAP));
        page_put(page, part->style, part->text);
        free(part->text);
    }
    VEC_FREE(parts);
}

static void add_news(struct parts *parts, const struct news *news)
{
    time_t times[] = {(time_t)news->since, (time_t)clock_now(), (time_t)(clock_now() - DAY)};
    struct tm days[COUNT_OF(times)];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        localtime_r(&times[i], &days[i]);
    struct buf text = {0};
    if (days[0].tm_yday == days[1].tm_yday)
        buf_printf(&text, _("since %02d:%02d:"), days[0].tm_hour, days[0].tm_min);
    else if (days[0].tm_yday == days[2].tm_yday)
        buf_printf(&text, _("since %02d:%02d yesterday:"), days[0].tm_hour, days[0].tm_min);
    else
        buf_printf(&text, _("in the last %s:"), format_span((clock_now() - news->since) / HOUR * HOUR).text);
    if (news->done)
        buf_printf(&text, ngettext(" %lld done", " %lld done", (unsigned long)news->done),
                   (long long)news->done);
    buf_puts(&text, news->done && news->failed ? "," : "");
    if (news->failed)
        buf_printf(&text, ngettext(" %lld failed", " %lld failed", (unsigned long)news->failed),
                   (long long)news->failed);
    add(parts, 9, news->failed ? STYLE_CRITICAL : STYLE_PLAIN, "%s", text.data);
    buf_free(&text);
}

static void add_totals(struct parts *parts, const struct totals *totals, const struct news *news,
                       const struct config *config)
{
    unsigned long troubled = (unsigned long)totals->troubled;
    unsigned long ended = (unsigned long)totals->ended;
    add(parts, 8, totals->running ? STYLE_GOOD : STYLE_PLAIN,
        ngettext("%lld running", "%lld running", (unsigned long)totals->running), (long long)totals->running);
    add(parts, 7, STYLE_PLAIN, ngettext("%lld waiting", "%lld waiting", (unsigned long)totals->waiting),
        (long long)totals->waiting);
    if (news->done || news->failed) {
        add_news(parts, news);
    } else if (config->jobs_finished > 0) {
        int64_t window = (int64_t)config->jobs_finished;
        add(parts, 3, STYLE_PLAIN, ngettext("%lu ended (%s)", "%lu ended (%s)", ended), ended,
            window == DAY ? "24h" : format_span(window).text);
    }
    unsigned long failed = (unsigned long)totals->failed;
    if ((int64_t)failed > news->failed)
        add(parts, 9, STYLE_CRITICAL, ngettext("%lu new failure", "%lu new failures", failed), failed);
    if (troubled)
        add(parts, 9, STYLE_WARNING, ngettext("%lu needs a look", "%lu need a look", troubled), troubled);
    if (!failed && !troubled && !news->failed && totals->checked >= totals->checkable &&
        totals->running + totals->waiting + totals->ended)
        add(parts, 6, STYLE_DIM, "%s", _("no warnings"));
    if (totals->checked < totals->checkable)
        add(parts, 5, STYLE_PLAIN, _("checked %lld of %lld"), (long long)totals->checked,
            (long long)totals->checkable);
}

void header_draw_totals(const struct app_setup *setup, const struct monitors *monitors, struct page *page)
{
    struct parts parts = {0};
    add(&parts, 2, STYLE_HEADING, "sjtop");
    if (setup->file) {
        add(&parts, 9, STYLE_BOLD, "%s", setup->file);
    } else {
        const struct job_filter *scope = monitor_scope(monitors->at[0]);
        struct buf clusters = {0};
        bool answered = false;
        VEC_EACH (monitor, monitors) {
            const struct entries *entries = monitor_entries(*monitor);
            const char *name =
                str_or(monitor_slurm(*monitor)->name, entries->len ? entries->at[0]->job->cluster : NULL);
            if (name)
                buf_join(&clusters, ",", name);
            answered |= monitor_queue_feed(*monitor)->answered_at != 0;
        }
        bool is_usual =
            str_eq(scope->user, monitor_slurm(monitors->at[0])->user) && monitors->len == setup->monitors.len;
        add(&parts, is_usual ? 4 : 10, STYLE_BOLD, "%s%s%s", str_or(scope->user, _("all users")),
            clusters.len ? "@" : "", buf_str(&clusters));
        buf_free(&clusters);
        if (scope->partition)
            add(&parts, 5, STYLE_BOLD, "-p %s", scope->partition);
        if (scope->account)
            add(&parts, 5, STYLE_BOLD, "-A %s", scope->account);
        if (scope->states)
            add(&parts, 5, STYLE_BOLD, "-t %s", scope->states);
        struct news news = last_look_news(monitors);
        struct totals totals = monitors_totals(monitors);
        if (answered)
            add_totals(&parts, &totals, &news, setup->config);
    }
    draw_parts(&parts, page, page->width);
    page_newline(page);
}

void header_draw_verdict(enum severity severity, const char *note, struct page *page)
{
    bool needs_user = severity >= SEVERITY_WARNING;
    char *text = xasprintf("%s %s", severity_mark(needs_user ? severity : SEVERITY_NONE), note);
    page_put(page, STYLE_PLAIN, " ");
    page_cell(page, needs_user ? severity_style(severity) : STYLE_DIM,
              MAX_OF(page->width - page->column - 1, 0), ALIGN_RIGHT, text);
    free(text);
}

bool header_draw_worst(const struct monitors *monitors, struct page *page)
{
    const struct entry *worst = monitors_worst(monitors);
    if (!worst)
        return false;
    char *name = text_cut(str_or(worst->job->name, worst->job->id), page->width / 8);
    char *text = xasprintf("%s: %s", name, worst->note);
    header_draw_verdict(worst->severity, text, page);
    free(text);
    free(name);
    return true;
}

void header_job_note(struct entry *entry, struct cell *note)
{
    *note = (struct cell){.has_state = true};
    job_column_named("note")->fill(&(struct job_row){.entry = entry}, clock_now(), note);
}

void header_draw_job(struct entry *entry, bool with_time, struct page *page)
{
    enum { SHORTEST_METER = 8, MAX_METER = 22 };
    const struct job *job = entry->job;
    struct parts parts = {0};
    struct buf name = {0};
    const char *rest = str_or(job->name, "-");
    text_take(&name, &rest, page->width / 4);
    add(&parts, 9, STYLE_HEADING, "%s", job->id);
    add(&parts, 7, STYLE_BOLD, "%s%s", buf_str(&name), *rest ? "..." : "");
    buf_free(&name);
    if (monitor_slurm(entry->monitor) && monitor_slurm(entry->monitor)->name)
        add(&parts, 9, STYLE_BOLD, "@%s", monitor_slurm(entry->monitor)->name);
    struct cell note;
    header_job_note(entry, &note);
    enum severity severity = entry->dismissed ? SEVERITY_NONE : entry->severity;
    bool needs_user = severity >= SEVERITY_WARNING;
    add(&parts, 8, job_phase(job) == PHASE_ENDED && !needs_user ? STYLE_DIM : state_style(job->state), "%s",
        state_name(job->state));
    if (*note.text && job->state != STATE_OUT_OF_MEMORY) /* which says the same */
        add(&parts, needs_user ? 9 : 5, note.style, "%s%s%s",
            severity == SEVERITY_CRITICAL ? "!!"
            : needs_user                  ? "!"
                                          : "",
            needs_user ? " " : "", note.text);
    int64_t elapsed = entry_elapsed(entry, clock_now());
    bool started = with_time && job_phase(job) != PHASE_WAITING && elapsed >= 0;
    bool limited = with_time && job->limit_s > 0 && job->limit_s != UNLIMITED;
    if (started && limited)
        add(&parts, 6, STYLE_PLAIN, _("%s of %s"), format_span(elapsed).text, format_span(job->limit_s).text);
    else if (started || limited)
        add(&parts, 6, STYLE_PLAIN, started ? "%s" : _("for %s"),
            format_span(started ? elapsed : job->limit_s).text);
    draw_parts(&parts, page, page->width);
    int room = page->width - page->column - 2;
    if (started && limited && room >= SHORTEST_METER) {
        struct meter_part used = {percent_of((double)elapsed, (double)job->limit_s), STYLE_INFO};
        page_put(page, STYLE_PLAIN, " ");
        widget_meter(page, MIN_OF(room, MAX_METER), &used, 1, "");
    }
    page_newline(page);
}

void header_draw_no_usage(const struct monitors *monitors, struct page *page)
{
    const char *refusal = usage_refusal(monitor_slurm(monitors->at[0])); /* only the local one is asked */
    if (!refusal || !monitor_totals(monitors->at[0])->running)
        return;
    page_put(page, STYLE_PLAIN, " ");
    page_wrapf(page, STYLE_DIM, _("%s Open a job to measure it safely."), refusal);
}

void header_draw_trouble(const struct monitors *monitors, bool above_list, struct page *page)
{
    enum { SLOW_MS = 3000 };
    VEC_EACH (monitor, monitors) {
        const struct feed *queue = monitor_queue_feed(*monitor);
        int64_t waited_ms = queue->query ? clock_ms() - queue->asked_ms : 0;
        const char *trouble = queue->error;
        if (!trouble && waited_ms > SLOW_MS)
            trouble = _("The Slurm controller is slow to answer.");
        /* Until a lone cluster answers, a view says so itself, unless accounting has given it rows. */
        bool has_rows = above_list && monitor_entries(*monitor)->len;
        if (!trouble || (!queue->answered_at && monitors->len == 1 && !has_rows))
            continue;
        page_put(page, STYLE_WARNING, " ! ");
        if (monitors->len > 1)
            page_printf(page, STYLE_WARNING, "%s: ", monitor_slurm(*monitor)->name);
        if (queue->answered_at)
            page_wrapf(page, STYLE_WARNING, _("This is from %s ago. %s"),
                       format_span(clock_now() - queue->answered_at).text, trouble);
        else
            page_wrap(page, STYLE_WARNING, trouble);
    }
}
