#include "judge/progress/progress.h"

#include "judge/failure/failure.h"
#include "judge/log_words.h"
#include "judge/progress/counts.h"
#include "util/str.h"
#include "util/units.h"

enum {
    MIN_GAP_S = 3,
    MIN_SPAN_S = 5,
    CLEAR_SPAN_S = 20,
    STALE_LINES = 200,
    LOOP_LINES = 20,
    LAST_BYTES = 512
};

/* The seconds that are left after the last count, and the fewest that they can well be. */
struct estimate {
    double likely, least;
};

static bool is_usable(const struct series *series, const struct progress_history *history)
{
    bool shows_itself = series->rises > 0 || series->kind > COUNT_PLAIN;
    bool is_recent =
        series->kind >= COUNT_EPOCH || series->lines_after < STALE_LINES + (size_t)series->nested;
    return shows_itself && is_recent && !series->before_gap && !series->inner && !series->of_epoch &&
           series->key != history->inner && series->done < series->total;
}

static const struct series *whole_run(const struct series_list *list, const struct progress_history *history)
{
    const struct series *best = NULL;
    VEC_EACH (series, list) {
        /* Of two alike, the one that began first holds the other. */
        bool better = !best || series->kind > best->kind ||
                      (series->kind == best->kind && !isnan(series->remaining_s) && isnan(best->remaining_s));
        if (is_usable(series, history) && better)
            best = series;
    }
    return best;
}

/* False if the count went back, as an inner loop's does. */
static bool remember(struct progress_history *history, const struct series *series)
{
    if (history->series != series->key || history->total != series->total)
        *history = (struct progress_history){.start = history->start,
                                             .inner = history->inner,
                                             .kept_at = history->kept_at,
                                             .kept_verdict = history->kept_verdict};
    history->series = series->key;
    history->total = series->total;
    history->needs_start = series->needs_start;
    double before = history->count ? history->marks[history->count - 1].done : -1;
    if (series->done < before) {
        history->inner = series->done < 0.7 * before ? series->key : history->inner;
        history->count = 0;
        return false;
    }
    if (series->done > before) {
        /* Looks in quick succession would push the older ones out. */
        history->count -=
            history->count > 1 &&
            history->marks[history->count - 1].at - history->marks[history->count - 2].at < MIN_GAP_S;
        if (history->count == PROGRESS_MARKS)
            memmove(history->marks, history->marks + 1, (size_t)--history->count * sizeof *history->marks);
        history->marks[history->count++] = (struct progress_mark){series->done, series->mtime};
    }
    return true;
}

static struct estimate by_program(const struct series *series)
{
    struct estimate estimate = {series->remaining_s, NAN};
    /* A program's first guesses are wild, and later ones follow its last few steps. */
    if (series->elapsed_s >= CLEAR_SPAN_S && series->done >= series->first + 3 && !isnan(estimate.likely))
        estimate.least =
            0.9 * MIN_OF(estimate.likely, series->elapsed_s * (series->total - series->done) / series->done);
    return estimate;
}

/* SINCE_START is what the pace since the job began gives, or NAN. */
static struct estimate by_looks(const struct series *series, const struct progress_history *history,
                                double since_start)
{
    /* With other lines after it, the first count that was seen may have stood for long. */
    int from = series->lines_after > 2;
    if (history->count < from + 2)
        return (struct estimate){NAN, NAN};
    const struct progress_mark *first = &history->marks[from];
    const struct progress_mark *last = &history->marks[history->count - 1];
    double left = series->total - series->done;
    double span = (double)(last->at - first->at);
    double overall = span >= MIN_SPAN_S ? left * span / (last->done - first->done) : NAN;
    /* A second measure must agree. Times are in whole seconds, so it needs a span too. */
    const struct progress_mark *recent = last - 1;
    while (recent > first && last->at - recent->at < 2 * MIN_SPAN_S)
        recent--;
    double second = last - first >= 2 ? left * (double)(last->at - recent->at) / (last->done - recent->done)
                                      : since_start;
    bool is_clear = !isnan(second) && span >= CLEAR_SPAN_S;
    return (struct estimate){overall, is_clear ? 0.9 * MIN_OF(overall, second) : NAN};
}

