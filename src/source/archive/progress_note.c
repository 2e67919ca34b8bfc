#include "source/archive/progress_note.h"

#include "util/units.h"

#include <inttypes.h>

enum { HEAD_WORDS = 5, MIN_INTERVAL_S = 5 };

static const char name[] = "progress";

void progress_note_read(struct archive_files *files, const struct job *run, struct progress_history *history)
{
    char *text = archive_note_read(files, run, name);
    struct strings words = {0};
    strings_split(&words, text ? text : "", " ");
    if (words.len >= HEAD_WORDS + 2 && parse_count(words.at[0]) == run->start) {
        *history = (struct progress_history){.start = run->start,
                                             .series = strtoull(words.at[1], NULL, 16),
                                             .inner = strtoull(words.at[2], NULL, 16),
                                             .total = strtod(words.at[3], NULL),
                                             .will_time_out = parse_count(words.at[4]) == 1};
        for (size_t i = HEAD_WORDS; i + 1 < words.len && history->count < PROGRESS_MARKS; i += 2) {
            history->kept_at = parse_count(words.at[i + 1]);
            history->marks[history->count++] =
                (struct progress_mark){strtod(words.at[i], NULL), history->kept_at};
        }
        history->kept_verdict = history->will_time_out;
    }
    strings_free(&words);
    free(text);
}

void progress_note_keep(struct archive_files *files, const struct job *run, struct log_progress *progress)
{
    struct progress_history *history = &progress->history;
    if (!history->count)
        return;
    int64_t at = history->marks[history->count - 1].at;
    bool is_due = progress->latest.is_in_doubt &&
                  at - history->kept_at >= MAX_OF((at - history->marks[0].at) / 3, MIN_INTERVAL_S);
    if (history->kept_at && history->kept_verdict == history->will_time_out && !is_due)
        return;
    struct buf text = {0};
    buf_printf(&text, "%" PRId64 " %" PRIx64 " %" PRIx64 " %.17g %d", history->start, history->series,
               history->inner, history->total, history->will_time_out);
    for (int i = 0; i < history->count; i++)
        buf_printf(&text, " %.17g %" PRId64, history->marks[i].done, history->marks[i].at);
    archive_note_write(files, run, name, text.data);
    history->kept_at = at;
    history->kept_verdict = history->will_time_out;
    buf_free(&text);
}
