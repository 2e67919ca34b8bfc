#include "source/logs/log_tail.h"

#include "util/str.h"
#include "util/units.h"

/* The last lines can reach the login node a moment after the job's end does. */
enum { LINES_READ = 60, LINES_SHOWN = 5, MAX_TRIES = 3, BETWEEN_TRIES_MS = 2000 };

static bool looks_like_error(const char *text)
{
    static const char *const words[] = {"error",  "exception", "fatal",     "fault",        "abort",
                                        "killed", "denied",    "not found", "no such file", "failed"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(text, words[i]))
            return true;
    return false;
}

static void pick_lines(void *context)
{
    struct log_tail *tail = context;
    const struct log_line *lines = tail->window.lines.at;
    /* Sites append statistics to every log, so the error need not be at the very end. */
    if (tail->window.facts.owner != OWNER_THIS_RUN)
        return;
    size_t end = tail->window.lines.len;
    while (end && !looks_like_error(lines[end - 1].text))
        end--;
    end = end ? end : tail->window.lines.len;
    size_t start = end;
    for (int shown = 0; start && shown < LINES_SHOWN; start--)
        shown += *lines[start - 1].text != '\0';
    strings_free(&tail->lines);
    for (; start < end; start++)
        if (*lines[start].text)
            strings_add(&tail->lines, lines[start].text);
}

static bool ended_badly(const struct job *job)
{
    bool failed = job->state != STATE_COMPLETED && job->state != STATE_CANCELLED;
    VEC_EACH (step, &job->steps)
        failed |= !step_is_probe(step) && (step->state == STATE_FAILED || step->state == STATE_OUT_OF_MEMORY);
    return job_phase(job) == PHASE_ENDED && failed;
}

void log_tail_update(struct log_tail *tail, const struct job *job)
{
    if (!ended_badly(job)) {
        log_tail_close(tail);
        return;
    }
    if (!job->detail || tail->window.asked_ms || tail->tries >= MAX_TRIES ||
        (tail->tries && clock_ms() - tail->tried_ms < BETWEEN_TRIES_MS))
        return;
    tail->tries++;
    tail->tried_ms = clock_ms();
    log_window_read(&tail->window, job,
                    &(struct log_request){.errors = true, .anchor = LOG_END, .around = LINES_READ},
                    pick_lines, tail);
}

void log_tail_close(struct log_tail *tail)
{
    log_window_close(&tail->window);
    strings_free(&tail->lines);
    *tail = (struct log_tail){0};
}