static struct estimate by_start(const struct series *series, const struct job *job)
{
    double span = job->start > 0 ? (double)(series->mtime - job->start) : 0;
    bool from_zero =
        series->from_start && series->first <= MAX_OF(1, 0.02 * series->total) && !job->ran_before;
    if (!from_zero || span < MIN_SPAN_S || series->done < MAX_OF(3, MIN_OF(0.02 * series->total, 20)))
        return (struct estimate){NAN, NAN};
    double likely = span * (series->total - series->done) / series->done;
    /* A silent start counts as work here, so half of the time is allowed for one. */
    bool is_clear = span >= CLEAR_SPAN_S && series->done >= 0.1 * series->total;
    return (struct estimate){likely, is_clear ? likely / 2 : NAN};
}

static void estimate_end(const struct job *job, const struct series *series, int64_t now,
                         const struct progress_history *history, struct job_progress *progress)
{
    struct estimate since_start = by_start(series, job);
    const struct estimate estimates[] = {by_program(series), by_looks(series, history, since_start.likely),
                                         since_start};
    double likely = NAN;
    double least = NAN;
    for (size_t i = 0; i < COUNT_OF(estimates); i++) {
        likely = isnan(likely) ? estimates[i].likely : likely;
        least = isnan(least) ? estimates[i].least : least;
    }
    double age = series->mtime > 0 ? (double)MAX_OF(now - series->mtime, 0) : 0;
    bool can_time_out = job->limit_s > 0 && job->limit_s != UNLIMITED && job_phase(job) == PHASE_RUNNING &&
                        !job->checkpoints && series->kind != COUNT_GROWING;
    double time_left = (double)job->limit_s - (double)MIN_OF(job->elapsed_s, now - job->start);
    progress->is_in_doubt = can_time_out && !(likely - age <= time_left);
    if (series->kind == COUNT_GROWING || !(likely >= age && likely < 1e9))
        return;
    progress->remaining_s = (int64_t)(likely - age + 0.5);
    /* A workflow's steps differ in length, and its first are often its longest. */
    least = series->kind == COUNT_WORKFLOW ? least / 3 : least;
    /* Once raised it stays until the likely end is within the limit, so that it does not come and go. */
    progress->will_time_out = progress->is_in_doubt && (history->will_time_out || least - age > time_left);
    progress->is_in_doubt &= !progress->will_time_out;
}

/* What the shell and the program say on being stopped comes on either side of Slurm's line. */
static size_t lines_before_slurms(const struct excerpt_lines *lines, bool ended)
{
    size_t end = lines->len;
    for (size_t i = end; ended && i > 0 && end == lines->len; i--)
        if (strstr(lines->at[i - 1].text, "error: *** JOB"))
            end = i - 1;
    while (end &&
           (strstr(lines->at[end - 1].text, "error: ***") || strstr(lines->at[end - 1].text, "srun: ") ||
            strstr(lines->at[end - 1].text, "Terminated")))
        end--;
    return end;
}

/* A log that goes on after Slurm stopped a job holds a later run, and these lines are that run's. */
static struct excerpt_lines last_run(struct excerpt_lines lines, bool ended)
{
    size_t from = ended ? 0 : lines_before_slurms(&lines, false);
    while (from && !strstr(lines.at[from - 1].text, "error: *** JOB"))
        from--;
    return from ? (struct excerpt_lines){.at = lines.at + from, .len = lines.len - from} : lines;
}

/* Slurm's own last lines are no sign of life, and neither is one line over and over. Before Slurm's, a run
 * of lines that differ only in their numbers is a loop that was stopped. */
static bool take_last_line(const struct excerpt_lines *lines, bool ended, struct job_progress *progress)
{
    size_t end = lines_before_slurms(lines, ended);
    if (!end)
        return false;
    const char *last = lines->at[end - 1].text;
    str_copy(progress->line, sizeof progress->line, last);
    size_t alike = 1;
    while (alike < MIN_OF(end, LOOP_LINES) &&
           log_shape(lines->at[end - 1 - alike].text, false) == log_shape(last, false))
        alike++;
    return end > 2 && !str_eq(last, lines->at[end - 2].text) && (end == lines->len || alike == LOOP_LINES);
}

/* Slurm's line at the time limit renews a log's date, so the date cannot show when its count last rose. A
 * count that the program timed can; one that it did not is given the benefit of the doubt. */
static bool counted_to_end(const struct series *series, const struct job *job)
{
    return series->rises >= 3 && series->lines_after < STALE_LINES && series->done < series->total &&
           !(series->from_start && !series->inner && !series->of_epoch &&
             series->elapsed_s < 0.5 * (double)job->elapsed_s);
}

struct job_progress progress_of(const struct job *job, const struct log_excerpt *excerpt, int64_t now,
                                const char *const *headings, const struct config *config,
                                struct progress_history *history)
{
    struct job_progress progress = {.pct = NAN, .remaining_s = UNKNOWN, .line_age_s = UNKNOWN};
    struct progress_history single = {0};
    history = history ? history : &single;
    if (history->start != job->start)
        *history = (struct progress_history){.start = job->start};
    bool ended = job_phase(job) == PHASE_ENDED && job->end > 0;
    now = ended ? job->end : now;

    const struct excerpt_file *const files[] = {&excerpt->err, &excerpt->out, &excerpt->program_log};
    const char *input = excerpt->program_input.status == EXCERPT_READ && !excerpt->program_input.tail.len
                            ? excerpt->program_input.head.data
                            : NULL;
    struct series_list list = {0};
    int64_t newest = UNKNOWN;
    int64_t recent = MAX_OF(job->elapsed_s / 10, MIN_SPAN_S);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!failure_log_is_of(job->start ? job : NULL, files[i]))
            continue;
        struct excerpt_lines lines;
        size_t known = list.len;
        excerpt_lines_of(files[i], &lines);
        struct excerpt_lines of_run = last_run(lines, ended);
        series_read(&list, files[i], &of_run, input, headings && i < 2 ? headings[1 - i] : NULL, config);
        bool fresh = files[i]->mtime >= now - recent;
        struct job_progress own = progress;
        progress.advanced |= take_last_line(&lines, ended, &own) && fresh;
        for (size_t n = known; n < list.len; n++) {
            progress.advanced |= fresh && counted_to_end(&list.at[n], job);
            /* Where the run's start in the log is not known, only the last line is sure to be its own. */
            list.at[n].inner |= files[i]->owner == OWNER_ENDS_WITH_RUN && list.at[n].lines_after;
            list.at[n].from_start &= files[i]->owner == OWNER_THIS_RUN;
        }
        if (lines.len && files[i]->mtime >= newest) {
            newest = files[i]->mtime;
            memcpy(progress.line, own.line, sizeof own.line);
        }
        excerpt_lines_free(&lines);
    }
    if (newest > 0)
        progress.line_age_s = MAX_OF(now - newest, 0);
    const struct series *series = whole_run(&list, history);
    if (series && remember(history, series)) {
        progress.pct = 100 * series->done / series->total;
        memcpy(progress.line, series->line, sizeof progress.line);
        estimate_end(job, series, now, history, &progress);
        history->will_time_out = progress.will_time_out;
    }
    VEC_FREE(&list);
    return progress;
}

static void take_last_lines(struct excerpt_file *file)
{
    struct buf end = file->tail.len ? file->tail : file->head;
    size_t from = end.len > LAST_BYTES ? end.len - LAST_BYTES : 0;
    while (from && from < end.len && end.data[from] != '\n' && end.data[from] != '\r')
        from++;
    file->head = from ? (struct buf){.data = end.data + from, .len = end.len - from} : end;
    file->tail = (struct buf){0};
}

bool progress_goes_on(const struct job *job, const struct log_excerpt *excerpt, int64_t now,
                      const struct config *config, struct log_progress *progress)
{
    if (progress->latest.remaining_s < 0 || progress->history.needs_start || progress->latest.is_in_doubt)
        return false;
    struct log_excerpt ends = {.out = excerpt->out, .err = excerpt->err};
    take_last_lines(&ends.out);
    take_last_lines(&ends.err);
    struct log_progress next = {.history = progress->history};
    next.latest = progress_of(job, &ends, now, NULL, config, &next.history);
    if (next.history.series != progress->history.series || next.history.total != progress->history.total ||
        !(next.latest.pct > progress->latest.pct) || next.latest.remaining_s < 0)
        return false;
    *progress = next;
    return true;
}
